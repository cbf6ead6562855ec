//! How a parser is trained.

use serde::{Deserialize, Serialize};
use treewise_core::settings::{DEFAULT_SEED, Declared, Range};
use treewise_core::{Result, settings};
use treewise_nn::simd::TILE;

/// The vector loops take whole tiles.
const WHOLE_TILES: Range = Range::Rule("a multiple of 32 up to 4096", |units| {
    (1.0..=4096.0).contains(&units) && units % TILE as f64 == 0.0
});

settings! {
    /// The size of a parser's network, and how it learns.
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[serde(default)]
    pub struct ParserSettings {
        /// Passes over the trees.
        #[setting(must_be("from 1 to 1,000,000", |epochs| (1.0..=1e6).contains(&epochs)))]
        pub epochs: usize = 10,
        /// Units of the hidden layer, a multiple of 32.
        #[setting(range(WHOLE_TILES))]
        pub hidden: usize = 256,
        /// The size of a word's vector, a multiple of 32.
        #[setting(range(WHOLE_TILES))]
        pub embedding: usize = 64,
        /// The share of the hidden units that each training step leaves out.
        #[setting(within(0, 0.8))]
        pub dropout: f32 = 0.35,
        /// A word that has a tag less often than this is predicted from counts alone. More makes the model smaller.
        #[setting(within(2, 1_000_000))]
        pub min_count: usize = 3,
        /// The share of the [background](crate::incremental::TrainingTrees::with_background) that an
        /// epoch sees, and the weight of its words.
        #[setting(within(0.001, 1), no_flag())]
        pub background_weight: f32 = 0.3,
        /// Decides the first weights, the order of the trees and the dropout.
        #[setting(no_flag())]
        pub seed: u64 = DEFAULT_SEED,
    }
}

impl ParserSettings {
    /// Refuses a setting outside its range.
    pub fn check(&self) -> Result<()> {
        self.check_ranges()
    }
}
