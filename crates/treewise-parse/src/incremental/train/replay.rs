//! The states of gold derivations with their inputs, listed before the network runs on them.

use std::ops::Range;

use treewise_nn::Dropout;
use treewise_nn::embedding::Term;

use crate::incremental::features;
use crate::incremental::frontier::{Frontiers, Position, State};
use crate::incremental::lexicon::Token;
use crate::incremental::moves::Move;
use crate::incremental::network::{Model, Pass};

/// A training sentence.
pub(super) struct Example {
    pub(super) tokens: Vec<Token>,
    pub(super) moves: Vec<Move>,
    pub(super) in_background: bool,
}

/// A state of a gold derivation.
pub(super) struct Step<'a> {
    pub(super) state: State,
    /// Its inputs, among those of the [`Replay`].
    pub(super) features: Range<usize>,
    pub(super) roles: Range<usize>,
    /// The path and the word that join it, unless it is closed.
    pub(super) next: Option<(usize, &'a Token)>,
}

#[derive(Default)]
pub(super) struct Replay {
    pub(super) features: Vec<Term>,
    /// Rows among the projections of all words in all roles.
    pub(super) roles: Vec<Term>,
    frontiers: Frontiers,
    pass: Pass,
}

impl Replay {
    /// It drops inputs at this `rate`.
    pub(super) fn steps<'a>(
        &mut self,
        model: &Model,
        examples: &[&'a Example],
        dropout: &mut Dropout,
        rate: f32,
    ) -> Vec<Step<'a>> {
        let (Self { features, roles, frontiers, pass }, layout) = (self, &model.layout);
        features.clear();
        roles.clear();
        let (mut steps, mut first_row) = (Vec::new(), 0);
        for example in examples {
            let background =
                example.in_background.then(|| layout.features.term(features::background(layout.symbols)));
            let mut read = |frontiers: &Frontiers, state: State, position: usize, next| {
                pass.read(model, (frontiers, &state), position as Position, |_| true);
                dropout.sparse(&mut pass.features, rate);
                dropout.sparse(&mut pass.roles, rate);
                let before = (features.len(), roles.len());
                features.extend(pass.features.iter().chain(&background));
                roles.extend(pass.roles.iter().map(|&term| Term { row: first_row + term.row, ..term }));
                steps.push(Step {
                    state,
                    features: before.0..features.len(),
                    roles: before.1..roles.len(),
                    next,
                });
            };
            frontiers.clear();
            let mut state = State::start(&model.moves);
            for position in 1..=example.tokens.len() + 1 {
                let next = example.moves.get(position - 1).zip(example.tokens.get(position - 1));
                for _ in 0..next.map_or(state.phrase.depth, |(step, _)| step.level) {
                    read(frontiers, state, position, None);
                    state = frontiers.close(&state).unwrap_or(state);
                }
                let Some((step, token)) = next else { break };
                read(frontiers, state, position, Some((step.path as usize, token)));
                state = frontiers.attach(
                    &state,
                    &model.moves,
                    &model.moves.paths[step.path as usize],
                    position as Position,
                );
            }
            first_row += (example.tokens.len() * layout.roles.width) as u32;
        }
        steps
    }
}
