//! The views that hold an encoder's vectors for another view, and how kernels read them.

use treewise_core::example::{Vector, word_positions};
use treewise_core::tree::{Label, Tree};

/// What follows a view's name in those of the vector of its sentence, and of the vectors of its words.
pub(crate) const SENTENCE: &str = ".vector";
pub(crate) const WORDS: &str = ".words";
/// The steps in a standard deviation.
pub(crate) const STEPS: f32 = 24.0;

/// In a label, it parts a word from its vector.
const BEFORE_VECTOR: char = '\u{1}';
/// The character for 0 in such a vector. A number has six bits, and so is ASCII.
const ZERO: i8 = 80;

/// The view that `view` holds vectors for, or else itself.
pub(crate) fn source_of(view: &str) -> &str {
    view.strip_suffix(SENTENCE).or(view.strip_suffix(WORDS)).unwrap_or(view)
}

/// A sentence's vector, whose length is about 1. It is in single precision, which the index holds compactly.
pub(super) fn features(numbers: &[i8]) -> Vector {
    let unit = (STEPS * (numbers.len() as f32).sqrt()).recip();
    numbers
        .iter()
        .zip(1..)
        .map(|(&number, name): (_, usize)| {
            (Label::new(&name.to_string()), f64::from(f32::from(number) * unit))
        })
        .collect()
}

/// The tree with each word's vector in its label, so that the index of `spt` keeps a word's occurrences apart.
pub(super) fn with_vectors(tree: &Tree, numbers: &[i8]) -> Tree {
    let (words, mut labels) = (word_positions(tree), Vec::from_iter(tree.nodes().map(|node| node.label())));
    for (&word, vector) in words.iter().zip(numbers.chunks((numbers.len() / words.len()).max(1))) {
        let characters =
            vector.iter().map(|number| char::from((ZERO + (number.saturating_add(2) >> 2)) as u8));
        labels[word] = Label::new(&String::from_iter(
            labels[word].as_str().chars().chain([BEFORE_VECTOR]).chain(characters),
        ));
    }
    tree.relabelled(&labels)
}

/// The unit vector in such a label.
pub(super) fn vector_in(label: &str) -> Option<Vec<f32>> {
    let mut vector = Vec::from_iter(
        label.rsplit_once(BEFORE_VECTOR)?.1.bytes().map(|byte| f32::from(byte) - f32::from(ZERO)),
    );
    let scale = vector.iter().map(|number| number * number).sum::<f32>().sqrt().max(1.0).recip();
    vector.iter_mut().for_each(|number| *number *= scale);
    Some(vector)
}
