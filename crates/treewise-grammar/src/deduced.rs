//! Parsing by deduction, for what the chart cannot do: clauses with arguments, a known tree and known base pairs.

use std::sync::Arc;

use treewise_core::format::Sentence;
use treewise_core::numeric::Wide;

use super::chart::{Posteriors, Viterbi};
use super::clauses::{Program, Proofs, Tape, prove};
use super::derivations::best_derivations;
use super::parser::{Parsed, Wanted};
use super::{Parse, Parser, RuleScores, Symbol};

impl Parser {
    fn clauses(&self) -> Result<&Program, &'static str> {
        let grammar = self.grammar();
        let program = self
            .program
            .get_or_init(|| grammar.program.clone().map_or_else(|| Program::of(grammar).map(Arc::new), Ok));
        program.as_deref().map_err(|_| "a rule passes the limit of 4,000 symbols")
    }

    /// The base pairs of a derivation, from its [`rules`](Parse::rules), as positions from 0. A rule that starts with a word and
    /// ends with another pairs the two.
    pub fn pairs(&self, rules: &[usize]) -> treewise_core::Result<Vec<(usize, usize)>> {
        self.clauses()
            .map(|program| program.pairs(rules))
            .map_err(|cause| treewise_core::Error::Data(cause.into()))
    }

    fn proofs(&self, sentence: &Sentence) -> Parsed<Proofs> {
        let (grammar, program) =
            (self.grammar(), self.clauses().map_err(|cause| self.refuse(sentence, cause.into()))?);
        let tags = grammar.tags_read(sentence);
        let terminal = |(terminal, token): (Option<_>, &_)| {
            terminal.filter(|_| !program.possible_words.contains(token)).unwrap_or(*token)
        };
        let terminals = Vec::from_iter(
            self.terminals_of(sentence).into_iter().zip(tags.unwrap_or(sentence.words())).map(terminal),
        );
        let tape = Tape::new(
            &terminals,
            sentence.known(),
            tags.is_some(),
            grammar.conventions.shown(grammar.start).is_some(),
        );
        prove(program, &tape).map_err(|halt| self.halted(sentence, halt, 1))
    }

    pub(super) fn best_proofs(
        &self,
        sentence: &Sentence,
        count: usize,
        scores: &RuleScores,
    ) -> Parsed<Vec<Parse>> {
        let (proofs, words, mut parses) = (self.proofs(sentence)?, sentence.words().len(), Vec::new());
        let weighed =
            proofs.weigh::<Viterbi>(self.grammar(), scores).map_err(|halt| self.halted(sentence, halt, 1))?;
        best_derivations(&weighed, (0, words), count.max(1), &mut |derivation| {
            self.keep(sentence, derivation, &mut parses)
        })
        .map_err(|halt| self.halted(sentence, halt, count))?;
        if parses.is_empty() {
            return Err(self.without_parse(sentence, vec![None; words]));
        }
        parses.truncate(count);
        Ok(parses)
    }

    pub(super) fn sum_of_proofs(
        &self,
        sentence: &Sentence,
        scores: &RuleScores,
        wanted: Wanted,
    ) -> Parsed<(f64, Posteriors)> {
        let (grammar, proofs, words) = (self.grammar(), self.proofs(sentence)?, sentence.words().len());
        let weighed = proofs.weigh::<Wide>(grammar, scores).map_err(|halt| self.halted(sentence, halt, 1))?;
        if !weighed.total().is_positive() {
            return Err(self.without_parse(sentence, vec![None; words]));
        }
        let mut found = Posteriors::default();
        if wanted != Wanted::Total {
            (found.rules, found.tags) = (vec![0.0; grammar.rules.len()], vec![Vec::new(); words]);
            let items = (wanted == Wanted::Nodes).then(|| self.binarized.left_sides(grammar.rules.len()));
            let count = |rule: usize, span: std::ops::Range<usize>, count: f64| {
                found.rules[rule] += count;
                let Some((items, label)) =
                    items.as_ref().zip(grammar.shown[rule]).filter(|_| !span.is_empty())
                else {
                    return;
                };
                match span.len() == 1
                    && grammar.rules[rule].right.iter().any(|symbol| matches!(symbol, Symbol::Terminal(_)))
                {
                    true => found.tags[span.start].push((label, count)),
                    false => found.nodes.push((span, items[rule], count)),
                }
            };
            weighed.expect(count).map_err(|halt| self.halted(sentence, halt, 1))?;
        }
        Ok((weighed.total().ln(), found))
    }
}
