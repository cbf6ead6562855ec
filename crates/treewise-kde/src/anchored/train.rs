//! Logistic regression on every span of every training sentence, by AdaGrad.

use rand::seq::SliceRandom;
use treewise_core::format::Sentence;
use treewise_core::numeric::seeded;
use treewise_core::tree::{Tree, Visit};
use treewise_core::{Error, Progress, Result, memory};
use treewise_grammar::{Parser, Terminals, span_position, spans};
use treewise_nn::log_linear::{LogLinear, Trainer, add};
use treewise_nn::optimizer::AdaGrad;

use super::features::Features;
use super::odds::{Labels, log_odds};
use super::{Anchored, too_long};

const EPOCHS: usize = 3;
const LEARNING_RATE: f32 = 0.1;
const ADAGRAD: AdaGrad = AdaGrad { initial_accumulator: 0.5 };
/// Lower log odds count as probability 0, so that most spans need no update.
const MIN_LOG_ODDS: f32 = -7.0;
const ROWS_PER_WORD_TYPE: usize = 64;
const MAX_WEIGHTS: usize = 30_000_000;

impl Anchored {
    pub(crate) fn fit(parser: &Parser, trees: &[Tree], seed: u64, progress: &Progress) -> Result<Self> {
        let labels = Labels::of(parser.grammar());
        let types = trees.iter().flat_map(Tree::leaves).collect::<rustc_hash::FxHashSet<_>>().len();
        let width = labels.width();
        if width == 0 {
            return Err(Error::Data("the grammar has no labels".into()));
        }
        let rows = (ROWS_PER_WORD_TYPE * (types + 100)).min(MAX_WEIGHTS.div_ceil(width));
        // The weights, and AdaGrad's sum for each.
        memory::check(2 * rows * width * size_of::<f32>()).map_err(|shortage| {
            shortage.refusal("the anchored model", "allow more, or use --estimator ridge")
        })?;
        let mut trainer = Trainer::new(LogLinear::filled(0.0, rows, width), ADAGRAD, LEARNING_RATE);

        let reads_tags = parser.grammar().terminals() == Terminals::Tags;
        let example = |tree: &Tree| {
            (Features::new(parser, &Sentence::of_tree(tree), true), gold_cells(tree, &labels, reads_tags))
        };
        let mut examples: Vec<_> = trees.iter().map(example).collect();
        let longest = trees.iter().map(Tree::leaf_count).max().unwrap_or(0);
        memory::check_block((longest * (longest + 1) / 2).saturating_mul(width * size_of::<f32>()))
            .map_err(|shortage| too_long(longest, shortage))?;
        let mut random = seeded(seed);
        progress.plan(EPOCHS * examples.len());
        for _ in 0..EPOCHS {
            examples.shuffle(&mut random);
            for (features, gold) in &examples {
                learn(&mut trainer, features, gold, &labels);
                progress.advance(1)?;
            }
        }
        Ok(Self { composes: true, labels, model: trainer.model })
    }
}

/// Updates the model on every span of one sentence.
fn learn(trainer: &mut Trainer, features: &Features, gold: &[usize], labels: &Labels) {
    let (words, width) = (features.words(), labels.width());
    let mut gradient = log_odds(&trainer.model, features, labels);
    // The gradient of the logistic loss is the sigmoid less the target. The padding gets none.
    for row in gradient.chunks_mut(width) {
        row[labels.all.len()..].fill(f32::MIN);
        row.iter_mut()
            .for_each(|odds| *odds = if *odds < MIN_LOG_ODDS { 0.0 } else { (1.0 + (-*odds).exp()).recip() });
    }
    gold.iter().for_each(|&cell| gradient[cell] -= 1.0);
    let (mut ends, mut growing) = (vec![0.0; words * width], vec![0.0; width]);
    // Backwards, so that a feature which longer spans keep gets their gradients too.
    for (span, gradient) in spans(words).rev().zip(gradient.chunks(width).rev()) {
        let gradient = &gradient[..labels.width_for(span.len())];
        if gradient.iter().any(|&part| part != 0.0) {
            trainer.update(features.of_span(&span), gradient);
            add(&mut growing[..gradient.len()], gradient);
            add(&mut ends[(span.end - 1) * width..][..gradient.len()], gradient);
        }
        trainer.update(features.of_growth(&span).into_iter().flatten(), &growing[..gradient.len()]);
        if span.len() == 1 {
            trainer.update(features.of_boundary(span.start, false), &growing);
            growing.fill(0.0);
        }
    }
    for (gradient, end) in ends.chunks(width).zip(1..) {
        trainer.update(features.of_boundary(end, true), gradient);
    }
}

/// The positions of a tree's labelled spans among the log odds.
fn gold_cells(tree: &Tree, labels: &Labels, reads_tags: bool) -> Vec<usize> {
    let words = tree.leaf_count();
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
