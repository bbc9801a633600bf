//! Reading a line from the terminal in a way that Ctrl-C can interrupt.

pub use self::system::{discard_typed, typed};

/// The most that a terminal takes in one line.
const LINE_LENGTH: usize = 4096;

/// What the user has typed.
#[derive(Debug)]
pub enum Typed {
    /// A whole line.
    Line(String),
    /// No whole line so far.
    NotYet,
    /// The end of input, such as Ctrl-D.
    End,
}

#[cfg(unix)]
mod system {
    use std::io;

    use rustix::event::{PollFd, PollFlags, Timespec, poll};
    use rustix::io::retry_on_intr;

    use super::{LINE_LENGTH, Typed};

    /// Forgets what has been typed so far.
    pub fn discard_typed() -> io::Result<()> {
        Ok(rustix::termios::tcflush(io::stdin(), rustix::termios::QueueSelector::IFlush)?)
    }

    /// The next line, without waiting for it.
    pub fn typed() -> io::Result<Typed> {
        let stdin = io::stdin();
        // A terminal is readable once it holds a whole line, and gives no more than that.
        if retry_on_intr(|| poll(&mut [PollFd::new(&stdin, PollFlags::IN)], Some(&Timespec::default())))? == 0 {
            return Ok(Typed::NotYet);
        }
        let mut line = [0; LINE_LENGTH];
        let length = rustix::io::read(&stdin, &mut line)?;
        Ok(if length == 0 { Typed::End } else { Typed::Line(String::from_utf8_lossy(&line[..length]).into_owned()) })
    }
}

#[cfg(windows)]
#[expect(unsafe_code, reason = "the standard library reads on after Ctrl-C, and cannot empty the console's input")]
mod system {
    use std::os::windows::io::AsRawHandle;
    use std::{io, ptr};

    use windows_sys::Win32::System::Console::{FlushConsoleInputBuffer, ReadConsoleW};

    use super::{LINE_LENGTH, Typed};

    const CTRL_Z: u16 = 0x1a;

    /// Forgets what has been typed so far.
    pub fn discard_typed() -> io::Result<()> {
        // SAFETY: the handle stays open.
        let is_done = unsafe { FlushConsoleInputBuffer(io::stdin().as_raw_handle()) } != 0;
        if is_done { Ok(()) } else { Err(io::Error::last_os_error()) }
    }

    /// The next line. A console shows what is typed only during a read, so this waits for the line or for Ctrl-C.
    pub fn typed() -> io::Result<Typed> {
        let (mut line, mut length) = ([0_u16; LINE_LENGTH], 0);
        let (console, room) = (io::stdin().as_raw_handle(), LINE_LENGTH.try_into().unwrap_or(0));
        // SAFETY: `line` has room for that many characters, and `length` is a valid place to write to.
        if unsafe { ReadConsoleW(console, line.as_mut_ptr().cast(), room, &raw mut length, ptr::null()) } == 0 {
            return Err(io::Error::last_os_error());
        }
        Ok(match &line[..length as usize] {
            [] => Typed::NotYet,
            [CTRL_Z, ..] => Typed::End,
            line => Typed::Line(String::from_utf16_lossy(line)),
        })
    }
}
