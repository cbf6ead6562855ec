//! A grammar's probabilities from sentences, by expectation maximisation.
//!
//! For a context-free grammar this is the inside-outside algorithm. Clauses with arguments lose mass to derivations that fail, so
//! a sentence's likelihood is its weight over that of all successes. Cussens (2001) maximises that by adding the expected counts
//! in the failures. Those come to `calls · probability − count in the successes` for each rule. Any number of calls has the same
//! fixed points, and his is slow if most derivations fail, so the number is found here by a line search.

use treewise_core::format::Sentence;
use treewise_core::parallel::in_order;
use treewise_core::settings::Declared;
use treewise_core::{Error, Progress, Result, settings};

use super::clauses::SuccessMass;
use super::{Grammar, Parser, RuleScores, Unparsed};

/// The line search doubles the number of calls so often at most.
const MAX_DOUBLINGS: i32 = 8;

settings! {
    /// When expectation maximisation stops.
    #[derive(Clone, Debug)]
    pub struct Reestimation {
        /// The most updates of the probabilities.
        #[setting]
        pub iterations: usize = 20,
        /// Stop once an update raises the log likelihood by less than this share.
        #[setting(at_least(0))]
        pub tolerance: f64 = 1e-6,
        /// Count the grammar's own probabilities as so many uses of each nonterminal, so that no rule falls to 0.
        #[setting(within(0, 1_000_000_000))]
        pub prior: f64 = 0.0,
        /// Whether the derivations that fail are accounted for. Without that, probabilities are relative frequencies.
        pub counts_failures: bool = true,
    }
}

/// The outcome of [`Reestimation::fit`].
#[non_exhaustive]
pub struct Reestimated {
    /// The same rules. A nonterminal that no sentence uses keeps its probabilities.
    pub grammar: Grammar,
    /// The natural log of the parsed sentences' probability, at first and after each update.
    pub log_likelihoods: Vec<f64>,
    /// The sentences that had no parse and so were left out, by position.
    pub unparsed: Vec<(usize, Unparsed)>,
    /// What its user should know.
    pub note: Option<&'static str>,
}

/// A grammar after the E step.
struct Expected {
    grammar: Grammar,
    log_likelihood: f64,
    unparsed: Vec<(usize, Unparsed)>,
    /// Of each rule, in the sentences and in as many successful derivations.
    counts: Vec<f64>,
    in_successes: Vec<f64>,
}

impl Reestimation {
    /// Raises the probability that `grammar` gives to `sentences`, with what is [known](Sentence::knowing) of each.
    pub fn fit(&self, grammar: Grammar, sentences: &[Sentence], progress: &Progress) -> Result<Reestimated> {
        self.check_ranges()?;
        progress.plan(self.iterations.saturating_add(1).saturating_mul(sentences.len()));
        let given = Vec::from_iter(grammar.rules.iter().map(|rule| rule.probability));
        // Rounded probabilities that sum to over 1 would make the first update look like a loss.
        let first = with_counts(&grammar, &given);
        let mut mass = first.unifying().filter(|_| self.counts_failures).map(SuccessMass::new);
        let doublings = if mass.is_some() { MAX_DOUBLINGS } else { 0 };
        let mut latest = expect(first.clone(), sentences, mass.as_mut(), progress)?;
        let mut log_likelihoods = vec![latest.log_likelihood];
        for _ in 0..self.iterations {
            let mut best: Option<Expected> = None;
            for doubling in 0..=doublings {
                let mut counts = latest.adjusted_counts(2f64.powi(doubling));
                counts
                    .iter_mut()
                    .zip(&first.rules)
                    .for_each(|(count, rule)| *count += self.prior * rule.probability);
                progress.plan(if doubling > 0 { sentences.len() } else { 0 });
                let next = expect(with_counts(&latest.grammar, &counts), sentences, mass.as_mut(), progress)?;
                match &best {
                    Some(best) if next.log_likelihood <= best.log_likelihood => break,
                    _ if doublings == 0 || next.log_likelihood > latest.log_likelihood => best = Some(next),
                    _ => {}
                }
            }
            let Some(best) = best else { break };
            let has_settled =
                best.log_likelihood - latest.log_likelihood <= self.tolerance * latest.log_likelihood.abs();
            log_likelihoods.push(best.log_likelihood);
            latest = best;
            if has_settled {
                break;
            }
        }
        let sampled = "the program has too many proofs to sum, so the mass of those that fail was estimated from random ones";
        let note = mass.filter(|mass| mass.is_sampled).map(|_| sampled);
        Ok(Reestimated { grammar: latest.grammar, log_likelihoods, unparsed: latest.unparsed, note })
    }
}

impl Expected {
    /// With those of the failures, for a `factor` times the fewest calls that the successes allow.
    fn adjusted_counts(&self, factor: f64) -> Vec<f64> {
        let (mut counts, probability) =
            (self.counts.clone(), |rule: usize| self.grammar.rules[rule].probability);
        for rules in self.grammar.alternatives().values() {
            let possible = rules.iter().filter(|&&rule| probability(rule) > 0.0);
            let calls = factor
                * possible.map(|&rule| self.in_successes[rule] / probability(rule)).fold(0.0, f64::max);
            rules.iter().for_each(|&rule| {
                counts[rule] += (calls * probability(rule) - self.in_successes[rule]).max(0.0)
            });
        }
        counts
    }
}

/// The M step: the relative frequencies of the `counts`.
fn with_counts(grammar: &Grammar, counts: &[f64]) -> Grammar {
    let mut changed = grammar.clone();
    for rules in grammar.alternatives().values() {
        let sum: f64 = rules.iter().map(|&rule| counts[rule]).sum();
        rules
            .iter()
            .filter(|_| sum > 0.0)
            .for_each(|&rule| changed.rules[rule].probability = counts[rule] / sum);
    }
    changed
}

/// The E step: the expected count of each rule in all the sentences.
fn expect(
    grammar: Grammar,
    sentences: &[Sentence],
    mass: Option<&mut SuccessMass<'_>>,
    progress: &Progress,
) -> Result<Expected> {
    let (parser, zeros) = (Parser::new(grammar.clone()), vec![0.0; grammar.rules.len()]);
    let mut all = Expected {
        grammar,
        log_likelihood: 0.0,
        unparsed: Vec::new(),
        counts: zeros.clone(),
        in_successes: zeros,
    };
    let expectations =
        |number: usize| (number, parser.expectations(&sentences[number], &RuleScores::default()));
    in_order(sentences.len(), 8 * rayon::current_num_threads(), expectations, |(number, expected)| {
        match expected {
            Ok(expected) => {
                all.counts.iter_mut().zip(&expected.rule_counts).for_each(|(sum, count)| *sum += count);
                all.log_likelihood += expected.log_probability;
            }
            Err(unparsed) => {
                all.unparsed.push((number, unparsed.unless_refused(format_args!("sentence {}", number + 1))?))
            }
        }
        progress.advance(1)
    })?;
    if all.unparsed.len() == sentences.len() {
        let cause = all.unparsed.first().map_or("there are none", |(_, first)| &first.cause);
        return Err(Error::Data(format!("the grammar parses none of the sentences: {cause}")));
    }
    if let Some(mass) = mass {
        let (successes, parsed) =
            (mass.expectations(&all.grammar)?, (sentences.len() - all.unparsed.len()) as f64);
        all.log_likelihood -= parsed * successes.log_probability;
        all.in_successes = successes.rule_counts.iter().map(|count| parsed * count).collect();
    }
    Ok(all)
}
