//! Lists the files of the built-in principles for `board.rs` to embed, leaving out their tests and fixtures,
//! and links the binary so that it starts quickly.

use std::error::Error;
use std::fmt::Write;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use walkdir::{DirEntry, WalkDir};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=detectors");
    if env::var("TARGET")?.ends_with("-linux-gnu") && !env::var("CARGO_CFG_TARGET_FEATURE")?.contains("crt-static") {
        link_for_a_quick_start();
    }
    if env::var("CARGO_CFG_TARGET_OS")? == "windows" {
        // Our limits on nesting count on the 8 MiB of stack that Unix gives a main thread. Windows gives 1 or 2.
        let flag = if env::var("CARGO_CFG_TARGET_ENV")? == "msvc" { "/STACK:" } else { "-Wl,--stack," };
        println!("cargo::rustc-link-arg-bins={flag}{}", 8 << 20);
    }
    let mut list = String::new();
    for entry in WalkDir::new("detectors").sort_by_file_name().into_iter().filter_entry(is_shipped) {
        let entry = entry?;
        if entry.file_type().is_file() {
            let name = entry.path().strip_prefix("detectors")?.to_string_lossy().replace('\\', "/");
            let text = format!("include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/detectors/\", {name:?}))");
            writeln!(list, "({name:?}, {text}),")?;
        }
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("built_in.rs"), format!("&[\n{list}]"))?)
}

fn link_for_a_quick_start() {
    // With GCC's unwinder linked in, there is one shared library less to load. V8 needs the shared one.
    let linker = env::var_os("RUSTC_LINKER").unwrap_or("cc".into());
    let found = Command::new(linker).arg("-print-file-name=libgcc_eh.a").output();
    let is_there = found.is_ok_and(|found| found.stdout.starts_with(b"/"));
    if is_there && env::var_os("CARGO_FEATURE_V8").is_none() {
        println!("cargo::rustc-link-lib=static:-bundle,+whole-archive=gcc_eh");
    }
}

fn is_shipped(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    !(name.starts_with('.') || name.contains(".test.") || name == "fixtures" || name == "node_modules")
}
