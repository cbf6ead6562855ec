//! A grammar compiled to steps of one or two children.
//!
//! An item is a nonterminal, or a prefix that the right sides of rules share. Items are numbered so
//! that a unary step leads to a higher number, unless it closes a cycle. After them comes the word at
//! hand, and then the terminals.

use indexmap::IndexSet;
use rustc_hash::FxHashMap;
use treewise_core::numeric::Groups;
use treewise_core::tree::Label;

use super::NONE;
use crate::{Grammar, Symbol};

#[derive(Clone, Copy, Default)]
pub(super) struct Step {
    pub(super) target: u32,
    pub(super) left: u32,
    /// [`NONE`] in a step of one child.
    pub(super) right: u32,
    /// The rule that it completes, or the number of rules if it only extends a prefix.
    pub(super) rule: u32,
}

/// A step within one span: it has one child, or another that covers no word.
#[derive(Clone, Copy, Default)]
pub(super) struct Lift {
    pub(super) target: u32,
    pub(super) rule: u32,
    pub(super) empty_sibling: u32,
}

#[derive(Clone)]
pub(crate) struct Network {
    pub(super) start: u32,
    /// The number of items, and the symbol of the word at hand.
    pub(super) word: u32,
    pub(super) terminals: FxHashMap<Label, u32>,
    /// For each item, its label in a tree, if it shows.
    pub(super) shown: Vec<Option<Label>>,
    /// In the order of the rules.
    pub(super) by_target: Groups<Step>,
    /// The steps of two children, by right child and then by target. Right children of one word come last.
    pub(super) binary: Vec<Step>,
    /// The same, each with its position there.
    pub(super) by_left: Groups<(Step, u32)>,
    /// Whether a step leads to a part from an item that does not come before it.
    pub(super) is_recursive: bool,
    pub(super) lifts: Groups<Lift>,
    /// The ε-rules, with [`NONE`] for both children, and the steps whose children can all be empty.
    pub(super) empty_steps: Vec<Step>,
    /// For each item: whether it is of use otherwise than as a left child, if only as a fragment. The
    /// others are called parts.
    pub(super) is_final: Vec<bool>,
    /// For each item: whether a lift from another item leads to it.
    pub(super) is_lifted: Vec<bool>,
    /// For each symbol: whether it never covers more than one word, like a tag.
    pub(super) is_one_word: Vec<bool>,
}

impl Network {
    pub(crate) fn new(grammar: &Grammar) -> Self {
        let nonterminals: IndexSet<Label> = grammar.rules.iter().map(|rule| rule.left).collect();
        let symbols = grammar.rules.iter().flat_map(|rule| &rule.right);
        let terminals: IndexSet<Label> = symbols
            .filter_map(|symbol| if let Symbol::Terminal(label) = symbol { Some(*label) } else { None })
            .collect();
        let (mut steps, count) = binarize(grammar, &nonterminals, &terminals);
        let empty = can_be_empty(&steps, count);

        // For now the terminals come first, and the nonterminals next.
        let items = children_first(&steps, &empty, terminals.len());
        let word = items.len() as u32;
        let mut number_of: Vec<u32> = (word + 1..).take(count).collect();
        items.iter().zip(0..).for_each(|(&item, number)| number_of[item as usize] = number);
        let renumber = |symbol: u32| if symbol == NONE { NONE } else { number_of[symbol as usize] };
        let is_empty = |symbol: u32| symbol == NONE || empty[symbol as usize];
        let (mut lifts, mut empty_steps) = (Vec::new(), Vec::new());
        for step in &mut steps {
            let old = *step;
            (step.target, step.left, step.right) =
                (renumber(old.target), renumber(old.left), renumber(old.right));
            for (child, sibling) in lifted_children(&old, &empty) {
                let lift = Lift { target: step.target, rule: step.rule, empty_sibling: renumber(sibling) };
                lifts.push((renumber(child), lift));
            }
            if is_empty(old.left) && is_empty(old.right) {
                empty_steps.push(*step);
            }
        }

        let start =
            renumber((terminals.len() + nonterminals.get_index_of(&grammar.start).unwrap_or(0)) as u32);
        let (mut is_right, mut is_one_word) = (vec![false; count + 1], vec![true; count + 1]);
        for step in &steps {
            is_one_word[step.target as usize] &= step.left > word && step.right == NONE;
            if let Some(own) = is_right.get_mut(step.right as usize) {
                *own = true;
            }
        }
        let mut is_lifted = vec![false; items.len()];
        lifts.iter().for_each(|(child, lift)| is_lifted[lift.target as usize] |= *child < word);
        let lifts = Groups::new(count + 1, &lifts);
        let label = |&item: &u32| nonterminals.get_index(item as usize - terminals.len());
        let shown: Vec<_> =
            items.iter().map(|item| label(item).and_then(|&own| grammar.conventions.shown(own))).collect();
        let is_final: Vec<bool> = (0..items.len())
            .map(|item| {
                item == start as usize
                    || shown[item].is_some()
                    || !lifts.get(item as u32).is_empty()
                    || is_right[item]
            })
            .collect();
        let is_part = |symbol: u32| is_final.get(symbol as usize) == Some(&false);
        let mut binary: Vec<Step> = steps.iter().filter(|step| step.right != NONE).copied().collect();
        binary.sort_by_key(|step| (is_one_word[step.right as usize], step.right, step.target));
        let by_left: Vec<_> = binary.iter().zip(0..).map(|(step, at)| (step.left, (*step, at))).collect();
        Self {
            start,
            word,
            terminals: terminals.iter().copied().zip(word + 1..).collect(),
            by_target: Groups::new(
                items.len(),
                &steps.iter().map(|step| (step.target, *step)).collect::<Vec<_>>(),
            ),
            by_left: Groups::new(count + 1, &by_left),
            is_recursive: binary
                .iter()
                .any(|step| is_part(step.target) && (step.target..word).contains(&step.left)),
            binary,
            is_final,
            shown,
            is_one_word,
            lifts,
            empty_steps,
            is_lifted,
        }
    }

    #[inline(always)]
    pub(super) fn is_part(&self, symbol: u32) -> bool {
        self.is_final.get(symbol as usize) == Some(&false)
    }

    pub(crate) fn terminal(&self, label: Label) -> Option<u32> {
        self.terminals.get(&label).copied()
    }
}

/// The steps, and the number of symbols.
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
    for (rule, own) in grammar.rules.iter().zip(0..) {
        let mut symbols = rule.right.iter().map(number);
        let (mut left, right) = (symbols.next().unwrap_or(NONE), symbols.next_back().unwrap_or(NONE));
        for right in symbols {
            left = *prefixes.entry((left, right)).or_insert_with(|| {
                steps.push(Step { target: count, left, right, rule: no_rule });
                count += 1;
                count - 1
            });
        }
        steps.push(Step { target: number(&Symbol::Nonterminal(rule.left)), left, right, rule: own });
    }
    (steps, count as usize)
}

fn can_be_empty(steps: &[Step], count: usize) -> Vec<bool> {
    let mut empty = vec![false; count];
    loop {
        let mut has_changed = false;
        for step in steps {
            if [step.left, step.right].iter().all(|&child| child == NONE || empty[child as usize]) {
                has_changed |= !std::mem::replace(&mut empty[step.target as usize], true);
            }
        }
        if !has_changed {
            return empty;
        }
    }
}

/// Each child that can cover the whole span of `step`, with its sibling.
fn lifted_children(step: &Step, empty: &[bool]) -> impl Iterator<Item = (u32, u32)> {
    [(step.left, step.right), (step.right, step.left)]
        .into_iter()
        .filter(|&(child, sibling)| child != NONE && (sibling == NONE || empty[sibling as usize]))
}

/// The symbols from `first_item` on, each after those that lift to it, but for cycles.
fn children_first(steps: &[Step], empty: &[bool], first_item: usize) -> Vec<u32> {
    let edges =
        steps.iter().flat_map(|step| lifted_children(step, empty).map(|(child, _)| (step.target, child)));
    let children = Groups::new(empty.len(), &edges.collect::<Vec<_>>());
    let mut is_seen: Vec<bool> = (0..empty.len()).map(|symbol| symbol < first_item).collect();
    let (mut order, all) = (Vec::new(), (0..empty.len() as u32).collect::<Vec<_>>());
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
