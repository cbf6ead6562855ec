//! The items of a study that names no columns for them.

use super::checks::REGIONS;
use super::{Rows, Study};
use crate::Result;

/// The columns that change from one reading of an item to the next.
const KEYS: &str = "item sentence sent stimulus stim trial story text passage paragraph doc document \
    condition cond subject subj participant reader worker";

impl Study<'_> {
    /// The columns that put rows of one word together, which may be none; `None` if each row is an item.
    pub(super) fn inferred_keys(self) -> Result<Option<Vec<usize>>> {
        let texts: Vec<&str> =
            (0..self.len()).map(|row| self.text(row)).filter(|text| !text.is_empty()).collect();
        let single = texts.iter().filter(|text| !text.contains(char::is_whitespace)).count();
        let is_filled = |&column: &usize| (0..self.len()).all(|row| !self.cell(row, column).is_empty());
        let named: Vec<usize> =
            self.other_columns().filter(|&column| self.is_called(column, KEYS)).filter(is_filled).collect();
        if 5 * single < 4 * texts.len() {
            return if self.has_regions(&self.items(&named)) {
                Err(self.ambiguity("region", &named))
            } else {
                Ok(None)
            };
        }
        // A column that is new in every row counts the words, if those make sentences, and otherwise lists them.
        let keys: Vec<usize> =
            named.iter().copied().filter(|&key| self.items(&[key]).len() < self.len()).collect();
        let has_stops = (0..self.len()).any(|row| self.has_stopped(row..row + 1));
        if !(1..self.len()).any(|row| self.may_go_on(row))
            || (!has_stops && self.items(&named).len() == self.len())
        {
            return Ok(None);
        }
        let items = self.items(&keys);
        let is_clear = match has_stops {
            true => {
                items.iter().all(|rows| self.has_stopped(rows.clone()))
                    && !(keys.is_empty() && self.has_blocks())
            }
            false => !keys.is_empty() && items.iter().all(|rows| rows.len() > 1),
        };
        if is_clear { Ok(Some(keys)) } else { Err(self.ambiguity("word", &keys)) }
    }

    /// Whether the row may go on with the sentence of the one before: that has no stop, and this no lone capital.
    fn may_go_on(self, row: usize) -> bool {
        let mut letters = self.text(row).chars();
        let goes_on = letters.next().is_some_and(|first| {
            first.is_alphabetic() && (!first.is_uppercase() || letters.next().is_some_and(char::is_uppercase))
        });
        goes_on && !self.has_stopped(row - 1..row)
    }

    /// Whether most items start with a capital, and most of their later rows go on with their sentence.
    fn has_regions(self, items: &[Rows]) -> bool {
        let is_named = self.other_columns().any(|column| self.is_called(column, REGIONS));
        let goes_on = |&row: &usize| {
            !self.has_stopped(row - 1..row) && (is_named || self.text(row).starts_with(char::is_lowercase))
        };
        let later = || items.iter().flat_map(|rows| rows.clone().skip(1));
        let capitals =
            items.iter().filter(|rows| is_named || self.text(rows.start).starts_with(char::is_uppercase));
        2 * later().filter(goes_on).count() > later().count() && 2 * capitals.count() > items.len()
    }

    /// Whether some column stays the same for several rows at a time, and changes where no stop is.
    fn has_blocks(self) -> bool {
        self.other_columns().any(|column| {
            let blocks = self.items(&[column]);
            blocks.iter().all(|rows| rows.len() > 1)
                && blocks.iter().any(|rows| !self.has_stopped(rows.clone()))
        })
    }

    fn listed(self, keys: &[usize]) -> String {
        Vec::from_iter(keys.iter().map(|&key| self.name(key))).join(",")
    }

    fn ambiguity(self, unit: &str, keys: &[usize]) -> crate::Error {
        let example =
            if keys.is_empty() { String::new() } else { format!(", such as --item {}", self.listed(keys)) };
        let cause = format!(
            "each row seems to hold one {unit}, which may be read after those before it or alone; name the columns \
             that are the same throughout an item with --item{example} (in Python, item=), or give --item {} to \
             read each row alone",
            self.name(self.text_column)
        );
        self.doubt(0, cause)
    }

    pub(super) fn note(self, keys: &[usize]) -> String {
        let reading = if keys.is_empty() {
            "running text".into()
        } else {
            format!("if --item {} were given", self.listed(keys))
        };
        format!("each row holds one word, so the rows are read as {reading}")
    }
}
