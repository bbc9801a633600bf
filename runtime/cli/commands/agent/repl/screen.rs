//! How the REPL shows a turn. All that a model or a tool says is made harmless to a terminal first.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use backseat_agent::{Answer, Event, Frontend, StopReason};
use backseat_tools::Call;

use super::question;
use crate::output::style::{DIM, ERROR, WARNING};
use crate::output::{count, one_line, plain, styled_stdout};

pub const PROMPT: &str = "> ";

const BODY: Style = Style::new();
const THOUGHT: Style = DIM.italic();
const TOOL: Style = AnsiColor::Cyan.on_default().bold();
const FAILURE: Style = AnsiColor::Red.on_default();
const ADVICE: Style = AnsiColor::Yellow.on_default();
/// How much of a tool's result is shown.
const RESULT_LINES: usize = 6;
const RESULT_COLUMNS: usize = 200;

pub struct Screen {
    out: Box<dyn Write>,
    /// The style of the line that is being streamed.
    open_line: Option<Style>,
    state: io::Result<()>,
}

impl Screen {
    pub fn new() -> Self {
        Self { out: Box::new(styled_stdout()), open_line: None, state: Ok(()) }
    }

    /// A line in our own voice.
    pub fn note(&mut self, text: &str) -> io::Result<()> {
        self.line(DIM, text)
    }

    /// Shows a message as if it had been typed.
    pub fn echo(&mut self, text: &str) -> io::Result<()> {
        self.line(BODY, &format!("{PROMPT}{text}"))
    }

    /// Makes room for the next prompt, and tells whether the turn could be shown.
    pub fn end_turn(&mut self) -> io::Result<()> {
        std::mem::replace(&mut self.state, Ok(()))?;
        self.line(BODY, "")
    }

    fn write(&mut self, event: &Event<'_>) -> io::Result<()> {
        match *event {
            Event::AssistantText { text } => self.stream(BODY, text),
            Event::AssistantThought { text, starts_block } => {
                if starts_block {
                    self.end_line()?;
                }
                self.stream(THOUGHT, text)
            }
            Event::ToolCallStarted { title, .. } => self.line(TOOL, &format!("● {}", one_line(title))),
            Event::ToolCallFinished { text, is_error, .. } => self.result(if is_error { FAILURE } else { DIM }, text),
            Event::Advice { text, .. } => self.line(ADVICE, text.trim_end()),
            Event::TurnAborted { error: Some(error) } => self.line(ERROR, &format!("The turn failed: {error}")),
            Event::TurnAborted { error: None } => self.line(WARNING, "Cancelled."),
            Event::TurnEnded { stop_reason } => match stop_reason {
                StopReason::Refusal => self.line(WARNING, "The model refused."),
                StopReason::MaxTokens => self.line(WARNING, "The response hit the model's limit on output tokens."),
                StopReason::MaxTurnRequests => self.line(WARNING, "Stopped at the request cap. Say so to go on."),
                StopReason::EndTurn | StopReason::Cancelled => Ok(()),
            },
            _ => self.end_line(),
        }
    }

    fn stream(&mut self, style: Style, text: &str) -> io::Result<()> {
        if self.open_line != Some(style) {
            self.end_line()?;
        }
        self.open_line = (!text.ends_with('\n')).then_some(style);
        write!(self.out, "{style}{}{style:#}", plain(text))?;
        self.out.flush()
    }

    fn result(&mut self, style: Style, text: &str) -> io::Result<()> {
        for line in text.lines().take(RESULT_LINES) {
            self.line(style, &format!("  {}", &line[..line.floor_char_boundary(RESULT_COLUMNS)]))?;
        }
        match text.lines().count().saturating_sub(RESULT_LINES) {
            0 => Ok(()),
            more => self.line(DIM, &format!("  … {}", count(more, "more line"))),
        }
    }

    fn line(&mut self, style: Style, text: &str) -> io::Result<()> {
        self.end_line()?;
        writeln!(self.out, "{style}{}{style:#}", plain(text))?;
        self.out.flush()
    }

    fn end_line(&mut self) -> io::Result<()> {
        if self.open_line.take().is_some() {
            writeln!(self.out)?;
        }
        self.out.flush()
    }
}

impl Frontend for Screen {
    fn show(&mut self, event: &Event<'_>) {
        if self.state.is_ok() {
            self.state = self.write(event);
        }
    }

    async fn ask(&mut self, call: &Call, question: Option<&str>) -> Answer {
        question::ask(&mut self.out, call, question).await.unwrap_or_else(|error| {
            self.state = Err(error);
            Answer::Cancel
        })
    }
}
