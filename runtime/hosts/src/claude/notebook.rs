//! What a notebook will hold after `NotebookEdit`, so that the change can be refused before it is made.

use serde::Serialize;
use serde_json::ser::{PrettyFormatter, Serializer};
use serde_json::{Value, json};

use crate::json::{self, Fields};

/// A larger notebook is judged only afterwards.
const MAX_BYTES: u64 = 32 << 20;

/// The file as Claude Code would write it, or nothing if the edit will fail.
pub(super) fn foresee(path: &str, edit: &Fields) -> Option<String> {
    std::fs::metadata(path).ok().filter(|file| file.is_file() && file.len() <= MAX_BYTES)?;
    let mut notebook: Value = serde_json::from_str(&json::decode(&mut std::fs::read(path).ok()?)).ok()?;
    let cells = notebook.get_mut("cells")?.as_array_mut()?;
    let place = match edit.string("cell_id") {
        Some(id) => {
            let numbered = || id.strip_prefix("cell-")?.parse().ok().filter(|place| *place < cells.len());
            Some(cells.iter().position(|cell| cell["id"] == *id).or_else(numbered)?)
        }
        None => None,
    };
    let (source, kind) = (edit.string("new_source").unwrap_or_default(), edit.string("cell_type"));
    match edit.string("edit_mode").as_deref() {
        Some("delete") => drop(cells.remove(place?)),
        Some("insert") => {
            let cell = json!({ "cell_type": kind.as_deref().unwrap_or("code"), "source": source, "metadata": {} });
            cells.insert(place.map_or(0, |after| after + 1), cell);
        }
        _ => {
            let cell = cells[place?].as_object_mut()?;
            cell.insert("source".into(), source.into());
            if cell.get("cell_type").is_some_and(|kind| kind == "code") {
                cell.extend([("execution_count".into(), Value::Null), ("outputs".into(), json!([]))]);
            }
            cell.extend(kind.map(|kind| ("cell_type".into(), kind.into())));
        }
    }
    let mut text = Vec::new();
    notebook.serialize(&mut Serializer::with_formatter(&mut text, PrettyFormatter::with_indent(b" "))).ok()?;
    String::from_utf8(text).ok()
}
