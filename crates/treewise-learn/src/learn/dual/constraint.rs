//! The margin constraints of classification, regression and ranking, in one form.

/// `sign · (score(item) − score(rival)) ≥ target`, where a missing rival scores 0.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Constraint {
    pub(super) item: u32,
    pub(super) rival: Option<u32>,
    pub(super) sign: f32,
    pub(super) target: f64,
    /// What a unit of violation costs.
    pub(crate) cost: f64,
}

impl Constraint {
    /// `item` lies on the positive side, or the negative.
    pub(crate) fn side(item: usize, positive: bool, cost: f64) -> Self {
        Self { item: item as u32, rival: None, sign: if positive { 1.0 } else { -1.0 }, target: 1.0, cost }
    }

    /// SVR's ε-tube: `item` scores within `width` of `value`.
    pub(crate) fn tube(item: usize, value: f64, width: f64, cost: f64) -> [Self; 2] {
        [(true, value), (false, -value)]
            .map(|(above, value)| Self { target: value - width, ..Self::side(item, above, cost) })
    }

    pub(crate) fn preference(better: usize, worse: usize, cost: f64) -> Self {
        Self { rival: Some(worse as u32), ..Self::side(better, true, cost) }
    }

    pub(crate) fn margin(&self, scores: &[f64]) -> f64 {
        f64::from(self.sign)
            * (scores[self.item as usize] - self.rival.map_or(0.0, |rival| scores[rival as usize]))
    }

    /// The items whose weights move with this constraint's, and which way.
    pub(crate) fn items(&self) -> impl Iterator<Item = (usize, f64)> + use<> {
        let sign = f64::from(self.sign);
        [(self.item as usize, sign)].into_iter().chain(self.rival.map(|rival| (rival as usize, -sign)))
    }
}
