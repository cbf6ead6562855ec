//! `treewise grammar`

mod induce;
mod parse;
mod parses;
mod reestimate;
mod sample;
mod score;
mod sentences;

pub(crate) use induce::InductionFlags;
pub(crate) use parses::{Analysis, ParseOutput};
pub(crate) use sentences::SentenceInput;
use treewise_core::format::Input;
use treewise_grammar::Grammar;

use crate::failure::{Outcome, note};

commands! {
    Induce(induce::Induce),
    Sample(sample::Sample),
    Parse(parse::Parse),
    Reestimate(reestimate::Reestimate),
    Score(score::Score),
}

pub(crate) fn read_grammar(input: Input) -> Outcome<Grammar> {
    let (grammar, notes) = Grammar::read(input)?;
    notes.iter().for_each(note);
    Ok(grammar)
}
