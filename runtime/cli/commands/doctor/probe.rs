//! Running an installed command as its host would.
//!
//! It is sent a prompt, or a command's output, in a scratch project with one principle, so an answer shows that the payload was read, a
//! detector compiled and ran, and the reply has the host's form. Our folders point into the scratch project too, so
//! that the probe does not pass for a session.

use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, ExitStatus};
use std::time::Duration;

use anyhow::{Context as _, bail, ensure};
use backseat_hosts::hook;
use backseat_hosts::install::Site;
use wait_timeout::ChildExt as _;

use crate::commands::hook::log_path;

/// As long as a host waits.
const TIMEOUT: Duration = Duration::from_secs(10);
const ADVICE: &str = "The doctor's probe was heard.";
const DETECTOR: &str = "import { onOutput, onPrompt } from '@wellactually/sdk/v5';\n\
    onPrompt({ detect: () => [{}] });\nonOutput({ detect: () => [{}] });\n";

/// Succeeds if the advice of the probe's principle comes back.
pub fn run(site: &Site, program: &str) -> anyhow::Result<()> {
    let scratch = tempfile::tempdir().context("cannot make a folder to try it in")?;
    let folder = scratch.path();
    let principle = folder.join(".backseat/detectors/doctor-probe");
    fs::create_dir_all(&principle)?;
    fs::create_dir(folder.join(".git"))?;
    fs::write(folder.join(".backseat/config.toml"), "builtin = false\n")?;
    fs::write(principle.join("principle.md"), format!("# Probe\n\n{ADVICE}\n"))?;
    fs::write(principle.join("detector.ts"), DETECTOR)?;
    fs::write(folder.join("stdin"), hook::sample(site.host, "doctor", &folder.to_string_lossy(), "Are you there?"))?;

    let status = wait(&mut site.command(program), folder)?;
    let read = |name| fs::read(folder.join(name)).map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    let (stdout, stderr) = (read("stdout")?, read("stderr")?);
    let logged = fs::read_to_string(log_path(&folder.join("state/backseat"))).unwrap_or_default();
    let said = [&stderr, &logged, &stdout].into_iter().find_map(|text| text.lines().next());
    let said = said.map(|line| format!(": {}", line.chars().take(300).collect::<String>())).unwrap_or_default();
    ensure!(status.success(), "it ended with {status}{said}");
    ensure!(stdout.contains(ADVICE), "it gave no advice where some was due{said}");
    let is_json = serde_json::from_str::<serde_json::Value>(&stdout).is_ok();
    ensure!(is_json, "something else prints too, such as a shell's start-up file, which spoils the reply{said}");
    Ok(())
}

/// The streams are files, so that a stuck child cannot hold us on a pipe.
fn wait(command: &mut Command, folder: &Path) -> anyhow::Result<ExitStatus> {
    for (variable, name) in [("XDG_STATE_HOME", "state"), ("XDG_CACHE_HOME", "cache"), ("XDG_CONFIG_HOME", "config")] {
        command.env(variable, folder.join(name));
    }
    command.current_dir(folder).stdin(File::open(folder.join("stdin"))?);
    command.stdout(File::create(folder.join("stdout"))?).stderr(File::create(folder.join("stderr"))?);
    let mut child = command.spawn().with_context(|| format!("cannot start {}", command.get_program().display()))?;
    if let Some(status) = child.wait_timeout(TIMEOUT)? {
        return Ok(status);
    }
    child.kill()?;
    child.wait()?;
    bail!("it did not end within {} s", TIMEOUT.as_secs())
}
