//! Text to be read word by word: lines, paragraphs, or the rows of a study file.

use std::ops::Range;

use super::input::{ToInput, read_each_text};
use super::markup::MarkupCheck;
use super::{Loaded, is_blank};
use crate::Result;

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

    /// Each line of the files is an item, a blank one too. Trees and tables are refused, as by
    /// [`TextStream`](super::TextStream).
    pub fn read_lines(paths: &[impl ToInput]) -> Result<Self> {
        Self::read(paths, |text| text.lines().map(|line| line.trim_matches(is_blank).into()).collect())
    }

    /// Reads running text, in which an item ends at a blank line and at the end of a file.
    pub fn read_paragraphs(paths: &[impl ToInput]) -> Result<Self> {
        Self::read(paths, |text| {
            let lines: Vec<&str> = text.lines().collect();
            let paragraphs = lines.split(|line| line.chars().all(is_blank)).filter(|lines| !lines.is_empty());
            paragraphs.map(|lines| lines.join("\n")).collect()
        })
    }

    fn read(paths: &[impl ToInput], items_in: fn(&str) -> Vec<String>) -> Result<Self> {
        let Loaded { items, notes, .. } = read_each_text(paths, |file| {
            MarkupCheck::of_text(file).map(|()| Loaded::new(items_in(&file.content)))
        })?;
        Ok(Self { notes, ..Self::new(items) })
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
