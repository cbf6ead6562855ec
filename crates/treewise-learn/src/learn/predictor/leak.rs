//! Keeping the labels from the learner where they also stand in the trees, as in a sentiment treebank.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use treewise_core::example::{Example, Item, parse_number, top_phrase, view_names};
use treewise_core::format::LabelFrom;
use treewise_core::tree::Label;

use super::phrases::labelled_tree;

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
    /// The view from which the user has taken the labels, and whether all its phrases have one or only its roots.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    source: Option<(String, bool)>,
}

impl Leak {
    pub(super) fn in_examples(examples: &[Example], label_from: Option<LabelFrom>) -> Option<Self> {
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
        let mut leak = Self { views: views.iter().map(Label::to_string).collect(), labels, source: None };
        if let Some((view, _)) = labelled_tree(&examples[0])
            .filter(|_| matches!(label_from, Some(LabelFrom::Root | LabelFrom::Nodes)))
        {
            let phrases = examples
                .iter()
                .filter_map(labelled_tree)
                .flat_map(|(_, tree)| tree.nodes())
                .filter(|node| !node.is_leaf());
            let labels = FxHashSet::from_iter(phrases.map(|node| node.label()));
            let is_whole = label_from == Some(LabelFrom::Nodes) || labels.into_iter().all(leak.teller());
            leak.source = Some((examples[0].views[view].name.to_string(), is_whole));
        }
        (!leak.views.is_empty() || leak.source.is_some()).then_some(leak)
    }

    /// Unless its user has said where the labels are.
    pub(super) fn note(&self) -> Option<String> {
        let views = self.views.join(", ");
        self.source.is_none().then(|| {
            format!("the labels also stand in the trees of {views}, so the model sees {MASK} in their place")
        })
    }

    fn teller(&self) -> impl Fn(Label) -> bool {
        let has_numbers = self.labels.iter().any(|label| parse_number(label).is_some());
        move |label| {
            self.labels.contains(label.as_str()) || (has_numbers && parse_number(label.as_str()).is_some())
        }
    }

    pub(super) fn hide(&self, examples: &mut [Example]) {
        let (mask, tells) = (Label::new(MASK), self.teller());
        let masked = |label: Label, is_word: bool| if !is_word && tells(label) { mask } else { label };
        if let Some((name, is_whole)) = &self.source {
            let views = examples
                .iter_mut()
                .filter_map(|example| example.position_of(name).map(|view| &mut example.views[view]));
            for item in views.flat_map(|view| &mut view.items) {
                let Item::Tree(tree) = item else { continue };
                let root = top_phrase(tree).index();
                let labels = tree.nodes().map(|node| {
                    if node.index() == root || (*is_whole && !node.is_leaf()) { mask } else { node.label() }
                });
                *tree = tree.relabelled(&Vec::from_iter(labels));
            }
        }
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
        Item::Tree(tree) => Some(top_phrase(tree).label().as_str()),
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
