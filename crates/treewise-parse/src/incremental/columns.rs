//! The columns of the table of word-by-word measures, for the command and for Python.

use super::{Cell, MEASURES, Measure, Parser, WordRow};

/// `length` keeps its place among the columns, so further measures come after it.
const MEASURES_BEFORE_LENGTH: usize = 10;

/// A column, and how to get its cell from a [`WordRow`].
pub struct Column {
    pub name: &'static str,
    /// What it means, and how the tokens of a word combine.
    pub help: String,
    /// `None` where a study file's row without words has no value.
    pub cell: Box<CellOf>,
}

type CellOf = dyn Fn(&WordRow) -> Option<Cell> + Sync;

impl Column {
    /// The columns of a parser's rows, in order.
    pub fn of_parser(parser: &Parser) -> Vec<Self> {
        Self::all(parser.language_model.is_some())
    }

    /// All the columns, with or without those of a language model.
    pub fn all(has_language_model: bool) -> Vec<Self> {
        let mut columns = vec![
            Self::new("sentence", "The sentence's number, from 1.", |row| Some(Cell::Count(row.sentence))),
            Self::new("position", "The word's place in its sentence, from 1.", |row| {
                row.measures.map(|_| Cell::Count(row.position))
            }),
            Self::new("word", "The word as written.", |row| Some(Cell::Text(row.word.clone()))),
        ];
        let length = Self::new("length", "The word's characters, with its punctuation.", |row| {
            row.measures.map(|_| Cell::Count(row.length()))
        });
        let (before, after) = MEASURES.split_at(MEASURES_BEFORE_LENGTH);
        columns.extend(before.iter().map(Self::of).chain([length]).chain(after.iter().map(Self::of)));
        if has_language_model {
            let help =
                "With --lm: -log2 of the word's probability under the language model. Over a region: sum.";
            columns.push(Self::new("lm_surprisal", help, |row| row.lm.map(|lm| Cell::Real(lm.surprisal))));
            let help = "With --lm: the entropy of the word's first piece before it is read, in bits. Over a region: first.";
            columns.push(Self::new("lm_entropy", help, |row| row.lm.map(|lm| Cell::Real(lm.entropy))));
        }
        columns
    }

    fn new(name: &'static str, help: &str, cell: impl Fn(&WordRow) -> Option<Cell> + Sync + 'static) -> Self {
        Self { name, help: help.into(), cell: Box::new(cell) }
    }

    fn of(&Measure { name, about, over_tokens, cell, .. }: &Measure) -> Self {
        Self::new(name, &format!("{about} Over tokens: {over_tokens}."), move |row| {
            row.measures.as_ref().map(cell)
        })
    }
}
