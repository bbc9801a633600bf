//! A system on which nothing is confined.

use std::io;
use std::path::PathBuf;

pub enum Rules {}

impl Rules {
    pub fn new(_writable: &[PathBuf]) -> io::Result<Self> {
        not_available()
    }

    pub fn bind_thread(&self) -> io::Result<()> {
        match *self {}
    }
}

pub fn check() -> io::Result<()> {
    not_available()
}

pub fn count_threads() -> io::Result<u64> {
    not_available()
}

pub fn filter_thread() -> io::Result<()> {
    not_available()
}

pub fn filter_process() -> io::Result<()> {
    not_available()
}

fn not_available<T>() -> io::Result<T> {
    Err(io::Error::new(io::ErrorKind::Unsupported, "that is available only on Linux, for x86-64 and ARM64"))
}
