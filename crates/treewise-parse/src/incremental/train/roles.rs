//! The projections of words in their roles, for training. The states of the gold derivations are known in
//! advance, so only the pairs of a word and a role that they read are computed: about half of all.

use treewise_nn::Dense;
use treewise_nn::embedding::Term;
use treewise_nn::simd::{Tile, add_scaled};

use crate::incremental::features::ROLES;
use crate::incremental::network::Model;

#[derive(Default)]
pub(super) struct Projections {
    /// The words that each role takes, and their embeddings.
    words: [Vec<usize>; ROLES],
    inputs: [Vec<Tile>; ROLES],
    /// By role, and then in the order of its words.
    pub(super) values: Vec<Tile>,
    pub(super) gradient: Vec<Tile>,
}

fn layer(model: &Model, role: usize) -> Dense {
    let width = model.layout.features.width;
    model.layout.roles.part(role * width..(role + 1) * width)
}

impl Projections {
    /// The `terms` name rows among the projections of all words in all roles, and afterwards among the `values`.
    pub(super) fn forward(&mut self, model: &Model, embedded: &[Tile], terms: &mut [Term]) {
        let (size, width) = (model.layout.embeddings.width, model.layout.features.width);
        let mut rows = vec![None; embedded.len() / size * ROLES];
        terms.iter().for_each(|term| rows[term.row as usize / width] = Some(0));
        let mut count = 0;
        for (role, (words, inputs)) in self.words.iter_mut().zip(&mut self.inputs).enumerate() {
            words.clear();
            inputs.clear();
            for (word, row) in
                rows.iter_mut().skip(role).step_by(ROLES).enumerate().filter(|(_, row)| row.is_some())
            {
                *row = Some(count + words.len() * width);
                words.push(word);
                inputs.extend(&embedded[word * size..][..size]);
            }
            let first = count;
            count += words.len() * width;
            self.values.resize(self.values.len().max(count), Tile::ZERO);
            layer(model, role).forward_into(&model.weights, inputs, &mut self.values[first..count]);
        }
        terms.iter_mut().for_each(|term| term.row = rows[term.row as usize / width].unwrap_or(0) as u32);
        self.gradient.clear();
        self.gradient.resize(count, Tile::ZERO);
    }

    /// Adds the gradients of the weights to `total`, and of the words to `d_embedded`.
    pub(super) fn backward(&self, model: &Model, total: &mut [Tile], d_embedded: &mut [Tile]) {
        let (size, mut rest) = (model.layout.embeddings.width, &self.gradient[..]);
        for (role, (words, inputs)) in self.words.iter().zip(&self.inputs).enumerate() {
            let d_outputs = rest.split_off(..words.len() * model.layout.features.width).unwrap_or_default();
            let d_inputs = layer(model, role).backward(&model.weights, inputs, d_outputs, total);
            for (word, d_input) in words.iter().zip(d_inputs.chunks(size)) {
                add_scaled(&mut d_embedded[word * size..], 1.0, d_input);
            }
        }
    }
}
