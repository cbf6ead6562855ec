//! The grammar's part in an anchored model's scores.

use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::FxHashMap;
use treewise_core::tree::Label;
use treewise_grammar::{Grammar, Symbol};

/// Odds above 1 would make it pay to go round a cycle of unary rules for ever. These are two ways to stop that.
#[derive(Clone, Copy)]
pub(crate) enum Cycles {
    /// Each cycle loses its least probable rule.
    Broken,
    /// The rules on a cycle get no odds.
    WithoutOdds,
}

/// The rules' probabilities to a power.
pub(crate) struct Tempered {
    /// As logs, since a high power underflows.
    logs: Vec<f64>,
    on_cycles: Vec<usize>,
    /// The least probable rule of each cycle.
    weakest: Vec<usize>,
}

/// The children of each nonterminal's unary rules.
type UnaryRules = FxHashMap<Label, Vec<Label>>;
type Groups = Arc<[Option<u32>]>;

impl Tempered {
    pub(crate) fn new(grammar: &Grammar, power: Option<f64>) -> Self {
        let rules = grammar.rules();
        let logs = rules.iter().map(|rule| rule.probability.ln() * power.unwrap_or(1.0)).collect();
        let child_of = |rule: usize| match rules[rule].right[..] {
            [Symbol::Nonterminal(child)] => Some((rule, child)),
            _ => None,
        };
        let mut unary: Vec<(usize, Label)> = (0..rules.len()).filter_map(child_of).collect();
        unary.sort_by(|first, second| rules[second.0].probability.total_cmp(&rules[first.0].probability));
        let (mut all, mut kept, mut weakest) = (UnaryRules::default(), UnaryRules::default(), Vec::new());
        for &(rule, child) in &unary {
            all.entry(rules[rule].left).or_default().push(child);
            if leads(&kept, child, rules[rule].left) {
                weakest.push(rule);
            } else {
                kept.entry(rules[rule].left).or_default().push(child);
            }
        }
        unary.retain(|&(rule, child)| leads(&all, child, rules[rule].left));
        Self { logs, on_cycles: unary.into_iter().map(|(rule, _)| rule).collect(), weakest }
    }

    pub(crate) fn has_cycles(&self) -> bool {
        !self.weakest.is_empty()
    }

    /// Each rule's log weight, and the group whose odds it gets.
    pub(super) fn with_cycles(&self, cycles: Cycles, groups: &Groups) -> (Vec<f64>, Groups) {
        let (mut logs, mut groups) = (self.logs.clone(), groups.clone());
        match cycles {
            Cycles::Broken => self.weakest.iter().for_each(|&rule| logs[rule] = f64::NEG_INFINITY),
            Cycles::WithoutOdds => {
                self.on_cycles.iter().for_each(|&rule| Arc::make_mut(&mut groups)[rule] = None)
            }
        }
        (logs, groups)
    }
}

/// Whether unary rules lead from `top` down to `bottom`, by breadth-first search.
fn leads(rules: &UnaryRules, top: Label, bottom: Label) -> bool {
    let (mut reached, mut next) = (IndexSet::from([top]), 0);
    while let Some(&label) = reached.get_index(next) {
        reached.extend(rules.get(&label).into_iter().flatten().copied());
        next += 1;
    }
    reached.contains(&bottom)
}
