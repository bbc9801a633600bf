//! Tables.

use std::io::{self, Write};

use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::Value;
use unicode_width::UnicodeWidthStr;

use super::one_line;
use super::style::BOLD;

/// Rows of text. As JSON it is `{"rows": […]}`, with an object per row, or a list if there is no header.
#[derive(Clone, Debug, Default)]
pub struct Table {
    header: Vec<String>,
    rows: Vec<Vec<String>>,
}

impl Table {
    /// A table with this header, which may be empty.
    pub fn new(header: &[&str]) -> Self {
        Self { header: header.iter().map(ToString::to_string).collect(), rows: Vec::new() }
    }

    /// Adds a row, padded or cut to the length of the header.
    pub fn row(&mut self, cells: impl IntoIterator<Item = impl Into<String>>) {
        let mut row: Vec<String> = cells.into_iter().map(Into::into).collect();
        if !self.header.is_empty() {
            row.resize(self.header.len(), String::new());
        }
        self.rows.push(row);
    }

    /// The rows as JSON, to embed in a larger payload.
    pub fn rows(&self) -> Vec<Value> {
        let keyed = |row: &[String]| self.header.iter().cloned().zip(row.iter().cloned()).collect();
        self.rows.iter().map(|row| if self.header.is_empty() { row.as_slice().into() } else { keyed(row) }).collect()
    }

    /// Writes aligned columns. Those that hold only numbers are aligned to the right.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let lines = || std::iter::once(&self.header).chain(&self.rows);
        let columns: Vec<(usize, bool)> = (0..lines().map(Vec::len).max().unwrap_or(0))
            .map(|at| {
                let width = lines().filter_map(|line| line.get(at)).map(|cell| one_line(cell).width()).max();
                let numeric = self.rows.iter().filter_map(|row| row.get(at)).all(|cell| cell.parse::<u64>().is_ok());
                (width.unwrap_or(0), numeric)
            })
            .collect();
        let aligned = |cells: &[String]| {
            let padded = cells.iter().zip(&columns).map(|(cell, &(width, numeric))| {
                let cell = one_line(cell);
                let gap = " ".repeat(width - cell.width());
                if numeric { format!("{gap}{cell}  ") } else { format!("{cell}{gap}  ") }
            });
            padded.collect::<String>().trim_end().to_owned()
        };
        if !self.header.is_empty() {
            writeln!(out, "{BOLD}{}{BOLD:#}", aligned(&self.header))?;
        }
        self.rows.iter().try_for_each(|row| writeln!(out, "{}", aligned(row)))
    }
}

impl Serialize for Table {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(Some(1))?;
        map.serialize_entry("rows", &self.rows())?;
        map.end()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn table(header: &[&str], rows: &[&[&str]]) -> Table {
        let mut table = Table::new(header);
        for row in rows {
            table.row(row.iter().copied());
        }
        table
    }

    #[test]
    fn json_rows_follow_the_header() {
        let json = |header, rows| serde_json::to_string(&table(header, rows)).unwrap();
        assert_eq!(json(&["A", "B"], &[&["1"], &["1", "2", "3"]]), r#"{"rows":[{"A":"1","B":""},{"A":"1","B":"2"}]}"#);
        assert_eq!(json(&[], &[&["r1"]]), r#"{"rows":[["r1"]]}"#);
        assert_eq!(json(&["A"], &[]), r#"{"rows":[]}"#);
    }

    #[test]
    fn columns_align_by_display_width() {
        let mut out = Vec::new();
        table(&[], &[&["日本", "7"], &["a\n", "12"]]).write(&mut out).unwrap();
        assert_eq!(String::from_utf8(out).unwrap(), "日本   7\na␊    12\n");
    }
}
