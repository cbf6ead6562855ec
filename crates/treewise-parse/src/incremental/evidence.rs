//! What another model can tell the beam search, without the search knowing which model that is.

use super::frontier::Position;
use super::moves::Symbol;

/// A phrase that ends: its first word, and its label.
pub(super) type Closed = (Position, Symbol);

/// Weighs the attachments of one sentence's words. Weights are natural logarithms, and multiply the probabilities
/// of the generative model. Those for the word at `position` may depend on that word, but on no later one.
pub(super) trait AttachmentScorer {
    /// The weight of the word having this tag.
    fn tag(&self, position: Position, tag: Symbol) -> f64;

    /// Appends, for each phrase of a `frontier` from the lowest up, the weight of closing it and all below it
    /// before the word.
    fn closings(&self, position: Position, frontier: &[Closed], weights: &mut Vec<f64>);
}
