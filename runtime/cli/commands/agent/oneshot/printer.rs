//! The three formats of a one-shot run.

use std::io::{self, Write};

use backseat_agent::{Answer, Decider, Decision, Event, Frontend, RunEnd};
use backseat_tools::Call;
use serde_json::json;

use crate::commands::agent::Format;
use crate::output::{json_line, one_line, plain};

/// Writes each event as it happens, and never waits for input.
pub struct Printer<W> {
    out: W,
    format: Format,
    /// In text, the kind of segment that is being written.
    segment: Option<Segment>,
    is_mid_line: bool,
    /// Nothing is written after the first failure.
    state: io::Result<()>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Segment {
    Body,
    Thought,
}

impl<W: Write> Printer<W> {
    pub fn new(out: W, format: Format) -> Self {
        Self { out, format, segment: None, is_mid_line: false, state: Ok(()) }
    }

    /// Ends the output, and tells whether all of it was written.
    pub fn finish(mut self, outcome: &RunEnd, exit_code: u8) -> io::Result<()> {
        std::mem::replace(&mut self.state, Ok(()))?;
        self.end_segment()?;
        if self.format == Format::Json {
            let result = json!({
                "type": "oneshot_result",
                "stop_reason": outcome.end.as_ref().ok(),
                "error": outcome.end.as_ref().err(),
                "denied": outcome.denied,
                "exit_code": exit_code,
            });
            json_line(&mut self.out, &result)?;
        }
        self.out.flush()
    }

    fn write(&mut self, event: &Event<'_>) -> io::Result<()> {
        match (self.format, event) {
            (Format::Quiet, _) => {}
            (Format::Json, _) => json_line(&mut self.out, event)?,
            (Format::Text, Event::AssistantText { text }) => {
                if self.segment != Some(Segment::Body) {
                    self.end_segment()?;
                }
                self.extend(Segment::Body, text)?;
            }
            (Format::Text, Event::AssistantThought { text, starts_block }) => {
                if *starts_block {
                    self.end_segment()?;
                    self.out.write_all(b"[thinking] ")?;
                }
                self.extend(Segment::Thought, text)?;
            }
            (Format::Text, Event::ToolCallStarted { title, .. }) => writeln!(self.out, "[tool] {}", one_line(title))?,
            (Format::Text, _) => self.end_segment()?,
        }
        self.out.flush()
    }

    fn extend(&mut self, segment: Segment, text: &str) -> io::Result<()> {
        (self.segment, self.is_mid_line) = (Some(segment), !text.ends_with('\n'));
        self.out.write_all(plain(text).as_bytes())
    }

    fn end_segment(&mut self) -> io::Result<()> {
        self.segment = None;
        if std::mem::take(&mut self.is_mid_line) { self.out.write_all(b"\n") } else { Ok(()) }
    }
}

impl<W: Write> Frontend for Printer<W> {
    fn show(&mut self, event: &Event<'_>) {
        if self.state.is_ok() {
            self.state = self.write(event);
        }
        match event {
            Event::PolicyDecision { name, decision: Decision::Deny, by: Decider::Detector, .. } => {
                tracing::warn!("denied {name}: a principle at the level `deny` applies");
            }
            Event::PolicyDecision { name, decision: Decision::Deny, .. } => {
                tracing::warn!("denied {name}: the permission mode does not allow it here (see --sandbox and --yolo)");
            }
            Event::Advice { principles, .. } if self.format == Format::Text => {
                tracing::info!("advice from {}", principles.join(", "));
            }
            _ => {}
        }
    }

    async fn ask(&mut self, _: &Call, _: Option<&str>) -> Answer {
        Answer::Unattended
    }
}
