//! The answer that our plugins apply, in hosts that have no command hooks.
//!
//! A project commits its plugin, so every later release must go on understanding what an earlier plugin sends.

use super::{Accepts, HookCall, Moment, Say};
use crate::descriptor::Keys;
use crate::json::Fields;

/// A plugin says whether it has a user to ask.
pub(crate) fn accepts(usual: Accepts, _: &Moment, fields: &Fields) -> Accepts {
    Accepts { ask: usual.denial && fields.flag("can_ask"), ..usual }
}

pub(crate) fn reply(_: &HookCall, say: Option<&Say>, notice: Option<&str>) -> Keys {
    let said = say.map(|say| match say {
        Say::Advice(text) => ("advice", text.as_str()),
        Say::Deny(text) => ("deny", text.as_str()),
        Say::Ask { question, .. } => ("ask", question.as_str()),
        Say::Hold(text) => ("hold", text.as_str()),
    });
    said.into_iter().chain(notice.map(|text| ("notice", text))).map(|(key, text)| (key, text.into())).collect()
}
