//! A hook call and its answer, in no host's words.

use backseat_model::history::Speaker;
use backseat_model::{Action, Thread};

/// Some hosts cut what a hook says at about 10,000 bytes.
const BUDGET: usize = 9000;

/// One call of the hook.
#[derive(Clone, Debug, PartialEq)]
pub struct HookCall {
    /// What is happening.
    pub moment: Moment,
    /// Who it is happening to.
    pub thread: Thread,
    /// The absolute folder that relative paths start from, with forward slashes.
    pub cwd: String,
    /// The session's own folder, which is another when a command asks to run somewhere else.
    pub session_folder: String,
    /// Tells this call from earlier ones of the same event, if the host gives a way to. A hook that is installed both
    /// for the user and for the project gets each occurrence twice.
    pub occurrence: Option<String>,
    /// What an answer to this call can hold.
    pub accepts: Accepts,
    /// The host's name for the event, which its reply must repeat.
    pub event: String,
    /// The thread's final message at a [`Moment::Stop`], as far as it is known.
    pub message: String,
    /// Who wrote the text of a [`Moment::Prompt`].
    pub speaker: Speaker,
    /// Whether a file tool's result holds what the file held before. If not, files have to be read before the call.
    pub tells_old_content: bool,
}

impl Default for HookCall {
    fn default() -> Self {
        let (moment, thread, cwd, session_folder, occurrence, accepts, event, message) = Default::default();
        let (speaker, tells_old_content) = (Speaker::User, false);
        Self { moment, thread, cwd, session_folder, occurrence, accepts, event, message, speaker, tells_old_content }
    }
}

/// What a hook call is about.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Moment {
    /// A session began or was resumed.
    Start,
    /// The thread's context was compacted or cleared, so the model has lost what it was told.
    Compacted,
    /// A turn begins.
    Prompt {
        /// The user's message. There is none when the host, or our own reason to go on, began the turn.
        text: Option<String>,
    },
    /// A tool is about to run.
    Before {
        /// The same before and after one call. Where a host gives none, it is made from the tool and its input.
        id: String,
        /// What the tool is asked to do: a command, a read, a change, an MCP call or a subagent's brief.
        actions: Vec<Action>,
    },
    /// A tool has run, or failed.
    After {
        /// As it was before the call.
        id: String,
        /// What it did: a read, a change, a finished command, or how else it ended.
        actions: Vec<Action>,
    },
    /// The thread is about to end its turn.
    Stop {
        /// Whether a hook has held this turn open already.
        again: bool,
    },
    /// The session is over, unless it is resumed.
    End,
    /// Nothing that concerns us.
    #[default]
    Other,
}

/// What a host does with the answer to one call. It ignores the rest, so that must not count as said.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[expect(clippy::struct_excessive_bools, reason = "each is a separate ability of a host")]
pub struct Accepts {
    /// Advice reaches the model. Before a call in a host that takes none, it has to wait for the result.
    pub advice: bool,
    /// The tool call can be refused.
    pub denial: bool,
    /// The tool call can be put to the user. With nobody there, the host refuses it.
    pub ask: bool,
    /// The turn can be held open.
    pub hold: bool,
    /// A notice is shown to the user.
    pub notice: bool,
    /// The most UTF-8 bytes of advice or reason that reach the model whole.
    pub budget: usize,
}

impl Accepts {
    /// What most hosts accept at this moment.
    pub(super) fn usual(moment: &Moment) -> Self {
        let denial = matches!(moment, Moment::Before { .. });
        let advice = matches!(moment, Moment::Prompt { .. } | Moment::After { .. });
        let hold = matches!(moment, Moment::Stop { .. });
        // Around a compaction Claude Code hands whatever a hook prints to the model, and at the end nobody reads it.
        let notice = advice || denial || hold || *moment == Moment::Start;
        Self { advice, denial, ask: false, hold, notice, budget: BUDGET }
    }
}

/// The answer to a hook call.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reply {
    /// For the model.
    pub say: Option<Say>,
    /// For the user, and never for the model.
    pub notice: Option<String>,
}

/// What the model is told, and with what force.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Say {
    /// Things go on as they would have.
    Advice(String),
    /// The tool does not run, for this reason.
    Deny(String),
    /// The tool runs only if the user agrees.
    Ask {
        /// For the user.
        question: String,
        /// For the model, in a host that takes advice before a call.
        advice: Option<String>,
    },
    /// The turn does not end yet, for this reason.
    Hold(String),
}
