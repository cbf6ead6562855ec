//! The order in which a query's nodes are computed, and the memory that they take in turn.

use treewise_core::tree::{Node, Tree};

/// A kernel's Δ between one node of the query and all its matches in an index.
pub(super) trait Recurrence {
    /// A node's Δ so far, and what else it needs until it is finished.
    type State: Default;

    fn begin(&mut self, node: Node<'_>, state: &mut Self::State);

    /// Takes in the finished child at `position`. Children come from left to right.
    fn absorb(&mut self, state: &mut Self::State, position: usize, child: &Self::State);

    fn finish(&mut self, state: &mut Self::State);
}

struct Frame<'a, S, C> {
    node: Node<'a>,
    children: C,
    largest: usize,
    largest_state: Option<S>,
    state: Option<S>,
}

/// Runs `recurrence` over `query` in post-order, with a stack of its own, since a tree may be deep.
///
/// A node's largest child is computed before the node takes any memory, as in Sethi–Ullman ordering,
/// so that at most about 2 log₂ n states are alive, however deep or wide the tree.
pub(super) fn run<R: Recurrence>(query: &Tree, recurrence: &mut R) {
    let (mut stack, mut spare): (Vec<Frame<'_, R::State, _>>, Vec<R::State>) = Default::default();
    let mut descend_from = Some(query.root());
    let mut finished = None;
    loop {
        while let Some(node) = descend_from {
            descend_from = node.children().max_by_key(|child| child.end() - child.index());
            let (children, largest) =
                (node.children().enumerate().peekable(), descend_from.map_or(0, Node::index));
            stack.push(Frame { node, children, largest, largest_state: None, state: None });
        }
        let Some(Frame { node, children, largest, largest_state, state }) = stack.last_mut() else { return };
        let current = state.get_or_insert_with(|| {
            *largest_state = finished.take();
            let mut state = spare.pop().unwrap_or_default();
            recurrence.begin(*node, &mut state);
            state
        });
        while let Some(&(position, child)) = children.peek() {
            let Some(ready) =
                (if child.index() == *largest { largest_state.take() } else { finished.take() })
            else {
                descend_from = Some(child);
                break;
            };
            recurrence.absorb(current, position, &ready);
            spare.push(ready);
            children.next();
        }
        if descend_from.is_none() {
            recurrence.finish(current);
            finished = stack.pop().and_then(|frame| frame.state);
        }
    }
}
