//! Measuring large features from their medians.
//!
//! A dot product of timestamps or prices spends its digits on what all examples share. The RBF kernel does not
//! depend on the origin, and nor does a linear model that has a bias or that ranks.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};
use treewise_core::example::{Example, Vector};
use treewise_core::tree::Label;
use treewise_core::{Result, parallel};

use super::items::Content;
use super::{Base, CompositeKernel, Formula, Lists, Term, VectorKernel};

/// A feature is large if it passes this in most vectors.
const LARGE: f64 = 100.0;

/// Beyond this spread, at C = 1, the penalty on a feature's weight is a hundred-millionth of the loss. So more
/// spread changes no fit, and only costs digits.
const WIDEST: f64 = 1e4;

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Axis {
    origin: f64,
    factor: f64,
}

/// How to measure the large features of some vectors.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Frame(IndexMap<Label, Axis, FxBuildHasher>);

impl Frame {
    pub(super) fn of(vectors: &[&Vector]) -> Self {
        Self::with_spreads(vectors, |_| 0.0)
    }

    /// `spread` measures a feature's values as a share of the widest that is wanted.
    fn with_spreads(vectors: &[&Vector], spread: impl Fn(&[f64]) -> f64) -> Self {
        let columns = large_columns(vectors);
        let spreads: Vec<f64> = columns.values().map(|values| spread(values)).collect();
        // One factor keeps the features' proportions, unless it would give a narrower one a penalty that counts.
        let common = spreads.iter().copied().fold(1.0, f64::max).recip();
        let axis = |((feature, mut values), spread): ((Label, Vec<f64>), f64)| {
            (feature, Axis { origin: median(&mut values), factor: common.max(0.01 / spread).min(1.0) })
        };
        Self(columns.into_iter().zip(spreads).map(axis).collect())
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn measure(&self, vector: &Vector) -> Vector {
        let (mut values, mut measured) = (vec![0.0; self.0.len()], Vector::new());
        for &(feature, value) in vector {
            match self.0.get_index_of(&feature) {
                Some(axis) => values[axis] = value,
                None => measured.push((feature, value)),
            }
        }
        let axes = self.0.iter().zip(values);
        measured.extend(axes.map(|((&feature, axis), value)| (feature, (value - axis.origin) * axis.factor)));
        measured
    }
}

/// Each large feature's value in every vector.
fn large_columns(vectors: &[&Vector]) -> IndexMap<Label, Vec<f64>, FxBuildHasher> {
    let mut counts: IndexMap<Label, usize, FxBuildHasher> = IndexMap::default();
    for &(feature, _) in vectors.iter().copied().flatten().filter(|(_, value)| value.abs() > LARGE) {
        *counts.entry(feature).or_default() += 1;
    }
    let large = counts.into_iter().filter(|&(_, count)| 2 * count > vectors.len());
    let mut columns: IndexMap<_, _, _> =
        large.map(|(feature, _)| (feature, vec![0.0; vectors.len()])).collect();
    for (row, vector) in vectors.iter().enumerate() {
        for (feature, value) in vector.iter() {
            if let Some(column) = columns.get_mut(feature) {
                column[row] = *value;
            }
        }
    }
    columns
}

fn median(values: &mut [f64]) -> f64 {
    let Some(last) = values.len().checked_sub(1) else { return 0.0 };
    let mut nth = |position| *values.select_nth_unstable_by(position, f64::total_cmp).1;
    nth(last / 2).midpoint(nth(last.div_ceil(2)))
}

/// The median distance from the median of one's group, among the values that differ from it.
fn median_deviation(values: &[f64], groups: &[Vec<usize>]) -> f64 {
    let mut deviations = Vec::new();
    for group in groups {
        let mut members: Vec<f64> = group.iter().map(|&item| values[item]).collect();
        let center = median(&mut members);
        deviations.extend(members.iter().map(|value| (value - center).abs()).filter(|&away| away > 0.0));
    }
    median(&mut deviations)
}

impl Term {
    /// Whether another origin for its vectors only adds a constant to a model's scores, if it is a summand.
    pub(super) fn may_have_frames(&self) -> bool {
        matches!(self.base, Base::Vector(VectorKernel::Linear))
            && matches!(self.lists, Lists::Position | Lists::Slot(_))
            && !self.normalize
    }
}

impl CompositeKernel {
    /// Gives frames to the linear summands, for a learner that compares the examples within each of `groups`.
    /// One that has a `cost` also gets features of a needless spread scaled down.
    pub(crate) fn with_frames(
        mut self,
        examples: &[Example],
        groups: &[Vec<usize>],
        cost: Option<f64>,
    ) -> Result<Self> {
        for (weight, number) in self.formula.summands().iter().filter_map(Formula::as_multiple) {
            let term = &mut self.terms[number];
            if !term.may_have_frames() {
                continue;
            }
            let (contents, empty) =
                (parallel::try_map(examples, |example| term.contents(example))?, Vector::new());
            let mut positions: Vec<Vec<&Vector>> = Vec::new();
            for (row, items) in contents.iter().enumerate() {
                for (position, _, content) in items {
                    let Content::Features(vector) = content else { continue };
                    positions.resize_with(positions.len().max(position + 1), || vec![&empty; examples.len()]);
                    positions[*position][row] = vector;
                }
            }
            let per_unit = (weight * cost.unwrap_or(0.0)).sqrt() / WIDEST;
            let spread = |values: &[f64]| per_unit * median_deviation(values, groups);
            let frames: Vec<Frame> =
                positions.iter().map(|vectors| Frame::with_spreads(vectors, spread)).collect();
            if !frames.iter().all(Frame::is_empty) {
                term.frames = frames;
            }
        }
        Ok(self)
    }
}
