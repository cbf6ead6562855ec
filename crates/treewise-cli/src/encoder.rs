//! The flags for pretrained encoders.

use std::sync::Arc;

use clap::Args;
use treewise_core::Progress;
use treewise_encoder::{Direction, Encoder, NetworkSettings, Opening, Precision, PretrainedSettings};

use crate::failure::Outcome;
use crate::progress::watch;
use crate::settings::Flags;
use crate::values::choice;

/// For a command that takes an encoder's vectors.
#[derive(Args)]
#[command(next_help_heading = "Encoder")]
#[command(mut_args(Flags::<PretrainedSettings>::requiring("encoder")))]
pub(crate) struct PretrainedFlags {
    /// Learn from the vectors of this transformer: a folder, or a name on Hugging Face, which is downloaded
    #[arg(long, value_name = "NAME")]
    encoder: Option<String>,
    #[command(flatten)]
    pretrained: Flags<PretrainedSettings>,
}

/// For one that trains a network above them.
#[derive(Args)]
#[command(mut_args(Flags::<NetworkSettings>::requiring("encoder")))]
pub(crate) struct EncoderFlags {
    #[command(flatten)]
    pretrained: PretrainedFlags,
    #[command(flatten, next_help_heading = "Encoder")]
    network: Flags<NetworkSettings>,
}

impl std::ops::Deref for EncoderFlags {
    type Target = PretrainedFlags;

    fn deref(&self) -> &PretrainedFlags {
        &self.pretrained
    }
}

impl EncoderFlags {
    pub(crate) fn network(&self, seed: u64) -> Outcome<NetworkSettings> {
        let mut settings = self.network.settings()?;
        settings.seed = seed;
        Ok(settings.check().map(|()| settings)?)
    }
}

impl PretrainedFlags {
    pub(crate) fn is_given(&self) -> bool {
        self.encoder.is_some()
    }

    pub(crate) fn open(&self, direction: Direction) -> Outcome<Option<Arc<dyn Encoder>>> {
        let (Some(name), settings) = (&self.encoder, self.pretrained.settings()?) else { return Ok(None) };
        let encoder = watch("loading", |progress| match direction {
            Direction::Forwards => settings.open_causal(name, progress),
            Direction::BothWays => settings.open(name, progress),
        });
        Ok(Some(Arc::new(encoder?)))
    }
}

/// For a command that opens a model.
#[derive(Args)]
pub(crate) struct OpeningFlags {
    /// The folder or name under which the model's encoder lies now [default: where it was in training]
    #[arg(long, value_name = "NAME")]
    encoder: Option<String>,
    /// The numbers that a transformer multiplies in [default: for an encoder those of training, for --lm full]
    #[arg(long, value_name = "KIND", value_parser = choice::<Precision>(false))]
    pub(crate) precision: Option<Precision>,
}

impl OpeningFlags {
    pub(crate) fn opening(&self) -> Opening {
        let mut opening = Opening::default();
        (opening.name, opening.precision) = (self.encoder.clone(), self.precision);
        opening
    }

    pub(crate) fn load<T>(
        &self,
        load: impl FnOnce(&Opening, &Progress) -> treewise_core::Result<T>,
    ) -> Outcome<T> {
        Ok(watch("loading", |progress| load(&self.opening(), progress))?)
    }
}
