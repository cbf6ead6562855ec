//! Why a model scores as it does, as data and as pictures.

use serde::Serialize;
use treewise_core::draw::{Drawing, Mark, Tone, shortened};
use treewise_core::example::Example;
use treewise_core::tree::Tree;
use treewise_core::{Error, Progress, Result};

use super::Fragment;

/// The characters of a fragment that its caption shows; the tree shows all of it.
const MAX_CAPTION_LENGTH: usize = 100;

/// What weighs in one of a model's scores, or in one prediction.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Explanation {
    /// The class that a positive contribution speaks for.
    pub class: Option<String>,
    /// Of a prediction: the bias plus the parts' contributions.
    pub score: Option<f64>,
    /// What the score is before any kernel counts.
    pub bias: f64,
    /// Each summand of the kernel.
    pub parts: Vec<Part>,
    /// The heaviest fragments of the summands whose kernel has any, as `st`, `sst` and `sst-leaves` do.
    pub fragments: Vec<Fragment>,
    /// The names of the tree kernels that have none to list, such as `pt`.
    #[serde(skip)]
    pub without_fragments: Vec<String>,
    /// False if the search for them reached its limit of work, and may have missed heavier ones.
    pub complete: bool,
    /// The training examples that weigh most.
    pub support: Vec<Support>,
}

/// A summand of the kernel.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Part {
    pub kernel: String,
    /// In a prediction, what it adds to the score; in a model, the squared length of its weights.
    pub contribution: f64,
    /// The contribution's size, as a percentage of all parts'.
    pub share: f64,
}

impl Part {
    pub(super) fn all(kernels: impl Iterator<Item = String>, contributions: &[f64]) -> Vec<Self> {
        let total = contributions.iter().map(|part| part.abs()).sum::<f64>().max(f64::MIN_POSITIVE);
        let part = |(kernel, &contribution): (String, &f64)| Self {
            kernel,
            contribution,
            share: 100.0 * (contribution.abs() / total),
        };
        kernels.zip(contributions).map(part).collect()
    }
}

/// A training example that a model weighs.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Support {
    /// The file and line that it was read from.
    pub place: String,
    pub id: Option<String>,
    pub label: Option<String>,
    /// In a prediction, what it adds to the score; in a model, its coefficient.
    pub contribution: f64,
}

/// What to explain: the predictions for `examples`, or without them the model's score for each class.
pub struct Request<'a> {
    pub(super) classes: &'a [String],
    pub(super) examples: Option<&'a [&'a Example]>,
    pub(super) top: usize,
    pub(super) progress: &'a Progress,
}

pub(super) fn unexplainable(cause: &str) -> Error {
    Error::Data(format!("this model cannot be explained: {cause}"))
}

impl Explanation {
    /// Says which tree kernels have no fragments to list, if any.
    #[doc(hidden)]
    pub fn note(&self) -> Option<String> {
        let names = self.without_fragments.join(" and ");
        (!names.is_empty())
            .then(|| format!("the fragments of {names} cannot be listed, so none of them are shown"))
    }

    /// Of a prediction: each tree of the example that holds any of the fragments, with every
    /// occurrence marked. Of a model: each fragment alone. Blue speaks for the class, orange against.
    pub fn drawings(&self) -> Result<Vec<Drawing>> {
        if self.score.is_none() {
            return self.fragments.iter().map(|fragment| self.alone(fragment)).collect();
        }
        let mut marked: Vec<(String, &Tree, Vec<Mark>)> = Vec::new();
        for found in &self.fragments {
            let (heading, text) = (self.heading(found), found.fragment.to_string());
            let caption = format!("{:+.4} {}", found.contribution, shortened(&text, MAX_CAPTION_LENGTH));
            for (index, tree) in found.hosts.iter().enumerate() {
                let mark = Mark::of_fragment(tree, &found.fragment, found.reaches_leaves, tone(found));
                if mark.is_empty() || found.hosts[..index].contains(tree) {
                    continue;
                }
                let mark = mark.with_caption(&caption);
                match marked.iter_mut().find(|known| known.0 == heading && known.1 == tree) {
                    Some((.., marks)) => marks.push(mark),
                    None => marked.push((heading.clone(), tree, vec![mark])),
                }
            }
        }
        let draw = |(heading, tree, marks): (String, &Tree, Vec<Mark>)| {
            marks.into_iter().try_fold(Drawing::new(tree).with_heading(heading), Drawing::with_mark)
        };
        marked.into_iter().map(draw).collect()
    }

    fn alone(&self, found: &Fragment) -> Result<Drawing> {
        Drawing::new(&found.fragment)
            .with_heading(format!("{}: {:+.4}", self.heading(found), found.contribution))
            .with_mark(Mark::new(0..found.fragment.node_count(), tone(found)))
    }

    fn heading(&self, found: &Fragment) -> String {
        let parts = [
            self.class.as_ref().map(|class| format!("class {class}")),
            self.score.map(|score| format!("score {score:.4}")),
            Some(format!("view {}", found.view)),
            (found.slot > 1).then(|| format!("tree {}", found.slot)),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
    }
}

fn tone(fragment: &Fragment) -> Tone {
    if fragment.contribution < 0.0 { Tone::Negative } else { Tone::Positive }
}
