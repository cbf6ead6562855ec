//! Text to be read word by word: lines, paragraphs, or the rows of a study file.

use std::ops::Range;

use super::input::{ToInput, read_each};
use super::{Loaded, is_blank, read_lines};
use crate::{Error, Result};

/// A line of text, or a row of a study file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Stimulus {
    pub text: String,
    /// Whether it goes on with the item of the row before it.
    pub continues: bool,
    /// A cell for each of [`Stimuli::columns`].
    pub cells: Vec<String>,
}

/// Rows of text. An *item* is a row with those that continue it; no sentence runs past its end.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Stimuli {
    /// The rows, in the order of the input.
    pub rows: Vec<Stimulus>,
    /// The names of a study file's columns; plain text has none.
    pub columns: Vec<String>,
    /// Files that were left out, and what was guessed.
    pub notes: Vec<String>,
}

impl Stimuli {
    /// Each text is an item.
    pub fn new(texts: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let rows = texts.into_iter().map(|text| Stimulus { text: text.into(), ..Stimulus::default() });
        Self { rows: rows.collect(), ..Self::default() }
    }

    /// Each line of the files is an item, a blank one too.
    pub fn read_lines(paths: &[impl ToInput]) -> Result<Self> {
        let (lines, notes) = read_lines(paths)?;
        Ok(Self { notes, ..Self::new(lines) })
    }

    /// Reads running text, in which an item ends at a blank line and at the end of a file.
    pub fn read_paragraphs(paths: &[impl ToInput]) -> Result<Self> {
        let Loaded { items, notes, .. } = read_each(paths, |file| {
            let lines: Vec<&str> = file.content.lines().collect();
            let paragraphs = lines.split(|line| line.chars().all(is_blank)).filter(|lines| !lines.is_empty());
            Ok(Loaded::new(paragraphs.map(|lines| lines.join(" "))))
        })?;
        Ok(Self { notes, ..Self::new(items) })
    }

    /// Refuses a table in which the rows of several readers have run together in every item.
    #[doc(hidden)]
    pub fn check_repeats(&self) -> Result<()> {
        let start = self.first_repeat().filter(|_| self.item_texts().all(|texts| repeats(&texts)));
        let Some(start) = start else { return Ok(()) };
        Err(Error::Data(format!(
            "every item repeats its rows, as in {start:?}; sort by the column that tells the copies apart, \
             such as the participant, and also group by it"
        )))
    }

    /// The start of the first item that repeats its rows.
    #[doc(hidden)]
    pub fn first_repeat(&self) -> Option<String> {
        let texts = self.item_texts().find(|texts| repeats(texts))?;
        Some(texts[..texts.len().min(8)].join(" "))
    }

    pub(super) fn item_texts(&self) -> impl Iterator<Item = Vec<&str>> {
        self.items().map(|rows| self.rows[rows].iter().map(|row| row.text.as_str()).collect())
    }

    /// The rows of each item.
    #[doc(hidden)]
    pub fn items(&self) -> impl Iterator<Item = Range<usize>> {
        self.rows.chunk_by(|_, next| next.continues).scan(0, |end, rows| {
            *end += rows.len();
            Some(*end - rows.len()..*end)
        })
    }
}

/// Whether several different rows come again as a block, or each comes again at once.
fn repeats(texts: &[&str]) -> bool {
    let runs: Vec<usize> = texts.chunk_by(|text, next| text == next).map(<[_]>::len).collect();
    let is_block = |length: usize| {
        texts.len().is_multiple_of(length) && texts[length..] == texts[..texts.len() - length]
    };
    runs.len() > 1 && (runs.iter().all(|&run| run > 1) || (2..=texts.len() / 2).any(is_block))
}
