//! Word vectors, and the one that a node's label stands for.

mod lines;
mod read;

use rustc_hash::FxHashMap;

use super::container::{Container, Damage};
use crate::example::{WORD_PREFIX, bare_word};
use crate::tree::composed;

/// A unit vector for each word, for the smoothed partial tree kernel.
#[derive(Clone, Default, PartialEq)]
pub struct WordVectors {
    rows: FxHashMap<String, usize>,
    /// The first row by a word's lower case, and by `dog::` for `dog::n`. Empty in a model of format version 1.
    loose: FxHashMap<String, usize>,
    dimensions: usize,
    values: Vec<f32>,
}

crate::opaque_debug!(WordVectors);

impl WordVectors {
    pub fn dimensions(&self) -> usize {
        self.dimensions
    }

    /// For `LEX##Dog::n`, the vector of the first that has one: `Dog::n`, `Dog`, `dog`, or either with other
    /// capitals. Lemmas are in lower case, and the words of many vectors are not. A word without a tag also
    /// finds that of `dog::n`.
    pub fn of(&self, label: &str) -> Option<&[f32]> {
        // A model of format version 1 holds its words as they were written.
        let row = self
            .row_of(&composed(label))
            .or_else(|| self.row_of(Some(label).filter(|label| !label.is_ascii())?))?;
        Some(&self.values[row * self.dimensions..][..self.dimensions])
    }

    fn row_of(&self, label: &str) -> Option<usize> {
        let (typed, bare) = (label.strip_prefix(WORD_PREFIX).unwrap_or(label), bare_word(label));
        let loosely = || {
            let (typed, bare) = (typed.to_lowercase(), bare.to_lowercase());
            let with_any_tag = || self.loose.get(&format!("{typed}::"));
            self.rows
                .get(&bare)
                .or_else(|| self.loose.get(&typed))
                .or_else(|| self.loose.get(&bare))
                .or_else(with_any_tag)
        };
        self.rows.get(typed).or_else(|| self.rows.get(bare)).or_else(loosely).copied()
    }

    fn with_loose_forms(mut self) -> Self {
        for (word, &row) in &self.rows {
            let lower = word.contains(char::is_uppercase).then(|| word.to_lowercase());
            let untagged = word.rsplit_once("::").map(|(word, _)| word.to_lowercase() + "::");
            for form in lower.into_iter().chain(untagged) {
                self.loose.entry(form).and_modify(|first| *first = row.min(*first)).or_insert(row);
            }
        }
        self
    }

    pub fn bytes(&self) -> usize {
        4 * self.values.len() + 100 * (self.rows.len() + self.loose.len())
    }

    pub fn store(&self, container: &mut Container, prefix: &str) {
        let mut words = vec![""; self.rows.len()];
        self.rows.iter().for_each(|(word, &row)| words[row] = word);
        container.put_json(&format!("{prefix}.words"), &words);
        container.put_tensor(&format!("{prefix}.values"), &[words.len(), self.dimensions], &self.values);
        if !self.loose.is_empty() {
            container.put_field(&format!("{prefix}.loose"), &true);
            container.require_version(2);
        }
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
        let vectors = Self { rows, dimensions, values, ..Self::default() };
        let is_loose = container.field(&format!("{prefix}.loose")) == Ok(true);
        Ok(if is_loose { vectors.with_loose_forms() } else { vectors })
    }
}
