//! A table that numbers sequences, such as productions, in the order in which they first come.

use std::hash::Hasher;

use hashbrown::HashTable;
use rustc_hash::FxHasher;
use treewise_core::tree::Label;

/// Each is a label and then numbers.
pub(super) struct Sequences {
    table: HashTable<u32>,
    items: Vec<u32>,
    /// Where each starts among the items, and at last their end.
    starts: Vec<u32>,
}

#[inline]
fn hash(items: impl Iterator<Item = u32>) -> u64 {
    let mut hasher = FxHasher::default();
    items.for_each(|item| hasher.write_u32(item));
    hasher.finish()
}

#[inline]
fn whole<'a>(items: &'a [u32], starts: &[u32], number: u32) -> &'a [u32] {
    &items[starts[number as usize] as usize..starts[number as usize + 1] as usize]
}

impl Sequences {
    pub(super) fn with_capacity(count: usize) -> Self {
        let mut starts = Vec::with_capacity(count + 1);
        starts.push(0);
        Self { table: HashTable::with_capacity(count), items: Vec::with_capacity(3 * count), starts }
    }

    pub(super) fn count(&self) -> usize {
        self.table.len()
    }

    /// What follows the label.
    #[inline]
    pub(super) fn rest(&self, number: u32) -> &[u32] {
        &whole(&self.items, &self.starts, number)[1..]
    }

    #[inline]
    pub(super) fn add(&mut self, label: Label, rest: impl Iterator<Item = u32>) -> u32 {
        let Self { table, items, starts } = self;
        let start = items.len();
        items.push(label.number());
        items.extend(rest);
        let (new, next) = (&items[start..], table.len() as u32);
        let items_of = |&number: &u32| whole(items, starts, number).iter().copied();
        let is_equal = |number: &u32| items_of(number).eq(new.iter().copied());
        let entry = table.entry(hash(new.iter().copied()), is_equal, |number| hash(items_of(number)));
        let number = *entry.or_insert(next).get();
        if number == next {
            starts.push(items.len() as u32);
        } else {
            items.truncate(start);
        }
        number
    }

    #[inline]
    pub(super) fn find(&self, label: Label, rest: impl Iterator<Item = u32> + Clone) -> Option<u32> {
        let wanted = std::iter::once(label.number()).chain(rest);
        let is_equal =
            |&number: &u32| whole(&self.items, &self.starts, number).iter().copied().eq(wanted.clone());
        self.table.find(hash(wanted.clone()), is_equal).copied()
    }
}
