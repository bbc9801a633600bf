//! One runnable fence.

use crate::interpolate::is_identifier;
use crate::scan::Fence;

pub(crate) const ATTRIBUTES: &[&str] = &["name", "deps", "env", "interpreter", "cache", "tty"];

/// A named fence that can be run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Block {
    /// Its name, which is unique in the document.
    pub name: String,
    /// The line of its opening fence.
    pub line: usize,
    /// Its content, with LF line ends.
    pub body: String,
    /// The word after the opening fence.
    pub language: String,
    /// What runs it.
    pub interpreter: Interpreter,
    /// The blocks that run before it.
    pub deps: Vec<String>,
    /// The variables that it receives.
    pub env: Vec<Export>,
    /// Whether its output is written into the document.
    pub cache: bool,
    /// Whether it takes over the terminal.
    pub tty: bool,
    /// The state of the output that the document holds for it, if any.
    pub cached: Option<Cached>,
}

/// What runs a block.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Interpreter {
    /// Bash, which stops at the first command that fails.
    Shell,
    /// A coding agent, with the body as its prompt.
    Agent,
    /// These words, then a file that holds the body. There is at least one.
    Program(Vec<String>),
}

/// An entry of `env=`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Export {
    /// The name that the block sees.
    pub local: String,
    /// The declared variable whose value it has.
    pub variable: String,
}

/// Whether saved output came from the block as it is now.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cached {
    /// It did.
    Fresh,
    /// The block has changed since.
    Stale,
}

impl Block {
    pub(crate) fn new(name: &str, fence: &Fence<'_>) -> Result<Self, String> {
        let attributes = &fence.attributes;
        attributes.check_quotes()?;
        // A name must fit in a list of deps, and in the comment that opens its output.
        if name.is_empty() || name.contains([',', '"', '\r']) || name.contains("-->") {
            return Err(format!("{name:?} cannot be a name: it must not be empty, or hold a comma, a quote or -->"));
        } else if fence.margin.is_none() {
            return Err(format!("the fence of {name:?} is never closed"));
        }
        let mut block = Self {
            name: name.to_owned(),
            line: fence.line,
            body: fence.body.clone(),
            language: fence.language.to_owned(),
            interpreter: attributes.text("interpreter").map_or(Ok(Interpreter::Shell), Interpreter::parse)?,
            deps: attributes.list("deps").map(str::to_owned).collect(),
            env: attributes.list("env").map(Export::parse).collect::<Result<_, _>>()?,
            cache: attributes.flag("cache")?,
            tty: attributes.flag("tty")?,
            cached: None,
        };
        if block.tty && block.cache {
            return Err(format!("{name:?} cannot have both `tty` and `cache`: a terminal's output is not captured"));
        } else if block.interpreter == Interpreter::Agent && block.body.trim().is_empty() {
            return Err(format!("the prompt of {name:?} is empty"));
        }
        let state = |hash| if hash == Some(&block.hash()) { Cached::Fresh } else { Cached::Stale };
        block.cached = fence.region.as_ref().map(|region| state(region.hash.as_ref()));
        Ok(block)
    }

    /// A 32-bit FNV-1a of all that defines the block's work, other than its variables' values. Documents store it,
    /// so a change here makes all saved output stale.
    pub(crate) fn hash(&self) -> String {
        let env: Vec<String> = self.env.iter().map(|export| format!("{}={}", export.local, export.variable)).collect();
        let fields = [&self.language, &self.body, &self.interpreter.to_string(), &env.join(","), &self.deps.join(",")];
        let bytes = fields.into_iter().flat_map(|field| field.bytes().chain([0]));
        format!("{:08x}", bytes.fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193)))
    }
}

impl Interpreter {
    fn parse(text: &str) -> Result<Self, String> {
        let words = shlex::split(text).ok_or_else(|| format!("the interpreter {text:?} has an unclosed quote"))?;
        match words.as_slice() {
            [] => Err("the interpreter is empty".to_owned()),
            [only] if only == "@agent" => Ok(Self::Agent),
            [first, ..] if first.starts_with('@') => {
                Err(format!("unknown interpreter {text:?}; the built-in one is \"@agent\", without arguments"))
            }
            _ => Ok(Self::Program(words)),
        }
    }
}

impl std::fmt::Display for Interpreter {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Shell => f.write_str("bash"),
            Self::Agent => f.write_str("@agent"),
            Self::Program(words) => f.write_str(&words.join(" ")),
        }
    }
}

impl Export {
    fn parse(entry: &str) -> Result<Self, String> {
        let names = <[&str; 2]>::from(entry.split_once('=').unwrap_or((entry, entry)));
        let [local, variable] = names.map(str::trim).map(|name| name.strip_prefix('$').unwrap_or(name).to_owned());
        if is_identifier(&local) && is_identifier(&variable) {
            Ok(Self { local, variable })
        } else {
            Err(format!("{entry:?} in `env` must be VAR or LOCAL=VAR; separate entries with commas"))
        }
    }
}
