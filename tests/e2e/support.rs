//! A throw-away home and project, and a way to run the binary in them.

use std::ffi::OsStr;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use backseat_platform::real_path;
use serde_json::Value;
use tempfile::TempDir;

/// The binary under test.
pub const BACKSEAT: &str = env!("CARGO_BIN_EXE_backseat");

/// A path in the checkout, such as `tests/fixtures/x`.
pub fn checkout(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// A path in `../shared`, for ignored tests.
pub fn shared(path: &str) -> PathBuf {
    let path = checkout("../shared").join(path);
    real_path(&path).unwrap_or_else(|_| panic!("this test needs {}", path.display()))
}

/// The folder with the packages of `.ci/package.json`, for ignored tests.
pub fn node_modules() -> PathBuf {
    std::env::var_os("BACKSEAT_TEST_NODE_MODULES").expect("this test needs BACKSEAT_TEST_NODE_MODULES").into()
}

/// Makes a symbolic link to a file, or to a folder by its absolute path.
pub fn symlink(target: impl AsRef<Path>, link: impl AsRef<Path>) -> std::io::Result<()> {
    #[cfg(unix)]
    return std::os::unix::fs::symlink(target, link);
    #[cfg(windows)]
    if target.as_ref().is_dir() {
        std::os::windows::fs::symlink_dir(target, link)
    } else {
        std::os::windows::fs::symlink_file(target, link)
    }
}

/// A file's permission bits.
#[cfg(unix)]
pub fn mode(path: &Path) -> u32 {
    std::os::unix::fs::MetadataExt::mode(&path.metadata().unwrap()) & 0o777
}

/// An empty home, and beside it a project whose root is marked by `.backseat/`.
pub struct Sandbox {
    pub root: PathBuf,
    pub home: PathBuf,
    pub project: PathBuf,
    _folder: TempDir,
}

impl Sandbox {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let root = real_path(folder.path()).unwrap();
        let (home, project) = (root.join("home"), root.join("project"));
        fs::create_dir(&home).unwrap();
        fs::create_dir_all(project.join(".backseat")).unwrap();
        Self { root, home, project, _folder: folder }
    }

    /// The same with an empty board, which starts fastest.
    pub fn bare() -> Self {
        let sandbox = Self::new();
        sandbox.write(".backseat/config.toml", "builtin = false\n");
        sandbox
    }

    /// Writes a file and its folders. A relative path starts in the project.
    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.project.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    /// Writes a shell script that can be run.
    pub fn script(&self, path: impl AsRef<Path>, body: &str) -> PathBuf {
        let path = self.write(path, format!("#!/bin/sh\n{body}\n"));
        #[cfg(unix)]
        fs::set_permissions(&path, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
        path
    }

    /// Reads a file. A relative path starts in the project.
    pub fn read(&self, path: impl AsRef<Path>) -> String {
        fs::read_to_string(self.project.join(path)).unwrap()
    }

    /// Writes the user's `config.toml`.
    pub fn user_config(&self, toml: &str) {
        self.write(self.home.join(".config/backseat/config.toml"), toml);
    }

    /// Adds a principle to the project. `code` may use the SDK's `onX` functions without importing them.
    pub fn principle(&self, id: &str, code: &str) -> PathBuf {
        self.principle_in(".backseat/detectors", id, code)
    }

    /// Adds a principle on the SDK that has the session, which it need not import either.
    pub fn session_principle(&self, id: &str, code: &str) -> PathBuf {
        let folder = self.principle(id, "");
        let names = "onCommand, onDelete, onOutput, onPrompt, onRead, onStop, onTool, onWrite";
        self.write(folder.join("detector.ts"), format!("import {{ {names} }} from '@backseat/sdk/v1';\n{code}\n"));
        folder
    }

    /// Adds a principle to a folder.
    pub fn principle_in(&self, folder: impl AsRef<Path>, id: &str, code: &str) -> PathBuf {
        let folder = self.project.join(folder).join(id);
        let advice =
            format!("# Title of {id}\n\nSummary of {id}.\n\nThe full advice of {id}, which says what to do instead.\n");
        let names = "onCommand, onDelete, onOutput, onPrompt, onRead, onTool, onWrite";
        self.write(folder.join("principle.md"), advice);
        self.write(folder.join("detector.ts"), format!("import {{ {names} }} from '@wellactually/sdk/v5';\n{code}\n"));
        folder
    }

    /// Any program, to run in the project with nothing of our environment but `PATH`.
    pub fn program(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.project).env_clear().env("HOME", &self.home).env("GIT_CONFIG_NOSYSTEM", "1");
        command.env("PATH", std::env::var_os("PATH").unwrap_or_default()).env("TZ", "UTC");
        if cfg!(windows) {
            let needed = ["PATHEXT", "SYSTEMROOT", "TEMP", "TMP"].map(|name| Some((name, std::env::var_os(name)?)));
            command.envs(needed.into_iter().flatten()).env("USERPROFILE", &self.home);
        }
        command
    }

    /// The binary with these arguments, for a test that changes more before [`Run::of`].
    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = self.program(BACKSEAT);
        command.args(args);
        command
    }

    /// Runs the binary with empty input.
    pub fn run(&self, args: &[&str]) -> Run {
        self.run_with_input(args, "")
    }

    /// Runs the binary with this on stdin.
    pub fn run_with_input(&self, args: &[&str], input: impl AsRef<[u8]>) -> Run {
        Run::of(&mut self.command(args), input)
    }

    /// Runs git in the project, and returns what it printed. It must succeed.
    pub fn git(&self, args: &[&str]) -> String {
        let identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "init.defaultBranch=main"];
        Run::of(self.program("git").args(identity).args(args), "").exits(0).stdout
    }

    /// Both streams and the exit code, with the sandbox's path as `[root]`, for a snapshot.
    pub fn shown(&self, run: &Run) -> String {
        let text = format!("exit: {}\n--- stdout\n{}--- stderr\n{}", run.code, run.stdout, run.stderr);
        text.replace(self.root.to_str().unwrap(), "[root]")
    }
}

/// A finished process.
#[derive(Debug)]
pub struct Run {
    /// -1 if a signal ended it.
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    /// Runs a command to its end, with this on stdin.
    pub fn of(command: &mut Command, input: impl AsRef<[u8]>) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let (mut stdin, input) = (child.stdin.take().unwrap(), input.as_ref());
        let output = std::thread::scope(|scope| {
            // The process may end without reading it.
            scope.spawn(move || stdin.write_all(input).ok());
            child.wait_with_output().unwrap()
        });
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Self { code: output.status.code().unwrap_or(-1), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }

    /// Asserts the exit code.
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "\n--- stdout\n{}--- stderr\n{}", self.stdout, self.stderr);
        self
    }

    /// Stdout as one JSON value.
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:#?}"))
    }

    /// Stdout as JSON lines.
    pub fn json_lines(&self) -> Vec<Value> {
        json_lines(&self.stdout)
    }

    /// Stderr as JSON lines, as it is in agent mode.
    pub fn logs(&self) -> Vec<Value> {
        json_lines(&self.stderr)
    }
}

fn json_lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap_or_else(|error| panic!("{error}: {line}"))).collect()
}
