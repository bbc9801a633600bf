//! Starts blocks' processes, and sees to it that an interrupt leaves none behind.

use std::io::{self, PipeReader, Read};
use std::process::{Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use backseat_platform::children::{Children, INTERRUPTED, SIGINT, Signals, State, TICK};
use backseat_platform::pipe::wait_for_output;

use crate::Error;

/// How long to go on reading after a block's end, if something that it started still holds its output.
const LINGER: Duration = Duration::from_millis(200);

/// As much as a pipe holds, so one read empties it.
const CHUNK_BYTES: usize = 64 << 10;

type Sink<'a> = &'a mut dyn FnMut(&[u8]) -> io::Result<()>;
type Start = fn(&mut Children, &mut Command) -> io::Result<()>;

pub(crate) struct Supervisor {
    signals: Signals,
    children: Children,
}

impl Supervisor {
    pub(crate) fn new() -> io::Result<Self> {
        Ok(Self { signals: Signals::new()?, children: Children::adopt() })
    }

    /// Runs a command in a process group of its own, with no input and with both streams in one pipe.
    pub(crate) fn capture(&mut self, mut command: Command, sink: Sink<'_>) -> Result<i32, Error> {
        let (reader, writer) = io::pipe()?;
        command.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer);
        let mut pipe = Some(reader);
        let ended = self.spawn(command, Children::start).and_then(|()| self.follow(&mut pipe, sink));
        if let Some(mut reader) = pipe {
            // A server started for later blocks, or a trap that says goodbye, would die of writing to a closed pipe.
            thread::spawn(move || io::copy(&mut reader, &mut io::sink()));
        }
        ended.inspect_err(|_| self.children.end_all())
    }

    /// Runs a command on our terminal and in our process group, so that job control treats us as one.
    pub(crate) fn attach(&mut self, command: Command) -> Result<i32, Error> {
        let ended = self.spawn(command, Children::start_attached).and_then(|()| self.wait_attached());
        ended.inspect_err(|_| self.children.end_all())
    }

    /// Takes the command, so that its ends of the pipe are closed here once the child has them.
    fn spawn(&mut self, mut command: Command, start: Start) -> Result<(), Error> {
        self.check_signal()?;
        let program = command.get_program().display().to_string();
        start(&mut self.children, &mut command).map_err(|source| Error::Spawn { program, source })
    }

    fn follow(&mut self, pipe: &mut Option<PipeReader>, sink: Sink<'_>) -> Result<i32, Error> {
        let (mut buffer, mut ended) = (vec![0; CHUNK_BYTES], None::<(i32, Instant)>);
        loop {
            // Decided before the read, so that a slow sink cannot cost us the block's last output.
            let last_round = ended.is_some_and(|(_, at)| at.elapsed() > LINGER);
            match pipe {
                Some(reader) if wait_for_output(&[reader], None, TICK)?[0] => match reader.read(&mut buffer)? {
                    0 => *pipe = None,
                    length => sink(&buffer[..length])?,
                },
                Some(_) => {}
                None => thread::sleep(TICK),
            }
            self.check_signal()?;
            ended = self.reap()?.map(|code| (code, Instant::now())).or(ended);
            if let Some((code, _)) = ended.filter(|_| pipe.is_none() || last_round) {
                return Ok(code);
            }
        }
    }

    fn wait_attached(&mut self) -> Result<i32, Error> {
        loop {
            thread::sleep(TICK);
            let ended = self.reap()?;
            match (self.check_signal(), ended) {
                // Ctrl-C reaches the block too, and an interactive program may take it for something else.
                (Err(Error::Interrupted(number)), code) if i32::from(number) == SIGINT => match code {
                    Some(code) if code == INTERRUPTED => return Err(Error::Interrupted(number)),
                    Some(code) => {
                        self.signals.clear();
                        return Ok(code);
                    }
                    None => {}
                },
                (Err(error), _) => return Err(error),
                (Ok(()), Some(code)) => return Ok(code),
                (Ok(()), None) => {}
            }
        }
    }

    fn check_signal(&self) -> Result<(), Error> {
        self.signals.last().map_or(Ok(()), |number| Err(Error::Interrupted(number)))
    }

    /// The block's exit code, if it has just ended.
    fn reap(&mut self) -> Result<Option<i32>, Error> {
        match self.children.reap() {
            State::Unchanged => Ok(None),
            State::Ended(code) => Ok(Some(code)),
            State::WantsTerminal => Err(Error::WantsTerminal),
        }
    }
}
