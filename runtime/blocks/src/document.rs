//! A checked document, and the order in which its blocks run.

use std::collections::{BTreeMap, HashMap};

use crate::scan::scan;
use crate::{Block, Error, Variable, block, values};

/// A document whose names are unique, whose variables are declared, and whose deps exist and form no cycle.
#[derive(Debug, Default)]
pub struct Document {
    /// The blocks, from top to bottom.
    pub blocks: Vec<Block>,
    /// The declared variables, by name.
    pub variables: BTreeMap<String, Variable>,
    /// Attributes that mean nothing to us, by line. They may be typos, or meant for a Markdown renderer.
    pub unknown_attributes: Vec<(usize, String)>,
    positions: HashMap<String, usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum Visit {
    Pending,
    Underway,
    Done,
}

impl Document {
    /// Reads and checks a document.
    pub fn parse(source: &str) -> Result<Self, Error> {
        let (scan, mut document) = (scan(source)?, Self::default());
        for &(line, ref attributes) in &scan.declarations {
            let variable = Variable::new(attributes).map_err(|message| Error::at(line, message))?;
            if let Some(earlier) = document.variables.insert(variable.name.clone(), variable) {
                return Err(Error::at(line, format!("the variable {} is declared twice", earlier.name)));
            }
            document
                .unknown_attributes
                .extend(attributes.unknown(values::ATTRIBUTES).map(|key| (line, key.to_owned())));
        }
        for fence in &scan.fences {
            let Some(name) = fence.block_name() else { continue };
            document.add(Block::new(name, fence).map_err(|message| Error::at(fence.line, message))?)?;
            let unknown = fence.attributes.unknown(block::ATTRIBUTES);
            document.unknown_attributes.extend(unknown.map(|key| (fence.line, key.to_owned())));
        }
        document.order(0..document.blocks.len(), true)?;
        Ok(document)
    }

    /// The named blocks in the order to run them, each once, and after its deps unless those are left out.
    pub fn plan(&self, names: &[String], with_deps: bool) -> Result<Vec<&Block>, Error> {
        let position =
            |name: &String| self.positions.get(name).copied().ok_or_else(|| Error::UnknownBlock(name.clone()));
        self.order(names.iter().map(position).collect::<Result<Vec<_>, _>>()?, with_deps)
    }

    fn add(&mut self, block: Block) -> Result<(), Error> {
        if let Some(earlier) = self.positions.insert(block.name.clone(), self.blocks.len()) {
            let message = format!("the name {:?} is already used at line {}", block.name, self.blocks[earlier].line);
            return Err(Error::at(block.line, message));
        }
        if let Some(name) = block.env.iter().map(|each| &each.variable).find(|&name| !self.variables.contains_key(name))
        {
            let message = format!("the variable {name} is not declared; add <!-- backseat:var name=\"{name}\" -->");
            return Err(Error::at(block.line, message));
        }
        self.blocks.push(block);
        Ok(())
    }

    /// A depth-first walk with a stack of its own, so that no chain of deps is too long.
    fn order(&self, roots: impl IntoIterator<Item = usize>, with_deps: bool) -> Result<Vec<&Block>, Error> {
        let (mut order, mut visits) = (Vec::new(), vec![Visit::Pending; self.blocks.len()]);
        for root in roots {
            let mut path = vec![(root, self.blocks[root].deps.iter())];
            while let Some((at, deps)) = path.last_mut().filter(|(at, _)| visits[*at] != Visit::Done) {
                let block = &self.blocks[*at];
                let Some(dep) = deps.next().filter(|_| with_deps) else {
                    visits[*at] = Visit::Done;
                    order.push(block);
                    path.pop();
                    continue;
                };
                visits[*at] = Visit::Underway;
                let unknown =
                    || Error::at(block.line, format!("{:?} depends on {dep:?}, which is no block", block.name));
                let next = *self.positions.get(dep).ok_or_else(unknown)?;
                match visits[next] {
                    Visit::Pending => path.push((next, self.blocks[next].deps.iter())),
                    Visit::Underway => {
                        let cycle = path.iter().map(|step| step.0).skip_while(|&at| at != next).chain([next]);
                        let names: Vec<&str> = cycle.map(|at| self.blocks[at].name.as_str()).collect();
                        return Err(Error::at(block.line, format!("the deps form a cycle: {}", names.join(" -> "))));
                    }
                    Visit::Done => {}
                }
            }
        }
        Ok(order)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fences(infos: &[&str]) -> String {
        infos.iter().map(|info| format!("```{info}\ntrue\n```\n")).collect::<Vec<_>>().concat()
    }

    fn names<'a>(blocks: impl IntoIterator<Item = &'a Block>) -> Vec<&'a str> {
        blocks.into_iter().map(|block| block.name.as_str()).collect()
    }

    #[test]
    fn a_block_has_a_name_and_a_way_to_run() {
        let source =
            fences(&["sh", "bash name=a", "json name=a", "js title=\"x", "name=b interpreter=cat", "sh name=c dep=a"]);
        let document = Document::parse(&source).unwrap();
        assert_eq!(names(&document.blocks), ["a", "b", "c"]);
        assert_eq!(document.unknown_attributes, [(16, "dep".to_owned())]);
    }

    #[test]
    fn deps_run_first_and_once() {
        let source = fences(&["sh name=d deps=\"b, c\"", "sh name=c deps=a", "sh name=b deps=a", "sh name=a"]);
        let (document, wanted) = (Document::parse(&source).unwrap(), ["d", "b", "d"].map(String::from));
        assert_eq!(names(document.plan(&wanted, true).unwrap()), ["a", "b", "c", "d"]);
        assert_eq!(names(document.plan(&wanted, false).unwrap()), ["d", "b"]);
    }

    #[test]
    fn markers_in_prose_and_code_are_text() {
        let marker = "<!-- backseat:var name=\"A\" -->";
        let source = format!(
            "Write {marker} or `<!-- backseat:output -->`.\n\n    {marker}\n    ```sh name=a\n    ```\n\n\
             ````md\n{marker}\n```sh name=b\n```\n````\n\n\
             <!-- backseat:output name=\"gone\" -->\n{marker}\n```sh name=c\n```\n<!-- /backseat:output -->\n"
        );
        let document = Document::parse(&source).unwrap();
        assert!(document.blocks.is_empty() && document.variables.is_empty(), "{document:?}");
    }

    #[test]
    fn crlf_and_a_bom_change_nothing() {
        let source = "```sh name=a env=$A\none\n\ntwo\n```\n<!-- backseat:var\n  name=A default=x\n-->\n";
        let clean = Document::parse(source).unwrap();
        let saved = Document::parse(&format!("\u{feff}{}", source.replace('\n', "\r\n"))).unwrap();
        assert_eq!(clean.blocks[0].body, "one\n\ntwo\n");
        assert_eq!((saved.blocks, saved.variables), (clean.blocks, clean.variables));
    }

    #[test]
    fn mistakes_are_reported_with_their_line() {
        let variable = "<!-- backseat:var name=A -->\n";
        let open = "<!-- backseat:output -->\n";
        for (source, message) in [
            (fences(&["sh name=a", "sh name=a"]), "line 4: the name \"a\" is already used at line 1"),
            (fences(&["sh name=a deps=b"]), "line 1: \"a\" depends on \"b\""),
            (fences(&["sh name=a deps=b", "sh name=b deps=c", "sh name=c deps=b"]), "cycle: b -> c -> b"),
            (fences(&["sh name=a deps=a"]), "cycle: a -> a"),
            (fences(&["sh name=a env=B=$A"]), "A is not declared"),
            (fences(&["sh name=a env=\"A B\""]), "separate entries with commas"),
            (fences(&["sh name=a tty cache"]), "both `tty` and `cache`"),
            (fences(&["sh name=\"a"]), "quote after `name=`"),
            (fences(&["sh name=a-->"]), "cannot be a name"),
            (fences(&["sh name=a interpreter=@agnet"]), "unknown interpreter"),
            ("````sh name=a\n```\n".to_owned(), "line 1: the fence of \"a\" is never closed"),
            ("```sh name=a".to_owned(), "never closed"),
            ("```sh name=a\r```\r".to_owned(), "CR alone"),
            (variable.repeat(2), "line 2: the variable A is declared twice"),
            ("<!-- backseat:var name=1 -->".to_owned(), "needs a name"),
            (open.to_owned(), "line 1: this output is never closed"),
            (format!("{open}{open}<!-- /backseat:output -->"), "line 1: this output is never closed"),
        ] {
            let error = Document::parse(&source).unwrap_err().to_string();
            assert!(error.contains(message), "{error}");
        }
    }
}
