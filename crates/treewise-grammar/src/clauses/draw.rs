//! Random derivations of a program, by SLD resolution.

use rand::{Rng, RngExt};
use treewise_core::tree::Label;

use super::bindings::{Bindings, Instance};
use super::deduction::VISITS_PER_STEP;
use super::program::{Goal, Program};
use crate::Grammar;
use crate::rules::SUM_TOLERANCE;

pub(crate) enum Drawn {
    Whole,
    /// A goal unified with no clause, or a test failed.
    Failed,
    TooLong,
}

/// The clause at fault, and the cause.
type Stopped = (usize, &'static str);

/// One derivation at a time.
#[derive(Default)]
pub(crate) struct Resolution {
    bindings: Bindings,
    /// Each with its clause.
    words: Vec<(Instance, usize)>,
    pub(crate) rules: Vec<usize>,
    /// The work on terms so far, in steps.
    pub(crate) effort: usize,
    /// The weight of an importance sample.
    pub(super) weight: f64,
}

impl Resolution {
    /// Draws a derivation of at most so many rules and words. If it `is_weighted`, each choice is among the clauses that unify,
    /// and [`weight`](Self::weight) makes up for that. Otherwise choosing any other is a failure.
    pub(crate) fn draw(
        &mut self,
        (program, grammar): (&Program, &Grammar),
        (max_rules, max_words): (usize, usize),
        is_weighted: bool,
        random: &mut impl Rng,
    ) -> Result<Drawn, Stopped> {
        let (Self { bindings, words, rules, weight, effort }, terms) = (self, &program.terms);
        bindings.undo([0, 0]);
        words.clear();
        rules.clear();
        *weight = 1.0;
        let start =
            Instance { term: program.start.1, base: bindings.allocate(terms.variables(program.start.1)) };
        let (mut pending, mut fitting, first_visit) =
            (vec![(Goal::Call(program.start.0), start, 0)], Vec::new(), bindings.visits);
        while let Some((kind, goal, owner)) = pending.pop() {
            let predicate = match kind {
                Goal::Call(predicate) => &program.predicates[predicate as usize],
                Goal::Test(test) if test.holds(goal, terms, bindings).map_err(|cause| (owner, cause))? => {
                    continue;
                }
                Goal::Test(_) => return Ok(Drawn::Failed),
                Goal::Word if words.len() == max_words => return Ok(Drawn::TooLong),
                Goal::Word => {
                    words.push((goal, owner));
                    continue;
                }
            };
            let (mark, mut total) = (bindings.mark(), 0.0);
            let mut enter = |number: usize| {
                let clause = &program.clauses[number];
                bindings.undo(mark);
                let base = bindings.allocate(terms.variables(clause.body));
                let unifies = bindings
                    .unify(terms, goal, Instance { term: clause.head, base })
                    .map_err(|cause| (number, cause))?;
                Ok::<_, Stopped>(unifies.then_some(Instance { term: clause.body, base }))
            };
            fitting.clear();
            for number in predicate.clauses.iter().map(|&number| number as usize) {
                if enter(number)?.is_some() {
                    total += grammar.rules[number].probability;
                    fitting.push((number, total));
                }
            }
            if !is_weighted && total > 1.0 + SUM_TOLERANCE {
                return Err((
                    fitting[0].0,
                    "the rules that fit one goal have numbers that sum to over 1, so nothing can be drawn; a \
                     plain clause counts 1, so put a number such as 0.5 :: before each",
                ));
            }
            *weight *= if is_weighted { total } else { 1.0 };
            let point = random.random::<f64>() * if is_weighted { total } else { total.max(1.0) };
            let Some(&(number, _)) = fitting.iter().find(|(_, sum)| point < *sum) else {
                return Ok(Drawn::Failed);
            };
            let (mut body, first) = (enter(number)?, pending.len());
            for &kind in &program.clauses[number].goals {
                let parts = body.and_then(|body| body.parts(terms));
                pending.extend(parts.map(|[goal, _]| (kind, goal, number)));
                body = parts.map(|[_, rest]| rest);
            }
            pending[first..].reverse();
            rules.push(number);
            // Growing terms make the steps ever slower.
            *effort = (bindings.visits - first_visit) / VISITS_PER_STEP;
            if rules.len() + pending.len() > max_rules || *effort > 10 * max_rules {
                return Ok(Drawn::TooLong);
            }
        }
        Ok(Drawn::Whole)
    }

    /// Those of the last derivation.
    pub(crate) fn words(&self) -> Result<Vec<Label>, Stopped> {
        let word = |&(word, clause): &(Instance, usize)| {
            self.bindings.value(word).term.to_word().ok_or((clause, "a word is left without a value"))
        };
        self.words.iter().map(word).collect()
    }
}
