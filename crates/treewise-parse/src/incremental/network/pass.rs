//! The forward pass, in steps that the search and training share.

use std::ops::Range;

use treewise_nn::embedding::{Term, dots, gather, relu};
use treewise_nn::simd::{TILE, Tile, floats, floats_mut};
use treewise_nn::softmax::{MASKED, softmax_tiles};

use super::Model;
use crate::incremental::features::{self, ROLES, ROLES_ABOVE};
use crate::incremental::frontier::{Frontiers, Position, State};
use crate::incremental::lexicon::Token;
use crate::incremental::moves::Path;

/// The words of a sentence: their embeddings, and what each adds to the hidden layer in each role.
#[derive(Default)]
pub(crate) struct Words {
    pub(crate) embedded: Vec<Tile>,
    pub(crate) projected: Vec<Tile>,
}

impl Words {
    pub(crate) fn of(model: &Model, tokens: &[Token]) -> Self {
        let mut words = Self::default();
        for token in tokens {
            let (spelling, word) = model.lexicon.embeddings(token);
            let row = |embedding: u32| model.layout.embeddings.term(embedding as usize);
            words.push(model, &spelling.into_iter().chain(word).map(row).collect::<Vec<_>>());
        }
        words.project(model);
        words
    }

    /// Adds a word that is the sum of these embeddings.
    pub(crate) fn push(&mut self, model: &Model, embeddings: &[Term]) {
        let first = self.embedded.len();
        self.embedded.resize(first + model.layout.embeddings.width, Tile::ZERO);
        gather(&mut self.embedded[first..], &model.weights, embeddings);
    }

    pub(crate) fn project(&mut self, model: &Model) {
        model.layout.roles.forward(&model.weights, &self.embedded, &mut self.projected);
    }
}

/// The activations of the network on one state.
#[derive(Default)]
pub(crate) struct Pass {
    /// Rows of the weights, and of [`Words::projected`].
    pub(crate) features: Vec<Term>,
    pub(crate) roles: Vec<Term>,
    pub(crate) hidden: Vec<Tile>,
    /// The hidden units above zero, as rows of the output layer.
    pub(crate) active: Vec<Term>,
    /// The word's context, then the probabilities of the tags and of closing.
    pub(crate) outputs: Vec<Tile>,
    /// The context with a tag and a path.
    pub(crate) context: Vec<Tile>,
    /// The rows that gave the last choice among paths or entries, and its probabilities.
    pub(crate) rows: Vec<Term>,
    choice: Vec<Tile>,
}

impl Pass {
    /// Lists the inputs for the state before the word at `position`. `takes` is told whether one is of the phrases above.
    #[inline]
    pub(crate) fn read(
        &mut self,
        model: &Model,
        (frontiers, state): (&Frontiers, &State),
        position: Position,
        takes: impl Fn(bool) -> bool,
    ) {
        let layout = &model.layout;
        self.features.clear();
        features::list(frontiers, state, position, layout.symbols, |feature, is_above| {
            self.features.extend(takes(is_above).then(|| layout.features.term(feature)));
        });
        self.roles.clear();
        for (role, word) in features::words(frontiers, state, position).into_iter().enumerate() {
            if word > 0 && takes(ROLES_ABOVE.contains(&role)) {
                let row = ((word as usize - 1) * ROLES + role) * layout.features.width;
                self.roles.push(Term { row: row as u32, factor: 1.0 });
            }
        }
    }

    /// From the hidden layer to the probability of each tag and, last, of closing.
    pub(crate) fn decide(&mut self, model: &Model, state: &State) -> &[f32] {
        let layout = &model.layout;
        relu(&mut self.hidden, layout.outputs, &mut self.active);
        self.outputs.clear();
        let biases = layout.anchor_bias(state.phrase.label).row as usize;
        self.outputs.extend(&model.weights[biases..][..layout.outputs.width]);
        let logits = &mut self.outputs[layout.embeddings.width..];
        gather(logits, &model.weights[layout.embeddings.width..], &self.active);
        // A sentence has at least one word.
        let choices = layout.tags + usize::from(state.phrase.depth > 0);
        floats_mut(logits)[choices..].fill(MASKED);
        softmax_tiles(logits);
        self.decisions(model)
    }

    /// Completes the outputs with the word's context, once after [`decide`](Self::decide). Few states need it.
    pub(crate) fn find_context(&mut self, model: &Model) {
        gather(&mut self.outputs[..model.layout.embeddings.width], &model.weights, &self.active);
    }

    /// What [`decide`](Self::decide) found.
    pub(crate) fn decisions(&self, model: &Model) -> &[f32] {
        &floats(&self.outputs[model.layout.embeddings.width..])[..=model.layout.tags]
    }

    /// The softmax over competing paths.
    pub(crate) fn choose_path(&mut self, model: &Model, paths: Range<usize>) -> &[f32] {
        let (layout, tops) = (&model.layout, &model.moves.tops);
        let rows = |shape: usize| [layout.shapes.term(shape), layout.tops.term(tops[shape] as usize)];
        self.choose_by_shape(model, paths, &model.weights, rows)
    }

    /// The same for the search, with half the products.
    pub(crate) fn choose_path_fast(&mut self, model: &Model, paths: Range<usize>) -> &[f32] {
        let arranged = model.arranged();
        self.choose_by_shape(model, paths, &arranged.weights, |shape| [arranged.shapes.term(shape)])
    }

    fn choose_by_shape<const N: usize>(
        &mut self,
        model: &Model,
        paths: Range<usize>,
        weights: &[Tile],
        rows: impl Fn(usize) -> [Term; N],
    ) -> &[f32] {
        self.rows.clear();
        if paths.len() == 1 {
            return &[1.0];
        }
        self.rows.extend(model.moves.paths[paths.clone()].iter().flat_map(|path| rows(path.shape as usize)));
        dots(&mut self.rows, weights, &self.hidden);
        let biases = &floats(&model.weights[model.layout.path_biases.tiles()])[paths];
        let scores =
            self.rows.as_chunks::<N>().0.iter().map(|terms| terms.iter().map(|term| term.factor).sum());
        normalize(&mut self.choice, biases, scores)
    }

    /// The probabilities of the entries of a top level or of a cluster.
    pub(crate) fn choose_entry(&mut self, model: &Model, range: Range<usize>) -> &[f32] {
        let (layout, entries) = (&model.layout, &model.lexicon.softmax.entries[range.clone()]);
        self.rows.clear();
        self.rows.extend(entries.iter().map(|entry| layout.embeddings.term(entry.embedding as usize)));
        dots(&mut self.rows, &model.weights, &self.context);
        let biases = &floats(&model.weights[layout.entry_biases.tiles()])[range];
        normalize(&mut self.choice, biases, self.rows.iter().map(|term| term.factor))
    }
}

/// Replaces `sum` with that of the rows of the `features`, and of the `roles` among the projections.
pub(crate) fn sum_inputs(
    model: &Model,
    features: &[Term],
    (projected, roles): (&[Tile], &[Term]),
    sum: &mut Vec<Tile>,
) {
    sum.clear();
    sum.resize(model.layout.features.width, Tile::ZERO);
    gather(sum, &model.weights, features);
    if !roles.is_empty() {
        gather(sum, projected, roles);
    }
}

/// The rows that a path adds to the word's context.
pub(crate) fn path_rows(model: &Model, path: &Path) -> [Term; 2] {
    [model.layout.word_shapes.term(path.shape as usize), model.layout.word_tags.term(path.tag.into())]
}

/// Adds a path to a `context`, which must hold the first of the outputs, and applies hard tanh.
pub(crate) fn follow(model: &Model, path: &Path, context: &mut [Tile]) {
    let [shape, tag] = path_rows(model, path).map(|term| floats(&model.weights[term.row as usize..]));
    for ((value, shape), tag) in floats_mut(context).iter_mut().zip(shape).zip(tag) {
        *value = (*value + shape + tag).clamp(-1.0, 1.0);
    }
}

/// The softmax of `biases + scores`, computed in `choice`.
fn normalize<'a>(choice: &'a mut Vec<Tile>, biases: &[f32], scores: impl Iterator<Item = f32>) -> &'a [f32] {
    choice.clear();
    choice.resize(biases.len().div_ceil(TILE), Tile([MASKED; TILE]));
    for ((logit, bias), score) in floats_mut(choice).iter_mut().zip(biases).zip(scores) {
        *logit = bias + score;
    }
    softmax_tiles(choice);
    &floats(choice)[..biases.len()]
}
