//! The plugins for hosts that have no command hooks.

use xxhash_rust::xxh3::xxh3_64;

use super::{Problem, Program};

const ASK: &str = include_str!("ask.js");
const IMPORT: &str = "import { ask } from \"../install/ask.js\";\n";
const PROGRAM_IS: &str = "const PROGRAM = ";
const FALLBACK_IS: &str = "const FALLBACK = ";

/// The plugin as one file, since a host takes every file in its folder, and OpenCode every export, for a plugin.
pub(super) fn render(source: &str, program: &Program) -> String {
    let mut ask = ASK.replacen("export function", "function", 1);
    let fallback = program.fallback.as_deref().unwrap_or_default();
    for (opening, old, new) in [(FALLBACK_IS, "", fallback), (PROGRAM_IS, super::PROGRAM, &program.name)] {
        ask = ask.replacen(&format!("{opening}\"{old}\""), &format!("{opening}{}", serde_json::Value::from(new)), 1);
    }
    source.replace("import(\"../install/ask.js\").", "").replacen(IMPORT, &ask, 1)
}

/// The program that a plugin of ours starts.
pub(super) fn program(text: &str) -> Option<Program> {
    claim(Some(text)).ok()?;
    let constant = |opening| {
        let literal = text.lines().find_map(|line| line.strip_prefix(opening)?.strip_suffix(';'))?;
        serde_json::from_str::<String>(literal).ok()
    };
    Some(Program { name: constant(PROGRAM_IS)?, fallback: constant(FALLBACK_IS).filter(|path| !path.is_empty()) })
}

/// Tells a plugin's code from any other, whatever program it starts and however its lines end.
pub(super) fn hash(text: &str) -> u64 {
    let code = text.lines().filter(|line| !line.starts_with(PROGRAM_IS) && !line.starts_with(FALLBACK_IS));
    xxh3_64(code.collect::<Vec<_>>().join("\n").as_bytes())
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
        let named = Program { name: path.into(), fallback: Some(path.into()) };
        for source in [include_str!("../pi/plugin.js"), include_str!("../opencode/plugin.js")] {
            let text = render(source, &named);
            assert!(!text.contains("ask.js"));
            assert_eq!(text.matches("\nexport ").count(), 1);
            assert_eq!(program(&text).as_ref(), Some(&named));
            assert_eq!(program(&text.replace('\n', "\r\n")).as_ref(), Some(&named));
        }
    }
}
