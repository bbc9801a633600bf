//! The library as another program uses it.

mod confinement;
mod files;
mod git;
mod options;
mod search;
// Its programs are those of Unix. `windows` has others.
#[cfg(unix)]
mod shell;
#[cfg(windows)]
mod windows;

use std::fs;
use std::path::PathBuf;

use backseat_tools::{Cancel, Options, Output, Toolbox};
use serde_json::Value;
use tempfile::TempDir;

/// A workspace in the folder `work` of a temporary one, so that there is an outside to protect.
struct Bench {
    outside: TempDir,
    toolbox: Toolbox,
}

impl Bench {
    fn new() -> Self {
        Self::with(|_| {})
    }

    fn with(configure: impl FnOnce(&mut Options)) -> Self {
        let outside = tempfile::tempdir().unwrap();
        let mut options = Options::default();
        options.enabled = true;
        options.allow_overwrite = true;
        options.allowed_binaries = ["sh", "env", "cat"].map(String::from).into();
        options.workdir = outside.path().join("work");
        fs::create_dir(&options.workdir).unwrap();
        configure(&mut options);
        Self { outside, toolbox: Toolbox::new(options).unwrap() }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.toolbox.options().workdir.join(name)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn link(&self, name: &str, target: &str) {
        let link = self.path(name);
        #[cfg(unix)]
        std::os::unix::fs::symlink(target, link).unwrap();
        #[cfg(windows)]
        {
            use std::os::windows::fs::{symlink_dir, symlink_file};
            let target = target.replace('/', "\\");
            let is_dir = link.with_file_name(&target).is_dir();
            if is_dir { symlink_dir(target, link) } else { symlink_file(target, link) }.unwrap();
        }
    }

    fn call(&self, tool: &str, arguments: &Value) -> Output {
        self.toolbox.call(tool, arguments, &Cancel::new())
    }

    #[track_caller]
    fn ok(&self, tool: &str, arguments: &Value) -> String {
        let output = self.call(tool, arguments);
        assert!(!output.is_error, "{tool} {arguments}: {}", output.text);
        output.text
    }

    #[track_caller]
    fn refuses(&self, tool: &str, arguments: &Value, reason: &str) {
        let output = self.call(tool, arguments);
        assert!(output.is_error && output.text.contains(reason), "{tool} {arguments}: {}", output.text);
    }
}
