//! The kernels that an expression can name. The parser, the messages and the command's help come from here.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use treewise_core::{Error, Result};

use super::arguments::{Arguments, COUNT, NUMBER, refusal};
use super::features::{Unit, VectorKernel};
use super::term::Base;
use super::tree_kernel::Kernel;
use super::trees::{partial, subset_pair, subtree};

type Constructor = fn(&mut Arguments<'_>) -> Result<Base>;

/// Each kernel's name, its description for the help, whether it takes text, and its constructor.
///
/// Model files hold the name and the arguments that the constructor reads, so those never change.
const KERNELS: &[(&str, &str, bool, Constructor)] = &[
    ("st", "subtrees", false, |arguments| subtree::kernel(arguments).map(tree)),
    ("sst", "subset trees", false, |arguments| subset_pair::kernel(arguments).map(tree)),
    ("sst-leaves", "", false, |arguments| subset_pair::with_leaves(arguments).map(tree)),
    ("pt", "partial trees", false, |arguments| partial::kernel(arguments, false).map(tree)),
    ("spt", "smoothed pt", false, |arguments| partial::kernel(arguments, true).map(tree)),
    ("spectrum", "", true, spectrum),
    ("linear", "", true, |_| Ok(Base::Vector(VectorKernel::Linear))),
    ("poly", "", true, polynomial),
    ("rbf", "", true, gaussian),
    ("sigmoid", "", true, sigmoid),
];

/// The product of two base scores, which reads no view and so is no choice for comparing examples.
pub(super) const BASE_SCORE: &str = "base";

/// The kernels that a program has defined, by name.
pub(super) type Defined = FxHashMap<String, Arc<dyn Fn(&mut Arguments<'_>) -> Result<Base> + Send + Sync>>;

pub(super) fn tree(kernel: impl Kernel + Send + 'static) -> Base {
    Base::Tree(Arc::new(kernel))
}

pub(super) fn is_built_in(name: &str) -> bool {
    name == BASE_SCORE || KERNELS.iter().any(|(known, ..)| *known == name)
}

/// Whether `expression`, which need not be well formed, holds the name of a kernel that takes text.
pub fn may_read_text(expression: &str) -> bool {
    let expression = expression.to_lowercase();
    KERNELS.iter().any(|&(name, _, takes_text, _)| takes_text && expression.contains(name))
}

pub(super) fn construct(name: &str, arguments: &mut Arguments<'_>, defined: &Defined) -> Result<Base> {
    if let Some((.., constructor)) = KERNELS.iter().find(|(known, ..)| *known == name) {
        return constructor(arguments);
    }
    match defined.get(name) {
        Some(constructor) => constructor(arguments),
        None if name == BASE_SCORE => Ok(Base::Score),
        None => {
            let names = KERNELS.iter().map(|(name, ..)| *name).chain(defined.keys().map(String::as_str));
            let names = names.collect::<Vec<_>>().join(", ");
            Err(refusal(format!("{name} is unknown; there are {names} and {BASE_SCORE}")))
        }
    }
}

/// The help of `--kernel`.
pub(super) fn expression_help() -> String {
    let describe = |&(name, description, ..): &(&str, &str, bool, Constructor)| match description {
        "" => name.to_owned(),
        _ => format!("{name} ({description})"),
    };
    let mut kernels: Vec<String> = KERNELS.iter().map(describe).collect();
    let last = kernels.pop().unwrap_or_default();
    let example = "2*sst(grct, lambda=0.3) + linear(bow)";
    let kernels = kernels.join(", ");
    format!("How to compare two examples: {kernels} or {last}; or an expression such as {example:?}")
}

fn spectrum(arguments: &mut Arguments<'_>) -> Result<Base> {
    let (length, unit) = (arguments.value("n", COUNT, 2)?, arguments.value("unit", "", "word".to_owned())?);
    Error::check((1..=100).contains(&length), "n", "from 1 to 100", length)?;
    Error::check(unit == "word" || unit == "character", "unit", "word or character", &unit)?;
    Ok(Base::Spectrum { length, unit: if unit == "word" { Unit::Word } else { Unit::Character } })
}

fn polynomial(arguments: &mut Arguments<'_>) -> Result<Base> {
    let degree = arguments.value("degree", COUNT, 3)?;
    Error::check((1..=100).contains(&degree), "degree", "from 1 to 100", degree)?;
    let (scale, offset) = (arguments.number("scale", 1.0)?, arguments.number("offset", 1.0)?);
    Ok(Base::Vector(VectorKernel::Polynomial { degree, scale, offset }))
}

fn gaussian(arguments: &mut Arguments<'_>) -> Result<Base> {
    let gamma: f64 = arguments.value("gamma", NUMBER, 1.0)?;
    Error::check(gamma.is_finite() && gamma >= 0.0, "gamma", "finite and not negative", gamma)?;
    Ok(Base::Vector(VectorKernel::Gaussian { gamma, damped: false }))
}

/// It has no defaults, since no values make it positive semi-definite.
fn sigmoid(arguments: &mut Arguments<'_>) -> Result<Base> {
    let (scale, offset) = (arguments.optional_number("scale")?, arguments.optional_number("offset")?);
    let missing =
        "sigmoid is indefinite, and needs values that suit the data, as in sigmoid(scale=0.01, offset=-1)";
    let (scale, offset) = scale.zip(offset).ok_or_else(|| refusal(missing))?;
    Ok(Base::Vector(VectorKernel::Sigmoid { scale, offset }))
}
