//! Word vectors in the formats of word2vec and GloVe.

use std::borrow::Cow;
use std::io::{self, BufRead, Read};

use encoding_rs::UTF_8;
use rustc_hash::FxHashMap;

use super::container::{Container, Damage};
use super::input::{Encoding, Source, ToInput};
use super::locate::Locator;
use crate::example::{WORD_PREFIX, bare_word};
use crate::{Error, Fault, Place, Result, memory, parallel};

/// The text of vectors is larger than that of any other file, so it is read so many bytes at a time.
const CHUNK: usize = 8 << 20;
/// What the table of words takes for each one when it doubles.
const BYTES_PER_WORD: usize = 112;
const MAX_LINES: usize = 10_000_000;
const MAX_DIMENSIONS: usize = 100_000;
const MAX_NUMBERS: usize = 1 << 30;
const MAX_WORD_BYTES: usize = 10_000;

/// A unit vector for each word, for the smoothed partial tree kernel.
#[derive(Clone, Default, PartialEq)]
pub struct WordVectors {
    rows: FxHashMap<String, usize>,
    dimensions: usize,
    values: Vec<f32>,
}

crate::opaque_debug!(WordVectors);

impl WordVectors {
    /// Reads a file with a word and its numbers on each line, after word2vec's header or none; or
    /// word2vec's binary format. Of two vectors for one word, the first counts.
    pub fn read(path: impl ToInput) -> Result<Self> {
        let source = Source::open(&path.to_input())?;
        let place = Place::new(source.name.clone(), 1);
        let mut reader = Reader { source, vectors: Self::default(), place, promised: None, found: 0 };
        if is_binary(&reader.source.head) {
            reader.read_binary()?;
        }
        while let Some(lines) = reader.source.read_text(CHUNK, &reader.place)? {
            reader.add_lines(&lines)?;
        }
        match reader.promised {
            Some(words) if words != reader.found => Err(reader.source.refusal(format!(
                "its header promises {words} words, and it holds {}; if it was cut on purpose, remove the header",
                reader.found
            ))),
            _ if reader.found == 0 => Err(reader.source.refusal("expected a word and its numbers on each line")),
            _ => Ok(reader.vectors),
        }
    }

    pub fn dimensions(&self) -> usize {
        self.dimensions
    }

    /// For `LEX##Dog::n`, the vector of the first that has one: `Dog::n`, `Dog` or `dog`.
    pub fn of(&self, label: &str) -> Option<&[f32]> {
        let (typed, bare) = (label.strip_prefix(WORD_PREFIX).unwrap_or(label), bare_word(label));
        let row_of = |word: &str| self.rows.get(word);
        let row = row_of(typed).or_else(|| row_of(bare)).or_else(|| row_of(&bare.to_lowercase()))?;
        Some(&self.values[row * self.dimensions..][..self.dimensions])
    }

    pub fn bytes(&self) -> usize {
        4 * self.values.len() + 100 * self.rows.len()
    }

    pub fn store(&self, container: &mut Container, prefix: &str) {
        let mut words = vec![""; self.rows.len()];
        self.rows.iter().for_each(|(word, &row)| words[row] = word);
        container.put_json(&format!("{prefix}.words"), &words);
        container.put_tensor(&format!("{prefix}.values"), &[words.len(), self.dimensions], &self.values);
    }

    pub fn restore(container: &Container, prefix: &str) -> Result<Self, Damage> {
        let words: Vec<String> = container.json(&format!("{prefix}.words"))?;
        let values: Vec<f32> = container.tensor(&format!("{prefix}.values"))?;
        let (count, dimensions) = (words.len(), values.len() / words.len().max(1));
        let rows: FxHashMap<String, usize> = words.into_iter().zip(0..).collect();
        let is_whole = rows.len() == count && dimensions * count == values.len();
        if !is_whole || !values.iter().all(|value| value.abs() <= 1.0) {
            return Err(format!("the word vectors of {prefix} are malformed"));
        }
        Ok(Self { rows, dimensions, values })
    }
}

struct Reader {
    source: Source,
    vectors: WordVectors,
    /// Of the next line.
    place: Place,
    /// The number of words, if a header gives it.
    promised: Option<usize>,
    /// The vectors so far, with those that are left out.
    found: usize,
}

impl Reader {
    fn add_lines(&mut self, text: &str) -> Result<()> {
        let first = self.place.line;
        self.place.line += text.lines().count();
        self.check(self.place.line - 1 <= MAX_LINES, "10,000,000 lines")?;
        let mut lines = text.lines().zip(first..).filter(|(line, _)| !line.trim().is_empty()).peekable();
        if let (0, Some(&(line, _))) = (self.vectors.dimensions, lines.peek()) {
            let header = counts_in(line).inspect(|_| _ = lines.next());
            self.promised = header.map(|(words, _)| words);
            let width = || line.split_ascii_whitespace().count().saturating_sub(1);
            self.set_dimensions(header.map_or_else(width, |(_, dimensions)| dimensions))?;
        }
        let (dimensions, name) = (self.vectors.dimensions, &self.place.source);
        let parse = |(line, number)| parse_line(line, dimensions, || Place::new(name.clone(), number));
        let parsed = parallel::map(lines, parse);
        parsed.into_iter().try_for_each(|line| {
            line.map_err(Error::Input).and_then(|(word, values)| self.add(word, &values))
        })
    }

    /// After the header, each word has a space and then its numbers, in four bytes each.
    fn read_binary(&mut self) -> Result<()> {
        let header = self.source.read_lines(0)?;
        self.add_lines(&String::from_utf8_lossy(&header))?;
        let (mut word, mut bytes) = (Vec::new(), vec![0; 4 * self.vectors.dimensions]);
        loop {
            word.clear();
            let mut start = self.source.reader.by_ref().take(MAX_WORD_BYTES as u64 + 1);
            start.read_until(b' ', &mut word).map_err(|cause| self.source.failure(cause))?;
            if word.len() <= 1 && word != b" " && word.trim_ascii().is_empty() {
                return Ok(());
            }
            self.check(word.len() <= MAX_WORD_BYTES, "10,000 bytes in a word")?;
            self.check(self.found < MAX_LINES, "10,000,000 words")?;
            self.source.reader.read_exact(&mut bytes).map_err(|cause| match cause.kind() {
                io::ErrorKind::UnexpectedEof => {
                    self.source.refusal("this binary file of word2vec is cut short")
                }
                _ => self.source.failure(cause),
            })?;
            let values: Vec<f32> = bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect();
            let Some(word) = self.decode_word(word.trim_ascii())? else {
                self.found += 1;
                continue;
            };
            if !values.iter().all(|value| value.is_finite()) {
                return Err(self
                    .source
                    .refusal(format!("the vector of {word:?} holds a number that is not finite")));
            }
            self.add(&word, &values)?;
        }
    }

    /// `None` for a word that word2vec has cut off within a character, and that so matches no label.
    fn decode_word<'a>(&self, bytes: &'a [u8]) -> Result<Option<Cow<'a, str>>> {
        let encoding = self.source.encoding.map_or(UTF_8, |encoding| encoding.0.output_encoding());
        let word = encoding.decode_without_bom_handling_and_without_replacement(bytes);
        let is_cut =
            || encoding == UTF_8 && str::from_utf8(bytes).is_err_and(|error| error.error_len().is_none());
        if word.is_some() || is_cut() {
            return Ok(word);
        }
        let what = format!("word {}, \"{}\",", self.found + 1, bytes.escape_ascii());
        Err(self.source.refusal(Encoding::mismatch(self.source.encoding, &what)))
    }

    fn set_dimensions(&mut self, dimensions: usize) -> Result<()> {
        self.vectors.dimensions = dimensions;
        if dimensions == 0 {
            return Err(self.source.refusal("expected a word and its numbers on each line, between spaces"));
        }
        self.check(dimensions <= MAX_DIMENSIONS, "100,000 numbers for a word")?;
        self.check(self.promised.unwrap_or(0).saturating_mul(dimensions) <= MAX_NUMBERS, "2³⁰ numbers")
    }

    fn add(&mut self, word: &str, values: &[f32]) -> Result<()> {
        self.found += 1;
        self.check(self.found.saturating_mul(values.len()) <= MAX_NUMBERS, "2³⁰ numbers")?;
        self.check(word.len() <= MAX_WORD_BYTES, "10,000 bytes in a word")?;
        let WordVectors { rows, values: all, .. } = &mut self.vectors;
        let length = values.iter().map(|&value| f64::from(value).powi(2)).sum::<f64>().sqrt();
        if length == 0.0 || rows.contains_key(word) {
            return Ok(());
        }
        let more = match self.promised.map(|words| words.saturating_sub(self.found) + 1) {
            _ if all.capacity() - all.len() >= values.len() => 0,
            Some(words @ 2..) => words * values.len(),
            _ => values.len().max(all.len() / 2),
        };
        let for_rows = if rows.len() < rows.capacity() { 0 } else { BYTES_PER_WORD * rows.len() };
        if more + for_rows > 0 {
            // What the next chunk takes while it is parsed must fit too.
            let room =
                memory::reserve(all, more).and_then(|()| memory::check(32 * more.min(CHUNK) + for_rows));
            room.map_err(|shortage| {
                self.source.refusal(format!("reading it {shortage}; keep only the more frequent words"))
            })?;
        }
        rows.insert(word.to_owned(), rows.len());
        all.extend(values.iter().map(|&value| (f64::from(value) / length) as f32));
        Ok(())
    }

    fn check(&self, is_within: bool, limit: &str) -> Result<()> {
        if is_within {
            Ok(())
        } else {
            Err(self.source.refusal(format!("these vectors pass the limit of {limit}")))
        }
    }
}

/// The words and the dimensions, if `line` is word2vec's header.
fn counts_in(line: &str) -> Option<(usize, usize)> {
    let (words, dimensions) = line.trim().split_once([' ', '\t'])?;
    words.parse().ok().zip(dimensions.trim().parse().ok())
}

/// Whether a header is followed by a word and then by bytes that no text has.
fn is_binary(head: &[u8]) -> bool {
    let mut parts = head.splitn(2, |&byte| byte == b'\n');
    let header = parts.next().and_then(|line| counts_in(str::from_utf8(line).ok()?));
    let (Some((_, dimensions)), Some(rest)) = (header, parts.next()) else { return false };
    let first = rest.iter().skip_while(|&&byte| byte != b' ').take(dimensions.saturating_mul(4));
    let in_line = first.clone().take_while(|&&byte| byte != b'\n').filter(|byte| !byte.is_ascii()).count();
    let is_control = |byte: &u8| byte.is_ascii_control() && !byte.is_ascii_whitespace();
    first.clone().any(is_control) || 4 * in_line > first.count()
}

/// The numbers are counted from the right, since some of GloVe's words hold spaces.
fn parse_line(
    line: &str,
    dimensions: usize,
    place: impl Fn() -> Place,
) -> Result<(&str, Vec<f32>), Box<Fault>> {
    let fault = |part: &str, cause: String| Box::new(Locator::new(line, place()).fault_at(part, cause));
    let mut tokens = line.split_ascii_whitespace().rev();
    let numbers: Vec<&str> = tokens.by_ref().take(dimensions).collect();
    let last = tokens.next().filter(|last| tokens.next().is_none() || last.parse::<f32>().is_err());
    let Some(last) = last else {
        let found = line.split_ascii_whitespace().count() - 1;
        return Err(fault(line, format!("expected a word and {dimensions} numbers, and found {found}")));
    };
    let number = |token: &&str| {
        let value = token.parse::<f32>().ok().filter(|value| value.is_finite());
        value.ok_or_else(|| fault(token, "expected a finite number".into()))
    };
    let word_end = last.as_ptr().addr() - line.as_ptr().addr() + last.len();
    let values = numbers.iter().rev().map(number).collect::<Result<_, _>>()?;
    Ok((line[..word_end].trim_ascii_start(), values))
}
