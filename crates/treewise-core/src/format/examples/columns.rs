//! Which of a file's columns are not views, but the label, the query, the id or the base score.

use serde::{Deserialize, Serialize};

use super::label::{has_numbers, listed_labels, rival_labels};
use crate::example::{Example, Item, Marking, parse_number, view_names};
use crate::format::malformed::Parsed;
use crate::format::table::{ID_NAMES, LABEL_NAMES, QUERY_NAMES, is_missing, normalized};
use crate::tree::Label;
use crate::{Fault, choices, parallel};

choices! {
    /// Where the labels are, if they are in no column.
    pub enum LabelFrom {
        /// The label of each tree's root.
        Root = "root",
        /// That, and training also learns the label of every phrase.
        Nodes = "nodes",
        /// The name of the folder.
        Folder = "folder",
    }
}

/// Which views hold sentences that a model takes as trees, and which English parser makes those.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Parsing {
    /// The names of those views.
    pub views: Vec<String>,
    /// Whether it is the accurate parser, in place of the built-in one.
    pub accurate: bool,
}

/// How a file's named fields become an example. Without a name, a part is found by its standard ones.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Columns {
    /// The label's column. In a KeLP file: the name of a number, or a class to tell from the rest.
    pub label: Option<String>,
    /// The query's column.
    pub query: Option<String>,
    /// The id's column.
    pub id: Option<String>,
    /// The base score's column, which has no standard name.
    pub base_score: Option<String>,
    /// Relational marking, which is applied to each example as it is read.
    pub marking: Option<Marking>,
    /// In place of a column for the label.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub label_from: Option<LabelFrom>,
    /// A label that stands for none. Training leaves such examples out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ignore_label: Option<String>,
    /// Whether each tree is [cleaned](crate::tree::Tree::cleaned).
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub clean: bool,
    /// Reading leaves such text as it is, and does not mark it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub parsing: Option<Parsing>,
    /// The column of the groups, or `file` or `none`. With labels from folders it is `file` by default.
    #[serde(skip)]
    pub group: Option<String>,
    /// The column of the weights.
    #[serde(skip)]
    pub weight: Option<String>,
    /// Whether a model has been trained, so that the label is the column that training found by its name.
    #[doc(hidden)]
    #[serde(skip)]
    pub is_for_model: bool,
    /// The only view of a model that takes sentences. Text without a name belongs to it.
    #[doc(hidden)]
    #[serde(skip)]
    pub sentences: Option<String>,
    /// Whether nothing is ranked, so that it does not matter if two files share a query.
    #[doc(hidden)]
    #[serde(skip)]
    pub is_unranked: bool,
    /// Whether KeLP's unnamed views are called by their kinds, such as `DV`, as in the models of 0.1.0.
    #[doc(hidden)]
    #[serde(skip)]
    pub names_views_by_kind: bool,
}

impl Columns {
    pub(super) fn label_among(&self, names: &[Label]) -> Option<Label> {
        find(names, self.label.as_deref(), LABEL_NAMES)
    }

    pub(super) fn query_among(&self, names: &[Label]) -> Option<Label> {
        find(names, self.query.as_deref(), QUERY_NAMES)
    }

    pub(super) fn id_among(&self, names: &[Label]) -> Option<Label> {
        find(names, self.id.as_deref(), ID_NAMES)
    }

    pub(super) fn group_column(&self) -> Option<&str> {
        self.group.as_deref().filter(|name| !matches!(*name, "file" | "none"))
    }

    /// Marks the example's trees, unless they are yet to be parsed.
    #[doc(hidden)]
    pub fn mark(&self, example: &mut Example) -> Result<(), Fault> {
        let marking = self
            .marking
            .as_ref()
            .filter(|marking| self.parsing.is_none() || !marking.awaits_parsing(example));
        marking.map_or(Ok(()), |marking| marking.apply(example))
    }

    /// Takes the label, the query, the id and the base score out of the views. The columns are chosen for the
    /// whole file, so that no other fills in for an empty cell. KeLP's reader has already seen to the label.
    /// If the label is in doubt, it is not taken, and the fault says why.
    pub(super) fn assign(
        &self,
        parsed: Vec<Parsed<Example>>,
        is_kelp: bool,
        file: &str,
        notes: &mut Vec<String>,
    ) -> (Vec<Parsed<Example>>, Option<Fault>) {
        let examples = || parsed.iter().flatten();
        let mut texts = view_names(examples(), |item| matches!(item, Item::Text(_)));
        let (label, query, id) = (self.label_among(&texts), self.query_among(&texts), self.id_among(&texts));
        let absent_label = self.label.as_ref().filter(|_| label.is_none() && !is_kelp);
        notes.extend(absent_label.map(|name| format!("{file}: has no column {name:?} for the label")));
        let score = self.base_score.as_ref().and_then(|name| named(&view_names(examples(), |_| true), name));
        // The base score may instead be a feature of a vector, in which it is left out when it is 0.
        let feature = self.base_score.as_deref().filter(|_| score.is_none()).map(Label::new).filter(|name| {
            let mut items = examples().flat_map(|example| &example.views).flat_map(|view| &view.items);
            items
                .any(|item| matches!(item, Item::Vector(vector) if vector.iter().any(|pair| pair.0 == *name)))
        });
        let [group, weight] = [self.group_column(), self.weight.as_deref()]
            .map(|name| name.and_then(|name| named(&view_names(examples(), |_| true), name)));
        let label = label.filter(|_| self.label_from.is_none());
        texts.retain(|&name| ![query, id, score, group, weight].contains(&Some(name)));
        let doubt = label.and_then(|label| {
            let is_guess = self.label.is_none() && !self.is_for_model && !is_kelp;
            listed_labels(&parsed, label)
                .or_else(|| is_guess.then(|| rival_labels(&parsed, label, &texts))?)
        });
        let label = label.filter(|_| doubt.is_none());
        let has_numbers = label.is_some_and(|label| has_numbers(&parsed, label));
        let assigned = parallel::map(parsed, |example| {
            let mut example = example?;
            let found = take(&mut example, label).filter(|label| !(has_numbers && is_missing(label)));
            example.label = found.or(example.label).filter(|_| absent_label.is_none());
            self.take_group_and_weight(&mut example, [group, weight], [query, id].contains(&group))?;
            let (query, id) = (take(&mut example, query), take(&mut example, id));
            let score = take(&mut example, score).or_else(|| Some(take_feature(&mut example, feature?)));
            let parts = [("query", &query), ("id", &id), ("base score", &score)];
            for ((what, found), asked) in parts.into_iter().zip([&self.query, &self.id, &self.base_score]) {
                // `qid` is also what SVM-Light-TK's own queries are called.
                let asked = asked.as_ref().filter(|name| *name != "qid" || example.query.is_none());
                if let (None, Some(name)) = (found, asked) {
                    return Err(example.lacks(&format!("{what} in {name:?}")));
                }
            }
            let refuse = |text| example.fault(format!("the base score {text:?} is not a finite number"));
            example.base_score =
                score.map(|text| parse_number(&text).ok_or_else(|| refuse(text))).transpose()?;
            (example.query, example.id) = (query.or(example.query), id.or(example.id));
            example.views.shrink_to_fit();
            example.views.iter_mut().for_each(|view| view.items.shrink_to_fit());
            self.mark(&mut example).map(|()| example)
        });
        (assigned, doubt)
    }

    /// The group's column stays if it `is_shared` with the query or the id.
    fn take_group_and_weight(
        &self,
        example: &mut Example,
        [group, weight]: [Option<Label>; 2],
        is_shared: bool,
    ) -> Result<(), Fault> {
        if let Some(name) = self.group_column() {
            let found = if is_shared { take(&mut example.clone(), group) } else { take(example, group) };
            example.group = Some(found.ok_or_else(|| example.lacks(&format!("group in {name:?}")))?.into());
        }
        if let Some(name) = &self.weight {
            let text = take(example, weight).ok_or_else(|| example.lacks(&format!("weight in {name:?}")))?;
            let number = parse_number(&text).filter(|number| *number >= 0.0);
            example.weight =
                number.ok_or_else(|| example.fault(format!("the weight {text:?} is no number from 0")))?;
        }
        Ok(())
    }
}

/// The column with the `given` name, or else with the first of the `standard` ones.
fn find(names: &[Label], given: Option<&str>, standard: &[&str]) -> Option<Label> {
    match given {
        Some(name) => named(names, name),
        None => standard.iter().find_map(|name| named(names, name)),
    }
}

fn named(names: &[Label], name: &str) -> Option<Label> {
    let name = normalized(name);
    names.iter().copied().find(|column| normalized(column.as_str()) == name)
}

/// Removes the view `name`, if it is a single text or number.
fn take(example: &mut Example, name: Option<Label>) -> Option<String> {
    let position = example.views.iter().position(|view| Some(view.name) == name)?;
    let text = match &example.views[position].items[..] {
        [Item::Text(text)] => text.clone(),
        _ if example.views[position].length > Some(1) => return None,
        [Item::Vector(vector)] if vector.is_empty() => "0".into(),
        [Item::Vector(vector)] if vector.len() == 1 => vector[0].1.to_string(),
        _ => return None,
    };
    example.views.remove(position);
    Some(text).filter(|text| !text.is_empty())
}

fn take_feature(example: &mut Example, name: Label) -> String {
    let value = example.views.iter_mut().flat_map(|view| &mut view.items).find_map(|item| {
        let Item::Vector(vector) = item else { return None };
        Some(vector.remove(vector.iter().position(|feature| feature.0 == name)?).1)
    });
    value.unwrap_or(0.0).to_string()
}
