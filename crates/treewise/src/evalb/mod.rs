//! The files and the report of EVALB, the standard bracket scorer.
//!
//! Trees that are already in memory need only [`BracketRules`](crate::score::BracketRules). This
//! module has a reader of its own because EVALB reads differently from
//! [`Treebank`](crate::format::Treebank): a line is a sentence whether it holds no tree or several,
//! `(NN )` is a word, and brackets that do not balance spoil one sentence only.
//!
//! ```
//! use treewise::evalb::{Evaluation, Parameters, SentenceFile};
//!
//! let gold = SentenceFile::from_text("gold", "(S (NP (N a)) (VP (V b)))\n(S (N c))\n");
//! let test = SentenceFile::from_text("test", "(S (NP (N a)) (VP (V b)))\n(())\n");
//! let evaluation = Evaluation::new(&Parameters::default(), &gold, &test);
//! assert_eq!((evaluation.all.f1, evaluation.all.skipped), (100.0, 1));
//! assert!(evaluation.to_string().contains("Bracketing FMeasure       = 100.00"));
//! ```

mod evaluation;
mod file;
mod layout;
mod parameters;
mod reading;
mod report;
mod warnings;

pub use evaluation::Evaluation;
pub use file::SentenceFile;
pub use parameters::Parameters;

/// What ends a token. A no-break space and its kin are part of one.
fn is_space(character: char) -> bool {
    matches!(character, ' ' | '\t'..='\r')
}
