//! How fast each layer of the parser learns. The figures were tuned on held-out trees of CRAFT.

use treewise_nn::optimizer::{Adam, Floor};
use treewise_nn::{AdamW, Group};

use crate::incremental::network::Layout;

pub(super) const LEARNING_RATE: f32 = 0.006;
const ADAM: Adam = Adam {
    beta1: 0.9,
    beta2: 0.995,
    // Large, as gradients are sums over a batch; it keeps the steps of rarely used rows small.
    epsilon: 0.01,
    negligible: 1e-12_f32.next_up(),
    floor: Floor::Added(1e-12),
};
/// Past so many words in an epoch, the decay falls with their square root (Loshchilov and Hutter's normalised weight decay).
const FULL_DECAY_WORDS: usize = 90_000;

/// An embedding is seldom used, and so takes long steps. A layer that every word passes takes short ones.
pub(super) fn for_epochs_of(words: usize, layout: &Layout) -> AdamW {
    let share = (FULL_DECAY_WORDS as f32 / words.max(FULL_DECAY_WORDS) as f32).sqrt();
    let groups = [
        (layout.features.tiles(), 1.0, 0.1),
        (layout.embeddings.tiles(), 3.5, 0.3),
        (layout.roles.tiles(), 0.5, 0.1),
        (layout.outputs.tiles(), 1.0, 0.2),
        (layout.shapes.first..layout.word_shapes.first, 0.5, 0.2),
        (layout.word_shapes.first..layout.anchors.first, 3.5, 0.3),
        (layout.anchors.first..layout.tiles(), 1.0, 0.0),
    ];
    AdamW::by_groups(
        ADAM,
        groups.map(|(tiles, speed, decay)| Group { tiles, speed, weight_decay: share * decay }).into(),
    )
}
