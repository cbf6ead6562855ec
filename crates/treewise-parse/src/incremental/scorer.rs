//! All that the beam search asks of the network, so that the search knows nothing of its layers.

use std::hash::{BuildHasher, Hash};
use std::ops::Range;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use treewise_nn::embedding::relu;
use treewise_nn::simd::{Tile, add_tiles};

use super::features::ROLES;
use super::frontier::{Frontiers, Position, State};
use super::lexicon::{Reading, Token};
use super::moves::{Path, Symbol};
use super::network::{Model, Pass, Words, follow, sum_inputs};

/// So many activations take a megabyte or two.
const MAX_FORESEEN: usize = 1000;
/// The slots of the caches, which are powers of two.
const PARENTS: usize = 128;
const PHRASES: usize = 64;

/// The probabilities of the moves in one sentence.
///
/// For each word the search visits many states, and asks about the tags and paths of each before it visits
/// the next. The word is the costly part, so it is scored last, and only for the best moves.
pub(super) struct Scorer<'a> {
    model: &'a Model,
    words: Words,
    pass: Pass,
    /// For each state that was kept, the vector from which the word is predicted.
    contexts: Vec<Tile>,
    /// The softmaxes of the moves for which the word was scored last, and its probability after each.
    choices: Vec<Tile>,
    of_word: Vec<f64>,
    /// The states that were foreseen before the word at this position, and the hidden layer and the outputs of each.
    foreseen: (Position, IndexSet<State, FxBuildHasher>),
    activations: Vec<Tile>,
    /// What a parent and the phrases above it add to the hidden layer at a depth, and what a phrase adds before a word.
    /// The analyses of a beam mostly differ in only one of the two.
    above: Cache<(Option<u32>, u32)>,
    own: Cache<(Position, State)>,
}

/// Direct-mapped.
type Cache<K> = Vec<(Option<K>, Vec<Tile>)>;

#[inline]
fn recall<K: Copy + Eq + Hash>(
    cache: &mut Cache<K>,
    key: K,
    compute: impl FnOnce(&mut Vec<Tile>),
) -> &[Tile] {
    let slot = FxBuildHasher.hash_one(key) as usize & (cache.len() - 1);
    let (known, sum) = &mut cache[slot];
    if *known != Some(key) {
        *known = Some(key);
        compute(sum);
    }
    sum
}

impl<'a> Scorer<'a> {
    pub(super) fn new(model: &'a Model, tokens: &[Token]) -> Self {
        let (words, pass) = (Words::of(model, tokens), Pass::default());
        Self {
            model,
            words,
            pass,
            contexts: Vec::new(),
            choices: Vec::new(),
            of_word: Vec::new(),
            foreseen: Default::default(),
            activations: Vec::new(),
            above: vec![(None, Vec::new()); PARENTS],
            own: vec![(None, Vec::new()); PHRASES],
        }
    }

    /// What it holds for each token of the sentence.
    pub(super) fn bytes_per_token(model: &Model) -> usize {
        (ROLES * model.layout.features.width + 2 * model.layout.embeddings.width) * size_of::<Tile>()
    }

    /// What it holds for each state that was kept.
    pub(super) fn bytes_per_state(model: &Model) -> usize {
        model.layout.embeddings.width * size_of::<Tile>()
    }

    /// Runs the network on a state before the word at `position`. Returns the probability of closing its
    /// phrase.
    pub(super) fn visit(&mut self, frontiers: &Frontiers, state: &State, position: Position) -> f64 {
        if let Some(number) = self.foreseen.1.get_index_of(state).filter(|_| self.foreseen.0 == position) {
            let (Pass { hidden, outputs, active, .. }, layout) = (&mut self.pass, &self.model.layout);
            let own = &self.activations[number * (hidden.len() + outputs.len())..];
            hidden.copy_from_slice(&own[..layout.features.width]);
            outputs.copy_from_slice(&own[layout.features.width..][..layout.outputs.width]);
            active.clear();
            return self.pass.decisions(self.model)[layout.tags].into();
        }
        let Self { model, words, pass, above, own, .. } = self;
        let mut sum = |sum: &mut Vec<Tile>, of_above: bool| {
            pass.read(model, (frontiers, state), position, |is_above| is_above == of_above);
            sum_inputs(model, &pass.features, (&words.projected, &pass.roles), sum);
        };
        let (parent, alone) = (state.phrase.parent, State { phrase: state.phrase.alone(), ..*state });
        let above = recall(above, (parent, state.phrase.depth), |hidden| sum(hidden, true));
        let own = recall(own, (position, alone), |hidden| sum(hidden, false));
        pass.hidden.resize(own.len(), Tile::ZERO);
        add_tiles(&mut pass.hidden, above, own);
        pass.decide(model, state)[model.layout.tags].into()
    }

    /// As [`visit`](Self::visit), and spares later visits of the state before this word their work.
    pub(super) fn foresee(&mut self, frontiers: &Frontiers, state: &State, position: Position) -> f64 {
        if std::mem::replace(&mut self.foreseen.0, position) != position {
            self.foreseen.1.clear();
            self.activations.clear();
        }
        let closing = self.visit(frontiers, state, position);
        if self.foreseen.1.len() < MAX_FORESEEN && self.foreseen.1.insert(*state) {
            self.activations.extend(self.pass.hidden.iter().chain(&self.pass.outputs));
        }
        closing
    }

    /// The probability that the word joins the visited state with this tag.
    #[inline]
    pub(super) fn tag_probability(&self, tag: Symbol) -> f32 {
        self.pass.decisions(self.model)[usize::from(tag)]
    }

    /// The distribution over the `paths` from the visited state to one tag.
    #[inline]
    pub(super) fn path_probabilities(&mut self, paths: Range<usize>) -> &[f32] {
        self.pass.choose_path_fast(self.model, paths)
    }

    /// Keeps the visited state for [`word_probabilities`](Self::word_probabilities). Those kept are numbered from
    /// 0.
    pub(super) fn keep_state(&mut self) {
        // A state that was foreseen has no list of its active units.
        if self.pass.active.is_empty() {
            relu(&mut self.pass.hidden, self.model.layout.outputs, &mut self.pass.active);
        }
        self.pass.find_context(self.model);
        self.contexts.extend(&self.pass.outputs[..self.model.layout.embeddings.width]);
    }

    pub(super) fn forget_states(&mut self) {
        self.contexts.clear();
    }

    /// The probability of a token with its capitals, after each of the `moves`: a kept state, and a path from it to the reading's tag.
    pub(super) fn word_probabilities<'p>(
        &mut self,
        reading: &Reading<'_>,
        moves: impl Iterator<Item = (usize, &'p Path)>,
    ) -> &[f64] {
        let (model, size, followed) =
            (self.model, self.model.layout.embeddings.width, &mut self.pass.context);
        followed.clear();
        for (number, (state, path)) in moves.enumerate() {
            followed.extend(&self.contexts[state * size..][..size]);
            follow(model, path, &mut followed[number * size..]);
        }
        self.of_word.clear();
        self.of_word.resize(followed.len() / size, 1.0);
        if let Some((cluster, entry)) = reading.route.and_then(|route| route.in_cluster.as_ref()) {
            let choices = model.choose_entries(cluster, followed, &mut self.choices);
            self.of_word
                .iter_mut()
                .zip(choices)
                .for_each(|(own, entries)| *own = entries[entry - cluster.start].into());
        }
        let top_level = &model.lexicon.softmax.top_level[usize::from(reading.tag)];
        for (own, entries) in
            self.of_word.iter_mut().zip(model.choose_entries(top_level, followed, &mut self.choices))
        {
            let listed =
                reading.route.map_or(0.0, |route| *own * f64::from(entries[route.entry - top_level.start]));
            *own = (f64::from(entries[0]) * f64::from(reading.escaped) + listed) * f64::from(reading.case);
        }
        &self.of_word
    }
}
