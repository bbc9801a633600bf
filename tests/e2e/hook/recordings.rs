//! The payloads that five real agents sent, with the test doing to the files what their tools did.

use std::fs;

use backseat_hosts::Host;
use backseat_hosts::hook::{self, Moment};
use backseat_model::{Action, path};
use backseat_session::change::apply;
use serde_json::Value;

use super::{Agent, SPY};
use crate::support::shared;

const OTHERS: &str = "for (const on of [onPrompt, onCommand, onOutput]) on({ detect: () => [{ depth: 'pointer' }] });";

#[test]
#[ignore = "needs ../shared"]
fn each_recording_gives_its_expected_events() {
    for host in [Host::Claude, Host::Codex, Host::Gemini, Host::Pi, Host::OpenCode] {
        let name = host.name();
        let read = |file: String| fs::read_to_string(shared(&format!("hosts/{file}"))).unwrap();
        let json = |file| serde_json::from_str::<Value>(&read(file)).unwrap();
        let agent = Agent::new(name, &[("spy", SPY), ("others", OTHERS)]);
        for (file, content) in json(format!("scenarios/{name}.json"))["files"].as_object().unwrap() {
            agent.sandbox.write(file, content.as_str().unwrap());
        }

        let (mut seen, mut main_session) = (Vec::new(), None);
        for line in read(format!("{name}/hooks.jsonl")).replace("/tmp/demo", agent.cwd.to_str().unwrap()).lines() {
            // Our plugins add the session, the subagent and the folder, which the recording one did not.
            let mut fields: Value = serde_json::from_str(line).unwrap();
            let session = fields["input"]["sessionID"].clone();
            if session.is_string() && *main_session.get_or_insert(session.clone()) != session {
                fields["agent_id"] = session;
            }
            let payload = agent.payload("", &fields);
            // The recording hook held a turn open in its own words, which Gemini CLI sent back as a prompt.
            let payload = payload.replace("ADVICE-stop", "<backseat>");
            let call = hook::parse(host, payload.as_bytes()).unwrap();
            if let Moment::After { actions, .. } = &call.moment {
                for action in actions {
                    perform(&agent, action);
                }
            }
            seen.extend(agent.send_raw(payload).seen());
        }

        let events = json(format!("{name}/expected-events.json"));
        let waits = !matches!(host, Host::Claude | Host::Codex);
        let mut expected: Vec<_> =
            events["events"].as_array().unwrap().iter().filter_map(|each| summary(each, waits)).collect();
        // A recording lists a command's output before its changes.
        let of_files = |all: &[String]| all.iter().filter(|each| each.contains(' ')).cloned().collect::<Vec<_>>();
        assert_eq!(of_files(&seen), of_files(&expected), "{name}");
        seen.sort();
        expected.sort();
        assert_eq!(seen, expected, "{name}");
        assert_eq!(agent.log(), "");
    }
}

fn perform(agent: &Agent, action: &Action) {
    let at = |file: &str| path::absolute(agent.cwd.to_str().unwrap(), file);
    match action {
        Action::Ran { command, .. } if !command.starts_with("sleep") => {
            agent.unseen(&format!("({command}\n) || true"));
        }
        Action::Change(changes) => {
            for change in changes {
                let after = apply(fs::read_to_string(at(&change.path)).ok().as_deref(), &change.effect).unwrap();
                fs::remove_file(at(&change.path)).ok();
                after.map(|text| agent.sandbox.write(at(change.moved_to.as_ref().unwrap_or(&change.path)), text));
            }
        }
        _ => {}
    }
}

/// An expected event as [`super::Answer::seen`] words it. Where advice `waits` for a result, a refused call has none.
fn summary(event: &Value, waits: bool) -> Option<String> {
    let kind = event["kind"].as_str().unwrap();
    if kind == "output" && event["text"].as_str().unwrap().trim().is_empty() || waits && event["denied"] == true {
        return None;
    }
    let lines = |sign: &'static str, numbers: &str, texts: &str| {
        let list = |key: &str| event[key].as_array().cloned().unwrap_or_default();
        let pairs = list(numbers).into_iter().zip(list(texts));
        pairs.map(move |(line, text)| format!("{sign}{line} {}", text.as_str().unwrap().trim()).trim().to_owned())
    };
    let head = [Some(kind), event["path"].as_str()].into_iter().flatten().map(str::to_owned);
    let lines = lines("+", "written", "writtenText").chain(lines("-", "removed", "removedText"));
    Some(head.chain(lines).chain((event["created"] == true).then(|| "new".to_owned())).collect::<Vec<_>>().join(" "))
}
