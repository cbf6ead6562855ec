//! From a kernel expression and its defaults to a kernel.

use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;
use treewise_core::example::{Example, listed, view_names};
use treewise_core::format::WordVectors;
use treewise_core::settings;
use treewise_core::settings::DECAY;
use treewise_core::{Error, Result};

use super::CompositeKernel;
use super::syntax::{Call, parse, refusal};
use super::term::{Base, Lists, Term, TreeKernel, TreeKind, VectorKernel};

const NUMBER: &str = "a number";
const COUNT: &str = "a whole number";

settings! {
    /// A kernel expression, and the values for what it leaves out.
    #[derive(Clone, Debug)]
    pub struct KernelSettings {
        /// How to compare two examples: st (subtrees), sst (subset trees), sst-leaves, pt (partial trees),
        /// spt (smoothed pt), spectrum, linear, poly, rbf or sigmoid; or an expression such as
        /// "2*sst(grct, lambda=0.3) + linear(bow)".
        #[setting(flag("kernel"), keyword("kernel"), placeholder("KERNEL"))]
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
        /// For spt: the cosine below which two words are unlike.
        #[setting]
        pub threshold: f64 = 0.0,
        /// By path. Copies of the settings share it, so a grid reads each file once.
        loaded: Arc<Mutex<FxHashMap<String, Arc<WordVectors>>>> = Arc::default(),
        /// A saved model must hold its vectors, and never leads to another file.
        may_read: bool = true,
    }
}

impl KernelSettings {
    /// The expression, with the defaults for all else.
    pub fn new(expression: impl Into<String>) -> Self {
        Self { expression: expression.into(), ..Self::default() }
    }

    /// For a saved kernel, with the word vectors that its model holds.
    pub(super) fn saved(expression: String, vectors: FxHashMap<String, Arc<WordVectors>>) -> Self {
        Self { loaded: Arc::new(Mutex::new(vectors)), may_read: false, ..Self::new(expression) }
    }

    /// An error if the expression is malformed or a value is out of range.
    pub fn check(&self) -> Result<()> {
        parse(&self.expression, |call| Ok(vec![self.term(call)?])).map(drop)
    }

    /// The kernel, with a view of `examples` for each part of the expression.
    pub fn build(&self, examples: &[Example]) -> Result<CompositeKernel> {
        let all = view_names(examples, |_| true);
        if let Some(name) =
            self.views.iter().find(|name| !all.iter().any(|own| own.as_str().eq_ignore_ascii_case(name)))
        {
            return Err(Error::Data(format!(
                "no example has a view {name:?}; the views are: {}",
                listed(&all)
            )));
        }
        let (formula, terms) = parse(&self.expression, |call| self.with_views(self.term(call)?, examples))?;
        Ok(CompositeKernel { formula, terms })
    }

    fn with_views(&self, term: Term, examples: &[Example]) -> Result<Vec<Term>> {
        if !term.view.is_empty() || matches!(term.base, Base::Score) {
            return Ok(vec![term]);
        }
        let mut suited = view_names(examples, |item| term.base.suits(item));
        if suited.is_empty() && matches!(term.base, Base::Spectrum { .. }) {
            suited = view_names(examples, |item| term.base.accepts(item));
        }
        let mut named = view_names(examples, |item| term.base.accepts(item));
        named.retain(|own| self.views.iter().any(|name| own.as_str().eq_ignore_ascii_case(name)));
        // A view that was asked for is never quietly swapped, unless another kernel may want it.
        let names = if named.is_empty() && (self.views.is_empty() || self.expression.contains(['+', '*'])) {
            suited.clone()
        } else {
            named
        };
        if names.is_empty() {
            let (needed, all) = (term.base.needs(), listed(&view_names(examples, |_| true)));
            let among = if self.views.is_empty() {
                String::new()
            } else {
                format!(" among {}", self.views.join(", "))
            };
            let usable = view_names(examples, |item| term.base.accepts(item));
            let advice = match &usable[..] {
                [] => format!("the examples have only: {all}"),
                _ => format!("name one of: {}", listed(&usable)),
            };
            return Err(Error::Data(format!(
                "the kernel needs a view with {needed}, and finds none{among}; {advice}"
            )));
        }
        if matches!(term.base, Base::Vector(_))
            && names.len() > 1
            && names.iter().all(|name| !suited.contains(name))
        {
            let view = names.iter().map(|name| name.as_str()).collect::<Vec<_>>().join("+");
            return Ok(vec![Term { view, ..term }]);
        }
        Ok(names.iter().map(|name| Term { view: name.to_string(), ..term.clone() }).collect())
    }

    fn term(&self, mut call: Call) -> Result<Term> {
        let base = self.base(&mut call)?;
        let lists = match (call.take::<String>("lists", "")?.as_deref(), call.take("slot", COUNT)?) {
            (None | Some("position"), None) => Lists::Position,
            (Some("all"), None) => Lists::All,
            (Some("preference"), None) => Lists::Preference,
            (None, Some(slot @ 1..)) => Lists::Slot(slot),
            _ => {
                return Err(refusal(
                    "takes either lists=position, all or preference, or a slot from 1".into(),
                ));
            }
        };
        let normalize = call
            .take("normalize", "true or false")?
            .unwrap_or(base.normalizes_by_default() && self.normalize);
        let view = call.view.take().unwrap_or_default();
        call.finish().map(|()| Term { base, view, lists, normalize })
    }

    fn base(&self, call: &mut Call) -> Result<Base> {
        if let Some(kind) = TreeKind::ALL.into_iter().find(|kind| kind.name() == call.name) {
            return self.tree_kernel(kind, call).map(Base::Tree);
        }
        let name = call.name.clone();
        let mut number = |name, usual: f64, least: f64| {
            let value = call.take(name, NUMBER)?.unwrap_or(usual);
            let rule = if least == 0.0 { "finite and not negative" } else { "finite" };
            Error::check(value.is_finite() && value >= least, name, rule, value).map(|()| value)
        };
        Ok(match name.as_str() {
            "base" => Base::Score,
            "linear" => Base::Vector(VectorKernel::Linear),
            "rbf" => {
                Base::Vector(VectorKernel::Gaussian { gamma: number("gamma", 1.0, 0.0)?, damped: false })
            }
            "sigmoid" => Base::Vector(VectorKernel::Sigmoid {
                scale: number("scale", 1.0, f64::MIN)?,
                offset: number("offset", 1.0, f64::MIN)?,
            }),
            "poly" | "polynomial" => {
                let (scale, offset) = (number("scale", 1.0, f64::MIN)?, number("offset", 1.0, f64::MIN)?);
                let degree = call.take("degree", COUNT)?.unwrap_or(3);
                Error::check((1..=100).contains(&degree), "degree", "from 1 to 100", degree)?;
                Base::Vector(VectorKernel::Polynomial { degree, scale, offset })
            }
            "spectrum" => {
                let (length, unit) = (
                    call.take("n", COUNT)?.unwrap_or(2),
                    call.take("unit", "")?.unwrap_or("word".to_owned()),
                );
                Error::check((1..=100).contains(&length), "n", "from 1 to 100", length)?;
                Error::check(
                    ["word", "character"].contains(&unit.as_str()),
                    "unit",
                    "word or character",
                    &unit,
                )?;
                Base::Spectrum { length, characters: unit == "character" }
            }
            _ => {
                let known = "st, sst, sst-leaves, pt, spt, spectrum, linear, poly, rbf, sigmoid and base";
                return Err(refusal(format!("{name} is unknown; there are {known}")));
            }
        })
    }

    fn tree_kernel(&self, kind: TreeKind, call: &mut Call) -> Result<TreeKernel> {
        let mut kernel = TreeKernel::new(kind, call.take("lambda", NUMBER)?.unwrap_or(self.lambda), self.mu);
        if kind.is_partial() {
            kernel.mu = call.take("mu", NUMBER)?.unwrap_or(self.mu);
            kernel.cap = call.take("cap", COUNT)?.or(self.cap);
        } else if kind != TreeKind::Subtree {
            kernel.height = call.take("height", COUNT)?.or(self.max_height);
        }
        if kind == TreeKind::Smoothed {
            kernel.threshold = call.take("threshold", NUMBER)?.unwrap_or(self.threshold);
            let path = call.take("vectors", "")?.or(self.word_vectors.clone());
            kernel.vectors_path =
                path.ok_or_else(|| refusal("spt needs word vectors, as in spt(vectors=glove.txt)".into()))?;
            kernel.vectors = Some(self.load(&kernel.vectors_path)?);
        }
        kernel.check().map(|()| kernel)
    }

    fn load(&self, path: &str) -> Result<Arc<WordVectors>> {
        // Not locked while reading, which uses the thread pool.
        let loaded = || self.loaded.lock().unwrap_or_else(PoisonError::into_inner);
        let known = loaded().get(path).cloned();
        Error::check(known.is_some() || self.may_read, "word_vectors", "in the model", path)?;
        let vectors = known.map_or_else(|| WordVectors::read(Path::new(path)).map(Arc::new), Ok)?;
        loaded().insert(path.into(), vectors.clone());
        Ok(vectors)
    }
}
