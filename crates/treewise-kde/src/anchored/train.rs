//! Logistic regression on every span of every training sentence, by AdaGrad.

use rand::seq::SliceRandom;
use treewise_core::format::Sentence;
use treewise_core::numeric::seeded;
use treewise_core::tree::{Tree, Visit};
use treewise_core::{Error, Progress, Result};
use treewise_grammar::{Parser, Terminals, span_position, spans};

use super::features::Features;
use super::table::{Table, add};
use super::{Anchored, Labels};

const EPOCHS: usize = 3;
const LEARNING_RATE: f32 = 0.1;
/// The squared slope that a weight starts with, which keeps its first steps small.
const DAMPING: f32 = 0.5;
/// Below these log odds, a label that is absent teaches nothing.
const SETTLED: f32 = -7.0;
const ROWS_PER_WORD_TYPE: usize = 64;
const MAX_WEIGHTS: usize = 30_000_000;
/// A sentence's spans grow with the square of its length.
const LONGEST_SENTENCE: usize = 300;

struct Learner {
    table: Table,
    /// The sum of each weight's squared slopes.
    squares: Vec<f32>,
}

impl Anchored {
    pub(crate) fn fit(parser: &Parser, trees: &[Tree], seed: u64, progress: &Progress) -> Result<Self> {
        let labels = Labels::of(parser.grammar());
        let types = trees.iter().flat_map(Tree::leaves).collect::<rustc_hash::FxHashSet<_>>().len();
        let width = labels.width();
        let rows = (ROWS_PER_WORD_TYPE * (types + 100)).min(MAX_WEIGHTS.div_ceil(width.max(1)));
        let table = Table::new(vec![0.0; rows * width], width);
        let table = table.ok_or_else(|| Error::Data("the grammar has no labels".into()))?;
        let mut learner = Learner { table, squares: vec![DAMPING; rows * width] };

        let reads_tags = parser.grammar().terminals() == Terminals::Tags;
        let example = |tree: &Tree| {
            (Features::new(parser, &Sentence::of_tree(tree)), gold_cells(tree, &labels, reads_tags))
        };
        let mut examples: Vec<_> =
            trees.iter().filter(|tree| tree.leaves().count() <= LONGEST_SENTENCE).map(example).collect();
        let mut random = seeded(seed);
        progress.plan(EPOCHS * examples.len());
        for _ in 0..EPOCHS {
            examples.shuffle(&mut random);
            for (features, gold) in &examples {
                learner.learn(features, gold, &labels);
                progress.advance(1)?;
            }
        }
        Ok(Self { labels, table: learner.table })
    }
}

impl Learner {
    fn learn(&mut self, features: &Features, gold: &[usize], labels: &Labels) {
        let (words, width) = (features.words(), labels.width());
        let mut slopes = self.table.log_odds(features, labels);
        for row in slopes.chunks_mut(width) {
            row[labels.all.len()..].fill(f32::MIN);
            row.iter_mut()
                .for_each(|odds| *odds = if *odds < SETTLED { 0.0 } else { (1.0 + (-*odds).exp()).recip() });
        }
        gold.iter().for_each(|&cell| slopes[cell] -= 1.0);
        let (mut ends, mut growing) = (vec![0.0; words * width], vec![0.0; width]);
        // Backwards, so that a feature which longer spans keep gets their slopes too.
        for (span, slopes) in spans(words).rev().zip(slopes.chunks(width).rev()) {
            let slopes = &slopes[..labels.width_for(span.len())];
            if slopes.iter().any(|&slope| slope != 0.0) {
                self.step(features.of_span(&span), slopes);
                add(&mut growing[..slopes.len()], slopes);
                add(&mut ends[(span.end - 1) * width..][..slopes.len()], slopes);
            }
            self.step(features.of_growth(&span).into_iter().flatten(), &growing[..slopes.len()]);
            if span.len() == 1 {
                self.step(features.of_boundary(span.start, false), &growing);
                growing.fill(0.0);
            }
        }
        ends.chunks(width)
            .zip(1..)
            .for_each(|(slopes, end)| self.step(features.of_boundary(end, true), slopes));
    }

    #[inline]
    fn step(&mut self, features: impl IntoIterator<Item = u64>, slopes: &[f32]) {
        for feature in features {
            let range = self.table.locate(feature, slopes.len());
            let (weights, squares) = (&mut self.table.weights_mut()[range.clone()], &mut self.squares[range]);
            for (index, slope) in slopes.iter().enumerate() {
                squares[index] += slope * slope;
                weights[index] -= LEARNING_RATE * slope / squares[index].sqrt();
            }
        }
    }
}

/// The positions of a tree's labelled spans among the log odds.
fn gold_cells(tree: &Tree, labels: &Labels, reads_tags: bool) -> Vec<usize> {
    let words = tree.leaves().count();
    let (mut cells, mut starts, mut passed) = (Vec::new(), Vec::new(), 0);
    for visit in tree.walk() {
        match visit {
            Visit::Enter(node) if node.is_leaf() => passed += 1,
            Visit::Enter(_) => starts.push(passed),
            Visit::Leave(node) if node.is_leaf() => {}
            Visit::Leave(node) => {
                let span = starts.pop().unwrap_or(0)..passed;
                let label =
                    labels.all.get_index_of(&node.label()).filter(|_| !(reads_tags && node.is_preterminal()));
                cells.extend(label.map(|label| span_position(span, words) * labels.width() + label));
            }
        }
    }
    cells.sort_unstable();
    cells.dedup();
    cells
}
