//! A trained parser, and what it can be asked.

use rustc_hash::FxHashSet;
use treewise_core::tree::{Label, Tree};

use super::lexicon::Token;
use super::moves::Move;
use super::network::Model;
use super::search::Search;
use super::trees::with_words;
use super::{Beam, Measures, ParserSettings};

/// A word-by-word parser.
///
/// Tokens are plain text. A treebank's spellings, such as `-LRB-` and `1\/2`, mean the same as the plain
/// ones, and so do all double quotes. Trees keep the tokens as they were given, under a `TOP` root.
#[derive(Clone)]
pub struct Parser {
    pub(super) model: Model,
    pub(super) settings: ParserSettings,
}

treewise_core::opaque_debug!(Parser);

/// A tree for a whole sentence.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Parse {
    /// The tree, with its words.
    pub tree: Tree,
    /// The natural logarithm of the joint probability of the tree and the words.
    pub log_probability: f64,
}

/// A tree for the words so far.
#[derive(Clone, Debug, PartialEq)]
pub struct Analysis {
    pub tree: Tree,
    /// Its share of the beam, with that of the trees that differ only in what the model has forgotten.
    pub share: f64,
}

impl Parser {
    /// The settings that it was trained with.
    pub fn settings(&self) -> &ParserSettings {
        &self.settings
    }

    /// The best parse; `None` only if there are no tokens.
    pub fn parse(&self, tokens: &[impl AsRef<str>], beam: Beam) -> Option<Parse> {
        self.k_best(tokens, 1, beam).pop()
    }

    /// Up to `k` different parses, from the best down.
    pub fn k_best(&self, tokens: &[impl AsRef<str>], k: usize, beam: Beam) -> Vec<Parse> {
        self.best_parses(&Vec::from_iter(tokens.iter().map(AsRef::as_ref)), k, beam)
    }

    /// Not generic, so that its loops are optimised even if the caller is not.
    fn best_parses(&self, tokens: &[&str], k: usize, beam: Beam) -> Vec<Parse> {
        if tokens.is_empty() {
            return Vec::new();
        }
        let mut search = self.search(tokens, beam, |_, _| {});
        let (end, words, mut seen) = (search.finish(), labels(tokens), FxHashSet::default());
        let parses = search.lattice.derivations(end).map(|(moves, log_probability)| Parse {
            tree: self.tree(&moves[..tokens.len()], &words),
            log_probability,
        });
        // A few trees have a second, far less likely derivation.
        parses
            .take(k.saturating_mul(4))
            .filter(|parse| k == 1 || seen.insert(parse.tree.clone()))
            .take(k)
            .collect()
    }

    /// After each token, up to `count` analyses: the best, then its rivals by their shares.
    pub fn steps(&self, tokens: &[impl AsRef<str>], count: usize, beam: Beam) -> Vec<Vec<Analysis>> {
        let (words, mut steps) = (labels(tokens), Vec::new());
        self.search(tokens, beam, |search, _| {
            let (mut ranked, best) = (search.analyses.clone(), search.best_node());
            ranked.sort_by_key(|analysis| analysis.node != best);
            let analyses = ranked.iter().take(count).map(|analysis| Analysis {
                tree: self.tree(&search.lattice.moves_to(analysis.node), &words),
                share: analysis.log_share.exp(),
            });
            steps.push(analyses.collect());
        });
        steps
    }

    /// The measures of each token and then of the end of the sentence; none if there are no tokens.
    pub fn measures(&self, tokens: &[impl AsRef<str>], beam: Beam) -> Vec<Measures> {
        if tokens.is_empty() {
            return Vec::new();
        }
        let mut rows = Vec::with_capacity(tokens.len() + 1);
        let mut search =
            self.search(tokens, beam, |search, token| rows.push(Measures::of(search, Some(token))));
        search.finish();
        rows.push(Measures::of(&search, None));
        rows
    }

    /// Whether training saw this word, in any letter case.
    pub fn knows(&self, token: &str) -> bool {
        self.model.lexicon.tokens([token])[0].word.is_some()
    }

    /// The item of the vocabulary that a token counts as: the word in lower case, or its spelling class.
    #[doc(hidden)]
    pub fn word_type(&self, token: &str) -> &str {
        self.model.lexicon.name(&self.model.lexicon.tokens([token])[0])
    }

    fn search(
        &self,
        tokens: &[impl AsRef<str>],
        beam: Beam,
        mut after_each: impl FnMut(&Search<'_>, &Token),
    ) -> Search<'_> {
        let tokens = self.model.lexicon.tokens(tokens.iter().map(AsRef::as_ref));
        let mut search = Search::new(&self.model, &tokens, beam);
        for token in &tokens {
            search.advance(token);
            after_each(&search, token);
        }
        search
    }

    fn tree(&self, moves: &[Move], words: &[Label]) -> Tree {
        let tags = self.model.moves.derivation(moves[0], &moves[1..]).replay(moves.len());
        with_words(&tags, "TOP", words.iter().copied())
    }
}

fn labels(tokens: &[impl AsRef<str>]) -> Vec<Label> {
    tokens.iter().map(|token| Label::new(token.as_ref())).collect()
}
