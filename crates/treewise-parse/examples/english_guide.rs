//! Trains the network of `treewise surprisal --accurate`.
//!
//! Usage: `english_guide OUTPUT TREEBANK...`

use std::path::PathBuf;
use std::sync::Arc;

use treewise_core::format::{OnMalformed, Treebank};
use treewise_core::{Error, Progress, Result};
use treewise_encoder::{NetworkSettings, PretrainedSettings};
use treewise_parse::incremental::{Parser, TrainingTrees};

fn main() -> Result<()> {
    let paths = Vec::from_iter(std::env::args_os().skip(1).map(PathBuf::from));
    let (output, treebanks) =
        paths.split_first().ok_or(Error::Data("give the output and the treebanks".into()))?;
    let (trees, _) = TrainingTrees::new(&Treebank::read(treebanks, OnMalformed::Skip)?, OnMalformed::Skip)?;
    let (progress, mut settings) = (Progress::new(), NetworkSettings::default());
    (settings.epochs, settings.hidden) = (8, 256);
    let encoder = Arc::new(PretrainedSettings::default().open_causal("openai-community/gpt2", &progress)?);
    Parser::english()?.with_encoder(encoder, &settings, &trees, &progress)?.save_guide(output)
}
