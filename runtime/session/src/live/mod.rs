//! Advice for an agent at work: what a hook, our own agent and the MCP server all go through.
//!
//! A [`Session`] is told of each tool call before and after it runs, and answers with a [`Reply`]. It turns actions
//! into events with the help of the disk, finds out what shell commands changed, has a
//! [`Judge`](crate::judge::Judge) weigh them, and words the advice. All that it remembers is in files under locks, so
//! one session may be served by one long-lived value or by dozens of short processes at once.
//!
//! No method fails. Whatever goes wrong is worked around and named in the reply's [`Report`].

mod activity;
mod advice;
mod calls;
mod clock;
mod disk;
mod events;
mod folder;
mod history;
mod insist;
mod judging;
mod memory;
mod quote;
mod record;
mod refusal;
mod report;
mod repository;
mod scan;
mod session;
mod start_folder;
mod turns;

use std::time::Duration;

use backseat_model::{Action, FileChange};

pub use self::activity::{Activity, Run, Trouble};
pub use self::advice::wording;
pub use self::folder::of as session_folder;
pub use self::history::{Reading, Transcript};
pub use self::judging::SLOW;
pub use self::record::open_private;
pub use self::report::{DetectorRun, Report, Skip, Skipped};
pub use self::repository::git_facts;
pub use self::session::Session;

/// One tool call.
#[derive(Clone, Copy, Debug)]
pub struct LiveCall<'a> {
    /// The same before and after the call. Calls that never overlap need none.
    pub id: Option<&'a str>,
    /// The absolute folder that relative paths start from.
    pub cwd: &'a str,
    /// Before it, what it is asked to do; after it, what it did.
    pub actions: &'a [Action],
}

impl<'a> LiveCall<'a> {
    fn changes(&self) -> impl Iterator<Item = &'a FileChange> + use<'a> {
        self.actions.iter().flat_map(|action| if let Action::Change(changes) = action { &changes[..] } else { &[] })
    }
}

/// A session's answer.
#[derive(Clone, Debug, Default)]
pub struct Reply {
    /// The `<backseat>` block for the model.
    pub text: Option<String>,
    /// The call must not run. The text says why.
    pub denied: bool,
    /// The call may run only if the user agrees to this.
    pub question: Option<String>,
    /// One line for the user, about findings on the end of a turn.
    pub notice: Option<String>,
    /// The ids of the principles in the text.
    pub principles: Vec<String>,
    /// What a shell command was found to have changed, with absolute paths and the content on both sides.
    pub changes: Vec<FileChange>,
    /// For the user and the log.
    pub report: Report,
}

/// How much a host tells of the change that a file tool made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChangeDetail {
    /// The content before and after.
    Exact,
    /// The content before. The disk has the result.
    OldContent,
    /// Not even that, so files are read before the call.
    Bare,
}

/// What a session needs to know of its host. The default suits tools that run in our own process.
#[derive(Clone, Debug)]
pub struct Options {
    /// The user's home, which is never a project.
    pub home: Option<String>,
    /// The most UTF-8 bytes in a reply.
    pub budget: usize,
    /// After this long, a call starts no detector on a further file.
    pub time_limit: Duration,
    /// How much the host tells of a change.
    pub change_detail: ChangeDetail,
    /// Whether advice before a call reaches the model. If not, it waits for the call's result.
    pub hears_before_call: bool,
    /// Whether the host can put a call to the user. If not, the level `ask` refuses it.
    pub can_ask: bool,
    /// Whether a reply counts as heard only at [`Session::delivered`]. Until then, the session's other processes wait.
    pub confirms_delivery: bool,
    /// Names the call, where a second install of the hook may be asked about it too. Only one of them answers.
    pub occurrence: Option<u64>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            home: std::env::home_dir().map(|home| home.to_string_lossy().into_owned()),
            budget: 9_000,
            time_limit: Duration::from_secs(20),
            change_detail: ChangeDetail::Exact,
            hears_before_call: false,
            can_ask: false,
            confirms_delivery: false,
            occurrence: None,
        }
    }
}
