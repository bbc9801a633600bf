//! Checks what a detector registered. What cannot work is an error, and what is most likely a slip is a warning.

use backseat_model::EventKind;
use backseat_syntax::Language;
use serde_json::Value;

use crate::{Handler, Sdk};

/// Endings that no file is plainly named, beyond those with a grammar.
const EXTENSIONS: &str = "c cc cpp css h hpp html ini json kt lock md mdx php scss sh sql svelte swift toml txt vue xml \
    yaml yml";

/// From what `describe` in `js/runtime.js` gives.
pub(super) fn read(registered: &Value, sdk: Sdk, warnings: &mut Vec<String>) -> Result<Handler, String> {
    let kind: EventKind = serde_json::from_value(registered["kind"].clone()).map_err(|error| error.to_string())?;
    let name = kind.name();
    if kind == EventKind::Stop && sdk != Sdk::Backseat {
        return Err(format!("a stop handler needs a principle on {}", Sdk::Backseat));
    }
    let handler = Handler { kind, globs: globs(kind, &registered["globs"])?, when: when(kind, &registered["when"])? };

    let keys = registered["keys"].as_array().into_iter().flatten().filter_map(Value::as_str);
    let unknown = keys.filter_map(|key| {
        let hint = hint_for_option(key, sdk)?;
        Some(format!("a {name} handler has the unknown option `{key}`, which is ignored: {hint}"))
    });
    let slips = handler.globs.iter().filter_map(|glob| Some(format!("the glob `{glob}` {}", slip_in(glob)?)));
    for warning in unknown.chain(slips) {
        if !warnings.contains(&warning) {
            warnings.push(warning);
        }
    }
    Ok(handler)
}

fn globs(kind: EventKind, given: &Value) -> Result<Vec<String>, String> {
    let name = kind.name();
    let globs: Vec<String> = serde_json::from_value(given.clone())
        .map_err(|_| format!("the globs of a {name} handler must be an array of strings"))?;
    if globs.iter().any(|glob| glob.is_empty() || glob == "!") {
        return Err(format!("the globs of a {name} handler hold an empty pattern"));
    }
    if !globs.is_empty() && !matches!(kind, EventKind::Write | EventKind::Read | EventKind::Delete) {
        return Err(format!("a {name} handler cannot have globs: its events have no file"));
    }
    Ok(globs)
}

fn when(kind: EventKind, given: &Value) -> Result<Vec<String>, String> {
    let wrong = |what: &str| Err(format!("`when` of a {} handler {what}", kind.name()));
    match serde_json::from_value::<Option<Vec<String>>>(given.clone()) {
        Err(_) => wrong("must be an array of strings"),
        Ok(None) => Ok(Vec::new()),
        Ok(Some(when)) if when.is_empty() => wrong("is an empty list, so it would never run"),
        Ok(Some(when)) if when.iter().any(String::is_empty) => wrong("holds an empty text"),
        Ok(Some(when)) if when.iter().any(|text| text.contains('\0')) => wrong("holds a NUL character"),
        Ok(Some(when)) if kind == EventKind::Write && when.iter().any(|text| text.contains('\n')) => {
            wrong("holds a line break, but is looked for within single lines")
        }
        Ok(Some(when)) => Ok(when),
    }
}

/// What to do about an option, unless the SDK has it.
fn hint_for_option(key: &str, sdk: Sdk) -> Option<&'static str> {
    match (key, sdk) {
        ("detect" | "globs", _) | ("when", Sdk::Backseat) => None,
        ("when", _) => Some("it needs @backseat/sdk/v1"),
        (_, Sdk::Backseat) => Some("there are `globs`, `when` and `detect`"),
        _ => Some("there are `globs` and `detect`"),
    }
}

/// Why a glob does not match what its author will have meant.
fn slip_in(glob: &str) -> Option<String> {
    let glob = glob.strip_prefix('!').unwrap_or(glob);
    let is_extension = |ending: &str| {
        EXTENSIONS.split(' ').any(|known| known == ending) || Language::of(&format!("a.{ending}")).is_some()
    };
    if glob.ends_with('/') {
        return Some(format!("matches no file, since it ends in a slash: write `{glob}**`"));
    }
    if glob.strip_prefix('.').is_some_and(|ending| !ending.contains(['.', '/']) && is_extension(ending)) {
        return Some(format!("matches only a file of that very name: write `*{glob}`"));
    }
    let slip = if glob.matches('{').count() != glob.matches('}').count() {
        "has a brace without a partner, which stands for itself"
    } else if glob.contains('{') && ["{ ", ", ", " ,", " }"].iter().any(|spaced| glob.contains(spaced)) {
        "has a space in its braces, which must be in the file's name too"
    } else if glob.trim() != glob {
        "starts or ends with a space, which must be in the file's path too"
    } else if !glob.contains('{') && (glob.contains(",*") || glob.contains(", *")) {
        "has a comma outside braces, which stands for itself: give each pattern as a string of its own"
    } else if glob.contains('|') {
        "has a `|`, which stands for itself: write alternatives as `{a,b}`"
    } else if glob.contains('\\') {
        "has a backslash, which stands for itself: paths have forward slashes"
    } else {
        return None;
    };
    Some(slip.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slips_in_globs_are_named() {
        for (glob, cause) in [
            ("src/", "`src/**`"),
            ("!dist/", "`dist/**`"),
            (".js", "`*.js`"),
            (".yaml", "`*.yaml`"),
            ("*.{ts, js}", "space in its braces"),
            ("*.{js,ts", "without a partner"),
            ("*.js,*.ts", "comma outside"),
            ("*.(js|ts)", "`{a,b}`"),
            (r"src\*.ts", "backslash"),
            ("*.ts ", "ends with a space"),
        ] {
            assert!(slip_in(glob).is_some_and(|slip| slip.contains(cause)), "{glob}: {:?}", slip_in(glob));
        }
        for glob in [".env", ".gitignore", ".eslintrc.js", "src/**", "*.{js,ts}", "app/[id]/*", "My Docs/*.{a,b}"] {
            assert_eq!(slip_in(glob), None, "{glob}");
        }
    }
}
