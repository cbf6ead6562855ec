//! A kernel in a model file: its expression with every value, and its word vectors.

use std::sync::Arc;

use treewise_core::format::WordVectors;
use treewise_core::format::container::{Container, Damage};

use super::{CompositeKernel, KernelSettings};

impl CompositeKernel {
    /// All word vectors are kept: a word that training never met still counts through its vector.
    /// The names of its parts start with `prefix`.
    #[doc(hidden)]
    pub fn store(&self, container: &mut Container, prefix: &str) {
        let (paths, vectors): (Vec<_>, Vec<_>) = self.word_vectors().into_iter().unzip();
        container.put_field(&format!("{prefix}kernel"), &self.to_string());
        container.put_field(&format!("{prefix}word_vectors"), &paths);
        for (number, vectors) in vectors.iter().enumerate() {
            vectors.store(container, &format!("{prefix}vectors{number}"));
        }
    }

    #[doc(hidden)]
    pub fn restore(container: &Container, prefix: &str) -> Result<Self, Damage> {
        let mut settings = KernelSettings::new(container.field::<String>(&format!("{prefix}kernel"))?);
        settings.resources.is_sealed = true;
        let paths: Vec<String> = container.field(&format!("{prefix}word_vectors"))?;
        for (number, path) in paths.into_iter().enumerate() {
            let vectors = WordVectors::restore(container, &format!("{prefix}vectors{number}"))?;
            settings.resources.word_vectors().insert(path, Arc::new(vectors));
        }
        settings.build(&[]).map_err(|cause| cause.to_string())
    }
}
