//! QuickJS: one realm per thread, which is put back before each run to where no run had touched it.
//!
//! That is the blank realm, or else the moment after the script's top level. A top level that called no op has learned
//! nothing of its event or the time, so it would come to that same moment on any other.

mod compiler;
mod heap;
mod pool;
mod raw;
mod realm;

use std::collections::BTreeMap;
use std::sync::Arc;

pub(crate) use self::compiler::Compiler;
use self::realm::{Moment, Realm};
use super::supervisor::Watch;
use super::{Isolate, ScriptCall};
use crate::script::Script;
use crate::{FailureKind, ops};

/// Once one thread's saved moments have this size, each new one takes the place of the latest.
const MOST_SAVED_BYTES: usize = 32 * 1024 * 1024;

struct QuickJs {
    /// For each script that has run, the moment after its top level. A hook runs each once, so the first run saves none.
    saved: BTreeMap<u64, Option<Moment>>,
    saved_bytes: usize,
    /// The script whose moment was saved last.
    latest: Option<u64>,
    realm: Realm,
    is_used: bool,
}

pub(super) fn start(watch: &Arc<Watch>) -> Option<Box<dyn Isolate>> {
    let (saved, realm) = (BTreeMap::new(), Realm::new(watch)?);
    Some(Box::new(QuickJs { saved, saved_bytes: 0, latest: None, realm, is_used: false }))
}

impl QuickJs {
    fn moment_after_top_level(&self, script: &Script) -> Option<&Moment> {
        self.saved.get(&script.life.id)?.as_ref()
    }

    fn save(&mut self, script: &Script) {
        let has_run_before = self.saved.contains_key(&script.life.id);
        let moment = if has_run_before && !ops::has_asked() { self.realm.save() } else { None };
        if let Some(moment) = &moment {
            let latest = self.latest.replace(script.life.id).filter(|_| self.saved_bytes > MOST_SAVED_BYTES);
            let replaced = latest.and_then(|id| self.saved.get_mut(&id)?.take());
            self.saved_bytes = self.saved_bytes + moment.size() - replaced.map_or(0, |old| old.size());
        }
        self.saved.insert(script.life.id, moment);
    }
}

impl Isolate for QuickJs {
    fn prepare(&mut self, script: &Script) -> bool {
        if !std::mem::replace(&mut self.is_used, true) {
            return true;
        }
        if !script.takes_shortcuts {
            return false;
        }
        self.realm.restore(self.saved.get(&script.life.id).and_then(Option::as_ref));
        true
    }

    fn run(&mut self, script: &Script, call: &ScriptCall) -> Result<Option<String>, FailureKind> {
        if self.moment_after_top_level(script).is_none() {
            if let Some(thrown) = self.realm.load(&script.bytecode, call.heap_limit())? {
                return Ok(Some(thrown));
            }
            self.save(script);
        }
        self.realm.call(call.name(), call.heap_limit())
    }
}
