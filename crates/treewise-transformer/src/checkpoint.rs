//! A model's files, in a folder or on Hugging Face.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use treewise_core::{Error, Progress, Result, memory};

use crate::config::Config;
use crate::hub::{Repository, is_plain};

const CONFIG: &str = "config.json";
const TOKENIZER: &str = "tokenizer.json";
const WEIGHTS: &str = "model.safetensors";
const SHARDS: &str = "model.safetensors.index.json";
// What a JSON file takes in memory once it is read, for each byte and for each value.
const PER_BYTE: usize = 8;
const PER_VALUE: usize = 512;

/// Which weights a transformer has, and where they came from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Source {
    /// A name on Hugging Face, or a folder as it was given.
    pub name: String,
    /// The commit on Hugging Face; none for a folder.
    pub revision: Option<String>,
    /// The CRC-32 of its configuration, its tokeniser and its weights.
    pub checksum: u32,
}

enum Location {
    Folder(PathBuf),
    Hub(Repository),
}

/// A model whose configuration is known. Its weights are fetched only when it is loaded.
pub struct Checkpoint {
    pub(crate) name: String,
    location: Location,
    config_path: PathBuf,
    pub(crate) config: Config,
}

treewise_core::opaque_debug!(Checkpoint);

pub(crate) struct Files {
    config: PathBuf,
    pub(crate) tokenizer: PathBuf,
    pub(crate) weights: Vec<PathBuf>,
}

impl Location {
    fn at_hand(&self, file: &str) -> Option<PathBuf> {
        match self {
            Self::Folder(folder) => Some(folder.join(file)).filter(|path| path.is_file()),
            Self::Hub(repository) => repository.cached(file),
        }
    }

    fn get(&mut self, file: &str, progress: &Progress) -> Result<Option<PathBuf>> {
        match (self.at_hand(file), self) {
            (None, Self::Hub(repository)) => repository.download(file, progress),
            (path, _) => Ok(path),
        }
    }
}

impl Checkpoint {
    /// Opens the folder of this `name` if there is one, or else the model on Hugging Face.
    pub fn open(name: &str, progress: &Progress) -> Result<Self> {
        let is_folder = Path::new(name).is_dir();
        let location = if is_folder {
            Location::Folder(name.into())
        } else {
            Location::Hub(Repository::new(name, None)?)
        };
        Self::at(name, location, progress)
    }

    /// Opens what `source` names, at its revision. A relative folder is sought from those around the `model` file that
    /// names it, and then from the current one.
    pub fn reopen(source: &Source, model: &Path, progress: &Progress) -> Result<Self> {
        let location = match &source.revision {
            Some(revision) => Location::Hub(Repository::new(&source.name, Some(revision))?),
            None => {
                let model = std::path::absolute(model).unwrap_or_default();
                let mut folders =
                    model.ancestors().chain([Path::new("")]).map(|start| start.join(&source.name));
                let cause = "the model's encoder was in this folder, which is not found; say with --encoder where it is now";
                Location::Folder(
                    folders
                        .find(|folder| folder.is_dir())
                        .ok_or_else(|| Error::file(Path::new(&source.name), cause))?,
                )
            }
        };
        Self::at(&source.name, location, progress)
    }

    fn at(name: &str, mut location: Location, progress: &Progress) -> Result<Self> {
        let Some(config_path) = location.get(CONFIG, progress)? else {
            let cause = match location {
                Location::Folder(_) => "this folder has no config.json, so it holds no model",
                Location::Hub(_) => {
                    "there is no such folder, and Hugging Face has no such model with a config.json"
                }
            };
            return Err(Error::file(Path::new(name), cause));
        };
        let config =
            Config::new(&read_json(&config_path)?).map_err(|cause| Error::file(&config_path, cause))?;
        Ok(Self { name: name.into(), location, config_path, config })
    }

    /// Whether a word's states depend on no later word.
    pub fn is_causal(&self) -> bool {
        self.config.causal.is_some()
    }

    /// The number of its layers.
    pub fn depth(&self) -> usize {
        self.config.depth
    }

    /// Downloads those that are not at hand, the largest last.
    pub(crate) fn files(&mut self, progress: &Progress) -> Result<Files> {
        #[derive(Deserialize)]
        struct Index {
            weight_map: BTreeMap<String, String>,
        }
        let (name, location) = (Path::new(&self.name), &mut self.location);
        let lacks =
            |file: &str| Error::file(name, format!("it has no {file}; save it again with transformers"));
        let tokenizer = location.get(TOKENIZER, progress)?.ok_or_else(|| lacks(TOKENIZER))?;
        let whole =
            if location.at_hand(SHARDS).is_some() { None } else { location.get(WEIGHTS, progress)? };
        let mut weights = Vec::from_iter(whole);
        if weights.is_empty() {
            let index: Index = read_json(&location.get(SHARDS, progress)?.ok_or_else(|| lacks(WEIGHTS))?)?;
            for shard in BTreeSet::from_iter(index.weight_map.into_values()) {
                let path = if is_plain(&shard) { location.get(&shard, progress)? } else { None };
                weights.push(path.ok_or_else(|| lacks(&shard))?);
            }
        }
        Ok(Files { config: self.config_path.clone(), tokenizer, weights })
    }

    pub(crate) fn source(&self, files: &Files) -> Result<Source> {
        let (mut hasher, mut buffer) = (crc32fast::Hasher::new(), vec![0; 1 << 18]);
        for path in [&files.config, &files.tokenizer].into_iter().chain(&files.weights) {
            let mut file = File::open(path).map_err(|cause| Error::io(path, cause))?;
            while let count @ 1.. = file.read(&mut buffer).map_err(|cause| Error::io(path, cause))? {
                hasher.update(&buffer[..count]);
            }
        }
        let revision = if let Location::Hub(repository) = &self.location {
            Some(repository.revision.clone())
        } else {
            None
        };
        Ok(Source { name: self.name.clone(), revision, checksum: hasher.finalize() })
    }
}

/// The text of a JSON file, if there is room to parse it.
pub(crate) fn read_text(path: &Path) -> Result<String> {
    let ask = |bytes| memory::check(bytes).map_err(|shortage| Error::file(path, format!("it {shortage}")));
    let size = path.metadata().map_err(|cause| Error::io(path, cause))?.len() as usize;
    ask(size.saturating_mul(PER_BYTE))?;
    let text = std::fs::read_to_string(path).map_err(|cause| Error::io(path, cause))?;
    ask(PER_BYTE * size + PER_VALUE * text.matches([',', '[', '{']).count())?;
    Ok(text)
}

fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T> {
    serde_json::from_str(&read_text(path)?)
        .map_err(|cause| Error::file(path, format!("this file is damaged: {cause}")))
}
