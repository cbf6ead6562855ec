//! A trained chart parser, and its model file.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use treewise_core::format::container::{Container, Damage};
use treewise_core::format::{ScoredTree, Tokenizer, plain_spelling};
use treewise_core::lexical::fold_token;
use treewise_core::tree::{Label, Tree};
use treewise_core::{Progress, Result};
use treewise_encoder::{Direction, Encoder, NetworkSettings, Opening};

use crate::SpanModel;

/// The kind of its files, and their newest version.
pub const KIND: (&str, u32) = ("span parser", 1);

/// A chart parser on the vectors of an encoder. It needs no tags, and writes its own.
#[derive(Clone)]
pub struct SpanParser {
    model: Arc<SpanModel>,
    spelling: Arc<Spelling>,
}

treewise_core::opaque_debug!(SpanParser);

/// What it takes to split raw text as the treebank does.
#[derive(serde::Serialize, serde::Deserialize)]
struct Spelling {
    splits_hyphens: bool,
    /// The words with a stop, a hyphen or a slash, and those that one of them is without its last stop.
    known: BTreeSet<String>,
}

fn folded(token: &str) -> String {
    fold_token(&plain_spelling(token))
}

impl Spelling {
    fn of(trees: &[Tree]) -> Self {
        let mut counts = BTreeMap::<String, u32>::new();
        trees
            .iter()
            .flat_map(Tree::leaves)
            .for_each(|word| *counts.entry(folded(word.as_str())).or_default() += 1);
        let matters =
            |word: &&String| word.contains(['.', '-', '/']) || counts.contains_key(&format!("{word}."));
        let splits_hyphens =
            Tokenizer::splits_hyphens(counts.iter().map(|(word, &count)| (word.as_str(), count)));
        Self { splits_hyphens, known: counts.keys().filter(matters).cloned().collect() }
    }
}

impl SpanParser {
    /// Learns from cleaned trees in which each word has a tag. Also gives each epoch's loss, in bits for each word.
    pub fn fit(
        encoder: Arc<dyn Encoder>,
        settings: &NetworkSettings,
        trees: &[Tree],
        progress: &Progress,
    ) -> Result<(Self, Vec<f64>)> {
        let (model, losses) = SpanModel::fit(settings, (encoder, Direction::BothWays), trees, progress)?;
        Ok((Self { model: model.into(), spelling: Spelling::of(trees).into() }, losses))
    }

    /// Opens a model that [`save`](Self::save) wrote, and its encoder.
    pub fn load(path: impl AsRef<Path>, opening: &Opening, progress: &Progress) -> Result<Self> {
        Container::load_any(path.as_ref(), &[KIND], |container| Self::restore(container, opening, progress))?
    }

    #[doc(hidden)]
    pub fn restore(
        container: &Container,
        opening: &Opening,
        progress: &Progress,
    ) -> Result<Result<Self>, Damage> {
        opening.assemble(container, progress, |encoder| {
            let model =
                SpanModel::restore(container, encoder.ok_or("its network is missing")?, Direction::BothWays)?;
            Ok(Self { model: model.into(), spelling: Arc::new(container.json("spelling")?) })
        })
    }

    /// Writes the model, which names its encoder and does not hold it. A failure leaves an older file as it was.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let mut container = Container::new(KIND.0, KIND.1);
        container.put_json("spelling", &*self.spelling);
        self.model.store(&mut container);
        container.save(path.as_ref())
    }

    /// The first stage alone.
    #[doc(hidden)]
    pub fn model(&self) -> &SpanModel {
        &self.model
    }

    /// Splits words as its treebank does.
    #[doc(hidden)]
    pub fn tokenizer(&self) -> Tokenizer<'static> {
        let spelling = self.spelling.clone();
        Tokenizer::new(spelling.splits_hyphens, move |token| spelling.known.contains(&folded(token)))
    }

    /// Up to `k` trees for a sentence of tokens, from the best down. A tree's score is the natural log of its
    /// probability given the words.
    pub fn k_best(&self, tokens: &[&str], k: usize) -> Result<Vec<ScoredTree>> {
        let leaves = Vec::from_iter(tokens.iter().map(|token| Label::new(token)));
        self.model.read(&[tokens])?.first().map_or(Ok(Vec::new()), |scores| scores.k_best(&leaves, k))
    }
}
