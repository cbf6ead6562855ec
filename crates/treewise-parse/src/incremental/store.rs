//! A parser's model file.

use std::path::Path;

use treewise_core::format::container::{Container, Damage};
use treewise_core::{Progress, Result};
use treewise_encoder::Opening;
use treewise_nn::half_precision;
use treewise_nn::simd::TILE;

use super::guide::Guide;
use super::lexicon::{Lexicon, WordCounts};
use super::moves::Moves;
use super::network::{Layout, Model};
use super::{Parser, ParserSettings};

/// The kind of its files, and their newest version. Version 2 may have an encoder, and version 3 has an open vocabulary.
pub(crate) const KIND: (&str, u32) = ("parser", 3);
const SCHEME: &str = "dependency_scheme";
const GUIDE: (&str, u32) = ("parser's guide", 1);

impl Parser {
    /// The built-in model of English, trained on MASC, GUM, CRAFT and model-labelled text.
    pub fn english() -> Result<Self> {
        Container::from_bytes(treewise_english::PARSER, Path::new("<english>"), &[KIND], Self::assemble)
    }

    /// The built-in model of English, informed by GPT-2. That is downloaded unless it is at hand.
    pub fn accurate(opening: &Opening, progress: &Progress) -> Result<Self> {
        let (parser, name) = (Self::english()?, Path::new("<english guide>"));
        Container::from_bytes(treewise_english_guide::GUIDE, name, &[GUIDE], |container| {
            parser.with_guide_in(container, opening, progress)
        })?
    }

    /// Opens a model that [`save`](Self::save) wrote. If it has an encoder, that is downloaded unless it is at hand.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::load_with(path, &Opening::default(), &Progress::new())
    }

    /// As [`load`](Self::load), with a say in how the encoder is opened.
    pub fn load_with(path: impl AsRef<Path>, opening: &Opening, progress: &Progress) -> Result<Self> {
        Container::load_any(path.as_ref(), &[KIND], |container| Self::restore(container, opening, progress))?
    }

    pub(crate) fn restore(
        container: &Container,
        opening: &Opening,
        progress: &Progress,
    ) -> Result<Result<Self>, Damage> {
        Self::assemble(container)?.with_guide_in(container, opening, progress)
    }

    fn with_guide_in(
        self,
        container: &Container,
        opening: &Opening,
        progress: &Progress,
    ) -> Result<Result<Self>, Damage> {
        opening.assemble(container, progress, |encoder| {
            let guide =
                encoder.map(|encoder| Guide::restore(container, encoder, &self.model.moves)).transpose()?;
            Ok(Self { guide: guide.map(Into::into), ..self })
        })
    }

    /// Writes only what [`with_encoder`](Self::with_encoder) has learnt, as the built-in guide is kept.
    #[doc(hidden)]
    pub fn save_guide(&self, path: &Path) -> Result<()> {
        let mut container = Container::new(GUIDE.0, GUIDE.1);
        self.guide.iter().for_each(|guide| guide.spans.store(&mut container));
        container.save(path)
    }

    /// Writes the model; a failure leaves an older file as it was.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        self.container().save(path.as_ref())
    }

    /// Not generic, so that its loops are optimised even if the caller is not.
    fn container(&self) -> Container {
        let mut container = Container::new(KIND.0, 1);
        if let Some(guide) = &self.guide {
            container.require_version(2);
            guide.spans.store(&mut container);
        }
        container.put_field("settings", &self.settings);
        self.scheme.iter().for_each(|scheme| container.put_json(SCHEME, scheme));
        container.put_json("moves", &self.model.moves.counts);
        self.model.lexicon.counts.store(&mut container);
        let weights = half_precision::narrowed(&self.model.weights);
        container.put_tensor("weights", &[self.model.weights.len(), TILE], &weights);
        container
    }

    fn assemble(container: &Container) -> std::result::Result<Self, Damage> {
        let settings: ParserSettings = container.field("settings")?;
        settings.check().map_err(|cause| cause.to_string())?;
        let moves = Moves::new(container.json("moves")?)?;
        let lexicon =
            Lexicon::new(WordCounts::restore(container, moves.tags().len(), &settings)?, moves.tags().len());
        let layout = Layout::new(settings.hidden, settings.embedding, &moves, &lexicon);
        let weights = half_precision::widened(&container.tensor("weights")?, layout.tiles())
            .ok_or("its weights do not fit its words and paths")?;
        let scheme = moves.has_heads().then(|| container.json(SCHEME)).transpose()?;
        Ok(Self::new(Model::new(moves, lexicon, layout, weights), settings, scheme))
    }
}
