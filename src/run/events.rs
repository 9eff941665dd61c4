//! Reading `events.jsonl`, which may be growing or may end in a torn line.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::PathBuf;

use super::folder::{check_version, unreadable};
use crate::Result;
use crate::event::Event;

/// The events written so far, read one at a time. After `None`, ask again to follow a live run.
#[derive(Debug)]
pub struct Events {
    path: PathBuf,
    reader: BufReader<File>,
    line: Vec<u8>,
    lines_read: usize,
    bytes_read: u64,
}

impl Events {
    pub(super) fn open(path: PathBuf) -> Result<Self> {
        let file = File::open(&path).map_err(|error| unreadable(&path, error))?;
        Ok(Self {
            path,
            reader: BufReader::new(file),
            line: Vec::new(),
            lines_read: 0,
            bytes_read: 0,
        })
    }

    /// The length of the whole lines read.
    pub(super) fn bytes_read(&self) -> u64 {
        self.bytes_read
    }

    /// Reads a whole line, or leaves what there is of it for next time.
    fn read_line(&mut self) -> io::Result<bool> {
        self.line.clear();
        let length = self.reader.read_until(b'\n', &mut self.line)?;
        if self.line.last() != Some(&b'\n') {
            return self.reader.seek_relative(-(length as i64)).map(|()| false);
        }
        self.lines_read += 1;
        self.bytes_read += length as u64;
        Ok(true)
    }

    fn parse(&self) -> Result<Event> {
        if self.lines_read == 1 {
            check_version(&self.path, &self.line)?;
        }
        serde_json::from_slice(&self.line).map_err(|error| {
            unreadable(&self.path, format!("event {} is damaged ({error})", self.lines_read))
        })
    }
}

impl Iterator for Events {
    type Item = Result<Event>;

    fn next(&mut self) -> Option<Self::Item> {
        match self.read_line() {
            Ok(whole) => whole.then(|| self.parse()),
            Err(error) => Some(Err(unreadable(&self.path, error))),
        }
    }
}
