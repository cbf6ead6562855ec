//! A parser's model file.

use std::path::Path;

use half::f16;
use half::slice::HalfFloatSliceExt;
use treewise_core::Result;
use treewise_core::format::container::{Container, Damage};
use treewise_nn::simd::{TILE, Tile, floats, floats_mut};

use super::lexicon::{Lexicon, WordCounts};
use super::moves::Moves;
use super::network::{Layout, Model};
use super::{Parser, ParserSettings};

const KIND: &str = "parser";
const FORMAT_VERSION: u32 = 1;

impl Parser {
    /// The built-in model of English, trained on CRAFT, MASC and GUM.
    pub fn english() -> Result<Self> {
        Container::from_bytes(
            treewise_english::PARSER,
            Path::new("<english>"),
            KIND,
            FORMAT_VERSION,
            Self::assemble,
        )
    }

    /// Opens a model that [`save`](Self::save) wrote.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Container::load(path.as_ref(), KIND, FORMAT_VERSION, Self::assemble)
    }

    /// Writes the model; a failure leaves an older file as it was.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        self.container().save(path.as_ref())
    }

    /// Not generic, so that its loops are optimised even if the caller is not.
    fn container(&self) -> Container {
        let mut container = Container::new(KIND, FORMAT_VERSION);
        container.put_field("settings", &self.settings);
        container.put_json("moves", &self.model.moves.counts);
        self.model.lexicon.counts.store(&mut container);
        let weights: Vec<f16> = floats(&self.model.weights).iter().copied().map(f16::from_f32).collect();
        container.put_tensor("weights", &[self.model.weights.len(), TILE], &weights);
        container
    }

    fn assemble(container: &Container) -> std::result::Result<Self, Damage> {
        let settings: ParserSettings = container.field("settings")?;
        settings.check().map_err(|cause| cause.to_string())?;
        let moves = Moves::new(container.json("moves")?)?;
        let lexicon = Lexicon::new(WordCounts::restore(container, moves.tags().len())?, moves.tags().len());
        let layout = Layout::new(settings.hidden, settings.embedding, &moves, &lexicon);
        let saved: Vec<f16> = container.tensor("weights")?;
        if saved.len() != layout.tiles() * TILE {
            return Err("its weights do not fit its words and paths".into());
        }
        let mut weights = vec![Tile::ZERO; layout.tiles()];
        saved.convert_to_f32_slice(floats_mut(&mut weights));
        Ok(Self { model: Model { moves, lexicon, layout, weights }.into(), settings })
    }
}
