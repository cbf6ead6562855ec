//! A file's bytes, unpacked, and within the limits.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::Path;
use std::sync::Arc;

use super::encoding::{Encoding, decode};
use super::foreign;
use super::path::Input;
use crate::error::reworded;
use crate::{Error, Place, Result};

/// Keeps node indices within 32 bits, and stops a compressed file that expands without end.
const MAX_BYTES: usize = 1 << 30;
pub(super) const MAX_LINE_BYTES: usize = 128 << 20;
pub(super) const LINE_TOO_LONG: &str = "a line passes the limit of 128 MiB";
const TOO_LONG: &str = "its text passes the limit of 1 GiB for one file; split it";
/// What is read at a time, and looked at to tell a file's kind.
const BLOCK: usize = 1 << 16;

type Reader = BufReader<Box<dyn Read + Send>>;

pub(in crate::format) struct Source {
    pub(in crate::format) name: Arc<str>,
    /// Its first bytes, which are still to be read.
    pub(in crate::format) head: Vec<u8>,
    pub(in crate::format) reader: Reader,
    /// By its byte-order mark, or else by its user.
    pub(in crate::format) encoding: Option<Encoding>,
    compression: Option<&'static str>,
    /// Known only for a plain file.
    pub(super) size: usize,
}

impl Source {
    /// Opens a file, or standard input for `-`.
    pub(in crate::format) fn open(input: &Input) -> Result<Self> {
        Self::open_any(input)?.unless_foreign()
    }

    /// Refuses a file that is of a well-known other kind than text.
    pub(super) fn unless_foreign(self) -> Result<Self> {
        if let Some(cause) = foreign::refusal(&self.head) { Err(self.refusal(cause)) } else { Ok(self) }
    }

    pub(super) fn open_any(input: &Input) -> Result<Self> {
        Self::open_after(input, |_| false)
    }

    /// The same, but it waits for no more of a pipe once the head `suffices`.
    pub(super) fn open_after(input: &Input, suffices: fn(&[u8]) -> bool) -> Result<Self> {
        let Input { path, encoding, .. } = input;
        let peek = |stream: Box<dyn Read + Send>| peek(stream, suffices);
        let (name, size, stream): (Arc<str>, _, Box<dyn Read + Send>) = if path == "-" {
            ("<stdin>".into(), 0, Box::new(io::stdin()))
        } else if path.is_dir() {
            return Err(Error::file(path, "this is a folder, where one file is expected"));
        } else {
            let file = File::open(path).map_err(|cause| Error::io(path, cause))?;
            let size = file.metadata().map_or(0, |metadata| metadata.len().try_into().unwrap_or(usize::MAX));
            (path.to_string_lossy().into(), size, Box::new(file))
        };
        let (head, reader) = peek(stream).map_err(|cause| failure(&name, None, cause))?;
        let (compression, size, unpacked) = match head[..] {
            [0x1f, 0x8b, ..] => (Some("gzip"), 0, peek(Box::new(super::gzip::Members::new(reader)))),
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => (
                Some("zstd"),
                0,
                zstd::Decoder::with_buffer(reader).and_then(|stream| peek(Box::new(stream))),
            ),
            _ => (None, size, Ok((head, reader))),
        };
        let (head, reader) = unpacked.map_err(|cause| failure(&name, compression, cause))?;
        let encoding = Encoding::of_byte_order_mark(&head).or(*encoding);
        Ok(Self { name, head, reader, encoding, compression, size })
    }

    pub(in crate::format) fn refusal(&self, cause: impl Display) -> Error {
        Error::file(Path::new(&*self.name), cause)
    }

    pub(in crate::format) fn failure(&self, cause: io::Error) -> Error {
        failure(&self.name, self.compression, cause)
    }

    /// The text of at least `enough` bytes in whole lines, of which the first is at `start`; `None` at the end.
    pub(in crate::format) fn read_text(&mut self, enough: usize, start: &Place) -> Result<Option<String>> {
        // In UTF-16, a byte that looks like a line end need not be one.
        let splits_at_lines = self.encoding.is_none_or(|encoding| encoding.0.is_ascii_compatible());
        let bytes = self.read_lines(if splits_at_lines { enough } else { usize::MAX })?;
        (!bytes.is_empty()).then(|| decode(bytes, self.encoding, start)).transpose()
    }

    /// At least `enough` bytes, up to the next `\n`; fewer at the end.
    pub(in crate::format) fn read_lines(&mut self, enough: usize) -> Result<Vec<u8>> {
        if self.size.min(enough) > MAX_BYTES {
            return Err(self.refusal(TOO_LONG));
        }
        let (mut bytes, mut line_start) = (Vec::new(), 0);
        loop {
            let block = match self.reader.fill_buf() {
                Ok(block) => block,
                Err(cause) if cause.kind() == io::ErrorKind::Interrupted => continue,
                Err(cause) => return Err(self.failure(cause)),
            };
            let last = if bytes.len() < enough { None } else { block.iter().position(|&byte| byte == b'\n') };
            let block = &block[..last.map_or(block.len(), |last| last + 1)];
            if let Some(end) = block.iter().rposition(|byte| matches!(byte, b'\n' | b'\r')) {
                line_start = bytes.len() + end;
            }
            let (count, length) = (block.len(), bytes.len() + block.len());
            if length > MAX_BYTES {
                return Err(self.refusal(TOO_LONG));
            }
            if length - line_start > MAX_LINE_BYTES {
                return Err(self.refusal(LINE_TOO_LONG));
            }
            if length > bytes.capacity() {
                let capacity = (2 * bytes.len()).max(self.size.min(enough)).clamp(length, MAX_BYTES);
                let more = capacity - bytes.len();
                if let Err(shortage) = crate::memory::reserve(&mut bytes, more) {
                    // More memory would not help a text that also passes the limit on its length.
                    let allowed = (MAX_BYTES - bytes.len()) as u64;
                    let rest = io::copy(&mut self.reader.by_ref().take(allowed + 1), &mut io::sink());
                    return Err(self.refusal(if rest.is_ok_and(|rest| rest > allowed) {
                        TOO_LONG.into()
                    } else {
                        super::too_large(shortage)
                    }));
                }
            }
            bytes.extend_from_slice(block);
            self.reader.consume(count);
            if count == 0 || last.is_some() {
                return Ok(bytes);
            }
        }
    }
}

/// The first block of `stream`, and a reader that still gives all of it.
fn peek(mut stream: Box<dyn Read + Send>, suffices: fn(&[u8]) -> bool) -> io::Result<(Vec<u8>, Reader)> {
    let (mut head, mut length, mut has_ended) = (vec![0; BLOCK], 0, false);
    while length < BLOCK && !has_ended && !suffices(&head[..length]) {
        match stream.read(&mut head[length..]) {
            Err(cause) if cause.kind() == io::ErrorKind::Interrupted => {}
            read => (length, has_ended) = read.map(|count| (length + count, count == 0))?,
        }
    }
    head.truncate(length);
    // A terminal would wait for a second end of input.
    let rest = stream.take(if has_ended { 0 } else { u64::MAX });
    Ok((head.clone(), BufReader::with_capacity(BLOCK, Box::new(Cursor::new(head).chain(rest)))))
}

fn failure(name: &str, compression: Option<&str>, cause: io::Error) -> Error {
    let words = match compression {
        None => cause.to_string(),
        Some("zstd") if cause.to_string().contains("too much memory") => {
            "its zstd window passes the limit of 128 MiB; unpack it first, or pack it without --long".into()
        }
        Some(kind) if cause.kind() == io::ErrorKind::UnexpectedEof => {
            format!("cannot unpack this {kind} file: it is cut short")
        }
        Some(kind) => format!("cannot unpack this {kind} file: {cause}"),
    };
    Error::io(Path::new(name), reworded(words, cause))
}
