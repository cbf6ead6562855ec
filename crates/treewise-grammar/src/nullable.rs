//! The symbols that can derive the empty string.

use std::hash::Hash;

use rustc_hash::{FxHashMap, FxHashSet};

/// Takes each rule's left side with its right side. It counts down what each rule still waits for, as in
/// Dowling and Gallier's algorithm for Horn clauses, and so takes linear time.
pub(crate) fn nullable<K: Copy + Eq + Hash>(
    rules: impl Iterator<Item = (K, impl Iterator<Item = K>)>,
) -> FxHashSet<K> {
    let (mut waiting, mut uses, mut ready) = (Vec::new(), FxHashMap::<K, Vec<usize>>::default(), Vec::new());
    for (left, right) in rules {
        let mut count = 0;
        for symbol in right {
            uses.entry(symbol).or_default().push(waiting.len());
            count += 1;
        }
        ready.extend((count == 0).then_some(left));
        waiting.push((left, count));
    }
    let mut found = FxHashSet::default();
    while let Some(symbol) = ready.pop() {
        found.insert(symbol);
        for rule in uses.remove(&symbol).unwrap_or_default() {
            let (left, count) = &mut waiting[rule];
            *count -= 1;
            ready.extend((*count == 0).then_some(*left));
        }
    }
    found
}
