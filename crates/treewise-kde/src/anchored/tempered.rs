//! The grammar's part in an anchored model's scores.

use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::FxHashMap;
use treewise_core::tree::Label;
use treewise_grammar::{Grammar, Symbol};

/// Odds above 1 would make it pay to go round a cycle of unary rules for ever. These are two ways to stop that.
#[derive(Clone, Copy, PartialEq)]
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
    /// A rule with arguments or with empty parts may be on no cycle where it is used, so it is never dropped.
    pub(crate) first_attempt: Cycles,
}

/// The children of each nonterminal's unary rules.
type UnaryRules = FxHashMap<Label, Vec<Label>>;
type Groups = Arc<[Option<u32>]>;

impl Tempered {
    pub(crate) fn new(grammar: &Grammar, power: Option<f64>) -> Self {
        let rules = grammar.rules();
        let logs = rules.iter().map(|rule| rule.probability.ln() * power.unwrap_or(1.0)).collect();
        let nullable = grammar.nullable();
        let mut unary: Vec<(usize, Label)> = Vec::new();
        for (number, rule) in rules.iter().enumerate() {
            let is_needed =
                |symbol: &&Symbol| !matches!(symbol, Symbol::Nonterminal(label) if nullable.contains(label));
            let needed = rule.right.iter().filter(is_needed).count();
            for symbol in rule.right.iter().filter(|symbol| needed == usize::from(is_needed(symbol))) {
                if let Symbol::Nonterminal(child) = *symbol {
                    unary.push((number, child));
                }
            }
        }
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
        let is_plain = nullable.is_empty() && grammar.is_context_free();
        let first_attempt = if is_plain { Cycles::Broken } else { Cycles::WithoutOdds };
        Self { logs, on_cycles: unary.into_iter().map(|(rule, _)| rule).collect(), weakest, first_attempt }
    }

    pub(crate) fn drops_rules(&self) -> bool {
        !self.weakest.is_empty() && self.first_attempt == Cycles::Broken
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
