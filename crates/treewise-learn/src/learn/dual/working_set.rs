//! The constraints that SMO works on, laid out for vector instructions.

use treewise_nn::simd::ARCH;

use super::SvmProblem;

/// A search notes only the run of so many that holds its best, and then goes through that one again.
const RUN: usize = 256;
const LANES: usize = 16;
const BLOCKED: f32 = f32::INFINITY;
const MIN_CURVATURE: f32 = 1e-12;

pub(super) struct WorkingSet {
    /// The number of each constraint.
    pub(super) members: Vec<usize>,
    items: Vec<u32>,
    /// Whether the items are 0, 1, 2, …, so that a row serves as it is.
    is_whole: bool,
    diagonal: Vec<f32>,
    /// The bias at which each constraint would just hold.
    biases: Vec<f64>,
    /// For moving up and for moving down: 0, or [`BLOCKED`].
    blocks: [Vec<f32>; 2],
    extremes: Extremes,
}

/// The highest bias that can move up, with the start of its run, and the lowest that can move down.
#[derive(Clone, Copy, Default)]
struct Extremes {
    high: f64,
    run: usize,
    low: f64,
}

impl WorkingSet {
    /// All constraints, with multipliers of 0.
    pub(super) fn new(&SvmProblem { constraints, rows, .. }: &SvmProblem<'_>) -> Self {
        let blocks = |way: f32| {
            constraints
                .iter()
                .map(|own| if own.sign == way && own.cost > 0.0 { 0.0 } else { BLOCKED })
                .collect()
        };
        Self {
            members: (0..constraints.len()).collect(),
            items: constraints.iter().map(|own| own.item).collect(),
            is_whole: constraints.iter().zip(0..).all(|(own, number)| own.item == number),
            diagonal: constraints.iter().map(|own| rows.diagonal(own.item as usize) as f32).collect(),
            biases: constraints.iter().map(|own| f64::from(own.sign) * own.target).collect(),
            blocks: [blocks(1.0), blocks(-1.0)],
            extremes: Extremes::default(),
        }
    }

    /// Those that could be in a violating pair, if they are so few that gathering their rows pays.
    pub(super) fn shrunk(&self) -> Option<Self> {
        fn pick<T: Copy>(kept: &[usize], values: &[T]) -> Vec<T> {
            kept.iter().map(|&at| values[at]).collect()
        }
        let Extremes { high, low, .. } = self.extremes;
        let may_move = |&at: &usize| {
            (self.blocks[0][at] == 0.0 && self.biases[at] >= low)
                || (self.blocks[1][at] == 0.0 && self.biases[at] <= high)
        };
        let kept = Vec::from_iter((0..self.members.len()).filter(may_move));
        (10 * kept.len() < if self.is_whole { 4 } else { 9 } * self.members.len()).then(|| Self {
            members: pick(&kept, &self.members),
            items: pick(&kept, &self.items),
            is_whole: false,
            diagonal: pick(&kept, &self.diagonal),
            biases: pick(&kept, &self.biases),
            blocks: self.blocks.each_ref().map(|blocks| pick(&kept, blocks)),
            extremes: Extremes::default(),
        })
    }

    pub(super) fn item(&self, at: usize) -> usize {
        self.items[at] as usize
    }

    /// The members' part of a `whole` row.
    pub(super) fn gathered<'a>(&self, whole: &'a [f32], buffer: &'a mut Vec<f32>) -> &'a [f32] {
        if self.is_whole {
            return &whole[..self.items.len()];
        }
        buffer.clear();
        buffer.extend(self.items.iter().map(|&item| whole[item as usize]));
        buffer
    }

    pub(super) fn set_rooms(&mut self, at: usize, rooms: [f64; 2]) {
        self.blocks
            .iter_mut()
            .zip(rooms)
            .for_each(|(blocks, room)| blocks[at] = if room > 0.0 { 0.0 } else { BLOCKED });
    }

    /// The largest violation by a pair.
    pub(super) fn gap(&self) -> f64 {
        (self.extremes.high - self.extremes.low).max(0.0)
    }

    /// The mean of those of the free constraints, or else the middle of what the others allow.
    pub(super) fn bias(&self) -> f64 {
        let free = Vec::from_iter(
            (0..self.members.len()).filter(|&at| self.blocks.iter().all(|blocks| blocks[at] == 0.0)),
        );
        let bounds = Vec::from_iter(
            [self.extremes.high, self.extremes.low].into_iter().filter(|bound| bound.is_finite()),
        );
        let biases = if free.is_empty() { bounds } else { free.iter().map(|&at| self.biases[at]).collect() };
        biases.iter().sum::<f64>() / biases.len().max(1) as f64
    }

    pub(super) fn find_extremes(&mut self) {
        let Self { biases, blocks: [ups, downs], extremes, diagonal, .. } = self;
        update(biases, [ups, downs], 0.0, [diagonal, diagonal], extremes);
    }

    pub(super) fn subtract(&mut self, weight: f64, row: &[f32]) {
        self.biases.iter_mut().zip(row).for_each(|(bias, &value)| *bias -= weight * f64::from(value));
    }

    /// Moves the first row's constraint up by `step` and the second's down, and finds the new extremes.
    pub(super) fn take_step(&mut self, step: f64, rows: [&[f32]; 2]) {
        let Self { biases, blocks: [ups, downs], extremes, .. } = self;
        update(biases, [ups, downs], step, rows, extremes);
    }

    /// Of equals, the last.
    pub(super) fn highest(&self) -> usize {
        let Extremes { high, run, .. } = self.extremes;
        (run..self.biases.len().min(run + RUN))
            .rfind(|&at| self.biases[at] == high && self.blocks[0][at] == 0.0)
            .unwrap_or(run)
    }

    /// The constraint whose move down, with that of `up`, gains the most.
    pub(super) fn best_partner(&self, up: usize, row: &[f32]) -> usize {
        let mut best = None;
        find_partner(self, up, row, &mut best);
        // Single precision may have lost every gain.
        let is_lowest = |&at: &usize| self.biases[at] == self.extremes.low && self.blocks[1][at] == 0.0;
        best.or_else(|| (0..row.len()).find(is_lowest)).unwrap_or(up)
    }

    pub(super) fn newton_step(&self, [up, down]: [usize; 2], between: f32) -> f64 {
        let curvature =
            f64::from(self.diagonal[up]) + f64::from(self.diagonal[down]) - 2.0 * f64::from(between);
        (self.biases[up] - self.biases[down]) / curvature.max(MIN_CURVATURE.into())
    }
}

/// The largest of `values`, in lanes that do not wait for one another. NaN is passed over.
#[inline(always)]
fn largest<T: Copy + PartialOrd>(values: &[T], least: T) -> T {
    let ((chunks, rest), mut lanes) = (values.as_chunks::<LANES>(), [least; LANES]);
    for chunk in chunks {
        for lane in 0..LANES {
            lanes[lane] = if chunk[lane] > lanes[lane] { chunk[lane] } else { lanes[lane] };
        }
    }
    for half in [LANES / 2, LANES / 4, LANES / 8] {
        for lane in 0..half {
            lanes[lane] = if lanes[half + lane] > lanes[lane] { lanes[half + lane] } else { lanes[lane] };
        }
    }
    let mut best = least;
    for &value in lanes[..LANES / 8].iter().chain(rest) {
        best = if value > best { value } else { best };
    }
    best
}

treewise_nn::vectorized! {
    fn update(biases: &'a mut [f64], blocks: [&'a [f32]; 2], step: f64, rows: [&'a [f32]; 2], extremes: &'a mut Extremes) with (_simd = *ARCH) {
        *extremes = Extremes { high: f64::NEG_INFINITY, run: 0, low: f64::INFINITY };
        let (mut highs, mut lows) = ([0.0; RUN], [f64::NEG_INFINITY; RUN]);
        for (number, biases) in biases.chunks_mut(RUN).enumerate() {
            let (start, count) = (number * RUN, biases.len());
            let (ups, downs) = (&blocks[0][start..][..count], &blocks[1][start..][..count]);
            let (first, second) = (&rows[0][start..][..count], &rows[1][start..][..count]);
            for at in 0..count.min(RUN) {
                biases[at] -= step * (f64::from(first[at]) - f64::from(second[at]));
                highs[at] = biases[at] - f64::from(ups[at]);
                let low = -biases[at] - f64::from(downs[at]);
                lows[at] = if low > lows[at] { low } else { lows[at] };
            }
            let high = largest(&highs[..count], f64::NEG_INFINITY);
            if high >= extremes.high {
                (extremes.high, extremes.run) = (high, start);
            }
        }
        extremes.low = -largest(&lows, f64::NEG_INFINITY);
    }

    fn find_partner(set: &'a WorkingSet, up: usize, row: &'a [f32], best: &'a mut Option<usize>) with (_simd = *ARCH) {
        let (high, scale, own) = (set.extremes.high, set.gap().recip(), set.diagonal[up]);
        let (mut gains, mut best_gains, mut most, mut best_start) = ([0.0f32; RUN], [0.0f32; RUN], 0.0, None);
        for (number, biases) in set.biases.chunks(RUN).enumerate() {
            let (start, count) = (number * RUN, biases.len());
            let (downs, diagonal, row) = (&set.blocks[1][start..][..count], &set.diagonal[start..][..count], &row[start..][..count]);
            for at in 0..count.min(RUN) {
                let violation = ((high - biases[at]) * scale) as f32 - downs[at];
                let curvature = own + diagonal[at] - 2.0 * row[at];
                let violation = if violation > 0.0 { violation } else { 0.0 };
                gains[at] = violation * violation / if curvature > MIN_CURVATURE { curvature } else { MIN_CURVATURE };
            }
            gains[count..].fill(0.0);
            let gain = largest(&gains, 0.0);
            if gain > 0.0 && gain >= most {
                (best_gains, most, best_start) = (gains, gain, Some(start));
            }
        }
        *best = best_start.and_then(|start| Some(start + best_gains.iter().rposition(|&gain| gain == most)?));
    }
}
