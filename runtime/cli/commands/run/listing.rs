//! What a document offers to run.

use std::io;

use backseat_blocks::{Block, Cached, Document, Variable};
use serde_json::{Value, json};

use crate::output::{Output, Table};

pub fn print(document: &Document, output: Output) -> io::Result<()> {
    let payload = || {
        let blocks: Vec<Value> = document.blocks.iter().map(block).collect();
        json!({"blocks": blocks, "variables": document.variables.values().map(variable).collect::<Value>()})
    };
    output.result(payload, |out| {
        if document.blocks.is_empty() {
            return writeln!(out, "No blocks. A block is a fence with a name, such as ```bash name=\"build\"");
        }
        let mut table = Table::new(&["Block", "Interpreter", "Deps", "Variables", "Output"]);
        for block in &document.blocks {
            let (interpreter, state) = (block.interpreter.to_string(), state(block).unwrap_or_default().to_owned());
            table.row([block.name.clone(), interpreter, block.deps.join(", "), variables(block).join(", "), state]);
        }
        table.write(out)
    })
}

fn block(block: &Block) -> Value {
    json!({
        "name": block.name,
        "line": block.line,
        "interpreter": block.interpreter.to_string(),
        "deps": block.deps,
        "variables": variables(block),
        "cache": block.cache,
        "tty": block.tty,
        "output": state(block),
    })
}

fn variable(Variable { name, prompt, default, secret }: &Variable) -> Value {
    json!({"name": name, "prompt": prompt, "default": default.as_ref().filter(|_| !secret), "secret": secret})
}

fn variables(block: &Block) -> Vec<&str> {
    block.env.iter().map(|export| export.variable.as_str()).collect()
}

fn state(block: &Block) -> Option<&'static str> {
    block.cached.map(|cached| match cached {
        Cached::Fresh => "fresh",
        Cached::Stale => "stale",
    })
}
