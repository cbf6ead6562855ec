//! One kernel on one view of the examples.

use std::fmt;
use std::sync::Arc;

use treewise_core::Result;
use treewise_core::example::Item;

use super::Decays;
use super::arguments::{Arguments, Resolved};
use super::features::{Unit, VectorKernel};
use super::frame::Frame;
use super::table::construct;
use super::tree_kernel::AnyKernel;

/// A base kernel, which compares two items.
#[derive(Clone)]
pub(crate) enum Base {
    Tree(Arc<dyn AnyKernel>),
    Spectrum {
        length: usize,
        unit: Unit,
    },
    Vector(VectorKernel),
    /// The product of two examples' base scores.
    Score,
}

impl Base {
    pub(super) fn normalizes_by_default(&self) -> bool {
        matches!(self, Self::Tree(_) | Self::Spectrum { .. })
    }

    /// What compares the items once they are feature vectors.
    pub(super) fn vector_kernel(&self) -> VectorKernel {
        if let Self::Vector(kernel) = self { *kernel } else { VectorKernel::Linear }
    }

    /// Whether a view with this item is an obvious choice for the kernel.
    pub(super) fn suits(&self, item: &Item) -> bool {
        match (self, item) {
            (Self::Vector(_), Item::Vector(vector)) => !vector.is_empty(),
            (Self::Vector(_), Item::Encoded(_)) => true,
            (Self::Tree(_), Item::Tree(_) | Item::Graph(_)) | (Self::Spectrum { .. }, Item::Text(_)) => true,
            _ => false,
        }
    }

    pub(super) fn accepts(&self, item: &Item) -> bool {
        match (self, item) {
            (Self::Vector(_), Item::Text(_)) | (Self::Spectrum { .. }, Item::Tree(_)) => true,
            _ => self.suits(item),
        }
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
    /// The position at which the item in `slot` meets those of other lists, and the sign of its values.
    pub(crate) fn position(self, slot: usize, length: usize) -> Option<(usize, f64)> {
        match self {
            Self::Position => Some((slot, 1.0)),
            Self::All => Some((0, 1.0)),
            Self::Preference if slot < length / 2 => Some((slot, 1.0)),
            Self::Preference => Some((slot - length / 2, -1.0)),
            Self::Slot(only) => (slot + 1 == only).then_some((0, 1.0)),
        }
    }
}

#[derive(Clone)]
pub(crate) struct Term {
    pub(crate) name: String,
    pub(crate) base: Base,
    pub(crate) arguments: Resolved,
    /// Empty until one is chosen.
    pub(crate) view: String,
    pub(crate) lists: Lists,
    /// Whether each item is scaled to length 1, before the items' values are summed.
    pub(crate) normalize: bool,
    /// For the vectors at each position, in a model whose features are large.
    pub(crate) frames: Vec<Frame>,
}

impl Term {
    /// Without arguments and unnormalised.
    pub(crate) fn new(name: &str, base: Base, view: &str) -> Self {
        let (name, view, arguments) = (name.into(), view.into(), Resolved::default());
        Self { name, base, arguments, view, lists: Lists::Position, normalize: false, frames: Vec::new() }
    }

    /// Whether its settings let a Gram matrix have negative eigenvalues.
    pub(crate) fn may_be_indefinite(&self) -> bool {
        match self.base {
            Base::Vector(VectorKernel::Sigmoid { .. }) => true,
            Base::Vector(VectorKernel::Polynomial { scale, offset, .. }) => scale < 0.0 || offset < 0.0,
            _ => self.argument("cutoff") == Some("hard") || self.argument("terminal_factor").is_some(),
        }
    }

    /// Those of its fragments, if it has any.
    pub(crate) fn decays(&self) -> Option<Decays> {
        let Base::Tree(kernel) = &self.base else { return None };
        self.arguments.decays.clone().or_else(|| Some(Decays::uniform(kernel.fragment_space()?.lambda)))
    }

    /// The same term with other `decays`, which it must be able to have.
    pub(crate) fn with_decays(&self, decays: &Decays) -> Result<Self> {
        let mut given = vec![("lambda".to_owned(), decays.common.to_string())];
        given.extend((!decays.is_uniform()).then(|| ("decays".into(), decays.own.to_string())));
        given.extend(self.argument("height").map(|height| ("height".into(), height.into())));
        let mut arguments =
            Arguments::new(&self.name, given, Vec::new(), &|_, _| unreachable!("no such kernel has vectors"));
        let base = construct(&self.name, &mut arguments, &Default::default())?;
        Ok(Self { base, arguments: arguments.finish()?, ..self.clone() })
    }

    /// Whether its words have an encoder's vectors.
    pub(crate) fn is_contextual(&self) -> bool {
        self.argument("contextual") == Some("true")
    }

    pub(super) fn argument(&self, name: &str) -> Option<&str> {
        self.arguments.values.iter().find(|(known, _)| *known == name).map(|(_, value)| value.as_str())
    }

    /// As an expression, for settings that supply the `omitted` arguments and `normalize` or not. Model files
    /// hold it, so the defaults for `normalize` and `lists` are fixed.
    pub(super) fn text(&self, with_view: bool, omitted: &[&str], normalize: bool) -> String {
        let mut arguments = Vec::from_iter(with_view.then(|| quoted(&self.view)));
        let mut add = |name: &str, value: &dyn fmt::Display| arguments.push(format!("{name}={value}"));
        for (name, value) in self.arguments.values.iter().filter(|(name, _)| !omitted.contains(name)) {
            add(name, &quoted(value));
        }
        match self.lists {
            Lists::Position => {}
            Lists::All => add("lists", &"all"),
            Lists::Preference => add("lists", &"preference"),
            Lists::Slot(slot) => add("slot", &slot),
        }
        if self.normalize != (self.base.normalizes_by_default() && normalize) {
            add("normalize", &self.normalize);
        }
        if arguments.is_empty() || matches!(self.base, Base::Score) {
            return self.name.clone();
        }
        format!("{}({})", self.name, arguments.join(", "))
    }
}

pub(crate) fn quoted(text: &str) -> String {
    let is_plain = |character: char| character.is_alphanumeric() || "_-./".contains(character);
    if !text.is_empty() && text.chars().all(is_plain) {
        text.into()
    } else {
        format!("\"{}\"", text.replace('"', "\"\""))
    }
}
