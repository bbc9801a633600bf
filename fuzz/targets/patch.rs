//! Any text is read as a patch and as a diff, and what results is applied to a file: the text before a form feed.

use backseat_model::{Effect, patch};
use backseat_session::change;

pub fn run(text: &str) {
    let (file, body) = text.split_once('\x0c').unwrap_or(("", text));
    let patched = patch::parse_apply_patch(body).unwrap_or_default().into_iter().map(|change| change.effect);
    for effect in patched.chain([Effect::Patch(patch::parse_unified(body))]) {
        if let Ok(after) = change::apply(Some(file), &effect) {
            assert_eq!(after.is_none(), effect == Effect::Delete);
        }
    }
}
