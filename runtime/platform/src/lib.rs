//! What Backseat needs of the operating system and the standard library lacks, for Unix and for Windows. Internal: its
//! interface may change in any release.

pub mod children;
mod cpu;
mod lock;
pub mod names;
mod own_process;
pub mod pipe;
mod private;
mod process;
pub mod programs;
mod replace;
mod stamp;
pub mod terminal;

pub use self::cpu::{ThreadClock, thread_cpu_time};
pub use self::lock::{lock_folder, lock_within};
pub use self::names::real_path;
pub use self::own_process::{hide_memory, survive_file_size_limit};
pub use self::private::{
    create_private_folder, is_foreign, is_shared, open_private, private_options, private_temp_folder,
};
pub use self::process::{ProcessTree, own_process_group};
pub use self::replace::{create_public_folder, persist, public_temp_file, replace, replace_private};
pub use self::stamp::{CLOCK_LAG, OpenFolder, Stamp, now};
