//! Which brackets match and which cross, in time linear in their number.

use rustc_hash::FxHashMap;

use super::{Bracket, BracketRules};

/// Lets each gold bracket in turn take the first free test bracket that agrees with it.
pub(super) fn mark_matches(gold: &mut [Bracket], test: &mut [Bracket], rules: &BracketRules) {
    let labelled = rules.labelled && !rules.nontrivial_spans;
    let name = |bracket: &Bracket| if labelled { bracket.label.as_str() } else { "" };
    // Test brackets with one span and label form a list, from the first to open to the last.
    let mut first_free = FxHashMap::with_capacity_and_hasher(test.len(), Default::default());
    let mut next = vec![None; test.len()];
    for (index, bracket) in test.iter().enumerate().rev() {
        next[index] = first_free.insert((bracket.start, bracket.end, name(bracket)), index);
    }
    for bracket in gold {
        let keys = rules.labels_like(name(bracket)).map(|label| (bracket.start, bracket.end, label));
        let Some((taken, key)) = keys.filter_map(|key| Some((*first_free.get(&key)?, key))).min() else {
            continue;
        };
        (bracket.matched, test[taken].matched) = (true, true);
        match next[taken] {
            Some(index) => first_free.insert(key, index),
            None => first_free.remove(&key),
        };
    }
}

/// The number of test brackets that overlap a gold one while neither holds the other.
pub(super) fn count_crossing(gold: &[Bracket], test: &[Bracket], words: usize) -> usize {
    // Gold brackets nest, so if any around one end of a span stops short of the other end, the
    // innermost does.
    let around = innermost_around_each_gap(gold, words);
    let crosses = |&(start, end): &(u32, u32)| {
        around[start as usize].is_some_and(|(_, gold_end)| gold_end < end)
            || around[end as usize].is_some_and(|(gold_start, _)| gold_start > start)
    };
    spans(test).filter(crosses).count()
}

fn spans(brackets: &[Bracket]) -> impl Iterator<Item = (u32, u32)> {
    brackets.iter().filter_map(|bracket| Some((bracket.start, bracket.end?)))
}

/// For each gap from before the first word to after the last, the narrowest span with words on
/// both sides of it.
fn innermost_around_each_gap(brackets: &[Bracket], words: usize) -> Vec<Option<(u32, u32)>> {
    let mut waiting = spans(brackets).peekable();
    let mut open = Vec::new();
    let innermost = |gap| {
        open.extend(std::iter::from_fn(|| waiting.next_if(|&(start, _)| start < gap)));
        while open.pop_if(|&mut (_, end)| end <= gap).is_some() {}
        open.last().copied()
    };
    (0..=words as u32).map(innermost).collect()
}
