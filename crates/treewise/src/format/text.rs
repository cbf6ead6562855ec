//! From a file's bytes to text: decompression, encoding and line ends.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use encoding_rs::{DecoderResult, Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use crate::{Error, Fault, Place, Result};

/// Keeps node indices within 32 bits, and stops a compressed file that expands without end.
const MAX_BYTES: u64 = 1 << 30;

/// The whole text of one file, with `\n` for every line end.
pub(crate) struct Text {
    pub(crate) name: Arc<str>,
    pub(crate) content: String,
    /// A guess that the user should know of.
    pub(crate) note: Option<String>,
}

/// White space, and the byte-order marks that concatenated files leave behind.
pub(crate) fn is_blank(character: char) -> bool {
    character.is_whitespace() || character == '\u{feff}'
}

/// Reads `path`, or standard input for `-`.
pub(crate) fn read_text(path: &Path) -> Result<Text> {
    let (name, bytes): (Arc<str>, _) = if path == Path::new("-") {
        ("<stdin>".into(), read_limited(io::stdin().lock()))
    } else {
        (path.display().to_string().into(), File::open(path).and_then(read_limited))
    };
    let bytes = bytes.and_then(decompress).map_err(|cause| Error::file(Path::new(&*name), cause))?;
    let (mut content, guessed) = decode(bytes, &name)?;
    if content.contains('\r') {
        content = content.replace("\r\n", "\n").replace('\r', "\n");
    }
    if let Some(offset) = content.find('\0') {
        return Err(fault_after(&content[..offset], &name, "a NUL byte: this is not a text file"));
    }
    let note = guessed.then(|| format!("{name}: not UTF-8, so read as Latin-1 (Windows-1252)"));
    Ok(Text { name, content, note })
}

/// The words of a list, such as stop words, in lower case. A line that starts with `#` is a comment.
pub fn read_word_list(path: &Path) -> Result<BTreeSet<String>> {
    let text = read_text(path)?.content.to_lowercase();
    let lines = text.lines().filter(|line| !line.starts_with('#'));
    Ok(lines.flat_map(str::split_whitespace).map(str::to_owned).collect())
}

fn read_limited(reader: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut reader = reader.take(MAX_BYTES);
    reader.read_to_end(&mut bytes)?;
    if reader.limit() == 0 && reader.into_inner().read(&mut [0])? > 0 {
        return Err(io::Error::other("its text passes the limit of 1 GiB for one file; split it"));
    }
    Ok(bytes)
}

fn decompress(bytes: Vec<u8>) -> io::Result<Vec<u8>> {
    let explain = |kind: &str, cause| io::Error::other(format!("cannot unpack this {kind} file: {cause}"));
    let unsupported = |kind: &str| {
        Err(io::Error::other(format!("this is {kind} file; unpack it first, or use gzip or zstd")))
    };
    match bytes.as_slice() {
        packed @ [0x1f, 0x8b, ..] => {
            read_limited(flate2::read::MultiGzDecoder::new(packed)).map_err(|cause| explain("gzip", cause))
        }
        packed @ ([0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..]) => {
            zstd::Decoder::new(packed).and_then(read_limited).map_err(|cause| explain("zstd", cause))
        }
        [b'P', b'K', 3, 4, ..] => unsupported("a zip"),
        [b'B', b'Z', b'h', _, b'1', b'A', b'Y', ..] => unsupported("a bzip2"),
        [0xfd, b'7', b'z', b'X', b'Z', ..] => unsupported("an xz"),
        _ => Ok(bytes),
    }
}

/// The text, and whether Latin-1 had to be assumed.
fn decode(bytes: Vec<u8>, name: &Arc<str>) -> Result<(String, bool)> {
    let declared = Encoding::for_bom(&bytes).or(match bytes[..] {
        [1..=127, 0, _, 0, ..] => Some((UTF_16LE, 0)),
        [0, 1..=127, 0, _, ..] => Some((UTF_16BE, 0)),
        _ => None,
    });
    if let Some((encoding, mark)) = declared {
        return Ok((decode_strictly(encoding, &bytes[mark..], name)?, false));
    }
    let bytes = match String::from_utf8(bytes) {
        Ok(text) => return Ok((text, false)),
        Err(invalid) => invalid.into_bytes(),
    };
    // Latin-1 forms valid UTF-8 sequences only by rare chance. Where they are common the file is
    // damaged UTF-8, and reading it as Latin-1 would garble every one of them.
    let (mut sound, mut broken) = (0, 0);
    for chunk in bytes.utf8_chunks() {
        sound += chunk.valid().chars().filter(|character| !character.is_ascii()).count();
        broken += chunk.invalid().len();
    }
    if sound * 10 >= broken {
        return Ok((decode_strictly(UTF_8, &bytes, name)?, false));
    }
    Ok((WINDOWS_1252.decode_without_bom_handling(&bytes).0.into_owned(), true))
}

fn decode_strictly(encoding: &'static Encoding, bytes: &[u8], name: &Arc<str>) -> Result<String> {
    let mut decoder = encoding.new_decoder_without_bom_handling();
    let capacity = decoder.max_utf8_buffer_length_without_replacement(bytes.len());
    let mut text = String::with_capacity(capacity.unwrap_or_default());
    match decoder.decode_to_string_without_replacement(bytes, &mut text, true).0 {
        DecoderResult::InputEmpty => Ok(text),
        _ => {
            let cause = format!("the file is {}, but the bytes here are not", encoding.name());
            Err(fault_after(&text, name, &cause))
        }
    }
}

fn fault_after(before: &str, name: &Arc<str>, cause: &str) -> Error {
    let last_line = before.rsplit('\n').next().unwrap_or_default();
    let line = before.matches('\n').count() + 1;
    Fault::at(Place { source: name.clone(), line, column: last_line.chars().count() + 1 }, cause).into()
}
