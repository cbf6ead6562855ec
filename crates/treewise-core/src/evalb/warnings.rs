//! What the report's figures hide.

use std::collections::BTreeMap;

use super::Evaluation;
use crate::score::brackets::{Bracket, BracketTotals};
use crate::tree::is_wrapper;

impl Evaluation {
    /// Why the figures may mislead: failed sentences are left out, or a root wrapper is scored.
    pub fn warnings(&self) -> Vec<String> {
        if self.stopped.is_some() {
            return Vec::new();
        }
        let nothing = self.sentences.is_empty().then(|| "there are no sentences to score".to_owned());
        nothing.into_iter().chain(self.failures()).chain(self.wrappers()).collect()
    }

    fn failures(&self) -> Option<String> {
        let BracketTotals { sentences, valid, errors, skipped, f1, f1_with_failures, .. } = self.all;
        let all = sentences + self.missing.len();
        let missing = if all > sentences { format!(", {} missing", all - sentences) } else { String::new() };
        (valid < all).then(|| {
            format!(
                "F1 {f1:.2} leaves out {} of {all} sentences ({errors} in error, {skipped} skipped{missing}); \
                 with them counted it is {f1_with_failures:.2}",
                all - valid
            )
        })
    }

    fn wrappers(&self) -> Vec<String> {
        let mut free_matches: BTreeMap<&str, usize> = BTreeMap::new();
        for score in self.sentences.iter().filter(|score| score.is_valid()) {
            if let Some(root) = wrapper(&score.gold) {
                *free_matches.entry(root.label.as_str()).or_default() += usize::from(root.matched);
            }
            if let Some(root) = wrapper(&score.test) {
                free_matches.entry(root.label.as_str()).or_default();
            }
        }
        let describe = |(label, free)| {
            let effect = match free {
                0 => "lowers the scores".to_owned(),
                _ => format!("earns a free match in {free} of {} sentences", self.all.valid),
            };
            let (name, remedy) = match label {
                "" => ("the unlabelled root", "label it TOP and use DELETE_LABEL TOP".to_owned()),
                _ => (label, format!("put DELETE_LABEL {label} in the parameter file")),
            };
            format!("{name} is scored as a bracket and {effect}; to leave it out, {remedy}")
        };
        free_matches.into_iter().map(describe).collect()
    }
}

fn wrapper(brackets: &[Bracket]) -> Option<&Bracket> {
    brackets.first().filter(|root| is_wrapper(root.label.as_str()))
}
