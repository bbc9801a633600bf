//! Any Markdown is read or refused, and its line endings do not decide which.

use backseat_blocks::Document;

pub fn run(text: &str) {
    let is_read = Document::parse(text).is_ok();
    if !text.contains('\r') {
        assert_eq!(Document::parse(&text.replace('\n', "\r\n")).is_ok(), is_read);
    }
}
