//! Runs a target on its seeds, and then on a number of mutations of them that are the same in every run.
//!
//! It needs no instrumentation, so it is built with what the tests have compiled already.

mod mutation;
mod targets;

use std::fs;
use std::path::PathBuf;

use anyhow::Context;
use clap::Parser;

use self::mutation::Mutator;

#[derive(Parser)]
struct Args {
    target: String,
    /// How many mutations to try
    mutations: usize,
    /// Holds each input while it runs, and so at the end the one that failed
    current: PathBuf,
    /// The files to start from
    #[arg(required = true)]
    seeds: Vec<PathBuf>,
    /// Another number gives other mutations
    #[arg(long, env = "FUZZ_SERIES", default_value_t = 0)]
    series: u64,
}

fn main() -> anyhow::Result<()> {
    let args = Args::parse();
    let read = |path: &PathBuf| fs::read(path).with_context(|| format!("cannot read {}", path.display()));
    let seeds = args.seeds.iter().map(read).collect::<anyhow::Result<Vec<_>>>()?;
    let mut mutator = Mutator::new(&seeds, args.series);
    let mutations = seeds.iter().cycle().take(args.mutations).map(|seed| mutator.mutate(seed));
    for input in seeds.iter().cloned().chain(mutations) {
        fs::write(&args.current, &input)?;
        targets::run(&args.target, &input);
    }
    Ok(fs::remove_file(&args.current)?)
}
