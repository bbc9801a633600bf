//! What each host sends to its hook, and what it takes in reply.
//!
//! [`parse`] turns a payload into a [`HookCall`] that names no host, and [`reply`] words the answer for that host. Most
//! hosts run a command, with a protocol like Claude Code's. The others reach the hook through our plugins.

mod call;
pub(crate) mod command;
mod payload;
pub(crate) mod plugin;
#[cfg(test)]
mod tests;

use serde_json::Value;

pub use self::call::{Accepts, HookCall, Moment, Reply, Say};
pub(crate) use self::payload::{Payload, Tool, own_folder};
use crate::Host;
use crate::json::{self, Fields};

/// Why a payload is no hook call.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// It cannot be parsed.
    #[error("the hook's input is not JSON")]
    Json(#[from] serde_json::Error),
    /// It lacks something that every call has.
    #[error("the hook's input has no {0:?}")]
    Missing(&'static str),
}

/// Reads what a host wrote to the hook's stdin. Only the fields that the event needs are decoded.
///
/// Some hosts also run the hooks of another. The call's thread names the one that really sent it.
pub fn parse(host: Host, payload: &[u8]) -> Result<HookCall, Error> {
    let mut bytes = payload.to_vec();
    let text = json::decode(&mut bytes);
    // Each program that PowerShell pipes it through may add a byte order mark.
    let fields: Fields = serde_json::from_str(text.trim_start_matches('\u{feff}'))?;
    let has_sent = |other: &Host| {
        other.descriptor().protocol.borrows.is_some_and(|(lender, is_sender)| lender == host && is_sender(&fields))
    };
    let sender = Host::ALL.into_iter().find(has_sent).unwrap_or(host);
    let mut payload = Payload::new(sender, fields)?;
    let moment = (sender.descriptor().protocol.read)(&mut payload);
    Ok(payload.into_call(moment))
}

/// What to print in answer to a call, which may be nothing. Whatever the host does not accept is left out.
pub fn reply(host: Host, call: &HookCall, reply: &Reply) -> String {
    let say = reply.say.as_ref().filter(|say| match say {
        Say::Advice(_) => call.accepts.advice,
        Say::Deny(_) => call.accepts.denial,
        Say::Ask { .. } => call.accepts.ask,
        Say::Hold(_) => call.accepts.hold,
    });
    let notice = reply.notice.as_deref().filter(|_| call.accepts.notice);
    let sender = Host::named(call.thread.host).unwrap_or(host);
    let fields = (sender.descriptor().protocol.reply)(call, say, notice);
    if fields.is_empty() { String::new() } else { format!("{}\n", Value::from_iter(fields)) }
}

/// A payload of `host` that takes advice, in the folder `cwd`: a prompt with this text, or else a command's output.
pub fn sample(host: Host, session: &str, cwd: &str, text: &str) -> String {
    let mut payload = (host.descriptor().protocol.sample)(text);
    (payload["session_id"], payload["cwd"]) = (session.into(), cwd.into());
    payload.to_string()
}
