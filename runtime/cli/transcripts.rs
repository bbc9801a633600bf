//! What `lint` and `events` share in turning transcripts into events.

use std::sync::Arc;

use backseat_detect::Disk;
use backseat_model::Files;
use backseat_session::replay::Replay;

use crate::dirs;

/// A replay for one session. With `no_disk`, it consults nothing of this machine.
pub fn replay(no_disk: bool) -> Replay {
    if no_disk {
        return Replay::new(None, None);
    }
    let disk: Arc<dyn Files> = Arc::new(Disk);
    Replay::new(Some(disk), dirs::home().as_deref().and_then(|home| home.to_str()))
}
