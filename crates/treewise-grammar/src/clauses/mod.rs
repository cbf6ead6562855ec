//! Stochastic definite clause grammars: rules whose symbols carry terms, and unify.
//!
//! A program's [`Grammar`](crate::Grammar) has the context-free skeleton of each clause as its rule, so trees, scores and
//! estimation are the same for both. `deduction` finds all the proofs of a sentence, and `proofs` weighs them. Any grammar can
//! be run in that way, which is how a given tree or given base pairs are derived.

mod bindings;
mod builtin;
mod deduction;
mod draw;
mod lexer;
mod mass;
mod program;
mod proofs;
mod read;
mod syntax;
mod tape;
mod terms;

pub(crate) use deduction::prove;
pub(crate) use draw::{Drawn, Resolution};
pub(crate) use mass::SuccessMass;
pub(crate) use program::Program;
pub(crate) use proofs::Proofs;
pub(crate) use read::{is_clause_notation, program};
pub(crate) use tape::Tape;

const NONE: u32 = u32::MAX;
