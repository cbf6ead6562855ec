//! Corpora for the tests of attachment.

use treewise_core::format::{OnMalformed, Treebank};
use treewise_parse::attach::Corpus;

pub(crate) fn corpus(text: &str) -> Corpus {
    Corpus::new(&Treebank::parse(text, "test", OnMalformed::Stop).unwrap(), OnMalformed::Stop).unwrap().0
}

pub(crate) fn sample() -> Corpus {
    Corpus::new(&Treebank::sample().unwrap(), OnMalformed::Stop).unwrap().0
}
