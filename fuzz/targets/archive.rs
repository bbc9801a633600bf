//! Any bytes are searched as a log of Inspect's, and each sample in it is read as a transcript.

use backseat_hosts::discover;

pub fn run(bytes: &[u8]) {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    discover::named(&[file.path()], None).sessions.iter().for_each(super::transcript::read);
}
