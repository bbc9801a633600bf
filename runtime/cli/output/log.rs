//! Logs on stderr: `warning: …` for a person, JSON lines for an agent.
//!
//! We have no spans, so this is a bare subscriber: `tracing-subscriber`'s registry would be set up on every hook call.

use std::fmt::{Debug, Write as _};
use std::io::{self, Write};

use serde::Serialize;
use tracing::field::{Field, Visit};
use tracing::level_filters::LevelFilter;
use tracing::span::{Attributes, Id, Record};
use tracing::{Event, Level, Metadata, Subscriber};

use super::{Output, json_line, plain, progress, style};

/// Prints our crates' errors, warnings and notes from now on, and with `verbose` their `debug!` lines too.
pub fn start(output: Output, verbose: bool) {
    let most = if verbose { Level::DEBUG } else { Level::INFO };
    // It fails only if a logger is running already.
    let _ = tracing::subscriber::set_global_default(Logger { output, most });
}

struct Logger {
    output: Output,
    most: Level,
}

/// One log line. The field `name` says who speaks, such as a principle; other fields follow the message.
#[derive(Default, Serialize)]
struct Line {
    r#type: &'static str,
    schema_version: &'static str,
    level: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    message: String,
}

impl Visit for Line {
    fn record_str(&mut self, field: &Field, value: &str) {
        self.record_debug(field, &format_args!("{value}"));
    }

    fn record_debug(&mut self, field: &Field, value: &dyn Debug) {
        match field.name() {
            "message" => self.message.insert_str(0, &format!("{value:?}")),
            "name" => self.name = Some(format!("{value:?}")),
            other => drop(write!(self.message, " {other}={value:?}")),
        }
    }
}

impl Logger {
    fn write(&self, level: Level, line: &Line) -> io::Result<()> {
        let mut bytes = Vec::new();
        if self.output.is_agent() {
            json_line(&mut bytes, line)?;
            return io::stderr().write_all(&bytes);
        }
        let (label, style) = match level {
            Level::ERROR => ("error", style::ERROR),
            Level::WARN => ("warning", style::WARNING),
            Level::INFO => ("note", style::BOLD),
            _ => ("debug", style::DIM),
        };
        let name = line.name.as_ref().map(|name| format!("{name}: ")).unwrap_or_default();
        // Later lines are indented, so that quoted text cannot pass for a log line or a CI command.
        let message = plain(&(name + line.message.trim_end())).replace('\n', "\n  ");
        writeln!(bytes, "{style}{label}:{style:#} {message}")?;
        anstream::stderr().write_all(&bytes)
    }
}

impl Subscriber for Logger {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        metadata.is_event() && *metadata.level() <= self.most && metadata.target().starts_with("backseat")
    }

    fn max_level_hint(&self) -> Option<LevelFilter> {
        Some(self.most.into())
    }

    fn event(&self, event: &Event<'_>) {
        let level = *event.metadata().level();
        let mut line = Line {
            r#type: "backseat.log",
            schema_version: "1",
            level: level.as_str().to_ascii_lowercase(),
            ..Line::default()
        };
        event.record(&mut line);
        // With stderr closed there is nobody left to tell.
        let _ = progress::make_room(|| self.write(level, &line));
    }

    fn new_span(&self, _: &Attributes<'_>) -> Id {
        Id::from_u64(1)
    }

    fn record(&self, _: &Id, _: &Record<'_>) {}

    fn record_follows_from(&self, _: &Id, _: &Id) {}

    fn enter(&self, _: &Id) {}

    fn exit(&self, _: &Id) {}
}
