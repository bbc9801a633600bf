//! The ledger as it is stored, and as the first release stored it, so that a session outlives an upgrade.

use std::collections::BTreeMap;
use std::time::Duration;

use backseat_git::Mark;
use serde::de::{Error, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::ledger::{Account, CallKey, Ledger, Pending};

/// The first release's ledger begins with its number of calls, which is never this large.
const PRESENT_FORM: u64 = 1000;

/// A call as the first release stored it. Its marks were places in git's own files, and are of no use now.
type FirstCall = (CallKey, Duration, Vec<String>, BTreeMap<String, FirstMark>, Account);
type FirstMark = (u64, Vec<String>, Option<(u64, String)>, Duration);

#[derive(Debug, Default)]
pub(super) struct StoredLedger(pub Ledger);

impl Serialize for StoredLedger {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (PRESENT_FORM, &self.0).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for StoredLedger {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_tuple(usize::MAX, EitherForm).map(Self)
    }
}

struct EitherForm;

impl<'de> Visitor<'de> for EitherForm {
    type Value = Ledger;

    fn expecting(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str("a ledger")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut fields: A) -> Result<Ledger, A::Error> {
        let first: u64 = next(&mut fields)?;
        if first == PRESENT_FORM {
            return next(&mut fields);
        }
        let mut calls = Vec::new();
        for _ in 0..first {
            let (call, began, roots, marks, account): FirstCall = next(&mut fields)?;
            let marks = marks.into_keys().map(|top| (top, Mark::unknown(began))).collect();
            calls.push(Pending { roots, marks, account, ..Pending::new(call, began) });
        }
        let (trees, stored, waste, spoiled) = next(&mut fields)?;
        Ok(Ledger { calls, trees, stored, waste, spoiled, ..Ledger::default() })
    }
}

fn next<'de, T: Deserialize<'de>, A: SeqAccess<'de>>(fields: &mut A) -> Result<T, A::Error> {
    fields.next_element()?.ok_or_else(|| A::Error::custom("the ledger is cut short"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::live::Report;
    use crate::live::record::Record;
    use crate::live::scan::snapshot::{Content, Known, Snapshot};
    use crate::live::scan::store::Store;

    /// The first release wrote these before two commands, between which the untracked file `b` changed.
    #[test]
    fn the_state_of_the_first_release_opens_whole() {
        let (folder, mut report) = (tempfile::tempdir().unwrap(), Report::default());
        let copy = |name: &str, bytes: &[u8]| {
            std::fs::write(folder.path().join(name), bytes).unwrap();
            folder.path().join(name)
        };
        let calls = copy("calls", include_bytes!("fixtures/calls"));
        let mut store = Store::open(&copy("store", include_bytes!("fixtures/store")), None).unwrap();
        let tree = Record::<Snapshot>::existing(&copy("tree", include_bytes!("fixtures/tree")), &mut report).unwrap();
        let mut text = |content: &Content| if let Content::Stored(slot) = content { store.get(*slot) } else { None };
        let Known::File(is) = tree.value.get("b") else { panic!("{tree:?}") };
        assert_eq!(text(&is.content).unwrap(), b"new text\n");

        // The second time round, it has been saved in the present form.
        for _ in 0..2 {
            let mut record = Record::<StoredLedger>::existing(&calls, &mut report).unwrap();
            let ledger = &record.value.0;
            let [first, second] = &ledger.calls[..] else { panic!("{ledger:?}") };
            let was = first.account[&format!("{}/b", first.roots[0])].as_ref().unwrap();
            assert_eq!(text(&was.content).unwrap(), b"old text\n");
            assert!(second.marks.contains_key(&second.roots[0]) && ledger.trees.len() == 1 && ledger.stored > 0);
            assert!(record.save(&mut report));
        }
        assert_eq!(report, Report::default());
    }
}
