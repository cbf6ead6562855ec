//! A partial parse, for a sentence that has no full one.

use super::{Chart, Halt, Semiring, Viterbi};

impl Chart<'_, Viterbi> {
    /// The fewest, and then the best, phrases that cover the sentence, each as the rules of its
    /// derivation; `None` is a word that stands alone.
    pub(crate) fn fragments(&self) -> Result<Vec<Option<Vec<usize>>>, Halt> {
        let (grammar, words) = (self.grammar, self.tokens.len());
        let is_phrase = |item: u32| {
            item < grammar.word && grammar.shown[item as usize].is_some() && item != grammar.start
        };
        // From each start on: the number of pieces, their cost, and the first one's item and end.
        let mut covers = vec![(0usize, 0.0, None, words); words + 1];
        for start in (0..words).rev() {
            let (pieces, cost, ..) = covers[start + 1];
            // Any phrase is better than none.
            covers[start] = (pieces + 2, cost, None, start + 1);
            for end in start + 1..=words {
                let column = self.column(end);
                for &(item, offset) in column.live.iter().filter(|(item, _)| is_phrase(*item)) {
                    let score = column.at(offset, start);
                    let (pieces, cost) = (covers[end].0 + 1, covers[end].1 - score.0);
                    if score != Viterbi::ZERO && (pieces, cost) < (covers[start].0, covers[start].1) {
                        covers[start] = (pieces, cost, Some(item), end);
                    }
                }
            }
        }
        let (mut fragments, mut start) = (Vec::new(), 0);
        while start < words {
            let (.., item, end) = covers[start];
            let mut phrase = None;
            if let Some(item) = item {
                self.best(Some((item, start, end)), 1, &mut |(rules, _)| {
                    size_of_val(&phrase.insert(rules)[..])
                })?;
            }
            let pieces = if phrase.is_some() { 1 } else { end - start };
            fragments.extend(vec![phrase; pieces]);
            start = end;
        }
        Ok(fragments)
    }
}
