//! Our handlers in a host's JSON settings. The file is edited as a syntax tree, so all else stays byte for byte.

use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstRootNode};
use jsonc_parser::{ParseOptions, json};
use serde::de::IgnoredAny;
use serde_json::Value;

use super::{PROGRAM, Problem, Program, System, command, windows};
use crate::Host;
use crate::descriptor::{Commands, Connection, Event, Layout, WindowsShell};

const BOM: &str = "\u{feff}";

/// The settings of a host whose hooks are commands.
pub(super) struct Settings {
    host: Host,
    commands: &'static Commands,
    system: System,
    bom: &'static str,
    root: CstRootNode,
}

/// One handler of ours.
pub(crate) struct Handler {
    pub event: String,
    /// The place of its group in the event, and its own in the group.
    pub index: (usize, usize),
    pub matcher: Option<String>,
    pub program: Program,
    /// Whether this system has a command in it.
    pub is_for_system: bool,
    node: CstObject,
    group: CstObject,
}

impl Handler {
    pub fn field(&self, name: &str) -> Option<Value> {
        field(&self.node, name)
    }

    /// Removes it, then each thing around it that is left empty, short of the file's own object.
    fn remove(self) {
        let mut node = CstNode::from(self.node);
        loop {
            let Some(parent) = node.parent() else { return };
            node.remove();
            let owner = parent.parent();
            if !parent.children_exclude_trivia_and_tokens().is_empty()
                || parent.children().iter().any(CstNode::is_comment)
            {
                return;
            }
            let Some(property) = owner.and_then(|owner| owner.as_object_prop()) else { return };
            // A group goes with its last handler, whatever else it holds.
            let is_group = parent.is_array() && property.ancestors().nth(1).is_some_and(|groups| groups.is_array());
            node = match property.parent() {
                Some(group) if is_group => group.into(),
                _ => property.into(),
            };
        }
    }
}

/// JSON, which may have comments.
fn tree(text: &str) -> Result<CstRootNode, Problem> {
    let options = ParseOptions {
        allow_comments: true,
        allow_loose_object_property_names: false,
        allow_trailing_commas: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        allow_hexadecimal_numbers: false,
        allow_unary_plus_numbers: false,
        allow_bare_decimal_point_numbers: false,
        allow_non_finite_numbers: false,
        allow_extended_string_escapes: false,
    };
    CstRootNode::parse(text, &options).map_err(|error| Problem::Syntax(error.to_string()))
}

/// What a host's JSON file says, or null.
pub(super) fn value(text: &str) -> Value {
    tree(text.trim_start_matches(BOM)).ok().and_then(|root| root.to_serde_value()).unwrap_or_default()
}

impl Settings {
    /// Accepts what the host does: JSON, for some with comments. A blank file is an empty object.
    pub fn parse(host: Host, text: &str) -> Result<Self, Problem> {
        let Connection::Commands(commands) = &host.descriptor().setup.connection else { return Err(Problem::Foreign) };
        let (bom, text) = text.strip_prefix(BOM).map_or(("", text), |text| (BOM, text));
        let root = tree(text)?;
        // A syntax tree always takes comments, and any kind of space.
        if !commands.has_comments && !text.trim_matches([' ', '\t', '\r', '\n']).is_empty() {
            serde_json::from_str::<IgnoredAny>(text).map_err(|error| Problem::Syntax(error.to_string()))?;
        }
        Ok(Self { host, commands, system: System::THIS, bom, root })
    }

    /// The same, as read and changed on a system.
    pub fn on(self, system: System) -> Self {
        Self { system, ..self }
    }

    pub fn text(&self) -> String {
        format!("{}{}", self.bom, self.root)
    }

    /// Whether the file says nothing, not even in a comment.
    pub fn is_empty(&self) -> bool {
        self.root.to_string().chars().all(|c| c.is_whitespace() || c == '{' || c == '}')
    }

    /// The key of a handler's command.
    fn command_key(&self) -> &'static str {
        if let Layout::Flat { command, .. } = self.commands.layout { command } else { "command" }
    }

    /// The key that takes the place of that one on this system.
    fn system_key(&self) -> Option<&'static str> {
        match (self.system, self.commands.windows_shell) {
            (System::Windows, WindowsShell::PowerShellUnder(key)) => Some(key),
            _ => None,
        }
    }

    /// The program that a command of ours starts, on whichever system it was installed.
    fn program(&self, command: &str) -> Option<Program> {
        command::program(self.host, command)
            .or_else(|| windows::program(self.host, self.commands.windows_shell, command))
    }

    /// Makes a handler start `program` on this system, and keeps it working on the other where it can.
    fn point(&self, handler: &CstObject, program: &Program) {
        let (key, shell) = (self.command_key(), self.commands.windows_shell);
        let old = text(handler, key).unwrap_or_default();
        let for_windows = windows::shell_command(self.host, shell, &program.name);
        if let Some(system_key) = self.system_key() {
            if old.is_empty() {
                set(handler, key, &command::shell_command(self.host, &PROGRAM.into()));
            }
            return set(handler, system_key, &for_windows);
        }
        match self.system {
            System::Windows => set(handler, key, &for_windows),
            // Installed on Windows, it works here too.
            System::Unix if old == for_windows && program.name == PROGRAM => {}
            System::Unix => set(handler, key, &command::shell_command(self.host, program)),
        }
        let has_asked = windows::program(self.host, shell, &old)
            .is_some_and(|earlier| windows::asks_for_powershell(shell, &earlier.name));
        if self.system == System::Windows && windows::asks_for_powershell(shell, &program.name) {
            set(handler, "shell", "powershell");
        } else if let Some(property) = handler.get("shell").filter(|_| has_asked) {
            property.remove();
        }
    }

    /// Our handlers, in the file's order.
    pub fn ours(&self) -> Vec<Handler> {
        let hooks = self.root.object_value().and_then(|root| root.object_value("hooks"));
        let mut found = Vec::new();
        for event in hooks.iter().flat_map(CstObject::properties) {
            for (group_at, group) in objects(event.array_value()) {
                let handlers = match self.commands.layout {
                    Layout::Grouped => objects(group.array_value("hooks")).collect(),
                    Layout::Flat { .. } => vec![(0, group.clone())],
                };
                for (at, node) in handlers {
                    let own = text(&node, self.system_key().unwrap_or(self.command_key()));
                    let is_for_system = own.is_some();
                    let command = own.or_else(|| text(&node, self.command_key()));
                    let Some(program) = command.and_then(|command| self.program(&command)) else { continue };
                    let (event, matcher) = (event.decoded_name().unwrap_or_default(), text(&group, "matcher"));
                    let (index, group) = ((group_at, at), group.clone());
                    found.push(Handler { event, index, matcher, program, is_for_system, node, group });
                }
            }
        }
        found
    }

    /// Gives today's matcher to our groups that have an earlier release's, and says whether there were any.
    pub fn widen(&self) -> bool {
        let mut has_widened = false;
        for handler in self.ours() {
            let is_its =
                |event: &&Event| event.name == handler.event && event.without_reads == handler.matcher.as_deref();
            let wider = self.commands.events.iter().find(is_its).and_then(|event| event.matcher);
            let is_alone = objects(handler.group.array_value("hooks")).count() == 1;
            if let Some((property, wider)) = handler.group.get("matcher").zip(wider).filter(|_| is_alone) {
                property.set_value(wider.into());
                has_widened = true;
            }
        }
        has_widened
    }

    /// Leaves one handler of ours for each event. Those that are there keep their place, which Codex's trust goes by,
    /// and a timeout that the user has set.
    pub fn install(&self, program: &Program) -> Result<(), Problem> {
        let shape = |problem: &str| Problem::Shape(problem.to_owned());
        let root = self.root.object_value_or_create().ok_or_else(|| shape("the settings are not an object"))?;
        only_once(&root, "hooks")?;
        if matches!(self.commands.layout, Layout::Flat { .. }) && root.get("version").is_none() {
            root.append("version", 1.into());
        }
        let hooks = root.object_value_or_create("hooks").ok_or_else(|| shape("\"hooks\" is not an object"))?;
        self.widen();
        let mut stale = self.ours();
        // A fallback is not worth the user's approvals.
        let approved = stale
            .iter()
            .map(|handler| &handler.program)
            .find(|known| self.commands.needs_approval && known.name == program.name && program.fallback.is_some());
        let program = approved.unwrap_or(program).clone();
        for event in self.commands.events {
            only_once(&hooks, event.name)?;
            let fits = |handler: &Handler| handler.event == event.name && handler.matcher.as_deref() == event.matcher;
            let handler = if let Some(at) = stale.iter().position(fits) {
                Some(stale.remove(at).node)
            } else {
                hooks.array_value_or_create(event.name).and_then(|list| append(&list, self.commands.layout, event))
            };
            self.point(&handler.ok_or_else(|| shape(&format!("\"hooks.{}\" is not a list", event.name)))?, &program);
        }
        stale.into_iter().for_each(Handler::remove);
        Ok(())
    }

    /// Removes our handlers, and says whether there were any.
    pub fn uninstall(&self) -> bool {
        let had_any = self.ours().into_iter().map(Handler::remove).count() > 0;
        let root = self.root.object_value().filter(|root| had_any && root.properties().len() == 1);
        if let (Layout::Flat { .. }, Some(version)) = (self.commands.layout, root.and_then(|root| root.get("version")))
        {
            version.remove();
        }
        had_any
    }
}

/// A host reads the last of two equal keys, and we would write into the first.
fn only_once(object: &CstObject, name: &str) -> Result<(), Problem> {
    let count = object.properties().iter().filter(|each| each.decoded_name().as_deref() == Some(name)).count();
    if count > 1 { Err(Problem::Shape(format!("\"{name}\" is given {count} times"))) } else { Ok(()) }
}

/// Adds a handler to an event's list, with its command still empty.
fn append(list: &CstArray, layout: Layout, event: &Event) -> Option<CstObject> {
    if let Layout::Flat { command: command_key, timeout: timeout_key } = layout {
        let fields = [("type", "command".into()), (command_key, "".into()), (timeout_key, event.timeout.into())];
        let handler = CstInputValue::Object(fields.into_iter().map(|(key, value)| (key.to_owned(), value)).collect());
        return list.append(handler).as_object();
    }
    let handler = json!({ "type": "command", "command": "", "timeout": (event.timeout) });
    let matcher = event.matcher.map(|matcher| ("matcher".to_owned(), matcher.into()));
    let group = matcher.into_iter().chain([("hooks".to_owned(), CstInputValue::Array(vec![handler]))]).collect();
    list.append(CstInputValue::Object(group)).as_object()?.array_value("hooks")?.elements().first()?.as_object()
}

/// A text that is there already keeps its spelling.
fn set(object: &CstObject, name: &str, value: &str) {
    match object.get(name) {
        Some(_) if text(object, name).as_deref() == Some(value) => {}
        Some(property) => property.set_value(value.into()),
        None => drop(object.append(name, value.into())),
    }
}

fn objects(list: Option<CstArray>) -> impl Iterator<Item = (usize, CstObject)> {
    let elements = list.map(|list| list.elements()).unwrap_or_default();
    elements.into_iter().enumerate().filter_map(|(at, element)| Some((at, element.as_object()?)))
}

fn field(object: &CstObject, name: &str) -> Option<Value> {
    object.get(name)?.to_serde_value()
}

fn text(object: &CstObject, name: &str) -> Option<String> {
    field(object, name)?.as_str().map(str::to_owned)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::json;

    use super::*;

    fn install(host: Host, text: &str, program: &str) -> Result<String, Problem> {
        install_on(System::THIS, host, text, program)
    }

    fn install_on(system: System, host: Host, text: &str, program: &str) -> Result<String, Problem> {
        let settings = Settings::parse(host, text)?.on(system);
        settings.install(&program.into())?;
        Ok(settings.text())
    }

    fn uninstall(host: Host, text: &str) -> String {
        let settings = Settings::parse(host, text).unwrap();
        settings.uninstall();
        settings.text()
    }

    fn pretty(value: &Value, indent: &str, newline: &str) -> String {
        serde_json::to_string_pretty(value).unwrap().replace("  ", indent).replace('\n', newline)
    }

    #[test]
    fn comments_and_spellings_stay() {
        let text = "// mine\n{\n  \"n\": 1.50, // why\n  /* more */\n  \"s\": \"\\u00e9\\/\"\n}\n";
        assert_eq!(uninstall(Host::Gemini, &install(Host::Gemini, text, "backseat").unwrap()), text);
    }

    #[test]
    fn another_program_takes_the_place_of_the_old_one() {
        let old = install(Host::Codex, "", "/old place/backseat").unwrap();
        assert_eq!(install(Host::Codex, &old, "backseat").unwrap(), install(Host::Codex, "", "backseat").unwrap());
    }

    #[test]
    fn colleagues_on_unix_and_windows_settle_on_one_file() {
        for host in [Host::Claude, Host::Codex, Host::Gemini, Host::Copilot, Host::Qwen, Host::Cursor] {
            let install = |system, text: &str, program| install_on(system, host, text, program).unwrap();
            let (unix, shared) = (install(System::Unix, "", PROGRAM), install(System::Windows, "", PROGRAM));
            assert_ne!(unix, shared);
            assert_eq!(install(System::Windows, &unix, PROGRAM), shared, "{host}");
            assert_eq!(install(System::Unix, &shared, PROGRAM), shared, "{host}");

            let by_path = install(System::Windows, &shared, r"C:\Program Files\backseat.exe");
            assert_eq!(by_path.contains(r#""shell": "powershell""#), matches!(host, Host::Claude | Host::Qwen));
            assert_eq!(install(System::Windows, &by_path, PROGRAM), shared, "{host}");
            assert!(!uninstall(host, &by_path).contains(PROGRAM) && !uninstall(host, &shared).contains(PROGRAM));
        }
    }

    #[test]
    fn a_neighbour_in_our_group_stays() {
        let group = |commands: &[&str]| {
            let handlers: Vec<_> = commands.iter().map(|command| json!({ "command": command })).collect();
            pretty(&json!({ "hooks": { "PreToolUse": [{ "matcher": "Bash", "hooks": handlers }] } }), "  ", "\n")
        };
        let installed = install(Host::Claude, &group(&["backseat hook claude", "theirs"]), "backseat").unwrap();
        assert_eq!(Settings::parse(Host::Claude, &installed).unwrap().ours().len(), 9);
        assert_eq!(uninstall(Host::Claude, &installed), group(&["theirs"]));
    }

    #[test]
    fn what_has_no_place_for_a_hook_is_refused() {
        let deep = "[".repeat(100_000);
        let twice = r#"{"hooks":{},"hooks":{}}"#;
        for text in
            ["\u{a0}", "[]", "{", "{} // x", r#"{"a":1,}"#, r#"{"hooks":[]}"#, r#"{"hooks":{"Stop":{}}}"#, twice, &deep]
        {
            assert!(install(Host::Claude, text, "backseat").is_err(), "{text}");
        }
    }

    fn settings() -> impl Strategy<Value = Value> {
        let events = prop::sample::subsequence(vec!["Stop", "Notification", "PreToolUse", "SessionEnd"], 0..=4);
        (events, any::<bool>()).prop_map(|(events, is_last)| {
            let mut settings = json!({ "model": "é", "permissions": { "allow": ["Bash(ls)"] } });
            for event in events {
                settings["hooks"][event] = json!([{ "hooks": [{ "type": "command", "command": "theirs" }] }]);
            }
            if !is_last {
                settings["env"] = json!({});
            }
            settings
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 48, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Default::default()
        })]

        #[test]
        fn installing_keeps_the_style_and_can_be_undone(
            value in settings(),
            indent in "\t|  |    ",
            newline in "\n|\r\n",
            bom in "\u{feff}?",
            ends in any::<bool>(),
        ) {
            let save = |value: &Value| format!("{bom}{}{}", pretty(value, &indent, &newline), if ends { &newline } else { "" });
            let installed = install(Host::Claude, &save(&value), "backseat").unwrap();
            prop_assert_eq!(&installed, &save(&super::value(&installed)));
            prop_assert_eq!(&install(Host::Claude, &installed, "backseat").unwrap(), &installed);
            prop_assert_eq!(uninstall(Host::Claude, &installed), save(&value));
        }

        #[test]
        fn a_file_on_one_line_keeps_its_meaning(value in settings()) {
            let undone = uninstall(Host::Codex, &install(Host::Codex, &value.to_string(), "backseat").unwrap());
            prop_assert_eq!(serde_json::from_str::<Value>(&undone).unwrap().to_string(), value.to_string());
        }
    }
}
