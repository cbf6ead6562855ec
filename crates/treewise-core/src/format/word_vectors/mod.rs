//! Word vectors, and the one that a node's label stands for.

mod lines;
mod read;

use rustc_hash::FxHashMap;

use super::container::{Container, Damage};
use crate::example::{WORD_PREFIX, bare_word};

/// A unit vector for each word, for the smoothed partial tree kernel.
#[derive(Clone, Default, PartialEq)]
pub struct WordVectors {
    rows: FxHashMap<String, usize>,
    /// The first row of each word with capitals, by its lower case. Empty in a model of format version 1.
    lowered: FxHashMap<String, usize>,
    dimensions: usize,
    values: Vec<f32>,
}

crate::opaque_debug!(WordVectors);

impl WordVectors {
    pub fn dimensions(&self) -> usize {
        self.dimensions
    }

    /// For `LEX##Dog::n`, the vector of the first that has one: `Dog::n`, `Dog`, `dog`, or either with other
    /// capitals. Lemmas are in lower case, and the words of many vectors are not.
    pub fn of(&self, label: &str) -> Option<&[f32]> {
        let (typed, bare) = (label.strip_prefix(WORD_PREFIX).unwrap_or(label), bare_word(label));
        let row_of = |word: &str| self.rows.get(word);
        let in_any_case = || {
            let (typed, bare) = (typed.to_lowercase(), bare.to_lowercase());
            row_of(&bare).or_else(|| self.lowered.get(&typed)).or_else(|| self.lowered.get(&bare))
        };
        let row = row_of(typed).or_else(|| row_of(bare)).or_else(in_any_case)?;
        Some(&self.values[row * self.dimensions..][..self.dimensions])
    }

    fn in_any_case(mut self) -> Self {
        for (word, &row) in self.rows.iter().filter(|(word, _)| word.contains(char::is_uppercase)) {
            self.lowered
                .entry(word.to_lowercase())
                .and_modify(|first| *first = row.min(*first))
                .or_insert(row);
        }
        self
    }

    pub fn bytes(&self) -> usize {
        4 * self.values.len() + 100 * (self.rows.len() + self.lowered.len())
    }

    pub fn store(&self, container: &mut Container, prefix: &str) {
        let mut words = vec![""; self.rows.len()];
        self.rows.iter().for_each(|(word, &row)| words[row] = word);
        container.put_json(&format!("{prefix}.words"), &words);
        container.put_tensor(&format!("{prefix}.values"), &[words.len(), self.dimensions], &self.values);
        if !self.lowered.is_empty() {
            container.put_field(&format!("{prefix}.any_case"), &true);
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
        let any_case = container.field(&format!("{prefix}.any_case")) == Ok(true);
        Ok(if any_case { vectors.in_any_case() } else { vectors })
    }
}
