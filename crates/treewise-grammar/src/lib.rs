//! Stochastic context-free grammars, with rules of any length, unary cycles and empty rules; and definite clause grammars.

mod bracketing;
mod chart;
mod clauses;
mod deduced;
mod derivation;
mod derivations;
mod induce;
mod notation;
mod nullable;
mod parser;
mod reestimate;
mod rules;
mod sample;
mod scores;
mod unparsed;
mod vocabulary;

pub use induce::{Cleaning, Induction, Production};
pub use parser::{Expectations, Parse, Parser};
pub use reestimate::{Reestimated, Reestimation};
pub use rules::{Grammar, Rule, Symbol, Terminals};
pub use sample::Sampler;
pub use scores::{RuleScores, span_position, spans};
pub use unparsed::Unparsed;
