//! Random trees from a grammar.

use indexmap::IndexMap;
use rand::RngExt;
use rand_chacha::ChaCha8Rng;
use treewise_core::format::Sentence;
use treewise_core::memory::{self, Claim};
use treewise_core::numeric::seeded;
use treewise_core::tree::{Label, Tree};
use treewise_core::{Error, Progress, Result};

use super::clauses::{Drawn, Resolution};
use super::derivation::ParseBuilder;
use super::{Grammar, Symbol};

/// The most rules in one tree, and in all the attempts at one tree.
const MAX_RULES: usize = 2_000_000;
const MAX_WORK: usize = 50_000_000;
/// Below this chance that a derivation ends, sampling needs a limit on the length.
const MIN_TERMINATION: f64 = 0.999;
/// What a node takes while its tree is built, and then; and a tree itself, also in a front end.
const BYTES_TO_BUILD_A_NODE: usize = 32;
const BYTES_PER_NODE: usize = 9;
const BYTES_PER_TREE: usize = 120;

/// How an attempt at a derivation ended.
#[derive(PartialEq)]
enum Attempt {
    Whole {
        words: usize,
    },
    TooLong,
    /// At a nonterminal without rules, or at a goal that fails.
    Stuck,
}

/// Draws trees from a grammar.
#[derive(Clone)]
pub struct Sampler<'a> {
    grammar: &'a Grammar,
    /// Each nonterminal's rules, with the running sum of their probabilities.
    choices: IndexMap<Label, Vec<(usize, f64)>>,
    max_words: Option<usize>,
    random: ChaCha8Rng,
    /// Whether derivations need resolution, since they may fail.
    resolves: bool,
}

impl<'a> Sampler<'a> {
    /// With `max_words`, longer sentences are drawn again. Without, a grammar is refused if its
    /// derivations may never end.
    pub fn new(grammar: &'a Grammar, max_words: Option<usize>, seed: u64) -> Result<Self> {
        let mut choices = IndexMap::<Label, Vec<(usize, f64)>>::new();
        for (number, rule) in grammar.rules.iter().enumerate() {
            let earlier = choices.entry(rule.left).or_default();
            earlier.push((number, earlier.last().map_or(0.0, |&(_, sum)| sum) + rule.probability));
        }
        let resolves = !grammar.is_context_free() || grammar.unnormalized().is_some();
        let sampler = Self { grammar, choices, max_words, random: seeded(seed), resolves };
        if resolves {
            return Ok(sampler);
        }
        let chances = sampler.termination_probabilities();
        let chance = chances[&grammar.start];
        if chance == 0.0 || (chance < MIN_TERMINATION && max_words.is_none()) {
            let advice = if chance > 0.0 { "; lower its probability, or limit the length" } else { "" };
            let (rule, endless) =
                (grammar.describe(sampler.most_explosive(&chances)), 100.0 * (1.0 - chance));
            return Err(Error::Data(format!(
                "sampling would never end in {endless:.1}% of the draws, because of the rule {rule}{advice}"
            )));
        }
        Ok(sampler)
    }

    /// The next tree. It is an error, which names the rule used most, if none comes in reasonable time.
    pub fn draw(&mut self) -> Result<Tree> {
        let (mut rules, mut work, mut resolution) = (Vec::new(), 0, Resolution::default());
        let (grammar, mut sentence) = (self.grammar, None);
        let words = loop {
            let attempt = match grammar.program.as_deref().filter(|_| self.resolves) {
                None => self.attempt(&mut rules),
                Some(program) => {
                    let limits = (MAX_RULES, self.max_words.unwrap_or(usize::MAX));
                    let drawn = resolution.draw((program, grammar), limits, false, &mut self.random);
                    std::mem::swap(&mut rules, &mut resolution.rules);
                    match drawn.map_err(|stopped| grammar.fault_in(stopped))? {
                        Drawn::Whole => {
                            let words = resolution.words().map_err(|stopped| grammar.fault_in(stopped))?;
                            Attempt::Whole { words: sentence.insert(Sentence::new(words)).words().len() }
                        }
                        Drawn::Failed => Attempt::Stuck,
                        Drawn::TooLong => Attempt::TooLong,
                    }
                }
            };
            if let Attempt::Whole { words } = attempt {
                break words;
            }
            work += rules.len().max(1) + std::mem::take(&mut resolution.effort);
            if work > MAX_WORK || (self.max_words.is_none() && attempt == Attempt::TooLong) {
                let mut uses = vec![0; self.grammar.rules.len()];
                rules.iter().for_each(|&rule| uses[rule] += 1);
                let most_used = (0..uses.len()).rev().max_by_key(|&rule| uses[rule]).unwrap_or_default();
                let limit = match self.max_words {
                    _ if attempt == Attempt::Stuck && self.resolves => {
                        format!("no derivation succeeded in {MAX_WORK} steps")
                    }
                    _ if attempt == Attempt::Stuck => "derivations reach a symbol without rules".into(),
                    None => format!("a tree passed {MAX_RULES} rules, so limit the length"),
                    Some(max_words) => {
                        format!("no sentence of at most {max_words} words came in {MAX_WORK} steps")
                    }
                };
                let rule = grammar.describe(most_used);
                return Err(Error::Data(format!(
                    "sampling does not end: {limit}; it dwells on the rule {rule}"
                )));
            }
        };
        memory::check(BYTES_TO_BUILD_A_NODE * (rules.len() + words)).map_err(|shortage| {
            shortage.refusal(format_args!("a tree of {words} words"), "limit the length")
        })?;
        Ok(ParseBuilder::new(grammar, sentence.as_ref()).whole(&rules))
    }

    /// The next `count` trees, if they fit in memory together.
    pub fn draw_many(self, count: usize, progress: &Progress) -> Result<Vec<Tree>> {
        let too_many = |shortage: memory::Shortage| {
            shortage.refusal(format_args!("a list of {count} trees"), "draw fewer at a time")
        };
        memory::share(|| {
            let (mut sampler, mut bytes) = (self.clone(), count.saturating_mul(BYTES_PER_TREE));
            let mut claim = Claim::new(bytes).map_err(too_many)?;
            let draw = |_| {
                let tree = progress.check().and_then(|()| sampler.draw())?;
                bytes += BYTES_PER_NODE * tree.node_count();
                claim.grow_to(bytes).map_err(too_many).map(|()| tree)
            };
            (0..count).map(draw).collect()
        })
    }

    fn attempt(&mut self, rules: &mut Vec<usize>) -> Attempt {
        rules.clear();
        let (mut pending, mut words) = (vec![self.grammar.start], 0);
        while let Some(left) = pending.pop() {
            let Some(choices) = self.choices.get(&left) else { return Attempt::Stuck };
            let point = self.random.random::<f64>() * choices[choices.len() - 1].1;
            let (rule, _) = choices[choices.partition_point(|&(_, sum)| sum <= point).min(choices.len() - 1)];
            rules.push(rule);
            for symbol in self.grammar.rules[rule].right.iter().rev() {
                match symbol {
                    Symbol::Nonterminal(label) => pending.push(*label),
                    Symbol::Terminal(_) => words += 1,
                }
            }
            if rules.len() + pending.len() > MAX_RULES || words > self.max_words.unwrap_or(usize::MAX) {
                return Attempt::TooLong;
            }
        }
        Attempt::Whole { words }
    }

    /// For each nonterminal, the probability that its derivation ends, by fixed-point iteration from 0. It
    /// stops early, with lower bounds, once the start symbol's is nearly 1.
    fn termination_probabilities(&self) -> IndexMap<Label, f64> {
        let mut chances: IndexMap<Label, f64> = self.choices.keys().map(|&left| (left, 0.0)).collect();
        // A derivation that is stuck has ended too, and is drawn again.
        chances.extend(self.grammar.undefined().into_iter().map(|name| (name, 1.0)));
        let mut has_grown = true;
        while has_grown && chances[&self.grammar.start] < MIN_TERMINATION {
            has_grown = false;
            for (left, choices) in self.choices.iter().rev() {
                let ends = |&(number, _): &(usize, f64)| {
                    let rule = &self.grammar.rules[number];
                    rule.probability * rule.nonterminals().map(|child| chances[&child]).product::<f64>()
                };
                let chance = choices.iter().map(ends).sum::<f64>() / choices[choices.len() - 1].1;
                has_grown |= chance > chances[left] * (1.0 + 1e-9);
                chances[left] = chance;
            }
        }
        chances
    }

    /// Of the rules within the start's reach, the one that adds most to what may never end.
    fn most_explosive(&self, chances: &IndexMap<Label, f64>) -> usize {
        let mut reached = indexmap::IndexSet::from([self.grammar.start]);
        let (mut worst, mut next) = ((0, 0.0), 0);
        while let Some(&left) = reached.get_index(next) {
            for &(number, _) in self.choices.get(&left).into_iter().flatten() {
                let rule = &self.grammar.rules[number];
                let endless: f64 = rule.nonterminals().map(|child| 1.0 - chances[&child]).sum();
                // A later rule wins a tie, as the earlier one only leads to it.
                if rule.probability > 0.0 && rule.probability * endless >= worst.1 {
                    worst = (number, rule.probability * endless);
                }
                reached.extend(rule.nonterminals().filter(|_| rule.probability > 0.0));
            }
            next += 1;
        }
        worst.0
    }
}
