//! Qwen Code, which has Claude Code's hooks and Gemini CLI's tools.

mod tools;
mod transcript;

use crate::descriptor::{
    Commands, Connection, Descriptor, Event, Keys, Layout, Lookup, Protocol, Sessions, Setup, Switch, Tools,
    WindowsShell,
};
use crate::hook::{Accepts, HookCall, Moment, Payload, Say, Tool, command};
use crate::{Host, call, gemini};

const NAME: &str = "qwen";

pub(crate) static DESCRIPTOR: Descriptor = Descriptor {
    name: NAME,
    title: "Qwen Code",
    home: |env| env.path("QWEN_HOME").or_else(|| env.in_home(".qwen")),
    tools: Tools {
        before: tools::before,
        after: tools::after,
        outcome: gemini::tools::outcome,
        locate: |_, _| None,
        users_words: |text| call::unless_opening(gemini::tools::without_attachments(text), tools::NOT_PROMPTS),
    },
    protocol: Protocol {
        read,
        accepts: |usual, _, _| Accepts { ask: usual.denial, ..usual },
        reply,
        sample: command::sample,
        has_call_ids: true,
        tells_old_content: true,
        borrows: None,
    },
    sessions: Sessions {
        formats: &[transcript::FORMAT],
        store: None,
        places: |env| env.below(Host::Qwen, &["projects"]),
        may_hold: None,
    },
    setup: Setup {
        folder: ".qwen",
        file: "settings.json",
        connection: Connection::Commands(Commands {
            events: &[
                Event::in_millis("SessionStart"),
                Event::in_millis("UserPromptSubmit"),
                Event::in_millis("PreToolUse"),
                Event::in_millis("PostToolUse"),
                Event::in_millis("PostToolUseFailure"),
                Event::in_millis("PostCompact"),
                Event::in_millis("SubagentStop"),
                Event::in_millis("Stop"),
                Event::in_millis("SessionEnd"),
            ],
            layout: Layout::Grouped,
            has_comments: true,
            needs_approval: false,
            shell: || "bash".into(),
            windows_shell: WindowsShell::Cmd,
        }),
        lookup: Lookup::StartFolder,
        switch: Some(Switch { files: &["settings.json"], pointer: "/disableAllHooks", off: true }),
        trust: |_, _| {},
    },
};

fn read(payload: &mut Payload) -> Moment {
    // The transcript that is named is the main agent's, in `chats`.
    if let (Some(id), Some(named)) = (&payload.thread.subagent, &mut payload.thread.transcript)
        && let Some((project, _)) = named.replace('\\', "/").rsplit_once("/chats/")
    {
        *named = format!("{project}/subagents/{}/agent-{id}.jsonl", payload.thread.session);
    }
    // Only this id is in the transcript too.
    let (id, tool) = (payload.fields.string("tool_call_id"), command::tool(&payload.fields));
    command::moment(payload, Tool { id: id.or(tool.id), ..tool }, gemini::hook::response)
}

fn reply(call: &HookCall, say: Option<&Say>, notice: Option<&str>) -> Keys {
    let advice = if let Some(Say::Advice(text)) = say { Some(Say::Advice(gemini::hook::readable(text))) } else { None };
    command::reply(call, advice.as_ref().or(say), notice)
}
