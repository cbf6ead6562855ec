//! The order in which a query's nodes are computed, and the memory that they take in turn.

use treewise_core::tree::{Node, Tree};

/// A kernel's Δ between one node of the query and all its matches in an index.
pub(super) trait Recurrence {
    /// A node's Δ so far, and what else it needs until it is finished.
    type State: Default;

    /// Whether a leaf below the root is computed and taken in.
    const NEEDS_LEAVES: bool;

    fn begin(&mut self, node: Node<'_>, state: &mut Self::State);

    /// Takes in the finished child at `position`. Children come from left to right.
    fn absorb(&mut self, state: &mut Self::State, position: usize, child: &Self::State);

    fn finish(&mut self, _state: &mut Self::State) {}
}

struct Frame<'a, S> {
    node: Node<'a>,
    /// The next child, and its position.
    next: usize,
    position: usize,
    largest: usize,
    largest_state: Option<Box<S>>,
    state: Option<Box<S>>,
}

/// Runs `recurrence` over `query` in post-order, with a stack of its own, since a tree may be deep.
///
/// A node's largest child is computed before the node takes any memory, as in Sethi–Ullman ordering,
/// so that at most about 2 log₂ n states are alive, however deep or wide the tree.
pub(super) fn run<R: Recurrence>(query: &Tree, recurrence: &mut R) {
    let (mut stack, mut spare) =
        (Vec::<Frame<'_, R::State>>::with_capacity(32), Vec::<Box<R::State>>::with_capacity(16));
    let is_needed = |node: &Node<'_>| R::NEEDS_LEAVES || !node.is_leaf();
    let (mut descend_from, mut finished) = (Some(query.root()), None);
    loop {
        while let Some(node) = descend_from {
            descend_from = node.children().max_by_key(|child| child.end() - child.index()).filter(is_needed);
            let (next, largest) = (node.index() + 1, descend_from.map_or(0, Node::index));
            stack.push(Frame { node, next, position: 0, largest, largest_state: None, state: None });
        }
        let Some(Frame { node, next, position, largest, largest_state, state }) = stack.last_mut() else {
            return;
        };
        let current = state.get_or_insert_with(|| {
            *largest_state = finished.take();
            let mut state = spare.pop().unwrap_or_default();
            recurrence.begin(*node, &mut state);
            state
        });
        while *next < node.end() {
            let child = query.node(*next);
            if is_needed(&child) {
                let Some(ready) = (if next == largest { largest_state.take() } else { finished.take() })
                else {
                    descend_from = Some(child);
                    break;
                };
                recurrence.absorb(current, *position, &ready);
                spare.push(ready);
            }
            (*next, *position) = (child.end(), *position + 1);
        }
        if descend_from.is_none() {
            recurrence.finish(current);
            finished = stack.pop().and_then(|frame| frame.state);
        }
    }
}
