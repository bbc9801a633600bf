//! Any bytes are read or refused as a git index. Each name in them is then looked up, as a file and as a folder.

#![no_main]

/// The parser is private to its crate, so its source is compiled again here.
#[path = "../../runtime/session/src/live/scan"]
#[expect(dead_code, reason = "the index needs only a part of `stamp`")]
mod live {
    mod index;
    mod stamp;

    pub fn read(bytes: &[u8], id_bytes: usize) {
        let Some(index) = index::Index::parse(bytes.to_vec(), id_bytes, std::time::Duration::MAX) else { return };
        let stamp = stamp::Stamp::at(".".as_ref()).unwrap();
        for name in bytes.utf8_chunks().flat_map(|chunk| chunk.valid().split(char::is_control)) {
            let part = index.below(name.rsplit_once('/').unwrap_or_default().0);
            let is_known = part.has_folder(name);
            if let Some(tracked) = part.get(name) {
                assert!(is_known && tracked.blob().is_none_or(|blob| blob.len() == 2 * id_bytes));
                tracked.describes(&stamp);
            }
        }
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    live::read(bytes, 20);
    live::read(bytes, 32);
});
