//! A model file taken apart, to be changed and written with a right checksum, as a faulty writer would.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use safetensors::tensor::{Dtype, SafeTensors, TensorView};
use serde_json::{Value, json};

/// Never regenerate these: they stand for the files that users hold.
pub(crate) fn kept(name: &str) -> PathBuf {
    // The path suits both crates that include this file.
    let root =
        Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().find(|folder| folder.join("crates").is_dir());
    root.unwrap().join("crates/treewise/tests/models").join(name)
}

#[derive(Clone)]
pub(crate) struct ModelFile {
    pub(crate) kind: String,
    format_version: Value,
    pub(crate) parts: BTreeMap<String, Part>,
}

#[derive(Clone)]
pub(crate) enum Part {
    /// JSON in the header.
    Field(Value),
    /// JSON in a tensor of bytes.
    Json(Value),
    /// The shape is kept while it fits the number of values.
    Numbers(Dtype, Vec<usize>, Vec<f64>),
}

impl ModelFile {
    pub(crate) fn from_bytes(bytes: &[u8]) -> Self {
        let header = SafeTensors::read_metadata(bytes).unwrap().1;
        let envelope: Value = header.metadata().as_ref().unwrap()["treewise"].parse().unwrap();
        let fields = envelope["fields"].as_object().unwrap().clone();
        let mut parts: BTreeMap<_, _> =
            fields.into_iter().map(|(name, own)| (name, Part::Field(own))).collect();
        for (name, tensor) in SafeTensors::deserialize(bytes).unwrap().tensors() {
            let (element, data) = (tensor.dtype(), tensor.data());
            let part = match element {
                Dtype::U8 => Part::Json(serde_json::from_slice(data).unwrap()),
                _ => Part::Numbers(element, tensor.shape().into(), decode(element, data)),
            };
            parts.insert(name, part);
        }
        Self {
            kind: envelope["kind"].as_str().unwrap().into(),
            format_version: envelope["format_version"].clone(),
            parts,
        }
    }

    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        let (mut fields, mut tensors) = (BTreeMap::new(), Vec::new());
        for (name, part) in &self.parts {
            match part {
                Part::Field(value) => drop(fields.insert(name, value)),
                Part::Json(value) => {
                    let text = value.to_string();
                    tensors.push((name, Dtype::U8, vec![text.len()], text.into_bytes()));
                }
                Part::Numbers(element, shape, values) => {
                    let fits = shape.iter().product::<usize>() == values.len();
                    let shape = if fits { shape.clone() } else { vec![values.len()] };
                    tensors.push((name, *element, shape, encode(*element, values)));
                }
            }
        }
        let mut checksum = crc32fast::Hasher::new();
        checksum.update(json!([self.kind, self.format_version, fields]).to_string().as_bytes());
        for (name, element, shape, bytes) in &tensors {
            checksum.update(json!([name, element, shape]).to_string().as_bytes());
            checksum.update(bytes);
        }
        let envelope = json!({"kind": self.kind, "format_version": self.format_version, "crc32": checksum.finalize(), "fields": fields});
        let views = tensors.iter().map(|(name, element, shape, bytes)| {
            (name, TensorView::new(*element, shape.clone(), bytes).unwrap())
        });
        safetensors::serialize(views, Some(HashMap::from([("treewise".into(), envelope.to_string())])))
            .unwrap()
    }
}

fn decode(element: Dtype, bytes: &[u8]) -> Vec<f64> {
    match element {
        Dtype::U32 => bytes.as_chunks().0.iter().map(|&own| u32::from_le_bytes(own).into()).collect(),
        Dtype::F16 => bytes.as_chunks().0.iter().map(|&own| half::f16::from_le_bytes(own).into()).collect(),
        Dtype::F32 => bytes.as_chunks().0.iter().map(|&own| f32::from_le_bytes(own).into()).collect(),
        _ => bytes.as_chunks().0.iter().map(|&own| f64::from_le_bytes(own)).collect(),
    }
}

fn encode(element: Dtype, values: &[f64]) -> Vec<u8> {
    let values = values.iter().copied();
    match element {
        Dtype::U32 => values.flat_map(|value| (value as u32).to_le_bytes()).collect(),
        Dtype::F16 => values.flat_map(|value| half::f16::from_f32(value as f32).to_le_bytes()).collect(),
        Dtype::F32 => values.flat_map(|value| (value as f32).to_le_bytes()).collect(),
        _ => values.flat_map(f64::to_le_bytes).collect(),
    }
}
