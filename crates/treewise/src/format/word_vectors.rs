//! Word vectors in the text formats of word2vec and GloVe.

use std::path::Path;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::container::{Container, Damage};
use super::locate::Locator;
use super::read_text;
use crate::example::{WORD_PREFIX, bare_word};
use crate::{Error, Fault, Place, Result};

/// A direction for each word, for the smoothed partial tree kernel.
#[derive(Clone, PartialEq)]
pub struct WordVectors {
    rows: FxHashMap<String, usize>,
    dimensions: usize,
    /// A row of length 1 for each word.
    values: Vec<f32>,
}

impl std::fmt::Debug for WordVectors {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{} word vectors of {} dimensions", self.rows.len(), self.dimensions)
    }
}

impl WordVectors {
    /// Reads a file with a word and its numbers on each line, after word2vec's header or none.
    pub fn read(path: &Path) -> Result<Self> {
        let text = read_text(path)?;
        Self::parse(&text.content, &text.name)
    }

    /// Reads the vectors in `text`, which faults call `name`. Of two for one word, the first counts.
    pub fn parse(text: &str, name: &str) -> Result<Self> {
        let mut lines: Vec<(&str, usize)> =
            text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty()).collect();
        let width =
            |index: usize| lines.get(index).map_or(0, |(line, _)| line.split_ascii_whitespace().count());
        let header = lines.first().and_then(|(line, _)| {
            line.split_ascii_whitespace().map(|token| token.parse().ok()).collect::<Option<Vec<usize>>>()
        });
        let dimensions = match header.as_deref() {
            Some(&[words, dimensions]) if dimensions > 1 || words + 1 == lines.len() => {
                lines.remove(0);
                if words != lines.len() {
                    let cause = format!("its header promises {words} words, and it holds {}", lines.len());
                    return Err(Error::file(Path::new(name), cause));
                }
                dimensions
            }
            _ => width(0).saturating_sub(1),
        };
        if dimensions == 0 || lines.is_empty() {
            return Err(Error::file(Path::new(name), "expected a word and its numbers on each line"));
        }
        let parsed: Vec<_> = lines
            .par_iter()
            .map(|&(line, number)| parse_line(line, dimensions, || Place::new(name, number)))
            .collect();
        let mut vectors = Self { rows: FxHashMap::default(), dimensions, values: Vec::new() };
        for line in parsed {
            let (word, values) = line?;
            let length = values.iter().map(|&value| f64::from(value).powi(2)).sum::<f64>().sqrt();
            if length > 0.0 && !vectors.rows.contains_key(word) {
                vectors.rows.insert(word.to_owned(), vectors.rows.len());
                vectors.values.extend(values.iter().map(|&value| (f64::from(value) / length) as f32));
            }
        }
        Ok(vectors)
    }

    pub(crate) fn dimensions(&self) -> usize {
        self.dimensions
    }

    /// For `LEX##Dog::n`, the vector of the first that has one: `Dog::n`, `Dog` or `dog`.
    pub(crate) fn of(&self, label: &str) -> Option<&[f32]> {
        let (typed, bare) = (label.strip_prefix(WORD_PREFIX).unwrap_or(label), bare_word(label));
        let row = self
            .rows
            .get(typed)
            .or_else(|| self.rows.get(bare))
            .or_else(|| self.rows.get(&bare.to_lowercase()))?;
        Some(&self.values[row * self.dimensions..][..self.dimensions])
    }

    pub(crate) fn bytes(&self) -> usize {
        4 * self.values.len() + 100 * self.rows.len()
    }

    pub(crate) fn store(&self, container: &mut Container, prefix: &str) {
        let mut words = vec![""; self.rows.len()];
        self.rows.iter().for_each(|(word, &row)| words[row] = word);
        container.put_json(&format!("{prefix}.words"), &words);
        container.put_tensor(&format!("{prefix}.values"), &[words.len(), self.dimensions], &self.values);
    }

    pub(crate) fn restore(container: &Container, prefix: &str) -> std::result::Result<Self, Damage> {
        let words: Vec<String> = container.json(&format!("{prefix}.words"))?;
        let values: Vec<f32> = container.tensor(&format!("{prefix}.values"))?;
        let dimensions = values.len() / words.len().max(1);
        if dimensions * words.len() != values.len() || !values.iter().all(|value| value.abs() <= 1.0) {
            return Err(format!("the word vectors of {prefix} are malformed"));
        }
        Ok(Self { rows: words.into_iter().zip(0..).collect(), dimensions, values })
    }
}

/// The numbers are counted from the right, since some of GloVe's words hold spaces.
fn parse_line(
    line: &str,
    dimensions: usize,
    place: impl Fn() -> Place,
) -> std::result::Result<(&str, Vec<f32>), Fault> {
    let fault = |part: &str, cause: String| Locator::new(line, place()).fault_at(part, cause);
    let tokens: Vec<&str> = line.split_ascii_whitespace().collect();
    let (word, numbers) = tokens.split_at(tokens.len().saturating_sub(dimensions));
    let Some(last) = word.last().filter(|last| word.len() == 1 || last.parse::<f32>().is_err()) else {
        return Err(fault(
            line,
            format!("expected a word and {dimensions} numbers, and found {}", tokens.len() - 1),
        ));
    };
    let number = |token: &&str| {
        let value = token.parse::<f32>().ok().filter(|value| value.is_finite());
        value.ok_or_else(|| fault(token, "expected a finite number".into()))
    };
    let word_end = last.as_ptr().addr() - line.as_ptr().addr() + last.len();
    Ok((
        line[..word_end].trim_ascii_start(),
        numbers.iter().map(number).collect::<std::result::Result<_, _>>()?,
    ))
}
