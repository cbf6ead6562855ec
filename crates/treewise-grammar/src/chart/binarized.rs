//! A left-binarised grammar.
//!
//! A rule `A -> B C D` becomes the *steps* `[B C] -> B C` and `A -> [B C] D`, and rules share such prefixes.
//! An *item* is a nonterminal or a prefix. It is *active* if it only ever waits for a right sibling, as most
//! prefixes do, and otherwise *passive*.
//!
//! Items are numbered in a topological order of the unary steps, as far as cycles allow. The next number
//! stands for the current word, whichever terminal that is, and the terminals come last.

use indexmap::IndexSet;
use rustc_hash::FxHashMap;
use treewise_core::numeric::Groups;
use treewise_core::tree::Label;

use super::NONE;
use crate::nullable::nullable;
use crate::{Grammar, Symbol};

/// A rule of the binarised grammar.
#[derive(Clone, Copy, Default)]
pub(crate) struct Step {
    pub(super) parent: u32,
    pub(super) left: u32,
    /// [`NONE`] in a unary rule. An ε-rule has that for both children.
    pub(super) right: u32,
    /// The original rule that it completes, or the number of rules if it only extends a prefix.
    pub(super) rule: u32,
}

/// A step whose parent covers the same span as one child: a unary rule, or a binary one whose other child
/// derives ε.
#[derive(Clone, Copy, Default)]
pub(super) struct UnaryStep {
    pub(super) parent: u32,
    pub(super) rule: u32,
    /// That other child, or [`NONE`].
    pub(super) empty_sibling: u32,
}

#[derive(Clone)]
pub(crate) struct BinarizedGrammar {
    pub(super) start: u32,
    /// The number of items, which is also the symbol of the current word. Any higher symbol is a terminal.
    pub(super) word: u32,
    pub(crate) terminals: FxHashMap<Label, u32>,
    /// For each item, its label in a tree; `None` for a prefix or a hidden nonterminal.
    pub(super) shown: Vec<Option<Label>>,
    /// All steps, in the order of the rules.
    pub(super) by_parent: Groups<Step>,
    /// The binary steps, by right child and then by parent. Right children of one word come last.
    pub(super) binary: Vec<Step>,
    /// The binary steps by left child, each with its position in `binary`.
    pub(super) by_left: Groups<(Step, u32)>,
    /// Whether an active item has a left child that is not numbered before it. If none has, the reachability
    /// filter needs only one pass.
    pub(super) is_recursive: bool,
    /// By child.
    pub(super) unary_steps: Groups<UnaryStep>,
    /// The ε-rules, and the steps whose children are all nullable.
    pub(super) empty_steps: Vec<Step>,
    /// For each item: whether it is needed otherwise than as a left child, if only as a fragment of a failed
    /// parse.
    pub(super) is_passive: Vec<bool>,
    /// For each item: whether a unary step leads to it from an item, rather than from a terminal.
    pub(super) has_unary_child: Vec<bool>,
    /// For each symbol: whether it never covers more than one word, like a tag.
    pub(super) is_one_word: Vec<bool>,
}

impl BinarizedGrammar {
    pub(crate) fn new(grammar: &Grammar) -> Self {
        let nonterminals: IndexSet<Label> =
            grammar.rules.iter().map(|rule| rule.left).chain(grammar.undefined()).collect();
        let symbols = grammar.rules.iter().flat_map(|rule| &rule.right);
        let terminals: IndexSet<Label> = symbols
            .filter_map(|symbol| if let Symbol::Terminal(label) = symbol { Some(*label) } else { None })
            .collect();
        let (mut steps, count) = binarize(grammar, &nonterminals, &terminals);
        let nullable = nullable_symbols(&steps, count);

        // `binarize` numbered the terminals first, then the nonterminals, then the prefixes. Renumber them.
        let items = topological_order(&steps, &nullable, terminals.len());
        let word = items.len() as u32;
        let mut number_of: Vec<u32> = (word + 1..).take(count).collect();
        items.iter().zip(0..).for_each(|(&item, number)| number_of[item as usize] = number);
        let renumber = |symbol: u32| if symbol == NONE { NONE } else { number_of[symbol as usize] };
        let is_nullable = |symbol: u32| symbol == NONE || nullable[symbol as usize];
        let (mut unary_steps, mut empty_steps) = (Vec::new(), Vec::new());
        for step in &mut steps {
            let old = *step;
            (step.parent, step.left, step.right) =
                (renumber(old.parent), renumber(old.left), renumber(old.right));
            for (child, sibling) in unary_children(&old, &nullable) {
                let unary =
                    UnaryStep { parent: step.parent, rule: step.rule, empty_sibling: renumber(sibling) };
                unary_steps.push((renumber(child), unary));
            }
            if is_nullable(old.left) && is_nullable(old.right) {
                empty_steps.push(*step);
            }
        }

        let start =
            renumber((terminals.len() + nonterminals.get_index_of(&grammar.start).unwrap_or(0)) as u32);
        let (mut is_right, mut is_one_word) = (vec![false; count + 1], vec![true; count + 1]);
        for step in &steps {
            is_one_word[step.parent as usize] &= step.left > word && step.right == NONE;
            if let Some(flag) = is_right.get_mut(step.right as usize) {
                *flag = true;
            }
        }
        let mut has_unary_child = vec![false; items.len()];
        unary_steps.iter().for_each(|(child, unary)| has_unary_child[unary.parent as usize] |= *child < word);
        let unary_steps = Groups::new(count + 1, &unary_steps);
        let label = |&item: &u32| nonterminals.get_index(item as usize - terminals.len());
        let shown: Vec<_> =
            items.iter().map(|item| label(item).and_then(|&name| grammar.conventions.shown(name))).collect();
        let is_passive: Vec<bool> = (0..items.len())
            .map(|item| {
                item == start as usize
                    || shown[item].is_some()
                    || !unary_steps.get(item as u32).is_empty()
                    || is_right[item]
            })
            .collect();
        let is_active = |symbol: u32| is_passive.get(symbol as usize) == Some(&false);
        let mut binary: Vec<Step> = steps.iter().filter(|step| step.right != NONE).copied().collect();
        binary.sort_by_key(|step| (is_one_word[step.right as usize], step.right, step.parent));
        let by_parent: Vec<_> = steps.iter().map(|step| (step.parent, *step)).collect();
        let by_left: Vec<_> = binary.iter().zip(0..).map(|(step, at)| (step.left, (*step, at))).collect();
        let is_backward = |step: &Step| is_active(step.parent) && (step.parent..word).contains(&step.left);
        Self {
            start,
            word,
            terminals: terminals.iter().copied().zip(word + 1..).collect(),
            by_parent: Groups::new(items.len(), &by_parent),
            by_left: Groups::new(count + 1, &by_left),
            is_recursive: binary.iter().any(is_backward),
            binary,
            is_passive,
            shown,
            is_one_word,
            unary_steps,
            empty_steps,
            has_unary_child,
        }
    }

    /// The item on the left of each of so many `rules`.
    pub(crate) fn left_sides(&self, rules: usize) -> Vec<u32> {
        let mut items = vec![0; rules + 1];
        (0..self.word)
            .flat_map(|item| self.by_parent.get(item))
            .for_each(|step| items[step.rule as usize] = step.parent);
        items
    }

    #[inline(always)]
    pub(super) fn is_active(&self, symbol: u32) -> bool {
        self.is_passive.get(symbol as usize) == Some(&false)
    }
}

/// The steps, and the number of symbols with the prefixes.
fn binarize(
    grammar: &Grammar,
    nonterminals: &IndexSet<Label>,
    terminals: &IndexSet<Label>,
) -> (Vec<Step>, usize) {
    let number = |symbol: &Symbol| match symbol {
        Symbol::Terminal(label) => terminals.get_index_of(label).unwrap_or(0) as u32,
        Symbol::Nonterminal(label) => {
            (terminals.len() + nonterminals.get_index_of(label).unwrap_or(0)) as u32
        }
    };
    let mut count = (terminals.len() + nonterminals.len()) as u32;
    let (mut prefixes, mut steps) = (FxHashMap::<(u32, u32), u32>::default(), Vec::new());
    let no_rule = grammar.rules.len() as u32;
    for (rule, rule_number) in grammar.rules.iter().zip(0..) {
        let mut symbols = rule.right.iter().map(number);
        let (mut left, right) = (symbols.next().unwrap_or(NONE), symbols.next_back().unwrap_or(NONE));
        for right in symbols {
            left = *prefixes.entry((left, right)).or_insert_with(|| {
                steps.push(Step { parent: count, left, right, rule: no_rule });
                count += 1;
                count - 1
            });
        }
        steps.push(Step { parent: number(&Symbol::Nonterminal(rule.left)), left, right, rule: rule_number });
    }
    (steps, count as usize)
}

/// For each symbol, whether it can derive ε.
fn nullable_symbols(steps: &[Step], count: usize) -> Vec<bool> {
    let found = nullable(
        steps
            .iter()
            .map(|step| (step.parent, [step.left, step.right].into_iter().filter(|&child| child != NONE))),
    );
    (0..count as u32).map(|symbol| found.contains(&symbol)).collect()
}

/// Each child that can cover the whole span of `step`, with its sibling.
fn unary_children(step: &Step, nullable: &[bool]) -> impl Iterator<Item = (u32, u32)> {
    [(step.left, step.right), (step.right, step.left)]
        .into_iter()
        .filter(|&(child, sibling)| child != NONE && (sibling == NONE || nullable[sibling as usize]))
}

/// The symbols from `first_item` on, in the post-order of a depth-first search through the unary steps. So a
/// parent comes after its unary children, except on a cycle.
fn topological_order(steps: &[Step], nullable: &[bool], first_item: usize) -> Vec<u32> {
    let edges =
        steps.iter().flat_map(|step| unary_children(step, nullable).map(|(child, _)| (step.parent, child)));
    let children = Groups::new(nullable.len(), &edges.collect::<Vec<_>>());
    let mut is_seen: Vec<bool> = (0..nullable.len()).map(|symbol| symbol < first_item).collect();
    let (mut order, all) = (Vec::new(), (0..nullable.len() as u32).collect::<Vec<_>>());
    let mut open = vec![(NONE, all.iter())];
    while let Some((item, rest)) = open.last_mut() {
        match rest.find(|&&child| !std::mem::replace(&mut is_seen[child as usize], true)) {
            Some(&child) => open.push((child, children.get(child).iter())),
            None => {
                order.extend(Some(*item).filter(|&item| item != NONE));
                open.pop();
            }
        }
    }
    order
}
