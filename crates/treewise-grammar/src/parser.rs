//! Parsing a sentence with a grammar, in each of the ways that the chart allows.

use std::borrow::Cow;

use treewise_core::format::Sentence;
use treewise_core::lexical::{escape, spelling_classes};
use treewise_core::numeric::Wide;
use treewise_core::settings::Range;
use treewise_core::tree::{Label, Tree};

use super::chart::{BinarizedGrammar, Chart, Halt, Posteriors, Semiring, SumProduct, Viterbi, Weights};
use super::derivation::ParseBuilder;
use super::{Grammar, RuleScores};

/// Between these, what underflows or overflows in `f64` does not reach the result.
const SAFE_TOTALS: std::ops::Range<f64> = 1e-250..1e250;
/// While no value passes this, none that underflows can matter.
const MAX_SAFE_VALUE: f64 = 1e90;
/// The tag of a word that a grammar of words cannot place.
const NO_TAG: &str = "X";

/// An exhaustive CKY parser for one grammar.
#[derive(Clone)]
pub struct Parser {
    grammar: Grammar,
    binarized: BinarizedGrammar,
    best: Weights<Viterbi>,
    sums: Weights<f64>,
    memory: usize,
}

treewise_core::opaque_debug!(Parser);

/// One derivation of a sentence.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Parse {
    /// Without the symbols of binarisation, annotations, and nodes that cover no word.
    pub tree: Tree,
    /// The natural log of the product of its rules' scores.
    pub log_probability: f64,
    /// The numbers of its rules, in the order of a leftmost derivation.
    pub rules: Vec<usize>,
}

/// What all the derivations of a sentence come to.
#[derive(Clone, Debug)]
pub struct Expectations {
    /// The natural log of the sum of their probabilities.
    pub log_probability: f64,
    /// How often each rule is used, on average.
    pub rule_counts: Vec<f64>,
}

/// A sentence without a parse.
#[derive(Clone, Debug, thiserror::Error)]
#[error("no parse: {cause}")]
#[non_exhaustive]
pub struct Unparsed {
    /// Why it has none.
    pub cause: String,
    /// The fewest phrases that cover its words, side by side under the start symbol.
    pub tree: Tree,
}

impl From<Unparsed> for treewise_core::Error {
    fn from(unparsed: Unparsed) -> Self {
        Self::Data(unparsed.to_string())
    }
}

type Parsed<T> = Result<T, Unparsed>;

impl Parser {
    /// A threshold for [`expected_brackets`](Self::expected_brackets). F1 is highest near half of itself.
    pub const DEFAULT_THRESHOLD: f64 = 0.4;
    /// The thresholds that make sense.
    #[doc(hidden)]
    pub const THRESHOLDS: Range =
        Range::Rule("from 0 and below 1", |threshold| (0.0..1.0).contains(&threshold));
    /// The bytes that one sentence's chart may take, until [`set_memory`](Self::set_memory).
    pub const DEFAULT_MEMORY: usize = 1_600_000_000;

    /// Binarises the grammar.
    pub fn new(grammar: Grammar) -> Self {
        let binarized = BinarizedGrammar::new(&grammar);
        let (best, sums) = (Weights::of(&binarized, &grammar, None), Weights::of(&binarized, &grammar, None));
        Self { grammar, binarized, best, sums, memory: Self::DEFAULT_MEMORY }
    }

    /// Sets the bytes that one sentence's chart may take. A sentence that needs
    /// more is [`Unparsed`].
    pub fn set_memory(&mut self, bytes: usize) {
        self.memory = bytes;
    }

    /// The grammar that it was made from.
    pub fn grammar(&self) -> &Grammar {
        &self.grammar
    }

    /// The most probable derivation. A tie goes to the earlier rule, and then to the shorter first part.
    pub fn viterbi(&self, sentence: &Sentence, scores: &RuleScores) -> Parsed<Parse> {
        Ok(self.k_best(sentence, 1, scores)?.swap_remove(0))
    }

    /// The `count` most probable derivations, from the best: at least one, and fewer if there are no more.
    pub fn k_best(&self, sentence: &Sentence, count: usize, scores: &RuleScores) -> Parsed<Vec<Parse>> {
        let tokens = self.tokens(sentence, scores)?;
        let weights = self.weights(Some(&self.best), scores);
        let halted = |halt| self.halted(sentence, halt);
        let chart = Chart::fill(&self.binarized, &weights, scores.spans.as_ref(), &tokens, self.memory)
            .map_err(halted)?;
        let derivations = chart.best(None, count.max(1)).map_err(halted)?;
        if derivations.is_empty() {
            return Err(self.unparsed(sentence, self.why_no_parse(sentence), chart.fragments()));
        }
        let parse = |(rules, log_probability): (Vec<usize>, f64)| Parse {
            tree: self.builder(sentence).whole(&rules),
            log_probability,
            rules,
        };
        Ok(derivations.into_iter().take(count).map(parse).collect())
    }

    /// The natural log of the sentence's probability: the sum over its derivations.
    pub fn log_probability(&self, sentence: &Sentence, scores: &RuleScores) -> Parsed<f64> {
        Ok(self.sum(sentence, scores, false)?.0)
    }

    /// By the inside-outside algorithm.
    pub fn expectations(&self, sentence: &Sentence, scores: &RuleScores) -> Parsed<Expectations> {
        let (log_probability, posteriors) = self.sum(sentence, scores, true)?;
        Ok(Expectations { log_probability, rule_counts: posteriors.rules })
    }

    /// The tree with the highest sum, over its labelled brackets, of their probability less
    /// `threshold`; and the sentence's log probability. A higher threshold trades recall for precision.
    pub fn expected_brackets(
        &self,
        sentence: &Sentence,
        threshold: f64,
        scores: &RuleScores,
    ) -> Parsed<(Tree, f64)> {
        let (log_probability, posteriors) = self.sum(sentence, scores, true)?;
        Ok((posteriors.best_brackets(&self.binarized, threshold, self.builder(sentence)), log_probability))
    }

    /// The token if the grammar has it, as it is or as the Penn Treebank spells it; or else the
    /// narrowest class of its spelling.
    #[doc(hidden)]
    pub fn terminal_for(&self, token: Label) -> Option<Label> {
        let is_terminal = |label: &Label| self.binarized.terminals.contains_key(label);
        let escaped = || escape(token.as_str()).map(Label::from).filter(is_terminal);
        let class = || spelling_classes(token.as_str()).into_iter().find(is_terminal);
        [token.verbatim(), token].into_iter().find(is_terminal).or_else(escaped).or_else(class)
    }

    /// The sentence's log probability, and the posteriors if it `needs_outside`. It tries `f64` first, then
    /// `f64` with every word scaled, and last a wider exponent.
    fn sum(
        &self,
        sentence: &Sentence,
        scores: &RuleScores,
        needs_outside: bool,
    ) -> Parsed<(f64, Posteriors)> {
        let tokens = self.tokens(sentence, scores)?;
        let halted = |halt| self.halted(sentence, halt);
        let is_safe = |total: f64| SAFE_TOTALS.contains(&total);
        let narrow =
            self.sum_in(&self.weights(Some(&self.sums), scores), &tokens, scores, needs_outside, is_safe);
        if let Some(found) = narrow.map_err(halted)? {
            return Ok(found);
        }
        let best = self.viterbi(sentence, scores)?.log_probability;
        if needs_outside {
            // Scaling the best parse to 1 mostly serves, in half the memory of wide numbers.
            let mut weights = self.weights(Some(&self.sums), scores).into_owned();
            weights.word = (-best / tokens.len().max(1) as f64).exp();
            let scaled = self.sum_in(&weights, &tokens, scores, true, |total| total > 0.5).map_err(halted)?;
            if let Some((log, posteriors)) = scaled.filter(|(_, posteriors)| posteriors.peak < MAX_SAFE_VALUE)
            {
                return Ok((log + best, posteriors));
            }
        }
        let wide =
            self.sum_in(&self.weights(None, scores), &tokens, scores, needs_outside, Wide::is_positive);
        wide.map_err(halted)?.ok_or_else(|| halted(Halt::Cycle))
    }

    /// The same with these `weights`; `None` if the result is out of their range.
    fn sum_in<S: SumProduct>(
        &self,
        weights: &Weights<S>,
        tokens: &[Option<u32>],
        scores: &RuleScores,
        needs_outside: bool,
        is_safe: impl Fn(S) -> bool,
    ) -> Result<Option<(f64, Posteriors)>, Halt> {
        // The outside values take as much as the inside.
        let memory = if needs_outside { self.memory / 2 } else { self.memory };
        let chart = Chart::fill(&self.binarized, weights, scores.spans.as_ref(), tokens, memory)?;
        if !is_safe(chart.total()) {
            return Ok(None);
        }
        let posteriors = if needs_outside { chart.posteriors()? } else { Posteriors::default() };
        let is_finite = posteriors.rules.iter().all(|count| count.is_finite());
        Ok(is_finite.then(|| (chart.total().log(), posteriors)))
    }

    fn weights<'a, S: Semiring>(
        &self,
        of_grammar: Option<&'a Weights<S>>,
        scores: &RuleScores,
    ) -> Cow<'a, Weights<S>> {
        match (scores.weights.as_deref(), of_grammar) {
            (None, Some(of_grammar)) => Cow::Borrowed(of_grammar),
            (given, _) => Cow::Owned(Weights::of(&self.binarized, &self.grammar, given)),
        }
    }

    fn tokens(&self, sentence: &Sentence, scores: &RuleScores) -> Parsed<Vec<Option<u32>>> {
        let tokens = self.grammar.tags_read(sentence).unwrap_or(sentence.words());
        if let Some(cause) = scores.mismatch(self.grammar.rules.len(), tokens.len()) {
            return Err(self.refuse(sentence, cause.into()));
        }
        let symbol = |&token: &Label| self.binarized.terminals.get(&self.terminal_for(token)?).copied();
        Ok(tokens.iter().map(symbol).collect())
    }

    fn builder<'a>(&'a self, sentence: &'a Sentence) -> ParseBuilder<'a> {
        ParseBuilder::new(&self.grammar, Some(sentence))
    }

    fn why_no_parse(&self, sentence: &Sentence) -> String {
        let mut tokens = self.grammar.tags_read(sentence).unwrap_or(sentence.words()).iter().zip(1..);
        let kind = if self.grammar.conventions.reads_tags { "tag" } else { "word" };
        match tokens.find(|&(&token, _)| self.terminal_for(token).is_none()) {
            Some((token, position)) => {
                format!("the {kind} {token:?}, at position {position}, is not in the grammar")
            }
            None if sentence.words().is_empty() => "the sentence is empty".into(),
            None => format!("the rules do not lead from {} to these {kind}s", self.grammar.start),
        }
    }

    fn halted(&self, sentence: &Sentence, halt: Halt) -> Unparsed {
        let (words, limit) = (sentence.words().len(), self.memory / 1_000_000);
        let cause = match halt {
            Halt::TooLarge => format!("the chart for these {words} words passes the limit of {limit} MB"),
            Halt::Cycle => {
                "a derivation is endless or huge, as with a cycle of unary rules of probability near 1".into()
            }
        };
        self.refuse(sentence, cause)
    }

    /// A sentence that is not even tried.
    #[doc(hidden)]
    pub fn refuse(&self, sentence: &Sentence, cause: String) -> Unparsed {
        self.unparsed(sentence, cause, vec![None; sentence.words().len()])
    }

    fn unparsed(&self, sentence: &Sentence, cause: String, fragments: Vec<Option<Vec<usize>>>) -> Unparsed {
        let mut builder = self.builder(sentence);
        for fragment in fragments {
            match fragment {
                Some(rules) => builder.derive(&rules, true),
                None if self.grammar.conventions.reads_tags => builder.next_word(),
                None => {
                    builder.open(Label::new(NO_TAG));
                    builder.next_word();
                    builder.close();
                }
            }
        }
        Unparsed { cause, tree: builder.finish() }
    }
}
