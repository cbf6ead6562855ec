//! Reading tensors from safetensors files, one at a time, so that unused layers cost nothing.

use std::collections::HashMap;
use std::fs::File;
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use half::slice::{HalfBitsSliceExt, HalfFloatSliceExt};
use half::{bf16, f16};
use safetensors::Dtype;
use safetensors::tensor::Metadata;
use treewise_core::{Error, Result, memory};

/// The format's own limit.
const MAX_HEADER: u64 = 100_000_000;
/// A model that was saved with a head has its body under one of these.
const BODIES: [&str; 6] = ["bert.", "roberta.", "distilbert.", "transformer.", "gpt_neox.", "model."];

struct Shard {
    path: PathBuf,
    file: File,
}

impl Shard {
    /// Without a cursor, which threads and forked processes would share.
    fn read(&self, offset: u64, bytes: &mut [u8]) -> Result<()> {
        #[cfg(unix)]
        let read = std::os::unix::fs::FileExt::read_exact_at(&self.file, bytes, offset);
        #[cfg(windows)]
        let read = std::os::windows::fs::FileExt::seek_read(&self.file, bytes, offset).and_then(|count| {
            if count == bytes.len() { Ok(()) } else { Err(io::ErrorKind::UnexpectedEof.into()) }
        });
        read.map_err(|cause| match cause.kind() {
            io::ErrorKind::UnexpectedEof => Error::file(&self.path, "this file is cut short"),
            _ => Error::io(&self.path, cause),
        })
    }
}

/// A tensor in its file.
#[derive(Clone)]
pub(crate) struct Stored {
    shard: Arc<Shard>,
    offset: u64,
    dtype: Dtype,
    shape: Vec<usize>,
}

impl Stored {
    pub(crate) fn all(&self) -> Result<Vec<f32>> {
        self.rows(0..self.shape[0])
    }

    pub(crate) fn rows(&self, rows: Range<usize>) -> Result<Vec<f32>> {
        let width: usize = self.shape[1..].iter().product();
        let offset = self.offset + (rows.start * width * self.dtype.bitsize() / 8) as u64;
        let mut values = vec![0.0; rows.len() * width];
        if self.dtype == Dtype::F32 {
            return self.shard.read(offset, bytemuck::cast_slice_mut(&mut values)).map(|()| values);
        }
        let mut halves = vec![0_u16; values.len()];
        self.shard.read(offset, bytemuck::cast_slice_mut(&mut halves))?;
        match self.dtype {
            Dtype::F16 => halves.reinterpret_cast::<f16>().convert_to_f32_slice(&mut values),
            _ => halves.reinterpret_cast::<bf16>().convert_to_f32_slice(&mut values),
        }
        Ok(values)
    }
}

/// The tensors of a model, by their names within its body.
pub(crate) struct Tensors {
    model: PathBuf,
    stored: HashMap<String, Stored>,
}

impl Tensors {
    pub(crate) fn open(model: &str, paths: &[PathBuf]) -> Result<Self> {
        let mut tensors = Self { model: model.into(), stored: HashMap::new() };
        paths.iter().try_for_each(|path| tensors.add(path)).map(|()| tensors)
    }

    fn add(&mut self, path: &Path) -> Result<()> {
        let opened = File::open(path).and_then(|file| Ok((file.metadata()?.len(), file)));
        let (size, file) = opened.map_err(|cause| Error::io(path, cause))?;
        let (shard, mut start) = (Arc::new(Shard { path: path.into(), file }), [0; 8]);
        shard.read(0, &mut start)?;
        let length = u64::from_le_bytes(start);
        if length > MAX_HEADER {
            let pointer =
                if &start == b"version " { "; it is a pointer of Git LFS, so run git lfs pull" } else { "" };
            return Err(Error::file(path, format!("this is not a safetensors file{pointer}")));
        }
        memory::check(10 * length as usize)
            .map_err(|shortage| Error::file(path, format!("its header {shortage}")))?;
        let mut header = vec![0; length as usize];
        shard.read(8, &mut header)?;
        let header: Metadata = serde_json::from_slice(&header)
            .map_err(|cause| Error::file(path, format!("this file is damaged: {cause}")))?;
        if size - 8 - length != header.data_len() as u64 {
            return Err(Error::file(path, "this file is cut short, or has bytes added at its end"));
        }
        for (name, info) in header.tensors() {
            let name =
                BODIES.iter().fold(name.as_str(), |name, body| name.strip_prefix(body).unwrap_or(name));
            // The first BERT models have TensorFlow's names.
            let name = name
                .replace("LayerNorm.gamma", "LayerNorm.weight")
                .replace("LayerNorm.beta", "LayerNorm.bias");
            let offset = 8 + length + info.data_offsets.0 as u64;
            self.stored.insert(
                name,
                Stored { shard: shard.clone(), offset, dtype: info.dtype, shape: info.shape.clone() },
            );
        }
        Ok(())
    }

    /// The tensor of this name, which must have at least `shape[0]` rows if it `may_be_longer`, and otherwise just
    /// that shape.
    pub(crate) fn find(&self, name: &str, shape: &[usize], may_be_longer: bool) -> Result<&Stored> {
        let refusal = |cause: String| Err(Error::file(&self.model, format!("its tensor {name} {cause}")));
        let Some(stored) = self.stored.get(name) else { return refusal("is missing".into()) };
        let found = &stored.shape;
        let is_longer = may_be_longer && found.get(1..) == shape.get(1..) && found[0] > shape[0];
        if found != shape && !is_longer {
            refusal(format!("has the shape {found:?}, where its config.json says {shape:?}"))
        } else if ![Dtype::F32, Dtype::F16, Dtype::BF16].contains(&stored.dtype) {
            refusal(format!("has the type {}; treewise reads F32, F16 and BF16", stored.dtype))
        } else {
            Ok(stored)
        }
    }

    pub(crate) fn read(&self, name: &str, shape: &[usize]) -> Result<Vec<f32>> {
        self.find(name, shape, false)?.all()
    }
}
