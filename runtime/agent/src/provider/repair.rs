//! Turns any history into one that a provider accepts.
//!
//! A crash, a damaged file, another model or a careless server can leave what a provider rejects on every later
//! request. The saved session keeps what happened; only what is sent is mended.

use std::collections::HashSet;

use serde_json::json;

use crate::message::{CallResult, Message, ModelCall, Reply};

const MAX_NAME_BYTES: usize = 64;
const MAX_ID_BYTES: usize = 40;
const UNANSWERED: &str = "The session ended before this call had a result. It may or may not have run.";

/// The messages, with each call followed by one result, with valid names and unique ids, and with nothing blank.
pub(super) fn repair(messages: &[Message], provider: &str, model: &str) -> Vec<Message> {
    let (mut repaired, mut ids) = (Vec::with_capacity(messages.len()), HashSet::new());
    for (at, message) in messages.iter().enumerate() {
        match message {
            Message::User { text } if text.trim().is_empty() => {}
            Message::User { text } => match repaired.last_mut() {
                Some(Message::User { text: earlier }) => earlier.extend(["\n\n", text]),
                _ => repaired.push(message.clone()),
            },
            Message::Assistant(reply) if reply.calls.is_empty() && reply.text.trim().is_empty() => {}
            Message::Assistant(reply) => {
                if matches!(repaired.last(), None | Some(Message::Assistant(_))) {
                    repaired.push(Message::User { text: "(message lost)".into() });
                }
                let mut reply = reply.clone();
                if reply.provider != provider || reply.model != model {
                    reply.thoughts.clear();
                    reply.blocks.clear();
                    reply.drop_signatures();
                }
                let results = pair(&mut reply, &messages[at + 1..], &mut ids);
                repaired.push(Message::Assistant(reply));
                repaired.extend(results);
            }
            // Those that have a call were taken along with it.
            Message::Result(_) => {}
        }
    }
    repaired
}

/// Mends the reply's calls, and gives one result for each.
fn pair(reply: &mut Reply, later: &[Message], ids: &mut HashSet<String>) -> Vec<Message> {
    let mut results: Vec<&CallResult> = later
        .iter()
        .map_while(|message| if let Message::Result(result) = message { Some(result) } else { None })
        .collect();
    let answer = |call: &mut ModelCall| {
        let found = results.iter().position(|result| result.id == call.id).map(|at| results.remove(at).clone());
        let mut result = found.unwrap_or_else(|| CallResult::error(call, UNANSWERED));
        call.name = identifier(&call.name, MAX_NAME_BYTES);
        call.id = identifier(&call.id, MAX_ID_BYTES);
        let mut number = ids.len();
        while !ids.insert(call.id.clone()) {
            // Nine letters and digits, which is all that Mistral's servers take.
            call.id = format!("call{number:05}");
            number += 1;
        }
        if !call.arguments.is_object() {
            call.arguments = json!({});
        }
        if result.text.trim().is_empty() {
            result.text = "(no output)".into();
        }
        Message::Result(CallResult { id: call.id.clone(), name: call.name.clone(), ..result })
    };
    reply.calls.iter_mut().map(answer).collect()
}

/// The name's runs of `[A-Za-z0-9_-]`, joined with `__`.
fn identifier(name: &str, max_bytes: usize) -> String {
    let parts = name.split(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '-');
    let mut joined = parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join("__");
    joined.truncate(max_bytes);
    if joined.is_empty() { "unnamed".into() } else { joined }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::message::Thought;

    fn reply(model: &str, calls: &[(String, String)]) -> Message {
        let call = |(id, name): &(String, String)| ModelCall::new(id, name, "{");
        Message::Assistant(Reply {
            provider: "p".into(),
            model: model.into(),
            thoughts: vec![Thought::Signed { text: "hm".into(), signature: "s".into() }],
            text: "text".into(),
            calls: calls.iter().map(call).collect(),
            ..Reply::default()
        })
    }

    fn result(id: &str) -> Message {
        Message::Result(CallResult { id: id.into(), name: "t".into(), text: format!("of {id}"), is_error: false })
    }

    #[test]
    fn a_missing_result_is_made_up_and_an_orphan_dropped() {
        let calls = [("a".into(), "fs.read".into()), ("b".into(), "t".into())];
        let messages = [Message::User { text: "go".into() }, reply("m", &calls), result("x"), result("b")];
        let [_, Message::Assistant(reply), Message::Result(made_up), kept] = &repair(&messages, "p", "m")[..] else {
            panic!("wrong shape");
        };
        assert_eq!(reply.calls[0].name, "fs__read");
        assert_eq!((made_up.id.as_str(), made_up.is_error), ("a", true));
        assert_eq!(*kept, result("b"));
    }

    fn any_message() -> impl Strategy<Value = Message> {
        prop_oneof![
            "[a ]{0,2}".prop_map(|text| Message::User { text }),
            ("[mn]", prop::collection::vec(("[a.]{0,2}", "[a.é]{0,3}"), 0..4))
                .prop_map(|(model, calls)| reply(&model, &calls)),
            "[a.]{0,2}".prop_map(|id| result(&id)),
        ]
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), ..ProptestConfig::default() })]

        #[test]
        fn any_history_becomes_valid_and_keeps_its_start(messages in prop::collection::vec(any_message(), 0..12)) {
            let repaired = repair(&messages, "p", "m");
            let (mut open, mut ids) = (Vec::new(), HashSet::new());
            for message in &repaired {
                match message {
                    Message::Result(result) => prop_assert_eq!(open.pop(), Some(&result.id)),
                    Message::User { text } => prop_assert!(open.is_empty() && !text.trim().is_empty()),
                    Message::Assistant(reply) => {
                        prop_assert!(open.is_empty() && reply.thoughts.is_empty() == (reply.model != "m"));
                        for call in reply.calls.iter().rev() {
                            prop_assert!(ids.insert(&call.id) && call.arguments.is_object());
                            prop_assert!(!call.name.is_empty() && !call.name.contains(['.', 'é']));
                            open.push(&call.id);
                        }
                    }
                }
            }
            prop_assert!(open.is_empty());
            // A cache holds only while each request starts with the one before.
            let longer = [messages, vec![reply("m", &[("a".into(), "t".into())])]].concat();
            prop_assert!(repair(&longer, "p", "m").starts_with(&repaired));
        }
    }
}
