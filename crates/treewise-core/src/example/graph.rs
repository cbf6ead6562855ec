//! Ordered acyclic graphs, whose nodes may carry numbers.

use super::Item;
use crate::tree::{Label, TreeBuilder};
use crate::{Error, Result};

/// A node of a [`Graph`].
#[derive(Clone, Debug, PartialEq)]
pub struct GraphNode {
    /// Its discrete label.
    pub label: Label,
    /// Its real-valued label: empty, or as long as every other node's that is not.
    pub features: Vec<f32>,
    /// The positions of its children among the graph's nodes.
    pub children: Vec<usize>,
}

impl GraphNode {
    /// A node with these parts.
    pub fn new(label: Label, features: Vec<f32>, children: Vec<usize>) -> Self {
        Self { label, features, children }
    }
}

/// A directed acyclic graph with one root and ordered children.
#[derive(Clone, Debug, PartialEq)]
pub struct Graph {
    nodes: Vec<GraphNode>,
}

impl Graph {
    /// The graph of these nodes, in any order. Several nodes without a parent go under a new `ROOT`.
    pub fn new(mut nodes: Vec<GraphNode>) -> Result<Self> {
        let refuse = |cause: &str| Err(Error::Data(cause.into()));
        if nodes.iter().flat_map(|node| &node.features).any(|value| !value.is_finite()) {
            return refuse("a node's features must be finite single-precision numbers");
        }
        // Kahn's topological sort: a node's turn comes when all its parents have had theirs.
        let mut parents = vec![0usize; nodes.len()];
        for &child in nodes.iter().flat_map(|node| &node.children) {
            let Some(count) = parents.get_mut(child) else { return refuse("a child is not among the nodes") };
            *count += 1;
        }
        let mut order: Vec<usize> = (0..nodes.len()).filter(|&node| parents[node] == 0).collect();
        if order.len() > 1 {
            order.iter().for_each(|&root| parents[root] = 1);
            let roots = std::mem::replace(&mut order, vec![nodes.len()]);
            nodes.push(GraphNode::new(Label::new("ROOT"), Vec::new(), roots));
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
            return refuse(if nodes.is_empty() { "the graph has no nodes" } else { "the graph has a cycle" });
        }
        let mut positions = vec![0; nodes.len()];
        order.iter().rev().enumerate().for_each(|(position, &node)| positions[node] = position);
        let renumbered = |&node: &usize| GraphNode {
            children: nodes[node].children.iter().map(|&child| positions[child]).collect(),
            ..nodes[node].clone()
        };
        Ok(Self { nodes: order.iter().rev().map(renumbered).collect() })
    }

    /// Every node, each after its children; the last is the root.
    pub fn nodes(&self) -> &[GraphNode] {
        &self.nodes
    }

    /// A tree, if no node is shared or carries numbers; otherwise the graph.
    pub(crate) fn into_item(self) -> Item {
        let edges: usize = self.nodes.iter().map(|node| node.children.len()).sum();
        if edges + 1 != self.nodes.len() || self.nodes.iter().any(|node| !node.features.is_empty()) {
            return Item::Graph(self);
        }
        let root = &self.nodes[edges];
        let mut builder = TreeBuilder::new(root.label);
        let mut open = vec![root.children.iter()];
        while let Some(children) = open.last_mut() {
            if let Some(&child) = children.next() {
                builder.open(self.nodes[child].label);
                open.push(self.nodes[child].children.iter());
            } else {
                builder.close();
                open.pop();
            }
        }
        Item::Tree(builder.finish())
    }
}
