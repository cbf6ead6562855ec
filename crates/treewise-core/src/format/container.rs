//! The one file format of all models: safetensors, with a description in its metadata.
//!
//! Under the key `treewise` it has the model's `kind`, its `format_version`, a `crc32` of all contents, and
//! the settings and vocabulary as `fields`.

use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use safetensors::tensor::{Dtype, SafeTensorError, SafeTensors, TensorView};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::write_durably;
use crate::{Error, Result};

/// All metadata is under one key, since safetensors writes several in no fixed order.
const METADATA_KEY: &str = "treewise";

/// A safetensors file is the length of its header in so many bytes, then the header in JSON.
const HEADER_START: usize = 8;

/// Why the contents of a model file make no sense.
pub type Damage = String;

/// A number type that a tensor can hold.
pub trait Element: Copy {
    const TYPE: Dtype;
    fn encode(values: &[Self]) -> Vec<u8>;
    fn decode(bytes: &[u8]) -> Vec<Self>;
    fn is_finite(self) -> bool;
}

macro_rules! element {
    ($number:ty, $type:ident, $is_finite:expr) => {
        impl Element for $number {
            const TYPE: Dtype = Dtype::$type;

            fn encode(values: &[Self]) -> Vec<u8> {
                values.iter().flat_map(|value| value.to_le_bytes()).collect()
            }

            fn decode(bytes: &[u8]) -> Vec<Self> {
                bytes.as_chunks().0.iter().map(|&chunk| Self::from_le_bytes(chunk)).collect()
            }

            fn is_finite(self) -> bool {
                $is_finite(self)
            }
        }
    };
}
element!(u8, U8, |_| true);
element!(u32, U32, |_| true);
element!(half::f16, F16, half::f16::is_finite);
element!(f32, F32, f32::is_finite);
element!(f64, F64, f64::is_finite);

struct Tensor {
    dtype: Dtype,
    shape: Vec<usize>,
    bytes: Vec<u8>,
}

#[derive(Serialize, Deserialize)]
struct Envelope {
    kind: String,
    format_version: u32,
    #[serde(default)]
    crc32: u32,
    /// As text, so that the checksum does not depend on how a later serde_json spells numbers.
    fields: Option<Box<RawValue>>,
}

/// The named parts of a model: small ones as JSON fields, large ones as tensors.
pub struct Container {
    kind: String,
    format_version: u32,
    /// Where it was read from.
    path: PathBuf,
    fields: BTreeMap<String, Value>,
    tensors: BTreeMap<String, Tensor>,
    /// What could not be put in, so that no file is written without it.
    failure: Option<serde_json::Error>,
}

impl Container {
    pub fn new(kind: &str, format_version: u32) -> Self {
        let (path, fields, tensors, failure) = Default::default();
        Self { kind: kind.into(), format_version, path, fields, tensors, failure }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn kind(&self) -> &str {
        &self.kind
    }

    pub fn format_version(&self) -> u32 {
        self.format_version
    }

    /// For a part that a release which knows only earlier versions would misread.
    pub fn require_version(&mut self, version: u32) {
        self.format_version = self.format_version.max(version);
    }

    pub fn put_field(&mut self, name: &str, value: &impl Serialize) {
        self.fields.insert(name.into(), json!(value));
    }

    pub fn field<T: DeserializeOwned>(&self, name: &str) -> Result<T, Damage> {
        let value = self.fields.get(name).ok_or_else(|| format!("{name} is missing"))?;
        T::deserialize(value).map_err(|cause| format!("{name}: {cause}"))
    }

    pub fn put_tensor<T: Element>(&mut self, name: &str, shape: &[usize], values: &[T]) {
        let tensor = Tensor { dtype: T::TYPE, shape: shape.into(), bytes: T::encode(values) };
        self.tensors.insert(name.into(), tensor);
    }

    pub fn has_tensor(&self, name: &str) -> bool {
        self.tensors.contains_key(name)
    }

    /// Its values are all finite.
    pub fn tensor<T: Element>(&self, name: &str) -> Result<Vec<T>, Damage> {
        let tensor = self.tensors.get(name).filter(|tensor| tensor.dtype == T::TYPE);
        let values = T::decode(&tensor.ok_or_else(|| format!("{name} is missing"))?.bytes);
        // Without an early exit, so that it runs on SIMD.
        let is_finite = values.iter().fold(true, |all, value| all & value.is_finite());
        is_finite.then_some(values).ok_or_else(|| format!("{name} holds a number that is not finite"))
    }

    /// A tensor of weights that are summed unchecked: no training comes near the bound, and no sum overflows.
    pub fn summands(&self, name: &str) -> Result<Vec<f32>, Damage> {
        let weights: Vec<f32> = self.tensor(name)?;
        let fits = weights.iter().fold(true, |all, weight| all & (weight.abs() <= 1e12));
        fits.then_some(weights).ok_or_else(|| format!("{name} holds a weight that is out of range"))
    }

    /// For JSON that may be too large for the metadata.
    pub fn put_json(&mut self, name: &str, value: &impl Serialize) {
        match serde_json::to_string(value) {
            Ok(text) => self.put_tensor(name, &[text.len()], text.as_bytes()),
            Err(cause) => self.failure = Some(cause),
        }
    }

    pub fn json<T: DeserializeOwned>(&self, name: &str) -> Result<T, Damage> {
        serde_json::from_slice(&self.tensor::<u8>(name)?).map_err(|cause| format!("{name}: {cause}"))
    }

    pub fn save(self, path: &Path) -> Result<()> {
        let encode = || {
            self.failure.map_or(Ok(()), Err)?;
            let fields = Some(serde_json::value::to_raw_value(&self.fields)?);
            let mut envelope =
                Envelope { kind: self.kind, format_version: self.format_version, crc32: 0, fields };
            envelope.crc32 = envelope.checksum(&self.tensors);
            let mut views = Vec::new();
            for (name, Tensor { dtype, shape, bytes }) in &self.tensors {
                views.push((name, TensorView::new(*dtype, shape.clone(), bytes)?));
            }
            let metadata = HashMap::from([(METADATA_KEY.to_owned(), serde_json::to_string(&envelope)?)]);
            safetensors::serialize(views, Some(metadata))
        };
        let bytes = encode().map_err(|cause| Error::file(path, format!("cannot be written: {cause}")))?;
        write_durably(path, |out| out.write_all(&bytes))
    }

    /// Opens a model of this `kind` and of a version up to `newest`, and hands it to `assemble`.
    pub fn load<T>(
        path: &Path,
        kind: &str,
        newest: u32,
        assemble: impl FnOnce(&Self) -> Result<T, Damage>,
    ) -> Result<T> {
        Self::load_any(path, &[(kind, newest)], assemble)
    }

    /// As [`load`](Self::load), for any of several `kinds`, each with its newest version.
    pub fn load_any<T>(
        path: &Path,
        kinds: &[(&str, u32)],
        assemble: impl FnOnce(&Self) -> Result<T, Damage>,
    ) -> Result<T> {
        let bytes = read_if_model(path).map_err(|cause| Error::io(path, cause))?;
        Self::from_bytes(&bytes, path, kinds, assemble)
    }

    /// As [`load_any`](Self::load_any), for the contents of a file that errors call `path`.
    pub fn from_bytes<T>(
        bytes: &[u8],
        path: &Path,
        kinds: &[(&str, u32)],
        assemble: impl FnOnce(&Self) -> Result<T, Damage>,
    ) -> Result<T> {
        let model = decode(bytes, kinds)
            .and_then(|container| assemble(&Self { path: path.into(), ..container }).map_err(damaged));
        model.map_err(|cause| Error::file(path, cause))
    }
}

/// Reads only the start of a file that is no model, since that may be huge.
fn read_if_model(path: &Path) -> io::Result<Vec<u8>> {
    let (mut file, mut bytes) = (File::open(path)?, Vec::new());
    (&mut file).take(HEADER_START as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.get(HEADER_START) == Some(&b'{') {
        crate::memory::check(file.metadata()?.len() as usize)
            .map_err(|shortage| io::Error::other(format!("this model {shortage}")))?;
        file.read_to_end(&mut bytes)?;
    }
    Ok(bytes)
}

fn decode(bytes: &[u8], kinds: &[(&str, u32)]) -> Result<Container, String> {
    const FOREIGN: &str = "this is not a treewise model";
    const CUT_SHORT: &str = "this model file is cut short";
    match bytes.get(HEADER_START) {
        None => return Err(format!("{CUT_SHORT}, or is not a model")),
        Some(b'{') => {}
        Some(_) => return Err(FOREIGN.into()),
    }
    let explain = |cause| match cause {
        SafeTensorError::InvalidHeaderLength => CUT_SHORT.to_owned(),
        SafeTensorError::MetadataIncompleteBuffer => format!("{CUT_SHORT}, or has bytes added at its end"),
        SafeTensorError::HeaderTooLarge => FOREIGN.to_owned(),
        cause => damaged(cause),
    };
    let (length, header) = SafeTensors::read_metadata(bytes).map_err(explain)?;
    let envelope =
        header.metadata().as_ref().and_then(|metadata| metadata.get(METADATA_KEY)).ok_or(FOREIGN)?;
    let envelope: Envelope = serde_json::from_str(envelope).map_err(damaged)?;
    // The checksum leaves out the spaces that pad the header, and JSON would take other blanks for them.
    if bytes[HEADER_START..][..length].iter().any(|&byte| byte < b' ') {
        return Err(damaged("its header holds a control character"));
    }
    let tensors = SafeTensors::deserialize(bytes).map_err(explain)?;
    let tensors = tensors.iter().map(|(name, view)| {
        (name.into(), Tensor { dtype: view.dtype(), shape: view.shape().into(), bytes: view.data().into() })
    });
    let (tensors, found, version) = (tensors.collect(), &envelope.kind, envelope.format_version);
    let &(kind, newest) = kinds.iter().find(|(kind, _)| kind == found).unwrap_or(&kinds[0]);
    if found == kind && version > newest {
        Err(format!(
            "this model has format version {version}, from a newer treewise; this one reads up to {newest}"
        ))
    } else if envelope.crc32 != envelope.checksum(&tensors) {
        Err(damaged("its checksum does not match"))
    } else if found != kind {
        Err(format!("this model is of the kind \"{found}\", where \"{kind}\" is needed"))
    } else {
        let fields = serde_json::from_str(envelope.fields()).map_err(damaged)?;
        Ok(Container { fields, tensors, ..Container::new(kind, version) })
    }
}

impl Envelope {
    fn fields(&self) -> &str {
        self.fields.as_deref().map_or("{}", RawValue::get)
    }

    fn checksum(&self, tensors: &BTreeMap<String, Tensor>) -> u32 {
        let mut hasher = crc32fast::Hasher::new();
        hasher.update(format!("[{},{},{}]", json!(self.kind), self.format_version, self.fields()).as_bytes());
        for (name, tensor) in tensors {
            hasher.update(json!([name, tensor.dtype, tensor.shape]).to_string().as_bytes());
            hasher.update(&tensor.bytes);
        }
        hasher.finalize()
    }
}

fn damaged(cause: impl std::fmt::Display) -> String {
    format!("this model file is damaged: {cause}")
}
