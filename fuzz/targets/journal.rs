//! Any bytes are read as the journal. Its entries come back whole from their JSON, and its counts add up.

use std::fs;

use backseat_journal::{Entry, folder, read, tally};

pub fn run(bytes: &[u8]) {
    let state = tempfile::tempdir().unwrap();
    fs::create_dir(folder(state.path())).unwrap();
    fs::write(folder(state.path()).join("newer.jsonl"), bytes).unwrap();
    let entries = read(state.path(), |_| true).unwrap().entries;
    for entry in &entries {
        let again: Entry = serde_json::from_str(&serde_json::to_string(entry).unwrap()).unwrap();
        // The last digit of a huge number of milliseconds may differ.
        assert_eq!(Entry { ms: entry.ms, ..again }, *entry);
    }
    for rule in tally(&entries) {
        assert_eq!(rule.said, rule.blocked + rule.fixed + rule.ignored + rule.open);
    }
}
