//! The gradient of the log-likelihood of some sentences, with dropout.

use std::ops::Range;

use faer::linalg::matmul::matmul;
use faer::{Accum, MatMut, MatRef, Par};
use treewise_nn::simd::{TILE, Tile, floats, floats_mut};

use super::dropout::{Dropout, multiply_each};
use crate::incremental::features;
use crate::incremental::frontier::{Frontiers, Position, State};
use crate::incremental::lexicon::Token;
use crate::incremental::moves::Move;
use crate::incremental::network::kernels::{Term, dots, gather, scatter};
use crate::incremental::network::{Model, Pass, Table, Words};

/// A training sentence.
pub(super) struct Lesson {
    pub(super) tokens: Vec<Token>,
    pub(super) moves: Vec<Move>,
    pub(super) in_background: bool,
}

/// A gradient, and the working memory to add to it.
pub(super) struct Gradient {
    pub(super) slopes: Vec<Tile>,
    dropout: Dropout,
    /// What the last pass multiplied the kept hidden units by.
    hidden_scale: f32,
    frontiers: Frontiers,
    pass: Pass,
    words: Words,
    /// The slopes of the values of the same names.
    projected: Vec<Tile>,
    hidden: Vec<Tile>,
    context: Vec<Tile>,
    errors: Vec<f32>,
    loss: f64,
}

impl Gradient {
    pub(super) fn new(model: &Model, dropout: f32) -> Self {
        Self {
            slopes: vec![Tile::ZERO; model.weights.len()],
            dropout: Dropout::new(dropout, 0),
            hidden_scale: 1.0,
            frontiers: Frontiers::default(),
            pass: Pass::default(),
            words: Words::default(),
            projected: Vec::new(),
            hidden: vec![Tile::ZERO; model.layout.features.width],
            context: vec![Tile::ZERO; model.layout.embeddings.width],
            errors: Vec::new(),
            loss: 0.0,
        }
    }

    /// Adds the gradient of the lessons' loss, and returns that in nats.
    pub(super) fn add(&mut self, model: &Model, lessons: &[&Lesson], seed: u64) -> f64 {
        self.dropout.reseed(seed);
        self.loss = 0.0;
        // A few sentences at a time, so that their projections stay in the cache.
        for group in lessons.chunks(3) {
            let tokens = group.iter().flat_map(|lesson| &lesson.tokens);
            let inputs: Vec<Vec<Term>> = tokens.map(|token| self.embeddings(model, token)).collect();
            self.words.embedded.clear();
            inputs.iter().for_each(|input| self.words.push(model, input));
            let kept = self.dropout.mask(&mut self.words.embedded, 1.0);
            self.words.project(model);
            self.projected.clear();
            self.projected.resize(self.words.projected.len(), Tile::ZERO);
            let mut first = 0;
            for lesson in group {
                self.add_sentence(model, lesson, first);
                first += lesson.tokens.len() * model.layout.roles.rows;
            }
            let mut embedded = self.back_through_roles(model);
            multiply_each(&mut embedded, &kept);
            for (input, slopes) in inputs.iter().zip(embedded.chunks(model.layout.embeddings.width)) {
                scatter(&mut self.slopes, input, slopes);
            }
        }
        self.loss
    }

    fn embeddings(&mut self, model: &Model, token: &Token) -> Vec<Term> {
        let (spelling, word) = model.lexicon.embeddings(token);
        let word = word.filter(|_| !self.dropout.hides_word(model.lexicon.count(token)));
        let row = |embedding: u32| Term::of(model.layout.embeddings.row(embedding as usize));
        spelling.into_iter().chain(word).map(row).collect()
    }

    /// `first` is the sentence's first tile among the projections.
    fn add_sentence(&mut self, model: &Model, lesson: &Lesson, first: usize) {
        self.frontiers.clear();
        let mut state = State::start(&model.moves);
        for position in 1..=lesson.tokens.len() + 1 {
            let next = lesson.moves.get(position - 1).zip(lesson.tokens.get(position - 1));
            let position = position as Position;
            for _ in 0..next.map_or(state.phrase.depth, |(step, _)| step.level) {
                self.forward(model, &state, position, lesson, first, model.layout.tags);
                self.backward(model, &state, first);
                state = self.frontiers.close(&state).unwrap_or(state);
            }
            let Some((step, token)) = next else { break };
            let path = &model.moves.paths[step.path as usize];
            self.forward(model, &state, position, lesson, first, path.tag.into());
            self.add_path(model, model.moves.between(path.anchor, path.tag, state.phrase.is_root()), step);
            self.add_word(model, token, step);
            self.backward(model, &state, first);
            state = self.frontiers.attach(&state, &model.moves, path, position);
        }
    }

    /// Leaves the slopes of the choice of a tag, or of closing, in place of its probabilities.
    fn forward(
        &mut self,
        model: &Model,
        state: &State,
        position: Position,
        lesson: &Lesson,
        first: usize,
        right: usize,
    ) {
        let (pass, layout) = (&mut self.pass, &model.layout);
        pass.read(model, &self.frontiers, state, position);
        self.dropout.thin_features(&mut pass.features);
        self.dropout.thin_features(&mut pass.roles);
        if lesson.in_background {
            pass.features.push(Term::of(layout.features.row(features::background(layout.symbols))));
        }
        pass.sum(model, &self.words.projected[first..]);
        self.hidden_scale = self.dropout.thin(&mut pass.hidden, 1.0);
        self.loss -= f64::from(pass.decide(model, state)[right].ln());
        floats_mut(&mut pass.outputs[layout.embeddings.width..])[right] -= 1.0;
        self.hidden.fill(Tile::ZERO);
        self.context.fill(Tile::ZERO);
    }

    fn add_path(&mut self, model: &Model, rivals: Range<usize>, step: &Move) {
        self.errors.clear();
        self.errors.extend(self.pass.choose_path(model, rivals.clone()));
        self.blame(model.layout.path_biases, rivals, step.path as usize);
        gather(&mut self.hidden, &model.weights, &self.pass.rows);
        scatter(&mut self.slopes, &self.pass.rows, &self.pass.hidden);
    }

    fn add_word(&mut self, model: &Model, token: &Token, step: &Move) {
        let path = &model.moves.paths[step.path as usize];
        self.pass.context.clear();
        self.pass.context.extend(&self.pass.outputs[..self.context.len()]);
        self.pass.follow(model, path);
        let unclamped: Vec<bool> = floats(&self.pass.context).iter().map(|value| value.abs() < 1.0).collect();
        let kept = self.dropout.mask(&mut self.pass.context, 0.5);

        let top_level = model.lexicon.softmax.top_level[usize::from(path.tag)].clone();
        let listed = model.lexicon.route(token, path.tag);
        let route = listed.filter(|&(_, escaping)| !self.dropout.happens(escaping)).map(|(route, _)| route);
        let entry = route.map_or(top_level.start, |route| route.entry);
        for (range, entry) in
            [(top_level, entry)].into_iter().chain(route.and_then(|route| route.in_cluster.clone()))
        {
            self.errors.clear();
            self.errors.extend(self.pass.choose_entry(model, range.clone()));
            self.blame(model.layout.entry_biases, range, entry);
            gather(&mut self.context, &model.weights, &self.pass.rows);
            scatter(&mut self.slopes, &self.pass.rows, &self.pass.context);
        }
        multiply_each(&mut self.context, &kept);
        for (slope, unclamped) in floats_mut(&mut self.context).iter_mut().zip(unclamped) {
            *slope = if unclamped { *slope } else { 0.0 };
        }
        scatter(&mut self.slopes, &Pass::path_rows(model, path), &self.context);
    }

    /// Turns the probabilities of `choices` into slopes, for their biases and as the factors of their rows.
    fn blame(&mut self, biases: Table, choices: Range<usize>, right: usize) {
        self.loss -= f64::from(self.errors[right - choices.start].ln());
        self.errors[right - choices.start] -= 1.0;
        let rows = (self.pass.rows.len() / choices.len()).max(1);
        for (terms, error) in self.pass.rows.chunks_mut(rows).zip(&self.errors) {
            terms.iter_mut().for_each(|term| term.factor = *error);
        }
        let slopes = &mut floats_mut(&mut self.slopes[biases.tiles()])[choices];
        slopes.iter_mut().zip(&self.errors).for_each(|(slope, error)| *slope += error);
    }

    fn backward(&mut self, model: &Model, state: &State, first: usize) {
        let (pass, layout) = (&mut self.pass, &model.layout);
        pass.outputs[..self.context.len()].copy_from_slice(&self.context);
        scatter(&mut self.slopes, &[Term::of(layout.anchor_row(state.phrase.label))], &pass.outputs);
        scatter(&mut self.slopes, &pass.active, &pass.outputs);
        dots(&mut pass.active, &model.weights, &pass.outputs);
        let hidden = floats_mut(&mut self.hidden);
        for term in &pass.active {
            hidden[(term.row - layout.outputs.first as u32) as usize / layout.outputs.width] += term.factor;
        }
        for (slope, &value) in hidden.iter_mut().zip(floats(&pass.hidden)) {
            *slope = if value > 0.0 { self.hidden_scale * *slope } else { 0.0 };
        }
        scatter(&mut self.slopes, &pass.features, &self.hidden);
        scatter(&mut self.projected[first..], &pass.roles, &self.hidden);
    }

    /// Adds the slopes of the roles' matrix, and returns those of the embedded words.
    fn back_through_roles(&mut self, model: &Model) -> Vec<Tile> {
        let (roles, size) = (model.layout.roles, model.layout.sizes.embedding);
        let count = self.projected.len() / roles.rows;
        let mut embedded = vec![Tile::ZERO; self.words.embedded.len()];
        let inputs = MatRef::from_column_major_slice(floats(&self.words.embedded), size, count);
        let errors = MatRef::from_column_major_slice(floats(&self.projected), roles.rows * TILE, count);
        for column in 0..roles.rows {
            let (tiles, errors) =
                (roles.row(column)..roles.row(column + 1), errors.subrows(column * TILE, TILE));
            let weights = MatRef::from_column_major_slice(floats(&model.weights[tiles.clone()]), TILE, size);
            let sums = MatMut::from_column_major_slice_mut(floats_mut(&mut embedded), size, count);
            matmul(sums, Accum::Add, weights.transpose(), errors, 1.0, Par::Seq);
            let slopes = MatMut::from_column_major_slice_mut(floats_mut(&mut self.slopes[tiles]), TILE, size);
            matmul(slopes, Accum::Add, errors, inputs.transpose(), 1.0, Par::Seq);
        }
        embedded
    }
}
