//! A progress bar on stderr. It needs terminal UI crates, so only a build with the feature `repl` draws one.

pub use self::bar::{advance, finish, make_room, start};

#[cfg(feature = "repl")]
mod bar {
    use std::sync::OnceLock;
    use std::time::Duration;

    use indicatif::{ProgressBar, ProgressStyle};

    static BAR: OnceLock<ProgressBar> = OnceLock::new();

    /// Draws the process's one bar from an `indicatif` template, if stderr is a terminal.
    pub fn start(template: &str, steps: usize) {
        let bar = ProgressBar::new(steps as u64);
        if let Ok(style) = ProgressStyle::with_template(template) {
            bar.set_style(style.progress_chars("━╸─"));
        }
        if !bar.is_hidden() {
            BAR.get_or_init(|| bar).enable_steady_tick(Duration::from_millis(200));
        }
    }

    pub fn advance() {
        BAR.get().inspect(|bar| bar.inc(1));
    }

    pub fn finish() {
        BAR.get().inspect(|bar| bar.finish_and_clear());
    }

    /// Keeps what `write` prints from being drawn over.
    pub fn make_room<T>(write: impl FnOnce() -> T) -> T {
        match BAR.get() {
            Some(bar) => bar.suspend(write),
            None => write(),
        }
    }
}

#[cfg(not(feature = "repl"))]
mod bar {
    pub fn start(_: &str, _: usize) {}

    pub fn advance() {}

    pub fn finish() {}

    pub fn make_room<T>(write: impl FnOnce() -> T) -> T {
        write()
    }
}
