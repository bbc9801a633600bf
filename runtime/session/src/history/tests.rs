//! Histories from one source and from both.

use backseat_model::history::{Body, Git, History, Listed, MAX_OUTPUT_CHARS, Query, Speaker};
use backseat_model::{Action, Before, Event, Place, ShellResult};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::secret::Masker;

#[derive(Default)]
struct Session {
    steps: Steps,
    masker: Masker,
}

impl Session {
    fn tell(&mut self, source: Source, call: Option<&str>, action: &Action, events: &[Arc<Event>]) -> Recorded {
        let act = Act { source, action, events, cwd: "/p", subagent: None, call, record: None };
        let secrets = &mut |event: &Arc<Event>| {
            event.text.split_whitespace().filter(|word| word.starts_with("pw-")).map(str::to_owned).collect()
        };
        let mut around = Surroundings { place: &mut |_| place(), secrets, masker: &mut self.masker };
        let mut recorded = Recorded::default();
        self.steps.record(&act, &mut around, &mut recorded);
        recorded
    }

    fn write(&mut self, path: &str, text: &str) {
        let event = Arc::new(Event::write(place(), path, &Before::Absent, text));
        self.tell(Source::Transcript, None, &Action::Change(Vec::new()), &[event]);
    }

    fn view(&self) -> View {
        self.steps.view(None, Arc::new(|_| Git::default()))
    }

    fn entries(&self) -> Vec<Arc<Entry>> {
        let view = self.view();
        view.select(&Query::default()).iter().map(|head| view.entry(head.index).unwrap()).collect()
    }

    /// Stores the steps and reads them back, as between two calls of a hook.
    fn reopen(&mut self, folder: &std::path::Path) {
        let texts = Arc::new(Texts::new(folder.to_owned()));
        self.steps.attach(Arc::clone(&texts));
        self.steps.store().unwrap();
        self.steps = postcard::from_bytes(&postcard::to_stdvec(&self.steps).unwrap()).unwrap();
        self.steps.attach(texts);
    }
}

fn place() -> Place {
    Place::new("/p", Some("/p"))
}

fn prompt(text: &str) -> Action {
    Action::Prompt { text: text.into(), from: Speaker::User }
}

fn ran(command: &str, output: &str, exit_code: Option<i32>) -> Action {
    let result = ShellResult { output: Some(output.into()), exit_code, ..ShellResult::default() };
    Action::Ran { command: command.into(), result }
}

fn output(entry: &Entry) -> &str {
    let Body::Command { output, .. } = &entry.body else { panic!("no command: {entry:?}") };
    output
}

/// One record of a transcript, with what the hook is told at that moment.
type Moment = (String, Action, Option<Action>);

/// The moments of the thing with this number, whose kind is `choice`.
fn moments(number: usize, choice: u8, has_ids: bool) -> Vec<Moment> {
    let (text, command) = (format!("words {number};"), format!("make {}", number % 2));
    let id = if has_ids { number.to_string() } else { command.clone() };
    let both = |action: Action| (id.clone(), action.clone(), Some(action));
    let begin = Action::Command { command: command.clone() };
    let refusal = Action::Ended { asked: Box::new(begin.clone()), outcome: Outcome::Refused, reason: "no".into() };
    match choice {
        0 => vec![both(prompt(&text))],
        1 => vec![(id.clone(), Action::Say { text }, None)],
        2 => vec![(id.clone(), Action::Aside { text, from: Speaker::User }, None)],
        3 => vec![both(Action::Stop { text })],
        4 => vec![both(Action::Read { path: format!("f{number}"), shown: None })],
        5 if has_ids => vec![both(begin), (id.clone(), refusal, None)],
        _ => vec![both(begin), (id.clone(), ran(&command, &text, Some(2)), Some(ran(&command, &text, None)))],
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn payloads_and_a_lagging_transcript_give_the_history_of_the_transcript_alone(
        things in prop::collection::vec((0..8_u8, 0..4_usize), 1..25),
        has_ids: bool,
    ) {
        let (mut live, mut replay) = (Session::default(), Session::default());
        let (mut records, mut read) = (Vec::<Moment>::new(), 0);
        let id = |(id, action, _): &Moment| {
            let is_words = matches!(action, Action::Prompt { .. } | Action::Say { .. } | Action::Aside { .. } | Action::Stop { .. });
            (!is_words).then(|| id.clone())
        };
        for (number, (choice, lag)) in things.into_iter().enumerate() {
            for moment in moments(number, choice, has_ids) {
                if let Some(payload) = &moment.2 {
                    let written = records.len().saturating_sub(lag).max(read);
                    for record in &records[read..written] {
                        live.tell(Source::Transcript, id(record).as_deref(), &record.1, &[]);
                    }
                    read = written;
                    live.tell(Source::Payload, id(&moment).as_deref(), payload, &[]);
                }
                replay.tell(Source::Transcript, id(&moment).as_deref(), &moment.1, &[]);
                records.push(moment);
            }
        }
        for record in &records[read..] {
            live.tell(Source::Transcript, id(record).as_deref(), &record.1, &[]);
        }
        prop_assert_eq!(live.entries(), replay.entries());
    }
}

#[test]
fn sealed_and_stored_steps_answer_every_query_as_a_plain_list_does() {
    let (folder, mut session) = (tempfile::tempdir().unwrap(), Session::default());
    for number in 0..1000 {
        match number % 7 {
            0 if number < 100 => drop(session.tell(Source::Transcript, None, &prompt("go"), &[])),
            1..=3 => session.write(&format!("f{}", number / 30), "x\n"),
            _ => drop(session.tell(Source::Transcript, None, &ran("make", "ok", Some(0)), &[])),
        }
        if number % 170 == 0 {
            session.reopen(folder.path());
        }
    }
    let listed = Listed { entries: session.entries(), ..Listed::default() };
    session.reopen(folder.path());
    assert_eq!((session.entries(), listed.entries.len()), (listed.entries.clone(), 1000));
    for kinds in [None, Some(vec![Kind::Prompt]), Some(vec![Kind::Write, Kind::Command])] {
        for path in [None, Some("f3"), Some("none")] {
            for (after, before, last) in [(None, None, None), (Some(127), Some(700), None), (None, Some(129), Some(3))]
            {
                let query = Query { kinds: kinds.clone(), path: path.map(str::to_owned), after, before, last };
                assert_eq!(session.view().select(&query), listed.select(&query), "{query:?}");
            }
        }
    }
}

#[test]
fn a_view_keeps_its_moment_and_leaves_out_its_own_step() {
    let mut session = Session::default();
    session.tell(Source::Transcript, None, &prompt("go"), &[]);
    let recorded = session.tell(Source::Transcript, Some("a"), &Action::Command { command: "make".into() }, &[]);
    let own = recorded.own_step(&Event::new(place(), "make", backseat_model::Detail::Command));
    let (of_command, pending) = (session.steps.view(own, Arc::new(|_| Git::default())), session.view());
    session.tell(Source::Transcript, Some("a"), &ran("make", "", Some(1)), &[]);
    assert_eq!(of_command.select(&Query::default()).len(), 1);
    assert_eq!(
        [pending, session.view()].map(|view| view.entry(1).unwrap().outcome),
        [Outcome::Unknown, Outcome::Failed]
    );
    assert!(of_command.is_complete());
}

#[test]
fn an_edit_comes_before_the_command_that_was_asked_for_in_the_same_reply() {
    let mut session = Session::default();
    session.tell(Source::Transcript, Some("b"), &Action::Command { command: "make".into() }, &[]);
    session.write("a", "x\n");
    session.tell(Source::Transcript, Some("b"), &ran("make", "", Some(0)), &[]);
    let kinds: Vec<_> = session.entries().iter().map(|entry| (entry.body.kind(), entry.outcome)).collect();
    assert_eq!(kinds, [(Kind::Write, Outcome::Ok), (Kind::Command, Outcome::Ok)]);
}

#[test]
fn a_background_result_belongs_to_its_command() {
    let mut session = Session::default();
    session.tell(Source::Transcript, Some("a"), &ran("make", "", None), &[]);
    session.write("a", "x\n");
    for (text, exit_code) in [("one", None), ("two", Some(3))] {
        let result = ShellResult { output: Some(text.into()), exit_code, ..ShellResult::default() };
        session.tell(Source::Transcript, Some("a"), &Action::Collected { result }, &[]);
    }
    let entries = session.entries();
    assert_eq!((entries.len(), output(&entries[0]), entries[0].outcome), (2, "one\ntwo", Outcome::Failed));
}

#[test]
fn secrets_are_masked_before_they_are_kept() {
    let (mut session, key) = (Session::default(), format!("ghp_{}", "a1B2".repeat(9)));
    session.write("a.js", "login pw-hunter2\n");
    session.write(".env", "PLAIN=value\n");
    session.tell(Source::Transcript, None, &ran(&format!("curl {key}"), "sent pw-hunter2", Some(0)), &[]);
    session.tell(Source::Transcript, None, &ran("grep PLAIN .env", "PLAIN=value", Some(0)), &[]);
    session.tell(Source::Transcript, None, &ran("source .env && make | tail", "built", Some(0)), &[]);
    let all = format!("{:?}", session.entries());
    assert!(["hunter2", "value", &key].iter().all(|secret| !all.contains(secret)), "{all}");
    assert!(
        ["login [masked]", "curl [masked]", "sent [masked]", "built"].iter().all(|kept| all.contains(kept)),
        "{all}"
    );
}

#[test]
fn a_long_output_keeps_its_start_and_its_end() {
    let mut session = Session::default();
    session.tell(Source::Transcript, None, &ran("make", &format!("start{}end", "é".repeat(500_000)), Some(0)), &[]);
    let entries = session.entries();
    let kept = output(&entries[0]);
    assert!(kept.starts_with("start") && kept.ends_with("end"));
    assert!((MAX_OUTPUT_CHARS - 1..=MAX_OUTPUT_CHARS).contains(&kept.chars().count()));
}

#[test]
fn past_the_size_limit_the_oldest_steps_go() {
    let mut session = Session::default();
    session.tell(Source::Transcript, None, &prompt("go"), &[]);
    let line = backseat_model::Line { line: 1, text: "x".repeat(1 << 20) };
    for _ in 0..70 {
        let body = Body::Delete { path: "a".into(), removed: vec![line.clone()] };
        let action = &prompt("");
        let act = Act {
            source: Source::Transcript,
            action,
            events: &[],
            cwd: "/p",
            subagent: None,
            call: None,
            record: None,
        };
        session.steps.merge(&act, merge::Note::new(body, Outcome::Ok, Role::Plain));
        session.steps.tidy();
    }
    let heads = session.view().select(&Query::default());
    assert!(!session.view().is_complete());
    assert!((48..=64).contains(&heads.len()) && heads.last().unwrap().index == 70, "{}", heads.len());
}
