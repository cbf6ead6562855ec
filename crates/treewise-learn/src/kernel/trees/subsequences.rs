//! The inner loops of `pt`: the pairs of child subsequences that end at one child of a query's node.
//!
//! For the node's child i and a member's child j, the pairs that end at (i, j) weigh
//! `Δ(i, j) · (1 + open(i − 1, j − 1))`, where `open(i, j)` sums those that end at or before (i, j),
//! each decayed by λ for every child since. Only children that can match are visited.
//!
//! The loops take `N` members with one production at a time, in the lanes of a vector. A lane's bits are those of a single member.

use std::array::from_fn;

use treewise_core::numeric::Real;

use crate::kernel::widest;

/// An edge with no more slots after it is near, and is spread on its own.
const NEAR: u32 = 6;

/// The children at one position of `N` members. There is a slot of zeros, and then one for each position but the first.
#[derive(Clone, Copy)]
pub(super) struct Edge<const N: usize> {
    /// The members' position in their bucket, over `N`.
    pub(super) parent: u32,
    /// The children's positions in their own bucket.
    pub(super) children: [u32; N],
    /// The slot after its own.
    pub(super) next_slot: u32,
    /// Twice the parent's slots after this one, and 1 more for a first child.
    pub(super) shape: u32,
}

impl<const N: usize> Default for Edge<N> {
    fn default() -> Self {
        Self { parent: 0, children: [0; N], next_slot: 0, shape: 0 }
    }
}

impl<const N: usize> Edge<N> {
    #[inline(always)]
    fn later(&self) -> u32 {
        self.shape >> 1
    }

    #[inline(always)]
    fn is_first(&self) -> bool {
        self.shape & 1 == 1
    }

    /// A list is sorted by this. The far edges come first, in the order of their slots, and then runs of one shape.
    pub(super) fn rank(&self) -> u8 {
        (2 * NEAR + 2).saturating_sub(self.shape) as u8
    }

    pub(super) fn is_near(&self) -> bool {
        self.later() <= NEAR
    }
}

/// Edges, and the Δ of the bucket that they lead to.
pub(super) type Matched<'a, T, const N: usize> = (&'a [Edge<N>], &'a [T]);

/// One child of a query's node, for subsequences of one length.
#[derive(Clone, Copy)]
pub(super) struct Step<T> {
    /// The weight of a subsequence that starts here, and where the layer of those that go on starts, with its scale.
    pub(super) fresh: T,
    pub(super) extended: Option<usize>,
    pub(super) scale: T,
    pub(super) lambda: T,
    /// Where the layer that is written starts, and the inverse of its scale.
    pub(super) written: Option<usize>,
    pub(super) gain: T,
}

#[inline(always)]
fn add<T: Real, const N: usize>(sums: &mut [T; N], terms: [T; N]) {
    *sums = from_fn(|lane| sums[lane] + terms[lane]);
}

#[inline(always)]
fn times<T: Real, const N: usize>(values: [T; N], factor: T) -> [T; N] {
    from_fn(|lane| values[lane] * factor)
}

impl<T: Real> Step<T> {
    /// Adds `Δ · (fresh + extended)` to the sums of the edge's parents, and returns it for the layer that is written.
    #[inline(always)]
    fn end_at<const N: usize>(
        self,
        edge: &Edge<N>,
        below: &[T],
        sums: &mut [[T; N]],
        open: &[[T; N]],
    ) -> [T; N] {
        let mut ending = [T::ZERO; N];
        ending.iter_mut().zip(edge.children).for_each(|(delta, child)| *delta = below[child as usize]);
        ending = match self.extended {
            None => times(ending, self.fresh),
            Some(start) => {
                let open = open[start + edge.next_slot as usize - 1];
                from_fn(|lane| ending[lane] * (self.fresh + self.scale * open[lane]))
            }
        };
        add(&mut sums[edge.parent as usize], ending);
        times(ending, self.gain)
    }

    /// The step for a child at the position of this `edge`. Nothing comes before a first one.
    #[inline(always)]
    fn at<const N: usize>(self, edge: &Edge<N>) -> Self {
        Self { extended: self.extended.filter(|_| !edge.is_first()), ..self }
    }

    /// Ends the subsequences at any edges, and lists what is to be [`spread`](Self::spread).
    pub(super) fn end<const N: usize>(
        self,
        (edges, below): Matched<'_, T, N>,
        sums: &mut [[T; N]],
        open: &[[T; N]],
        endings: &mut Vec<T>,
    ) {
        edges.iter().for_each(|edge| endings.extend(self.at(edge).end_at(edge, below, sums, open)));
    }

    /// Adds what ends at each edge to its parent's later slots, decayed for each child between. A parent's far edges
    /// share a pass over its slots, so that a wide node takes linear time.
    pub(super) fn spread<const N: usize>(self, edges: &[Edge<N>], endings: &[[T; N]], open: &mut [[T; N]]) {
        let (Some(start), mut carried) = (self.written, [T::ZERO; N]) else { return };
        for (number, (edge, &ending)) in edges.iter().zip(endings).enumerate() {
            let next = edges.get(number + 1).filter(|next| next.parent == edge.parent && !next.is_near());
            let until = next.map_or(edge.next_slot + edge.later(), |next| next.next_slot);
            add(&mut carried, ending);
            for values in &mut open[start + edge.next_slot as usize..start + until as usize] {
                add(values, carried);
                carried = times(carried, self.lambda);
            }
            if next.is_none() {
                carried = [T::ZERO; N];
            }
        }
    }

    /// Both in one pass, for the `runs` of near edges that end the list. It goes from the last children, which have then read their slots.
    pub(super) fn end_and_spread<'a, const N: usize>(
        self,
        (mut edges, below): Matched<'a, T, N>,
        runs: &[u32],
        sums: &mut [[T; N]],
        open: &mut [[T; N]],
    ) -> Matched<'a, T, N> {
        widest(
            #[inline(always)]
            move || {
                for &length in runs.iter().rev() {
                    let run = (edges.split_off(edges.len() - length as usize..).unwrap_or_default(), below);
                    let step = self.at(&run.0[0]);
                    // The commonest shapes get loops of their own, with no branch in them.
                    match (step.extended, step.written.map_or(0, |_| run.0[0].later() as usize)) {
                        (None, 0) => step.run(run, sums, open, 0),
                        (None, 1) => step.run(run, sums, open, 1),
                        (None, 2) => step.run(run, sums, open, 2),
                        (Some(_), 0) => step.run(run, sums, open, 0),
                        (Some(_), 1) => step.run(run, sums, open, 1),
                        (_, later) => step.run(run, sums, open, later),
                    }
                }
                (edges, below)
            },
        )
    }

    #[inline(always)]
    fn run<const N: usize>(
        self,
        (edges, below): Matched<'_, T, N>,
        sums: &mut [[T; N]],
        open: &mut [[T; N]],
        later: usize,
    ) {
        let written = self.written.unwrap_or(0);
        for edge in edges {
            let mut carried = self.end_at(edge, below, sums, open);
            for slot in 0..later {
                add(&mut open[written + edge.next_slot as usize + slot], carried);
                carried = times(carried, self.lambda);
            }
        }
    }
}
