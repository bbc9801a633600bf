//! Serving a child's pipes from one thread, without blocking on any of them.

pub use self::system::{Feed, wait_for_output};

#[cfg(unix)]
mod system {
    use std::io::{self, PipeReader, PipeWriter, Write};
    use std::time::Duration;

    use rustix::event::{PollFd, PollFlags, Timespec, poll};

    /// A child's input on its way. The pipe is closed after the last byte.
    #[derive(Debug)]
    pub struct Feed<'a> {
        pipe: Option<PipeWriter>,
        unsent: &'a [u8],
    }

    impl<'a> Feed<'a> {
        /// Input that is sent during [`wait_for_output`].
        pub fn new(pipe: PipeWriter, input: &'a [u8]) -> io::Result<Self> {
            rustix::io::ioctl_fionbio(&pipe, true)?;
            Ok(Self { pipe: (!input.is_empty()).then_some(pipe), unsent: input })
        }

        fn send(&mut self) {
            let Some(pipe) = &mut self.pipe else { return };
            match pipe.write(self.unsent) {
                Ok(length) => self.unsent = &self.unsent[length..],
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
                // A program is free to close its input unread.
                Err(_) => self.unsent = &[],
            }
            self.pipe.take_if(|_| self.unsent.is_empty());
        }
    }

    /// Waits at most `limit`, and tells of each pipe whether a read would return at once.
    pub fn wait_for_output(pipes: &[&PipeReader], feed: Option<&mut Feed>, limit: Duration) -> io::Result<Vec<bool>> {
        let mut all: Vec<_> = pipes.iter().map(|pipe| PollFd::new(pipe, PollFlags::IN)).collect();
        all.extend(feed.as_ref().and_then(|feed| Some(PollFd::new(feed.pipe.as_ref()?, PollFlags::OUT))));
        match poll(&mut all, Some(&Timespec::try_from(limit).map_err(io::Error::other)?)) {
            Ok(_) | Err(rustix::io::Errno::INTR) => {}
            Err(error) => return Err(error.into()),
        }
        let ready = all[..pipes.len()].iter().map(|pipe| !pipe.revents().is_empty()).collect();
        if let Some(feed) = feed {
            feed.send();
        }
        Ok(ready)
    }
}

#[cfg(windows)]
#[expect(unsafe_code, reason = "the standard library cannot look into a pipe")]
mod system {
    use std::io::{self, PipeReader, PipeWriter, Write};
    use std::marker::PhantomData;
    use std::os::windows::io::AsRawHandle;
    use std::ptr::null_mut;
    use std::thread;
    use std::time::{Duration, Instant};

    use windows_sys::Win32::System::Pipes::PeekNamedPipe;

    /// Windows cannot wait for several such pipes, so they are looked into this often.
    const PAUSE: Duration = Duration::from_millis(1);

    /// A child's input on its way. The pipe is closed after the last byte.
    #[derive(Debug)]
    pub struct Feed<'a>(PhantomData<&'a [u8]>);

    impl<'a> Feed<'a> {
        /// Input that a thread of its own sends, until the child closes the pipe or ends.
        pub fn new(mut pipe: PipeWriter, input: &'a [u8]) -> io::Result<Self> {
            let input = input.to_vec();
            thread::Builder::new().spawn(move || pipe.write_all(&input))?;
            Ok(Self(PhantomData))
        }
    }

    /// Waits at most `limit`, and tells of each pipe whether a read would return at once.
    pub fn wait_for_output(pipes: &[&PipeReader], _: Option<&mut Feed>, limit: Duration) -> io::Result<Vec<bool>> {
        let began = Instant::now();
        loop {
            let ready: Vec<bool> = pipes.iter().map(|pipe| is_ready(pipe)).collect();
            if ready.contains(&true) || began.elapsed() >= limit {
                return Ok(ready);
            }
            thread::sleep(PAUSE);
        }
    }

    /// Looking into a closed pipe fails, and a read then tells of its end.
    fn is_ready(pipe: &PipeReader) -> bool {
        let mut bytes = 0;
        // SAFETY: the handle is open, and `bytes` is a valid place to write to.
        let is_open =
            unsafe { PeekNamedPipe(pipe.as_raw_handle(), null_mut(), 0, null_mut(), &raw mut bytes, null_mut()) };
        is_open == 0 || bytes > 0
    }
}

#[cfg(test)]
mod tests {
    use std::io::{self, Read};
    use std::time::Duration;

    use super::*;

    #[test]
    fn one_thread_passes_more_than_a_pipe_holds() {
        let ((mut reader, writer), (quiet, _open)) = (io::pipe().unwrap(), io::pipe().unwrap());
        let (sent, mut got, mut buffer) = (vec![7; 200_000], Vec::new(), [0; 8192]);
        let mut feed = Feed::new(writer, &sent).unwrap();
        loop {
            let ready = wait_for_output(&[&quiet, &reader], Some(&mut feed), Duration::from_millis(10)).unwrap();
            assert!(!ready[0]);
            if ready[1] {
                match reader.read(&mut buffer).unwrap() {
                    0 => break,
                    length => got.extend_from_slice(&buffer[..length]),
                }
            }
        }
        assert_eq!(got, sent);
    }
}
