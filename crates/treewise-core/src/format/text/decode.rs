//! Encodings and line ends.

use std::path::Path;

use encoding_rs::{DecoderResult, Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use unicode_normalization::char::compose;

use super::Text;
use crate::format::locate::Locator;
use crate::{Error, Fault, Place, Result};

const MARK: &[u8] = "\u{feff}".as_bytes();
/// Windows' `copy` puts it at the end of the files that it joins.
const END_OF_FILE: char = '\u{1a}';

/// The text of `bytes`, which are whole lines from `start` on.
pub(in crate::format) fn decode(bytes: Vec<u8>, start: &Place) -> Result<Text> {
    let (content, is_guess) = to_unicode(bytes, start)?;
    let content = with_plain_lines(content);
    if let Some(offset) = content.find('\0') {
        return Err(fault_after(&content[..offset], start, "a NUL byte: this is not a text file"));
    }
    let note = if is_guess { latin_note(&content, start) } else { accent_note(&content, start) };
    Ok(Text { name: start.source.clone(), content, note })
}

fn latin_note(text: &str, start: &Place) -> Option<String> {
    let (offset, letter) = text.char_indices().find(|(_, letter)| !letter.is_ascii())?;
    let Place { source, line, .. } = Locator::new(text, start.clone()).place(offset);
    Some(format!(
        "{source}: not UTF-8, so read as Latin-1 (Windows-1252), which gives {letter:?} on line {line}"
    ))
}

/// Words are kept as written, so that output matches its input. But nobody sees why "é" in two
/// characters is not the "é" of another file.
fn accent_note(text: &str, start: &Place) -> Option<String> {
    if text.is_ascii() {
        return None;
    }
    let mut marks = text.char_indices().filter(|&(_, mark)| mark >= '\u{300}');
    let joined = |(offset, mark)| Some((offset, compose(text[..offset].chars().next_back()?, mark)?));
    let (offset, letter) = marks.find_map(joined)?;
    let Place { source, line, .. } = Locator::new(text, start.clone()).place(offset);
    Some(format!(
        "{source}: line {line} has {letter:?} as a letter and a separate mark (NFD); except in raw text, that \
         does not match the single character"
    ))
}

pub(in crate::format) fn is_utf16(head: &[u8]) -> bool {
    declared(head).is_some_and(|encoding| encoding != UTF_8)
}

/// By a byte-order mark, or by the zeros that UTF-16 has beside each space and Latin letter.
fn declared(bytes: &[u8]) -> Option<&'static Encoding> {
    Encoding::for_bom(bytes).map(|(encoding, _)| encoding).or_else(|| {
        let units = || bytes.chunks_exact(2).take(1024);
        let zeros = |side: usize| units().filter(|unit| unit[side] == 0).count();
        let is_common = |side: usize| zeros(side) > 10 * zeros(1 - side) && 20 * zeros(side) > units().len();
        [(1, UTF_16LE), (0, UTF_16BE)]
            .into_iter()
            .find_map(|(side, encoding)| (zeros(side) > 1 && is_common(side)).then_some(encoding))
    })
}

/// The text, and whether Latin-1 had to be assumed.
fn to_unicode(bytes: Vec<u8>, start: &Place) -> Result<(String, bool)> {
    if let Some(encoding) = declared(&bytes).filter(|&encoding| encoding != UTF_8) {
        return Ok((transcode(encoding, &bytes, start)?, false));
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
    if sound * 10 >= broken || bytes.starts_with(MARK) {
        let before = bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid());
        return Err(fault_after(before, start, "the file is UTF-8, but the bytes here are not"));
    }
    Ok((transcode(WINDOWS_1252, &bytes, start)?, true))
}

fn transcode(encoding: &'static Encoding, bytes: &[u8], start: &Place) -> Result<String> {
    let mut decoder = encoding.new_decoder_without_bom_handling();
    let capacity = decoder.max_utf8_buffer_length_without_replacement(bytes.len());
    let mut text = String::new();
    text.try_reserve_exact(capacity.unwrap_or(usize::MAX)).map_err(|_| {
        Error::file(
            Path::new(&*start.source),
            "its text passes the limit on this process's memory; save it as UTF-8, or split it",
        )
    })?;
    if decoder.decode_to_string_without_replacement(bytes, &mut text, true).0 != DecoderResult::InputEmpty {
        let cause = format!("the file is {}, but the bytes here are not", encoding.name());
        return Err(fault_after(&text, start, &cause));
    }
    Ok(text)
}

/// Ends each line with `\n`, and drops the byte-order marks that start any, as in files that were
/// joined. It works in place, as a copy may not fit in memory.
fn with_plain_lines(mut text: String) -> String {
    text.truncate(text.trim_end_matches(END_OF_FILE).len());
    if !text.contains('\r') && !text.contains("\u{feff}") {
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
            [0xef, 0xbb, 0xbf, ..] if to == 0 || bytes[to - 1] == b'\n' => (MARK.len(), None),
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

fn fault_after(before: &str, start: &Place, cause: &str) -> Error {
    let before = before.trim_start_matches('\u{feff}');
    Fault::at(Locator::new(before, start.clone()).place(before.len()), cause).into()
}
