//! The folder that a command began in. After one that changes folder, some hosts give only the folder that it ended in.

use backseat_model::Action;

use super::record::Record;
use super::{LiveCall, Report, Session};

const FILE: &str = "folders";
/// A call that is refused never ends, and is pushed out in time.
const MOST_CALLS: usize = 64;

/// Each call's key and folder.
type Folders = Vec<(u64, String)>;

impl Session {
    /// Notes the folder of a call that is about to run, if it may leave it.
    pub(super) fn note_start_folder(&self, call: &LiveCall<'_>, key: u64, report: &mut Report) {
        if let Some(mut record) =
            may_move(call).then(|| Record::<Folders>::open(&self.folder.join(FILE), report)).flatten()
        {
            let folders = &mut record.value;
            folders.push((key, call.cwd.to_owned()));
            folders.drain(..folders.len().saturating_sub(MOST_CALLS));
            record.save(report);
        }
    }

    /// The folder that was noted for a call which has ended.
    pub(super) fn start_folder(&self, call: &LiveCall<'_>, key: u64, report: &mut Report) -> Option<String> {
        let record = may_move(call).then(|| Record::<Folders>::existing(&self.folder.join(FILE), report))??;
        record.value.into_iter().rfind(|(each, _)| *each == key).map(|(_, folder)| folder)
    }
}

fn may_move(call: &LiveCall<'_>) -> bool {
    let is_move =
        |word: &str| ["cd", "pushd", "popd", "set-location"].iter().any(|each| word.eq_ignore_ascii_case(each));
    call.actions.iter().any(|action| match action {
        Action::Command { command } | Action::Ran { command, .. } => {
            command.split(|c: char| !c.is_alphanumeric() && c != '-').any(is_move)
        }
        _ => false,
    })
}
