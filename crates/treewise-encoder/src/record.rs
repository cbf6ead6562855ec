//! What a model file says of its encoder, and opening that encoder again.
//!
//! A relative folder is sought from the folders around the model, and then from the current one.

use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use treewise_core::format::container::{Container, Damage};
use treewise_core::{Error, Progress, Result};
use treewise_transformer::{Checkpoint, Precision};

use crate::encoder::checked;
use crate::{Encoder, Origin, PretrainedSettings, Shape};

pub(crate) const FIELD: &str = "encoder";

/// An encoder without an origin is known by some of its numbers for this sentence.
const PROBE: &[&str] = &["The", "horse", "raced", "past", "the", "barn", "fell", "."];
const PROBED_NUMBERS: usize = 256;
/// How far they may move, relative to their length. It leaves room for another device or half precision.
const PROBE_TOLERANCE: f32 = 0.05;

#[derive(Clone, Serialize, Deserialize)]
pub struct Record {
    shape: Shape,
    #[serde(flatten)]
    identity: Identity,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Identity {
    Pretrained(Origin),
    Probe(Vec<f32>),
}

fn probe(encoder: &dyn Encoder) -> Result<Vec<f32>> {
    let values = checked(encoder, &[PROBE])?;
    // An odd step reaches all dimensions.
    Ok(values.iter().copied().step_by((values.len() / PROBED_NUMBERS) | 1).collect())
}

impl Record {
    pub fn of(encoder: &dyn Encoder) -> Result<Self> {
        let identity = match encoder.origin() {
            Some(origin) => Identity::Pretrained(origin),
            None => Identity::Probe(probe(encoder)?),
        };
        Ok(Self { shape: encoder.shape(), identity })
    }

    /// Refuses any encoder but the recorded one.
    fn check(&self, encoder: &dyn Encoder) -> Result<()> {
        let given = Self::of(encoder)?;
        let is_same = match (&self.identity, &given.identity) {
            (Identity::Pretrained(own), Identity::Pretrained(given)) => {
                own.source.checksum == given.source.checksum && own.layers == given.layers
            }
            (Identity::Probe(own), Identity::Probe(given)) => {
                let distance: f32 = own.iter().zip(given).map(|(own, given)| (own - given).powi(2)).sum();
                distance <= PROBE_TOLERANCE.powi(2) * own.iter().map(|own| own * own).sum::<f32>()
            }
            _ => false,
        };
        if is_same && self.shape == given.shape {
            return Ok(());
        }
        let (own, given) = (self.describe(), given.describe());
        Err(Error::Data(format!(
            "the model was trained on {own}, and refuses other weights: it was given {given}"
        )))
    }

    fn describe(&self) -> String {
        let Identity::Pretrained(Origin { source, layers, .. }) = &self.identity else {
            return format!("an encoder of the user's own ({} by {})", self.shape.layers, self.shape.width);
        };
        let revision =
            source.revision.as_ref().map_or(String::new(), |revision| format!("revision {revision}, "));
        format!("{} ({revision}checksum {:08x}, layers {layers:?})", source.name, source.checksum)
    }
}

/// How a saved model gets its encoder back. By default it opens the one that it names, which may be a download.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Opening {
    /// Another folder or name under which the same weights lie.
    pub name: Option<String>,
    /// In place of the precision of training.
    pub precision: Option<Precision>,
    /// The encoder itself. A model that was trained on one of your own needs it.
    pub encoder: Option<Arc<dyn Encoder>>,
    /// The precision is also a language model's, so a model without an encoder does not refuse it.
    #[doc(hidden)]
    pub shares_precision: bool,
}

impl Opening {
    /// Hands `build` the encoder of the model in `container`, if that has one. A failure to open it is no damage to
    /// the model, and so is the inner error.
    #[doc(hidden)]
    pub fn assemble<T>(
        &self,
        container: &Container,
        progress: &Progress,
        build: impl FnOnce(Option<Arc<dyn Encoder>>) -> Result<T, Damage>,
    ) -> Result<Result<T>, Damage> {
        let opened = match container.has_tensor(crate::network::WEIGHTS) {
            true => self.open(&container.field(FIELD)?, container.path(), progress).map(Some),
            false => self.check_unused().map(|()| None),
        };
        opened.map_or_else(|error| Ok(Err(error)), |encoder| build(encoder).map(Ok))
    }

    /// For a model without an encoder.
    #[doc(hidden)]
    pub fn check_unused(&self) -> Result<()> {
        let given = [
            ("encoder", self.name.is_some() || self.encoder.is_some()),
            ("precision", self.precision.is_some() && !self.shares_precision),
        ];
        let unused = given.into_iter().find(|(_, is_given)| *is_given);
        unused.map_or(Ok(()), |(name, _)| {
            Err(Error::setting(name, "is for a model that was trained with an encoder"))
        })
    }

    #[doc(hidden)]
    pub fn open(&self, record: &Record, model: &Path, progress: &Progress) -> Result<Arc<dyn Encoder>> {
        let encoder = match (&self.encoder, &record.identity) {
            (Some(encoder), _) => encoder.clone(),
            (None, Identity::Pretrained(origin)) => {
                let checkpoint = match self.name.as_ref().filter(|name| **name != origin.source.name) {
                    Some(name) => Checkpoint::open(name, progress)?,
                    None => Checkpoint::reopen(&origin.source, model, progress)?,
                };
                let (layers, precision) =
                    (Some(origin.layers.clone()), self.precision.unwrap_or(origin.precision));
                Arc::new(PretrainedSettings { layers, precision }.load(checkpoint, progress)?)
            }
            (None, Identity::Probe(_)) => {
                let cause = "the model was trained on an encoder of the user's own; load it in Python or Rust, and give \
                             that as its encoder";
                return Err(Error::Data(cause.into()));
            }
        };
        record.check(&*encoder).map(|()| encoder)
    }
}
