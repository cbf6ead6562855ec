//! Signs that the rows of several conditions or readers have run together in one item, or lie out of order.

use rustc_hash::FxHashMap;

use super::{Rows, Study};
use crate::{Fault, Result};

pub(super) const REGIONS: &str = "region segment chunk roi";
const POSITIONS: &str = "position pos zone word wordpos wordposition token ia";
const TELL_APART: &str =
    "give --item (in Python, item=) another column that tells the conditions or readers apart";

impl Study<'_> {
    pub(super) fn check(self, items: &[Rows], keys: &[usize]) -> Result<()> {
        self.check_order(items, keys)?;
        for column in self.other_columns() {
            if let Some(row) = self.restart(items, column) {
                let name = self.name(column);
                let cause = format!(
                    "{name:?} starts again within an item, whose rows would be one text; {TELL_APART}"
                );
                return Err(self.doubt(row, cause));
            }
        }
        self.check_repeats(items)
    }

    fn texts(self, rows: Rows) -> Vec<String> {
        rows.map(|row| self.text(row).to_owned()).collect()
    }

    /// An item may come again, as it does for each reader. With other words it is more likely a table in the wrong
    /// order, whose scraps would each be read as a sentence.
    fn check_order(self, items: &[Rows], keys: &[usize]) -> Result<()> {
        let mut seen = FxHashMap::default();
        for rows in items {
            let key = self.cells(rows.start, keys);
            let first = seen.entry(key.clone()).or_insert(rows);
            if self.texts((*first).clone()) != self.texts(rows.clone()) {
                let cause = format!(
                    "the item {:?} began at {} with other words; keep an item's rows together and in order, or also \
                     group by the column that tells the two apart",
                    key.join(", "),
                    (self.place)(first.start)
                );
                return Err(Fault::at((self.place)(rows.start), cause).into());
            }
        }
        Ok(())
    }

    /// The parts of an item, of which each starts where `column` returns to its first value.
    fn rounds(self, item: &Rows, column: usize) -> Vec<Rows> {
        let first = self.cell(item.start, column);
        self.runs(item.clone(), |row| self.cell(row, column) == first && self.cell(row - 1, column) != first)
    }

    /// The values of `column`, without those that repeat the one before.
    fn values(self, rows: &Rows, column: usize) -> Vec<String> {
        let mut values: Vec<String> = rows.clone().map(|row| self.cell(row, column).to_owned()).collect();
        values.dedup();
        values
    }

    fn counts_up(self, rows: &Rows, column: usize) -> bool {
        let numbers: Option<Vec<i64>> =
            self.values(rows, column).iter().map(|value| value.parse().ok()).collect();
        numbers.is_some_and(|numbers| numbers.len() > 1 && numbers.is_sorted())
    }

    /// The first row at which a column of regions or positions starts again.
    fn restart(self, items: &[Rows], column: usize) -> Option<usize> {
        let rounds: Vec<Vec<Rows>> = items.iter().map(|item| self.rounds(item, column)).collect();
        let mut pairs = rounds.iter().flat_map(|rounds| rounds.windows(2));
        if self.is_called(column, REGIONS) {
            // One label, such as "other", may stand both before and after the critical region.
            let is_alike = |pair: &&[Rows]| {
                self.values(&pair[0], column).get(1) == self.values(&pair[1], column).get(1)
                    || pair.iter().all(|rows| self.counts_up(rows, column))
            };
            return pairs.find(is_alike).map(|pair| pair[1].start);
        }
        // Words may be counted in each sentence or line, and a length or a flag also rises and falls.
        let restarts: Vec<usize> =
            pairs.filter(|pair| !self.has_stopped(pair[0].clone())).map(|pair| pair[1].start).collect();
        let opens = |&row: &usize| self.text(row).starts_with(char::is_uppercase);
        let is_counter = |rows: &Rows| {
            let values = self.values(rows, column);
            let is_unbroken = values
                .iter()
                .zip(usize::from(values[0] != "0")..)
                .all(|(value, count)| value.parse() == Ok(count));
            self.counts_up(rows, column)
                && (self.is_called(column, POSITIONS) || (is_unbroken && values.len() == rows.len()))
        };
        let counts = || rounds.iter().filter(|rounds| rounds.len() > 1).flatten().all(is_counter);
        let is_sign = || self.is_called(column, POSITIONS) || restarts.iter().all(opens);
        restarts.first().copied().filter(|_| is_sign() && counts())
    }

    fn check_repeats(self, items: &[Rows]) -> Result<()> {
        let is_numbered = |rows: &Rows| {
            let numbers = |column| self.is_called(column, POSITIONS) || self.is_called(column, REGIONS);
            let is_new = |column| self.values(rows, column).len() == rows.len();
            self.other_columns()
                .any(|column| numbers(column) && self.counts_up(rows, column) && is_new(column))
        };
        let repeating =
            items.iter().filter(|rows| repeats(&self.texts((*rows).clone())) && !is_numbered(rows));
        let repeating: Vec<&Rows> = repeating.collect();
        // Among other items, one may say a whole sentence twice.
        let is_doubtful = |rows: &&&Rows| {
            let is_doubled = self.text(rows.start) == self.text(rows.start + 1);
            repeating.len() == items.len() || is_doubled || !self.has_stopped((**rows).clone())
        };
        let Some(&rows) = repeating.iter().find(is_doubtful) else { return Ok(()) };
        let start = self.texts(rows.start..rows.end.min(rows.start + 8)).join(" ");
        let cause = format!(
            "this item repeats its rows, as in {start:?}; keep each reader's rows together and {TELL_APART}, or, \
             if the text is meant so, number the rows in a column called position"
        );
        Err(self.doubt(rows.start, cause))
    }
}

/// Whether several different rows come again as a block, or each comes again at once.
fn repeats(texts: &[String]) -> bool {
    let runs: Vec<usize> = texts.chunk_by(|text, next| text == next).map(<[_]>::len).collect();
    let is_block = |length: usize| {
        texts.len().is_multiple_of(length) && texts[length..] == texts[..texts.len() - length]
    };
    runs.len() > 1 && (runs.iter().all(|&run| run > 1) || (2..=texts.len() / 2).any(is_block))
}
