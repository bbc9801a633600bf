//! Any Markdown is read or refused, and its line endings do not decide which.

#![no_main]

use backseat_blocks::Document;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let is_read = Document::parse(text).is_ok();
    if !text.contains('\r') {
        assert_eq!(Document::parse(&text.replace('\n', "\r\n")).is_ok(), is_read);
    }
});
