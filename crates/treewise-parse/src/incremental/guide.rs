//! A causal encoder's say in each attachment.
//!
//! A phrase is judged when it closes, by a model of spans that has read all its words and the next. So a word can
//! count against a choice that was made long before, which a classifier of single attachments could not do.
//!
//! The weights leave a word's probability as the generative model gave it. So `surprisal` averages over the
//! analyses as they were weighed up to the word before, and `syntactic` and `lexical` split it before the new
//! word is weighed. The measures of the beam are taken after that.

use std::cell::RefCell;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use treewise_core::format::container::{Container, Damage};
use treewise_core::tree::Label;
use treewise_core::{Progress, Result};
use treewise_encoder::{Direction, Encoder, NetworkSettings};
use treewise_spans::{SpanModel, SpanScores};

use super::evidence::{AttachmentScorer, Closed};
use super::frontier::Position;
use super::moves::{Moves, Symbol};
use super::{Parser, TrainingTrees};

/// The log odds and log probabilities of one choice are cut off here, so that no mistake rules a tree out.
const MAX_EVIDENCE: f64 = 12.0;
/// Both models see the same words, so these count for less than they say. Saved models depend on them.
const ODDS_POWER: f64 = 0.4;
const LABEL_POWER: f64 = 0.6;

pub(super) struct Guide {
    pub(super) spans: SpanModel,
    /// The span model's number for each of the parser's tags, and for each chain of its labels, from the bottom.
    tags: Vec<Option<usize>>,
    chains: FxHashMap<Vec<Symbol>, usize>,
    /// The parser's label for the root of several phrases, which is no span.
    root: Option<Symbol>,
}

impl Guide {
    fn new(spans: SpanModel, moves: &Moves) -> Self {
        let tags = moves.tags().iter().map(|&tag| spans.tag(tag)).collect();
        let chains = spans
            .chains()
            .map(|chain| chain.iter().rev().map(|&label| moves.phrase(label)).collect::<Option<_>>());
        let chains = chains.zip(0..).filter_map(|(chain, number)| Some((chain?, number))).collect();
        Self { tags, chains, root: moves.phrase(Label::new("ROOT")), spans }
    }

    pub(super) fn restore(
        container: &Container,
        encoder: Arc<dyn Encoder>,
        moves: &Moves,
    ) -> Result<Self, Damage> {
        Ok(Self::new(SpanModel::restore(container, encoder, Direction::Forwards)?, moves))
    }

    /// Encodes the sentences together.
    pub(super) fn read(&self, sentences: &[&[&str]]) -> Result<Vec<Guided<'_>>> {
        let guided = |scores| Guided { guide: self, scores, known: RefCell::default() };
        Ok(self.spans.read(sentences)?.into_iter().map(guided).collect())
    }
}

impl Parser {
    /// Whether an encoder informs it.
    pub fn has_encoder(&self) -> bool {
        self.guide.is_some()
    }

    /// The same parser, with a causal `encoder` that informs each attachment. The network above the encoder learns
    /// from the trees of `train` that are not in its background.
    pub fn with_encoder(
        &self,
        encoder: Arc<dyn Encoder>,
        settings: &NetworkSettings,
        train: &TrainingTrees,
        progress: &Progress,
    ) -> Result<Self> {
        let (trees, encoder) = (train.foreground(), (encoder, Direction::Forwards));
        let (spans, _) = SpanModel::fit(settings, encoder, &trees, progress)?;
        Ok(Self { guide: Some(Guide::new(spans, &self.model.moves).into()), ..self.clone() })
    }
}

/// The guide's view of one sentence.
pub(super) struct Guided<'a> {
    guide: &'a Guide,
    scores: SpanScores<'a>,
    known: RefCell<Known>,
}

/// The spans that end before one word, by their starts: their log odds, and the probabilities of their labels.
#[derive(Default)]
struct Known {
    position: Position,
    spans: FxHashMap<Position, (f64, Vec<f32>)>,
}

fn log_of(probabilities: &[f32], number: Option<usize>) -> f64 {
    number.map_or(0.0, |number| f64::from(probabilities[number])).ln().max(-MAX_EVIDENCE)
}

impl AttachmentScorer for Guided<'_> {
    fn tag(&self, position: Position, tag: Symbol) -> f64 {
        log_of(self.scores.tags(position as usize - 1), self.guide.tags[usize::from(tag)])
    }

    fn closings(&self, position: Position, frontier: &[Closed], weights: &mut Vec<f64>) {
        let (mut known, mut below) = (self.known.borrow_mut(), 0.0);
        if std::mem::replace(&mut known.position, position) != position {
            known.spans.clear();
        }
        // Phrases with one start are a unary chain, and so one span.
        for phrases in frontier.chunk_by(|lower, upper| lower.0 == upper.0) {
            let (start, end) = (phrases[0].0 as usize - 1, position as usize - 1);
            let judge = || {
                (
                    self.scores.phrase(start, end).clamp(-MAX_EVIDENCE, MAX_EVIDENCE),
                    self.scores.labels(start, end),
                )
            };
            let ((odds, labels), mut chain, mut weight) =
                (known.spans.entry(phrases[0].0).or_insert_with(judge), Vec::new(), 0.0);
            for &(_, label) in phrases {
                if Some(label) != self.guide.root {
                    chain.push(label);
                    weight = ODDS_POWER * *odds
                        + LABEL_POWER * log_of(labels, self.guide.chains.get(&chain).copied());
                }
                weights.push(below + weight);
            }
            below += weight;
        }
    }
}
