//! Ordered acyclic graphs, whose nodes may carry numbers.

use serde::{Deserialize, Serialize};

use super::Item;
use crate::tree::{Label, Tree};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GraphNode {
    pub label: Label,
    /// Its real-valued label: empty, or as long as every other node's that is not.
    pub features: Vec<f32>,
    /// The positions of its children among the graph's nodes.
    pub children: Vec<usize>,
}

/// The graph of these nodes, which may be in any order; a tree, if none is shared or carries numbers.
/// Several nodes without a parent go under a new `ROOT`.
pub(crate) fn tree_or_graph(mut nodes: Vec<GraphNode>) -> Result<Item, &'static str> {
    if nodes.iter().flat_map(|node| &node.features).any(|value| !value.is_finite()) {
        return Err("a node's features must be finite single-precision numbers");
    }
    // Kahn's topological sort: a node's turn comes when all its parents have had theirs.
    let mut parents = vec![0usize; nodes.len()];
    nodes.iter().flat_map(|node| &node.children).for_each(|&child| parents[child] += 1);
    let is_tree = parents.iter().all(|&count| count < 2) && nodes.iter().all(|node| node.features.is_empty());
    let mut order: Vec<usize> = (0..nodes.len()).filter(|&node| parents[node] == 0).collect();
    if order.len() > 1 {
        order.iter().for_each(|&root| parents[root] = 1);
        let children = std::mem::replace(&mut order, vec![nodes.len()]);
        nodes.push(GraphNode { label: Label::new("ROOT"), features: Vec::new(), children });
    }
    let mut done = 0;
    while let Some(&node) = order.get(done) {
        done += 1;
        for &child in &nodes[node].children {
            parents[child] -= 1;
            order.extend((parents[child] == 0).then_some(child));
        }
    }
    if nodes.is_empty() || order.len() < nodes.len() {
        return Err(if nodes.is_empty() { "the graph has no nodes" } else { "the graph has a cycle" });
    }
    if is_tree {
        return Ok(Item::Tree(Tree::unfold(order[0], |node, children| {
            children.extend(&nodes[node].children);
            nodes[node].label
        })));
    }
    let mut positions = vec![0; nodes.len()];
    order.iter().rev().enumerate().for_each(|(position, &node)| positions[node] = position);
    nodes.iter_mut().flat_map(|node| &mut node.children).for_each(|child| *child = positions[*child]);
    Ok(Item::Graph(order.iter().rev().map(|&node| nodes[node].clone()).collect()))
}
