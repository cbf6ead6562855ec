//! Stochastic context-free grammars, with rules of any length, unary cycles and empty rules.
//!
//! ```
//! use treewise::format::Sentence;
//! use treewise::grammar::{Grammar, Parser, RuleScores};
//!
//! let grammar: Grammar = "S -> S 'and' S [0.2] | 'this' [0.5] | 'that' [0.3]".parse()?;
//! let sentence = Sentence::new(["this", "and", "that"]);
//! let parse = Parser::new(grammar).viterbi(&sentence, &RuleScores::default()).unwrap();
//! assert_eq!(parse.tree.to_string(), "(S (S this) and (S that))");
//! assert!((parse.log_probability.exp() - 0.03).abs() < 1e-12);
//! # Ok::<(), treewise::Error>(())
//! ```

mod chart;
mod derivation;
mod induce;
mod notation;
mod parser;
mod reestimate;
mod rules;
mod sample;
mod scores;
mod unknown;

pub(crate) use induce::Production;
pub use induce::{Cleaning, Induction};
pub use parser::{Expectations, Parse, Parser, Unparsed};
pub use reestimate::{Reestimated, Reestimation};
pub use rules::{Grammar, Rule, Symbol, Terminals};
pub use sample::Sampler;
pub use scores::RuleScores;
pub(crate) use scores::{span_position, spans};
pub(crate) use unknown::classes;
