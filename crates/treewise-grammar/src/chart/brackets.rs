//! Minimum Bayes risk decoding: the tree with the most expected correct brackets (Goodman, *Parsing
//! Algorithms and Metrics*).

use std::collections::BTreeMap;

use treewise_core::tree::{Label, Tree};

use super::{BinarizedGrammar, Posteriors};
use crate::derivation::ParseBuilder;

/// A label over a span: its expected count, and the item that has most of it, with its share.
type Candidate = (Label, f64, (f64, u32));
type CandidatesBySpan = BTreeMap<(usize, usize), Vec<Candidate>>;

impl Posteriors {
    /// Of the trees whose brackets do not cross, the one with the highest sum of each bracket's
    /// probability less `threshold`. No rule of the grammar need license it.
    pub(crate) fn best_brackets(
        &self,
        grammar: &BinarizedGrammar,
        threshold: f64,
        mut builder: ParseBuilder<'_>,
    ) -> Tree {
        let words = self.tags.len();
        let labels = self.likely_labels(grammar, threshold);
        let gains =
            |span| labels.get(&span).into_iter().flatten().map(|(_, count, _)| count.min(1.0) - threshold);
        // CKY without a grammar. For each start and length: the gain within the span, and the split that
        // reaches it.
        let mut best = vec![vec![(0.0, 0)]; words];
        let from_shortest = |start: usize| (start + 1..=words).map(move |end| (start, end));
        for (start, end) in (0..words).rev().flat_map(from_shortest) {
            let parts = (start + 1..end)
                .map(|split| (best[start][split - start].0 + best[split][end - split].0, split));
            let (below, split) = parts
                .reduce(|largest, next| if next.0 > largest.0 + 1e-9 { next } else { largest })
                .unwrap_or((0.0, end));
            best[start].push((below + gains((start, end)).sum::<f64>(), split));
        }
        let mut pending = Vec::from_iter((words > 0).then_some(Some((0, words))));
        while let Some(task) = pending.pop() {
            let Some((start, end)) = task else {
                builder.close();
                continue;
            };
            let phrases = labels.get(&(start, end)).into_iter().flatten().map(|(label, ..)| *label);
            let tag = self.likeliest_tag(start).filter(|_| end == start + 1);
            // With one word, the root may be the tag itself.
            let is_root = |tag: &Label| words == 1 && grammar.shown[grammar.start as usize] == Some(*tag);
            for label in phrases.chain(tag.filter(|tag| !is_root(tag))) {
                builder.open(label);
                pending.push(None);
            }
            match best[start][end - start].1 {
                split if split < end => pending.extend([Some((split, end)), Some((start, split))]),
                _ => builder.next_word(),
            }
        }
        builder.finish()
    }

    /// For each span, its labels above the threshold from the top down, without the root.
    fn likely_labels(&self, grammar: &BinarizedGrammar, threshold: f64) -> CandidatesBySpan {
        let mut labels = CandidatesBySpan::new();
        for (span, item, count) in &self.nodes {
            let Some(label) = grammar.shown[*item as usize] else { continue };
            let count = count - f64::from(*item == grammar.start && span.len() == self.tags.len());
            let known = labels.entry((span.start, span.end)).or_default();
            let Some((_, sum, largest)) = known.iter_mut().find(|(listed, ..)| *listed == label) else {
                known.push((label, count, (count, *item)));
                continue;
            };
            (*sum, *largest) = (*sum + count, if count > largest.0 { (count, *item) } else { *largest });
        }
        for known in labels.values_mut() {
            known.retain(|(_, count, _)| count.min(1.0) > threshold);
            // A unary rule's parent has the higher number, and `!` reverses the order.
            known.sort_by_key(|(.., (_, item))| !item);
        }
        labels
    }

    /// None, if the word more likely shares its parent.
    fn likeliest_tag(&self, word: usize) -> Option<Label> {
        let tags = &self.tags[word];
        let share = |tag: Label| {
            tags.iter().filter(|(listed, _)| *listed == tag).map(|(_, count)| count).sum::<f64>()
        };
        let untagged = 1.0 - tags.iter().map(|(_, count)| count).sum::<f64>();
        let likeliest =
            tags.iter().map(|(tag, _)| *tag).max_by(|&first, &second| share(first).total_cmp(&share(second)));
        likeliest.filter(|&tag| share(tag) >= untagged)
    }
}
