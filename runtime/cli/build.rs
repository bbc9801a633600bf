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
    // Packed, the 60,000 relocations of a position-independent binary take 15 KB in place of 1.4 MB.
    let libc = library("libc.so.6").and_then(|path| fs::read(path).ok()).unwrap_or_default();
    if String::from_utf8_lossy(&libc).contains("GLIBC_ABI_DT_RELR") {
        println!("cargo::rustc-link-arg-bins=-Wl,-z,pack-relative-relocs");
    }
    // With GCC's unwinder linked in, there is one shared library less to load. V8 needs the shared one.
    if library("libgcc_eh.a").is_some() && env::var_os("CARGO_FEATURE_V8").is_none() {
        println!("cargo::rustc-link-lib=static:-bundle,+whole-archive=gcc_eh");
    }
}

/// Where the linker finds a library.
fn library(name: &str) -> Option<String> {
    let linker = env::var_os("RUSTC_LINKER").unwrap_or("cc".into());
    let found = Command::new(linker).arg(format!("-print-file-name={name}")).output().ok()?;
    Some(String::from_utf8(found.stdout).ok()?.trim_end().to_owned()).filter(|path| path.starts_with('/'))
}

fn is_shipped(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    !(name.starts_with('.') || name.contains(".test.") || name == "fixtures" || name == "node_modules")
}
