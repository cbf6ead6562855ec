//! The tree kernels as their definitions have them, however slow.

use std::collections::HashMap;

use treewise_core::tree::{Node, Tree};

/// For each fragment, as text: how often it occurs, and its number of productions.
pub(crate) type Fragments = HashMap<String, (f64, i32)>;

fn fragments_at(node: Node<'_>, height: usize, complete: bool) -> Vec<(String, i32)> {
    if node.is_leaf() || height == 0 {
        return Vec::new();
    }
    let mut partial = vec![(format!("({}", node.label()), 1)];
    for child in node.children() {
        let mut forms = fragments_at(child, height - 1, complete);
        if !complete || child.is_leaf() {
            forms.push((child.label().to_string(), 0));
        }
        let extend = |(start, size): &(String, i32)| {
            forms.iter().map(|(form, more)| (format!("{start} {form}"), size + more)).collect::<Vec<_>>()
        };
        partial = partial.iter().flat_map(extend).collect();
    }
    partial.into_iter().map(|(text, size)| (text + ")", size)).collect()
}

/// Those of `st`, `sst` or `sst-leaves`.
pub(crate) fn fragments(kernel: &str, height: Option<usize>, tree: &Tree) -> Fragments {
    let inner =
        tree.nodes().flat_map(|node| fragments_at(node, height.unwrap_or(usize::MAX), kernel == "st"));
    let leaves = tree.leaves().filter(|_| kernel == "sst-leaves").map(|leaf| (format!("({leaf})"), 1));
    let mut all = Fragments::new();
    inner.chain(leaves).for_each(|(text, size)| all.entry(text).or_insert((0.0, size)).0 += 1.0);
    all
}

pub(crate) fn dot(lambda: f64, first: &Fragments, second: &Fragments) -> f64 {
    let shared = |(text, (count, size)): (&String, &(f64, i32))| {
        Some(second.get(text)?.0 * count * lambda.powi(*size))
    };
    first.iter().filter_map(shared).sum()
}

pub(crate) struct Partial {
    pub(crate) lambda: f64,
    pub(crate) mu: f64,
    pub(crate) cap: usize,
    pub(crate) similarity: fn(Node<'_>, Node<'_>) -> f64,
}

impl Partial {
    pub(crate) fn value(&self, first: &Tree, second: &Tree) -> f64 {
        first.nodes().flat_map(|left| second.nodes().map(move |right| self.delta(left, right))).sum()
    }

    fn delta(&self, first: Node<'_>, second: Node<'_>) -> f64 {
        let similarity = (self.similarity)(first, second);
        if similarity == 0.0 {
            return 0.0;
        }
        let deltas: Vec<Vec<f64>> = first
            .children()
            .map(|left| second.children().map(|right| self.delta(left, right)).collect())
            .collect();
        let (ours, theirs) = (self.subsequences(deltas.len()), self.subsequences(second.children().count()));
        let skipped = |chosen: &[usize]| (chosen[chosen.len() - 1] - chosen[0] + 1 - chosen.len()) as i32;
        let mut sum = self.lambda.powi(2);
        for left in &ours {
            for right in theirs.iter().filter(|right| right.len() == left.len()) {
                let aligned: f64 =
                    left.iter().zip(right).map(|(&left, &right)| deltas[left][right]).product();
                sum += self.lambda.powi(skipped(left) + skipped(right)) * aligned;
            }
        }
        similarity * self.mu * sum
    }

    fn subsequences(&self, length: usize) -> Vec<Vec<usize>> {
        let members =
            |set: usize| (0..length).filter(|position| set >> position & 1 == 1).collect::<Vec<_>>();
        (1..1 << length).map(members).filter(|members| members.len() <= self.cap).collect()
    }
}
