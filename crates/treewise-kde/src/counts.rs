//! The output map of the paper: a tree as the counts of its rules, and counts as probabilities.

use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::FxHashMap;
use treewise_core::tree::Tree;
use treewise_core::{Result, parallel};
use treewise_grammar::{Grammar, Parser, Production, RuleScores};

use super::Settings;
use super::regression::{Multinomials, Targets};

/// Which rules are predicted. An output is a common rule, or all the other rules of its nonterminal.
pub(super) struct Outputs {
    /// The rules of each output.
    pub(super) rules: Vec<Vec<usize>>,
    /// The outputs of each nonterminal that has any.
    pub(super) runs: Vec<Range<usize>>,
    output_of: FxHashMap<usize, usize>,
    rule_of: FxHashMap<Production, usize>,
}

impl Outputs {
    /// The `max_rules` rules that `trees` use most often. The words of a tag are not among them, as the
    /// sentence itself shows them.
    pub(super) fn of_commonest(parser: &Parser, settings: &Settings, trees: &[Tree]) -> Result<Self> {
        let (grammar, mut uses) = (parser.grammar(), vec![0.0; parser.grammar().rules().len()]);
        let counter = Self::new(grammar, Vec::new());
        for chunk in trees.chunks(4096) {
            let each = parallel::try_map(chunk, |tree| counter.uses(parser, settings, tree))?;
            each.into_iter().flatten().for_each(|(rule, count)| uses[rule] += count);
        }
        let mut phrases = grammar.alternatives();
        phrases.values_mut().for_each(|rules| rules.retain(|&rule| grammar.rules()[rule].probability > 0.0));
        phrases.retain(|_, rules| !rules.iter().all(|&rule| grammar.is_lexical(rule)));
        let mut common: Vec<usize> = phrases.values().flatten().copied().collect();
        common.sort_by(|&first, &second| uses[second].total_cmp(&uses[first]));
        common.truncate(settings.max_rules);
        common.sort_unstable();
        let mut rules = Vec::new();
        for all in phrases.into_values() {
            let (frequent, rare): (Vec<_>, Vec<_>) =
                all.into_iter().partition(|rule| common.binary_search(rule).is_ok());
            let pooled = Some(rare).filter(|rare| !rare.is_empty() && !frequent.is_empty());
            rules.extend(frequent.into_iter().map(|rule| vec![rule]).chain(pooled));
        }
        Ok(Self::new(grammar, rules))
    }

    /// Each list in `rules` must hold a rule of the grammar.
    pub(super) fn new(grammar: &Grammar, rules: Vec<Vec<usize>>) -> Self {
        let left = |output: &Vec<usize>| grammar.rules()[output[0]].left;
        let mut runs: Vec<Range<usize>> = Vec::new();
        for run in rules.chunk_by(|first, second| left(first) == left(second)) {
            let start = runs.last().map_or(0, |last| last.end);
            runs.push(start..start + run.len());
        }
        let mut output_of = FxHashMap::default();
        for (output, members) in rules.iter().enumerate() {
            output_of.extend(members.iter().map(|&rule| (rule, output)));
        }
        let productions = grammar.rules().iter().map(|rule| (rule.left, rule.right.clone()));
        Self { rules, runs, output_of, rule_of: productions.zip(0..).collect() }
    }

    /// The rules that derive `tree`, with their counts. The user's grammar may do that in several ways, and
    /// the counts are then expected ones.
    fn uses(&self, parser: &Parser, settings: &Settings, tree: &Tree) -> Result<Vec<(usize, f64)>> {
        if settings.grammar.is_some() {
            let expected = parser.expectations(&settings.known(tree), &RuleScores::default())?;
            return Ok(expected
                .rule_counts
                .into_iter()
                .enumerate()
                .filter(|(_, count)| *count > 0.0)
                .collect());
        }
        let productions = settings.induction.productions(parser, tree)?;
        Ok(productions.iter().filter_map(|production| Some((*self.rule_of.get(production)?, 1.0))).collect())
    }

    /// The count of each output that `tree` has, in order.
    pub(super) fn counts(
        &self,
        parser: &Parser,
        settings: &Settings,
        tree: &Tree,
    ) -> Result<Vec<(usize, f64)>> {
        let mut counts = BTreeMap::<usize, f64>::new();
        for (rule, count) in self.uses(parser, settings, tree)? {
            if let Some(&output) = self.output_of.get(&rule) {
                *counts.entry(output).or_default() += count;
            }
        }
        Ok(counts.into_iter().collect())
    }

    pub(super) fn targets(&self, parser: &Parser, settings: &Settings, trees: &[Tree]) -> Result<Targets> {
        let rows = parallel::try_map(trees, |tree| self.counts(parser, settings, tree))?;
        Ok(Targets { rows, width: self.rules.len() })
    }

    pub(super) fn multinomials(&self, grammar: &Grammar) -> Multinomials<'_> {
        let priors = self.rules.iter().map(|rules| share(grammar, rules)).collect();
        Multinomials { runs: &self.runs, priors }
    }

    /// The probability of each rule, from positive `amounts` of the outputs. Within an output, and for
    /// a nonterminal without any, the rules keep their proportions.
    pub(super) fn probabilities(&self, grammar: &Grammar, amounts: &[f64]) -> Vec<f64> {
        let mut probabilities: Vec<f64> = grammar.rules().iter().map(|rule| rule.probability).collect();
        for run in &self.runs {
            let total: f64 = amounts[run.clone()].iter().sum();
            for output in run.clone() {
                let factor = amounts[output] / total / share(grammar, &self.rules[output]);
                self.rules[output].iter().for_each(|&rule| probabilities[rule] *= factor);
            }
        }
        probabilities
    }
}

fn share(grammar: &Grammar, rules: &[usize]) -> f64 {
    rules.iter().map(|&rule| grammar.rules()[rule].probability).sum()
}
