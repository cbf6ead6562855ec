//! The lines of a file as they arrive, for input of any length.

use std::io::{BufRead, ErrorKind};

use encoding_rs::{UTF_16BE, UTF_16LE};

use super::encoding::decode;
use super::path::Input;
use super::source::{LINE_TOO_LONG, MAX_LINE_BYTES, Source};
use crate::{Fault, Place, Result, memory};

/// Some whole lines of a file.
pub struct Lines {
    /// With `\n` for every line end.
    pub text: String,
    pub start: Place,
}

pub(in crate::format) struct LineReader {
    source: Source,
    /// The start of a line whose end is still to come.
    pending: Vec<u8>,
    next: Place,
    bytes_read: usize,
    has_ended: bool,
}

impl LineReader {
    pub(in crate::format) fn open(input: &Input) -> Result<Self> {
        let source = Source::open_after(input, |head| head.contains(&b'\n'))?.unless_foreign()?;
        Ok(Self {
            next: Place::new(source.name.clone(), 1),
            source,
            pending: Vec::new(),
            bytes_read: 0,
            has_ended: false,
        })
    }

    /// Waits for one line, and gives all that have come with it. At the end, the text is empty.
    pub(in crate::format) fn read(&mut self) -> Result<Lines> {
        let mut end = None;
        // The end of a file needs no wait, and its last line may lack a line end.
        while !self.has_ended && (end.is_none() || self.bytes_read == self.source.size) {
            let searched = self.pending.len();
            self.fill()?;
            end = self.last_line_end(searched).filter(|_| !self.has_ended);
        }
        let rest = self.pending.split_off(end.unwrap_or(self.pending.len()));
        let start = self.next.clone();
        let text = decode(std::mem::replace(&mut self.pending, rest), self.source.encoding, &start)?;
        self.next.line += text.lines().count();
        Ok(Lines { text, start })
    }

    fn fill(&mut self) -> Result<()> {
        let refuse = |cause: String| Fault::at(self.next.clone(), cause);
        if self.pending.len() > MAX_LINE_BYTES {
            return Err(refuse(LINE_TOO_LONG.into()).into());
        }
        let block = match self.source.reader.fill_buf() {
            Ok(block) => block,
            Err(cause) if cause.kind() == ErrorKind::Interrupted => return Ok(()),
            Err(cause) => return Err(self.source.failure(cause)),
        };
        let (count, held) = (block.len(), self.pending.len());
        if held + count > self.pending.capacity() {
            memory::reserve(&mut self.pending, count.max(held / 2))
                .map_err(|shortage| refuse(format!("this line {shortage}; split it")))?;
        }
        self.pending.extend_from_slice(block);
        self.source.reader.consume(count);
        (self.bytes_read, self.has_ended) = (self.bytes_read.saturating_add(count), count == 0);
        Ok(())
    }

    /// Where the last whole line ends, if that is after the bytes that were `searched`.
    fn last_line_end(&self, searched: usize) -> Option<usize> {
        let (feed, carriage): (&[u8], &[u8]) = match self.source.encoding {
            Some(encoding) if encoding.0 == UTF_16LE => (b"\n\0", b"\r\0"),
            Some(encoding) if encoding.0 == UTF_16BE => (b"\0\n", b"\0\r"),
            _ => (b"\n", b"\r"),
        };
        let width = feed.len();
        let unit = |index: usize| self.pending.get(index * width..(index + 1) * width);
        // A carriage return ends a line only once it is known that no line feed follows.
        let ends_line = |&index: &usize| {
            unit(index) == Some(feed)
                || (unit(index) == Some(carriage)
                    && unit(index + 1).is_some_and(|next| next != feed && next != carriage))
        };
        let last = ((searched / width).saturating_sub(1)..self.pending.len() / width).rfind(ends_line)?;
        Some((last + 1) * width)
    }
}
