//! Turns a block into a command, and runs it.

use std::env;
use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::Command;
use std::time::{Duration, Instant};

use backseat_platform::programs;
use tempfile::NamedTempFile;

use crate::interpolate::{interpolate, reference};
use crate::output::Recording;
use crate::process::Supervisor;
use crate::{Block, Error, Interpreter, Provider, Values};

/// A block that ran to its end.
#[derive(Clone, Debug)]
pub struct Step {
    /// Its exit code, or 128 plus the number of the signal that killed it.
    pub exit_code: i32,
    /// How long it took.
    pub duration: Duration,
    /// Both of its streams as plain text, with secrets masked. Empty for a `tty` block.
    pub output: String,
}

impl Step {
    /// The duration for people: `640ms`, `2.7s` or `3m 08s`.
    pub fn time(&self) -> String {
        match (self.duration.as_secs(), self.duration.subsec_millis()) {
            (0, milliseconds) => format!("{milliseconds}ms"),
            (seconds @ ..60, milliseconds) => format!("{seconds}.{}s", milliseconds / 100),
            (seconds, _) => format!("{}m {:02}s", seconds / 60, seconds % 60),
        }
    }
}

/// Runs the blocks of one plan.
///
/// It takes over this process's termination signals and reaps all of its children, so a process has at most one.
pub struct Runner {
    folder: PathBuf,
    values: Values,
    provider: Provider,
    supervisor: Supervisor,
}

impl Runner {
    /// A runner whose blocks start in this absolute folder.
    pub fn new(folder: PathBuf, values: Values, provider: Provider) -> io::Result<Self> {
        Ok(Self { folder, values, provider, supervisor: Supervisor::new()? })
    }

    /// Runs a block. Unless it has the terminal, what it prints is passed to `stream` as it comes.
    pub fn run(&mut self, block: &Block, stream: &mut dyn Write) -> Result<Step, Error> {
        let (mut command, _script) = self.command(block)?;
        let exports = self.values.exports(block);
        let names: Vec<&str> = exports.iter().map(|export| export.0).collect();
        command.current_dir(&self.folder).envs(exports).env("BACKSEAT_ENV_NAMES", names.join(","));
        let (started, mut recording) = (Instant::now(), Recording::default());
        let ended = if block.tty {
            self.supervisor.attach(command)
        } else {
            self.supervisor.capture(command, &mut |bytes| {
                recording.push(bytes);
                stream.write_all(bytes).and_then(|()| stream.flush())
            })
        };
        let exit_code = ended.map_err(|error| match error {
            Error::Spawn { program, source }
                if block.interpreter == Interpreter::Agent && source.kind() == io::ErrorKind::NotFound =>
            {
                Error::MissingProvider(program)
            }
            other => other,
        })?;
        Ok(Step { exit_code, duration: started.elapsed(), output: recording.finish(self.values.secrets()) })
    }

    /// The command, and the file with the body if the command needs one.
    fn command(&self, block: &Block) -> Result<(Command, Option<NamedTempFile>), Error> {
        let exports = self.values.exports(block);
        let lookup = |name: &str| exports.iter().rfind(|export| export.0 == name).map(|export| export.1);
        match &block.interpreter {
            Interpreter::Shell => {
                let mut command = Command::new(programs::named("bash"));
                command.args(["-e", "-c", "--", &block.body]);
                Ok((command, None))
            }
            Interpreter::Agent => {
                let prompt = interpolate(block.body.trim_end_matches('\n'), lookup);
                Ok((self.provider.command(&prompt, block.tty), None))
            }
            Interpreter::Program(words) => {
                let substitute = |word: &String| match reference(word) {
                    Some((name, "")) => {
                        lookup(name).map(OsString::from).or_else(|| env::var_os(name)).ok_or_else(|| {
                            Error::at(
                                block.line,
                                format!("the interpreter uses ${name}, which is not set; list it in `env`"),
                            )
                        })
                    }
                    _ => Ok(word.into()),
                };
                let words = words.iter().map(substitute).collect::<Result<Vec<_>, _>>()?;
                let (mut command, script) = (Command::new(programs::named(&words[0])), script(block)?);
                command.args(&words[1..]).arg(std::path::absolute(script.path())?);
                Ok((command, Some(script)))
            }
        }
    }
}

/// Some interpreters go by a file's extension, which a short language such as `ts` or `go` usually is.
fn script(block: &Block) -> io::Result<NamedTempFile> {
    let is_extension = (1..=3).contains(&block.language.len()) && block.language.chars().all(char::is_alphanumeric);
    let suffix = if is_extension { format!(".{}", block.language) } else { String::new() };
    let mut file = tempfile::Builder::new().prefix("backseat_").suffix(&suffix).tempfile()?;
    file.write_all(block.body.as_bytes())?;
    Ok(file)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_read_well_at_every_scale() {
        let time = |ms| Step { exit_code: 0, duration: Duration::from_millis(ms), output: String::new() }.time();
        assert_eq!([640, 1000, 2700, 59_999, 188_000].map(time), ["640ms", "1.0s", "2.7s", "59.9s", "3m 08s"]);
    }
}
