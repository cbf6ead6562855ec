//! Finding the views of many examples.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::{Example, Item};
use crate::tree::Label;

/// The views in which some example has an item that `fits`, in the order in which they appear.
pub fn view_names<'a>(
    examples: impl IntoIterator<Item = &'a Example>,
    fits: impl Fn(&Item) -> bool,
) -> Vec<Label> {
    let mut names = IndexSet::<Label, FxBuildHasher>::default();
    for view in examples.into_iter().flat_map(|example| &example.views) {
        if !names.contains(&view.name) && view.items.iter().any(&fits) {
            names.insert(view.name);
        }
    }
    names.into_iter().collect()
}

/// Whether a kernel on `view` reads the column `name`: in any letter case, and joined by `+`.
pub fn reads(view: &str, name: &str) -> bool {
    view.split('+').chain([view]).any(|part| part.trim().eq_ignore_ascii_case(name))
}

/// For a model that reads only `view`: if the examples lack it, their only trees get its name. Gives the
/// name that they had.
pub fn adopt_only_trees(examples: &mut [Example], view: &str) -> Option<Label> {
    let [found] = view_names(&*examples, |item| matches!(item, Item::Tree(_)))[..] else { return None };
    if view_names(&*examples, |_| true).iter().any(|name| reads(view, name.as_str())) {
        return None;
    }
    let views = examples.iter_mut().flat_map(|example| &mut example.views);
    views.filter(|trees| trees.name == found).for_each(|trees| trees.name = Label::new(view));
    Some(found)
}

pub fn listed(names: &[Label]) -> String {
    if names.is_empty() {
        return "none".into();
    }
    names.iter().map(|name| name.as_str()).collect::<Vec<_>>().join(", ")
}
