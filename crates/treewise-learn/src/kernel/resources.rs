//! What an expression can refer to beside the built-in kernels: a program's own, and files of word vectors.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;
use treewise_core::format::{Encoding, Input, WordVectors};
use treewise_core::{Error, Result};

use super::table::Defined;

#[derive(Clone, Default)]
pub(super) struct Resources {
    pub(super) kernels: Defined,
    /// By path. Copies of the settings share it, so a grid search reads each file once.
    word_vectors: Arc<Mutex<FxHashMap<String, Arc<WordVectors>>>>,
    /// A saved model must hold its vectors, and never leads to another file.
    pub(super) is_sealed: bool,
}

treewise_core::opaque_debug!(Resources);

impl Resources {
    pub(super) fn word_vectors(&self) -> MutexGuard<'_, FxHashMap<String, Arc<WordVectors>>> {
        self.word_vectors.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn load(&self, path: &str, encoding: Option<Encoding>) -> Result<Arc<WordVectors>> {
        // Not locked while reading, which uses the thread pool.
        let known = self.word_vectors().get(path).cloned();
        Error::check(known.is_some() || !self.is_sealed, "word_vectors", "in the model", path)?;
        let read = || WordVectors::read(Input::new(path).with_encoding(encoding)).map(Arc::new);
        let vectors = known.map_or_else(read, Ok)?;
        self.word_vectors().insert(path.into(), vectors.clone());
        Ok(vectors)
    }
}
