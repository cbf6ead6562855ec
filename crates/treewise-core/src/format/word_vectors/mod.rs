//! Word vectors in the formats of word2vec and GloVe.

mod read;

use rustc_hash::FxHashMap;

use super::container::{Container, Damage};
use crate::example::{WORD_PREFIX, bare_word};

/// A direction for each word, for the smoothed partial tree kernel.
#[derive(Clone, Default, PartialEq)]
pub struct WordVectors {
    rows: FxHashMap<String, usize>,
    dimensions: usize,
    /// A row of length 1 for each word.
    values: Vec<f32>,
}

crate::opaque_debug!(WordVectors);

impl WordVectors {
    pub fn dimensions(&self) -> usize {
        self.dimensions
    }

    /// For `LEX##Dog::n`, the vector of the first that has one: `Dog::n`, `Dog` or `dog`.
    pub fn of(&self, label: &str) -> Option<&[f32]> {
        let (typed, bare) = (label.strip_prefix(WORD_PREFIX).unwrap_or(label), bare_word(label));
        let row_of = |word: &str| self.rows.get(word);
        let row = row_of(typed).or_else(|| row_of(bare)).or_else(|| row_of(&bare.to_lowercase()))?;
        Some(&self.values[row * self.dimensions..][..self.dimensions])
    }

    pub fn bytes(&self) -> usize {
        4 * self.values.len() + 100 * self.rows.len()
    }

    pub fn store(&self, container: &mut Container, prefix: &str) {
        let mut words = vec![""; self.rows.len()];
        self.rows.iter().for_each(|(word, &row)| words[row] = word);
        container.put_json(&format!("{prefix}.words"), &words);
        container.put_tensor(&format!("{prefix}.values"), &[words.len(), self.dimensions], &self.values);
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
        Ok(Self { rows, dimensions, values })
    }
}
