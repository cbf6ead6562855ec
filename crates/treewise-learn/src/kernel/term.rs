//! One kernel on one view of the examples.

use std::fmt;
use std::sync::Arc;

use treewise_core::example::Item;
use treewise_core::format::WordVectors;
use treewise_core::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TreeKind {
    Subtree,
    Subset,
    SubsetWithLeaves,
    Partial,
    Smoothed,
}

impl TreeKind {
    pub(super) const ALL: [Self; 5] =
        [Self::Subtree, Self::Subset, Self::SubsetWithLeaves, Self::Partial, Self::Smoothed];

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Subtree => "st",
            Self::Subset => "sst",
            Self::SubsetWithLeaves => "sst-leaves",
            Self::Partial => "pt",
            Self::Smoothed => "spt",
        }
    }

    pub(crate) fn is_partial(self) -> bool {
        matches!(self, Self::Partial | Self::Smoothed)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct TreeKernel {
    pub(crate) kind: TreeKind,
    pub(crate) lambda: f64,
    pub(crate) mu: f64,
    /// The most levels of productions in a fragment.
    pub(crate) height: Option<usize>,
    /// The most children in a subsequence.
    pub(crate) cap: Option<usize>,
    pub(crate) vectors: Option<Arc<WordVectors>>,
    pub(crate) vectors_path: String,
    pub(crate) threshold: f64,
}

impl TreeKernel {
    pub(crate) fn new(kind: TreeKind, lambda: f64, mu: f64) -> Self {
        let (height, cap, vectors, vectors_path) = Default::default();
        Self { kind, lambda, mu, height, cap, vectors, vectors_path, threshold: 0.0 }
    }

    pub(crate) fn check(&self) -> Result<()> {
        // Below this, μλ² of a leaf could be lost to underflow.
        for (name, decay) in [("lambda", self.lambda), ("mu", self.mu)] {
            Error::check((1e-30..=1.0).contains(&decay), name, "above 0 and at most 1", decay)?;
        }
        Error::check(self.height != Some(0), "max_height", "at least 1", 0)?;
        Error::check(self.cap != Some(0), "cap", "at least 1", 0)?;
        Error::check((-1.0..=1.0).contains(&self.threshold), "threshold", "from -1 to 1", self.threshold)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum VectorKernel {
    Linear,
    Polynomial {
        degree: u32,
        scale: f64,
        offset: f64,
    },
    /// With `damped`, it is multiplied by `exp(−γ(‖x‖² + ‖y‖²))`, as SVM-Light-TK does to normalise it.
    Gaussian {
        gamma: f64,
        damped: bool,
    },
    Sigmoid {
        scale: f64,
        offset: f64,
    },
}

impl VectorKernel {
    /// From the two vectors' dot product and the sum of their squared lengths.
    pub(crate) fn value(self, dot: f64, squares: f64) -> f64 {
        match self {
            Self::Linear => dot,
            Self::Polynomial { degree, scale, offset } => (scale * dot + offset).powi(degree as i32),
            Self::Gaussian { gamma, damped } => {
                (-gamma * ((squares - 2.0 * dot).max(0.0) + if damped { squares } else { 0.0 })).exp()
            }
            Self::Sigmoid { scale, offset } => (scale * dot + offset).tanh(),
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Base {
    Tree(TreeKernel),
    Spectrum {
        length: usize,
        characters: bool,
    },
    Vector(VectorKernel),
    /// The product of two examples' base scores.
    Score,
}

impl Base {
    pub(super) fn normalizes_by_default(&self) -> bool {
        matches!(self, Self::Tree(_) | Self::Spectrum { .. })
    }

    /// Whether a view with this item is an obvious choice for the kernel.
    pub(super) fn suits(&self, item: &Item) -> bool {
        match (self, item) {
            (Self::Vector(_), Item::Vector(vector)) => !vector.is_empty(),
            (Self::Tree(_), Item::Tree(_) | Item::Graph(_)) | (Self::Spectrum { .. }, Item::Text(_)) => true,
            _ => false,
        }
    }

    pub(super) fn accepts(&self, item: &Item) -> bool {
        self.suits(item)
            || matches!(
                (self, item),
                (Self::Vector(_), Item::Text(_)) | (Self::Spectrum { .. }, Item::Tree(_))
            )
    }

    /// What it needs of an item, for a message.
    pub(super) fn needs(&self) -> &'static str {
        match self {
            Self::Tree(_) => "a tree",
            Self::Spectrum { .. } => "text",
            Self::Vector(_) | Self::Score => "a vector",
        }
    }
}

/// Which items of two examples' lists are compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Lists {
    /// Position by position.
    Position,
    /// Each with each.
    All,
    /// The first half of a list less its second half, position by position.
    Preference,
    /// Only this position, from 1.
    Slot(usize),
}

impl Lists {
    /// An item is compared with those in its channel, and its values take this sign.
    pub(crate) fn channel(self, slot: usize, length: usize) -> Option<(usize, f64)> {
        match self {
            Self::Position => Some((slot, 1.0)),
            Self::All => Some((0, 1.0)),
            Self::Preference if slot < length / 2 => Some((slot, 1.0)),
            Self::Preference => Some((slot - length / 2, -1.0)),
            Self::Slot(only) => (slot + 1 == only).then_some((0, 1.0)),
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Term {
    pub(crate) base: Base,
    /// Empty until one is chosen.
    pub(crate) view: String,
    pub(crate) lists: Lists,
    /// Whether each item is scaled to length 1, before the items' values are summed.
    pub(crate) normalize: bool,
}

/// As an expression that gives the same term whatever the settings, unless they are `raw`. Model files hold
/// it, so the defaults for `normalize` and `lists` are fixed.
impl fmt::Display for Term {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut arguments = vec![quoted(&self.view)];
        let mut add = |name: &str, value: &dyn fmt::Display| arguments.push(format!("{name}={value}"));
        let name = match &self.base {
            Base::Score => return out.write_str("base"),
            Base::Tree(kernel) => {
                add("lambda", &kernel.lambda);
                if kernel.kind.is_partial() {
                    add("mu", &kernel.mu);
                }
                kernel.height.inspect(|height| add("height", height));
                kernel.cap.inspect(|cap| add("cap", cap));
                if kernel.kind == TreeKind::Smoothed {
                    add("vectors", &quoted(&kernel.vectors_path));
                    add("threshold", &kernel.threshold);
                }
                kernel.kind.name()
            }
            Base::Spectrum { length, characters } => {
                add("n", length);
                add("unit", &if *characters { "character" } else { "word" });
                "spectrum"
            }
            Base::Vector(VectorKernel::Linear) => "linear",
            Base::Vector(VectorKernel::Polynomial { degree, scale, offset }) => {
                add("degree", degree);
                add("scale", scale);
                add("offset", offset);
                "poly"
            }
            Base::Vector(VectorKernel::Gaussian { gamma, .. }) => {
                add("gamma", gamma);
                "rbf"
            }
            Base::Vector(VectorKernel::Sigmoid { scale, offset }) => {
                add("scale", scale);
                add("offset", offset);
                "sigmoid"
            }
        };
        match self.lists {
            Lists::Position => {}
            Lists::All => add("lists", &"all"),
            Lists::Preference => add("lists", &"preference"),
            Lists::Slot(slot) => add("slot", &slot),
        }
        if self.normalize != self.base.normalizes_by_default() {
            add("normalize", &self.normalize);
        }
        write!(out, "{name}({})", arguments.join(", "))
    }
}

fn quoted(text: &str) -> String {
    let is_plain = |character: char| character.is_alphanumeric() || "_-./".contains(character);
    if !text.is_empty() && text.chars().all(is_plain) {
        text.into()
    } else {
        format!("\"{}\"", text.replace('"', "\"\""))
    }
}
