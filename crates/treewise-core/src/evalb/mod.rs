//! The files and the report of EVALB, the standard bracket scorer.
//!
//! Trees that are already in memory need only [`BracketRules`](crate::score::BracketRules). This
//! module has a reader of its own because EVALB reads differently from
//! [`Treebank`](crate::format::Treebank): a line is a sentence whether it holds no tree or several,
//! `(NN )` is a word, and brackets that do not balance spoil one sentence only.

mod comparison;
mod evaluation;
mod file;
mod layout;
mod parameters;
mod reading;
mod report;
mod warnings;

pub use comparison::Comparison;
pub use evaluation::Evaluation;
pub use file::SentenceFile;
pub use parameters::Parameters;

/// What ends a token. A no-break space and its kin are part of one.
fn is_space(character: char) -> bool {
    matches!(character, ' ' | '\t'..='\r')
}
