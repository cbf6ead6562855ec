//! From bytes to text. An encoding is declared or else is UTF-8; it is never guessed.
//!
//! A byte-order mark goes before a declared encoding. A byte that does not belong to the encoding stops the
//! run, even where malformed items are skipped.

use std::path::Path;
use std::str::FromStr;

use encoding_rs::{DecoderResult, UTF_8, WINDOWS_1252};

use crate::format::locate::Locator;
use crate::{Error, Fault, Place, Result};

const BYTE_ORDER_MARK: &str = "\u{feff}";
/// Windows' `copy` puts it at the end of the files that it joins.
const END_OF_FILE: char = '\u{1a}';

/// A character encoding, parsed from its name in the WHATWG Encoding Standard, such as `windows-1252`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Encoding(pub(in crate::format) &'static encoding_rs::Encoding);

impl FromStr for Encoding {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        // Python spells some names `utf_8` and `latin-1`.
        let spellings = [name.to_owned(), name.replace('_', "-"), name.replace(['_', '-'], "")];
        let find = |label: &String| encoding_rs::Encoding::for_label_no_replacement(label.as_bytes());
        spellings.iter().find_map(find).map(Self).ok_or_else(|| {
            let examples = "windows-1252, iso-8859-2, shift_jis or utf-16le";
            Error::setting("encoding", format!("must be a name such as {examples}, not {name:?}"))
        })
    }
}

impl Encoding {
    pub(super) fn of_byte_order_mark(head: &[u8]) -> Option<Self> {
        encoding_rs::Encoding::for_bom(head).map(|(encoding, _)| Self(encoding))
    }

    /// Why `what` cannot be decoded, and what to do.
    pub(in crate::format) fn mismatch(declared: Option<Self>, what: &str) -> String {
        match declared {
            Some(Self(encoding)) => {
                format!("{what} is not {}, which a byte-order mark or --encoding declares", encoding.name())
            }
            None => format!(
                "{what} is not UTF-8; name the encoding, such as --encoding windows-1252 for Excel's CSV \
                 (in Python, encoding=\"windows-1252\")"
            ),
        }
    }
}

/// The text of `bytes`, which are whole lines from `start` on, with `\n` for every line end.
pub(in crate::format) fn decode(bytes: Vec<u8>, declared: Option<Encoding>, start: &Place) -> Result<String> {
    let (text, malformed) = match declared.map_or(UTF_8, |encoding| encoding.0) {
        // Valid UTF-8 needs no copy.
        utf_8 if utf_8 == UTF_8 => match String::from_utf8(bytes) {
            Ok(text) => (text, None),
            Err(invalid) => transcode(invalid.as_bytes(), UTF_8, start)?,
        },
        encoding => transcode(&bytes, encoding, start)?,
    };
    let text = normalize_line_ends(text);
    let mut locator = Locator::new(&text, start.clone());
    if let Some(offset) = text.find('\0') {
        let cause = "a NUL byte: this is not a text file, or it is UTF-16 and needs --encoding utf-16le";
        return Err(Fault::at(locator.place(offset), cause).into());
    }
    match malformed.map(|byte| Encoding::mismatch(declared, &format!("the byte {byte:#04X}"))) {
        Some(cause) => Err(locator.fault(text.len(), cause).into()),
        None => Ok(text),
    }
}

/// The text up to the first malformed byte, and that byte.
fn transcode(
    bytes: &[u8],
    encoding: &'static encoding_rs::Encoding,
    start: &Place,
) -> Result<(String, Option<u8>)> {
    let mut decoder = encoding.new_decoder_without_bom_handling();
    let mut text = with_capacity(decoder.max_utf8_buffer_length_without_replacement(bytes.len()), start)?;
    let malformed = match decoder.decode_to_string_without_replacement(bytes, &mut text, true) {
        (DecoderResult::Malformed(length, after), read) => Some(bytes[read - usize::from(length + after)]),
        _ => None,
    };
    Ok((text, malformed))
}

/// `bytes` as UTF-8, in which each malformed byte has become a character that no other byte gives.
/// Windows-1252 serves as that table, since it has a character for every byte.
pub(super) fn escape_malformed(bytes: Vec<u8>, start: &Place) -> Result<Vec<u8>> {
    if str::from_utf8(&bytes).is_ok() {
        return Ok(bytes);
    }
    let mut text = with_capacity(bytes.len().checked_mul(3), start)?;
    for chunk in bytes.utf8_chunks() {
        text.extend([chunk.valid(), &WINDOWS_1252.decode_without_bom_handling(chunk.invalid()).0]);
    }
    Ok(text.into_bytes())
}

fn with_capacity(capacity: Option<usize>, start: &Place) -> Result<String> {
    let mut bytes = Vec::new();
    crate::memory::reserve(&mut bytes, capacity.unwrap_or(usize::MAX)).map_err(|shortage| {
        let cause = format!("decoding it {shortage}; save it as UTF-8, or split it");
        Error::file(Path::new(&*start.source), cause)
    })?;
    Ok(String::from_utf8(bytes).unwrap_or_default())
}

/// Ends each line with `\n`, and drops the byte-order marks that start any, as in files that were
/// joined. It works in place, as a copy may not fit in memory.
fn normalize_line_ends(mut text: String) -> String {
    text.truncate(text.trim_end_matches(END_OF_FILE).len());
    if !text.contains('\r') && !text.contains(BYTE_ORDER_MARK) {
        return text;
    }
    let mut bytes = text.into_bytes();
    let (mut from, mut to) = (0, 0);
    while from < bytes.len() {
        let (length, kept) = match bytes[from..] {
            // Python's csv module ends lines so on Windows, unless it is told not to.
            [b'\r', b'\r', b'\n', ..] => (3, Some(b'\n')),
            [b'\r', b'\n', ..] => (2, Some(b'\n')),
            [b'\r', ..] => (1, Some(b'\n')),
            [0xef, 0xbb, 0xbf, ..] if to == 0 || bytes[to - 1] == b'\n' => (BYTE_ORDER_MARK.len(), None),
            _ => (1, Some(bytes[from])),
        };
        if let Some(byte) = kept {
            bytes[to] = byte;
            to += 1;
        }
        from += length;
    }
    bytes.truncate(to);
    String::from_utf8(bytes).expect("only whole characters were removed")
}
