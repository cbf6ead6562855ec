//! Keeping the labels from the learner where they also stand in the trees, as in a sentiment treebank.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use treewise_core::example::{Example, Item, parse_number, view_names};
use treewise_core::tree::{Label, is_wrapper};

/// What a hidden label becomes.
const MASK: &str = "X";
/// With fewer examples, the roots may tell their labels by chance.
const MIN_EXAMPLES: usize = 20;

/// The node labels to hide. A phrase's sentiment gives away its sentence's, so they are hidden below the root too.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Leak {
    views: Vec<String>,
    /// Those of the roots. If one is a number, all numbers are hidden.
    labels: BTreeSet<String>,
}

impl Leak {
    pub(super) fn in_examples(examples: &[Example]) -> Option<Self> {
        let (mut views, mut labels) = (Vec::new(), BTreeSet::new());
        for view in view_names(examples, |item| root_of(item).is_some()) {
            let items = |example| Example::view(example, view.as_str()).unwrap_or_default();
            for slot in 0..items(&examples[0]).len().max(1) {
                let pair = |example| {
                    Some((root_of(items(example).get(slot)?)?, Example::required_label(example).ok()?))
                };
                if let Some(roots) = telling_roots(&Vec::from_iter(examples.iter().filter_map(pair))) {
                    views.extend((views.last() != Some(&view)).then_some(view));
                    labels.extend(roots.into_iter().map(str::to_owned));
                }
            }
        }
        (!views.is_empty()).then(|| Self { views: views.iter().map(Label::to_string).collect(), labels })
    }

    pub(super) fn note(&self) -> String {
        let views = self.views.join(", ");
        format!("the labels also stand in the trees of {views}, so the model sees {MASK} in their place")
    }

    pub(super) fn hide(&self, examples: &mut [Example]) {
        let has_numbers = self.labels.iter().any(|label| parse_number(label).is_some());
        let mask = Label::new(MASK);
        let masked = |label: Label, is_word: bool| {
            let tells = self.labels.contains(label.as_str())
                || (has_numbers && parse_number(label.as_str()).is_some());
            if tells && !is_word { mask } else { label }
        };
        let views = examples.iter_mut().flat_map(|example| &mut example.views);
        let views =
            views.filter(|view| self.views.iter().any(|name| name.eq_ignore_ascii_case(view.name.as_str())));
        for item in views.flat_map(|view| &mut view.items) {
            match item {
                Item::Tree(tree) => {
                    let labels =
                        tree.nodes().map(|node| masked(node.label(), node.is_leaf() && node.index() > 0));
                    *tree = tree.relabelled(&Vec::from_iter(labels));
                }
                Item::Graph(nodes) => nodes
                    .iter_mut()
                    .for_each(|node| node.label = masked(node.label, node.children.is_empty())),
                _ => {}
            }
        }
    }
}

/// The label of the root, or of the only phrase in a wrapper.
fn root_of(item: &Item) -> Option<&'static str> {
    match item {
        Item::Tree(tree) => {
            let root = tree.root();
            let wraps = is_wrapper(root.label().as_str()) && root.children().count() == 1;
            let phrase = root.children().next().filter(|child| wraps && !child.is_leaf());
            Some(phrase.unwrap_or(root).label().as_str())
        }
        Item::Graph(nodes) => Some(nodes.last()?.label.as_str()),
        _ => None,
    }
}

/// The labels of the roots, if nine in ten equal their example's label; or if they are numbers that the labels
/// were made from, as `negative` is from 0 and 1.
fn telling_roots<'a>(pairs: &[(&'a str, &str)]) -> Option<BTreeSet<&'a str>> {
    let is_same = |(root, label): &&(&str, &str)| {
        root == label || parse_number(root).is_some_and(|number| parse_number(label) == Some(number))
    };
    let same: BTreeSet<&str> = pairs.iter().filter(is_same).map(|&(root, _)| root).collect();
    if same.len() > 1 && 10 * pairs.iter().filter(is_same).count() >= 9 * pairs.len() {
        return Some(same);
    }
    let mut labels = FxHashMap::default();
    let decides = pairs
        .iter()
        .all(|&(root, label)| parse_number(root).is_some() && *labels.entry(root).or_insert(label) == label);
    let is_no_chance = pairs.len() >= MIN_EXAMPLES && (2..=pairs.len() / 4).contains(&labels.len());
    (decides && is_no_chance).then(|| labels.into_keys().collect())
}
