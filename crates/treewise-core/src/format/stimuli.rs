//! Text to be read word by word: lines, paragraphs, or the rows of a study file.

use std::ops::Range;

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::input::{ToInput, read_each};
use super::study::{StudyRow, study_rows};
use super::{Loaded, is_blank, read_lines};
use crate::{Error, Fault, Result};

/// A line of text, or a row of a study file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stimulus {
    /// Its words.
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
        let Loaded { items, notes, .. } = read_each(paths, |text, _| {
            let lines: Vec<&str> = text.lines().collect();
            let paragraphs = lines.split(|line| line.chars().all(is_blank)).filter(|lines| !lines.is_empty());
            Ok(Loaded::new(paragraphs.map(|lines| lines.join(" "))))
        })?;
        Ok(Self { notes, ..Self::new(items) })
    }

    /// Reads CSV, TSV or JSON Lines with the text in `column`. Neighbouring rows that agree in all
    /// `item_columns` make one item; without such columns each row is one.
    pub fn read_study(
        paths: &[impl ToInput],
        column: &str,
        item_columns: &[impl AsRef<str>],
    ) -> Result<Self> {
        let items: Vec<&str> = item_columns.iter().map(AsRef::as_ref).collect();
        let Loaded { items: files, notes, .. } = read_each(paths, |text, name| {
            let mut notes = Vec::new();
            let (names, rows) = study_rows(text, name, column, &items, &mut notes)?;
            check_items(&rows)?;
            Ok(Loaded { notes, ..Loaded::new([(names, rows)]) })
        })?;
        let columns: IndexSet<String> = files.iter().flat_map(|(names, ..)| names).cloned().collect();
        let mut whole = Self { rows: Vec::new(), columns: columns.iter().cloned().collect(), notes };
        for (names, rows) in files {
            let sources: Vec<_> =
                columns.iter().map(|name| names.iter().position(|found| found == name)).collect();
            for (index, row) in rows.iter().enumerate() {
                let cell = |source: &Option<usize>| source.and_then(|column| row.cells.get(column)).cloned();
                whole.rows.push(Stimulus {
                    text: row.text.clone(),
                    continues: index > 0 && same_item(&rows[index - 1], row),
                    cells: sources.iter().map(|source| cell(source).unwrap_or_default()).collect(),
                });
            }
        }
        whole.check_repeats().map(|()| whole)
    }

    /// Refuses a table in which the rows of several readers have run together in every item.
    pub fn check_repeats(&self) -> Result<()> {
        match self.first_repeat().filter(|_| self.item_texts().all(|texts| repeats(&texts))) {
            Some(start) => Err(Error::Data(format!(
                "every item repeats its rows, as in {start:?}; sort by the column that tells the copies apart, \
                 such as the participant, and also group by it"
            ))),
            None => Ok(()),
        }
    }

    /// The start of the first item that repeats its rows.
    pub fn first_repeat(&self) -> Option<String> {
        let texts = self.item_texts().find(|texts| repeats(texts))?;
        Some(texts[..texts.len().min(8)].join(" "))
    }

    fn item_texts(&self) -> impl Iterator<Item = Vec<&str>> {
        self.items().map(|rows| self.rows[rows].iter().map(|row| row.text.as_str()).collect())
    }

    /// The rows of each item.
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

fn same_item(row: &StudyRow, next: &StudyRow) -> bool {
    !row.item.is_empty() && row.item == next.item
}

/// An item may come again, as it does for each reader. With other words it is more likely a table
/// in the wrong order, whose scraps would each be read as a sentence.
fn check_items(rows: &[StudyRow]) -> Result<()> {
    let mut seen = FxHashMap::default();
    for item in rows.chunk_by(same_item).filter(|item| !item[0].item.is_empty()) {
        let first: &[StudyRow] = seen.entry(&item[0].item).or_insert(item);
        if !first.iter().map(|row| &row.text).eq(item.iter().map(|row| &row.text)) {
            let cause = format!(
                "the item {:?} began on line {} with other words; keep an item's rows together and in \
                 order, or also group by the column that tells the two apart",
                item[0].item.join(", "),
                first[0].place.line
            );
            return Err(Fault::at(item[0].place.clone(), cause).into());
        }
    }
    Ok(())
}
