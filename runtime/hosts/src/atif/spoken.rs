//! The calls that a model without function calling writes into its message.

use serde_json::{Map, Value, json};

use super::tools::Tool;
use crate::json::Fields;

/// The words and the calls in `message`, if it has calls. A code block is one only if it `was_answered`.
pub(super) fn calls(message: &str, was_answered: bool) -> Option<(String, Vec<Tool>)> {
    terminus(message).or_else(|| tagged(message)).or_else(|| fenced(message).filter(|_| was_answered))
}

/// Terminus: an object with `analysis`, `commands` and `task_complete`, or the same in tags.
fn terminus(message: &str) -> Option<(String, Vec<Tool>)> {
    let object = message.find('{').and_then(|start| message.get(start..=message.rfind('}')?));
    let reply: Fields = object.and_then(|object| serde_json::from_str(object).ok()).unwrap_or_default();
    let (words, typed): (_, Vec<String>) = if reply.has("commands") && reply.has("analysis") {
        let commands = reply.objects("commands");
        (reply.string("analysis")?, commands.iter().filter_map(|command| command.string("keystrokes")).collect())
    } else {
        let words = elements(message, "analysis").next().filter(|_| message.contains("<commands>"))?.1;
        (words.to_owned(), elements(message, "keystrokes").map(|(_, keys)| keys.to_owned()).collect())
    };
    Some((words, typed.iter().map(|keys| Tool::made("bash_command", &json!({ "keystrokes": keys }))).collect()))
}

/// `OpenHands`: `<function=NAME><parameter=KEY>VALUE</parameter></function>`.
fn tagged(message: &str) -> Option<(String, Vec<Tool>)> {
    let (words, _) = message.split_once("<function=")?;
    let tool = |(name, body): (&str, &str)| {
        let parameters = elements(body, "parameter").map(|(key, value)| {
            (key.trim_start_matches('=').to_owned(), Value::from(value.strip_prefix('\n').unwrap_or(value)))
        });
        Tool::made(name.trim_start_matches('='), &parameters.collect::<Map<_, _>>().into())
    };
    Some((words.trim().to_owned(), elements(message, "function").map(tool).collect()))
}

/// mini-SWE-agent: one block of `bash`.
fn fenced(message: &str) -> Option<(String, Vec<Tool>)> {
    let (words, rest) = ["```bash\n", "```mswea_bash_command\n"].iter().find_map(|fence| message.split_once(fence))?;
    let (command, _) = rest.rsplit_once("\n```")?;
    Some((words.trim().to_owned(), vec![Tool::made("bash", &json!({ "command": command }))]))
}

/// What follows the name in the opening tag of each element `name`, and its content.
fn elements<'a>(text: &'a str, name: &str) -> impl Iterator<Item = (&'a str, &'a str)> {
    let (opening, closing, mut rest) = (format!("<{name}"), format!("</{name}>"), text);
    std::iter::from_fn(move || {
        let (attributes, inner) = rest.split_once(&opening)?.1.split_once('>')?;
        let (content, after) = inner.split_once(&closing)?;
        rest = after;
        Some((attributes, content))
    })
}
