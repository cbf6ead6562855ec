//! What the beam shows at each word.

use std::f64::consts::LN_2;

use serde::Serialize;

use super::Search;
use crate::incremental::lexicon::Token;

/// The figures for one token, or for the end of the sentence. None depends on a later token.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Measures {
    /// `-log2` of the token's probability, given those before it.
    pub surprisal: f64,
    /// The part of the surprisal that changed the beliefs about the structure and the tag: the
    /// divergence of their distribution after the token from that before it.
    pub syntactic: f64,
    /// The rest: the expected surprisal of the token, given the structure and the tag.
    pub lexical: f64,
    /// The entropy of the beam after the token, in bits.
    pub entropy: f64,
    /// The expected number of phrases that are open after the token.
    pub open_nodes: f64,
    /// The expected number of phrases that the token added.
    pub nodes_built: f64,
    /// Whether the best analysis is no continuation of the best one before the token.
    pub revised: bool,
    /// Whether training never saw the word, so that its spelling class stood in for it.
    pub unknown: bool,
    /// Whether the beam held no analysis that fitted: each that is left needs a connection path, or
    /// gives a known word a tag, that training never saw.
    pub fallback: bool,
    /// `log10` of the word's count, plus one, in a million tokens of training.
    pub log_frequency: f64,
}

impl Search<'_> {
    /// The figures of the last step, which read `token` or ended the sentence.
    pub(in crate::incremental) fn measures(&self, token: Option<&Token>) -> Measures {
        let Self { model, candidates, analyses, .. } = self;
        let mut measures = Measures {
            surprisal: (-self.log_probability / LN_2).max(0.0),
            revised: self.lattice.before(self.best_node()) != Some(self.best_before),
            ..Measures::default()
        };
        for analysis in analyses {
            measures.entropy -= analysis.log_share.exp() * analysis.log_share / LN_2;
            measures.open_nodes += analysis.log_share.exp() * f64::from(analysis.state.phrase.depth);
        }
        measures.entropy = measures.entropy.abs();
        if let Some(token) = token {
            let path = |number: u32| &model.moves.paths[number as usize];
            for candidate in candidates {
                let share = (candidate.score - self.log_probability).exp();
                let shape = model.moves.shape(path(candidate.step.path));
                measures.lexical -= share * candidate.lexical / LN_2;
                measures.nodes_built += share * (shape.inserted.len() + shape.down.len()) as f64;
            }
            measures.lexical = measures.lexical.clamp(0.0, measures.surprisal);
            measures.unknown = token.word.is_none();
            measures.fallback = !candidates.iter().any(|candidate| {
                let has_tag = measures.unknown || self.readings[candidate.reading as usize].is_attested;
                has_tag && path(candidate.step.path).count > 0
            });
            measures.log_frequency = model.lexicon.log_frequency(token);
        }
        measures.syntactic = measures.surprisal - measures.lexical;
        measures
    }
}
