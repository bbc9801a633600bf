//! A conversation in the terminal.

mod keyboard;
mod question;
mod screen;

use std::pin::pin;
use std::process::ExitCode;

use backseat_agent::{Agent, CancellationToken, Task};
use rustyline::DefaultEditor;
use rustyline::error::ReadlineError;

use self::screen::Screen;
use super::signals::Signal;
use super::{Args, setup, signals};
use crate::context::Context;

pub fn run(args: &Args, context: &Context) -> anyhow::Result<ExitCode> {
    let mut agent = setup::agent(args, context, true)?;
    let runtime = signals::runtime()?;
    let code = runtime.block_on(converse(&mut agent, args.prompt.clone()));
    // After a signal, a thread is still waiting for a line.
    runtime.shutdown_background();
    code
}

async fn converse(agent: &mut Agent, mut first: Option<String>) -> anyhow::Result<ExitCode> {
    let quit = signals::quit_on(&[Signal::Terminate, Signal::Hangup])?;
    let (mut screen, mut editor) = (Screen::new(), DefaultEditor::new()?);
    screen.note(&format!("{} · Ctrl-C cancels a turn, :q or Ctrl-D leaves", agent.model()))?;
    while !quit.is_cancelled() {
        let line = if let Some(line) = first.take() {
            screen.echo(&line)?;
            Ok(line)
        } else {
            let reading = tokio::task::spawn_blocking(move || (editor.readline(screen::PROMPT), editor));
            let Some(read) = quit.run_until_cancelled(reading).await else { break };
            let line;
            (line, editor) = read?;
            line
        };
        match line {
            Ok(line) if line.trim() == ":q" => break,
            Ok(line) if line.trim().is_empty() => {}
            Ok(line) => {
                editor.add_history_entry(&line)?;
                turn(agent, line, &mut screen, quit.child_token()).await?;
            }
            Err(ReadlineError::Interrupted) => {}
            Err(ReadlineError::Eof) => break,
            Err(error) => return Err(error.into()),
        }
    }
    if agent.session().is_saved() {
        screen.note(&format!("To go on: backseat agent --resume {}", agent.session().id()))?;
    }
    Ok(if quit.is_cancelled() { signals::CANCELLED.into() } else { ExitCode::SUCCESS })
}

async fn turn(agent: &mut Agent, text: String, screen: &mut Screen, cancel: CancellationToken) -> anyhow::Result<()> {
    // A listener of its own, so that a Ctrl-C too many in an earlier turn does not cancel this one.
    let interrupt = Signal::Interrupt.next()?;
    {
        let mut running = pin!(agent.run(Task { text, continuations: None }, screen, &cancel));
        tokio::select! {
            _ = &mut running => {}
            () = interrupt => {
                cancel.cancel();
                running.await;
            }
        }
    }
    Ok(screen.end_turn()?)
}
