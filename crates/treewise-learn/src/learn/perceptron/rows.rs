//! The voted perceptron on the rows of a Gram matrix.

use rand::seq::SliceRandom;
use treewise_core::Result;
use treewise_core::numeric::seeded;

use super::Update;
use crate::learn::dual::{Constraint, Decision, Rows};

/// Rows are in single precision, and their rounding must not decide a tie. A kernel with small values has less.
const TIE: f64 = 1e-9;

/// Goes on training `decision`. A step meets one group of constraints, those of an example or a query.
/// The `epochs` are numbered from the start of all training, so that a resumed run goes on where the last stopped.
pub(crate) fn train_on_rows(
    mut decision: Decision,
    groups: &[Vec<Constraint>],
    epochs: std::ops::Range<usize>,
    update: Update,
    seed: u64,
    rows: &Rows<'_>,
) -> Result<Decision> {
    let mut scores = vec![0.0; rows.size()];
    for (&item, &weight) in decision.items.iter().zip(&decision.weights) {
        rows.add_row(item, weight, &mut scores)?;
    }
    for epoch in epochs {
        let mut random = seeded(seed);
        random.set_stream(epoch as u64);
        let mut order: Vec<&Vec<Constraint>> = groups.iter().filter(|group| !group.is_empty()).collect();
        order.shuffle(&mut random);
        for group in order {
            for (item, weight) in correction(update, group, &scores, TIE * rows.largest.min(1.0)) {
                rows.add_row(item, weight, &mut scores)?;
                decision.add_mistake(item, weight);
            }
            decision.steps += 1;
        }
        rows.progress.advance(0)?;
    }
    Ok(decision)
}

fn correction(update: Update, group: &[Constraint], scores: &[f64], tie: f64) -> Vec<(usize, f64)> {
    let mut violated: Vec<_> = group.iter().filter(|constraint| constraint.margin(scores) <= tie).collect();
    if update == Update::BestRival {
        let by_margin = |first: &&Constraint, second: &&Constraint| {
            first.margin(scores).total_cmp(&second.margin(scores))
        };
        violated = Vec::from_iter(violated.into_iter().min_by(by_margin));
    }
    let (mut changes, count) = (Vec::new(), violated.len() as f64);
    for constraint in violated {
        changes.extend(constraint.items().map(|(item, sign)| (item, sign * constraint.cost / count)));
    }
    changes.sort_by_key(|&(item, _)| item);
    let of_one_item = changes.chunk_by(|first, second| first.0 == second.0);
    of_one_item.map(|changes| (changes[0].0, changes.iter().map(|(_, change)| change).sum())).collect()
}
