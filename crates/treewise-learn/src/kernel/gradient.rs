//! Reverse-mode differentiation of a kernel in its decays and in the weights of its summands.

use std::sync::Arc;

use faer::Mat;
use treewise_core::example::Example;
use treewise_core::tree::Tree;
use treewise_core::{Progress, Result, parallel};

use super::items::Content;
use super::tree_kernel::IndexedRows;
use super::{AnyKernel, Base, CompositeKernel, DecayGradient, Formula, GramMatrix, Term, finite};

const ROWS_AT_ONCE: usize = 64;

fn total(parts: impl IntoIterator<Item = DecayGradient>) -> DecayGradient {
    let mut sum = DecayGradient::default();
    parts.into_iter().flatten().for_each(|(symbol, slope)| *sum.entry(symbol).or_default() += slope);
    sum
}

/// The gradient of `Σ weight(row, column) · kernel(row, column)`, with the trees scaled to length 1 if they are `normalized`.
pub(crate) fn decay_gradient(
    (kernel, normalized): (&Arc<dyn AnyKernel>, bool),
    [rows, columns]: [&[&Tree]; 2],
    weight: &(dyn Fn(usize, usize) -> f64 + Sync),
) -> Result<DecayGradient> {
    let factors = |trees: &[&Tree]| parallel::try_map(trees, |tree| kernel.clone().factor(tree, normalized));
    let (index, of_rows, of_columns) = (kernel.clone().index_of(columns), factors(rows)?, factors(columns)?);
    // A tree's length lowers all its values by half the change in its squared length's log.
    let add_length = |tree: &Tree, factor: f64, sum: f64, gradient: &mut DecayGradient| {
        IndexedRows::<f64>::add_gradient(
            &*kernel.clone().index_of(&[tree]),
            tree,
            &[-0.5 * factor * factor * sum],
            gradient,
        );
    };
    let of_chunk = |first: usize| -> Result<_> {
        let (mut gradient, mut column_sums) = (DecayGradient::default(), vec![0.0; columns.len()]);
        for row in first..rows.len().min(first + ROWS_AT_ONCE) {
            let weights = Vec::from_iter(
                (0..columns.len()).map(|column| weight(row, column) * of_rows[row] * of_columns[column]),
            );
            IndexedRows::<f64>::add_gradient(&*index, rows[row], &weights, &mut gradient);
            if normalized {
                let mut values = vec![0.0f64; columns.len()];
                index.add_row(rows[row], &mut values[..])?;
                values.iter_mut().zip(&weights).for_each(|(value, weight)| *value *= weight);
                column_sums.iter_mut().zip(&values).for_each(|(sum, value)| *sum += value);
                add_length(rows[row], of_rows[row], values.iter().sum(), &mut gradient);
            }
        }
        Ok((gradient, column_sums))
    };
    let (mut parts, sums): (Vec<_>, Vec<_>) =
        parallel::try_map((0..rows.len()).step_by(ROWS_AT_ONCE), of_chunk)?.into_iter().unzip();
    parts.extend(parallel::map((0..columns.len()).filter(|_| normalized), |column| {
        let mut gradient = DecayGradient::default();
        add_length(
            columns[column],
            of_columns[column],
            sums.iter().map(|sums| sums[column]).sum(),
            &mut gradient,
        );
        gradient
    }));
    let gradient = total(parts);
    finite(gradient.values().sum()).map(|_| gradient)
}

/// The Gram matrix of a formula, with those of its parts.
pub(crate) struct Recorded<'a> {
    formula: &'a Formula,
    pub(crate) values: Mat<f64>,
    parts: Vec<Recorded<'a>>,
}

impl<'a> Recorded<'a> {
    pub(crate) fn new(kernel: &CompositeKernel, formula: &'a Formula, examples: &[Example]) -> Result<Self> {
        let parts = match formula {
            Formula::Term(_) | Formula::Constant(_) => &[],
            Formula::Sum(parts) | Formula::Product(parts) => &parts[..],
            Formula::Power(inner, _) | Formula::Normalized(inner, _) => std::slice::from_ref(&**inner),
        };
        let parts = parts.iter().map(|part| Self::new(kernel, part, examples)).collect::<Result<Vec<_>>>()?;
        let (size, mut own) = (examples.len(), Vec::new());
        if let Formula::Term(number) = formula {
            let alone =
                CompositeKernel { formula: Formula::Term(0), terms: vec![kernel.terms[*number].clone()] };
            own = GramMatrix::square(&alone, examples)?.to_vec(&Progress::new())?;
        }
        let values = Mat::from_fn(size, size, |row, column| {
            let cells = parts.iter().map(|part| part.values[(row, column)]);
            match formula {
                Formula::Term(_) => own[column * size + row],
                Formula::Constant(constant) => *constant,
                Formula::Sum(_) => cells.sum(),
                Formula::Product(_) => cells.product(),
                Formula::Power(_, exponent) => cells.sum::<f64>().powi(*exponent as i32),
                Formula::Normalized(..) => {
                    cells.sum::<f64>() * parts[0].normalizer(row) * parts[0].normalizer(column)
                }
            }
        });
        Ok(Self { formula, values, parts })
    }

    fn normalizer(&self, item: usize) -> f64 {
        Some(self.values[(item, item)])
            .filter(|&square| square > 0.0)
            .map_or(1.0, |square| square.sqrt().recip())
    }

    /// Passes the `adjoint` of its values down, and fills in the gradient of each term that has decays.
    pub(crate) fn backward(
        &self,
        terms: &[Term],
        examples: &[Example],
        adjoint: &Mat<f64>,
        gradients: &mut [DecayGradient],
    ) -> Result<()> {
        if let Formula::Term(number) = *self.formula {
            gradients[number] = of_term(&terms[number], examples, adjoint)?;
        }
        let size = examples.len();
        for (position, part) in self.parts.iter().enumerate() {
            let mut below = Mat::from_fn(size, size, |row, column| {
                let others = self.parts.iter().enumerate().filter(|(other, _)| *other != position);
                adjoint[(row, column)]
                    * match *self.formula {
                        Formula::Product(_) => others.map(|(_, other)| other.values[(row, column)]).product(),
                        Formula::Power(_, power) => {
                            f64::from(power) * part.values[(row, column)].powi(power as i32 - 1)
                        }
                        Formula::Normalized(..) => part.normalizer(row) * part.normalizer(column),
                        _ => 1.0,
                    }
            });
            for item in (0..size).filter(|_| matches!(self.formula, Formula::Normalized(..))) {
                let through = |other: usize| {
                    (adjoint[(item, other)] + adjoint[(other, item)]) * self.values[(other, item)]
                };
                below[(item, item)] -=
                    0.5 * part.normalizer(item).powi(2) * (0..size).map(through).sum::<f64>();
            }
            part.backward(terms, examples, &below, gradients)?;
        }
        Ok(())
    }
}

fn of_term(term: &Term, examples: &[Example], adjoint: &Mat<f64>) -> Result<DecayGradient> {
    let (Base::Tree(kernel), Some(_)) = (&term.base, &term.arguments.decays) else {
        return Ok(DecayGradient::default());
    };
    let mut items = Vec::new();
    for (owner, example) in examples.iter().enumerate() {
        for (position, sign, content) in term.contents(example)? {
            if let Content::Tree(tree) = content {
                items.push((position, owner, sign, tree));
            }
        }
    }
    items.sort_by_key(|item| item.0);
    let of_position = |items: &[(usize, usize, f64, Tree)]| {
        let trees = Vec::from_iter(items.iter().map(|item| &item.3));
        // The kernel is symmetric, so the adjoint can be read along its columns.
        let weight = |row: usize, column: usize| {
            items[row].2 * items[column].2 * adjoint[(items[column].1, items[row].1)]
        };
        decay_gradient((kernel, term.normalize), [&trees, &trees], &weight)
    };
    items
        .chunk_by(|first, second| first.0 == second.0)
        .map(of_position)
        .collect::<Result<Vec<_>>>()
        .map(total)
}
