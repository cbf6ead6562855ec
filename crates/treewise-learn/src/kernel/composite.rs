//! A kernel on whole examples.

use std::fmt;
use std::sync::Arc;

use indexmap::IndexMap;
use treewise_core::example::reads;
use treewise_core::format::WordVectors;
use treewise_core::format::container::{Container, Damage};

use super::encoded::{WORDS, source_of};
use super::features::Unit;
use super::files::{vector_files, without_folders};
use super::formula::Formula;
use super::frame::Frame;
use super::settings::KernelSettings;
use super::table::{BASE_SCORE, is_built_in};
use super::term::{Base, Term};

/// Kernels on the views of an example, combined. It shows as an expression with every value in it.
#[derive(Clone)]
pub struct CompositeKernel {
    pub(crate) formula: Formula,
    pub(crate) terms: Vec<Term>,
}

treewise_core::opaque_debug!(CompositeKernel);

impl CompositeKernel {
    /// Whether any part of the kernel reads the view `name`.
    pub fn uses(&self, name: &str) -> bool {
        let source =
            |term: &Term| if term.is_contextual() { name.strip_suffix(WORDS).unwrap_or(name) } else { name };
        self.terms.iter().any(|term| reads(&term.view, source(term)) || reads(source_of(&term.view), name))
    }

    /// Whether any part has a value for the argument `name`, such as `height`.
    #[doc(hidden)]
    pub fn has_argument(&self, name: &str) -> bool {
        self.terms.iter().any(|term| term.argument(name).is_some())
    }

    /// Whether any part leaves the argument `name` to the settings.
    #[doc(hidden)]
    pub fn leaves_out(&self, name: &str) -> bool {
        self.terms.iter().any(|term| term.arguments.left_out.contains(&name))
    }

    /// Settings that build this kernel again, with a short expression. A decay or a lack of normalisation
    /// that all parts share moves into the settings, and a view is left out if all read `default_view`.
    #[doc(hidden)]
    pub fn to_settings(&self, default_view: &str) -> KernelSettings {
        let (mut settings, mut omitted) = (KernelSettings::new(""), Vec::new());
        for (name, setting) in [("lambda", &mut settings.lambda), ("mu", &mut settings.mu)] {
            let values = self.terms.iter().filter_map(|term| term.argument(name)?.parse::<f64>().ok());
            if let Some(value) = common(values) {
                *setting = value;
                omitted.push(name);
            }
        }
        let normalizable = self.terms.iter().filter(|term| term.base.normalizes_by_default());
        settings.normalize = common(normalizable.map(|term| term.normalize)) != Some(false);
        let views = self.terms.iter().map(|term| &*term.view).filter(|view| !view.is_empty());
        let with_view = common(views) != Some(default_view);
        settings.expression =
            self.formula.text(&|term| self.terms[term].text(with_view, &omitted, settings.normalize));
        settings
    }

    /// `formula`, which is the kernel's or a part of it, with every value.
    pub(crate) fn text_of(&self, formula: &Formula) -> String {
        formula.text(&|term| self.terms[term].text(true, &[], true))
    }

    /// The name of a kernel in it that a program has defined, and that no model file can therefore hold.
    pub(crate) fn user_defined(&self) -> Option<&str> {
        self.terms.iter().map(|term| &*term.name).find(|name| !is_built_in(name))
    }

    /// Adds the product of the base scores, unless the expression has placed it.
    pub(crate) fn with_base_score(mut self) -> Self {
        if !self.terms.iter().any(|term| matches!(term.base, Base::Score)) {
            self.formula = Formula::Sum(vec![self.formula, Formula::Term(self.terms.len())]);
            self.terms.push(Term::new(BASE_SCORE, Base::Score, ""));
        }
        self
    }

    /// Each file of word vectors, once.
    pub(super) fn word_vectors(&self) -> IndexMap<&str, &WordVectors> {
        let files = self.terms.iter().filter_map(|term| term.arguments.word_vectors.as_ref());
        files.map(|(path, vectors)| (path.as_str(), &**vectors)).collect()
    }

    /// Saves its expression with every value, and its word vectors, under names that start with `prefix`.
    /// All vectors are kept: a word that training never met still counts through its vector.
    #[doc(hidden)]
    pub fn store(&self, container: &mut Container, prefix: &str) {
        let expression = without_folders(&self.to_string());
        container.put_field(&format!("{prefix}kernel"), &expression);
        container.put_field(&format!("{prefix}word_vectors"), &vector_files(&expression));
        let frames: Vec<&[Frame]> = self.terms.iter().map(|term| &term.frames[..]).collect();
        if frames.iter().any(|frames| !frames.is_empty()) {
            container.require_version(2);
            container.put_json(&format!("{prefix}frames"), &frames);
        }
        if self.has_argument("decays")
            || self.terms.iter().any(|term| matches!(term.base, Base::Spectrum { unit: Unit::Character, .. }))
        {
            container.require_version(2);
        }
        for (number, vectors) in self.word_vectors().values().enumerate() {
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
        let (mut kernel, name) =
            (settings.build(&[]).map_err(|cause| cause.to_string())?, format!("{prefix}frames"));
        let frames: Vec<Vec<Frame>> =
            if container.has_tensor(&name) { container.json(&name)? } else { Vec::new() };
        for (term, frames) in kernel.terms.iter_mut().zip(frames) {
            if !frames.is_empty() && !term.may_have_frames() {
                return Err(format!("{name} does not fit the kernel"));
            }
            term.frames = frames;
        }
        for term in kernel.terms.iter_mut().filter(|_| container.format_version() == 1) {
            if let Base::Spectrum { unit: unit @ Unit::Character, .. } = &mut term.base {
                *unit = Unit::CodePoint;
            }
        }
        Ok(kernel)
    }
}

/// The value that all have, if there are any.
fn common<T: PartialEq>(mut values: impl Iterator<Item = T>) -> Option<T> {
    values.next().filter(|first| values.all(|value| value == *first))
}

impl fmt::Display for CompositeKernel {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.text_of(&self.formula))
    }
}
