//! The k best parses of each sentence, as several parsers write them.

use std::io::{self, Write};
use std::path::Path;

use layouts::{RawList, is_failure, raw_lists};

use super::brackets::Scanner;
use super::input::read_one;
use super::{OnMalformed, Text, ToInput};
use crate::tree::Tree;
use crate::{Error, Fault, Place, Result, parallel};

mod layouts;

/// The one parse that is listed for a blank line.
const NO_WORDS: &str = "(TOP)";

/// A parse, and what its parser makes of it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ScoredTree {
    /// The parse.
    pub tree: Tree,
    /// Higher is better: usually a log probability, to any base.
    pub score: f64,
}

impl ScoredTree {
    /// A tree with its score.
    pub fn new(tree: Tree, score: f64) -> Self {
        Self { tree, score }
    }
}

/// A list of parses for each sentence, with the parser's own choice first.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct KBestLists {
    /// The lists, in the order of the sentences.
    pub lists: Vec<Vec<ScoredTree>>,
    /// Where each list starts, if they were read from text.
    pub places: Vec<Place>,
    /// The malformed and missing lists. Each stays as an empty one, so that the later ones keep their
    /// numbers. So does, with a note, the list of a sentence that the parser failed on.
    pub skipped: Vec<Fault>,
    /// What their user should know about the file.
    pub notes: Vec<String>,
}

impl From<Vec<Vec<ScoredTree>>> for KBestLists {
    fn from(lists: Vec<Vec<ScoredTree>>) -> Self {
        Self { lists, ..Self::default() }
    }
}

impl KBestLists {
    /// Reads a file, or standard input for `-`; plain, gzip or zstd. It may hold the table that
    /// [`write`](Self::write) writes, or the output of the BLLIP (Charniak), Berkeley or Roark parser.
    pub fn read(path: impl ToInput, on_malformed: OnMalformed) -> Result<Self> {
        read_one(&path.to_input(), |text| Self::of_text(text, on_malformed), |lists| &mut lists.skipped)
    }

    /// Reads the lists in `text`, which faults call `name`.
    pub fn parse(text: &str, name: &str, on_malformed: OnMalformed) -> Result<Self> {
        Self::of_text(&Text::new(text, name), on_malformed)
    }

    fn of_text(file: &Text, on_malformed: OnMalformed) -> Result<Self> {
        let raw_lists = raw_lists(file)?;
        if raw_lists.is_empty() {
            return Err(Error::file(Path::new(&*file.name), "holds no lists of parses"));
        }
        let lists = parallel::map(raw_lists.iter().zip(1..), |(raw, sentence)| list_of(raw, sentence));
        let mut whole = Self::default();
        for (list, raw) in lists.into_iter().zip(raw_lists) {
            if list.as_ref().is_ok_and(Vec::is_empty) && !raw.has_no_words() {
                whole.notes.push(format!(
                    "{}: the parser found no parse of sentence {}",
                    raw.place,
                    whole.lists.len() + 1
                ));
            }
            let list = on_malformed.sift([list], &mut whole.skipped)?.pop().unwrap_or_default();
            if raw.is_unnumbered && whole.lists.last().is_some_and(|before| continues(before, &list)) {
                let cause = "these parses go on with the list above; remove the blank line that splits it";
                return Err(Fault::at(raw.place, cause).into());
            }
            whole.lists.push(list);
            whole.places.push(raw.place);
        }
        Ok(whole)
    }

    /// Writes a table with the columns `sentence`, `rank`, `log_probability` and `tree`.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        out.write_all(Self::header().as_bytes())?;
        for (list, sentence) in self.lists.iter().zip(1..) {
            write!(out, "{}", Self::rows(sentence, list.iter().map(|parse| (&parse.tree, parse.score))))?;
        }
        Ok(())
    }

    /// The first line of that table.
    #[doc(hidden)]
    pub fn header() -> String {
        layouts::COLUMNS.join("\t") + "\n"
    }

    /// Its lines for one sentence. An empty list has one too, so that it is not taken for a lost one.
    #[doc(hidden)]
    pub fn rows<'a>(sentence: usize, parses: impl Iterator<Item = (&'a Tree, f64)>) -> String {
        Self::each_row(sentence, parses).collect()
    }

    /// The same, a line at a time.
    #[doc(hidden)]
    pub fn each_row<'a>(
        sentence: usize,
        parses: impl Iterator<Item = (&'a Tree, f64)>,
    ) -> impl Iterator<Item = String> {
        let row = move |((tree, score), rank): (_, usize)| format!("{sentence}\t{rank}\t{score}\t{tree}\n");
        let mut rows = parses.zip(1..).map(row);
        let first = rows.next().unwrap_or_else(|| format!("{sentence}\t1\t0\t{NO_WORDS}\n"));
        [first].into_iter().chain(rows)
    }

    /// An error about the list at `index`, at its place if it has one.
    #[doc(hidden)]
    pub fn error(&self, index: usize, cause: impl std::fmt::Display) -> Error {
        let cause = format!("sentence {}: {cause}", index + 1);
        match self.places.get(index) {
            Some(place) => Fault::at(place.clone(), cause).into(),
            None => Error::Data(cause),
        }
    }
}

impl RawList<'_> {
    fn has_no_words(&self) -> bool {
        matches!(&self.rows[..], [only] if only.tree == NO_WORDS)
    }
}

fn list_of(raw: &RawList<'_>, sentence: usize) -> Result<Vec<ScoredTree>, Fault> {
    let mut list: Vec<ScoredTree> = Vec::new();
    if raw.is_missing {
        return Err(Fault::at(raw.place.clone(), format!("there is no parse of sentence {sentence}")));
    }
    if raw.has_no_words() {
        return Ok(list);
    }
    for row in raw.rows.iter().filter(|row| !is_failure(&row.tree)) {
        let refuse = |cause: String| Fault::at(row.place.clone(), cause);
        let mut trees = Scanner::new(&row.tree, row.place.clone());
        let tree = trees.next().ok_or_else(|| refuse("a tree is missing here".into()))??.tree;
        if trees.next().transpose()?.is_some() {
            return Err(refuse("this line holds more than one tree".into()));
        }
        // A comment may follow the empty brackets of a failure.
        if tree.nodes().all(|node| node.label().as_str().is_empty()) {
            continue;
        }
        if list.first().is_some_and(|first| !first.tree.leaves().eq(tree.leaves())) {
            return Err(refuse(format!("this parse has other words than the first of sentence {sentence}")));
        }
        list.push(ScoredTree { tree, score: row.score });
    }
    Ok(list)
}

/// Whether `list` is the rest of `before`. For a sentence that comes twice, it would start anew.
fn continues(before: &[ScoredTree], list: &[ScoredTree]) -> bool {
    let (Some(best), Some(worst), Some(next)) = (before.first(), before.last(), list.first()) else {
        return false;
    };
    next != best && next.score <= worst.score && next.tree.leaves().eq(best.tree.leaves())
}
