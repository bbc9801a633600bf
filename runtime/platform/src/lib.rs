//! What Backseat needs of the operating system and the standard library lacks, for Unix and for Windows. Internal: its
//! interface may change in any release.

mod cpu;
mod lock;
pub mod names;
mod private;
mod process;
mod replace;
mod stamp;

pub use self::cpu::{ThreadClock, thread_cpu_time};
pub use self::lock::lock_within;
pub use self::private::{create_private_folder, is_foreign, open_private, private_options, private_temp_folder};
pub use self::process::{kill_process_tree, own_process_group};
pub use self::replace::{replace, replace_private};
pub use self::stamp::{CLOCK_LAG, OpenFolder, Stamp, now};
