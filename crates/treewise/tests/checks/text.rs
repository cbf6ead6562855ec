//! From bytes to lines, and from study files to tokens.

use std::io::Write;
use std::sync::LazyLock;

use treewise_core::format::{
    Encoding, Format, Input, SentenceKind, SentenceReader, Stimuli, TextStream, Tokenizer, is_blank,
    read_lines, read_pairs,
};
use treewise_parse::incremental::{Parser, TextSettings};
use unicode_normalization::UnicodeNormalization;

use super::model_file::kept;
use super::{accepted, file_of, read_both_ways};

static PARSER: LazyLock<Parser> = LazyLock::new(|| Parser::load(kept("parser-1.model")).unwrap());

pub(super) fn studies(text: &str) {
    let file = file_of(text);
    for items in [&[][..], &["item"]] {
        let Some(study) = accepted(Stimuli::read_study(&[&file], "word", items), text) else { continue };
        assert!(study.rows.iter().all(|row| row.cells.len() == study.columns.len()));
        assert!(study.rows.iter().all(|row| row.cells.contains(&row.text)));
        assert!(study.rows.first().is_none_or(|row| !row.continues));
    }
    read_both_ways(text, |mode| {
        read_pairs(&[&file], Some(false), mode).map(|read| (read.items, read.skipped))
    });
    let tagged = |on_malformed| {
        let reader = SentenceReader {
            kind: Some(SentenceKind::Tagged),
            is_terminal: &|_| false,
            keeps_structure: false,
            on_malformed,
        };
        reader.read(&[&file]).map(|read| (read.items, read.skipped))
    };
    read_both_ways(text, tagged).inspect(|sentences| assert_eq!(sentences.len(), text.lines().count()));
    tokens_cover(text);
}

fn tokens_cover(text: &str) {
    let tokenizer = Tokenizer::new(true, |token| token.len() % 3 == 0);
    for word in text.split_whitespace() {
        let tokens = tokenizer.split(word);
        assert!(!tokens.is_empty() && tokens.iter().all(|token| !token.is_empty()));
        assert_eq!(visible(&tokens.concat()), visible(word));
    }
    let mut settings = TextSettings::default();
    settings.split_sentences = true;
    let sentences = PARSER.tokenize(&Stimuli::new([text]), settings);
    assert_eq!(visible(&sentences.concat().concat()), visible(text));
}

/// What is left when the tokeniser's changes of spelling are put aside, in no order since accents may swap.
fn visible(text: &str) -> Vec<char> {
    let spelled = text.replace('(', "-LRB-").replace(')', "-RRB-").replace(['\u{2010}', '\u{2011}'], "-");
    let may_change = |own: char| "\"'`´ʼ\u{ad}\u{200b}\u{200e}\u{200f}\u{2060}\u{feff}".contains(own);
    let mut kept: Vec<char> = spelled.nfd().filter(|&own| !own.is_whitespace() && !may_change(own)).collect();
    kept.chunk_by_mut(|_, &next| !next.is_ascii()).for_each(<[char]>::sort_unstable);
    kept
}

pub(super) fn decoding(bytes: &[u8]) {
    let lines_in = |bytes: &[u8]| read_lines(&[file_of(bytes)]).map(|(lines, _)| lines);
    let in_encoding = |bytes: &[u8], name: &str| {
        let (file, encoding) = (file_of(bytes), name.parse::<Encoding>().unwrap());
        read_lines(&[Input::new(file.path()).with_encoding(encoding)]).map(|(lines, _)| lines)
    };
    // Neither compressed nor marked.
    let is_plain = bytes.first().is_some_and(|&byte| byte.is_ascii_alphanumeric()) && !bytes.contains(&0x18);
    // No decoder may put a replacement character in the place of bytes that it cannot read.
    for name in ["windows-1252", "iso-8859-7", "shift_jis", "iso-2022-jp"] {
        let lines = in_encoding(bytes, name).unwrap_or_default();
        assert!(!is_plain || lines.iter().all(|line| !line.contains('\u{fffd}')));
    }
    let Ok(lines) = lines_in(bytes) else { return };
    assert!(!is_plain || str::from_utf8(bytes).is_ok());
    assert!(lines.iter().all(|line| !line.contains(['\0', '\r', '\n'])));
    // A few compressed bytes can stand for far more text than is worth writing seven times.
    if lines.len() + lines.iter().map(String::len).sum::<usize>() > 1 << 16 {
        return;
    }
    let ended = |end: &str| lines.iter().fold("\u{feff}".to_owned(), |text, line| text + line + end);
    let text = ended("\n");
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(text.as_bytes()).unwrap();
    for saved in [
        ended("\r\n").into_bytes(),
        ended("\r").into_bytes(),
        text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        gzip.finish().unwrap(),
        zstd::bulk::compress(text.as_bytes(), 1).unwrap(),
    ] {
        assert_eq!(lines_in(&saved).unwrap(), lines);
        assert_eq!(in_encoding(&saved, "windows-1252").unwrap(), lines);
        assert_eq!(streamed(&saved), lines);
    }
}

fn streamed(bytes: &[u8]) -> Vec<String> {
    let (file, mut text) = (file_of(bytes), String::new());
    let mut stream = TextStream::open(&[Input::new(file.path()).with_format(Format::Text)]).unwrap();
    while let Some(lines) = stream.read().unwrap() {
        text += &lines.text;
    }
    text.lines().map(|line| line.trim_matches(is_blank).into()).collect()
}
