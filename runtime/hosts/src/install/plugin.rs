//! The plugins for hosts that have no command hooks.

use super::Problem;
use crate::Host;

const ASK: &str = include_str!("ask.js");
const IMPORT: &str = "import { ask } from \"./ask.js\";\n";
const PROGRAM_IS: &str = "const PROGRAM = ";

pub(super) fn source(host: Host) -> Option<&'static str> {
    match host {
        Host::Pi => Some(include_str!("pi.js")),
        Host::OpenCode => Some(include_str!("opencode.js")),
        Host::Claude | Host::Codex | Host::Gemini => None,
    }
}

/// The plugin as one file, since a host takes every file in its folder, and OpenCode every export, for a plugin.
pub(super) fn render(host: Host, program: &str) -> Option<String> {
    let ask = ASK.replacen("export function", "function", 1).replacen(
        &format!("{PROGRAM_IS}\"{}\"", super::PROGRAM),
        &format!("{PROGRAM_IS}{}", serde_json::Value::from(program)),
        1,
    );
    Some(source(host)?.replace("import(\"./ask.js\").", "").replacen(IMPORT, &ask, 1))
}

/// The program that a plugin of ours starts.
pub(super) fn program(text: &str) -> Option<String> {
    let literal = text.lines().find_map(|line| line.strip_prefix(PROGRAM_IS)?.strip_suffix(';'))?;
    serde_json::from_str(literal).ok().filter(|_| claim(Some(text)).is_ok())
}

/// Refuses a file of that name that someone else wrote.
pub(super) fn claim(text: Option<&str>) -> Result<(), Problem> {
    let is_ours = |text: &str| text.lines().next().is_none_or(|line| line.contains("`backseat install "));
    if text.is_none_or(is_ours) { Ok(()) } else { Err(Problem::Foreign) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_plugin_is_one_file_with_one_export_and_names_its_program() {
        let path = "/a \"b\"\\\n/backseat";
        for host in [Host::Pi, Host::OpenCode] {
            let text = render(host, path).unwrap();
            assert!(!text.contains("ask.js"));
            assert_eq!(text.matches("\nexport ").count(), 1);
            assert_eq!(program(&text).as_deref(), Some(path));
            assert_eq!(program(&text.replace('\n', "\r\n")).as_deref(), Some(path));
        }
    }
}
