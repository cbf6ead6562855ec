//! A grammar's probabilities from sentences alone, by the inside-outside algorithm.

use treewise_core::format::Sentence;
use treewise_core::parallel::in_order;
use treewise_core::settings::Declared;
use treewise_core::{Error, Progress, Result, settings};

use super::rules::normalize;
use super::{Grammar, Parser, RuleScores, Unparsed};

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
    }
}

/// The outcome of [`Reestimation::fit`].
pub struct Reestimated {
    /// The same rules. A nonterminal that no sentence uses keeps its probabilities.
    pub grammar: Grammar,
    /// The natural log of the parsed sentences' probability, at first and after each update.
    pub log_likelihoods: Vec<f64>,
    /// The sentences that had no parse and so were left out, by position.
    pub unparsed: Vec<(usize, Unparsed)>,
}

impl Reestimation {
    /// Raises the probability that `grammar` gives to `sentences`.
    pub fn fit(
        &self,
        mut grammar: Grammar,
        sentences: &[Sentence],
        progress: &Progress,
    ) -> Result<Reestimated> {
        self.check_ranges()?;
        progress.plan(self.iterations.saturating_add(1).saturating_mul(sentences.len()));
        // Rounded probabilities that sum to over 1 would make the first update look like a loss.
        normalize(&mut grammar.rules);
        let mut outcome = Reestimated { grammar, log_likelihoods: Vec::new(), unparsed: Vec::new() };
        loop {
            let counts = expect(&mut outcome, sentences, progress)?;
            let has_settled = matches!(outcome.log_likelihoods[..],
                [.., before, after] if after - before <= self.tolerance * before.abs());
            if has_settled || outcome.log_likelihoods.len() > self.iterations {
                return Ok(outcome);
            }
            // The M step: the relative frequencies of the expected counts.
            for numbers in outcome.grammar.alternatives().values() {
                let sum: f64 = numbers.iter().map(|&number| counts[number]).sum();
                for &number in numbers.iter().filter(|_| sum > 0.0) {
                    outcome.grammar.rules[number].probability = counts[number] / sum;
                }
            }
        }
    }
}

/// The E step: the expected count of each rule in all the sentences.
fn expect(outcome: &mut Reestimated, sentences: &[Sentence], progress: &Progress) -> Result<Vec<f64>> {
    let parser = Parser::new(outcome.grammar.clone());
    let (mut counts, mut log_likelihood) = (vec![0.0; outcome.grammar.rules.len()], 0.0);
    outcome.unparsed.clear();
    let expectations =
        |number: usize| (number, parser.expectations(&sentences[number], &RuleScores::default()));
    in_order(sentences.len(), 8 * rayon::current_num_threads(), expectations, |(number, expected)| {
        match expected {
            Ok(expected) => {
                counts.iter_mut().zip(&expected.rule_counts).for_each(|(sum, count)| *sum += count);
                log_likelihood += expected.log_probability;
            }
            Err(unparsed) => {
                let place = format_args!("sentence {}", number + 1);
                outcome.unparsed.push((number, unparsed.unless_refused(place)?));
            }
        }
        progress.advance(1)
    })?;
    if outcome.unparsed.len() == sentences.len() {
        let cause = outcome.unparsed.first().map_or("there are none", |(_, first)| &first.cause);
        return Err(Error::Data(format!("the grammar parses none of the sentences: {cause}")));
    }
    outcome.log_likelihoods.push(log_likelihood);
    Ok(counts)
}
