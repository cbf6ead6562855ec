//! Parsing a sentence with a grammar, in each of the ways that the chart allows.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use treewise_core::format::{Known, Sentence};
use treewise_core::memory;
use treewise_core::numeric::Wide;
use treewise_core::settings::Range;
use treewise_core::tree::Tree;

use super::bracketing::Bracketing;
use super::chart::{BinarizedGrammar, Chart, Halt, Posteriors, Semiring, SumProduct, Viterbi, Weights};
use super::clauses::Program;
use super::derivation::ParseBuilder;
use super::derivations::Derivation;
use super::scores::RuleWeights;
use super::vocabulary::Vocabulary;
use super::{Grammar, RuleScores, Unparsed};

/// Between these, what underflows or overflows in `f64` does not reach the result.
const SAFE_TOTALS: std::ops::Range<f64> = 1e-250..1e250;
/// While no value passes this, none that underflows can matter.
const MAX_SAFE_VALUE: f64 = 1e90;

/// An exhaustive parser for one grammar: CKY or, for clauses with arguments, Earley deduction. It counts only the
/// parses that agree with what is [known](Sentence::knowing) of a sentence.
///
/// Its charts and lists keep to the process's budget of memory, which all threads share.
#[derive(Clone)]
pub struct Parser {
    grammar: Grammar,
    pub(super) vocabulary: Vocabulary,
    pub(super) binarized: BinarizedGrammar,
    best: Weights<Viterbi>,
    sums: Weights<f64>,
    /// The rules as clauses, once they are needed as such.
    pub(super) program: OnceLock<Result<Arc<Program>, &'static str>>,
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

pub(super) type Parsed<T> = Result<T, Unparsed>;

/// What a sum over all derivations is for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Wanted {
    Total,
    RuleCounts,
    Nodes,
}

impl Parser {
    /// A threshold for [`expected_brackets`](Self::expected_brackets). F1 is highest near half of itself.
    pub const DEFAULT_THRESHOLD: f64 = 0.4;
    /// The thresholds that make sense.
    #[doc(hidden)]
    pub const THRESHOLDS: Range =
        Range::Rule("from 0 and below 1", |threshold| (0.0..1.0).contains(&threshold));

    /// Binarises the grammar.
    pub fn new(grammar: Grammar) -> Self {
        let binarized = BinarizedGrammar::new(&grammar);
        let best = Weights::of(&binarized, &grammar, &RuleWeights::Probabilities);
        let sums = Weights::of(&binarized, &grammar, &RuleWeights::Probabilities);
        Self {
            vocabulary: Vocabulary::new(&grammar),
            grammar,
            binarized,
            best,
            sums,
            program: OnceLock::new(),
        }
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
        match self.for_chart(sentence, scores)? {
            Some(scores) => self.best_in_chart(sentence, count, &scores),
            None => memory::share(|| self.best_proofs(sentence, count, scores)),
        }
    }

    /// The scores with which the chart gives the right parses, if it can. A phrase that crosses a known bracket scores 0.
    fn for_chart<'a>(
        &self,
        sentence: &Sentence,
        scores: &'a RuleScores,
    ) -> Parsed<Option<Cow<'a, RuleScores>>> {
        let words = sentence.words().len();
        if let Some(cause) = scores.mismatch(self.grammar.rules.len(), words) {
            return Err(self.refuse(sentence, cause.into()));
        }
        Ok(match sentence.known() {
            _ if !self.grammar.is_context_free() => None,
            None => Some(Cow::Borrowed(scores)),
            Some(Known::Brackets(spans)) if scores.spans.is_none() => {
                memory::check_block(words.saturating_mul(4 * words))
                    .map_err(|shortage| self.halted(sentence, shortage.into(), 1))?;
                let (brackets, groups) =
                    (Bracketing::new(spans, words), self.grammar.shown.iter().map(|label| label.map(|_| 0)));
                let forbid = |span, logs: &mut [f64]| {
                    logs.fill(if brackets.crosses(span) { f64::NEG_INFINITY } else { 0.0 })
                };
                Some(Cow::Owned(scores.clone().with_spans(groups.collect(), words, forbid)))
            }
            Some(_) => None,
        })
    }

    /// Adds a derivation to the `parses`, and gives its bytes.
    pub(super) fn keep(
        &self,
        sentence: &Sentence,
        (mut rules, log_probability): Derivation,
        parses: &mut Vec<Parse>,
    ) -> usize {
        rules.shrink_to_fit();
        let tree = self.builder(sentence).whole(&rules);
        // A rule's number and a node take 8 bytes each, which the allocator rounds up.
        let bytes = 9 * (rules.len() + tree.node_count());
        parses.push(Parse { tree, log_probability, rules });
        bytes
    }

    fn best_in_chart(&self, sentence: &Sentence, count: usize, scores: &RuleScores) -> Parsed<Vec<Parse>> {
        let tokens = self.tokens(sentence);
        let weights = self.weights(Some(&self.best), scores);
        let halted = |halt| self.halted(sentence, halt, 1);
        memory::share(|| {
            let chart = Chart::fill(&self.binarized, &weights, scores.spans.as_ref(), &tokens, false)
                .map_err(halted)?;
            let mut parses = Vec::new();
            let mut keep = |derivation| self.keep(sentence, derivation, &mut parses);
            chart.best(None, count.max(1), &mut keep).map_err(|halt| self.halted(sentence, halt, count))?;
            if parses.is_empty() {
                return Err(self.without_parse(sentence, chart.fragments().map_err(halted)?));
            }
            parses.truncate(count);
            Ok(parses)
        })
    }

    /// The natural log of the sentence's probability: the sum over its derivations.
    pub fn log_probability(&self, sentence: &Sentence, scores: &RuleScores) -> Parsed<f64> {
        memory::share(|| Ok(self.sum(sentence, scores, Wanted::Total)?.0))
    }

    /// By the inside-outside algorithm.
    pub fn expectations(&self, sentence: &Sentence, scores: &RuleScores) -> Parsed<Expectations> {
        memory::share(|| {
            let (log_probability, posteriors) = self.sum(sentence, scores, Wanted::RuleCounts)?;
            Ok(Expectations { log_probability, rule_counts: posteriors.rules })
        })
    }

    /// The tree with the highest sum, over its labelled brackets, of their probability less
    /// `threshold`; and the sentence's log probability. A higher threshold trades recall for precision.
    pub fn expected_brackets(
        &self,
        sentence: &Sentence,
        threshold: f64,
        scores: &RuleScores,
    ) -> Parsed<(Tree, f64)> {
        memory::share(|| {
            let (log_probability, posteriors) = self.sum(sentence, scores, Wanted::Nodes)?;
            Ok((
                posteriors.best_brackets(&self.binarized, threshold, self.builder(sentence)),
                log_probability,
            ))
        })
    }

    /// The sentence's log probability, and the posteriors if they are `wanted`. It tries `f64` first, then
    /// `f64` with every word scaled, and last a wider exponent.
    fn sum(&self, sentence: &Sentence, scores: &RuleScores, wanted: Wanted) -> Parsed<(f64, Posteriors)> {
        let Some(scores) = self.for_chart(sentence, scores)? else {
            return self.sum_of_proofs(sentence, scores, wanted);
        };
        let (scores, tokens) = (&*scores, self.tokens(sentence));
        let halted = |halt| self.halted(sentence, halt, 1);
        let narrow = (!scores.underflows()).then(|| self.weights(Some(&self.sums), scores));
        if let Some(weights) = &narrow {
            let is_safe = |total: f64| SAFE_TOTALS.contains(&total);
            if let Some(found) = self.sum_in(weights, &tokens, scores, wanted, is_safe).map_err(halted)? {
                return Ok(found);
            }
        }
        let best = self.best_in_chart(sentence, 1, scores)?[0].log_probability;
        if let Some(mut weights) = narrow.filter(|_| wanted != Wanted::Total).map(Cow::into_owned) {
            // Scaling the best parse to 1 mostly serves, in half the memory of wide numbers.
            weights.word = (-best / tokens.len().max(1) as f64).exp();
            let scaled =
                self.sum_in(&weights, &tokens, scores, wanted, |total| total > 0.5).map_err(halted)?;
            if let Some((log, posteriors)) = scaled.filter(|(_, posteriors)| posteriors.peak < MAX_SAFE_VALUE)
            {
                return Ok((log + best, posteriors));
            }
        }
        let wide = self.sum_in(&self.weights(None, scores), &tokens, scores, wanted, Wide::is_positive);
        wide.map_err(halted)?.ok_or_else(|| halted(Halt::Cycle))
    }

    /// The same with these `weights`; `None` if the result is out of their range.
    fn sum_in<S: SumProduct>(
        &self,
        weights: &Weights<S>,
        tokens: &[Option<u32>],
        scores: &RuleScores,
        wanted: Wanted,
        is_safe: impl Fn(S) -> bool,
    ) -> Result<Option<(f64, Posteriors)>, Halt> {
        let needs_outside = wanted != Wanted::Total;
        let chart = Chart::fill(&self.binarized, weights, scores.spans.as_ref(), tokens, needs_outside)?;
        if !is_safe(chart.total()) {
            return Ok(None);
        }
        let posteriors =
            if needs_outside { chart.posteriors(wanted == Wanted::Nodes)? } else { Posteriors::default() };
        let is_finite = posteriors.rules.iter().all(|count| count.is_finite());
        Ok(is_finite.then(|| (chart.total().log(), posteriors)))
    }

    fn weights<'a, S: Semiring>(
        &self,
        of_grammar: Option<&'a Weights<S>>,
        scores: &RuleScores,
    ) -> Cow<'a, Weights<S>> {
        match (&scores.weights, of_grammar) {
            (RuleWeights::Probabilities, Some(of_grammar)) => Cow::Borrowed(of_grammar),
            (given, _) => Cow::Owned(Weights::of(&self.binarized, &self.grammar, given)),
        }
    }

    fn tokens(&self, sentence: &Sentence) -> Vec<Option<u32>> {
        let symbol = |terminal| self.binarized.terminals.get(&terminal?).copied();
        self.terminals_of(sentence).into_iter().map(symbol).collect()
    }

    pub(super) fn builder<'a>(&'a self, sentence: &'a Sentence) -> ParseBuilder<'a> {
        ParseBuilder::new(&self.grammar, Some(sentence))
    }
}
