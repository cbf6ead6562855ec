//! A kernel on whole examples.

use std::fmt;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use treewise_core::example::reads;
use treewise_core::format::WordVectors;
use treewise_core::format::container::{Container, Damage};

use super::KernelSettings;
use super::formula::Formula;
use super::term::{Base, Lists, Term, TreeKernel};

/// Kernels on the views of an example, combined. It shows as an expression with every value in it.
#[derive(Clone, Debug)]
pub struct CompositeKernel {
    pub(crate) formula: Formula,
    pub(crate) terms: Vec<Term>,
}

impl CompositeKernel {
    /// Whether any part of the kernel reads the view `name`.
    pub fn uses(&self, name: &str) -> bool {
        self.terms.iter().any(|term| reads(&term.view, name))
    }

    /// Adds the product of the base scores, unless the expression has placed it.
    pub(crate) fn with_base_score(mut self) -> Self {
        if !self.terms.iter().any(|term| matches!(term.base, Base::Score)) {
            self.formula = Formula::Sum(vec![self.formula, Formula::Term(self.terms.len())]);
            self.terms.push(Term {
                base: Base::Score,
                view: String::new(),
                lists: Lists::Position,
                normalize: false,
            });
        }
        self
    }

    /// Each file of word vectors, once.
    pub(super) fn word_vectors(&self) -> Vec<(&str, &WordVectors)> {
        let mut all = Vec::new();
        for term in &self.terms {
            if let Base::Tree(TreeKernel { vectors: Some(vectors), vectors_path, .. }) = &term.base
                && !all.iter().any(|(path, _)| path == vectors_path)
            {
                all.push((vectors_path.as_str(), &**vectors));
            }
        }
        all
    }

    /// All word vectors are kept: a word that training never met still counts through its vector.
    /// The names of its parts start with `prefix`.
    pub fn store(&self, container: &mut Container, prefix: &str) {
        let vectors = self.word_vectors();
        container.put_field(&format!("{prefix}kernel"), &self.to_string());
        container.put_field(
            &format!("{prefix}word_vectors"),
            &vectors.iter().map(|(path, _)| path).collect::<Vec<_>>(),
        );
        vectors
            .iter()
            .zip(0..)
            .for_each(|((_, vectors), number)| vectors.store(container, &format!("{prefix}vectors{number}")));
    }

    pub fn restore(container: &Container, prefix: &str) -> Result<Self, Damage> {
        let expression = container.field(&format!("{prefix}kernel"))?;
        let mut loaded = FxHashMap::default();
        for (path, number) in
            container.field::<Vec<String>>(&format!("{prefix}word_vectors"))?.into_iter().zip(0..)
        {
            loaded.insert(
                path,
                Arc::new(WordVectors::restore(container, &format!("{prefix}vectors{number}"))?),
            );
        }
        KernelSettings::saved(expression, loaded).build(&[]).map_err(|cause| cause.to_string())
    }
}

impl fmt::Display for CompositeKernel {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.formula.text(&self.terms))
    }
}
