//! A hidden check that confinement holds: `backseat --self-check PORT FOLDERS COMMAND…`.
//!
//! The command runs as usual, but each thread that is about to run detectors first tries to connect to that port on
//! loopback, and to create an empty file named `backseat-self-check` in each of the folders, which are listed as in
//! `PATH`. It sends nothing, overwrites nothing, and says on stderr how each try went. Only the command line turns it
//! on, so neither a repository nor a detector can.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Write};
use std::net::{Ipv4Addr, TcpStream};
use std::sync::OnceLock;

const FLAG: &str = "--self-check";
const FILE_NAME: &str = "backseat-self-check";

static TARGETS: OnceLock<(u16, OsString)> = OnceLock::new();

/// Turns the check on if these arguments start with it, and returns the rest of them.
pub fn take_arguments(arguments: &[OsString]) -> &[OsString] {
    if let [flag, port, folders, rest @ ..] = arguments
        && flag == FLAG
        && let Some(port) = port.to_str().and_then(|port| port.parse().ok())
    {
        TARGETS.get_or_init(|| (port, folders.clone()));
        return rest;
    }
    arguments
}

/// The arguments that turn the same check on in another process, if it is on.
pub fn arguments() -> Option<[OsString; 3]> {
    TARGETS.get().map(|(port, folders)| [FLAG.into(), port.to_string().into(), folders.clone()])
}

/// Makes the tries, if the check is on. They are reported in one line: `self-check PID: connect refused, write done`.
pub fn run() {
    let Some((port, folders)) = TARGETS.get() else { return };
    let mut tries = vec![outcome("connect", TcpStream::connect((Ipv4Addr::LOCALHOST, *port)).map(drop))];
    for folder in std::env::split_paths(folders) {
        tries.push(outcome("write", File::create_new(folder.join(FILE_NAME)).map(drop)));
    }
    let line = format!("self-check {}: {}\n", std::process::id(), tries.join(", "));
    // With the stream closed there is nobody to tell.
    io::stderr().write_all(line.as_bytes()).ok();
}

fn outcome(what: &str, result: io::Result<()>) -> String {
    match result {
        Ok(()) => format!("{what} done"),
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => format!("{what} done"),
        Err(error) if error.kind() == io::ErrorKind::PermissionDenied => format!("{what} refused"),
        Err(error) => format!("{what} failed ({error})"),
    }
}
