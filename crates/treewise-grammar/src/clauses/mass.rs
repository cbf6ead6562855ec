//! The weight of all the derivations that succeed, whatever their words, and each rule's expected count in those.

use treewise_core::numeric::{Wide, seeded};
use treewise_core::{Error, Result, memory};

use super::deduction::Deduction;
use super::{Drawn, Program, Proofs, Resolution, Tape};
use crate::{Expectations, Grammar, RuleScores};

/// The steps of the search for all proofs, and as many more for each clause.
const STEPS: (usize, usize) = (500_000, 200);
/// The second half of a search that did not end may add this share.
const TOLERANCE: f64 = 1e-10;
const DRAWS: usize = 50_000;
const MAX_RULES: usize = 10_000;

pub(crate) struct SuccessMass<'a> {
    program: &'a Program,
    proofs: Proofs,
    /// If the search did not end, what its first half found.
    fewer: Option<Proofs>,
    /// Whether the sum had to be estimated at any time.
    pub(crate) is_sampled: bool,
}

impl<'a> SuccessMass<'a> {
    pub(crate) fn new(program: &'a Program) -> Self {
        memory::share(|| {
            let tape = Tape::ANY_WORDS;
            let mut deduction = Deduction::new(program, &tape, STEPS.0 + STEPS.1 * program.clauses.len());
            let (is_cut, edges) = (deduction.run().is_err(), deduction.edges.len());
            Self {
                program,
                proofs: deduction.proofs(edges),
                fewer: is_cut.then(|| deduction.proofs(edges / 2)),
                is_sampled: false,
            }
        })
    }

    /// Under the probabilities of `grammar`. If the proofs are too many to sum, it is estimated by importance sampling.
    pub(crate) fn expectations(&mut self, grammar: &Grammar) -> Result<Expectations> {
        if let Some(exact) = self.summed(grammar) {
            return Ok(exact);
        }
        self.is_sampled = true;
        let (mut resolution, mut random) = (Resolution::default(), seeded(0));
        let (mut total, mut rule_counts, mut endless) = (0.0, vec![0.0; grammar.rules.len()], 0);
        for _ in 0..DRAWS {
            match resolution
                .draw((self.program, grammar), (MAX_RULES, usize::MAX), true, &mut random)
                .map_err(|stopped| grammar.fault_in(stopped))?
            {
                Drawn::Whole => {
                    total += resolution.weight;
                    resolution.rules.iter().for_each(|&rule| rule_counts[rule] += resolution.weight);
                }
                Drawn::TooLong => endless += 1,
                Drawn::Failed => {}
            }
            if endless > DRAWS / 100 {
                let rule = resolution.rules.last().copied().unwrap_or(0);
                return Err(grammar.fault_in((
                    rule,
                    "over 1% of the derivations pass 10,000 rules, so the mass of those that fail is unknown",
                )));
            }
        }
        if !f64::is_normal(total) {
            return Err(Error::Data(format!(
                "none of {DRAWS} random derivations succeeds, so the mass of those that fail is unknown"
            )));
        }
        rule_counts.iter_mut().for_each(|count| *count /= total);
        Ok(Expectations { log_probability: (total / DRAWS as f64).ln(), rule_counts })
    }

    fn summed(&self, grammar: &Grammar) -> Option<Expectations> {
        let scores = RuleScores::default();
        let weighed = self
            .proofs
            .weigh::<Wide>(grammar, &scores)
            .ok()
            .filter(|weighed| weighed.total().is_positive())?;
        let (log_probability, mut rule_counts) = (weighed.total().ln(), vec![0.0; grammar.rules.len()]);
        if let Some(fewer) = &self.fewer
            && log_probability - fewer.weigh::<Wide>(grammar, &scores).ok()?.total().ln() > TOLERANCE
        {
            return None;
        }
        weighed.expect(|rule, _, count| rule_counts[rule] += count).ok()?;
        Some(Expectations { log_probability, rule_counts })
    }
}
