//! Stored trees that have too many fragments to list, merged into one DAG.
//!
//! Equal subtrees are held once, with their weights summed, and grouped by production. A node of a
//! forest meets only the group of its own production.

use rustc_hash::FxHashMap;
use treewise_core::tree::{Forest, Label, Tree};

use super::hyperplane::Weight;
use crate::kernel::{Decays, SubsetTreeKernel};

type GroupId = u32;
/// In place of a group: before the first label of a production, and for a child that is a leaf.
const NO_GROUP: GroupId = GroupId::MAX;

/// A stored node, as positions within the groups of its two parts.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Member {
    prefix: u32,
    child_group: GroupId,
    child: u32,
}

/// The stored nodes with one label and one sequence of children's labels.
#[derive(Clone, Default)]
struct Group {
    members: Vec<Member>,
    weights: Vec<Weight>,
}

#[derive(Clone, Default)]
pub(super) struct MergedGraph {
    /// The group that a group leads to with one more label.
    longer: FxHashMap<(GroupId, Label), GroupId>,
    groups: Vec<Group>,
    positions: FxHashMap<(GroupId, Member), u32>,
}

/// For each node of a forest, Δ/λ with each member of its group.
#[derive(Default)]
pub(super) struct Deltas {
    rows: Vec<Row>,
    values: Vec<f64>,
    lower_values: Vec<f64>,
}

#[derive(Clone, Copy)]
struct Row {
    group: Option<GroupId>,
    start: usize,
    height: usize,
}

impl MergedGraph {
    pub(super) fn add(&mut self, tree: &Tree, weight: Weight) {
        let mut stored = vec![(NO_GROUP, 0); tree.node_count()];
        for node in tree.nodes().rev().filter(|node| !node.is_leaf()) {
            let (mut group, mut position) = (self.group_after(NO_GROUP, node.label()), 0);
            for child in node.children() {
                group = self.group_after(group, child.label());
                let (child_group, child) = stored[child.index()];
                let member = Member { prefix: position, child_group, child };
                let Group { members, weights } = &mut self.groups[group as usize];
                position = *self.positions.entry((group, member)).or_insert_with(|| {
                    members.push(member);
                    weights.push(Weight::default());
                    members.len() as u32 - 1
                });
            }
            self.groups[group as usize].weights[position as usize] += weight;
            stored[node.index()] = (group, position);
        }
    }

    fn group_after(&mut self, group: GroupId, label: Label) -> GroupId {
        *self.longer.entry((group, label)).or_insert_with(|| {
            self.groups.push(Group::default());
            self.groups.len() as GroupId - 1
        })
    }

    /// Adds to each entry of `rooted` the weights of the fragments rooted at that node.
    pub(super) fn weigh(
        &self,
        kernel: &SubsetTreeKernel,
        forest: &Forest,
        deltas: &mut Deltas,
        rooted: &mut [Weight],
    ) {
        if self.groups.is_empty() {
            return;
        }
        self.lay_out(forest, deltas);
        match kernel.binding_height(deltas.rows.iter().map(|row| row.height).max().unwrap_or(0)) {
            None => self.fill(&kernel.decays, forest, deltas, false),
            Some(limit) => {
                for _ in 1..limit {
                    deltas.lower_values.clone_from(&deltas.values);
                    self.fill(&kernel.decays, forest, deltas, true);
                }
            }
        }
        for ((row, total), node) in deltas.rows.iter().zip(rooted).zip(forest.nodes()) {
            let Some(group) = row.group else { continue };
            let mut sum = Weight::default();
            let weights = &self.groups[group as usize].weights;
            for (&weight, &delta) in weights.iter().zip(&deltas.values[row.start..]) {
                sum += weight * delta;
            }
            *total += sum * kernel.decays.of(node.label);
        }
    }

    /// Finds each node's group, and gives it a row of ones: the fragments of one production.
    fn lay_out(&self, forest: &Forest, deltas: &mut Deltas) {
        deltas.rows.clear();
        let mut start = 0;
        for node in forest.nodes() {
            let (key, height) = if node.arity == 0 {
                (Some((NO_GROUP, node.label)), 0)
            } else {
                let (prefix, child) = (deltas.rows[node.prefix.index()], deltas.rows[node.child.index()]);
                let key = prefix.group.map(|group| (group, forest.label(node.child)));
                (key, prefix.height.max(child.height + 1))
            };
            let group = key.and_then(|key| self.longer.get(&key).copied());
            deltas.rows.push(Row { group, start, height });
            start += group.map_or(0, |group| self.groups[group as usize].members.len().max(1));
        }
        deltas.values.clear();
        deltas.values.resize(start, 1.0);
    }

    /// With `by_level`, children are read from `lower_values`, so fragments grow one level higher.
    fn fill(&self, decays: &Decays, forest: &Forest, deltas: &mut Deltas, by_level: bool) {
        for (node, row) in forest.nodes().iter().zip(&deltas.rows) {
            let Some(group) = row.group else { continue };
            let (prefix, child) = (deltas.rows[node.prefix.index()], deltas.rows[node.child.index()]);
            let lambda = decays.of(forest.label(node.child));
            let (earlier, values) = deltas.values.split_at_mut(row.start);
            let below = if by_level { &deltas.lower_values[..] } else { &*earlier };
            for (member, value) in self.groups[group as usize].members.iter().zip(values) {
                *value = earlier[prefix.start + member.prefix as usize];
                if child.group == Some(member.child_group) {
                    *value *= 1.0 + lambda * below[child.start + member.child as usize];
                }
            }
        }
    }
}
