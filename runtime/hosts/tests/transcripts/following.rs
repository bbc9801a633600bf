//! Reading a transcript while it is written.

use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use backseat_hosts::Host;
use backseat_hosts::transcript::{self, Followed, SavedSession, Source};
use backseat_model::{Action, Step, Thread};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use crate::claude::{answer, bash};
use crate::opencode::{Store, text, tool};
use crate::support::*;

struct Follower {
    host: Host,
    thread: Thread,
    saved: Vec<u8>,
}

impl Follower {
    fn new(host: Host, path: &Path) -> Self {
        let transcript = Some(path.display().to_string());
        Self {
            host,
            thread: Thread { host: host.name(), session: "s".into(), subagent: None, transcript },
            saved: vec![],
        }
    }

    fn read_for(&mut self, time: Duration) -> Followed {
        let followed = transcript::follow(self.host, &self.thread, "/repo", &self.saved, Instant::now() + time);
        self.saved.clone_from(&followed.saved);
        followed
    }

    fn read(&mut self) -> Vec<Step> {
        let followed = self.read_for(Duration::from_hours(1));
        assert!(followed.caught_up);
        followed.steps
    }
}

const RECORDINGS: [(Host, &str); 7] = [
    (Host::Claude, "claude"),
    (Host::Codex, "codex"),
    (Host::Codex, "codex-legacy"),
    (Host::Gemini, "gemini"),
    (Host::Pi, "pi"),
    (Host::Copilot, "copilot"),
    (Host::Qwen, "qwen"),
];

#[test]
fn a_line_at_a_time_gives_what_lint_reads() {
    for (host, name) in RECORDINGS {
        let folder = tempfile::tempdir().unwrap();
        let path = put(folder.path(), "t.jsonl", recording(name));
        let mut expected: Vec<Step> = transcript::open(&SavedSession::of(Source::File(path.clone()))).collect();
        // Live, a subagent is followed by itself.
        expected.retain(|step| step.origin.thread.subagent.is_none());
        let (mut follower, mut steps) = (Follower::new(host, &path), Vec::new());
        while {
            let read = follower.read_for(Duration::ZERO);
            steps.extend(read.steps);
            !read.caught_up
        } {}
        // Only the end of the file may show that the last message ended the turn.
        expected.pop_if(|last| matches!(last.action, Action::Stop { .. }) && steps.last() != Some(last));
        let facts = |steps: Vec<Step>| steps.into_iter().map(|step| (step.action, step.origin)).collect::<Vec<_>>();
        assert_eq!(facts(steps), facts(expected), "{name}");
    }
}

#[test]
fn what_is_saved_holds_no_words_and_does_not_grow() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("t.jsonl");
    let size = |calls: usize| {
        let records: Vec<_> = (0..calls).map(|call| bash(&format!("{call:05}"), "echo hush")).collect();
        fs::write(&path, lines(&records)).unwrap();
        let mut follower = Follower::new(Host::Claude, &path);
        assert_eq!(follower.read().len(), calls);
        assert!(!String::from_utf8_lossy(&follower.saved).contains("hush"));
        follower.saved.len()
    };
    assert!(size(3000) * 10 < size(300) * 11);
}

#[test]
fn a_missing_rewritten_or_damaged_file_repeats_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("t.jsonl");
    let mut follower = Follower::new(Host::Claude, &path);
    assert!(!follower.read_for(Duration::ZERO).found);
    fs::write(&path, lines(&[user("a", "One."), user("b", "Two."), bash("1", "ls")])).unwrap();
    assert_eq!(brief(&follower.read()), ["prompt One.", "prompt Two.", "command ls"]);
    fs::write(&path, lines(&[bash("1", "ls")])).unwrap();
    assert_eq!(follower.read(), []);
    fs::write(&path, lines(&[user("b", "Two."), bash("1", "ls")]) + "{\"ty\0\n" + &lines(&[answer("1", "a")])).unwrap();
    assert_eq!(brief(&follower.read()), ["ran Some(0) a"]);
    follower.saved = b"junk".to_vec();
    assert_eq!(follower.read().len(), 3);
}

#[test]
#[cfg(unix)]
fn a_pipe_is_not_waited_for() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("t.jsonl");
    assert!(std::process::Command::new("mkfifo").arg(&path).status().unwrap().success());
    for host in Host::ALL {
        assert!(!Follower::new(host, &path).read_for(Duration::ZERO).found);
    }
}

#[test]
fn a_database_is_followed_while_its_rows_change() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("opencode.db");
    let store = Store::create(&path);
    let mut follower = Follower::new(Host::OpenCode, &path);
    store.session("s", None, "/repo", 1);
    store.message("s", "user", 10, &text("Go."));
    let done = tool("bash", &json!({"command": "make"}), "ok", &json!({"exit": 0}));
    let mut running = done.clone();
    running["state"]["status"] = "running".into();
    store.message("s", "assistant", 20, &running);
    assert_eq!(brief(&follower.read()), ["prompt Go.", "command make"]);
    store.0.execute("UPDATE part SET data = ? WHERE id = 'p20'", [done.to_string()]).unwrap();
    store.message("s", "assistant", 30, &text("Done."));
    assert_eq!(brief(&follower.read()), ["ran Some(0) ok"]);
    store.0.execute("UPDATE message SET data = json_set(data, '$.finish', 'stop') WHERE id = 'm30'", []).unwrap();
    let last = follower.read();
    assert_eq!((brief(&last), last[0].origin.record), (vec!["stop Done.".to_owned()], Some(3)));
    assert_eq!(follower.read(), []);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn any_cutting_gives_the_steps_of_one_read(
        (host, name) in prop::sample::select(&RECORDINGS[..]),
        cuts in prop::collection::vec(any::<prop::sample::Index>(), 0..30),
    ) {
        let (bytes, folder) = (recording(name), tempfile::tempdir().unwrap());
        let path = folder.path().join("t.jsonl");
        let mut ends: Vec<usize> = cuts.iter().map(|cut| cut.index(bytes.len())).chain([bytes.len()]).collect();
        ends.sort_unstable();
        let (mut follower, mut steps) = (Follower::new(host, &path), Vec::new());
        for end in ends {
            fs::write(&path, &bytes[..end]).unwrap();
            steps.extend(follower.read());
        }
        prop_assert_eq!(steps, Follower::new(host, &path).read());
    }
}
