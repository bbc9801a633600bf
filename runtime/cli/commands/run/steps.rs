//! Runs a plan: streamed for a person, or as one JSON value at the end for an agent.

use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use anyhow::Context as _;
use backseat_blocks::{Block, Error, Runner, Step, cache};
use serde_json::{Value, json};

use crate::output::style::{BOLD, DIM, ERROR};
use crate::output::{self, Output, one_line};

pub fn run(runner: &mut Runner, plan: &[&Block], document: &Path, output: Output) -> io::Result<ExitCode> {
    let mut steps = Vec::new();
    let outcome = until_one_fails(runner, plan, document, output, &mut steps);
    let code = match &outcome {
        Ok(()) => u8::from(steps.last().is_some_and(|step| step.exit_code != 0)),
        Err(_) if output::pipe_closed() => return Ok(ExitCode::SUCCESS),
        Err(error) => match error.downcast_ref() {
            Some(Error::Interrupted(signal)) => 128 + signal,
            _ => 1,
        },
    };
    let message = outcome.err().map(|error| format!("{error:#}")).inspect(|message| tracing::error!("{message}"));
    let payload = || {
        let errors: Value = message.iter().map(|message| json!({ "message": message })).collect();
        json!({"steps": plan.iter().zip(&steps).map(record).collect::<Value>(), "errors": errors})
    };
    output.result(payload, |_| Ok(()))?;
    Ok(code.into())
}

fn until_one_fails(
    runner: &mut Runner,
    plan: &[&Block],
    document: &Path,
    output: Output,
    steps: &mut Vec<Step>,
) -> anyhow::Result<()> {
    for block in plan {
        let step = if output.is_agent() { runner.run(block, &mut io::sink()) } else { streamed(runner, block) };
        let step = steps.push_mut(step.with_context(|| format!("block {:?}", block.name))?);
        if block.cache {
            cache::save(document, block, step)
                .with_context(|| format!("cannot save the output of {:?} in {}", block.name, document.display()))?;
        }
        if step.exit_code != 0 {
            break;
        }
    }
    Ok(())
}

fn record((block, step): (&&Block, &Step)) -> Value {
    json!({"name": block.name, "exitCode": step.exit_code, "durationMs": step.duration.as_millis(), "output": step.output})
}

fn streamed(runner: &mut Runner, block: &Block) -> Result<Step, Error> {
    let mut frame = output::styled_stdout();
    writeln!(frame, "{BOLD}==> {}{BOLD:#}", one_line(&block.name))?;
    frame.flush()?;
    let mut stream = LineAware { inner: output::stdout(), mid_line: false };
    let step = runner.run(block, &mut stream);
    if stream.mid_line {
        writeln!(frame)?;
    }
    let step = step?;
    let style = if step.exit_code == 0 { DIM } else { ERROR };
    writeln!(frame, "{style}(exit {} · {}){style:#}", step.exit_code, step.time())?;
    frame.flush()?;
    Ok(step)
}

/// Remembers whether the output has left a line unfinished.
struct LineAware<W> {
    inner: W,
    mid_line: bool,
}

impl<W: Write> Write for LineAware<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.mid_line = bytes.last().map_or(self.mid_line, |&byte| byte != b'\n');
        self.inner.write_all(bytes).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.inner.flush()
    }
}
