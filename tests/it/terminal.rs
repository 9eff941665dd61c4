//! The real binary in a pseudo-terminal. The dashboard's tests, benchmark and picture share it.
#![allow(dead_code, reason = "each of the three uses a part")]

use std::io::{Read, Write};
use std::path::Path;
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};

/// Generous, for a loaded machine: only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(120);

pub const ENTER: &str = "\r";
pub const ESCAPE: &str = "\x1b";
pub const CTRL_C: &str = "\x03";

pub struct Terminal {
    parser: vt100::Parser,
    /// Every byte that the program has written.
    pub transcript: Vec<u8>,
    output: Receiver<Vec<u8>>,
    ends: Option<(Box<dyn Write + Send>, Box<dyn MasterPty + Send>)>,
    child: Box<dyn Child + Send + Sync>,
}

/// `rflab` with these arguments, to run in `folder`.
pub fn rflab(folder: &Path, arguments: &[&str]) -> CommandBuilder {
    let mut command = CommandBuilder::new(env!("CARGO_BIN_EXE_rflab"));
    command.args(arguments);
    command.cwd(folder);
    command.env("TERM", "xterm-256color");
    ["NO_COLOR", "VISUAL"].into_iter().for_each(|name| command.env_remove(name));
    command
}

impl Terminal {
    pub fn open(command: CommandBuilder, (cols, rows): (u16, u16)) -> Self {
        let pty =
            native_pty_system().openpty(PtySize { rows, cols, ..PtySize::default() }).unwrap();
        let child = pty.slave.spawn_command(command).unwrap();
        let (mut reader, (sender, output)) =
            (pty.master.try_clone_reader().unwrap(), mpsc::channel());
        thread::spawn(move || {
            let mut bytes = [0; 1 << 16];
            while let Ok(count @ 1..) = reader.read(&mut bytes) {
                if sender.send(bytes[..count].to_vec()).is_err() {
                    break;
                }
            }
        });
        let ends = Some((pty.master.take_writer().unwrap(), pty.master));
        let parser = vt100::Parser::new(rows.try_into().unwrap(), cols.try_into().unwrap(), 0);
        Self { parser, transcript: Vec::new(), output, ends, child }
    }

    pub fn screen(&self) -> &vt100::Screen {
        self.parser.screen()
    }

    pub fn text(&self) -> String {
        self.screen().rows(0, u16::MAX).collect::<Vec<_>>().join("\n")
    }

    pub fn pid(&self) -> u32 {
        self.child.process_id().unwrap()
    }

    pub fn send(&mut self, keys: &str) -> &mut Self {
        self.ends.as_mut().unwrap().0.write_all(keys.as_bytes()).unwrap();
        self
    }

    /// Clicks on the first of `words`, once they are on the screen.
    pub fn click(&mut self, words: &str) -> &mut Self {
        let text = self.expect(words).text();
        let find = |(row, line): (usize, &str)| {
            Some((line[..line.find(words)?].chars().count() + 1, row + 1))
        };
        let (x, y) = text.lines().enumerate().find_map(find).unwrap();
        self.send(&format!("\x1b[<0;{x};{y}M\x1b[<0;{x};{y}m"))
    }

    pub fn expect(&mut self, words: &str) -> &mut Self {
        self.until(words, |text| text.contains(words))
    }

    pub fn until(&mut self, what: &str, is_there: impl Fn(&str) -> bool) -> &mut Self {
        let deadline = Instant::now() + PATIENCE;
        while !is_there(&self.text()) {
            let is_alive = self.read(deadline.saturating_duration_since(Instant::now()));
            assert!(
                is_alive && Instant::now() < deadline,
                "no {what:?} on the screen:\n{}",
                self.text()
            );
        }
        self
    }

    /// Reads until the program has written nothing for `quiet`.
    pub fn settle(&mut self, quiet: Duration) -> &mut Self {
        while self.read(quiet) {}
        self
    }

    /// Closes the terminal, as soon as the program next writes to it.
    pub fn hang_up(&mut self) -> &mut Self {
        (self.ends, self.output) = (None, mpsc::channel().1);
        self
    }

    pub fn exit_code(&mut self) -> u32 {
        let deadline = Instant::now() + PATIENCE;
        while Instant::now() < deadline && self.read(PATIENCE) {}
        loop {
            if let Some(status) = self.child.try_wait().unwrap() {
                return status.exit_code();
            }
            assert!(Instant::now() < deadline, "the program is still running:\n{}", self.text());
            thread::sleep(Duration::from_millis(10));
        }
    }

    fn read(&mut self, wait: Duration) -> bool {
        let Ok(bytes) = self.output.recv_timeout(wait) else { return false };
        self.parser.process(&bytes);
        self.transcript.extend(bytes);
        true
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        if let Ok(None) = self.child.try_wait() {
            let _ = self.child.kill();
            let _ = self.child.wait();
        }
    }
}
