//! The DAG's subtrees in buckets, and the edges between their members.

use rustc_hash::FxHashMap;
use treewise_core::numeric::Groups;

use super::dag::NONE;

pub(super) struct Buckets {
    /// Each member's bucket, or `NONE`, and its position there.
    pub(super) places: Vec<(u32, u32)>,
    sizes: Vec<u32>,
}

impl Buckets {
    /// `bucket_of` has a number below `count`, or `NONE`, for each member.
    pub(super) fn new(bucket_of: &[u32], count: usize) -> Self {
        let mut sizes = vec![0; count];
        let mut place = |&bucket: &u32| match sizes.get_mut(bucket as usize) {
            Some(size) => (bucket, std::mem::replace(size, *size + 1)),
            None => (NONE, 0),
        };
        Self { places: bucket_of.iter().map(&mut place).collect(), sizes }
    }

    /// The same with the members taking their positions in this `order`.
    pub(super) fn in_order(bucket_of: &[u32], count: usize, order: &[u32]) -> Self {
        let Self { places: ordered, sizes } =
            Self::new(&Vec::from_iter(order.iter().map(|&member| bucket_of[member as usize])), count);
        let mut places = vec![(NONE, 0); order.len()];
        order.iter().zip(ordered).for_each(|(&member, place)| places[member as usize] = place);
        Self { places, sizes }
    }

    pub(super) fn count(&self) -> usize {
        self.sizes.len()
    }

    pub(super) fn size(&self, bucket: u32) -> usize {
        self.sizes[bucket as usize] as usize
    }
}

/// Lists of edges, each under a key that joins a parent's bucket to a child's.
pub(super) struct Edges<K, E> {
    /// The number of each list. Its start and its end are here too, which saves a cache miss.
    lists: FxHashMap<K, (u32, [u32; 2])>,
    pub(super) edges: Groups<E>,
}

impl<K: std::hash::Hash + Eq, E: Copy + Default> Edges<K, E> {
    /// Also gives the lists as buckets of the `edges`.
    pub(super) fn new(edges: Vec<(K, E)>) -> (Self, Buckets) {
        let mut lists = FxHashMap::with_capacity_and_hasher(
            (edges.len() / 4).max(edges.len().min(100)),
            Default::default(),
        );
        let number = |(key, edge)| {
            let next = lists.len() as u32;
            (lists.entry(key).or_insert((next, [0; 2])).0, edge)
        };
        let numbered: Vec<(u32, E)> = edges.into_iter().map(number).collect();
        let edges = Groups::new(lists.len(), &numbered);
        lists.values_mut().for_each(|(list, bounds)| *bounds = edges.bounds(*list));
        let buckets = Buckets::new(&Vec::from_iter(numbered.iter().map(|edge| edge.0)), lists.len());
        (Self { lists, edges }, buckets)
    }

    /// The number of a list, and its edges.
    #[inline]
    pub(super) fn get(&self, key: &K) -> (u32, &[E]) {
        self.lists.get(key).map_or((NONE, &[]), |&(list, bounds)| (list, self.edges.within(bounds)))
    }
}
