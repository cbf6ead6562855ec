//! Reading the files of word2vec, GloVe, fastText and KeLP.

use std::borrow::Cow;
use std::io::{self, BufRead, Read};

use encoding_rs::UTF_8;

use super::WordVectors;
use super::lines::{blank_cut_words, counts_in, is_binary, is_cut, kelp_parts, parse_line, width_of};
use crate::format::input::{Encoding, Source, ToInput, decode};
use crate::tree::composed;
use crate::{Error, Place, Result, memory, parallel};

/// The text of vectors is larger than that of any other file, so it is read so many bytes at a time.
const CHUNK: usize = 8 << 20;
/// What the table of words takes for each one when it doubles.
const BYTES_PER_WORD: usize = 112;
const MAX_LINES: usize = 10_000_000;
const MAX_DIMENSIONS: usize = 100_000;
const MAX_NUMBERS: usize = 1 << 30;
const MAX_WORD_BYTES: usize = 10_000;

impl WordVectors {
    /// Reads a file with a word and its numbers on each line, after word2vec's header or none; or
    /// word2vec's binary format, or KeLP's word space. Of two vectors for one word, the first counts.
    pub fn read(path: impl ToInput) -> Result<Self> {
        let source = Source::open(&path.to_input())?;
        let place = Place::new(source.name.clone(), 1);
        let mut reader = Reader { source, vectors: Self::default(), place, promised: None, found: 0 };
        if is_binary(&reader.source.head) {
            reader.read_binary()?;
        }
        if reader.source.encoding.is_none_or(|encoding| encoding.0 == UTF_8) {
            reader.read_utf_8()?;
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
            _ => Ok(reader.vectors.with_loose_forms()),
        }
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
    /// word2vec cuts a long word off, even within a character. A last letter in Latin-1 looks the same, so such a
    /// word is left out only if the file has whole characters of UTF-8 too.
    fn read_utf_8(&mut self) -> Result<()> {
        let (encoding, mut first_cut) = (self.source.encoding, None);
        let mut is_utf_8 = encoding.is_some();
        loop {
            let mut bytes = self.source.read_lines(CHUNK)?;
            if bytes.is_empty() {
                return first_cut.filter(|_| !is_utf_8).map_or(Ok(()), Err);
            }
            is_utf_8 =
                is_utf_8 || (!bytes.is_ascii() && bytes.utf8_chunks().any(|chunk| !chunk.valid().is_ascii()));
            if str::from_utf8(&bytes).is_err() {
                first_cut = first_cut.or_else(|| decode(bytes.clone(), encoding, &self.place).err());
                blank_cut_words(&mut bytes);
            }
            match decode(bytes, encoding, &self.place) {
                Ok(lines) => self.add_lines(&lines)?,
                Err(error) => return Err(first_cut.filter(|_| !is_utf_8).unwrap_or(error)),
            }
        }
    }

    fn add_lines(&mut self, text: &str) -> Result<()> {
        let first = self.place.line;
        self.place.line += text.lines().count();
        self.check(self.place.line - 1 <= MAX_LINES, "10,000,000 lines")?;
        let mut lines = text.lines().zip(first..).filter(|(line, _)| !line.trim().is_empty()).peekable();
        if let (0, Some(&(line, _))) = (self.vectors.dimensions, lines.peek()) {
            let header = counts_in(line);
            self.promised = header.map(|(words, _)| words);
            // KeLP passes over a first line without a tab, whatever it says.
            let kelp_line =
                lines.clone().nth(1).filter(|(next, _)| !line.contains('\t') && kelp_parts(next).is_some());
            let width = width_of(kelp_line.map_or(line, |(next, _)| next));
            lines.next_if(|_| header.is_some() || kelp_line.is_some());
            self.set_dimensions(header.map_or(width, |(_, dimensions)| dimensions))?;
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
        if word.is_some() || (encoding == UTF_8 && is_cut(bytes)) {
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
        let word = &*composed(word);
        let WordVectors { rows, values: all, .. } = &mut self.vectors;
        let length = values.iter().map(|&value| f64::from(value).powi(2)).sum::<f64>().sqrt();
        if length == 0.0 || word.is_empty() || rows.contains_key(word) {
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
