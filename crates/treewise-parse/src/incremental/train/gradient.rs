//! Back-propagation of the negative log-likelihood of gold derivations, with dropout.
//! `d_x` is the loss's gradient in `x`.

use std::ops::Range;

use treewise_nn::Dropout;
use treewise_nn::embedding::{Table, Term, back_through_relu, dots, gather, scatter};
use treewise_nn::simd::{Tile, floats, floats_mut, multiply_each};

use super::replay::{Example, Replay, Step};
use super::roles::Projections;
use crate::incremental::lexicon::Token;
use crate::incremental::moves::Path;
use crate::incremental::network::{Model, Pass, Words, follow, path_rows, sum_inputs};

/// The dropout of the features and the roles, as a multiple of that of the hidden units.
const INPUT_DROPOUT: f32 = 0.4;

/// Most choices are unlikely and most closings are easy, so their gradients are tiny. One below these sizes is propagated only
/// with a chance of its share of the size, and is then scaled up to it, which leaves its expectation as it was.
#[derive(Clone, Copy)]
pub(super) struct Sampling {
    choice: f32,
    closing: f32,
}

impl Sampling {
    pub(super) const EXACT: Self = Self { choice: 0.0, closing: 0.0 };
    pub(super) const FAST: Self = Self { choice: 0.05, closing: 0.2 };
}

/// A gradient, and the working memory to add to it.
pub(super) struct Gradient {
    pub(super) total: Vec<Tile>,
    dropout: Dropout,
    /// The dropout rate of the hidden units and the embeddings. The other rates are multiples of it.
    rate: f32,
    sampling: Sampling,
    /// What the last pass multiplied the kept hidden units by.
    hidden_scale: f32,
    replay: Replay,
    pass: Pass,
    words: Words,
    projections: Projections,
    d_hidden: Vec<Tile>,
    d_context: Vec<Tile>,
    d_logits: Vec<f32>,
    loss: f64,
}

impl Gradient {
    pub(super) fn new(model: &Model, rate: f32, sampling: Sampling) -> Self {
        Self {
            total: vec![Tile::ZERO; model.weights.len()],
            dropout: Dropout::new(0),
            rate,
            sampling,
            hidden_scale: 1.0,
            replay: Replay::default(),
            pass: Pass::default(),
            words: Words::default(),
            projections: Projections::default(),
            d_hidden: vec![Tile::ZERO; model.layout.features.width],
            d_context: vec![Tile::ZERO; model.layout.embeddings.width],
            d_logits: Vec::new(),
            loss: 0.0,
        }
    }

    /// Adds the gradient of the examples' loss, and returns that in nats.
    pub(super) fn add(&mut self, model: &Model, examples: &[&Example], seed: u64) -> f64 {
        self.dropout = Dropout::new(seed);
        self.loss = 0.0;
        // A few sentences at a time, so that their projections stay in the cache.
        for group in examples.chunks(4) {
            let tokens = group.iter().flat_map(|example| &example.tokens);
            let bags: Vec<Vec<Term>> = tokens.map(|token| self.embeddings(model, token)).collect();
            self.words.embedded.clear();
            bags.iter().for_each(|bag| self.words.push(model, bag));
            let mask = self.dropout.mask(&mut self.words.embedded, self.rate);
            let steps = self.replay.steps(model, group, &mut self.dropout, INPUT_DROPOUT * self.rate);
            self.projections.forward(model, &self.words.embedded, &mut self.replay.roles);
            steps.iter().for_each(|step| self.add_step(model, step));
            let mut d_embedded = vec![Tile::ZERO; mask.len()];
            self.projections.backward(model, &mut self.total, &mut d_embedded);
            multiply_each(&mut d_embedded, &mask);
            for (bag, d_word) in bags.iter().zip(d_embedded.chunks(model.layout.embeddings.width)) {
                scatter(&mut self.total, bag, d_word);
            }
        }
        self.loss
    }

    fn embeddings(&mut self, model: &Model, token: &Token) -> Vec<Term> {
        let (spelling, word) = model.lexicon.embeddings(token);
        // Word dropout, mostly of rare words, teaches the network to read unknown ones by their spelling.
        let word =
            word.filter(|_| !self.dropout.drops(self.rate * (0.2 + 3.0 / model.lexicon.count(token) as f32)));
        let row = |embedding: u32| model.layout.embeddings.term(embedding as usize);
        spelling.into_iter().chain(word).map(row).collect()
    }

    fn add_step(&mut self, model: &Model, step: &Step<'_>) {
        let next = step.next.map(|(number, token)| (number, &model.moves.paths[number], token));
        self.forward(model, step, next.map_or(model.layout.tags, |(_, path, _)| path.tag.into()));
        if let Some((number, path, token)) = next {
            let rivals = model.moves.between(path.anchor, path.tag, step.state.phrase.is_root());
            self.add_path(model, rivals, number);
            self.add_word(model, token, path);
        } else {
            let logits = floats_mut(&mut self.pass.outputs[model.layout.embeddings.width..]);
            let chance = -logits[model.layout.tags] / self.sampling.closing;
            if chance < 1.0 {
                // Russian roulette.
                if self.dropout.drops(1.0 - chance) {
                    return;
                }
                logits.iter_mut().for_each(|logit| *logit /= chance);
            }
        }
        self.backward(model, step);
    }

    /// Runs the network on a state, and replaces the probabilities of the tags and of closing with the
    /// gradient in their logits.
    fn forward(&mut self, model: &Model, Step { state, features, roles, .. }: &Step<'_>, gold: usize) {
        let (pass, layout) = (&mut self.pass, &model.layout);
        let roles = (&self.projections.values[..], &self.replay.roles[roles.clone()]);
        sum_inputs(model, &self.replay.features[features.clone()], roles, &mut pass.hidden);
        self.hidden_scale = self.dropout.dense(&mut pass.hidden, self.rate);
        self.loss -= f64::from(pass.decide(model, state)[gold].ln());
        floats_mut(&mut pass.outputs[layout.embeddings.width..])[gold] -= 1.0;
        self.d_hidden.fill(Tile::ZERO);
        self.d_context.fill(Tile::ZERO);
    }

    fn add_path(&mut self, model: &Model, paths: Range<usize>, gold: usize) {
        self.d_logits.clear();
        self.d_logits.extend(self.pass.choose_path(model, paths.clone()));
        self.cross_entropy(model.layout.path_biases, paths, gold);
        gather(&mut self.d_hidden, &model.weights, &self.pass.rows);
        scatter(&mut self.total, &self.pass.rows, &self.pass.hidden);
    }

    fn add_word(&mut self, model: &Model, token: &Token, path: &Path) {
        self.pass.find_context(model);
        self.pass.context.clear();
        self.pass.context.extend(&self.pass.outputs[..self.d_context.len()]);
        follow(model, path, &mut self.pass.context);
        let clamped = self.pass.context.clone();
        let mask = self.dropout.mask(&mut self.pass.context, self.rate / 2.0);

        let top_level = model.lexicon.softmax.top_level[usize::from(path.tag)].clone();
        // A listed word sometimes trains the escape instead, which unknown words depend on.
        let listed = model.lexicon.route(token, path.tag);
        let route = listed.filter(|&(_, escaping)| !self.dropout.drops(escaping)).map(|(route, _)| route);
        let entry = route.map_or(top_level.start, |route| route.entry);
        let in_cluster = route.and_then(|route| route.in_cluster.clone());
        for (range, entry) in [(top_level, entry)].into_iter().chain(in_cluster) {
            self.d_logits.clear();
            self.d_logits.extend(self.pass.choose_entry(model, range.clone()));
            self.cross_entropy(model.layout.entry_biases, range, entry);
            gather(&mut self.d_context, &model.weights, &self.pass.rows);
            scatter(&mut self.total, &self.pass.rows, &self.pass.context);
        }
        multiply_each(&mut self.d_context, &mask);
        // Back through hard tanh.
        for (d_unit, value) in floats_mut(&mut self.d_context).iter_mut().zip(floats(&clamped)) {
            *d_unit *= if value.abs() < 1.0 { 1.0 } else { 0.0 };
        }
        scatter(&mut self.total, &path_rows(model, path), &self.d_context);
    }

    /// Adds the cross-entropy of a softmax over `choices`, whose probabilities are in `d_logits`. The
    /// gradient in each logit goes to its bias, and becomes the factor of its rows.
    fn cross_entropy(&mut self, biases: Table, choices: Range<usize>, gold: usize) {
        self.loss -= f64::from(self.d_logits[gold - choices.start].ln());
        self.d_logits[gold - choices.start] -= 1.0;
        let rows = (self.pass.rows.len() / choices.len()).max(1);
        for (terms, d_logit) in self.pass.rows.chunks_mut(rows).zip(&self.d_logits) {
            terms.iter_mut().for_each(|term| term.factor = *d_logit);
        }
        self.dropout.thin(&mut self.pass.rows, self.sampling.choice);
        let d_biases = &mut floats_mut(&mut self.total[biases.tiles()])[choices];
        d_biases.iter_mut().zip(&self.d_logits).for_each(|(d_bias, d_logit)| *d_bias += d_logit);
    }

    fn backward(&mut self, model: &Model, Step { state, features, roles, next }: &Step<'_>) {
        let (pass, layout) = (&mut self.pass, &model.layout);
        pass.outputs[..self.d_context.len()].copy_from_slice(&self.d_context);
        scatter(&mut self.total, &[layout.anchor_bias(state.phrase.label)], &pass.outputs);
        // A state that is closed predicts no word, so its context has no gradient.
        let first = if next.is_some() { 0 } else { self.d_context.len() };
        scatter(&mut self.total[first..], &pass.active, &pass.outputs[first..]);
        dots(&mut pass.active, &model.weights[first..], &pass.outputs[first..]);
        let d_hidden = floats_mut(&mut self.d_hidden);
        pass.active.iter().for_each(|&term| d_hidden[layout.outputs.number(term)] += term.factor);
        // Dropout has zeroed and scaled the units too.
        back_through_relu(&mut self.d_hidden, &pass.hidden, self.hidden_scale);
        scatter(&mut self.total, &self.replay.features[features.clone()], &self.d_hidden);
        scatter(&mut self.projections.gradient, &self.replay.roles[roles.clone()], &self.d_hidden);
    }
}
