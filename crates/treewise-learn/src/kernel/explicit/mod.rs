//! A kernel as sparse features, whose inner product is the kernel on fragments of a bounded size.

mod fragments;

use fragments::hash_label;
use serde::{Deserialize, Serialize};
use treewise_core::example::Example;
use treewise_core::tree::{Label, Tree, TreeBuilder};
use treewise_core::{Error, Result};
use treewise_nn::hashing::hash;

use super::items::Content;
use super::{Base, CompositeKernel, Formula, FragmentSpace, Lists, OVERFLOW, Term, VectorKernel};

/// From examples to features.
#[derive(Clone, Debug)]
pub struct FeatureMap {
    pub(crate) kernel: CompositeKernel,
    pub(crate) size: usize,
}

/// A feature of one example.
#[derive(Clone, Copy, Debug)]
pub struct Feature {
    /// A hash of what it is, which is the same in every run and release.
    pub key: u64,
    /// Its weighted count, over the example's length if the kernel is normalised.
    pub value: f64,
    /// The value of one occurrence, before that.
    pub(crate) unit: f32,
    pub(crate) term: u32,
    /// The item of the term in which it was found, and its place among the fragments or entries of that.
    item: u32,
    place: u32,
}

/// What a feature is. That of a vector or a spectrum is a tree of one node.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Named {
    pub(crate) fragment: Tree,
    pub(crate) view: String,
    pub(crate) slot: usize,
    pub(crate) reaches_leaves: bool,
    #[serde(skip)]
    pub(crate) host: Option<Tree>,
}

fn space_of(term: &Term) -> Option<FragmentSpace> {
    if let Base::Tree(kernel) = &term.base { kernel.fragment_space() } else { None }
}

/// The weight and the other factor, if there is just one.
fn weighted(factors: &[Formula]) -> Option<(f64, &Formula)> {
    let constant =
        |factor: &Formula| if let Formula::Constant(weight) = factor { Some(*weight) } else { None };
    let mut others = factors.iter().filter(|factor| constant(factor).is_none());
    others
        .next()
        .filter(|_| others.next().is_none())
        .map(|other| (factors.iter().filter_map(constant).product(), other))
}

/// Sums the values of equal keys, from `first` on.
fn merge(features: &mut Vec<Feature>, first: usize) {
    features[first..].sort_unstable_by_key(|feature| feature.key);
    let mut end = first;
    for next in first..features.len() {
        if end > first && features[end - 1].key == features[next].key {
            features[end - 1].value += features[next].value;
        } else {
            (features[end], end) = (features[next], end + 1);
        }
    }
    features.truncate(end);
}

fn normalize(features: &mut [Feature]) {
    let length = features.iter().map(|feature| feature.value.powi(2)).sum::<f64>().sqrt();
    // NaN, so that an overflow does not turn the values into quiet zeros.
    let factor = if length.is_infinite() {
        f64::NAN
    } else if length > 0.0 {
        length.recip()
    } else {
        1.0
    };
    features.iter_mut().for_each(|feature| feature.value *= factor);
}

impl FeatureMap {
    /// The most productions in a fragment, by default and at all.
    pub const DEFAULT_SIZE: usize = 3;
    #[doc(hidden)]
    pub const MAX_SIZE: usize = 8;

    /// An error if a part of the `kernel` has no such features. A fragment has at most `size` productions.
    pub fn new(kernel: CompositeKernel, size: usize) -> Result<Self> {
        Error::check((1..=Self::MAX_SIZE).contains(&size), "fragment_size", "from 1 to 8", size)?;
        let map = Self { kernel, size };
        let Some(part) = map.implicit_part(&map.kernel.formula) else { return Ok(map) };
        Err(Error::Data(format!(
            "{} has no explicit features; the linear learner takes st, sst, sst-leaves, spectrum, linear and base, with sums, \
             weights and norm(…), and the SVM takes any kernel",
            map.kernel.text_of(part)
        )))
    }

    fn implicit_part<'a>(&self, formula: &'a Formula) -> Option<&'a Formula> {
        match formula {
            Formula::Term(number) => match &self.kernel.terms[*number].base {
                Base::Tree(kernel) => kernel.fragment_space().is_none().then_some(formula),
                base => (base.vector_kernel() != VectorKernel::Linear).then_some(formula),
            },
            Formula::Sum(parts) => parts.iter().find_map(|part| self.implicit_part(part)),
            Formula::Normalized(inner, _) => self.implicit_part(inner),
            Formula::Product(factors) => {
                weighted(factors).map_or(Some(formula), |(_, inner)| self.implicit_part(inner))
            }
            Formula::Constant(_) | Formula::Power(..) => Some(formula),
        }
    }

    /// Those that `example` has, each once.
    pub fn features(&self, example: &Example) -> Result<Vec<Feature>> {
        let mut features = Vec::new();
        self.add(&self.kernel.formula, example, &mut features)?;
        let is_finite = features.iter().all(|feature| feature.value.abs() < 1e30);
        if is_finite { Ok(features) } else { Err(example.fault(OVERFLOW.to_string()).into()) }
    }

    fn add(&self, formula: &Formula, example: &Example, features: &mut Vec<Feature>) -> Result<()> {
        let first = features.len();
        match formula {
            Formula::Term(number) => self.add_term(*number, example, features)?,
            Formula::Sum(parts) => parts.iter().try_for_each(|part| self.add(part, example, features))?,
            Formula::Normalized(inner, _) => {
                self.add(inner, example, features).map(|()| normalize(&mut features[first..]))?
            }
            Formula::Product(factors) if let Some((weight, inner)) = weighted(factors) => {
                self.add(inner, example, features)?;
                for feature in &mut features[first..] {
                    (feature.value, feature.unit) =
                        (feature.value * weight.sqrt(), feature.unit * weight.sqrt() as f32);
                }
            }
            _ => unreachable!("a map has no other parts"),
        }
        Ok(())
    }

    fn add_term(&self, number: usize, example: &Example, features: &mut Vec<Feature>) -> Result<()> {
        let (term, first_of_term) = (&self.kernel.terms[number], features.len());
        let contents = term.contents(example)?;
        for ((position, sign, content), item) in contents.iter().zip(0..) {
            let first = features.len();
            let feature = |key: u64, count: f64, unit: f64, place: u32| Feature {
                key: hash([number as u64, *position as u64, key]),
                value: sign * count * unit,
                unit: unit as f32,
                term: number as u32,
                item,
                place,
            };
            match (content, space_of(term).zip(term.decays())) {
                (Content::Tree(tree), Some((space, decays))) => {
                    let all =
                        fragments::list(tree, space, self.size).map_err(|error| error.at(&example.place))?;
                    let units = all.iter().zip(fragments::units(tree, space, &decays, &all));
                    features.extend(
                        units.zip(0..).map(|((own, unit), place)| feature(own.key, 1.0, unit, place)),
                    );
                    merge(features, first);
                }
                (Content::Features(vector), _) => features.extend(
                    vector
                        .iter()
                        .zip(0..)
                        .map(|(&(name, value), place)| feature(hash_label(name), value, 1.0, place)),
                ),
                _ => unreachable!("a map has no other kernels"),
            }
            if term.normalize {
                normalize(&mut features[first..]);
            }
        }
        if contents.len() > 1 {
            merge(features, first_of_term);
        }
        Ok(())
    }

    /// What some `features` of `example` are.
    pub(crate) fn describe(&self, example: &Example, features: &[Feature]) -> Result<Vec<Named>> {
        let mut named = Vec::new();
        for own in features.chunk_by(|first, second| (first.term, first.item) == (second.term, second.item)) {
            let term = &self.kernel.terms[own[0].term as usize];
            let (position, _, content) = term.contents(example)?.swap_remove(own[0].item as usize);
            let slot = if let Lists::Slot(slot) = term.lists { slot } else { position + 1 };
            let name = |fragment: Tree, host: Option<&Tree>| Named {
                reaches_leaves: fragment.node_count() == 1
                    || space_of(term).is_some_and(|space| space.complete_only),
                fragment,
                view: term.view.clone(),
                slot,
                host: host.cloned(),
            };
            match (&content, space_of(term)) {
                (Content::Tree(tree), Some(space)) => {
                    let all = fragments::list(tree, space, self.size)?;
                    named.extend(own.iter().map(|feature| {
                        name(fragments::tree_of(tree, space, &all, feature.place), Some(tree))
                    }));
                }
                (Content::Features(vector), _) => {
                    let label = |feature: &Feature| {
                        Label::new(&vector[feature.place as usize].0.as_str().replace('\0', " "))
                    };
                    named.extend(
                        own.iter().map(|feature| name(TreeBuilder::new(label(feature)).finish(), None)),
                    );
                }
                _ => unreachable!("a map has no other kernels"),
            }
        }
        Ok(named)
    }

    /// The names of some `features` of `example`. Under a kernel of several parts, a name starts with its part.
    pub fn names(&self, example: &Example, features: &[Feature]) -> Result<Vec<String>> {
        let name = |(Named { fragment, slot, host, .. }, feature): (Named, &Feature)| {
            let part = (self.kernel.terms.len() > 1)
                .then(|| self.kernel.text_of(&Formula::Term(feature.term as usize)));
            let own = if host.is_some() { fragment.to_string() } else { fragment.root().label().to_string() };
            Vec::from_iter(
                [part, (slot > 1).then(|| format!("item {slot}")), Some(own)].into_iter().flatten(),
            )
            .join(": ")
        };
        Ok(self.describe(example, features)?.into_iter().zip(features).map(name).collect())
    }
}
