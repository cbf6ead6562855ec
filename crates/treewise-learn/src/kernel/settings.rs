//! A kernel expression and its defaults.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;
use treewise_core::format::{Encoding, Input, WordVectors};
use treewise_core::settings::DECAY;
use treewise_core::{Error, Result, settings};

use super::table::{Defined, expression_help};

settings! {
    /// A kernel expression, and the values for what it leaves out.
    #[derive(Clone, Debug)]
    pub struct KernelSettings {
        /// A name such as `pt`, or an expression such as `2*sst(grct, lambda=0.3) + linear(bow)`.
        #[setting(flag("kernel"), keyword("kernel"), placeholder("KERNEL"), help(expression_help()))]
        pub expression: String = "sst".into(),
        /// The decay for larger fragments.
        #[setting(range(DECAY), keyword("decay"))]
        pub lambda: f64 = 0.4,
        /// The decay for deeper fragments of pt and spt.
        #[setting(range(DECAY))]
        pub mu: f64 = 0.4,
        /// The views (the named trees, vectors or columns of an example) for a kernel that names none.
        #[setting(flag("view"), by_default("all that suit it, summed"))]
        pub views: Vec<String> = Vec::new(),
        /// Whether the tree and sequence kernels are normalised.
        #[setting(off_by("raw", "Do not normalise the tree and sequence kernels"))]
        pub normalize: bool = true,
        /// The most levels of productions in a fragment of sst and sst-leaves.
        #[setting]
        pub max_height: Option<usize> = None,
        /// The most children in a subsequence of pt and spt; SVM-Light-TK has 5.
        #[setting]
        pub cap: Option<usize> = None,
        /// For spt: a file of word2vec (text or binary), GloVe or fastText.
        #[setting(file())]
        pub word_vectors: Option<String> = None,
        /// The encoding of that file, if it is not UTF-8.
        pub encoding: Option<Encoding> = None,
        /// For spt: the cosine below which two words count as a tenth alike, or less.
        #[setting]
        pub threshold: f64 = 0.0,
        /// Whether training must keep λ and μ even at their defaults, which it otherwise lowers for large trees.
        pub keeps_decays: bool = false,
        /// Whether `spt` without a file of word vectors takes an encoder's.
        pub(crate) has_encoder: bool = false,
        /// That of `rbf`, where the expression has none.
        pub(super) gamma: f64 = 1.0,
        pub(super) resources: Resources = Resources::default(),
    }
}

impl KernelSettings {
    /// The expression, with the defaults for all else.
    pub fn new(expression: impl Into<String>) -> Self {
        Self { expression: expression.into(), ..Self::default() }
    }

    /// Those of the file [`word_vectors`](Self::word_vectors).
    pub(crate) fn load_word_vectors(&self) -> Result<Option<Arc<WordVectors>>> {
        self.word_vectors.as_ref().map(|path| self.resources.load(path, self.encoding)).transpose()
    }
}

/// What an expression can refer to beside the built-in kernels: a program's own, and files of word vectors.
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
