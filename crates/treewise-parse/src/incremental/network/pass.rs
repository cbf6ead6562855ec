//! The forward pass, in steps that the search and training share.

use std::ops::Range;

use treewise_nn::simd::{TILE, Tile, floats, floats_mut};

use super::Model;
use super::kernels::{NEVER, Term, dots, gather, multiply, rectify, softmax};
use crate::incremental::features::{self, ROLES};
use crate::incremental::frontier::{Frontiers, Position, State};
use crate::incremental::lexicon::Token;
use crate::incremental::moves::Path;

/// The words of a sentence: their embeddings, and what each adds to the hidden layer in each role.
#[derive(Default)]
pub(in crate::incremental) struct Words {
    pub(in crate::incremental) embedded: Vec<Tile>,
    pub(in crate::incremental) projected: Vec<Tile>,
}

impl Words {
    pub(in crate::incremental) fn of(model: &Model, tokens: &[Token]) -> Self {
        let mut words = Self::default();
        for token in tokens {
            let (spelling, word) = model.lexicon.embeddings(token);
            let row = |embedding: u32| Term::of(model.layout.embeddings.row(embedding as usize));
            words.push(model, &spelling.into_iter().chain(word).map(row).collect::<Vec<_>>());
        }
        words.project(model);
        words
    }

    /// Adds a word that is the sum of these embeddings.
    pub(in crate::incremental) fn push(&mut self, model: &Model, embeddings: &[Term]) {
        let first = self.embedded.len();
        self.embedded.resize(first + model.layout.embeddings.width, Tile::ZERO);
        gather(&mut self.embedded[first..], &model.weights, embeddings);
    }

    pub(in crate::incremental) fn project(&mut self, model: &Model) {
        let (size, roles) = (model.layout.embeddings.width, model.layout.roles);
        self.projected.resize(self.embedded.len() / size * roles.rows, Tile::ZERO);
        multiply(&mut self.projected, &self.embedded, &size, &model.weights[roles.tiles()]);
    }
}

/// The values of the network on one state.
#[derive(Default)]
pub(in crate::incremental) struct Pass {
    /// Rows of the weights, and of [`Words::projected`].
    pub(in crate::incremental) features: Vec<Term>,
    pub(in crate::incremental) roles: Vec<Term>,
    pub(in crate::incremental) hidden: Vec<Tile>,
    /// The hidden units above zero, as rows of the output layer.
    pub(in crate::incremental) active: Vec<Term>,
    /// The word's context, then the probabilities of the tags and of closing.
    pub(in crate::incremental) outputs: Vec<Tile>,
    /// The context with a tag and a path.
    pub(in crate::incremental) context: Vec<Tile>,
    /// The rows that gave the last choice among paths or entries, and its probabilities.
    pub(in crate::incremental) rows: Vec<Term>,
    choice: Vec<Tile>,
}

impl Pass {
    /// Lists the inputs for the state before the word at `position`.
    pub(in crate::incremental) fn read(
        &mut self,
        model: &Model,
        frontiers: &Frontiers,
        state: &State,
        position: Position,
    ) {
        let layout = &model.layout;
        self.features.clear();
        features::list(frontiers, state, position, layout.symbols, |feature| {
            self.features.push(Term::of(layout.features.row(feature)));
        });
        self.roles.clear();
        for (role, word) in features::words(frontiers, state, position).into_iter().enumerate() {
            if word > 0 {
                self.roles.push(Term::of(((word as usize - 1) * ROLES + role) * layout.features.width));
            }
        }
    }

    /// Sums the inputs into the hidden layer.
    pub(in crate::incremental) fn sum(&mut self, model: &Model, projected: &[Tile]) {
        self.hidden.clear();
        self.hidden.resize(model.layout.features.width, Tile::ZERO);
        gather(&mut self.hidden, &model.weights, &self.features);
        if !self.roles.is_empty() {
            gather(&mut self.hidden, projected, &self.roles);
        }
    }

    /// From the hidden layer to the probability of each tag and, last, of closing.
    pub(in crate::incremental) fn decide(&mut self, model: &Model, state: &State) -> &[f32] {
        let layout = &model.layout;
        rectify(&mut self.hidden, &layout.outputs.first, &layout.outputs.width, &mut self.active);
        self.outputs.clear();
        self.outputs.extend(&model.weights[layout.anchor_row(state.phrase.label)..][..layout.outputs.width]);
        gather(&mut self.outputs, &model.weights, &self.active);
        let logits = &mut self.outputs[layout.embeddings.width..];
        // A sentence has at least one word.
        let choices = layout.tags + usize::from(state.phrase.depth > 0);
        floats_mut(logits)[choices..].fill(NEVER);
        softmax(logits);
        self.decisions(model)
    }

    /// What [`decide`](Self::decide) found.
    pub(in crate::incremental) fn decisions(&self, model: &Model) -> &[f32] {
        &floats(&self.outputs[model.layout.embeddings.width..])[..=model.layout.tags]
    }

    /// The probabilities of rival paths.
    pub(in crate::incremental) fn choose_path(&mut self, model: &Model, paths: Range<usize>) -> &[f32] {
        let layout = &model.layout;
        self.rows.clear();
        if paths.len() == 1 {
            return &[1.0];
        }
        for path in &model.moves.paths[paths.clone()] {
            let (shape, top) = (path.shape as usize, model.moves.tops[path.shape as usize] as usize);
            self.rows.extend([layout.shapes.row(shape), layout.tops.row(top)].map(Term::of));
        }
        dots(&mut self.rows, &model.weights, &self.hidden);
        let biases = &floats(&model.weights[layout.path_biases.tiles()])[paths];
        normalize(
            &mut self.choice,
            biases,
            self.rows.chunks_exact(2).map(|two| two[0].factor + two[1].factor),
        )
    }

    /// The rows that a path adds to the word's context.
    pub(in crate::incremental) fn path_rows(model: &Model, path: &Path) -> [Term; 2] {
        [model.layout.word_shapes.row(path.shape as usize), model.layout.word_tags.row(path.tag.into())]
            .map(Term::of)
    }

    /// Completes [`context`](Self::context), which must hold the first of the outputs.
    pub(in crate::incremental) fn follow(&mut self, model: &Model, path: &Path) {
        gather(&mut self.context, &model.weights, &Self::path_rows(model, path));
        floats_mut(&mut self.context).iter_mut().for_each(|value| *value = value.clamp(-1.0, 1.0));
    }

    /// The probabilities of the entries of a top level or of a cluster.
    pub(in crate::incremental) fn choose_entry(&mut self, model: &Model, range: Range<usize>) -> &[f32] {
        let (layout, entries) = (&model.layout, &model.lexicon.softmax.entries[range.clone()]);
        self.rows.clear();
        self.rows
            .extend(entries.iter().map(|entry| Term::of(layout.embeddings.row(entry.embedding as usize))));
        dots(&mut self.rows, &model.weights, &self.context);
        let biases = &floats(&model.weights[layout.entry_biases.tiles()])[range];
        normalize(&mut self.choice, biases, self.rows.iter().map(|term| term.factor))
    }
}

fn normalize<'a>(choice: &'a mut Vec<Tile>, biases: &[f32], scores: impl Iterator<Item = f32>) -> &'a [f32] {
    choice.clear();
    choice.resize(biases.len().div_ceil(TILE), Tile([NEVER; TILE]));
    for ((logit, bias), score) in floats_mut(choice).iter_mut().zip(biases).zip(scores) {
        *logit = bias + score;
    }
    softmax(choice);
    &floats(choice)[..biases.len()]
}
