//! Which of a file's columns are not views, but the label, the query, the id or the base score.

use serde::{Deserialize, Serialize};

use crate::example::{Example, Item, Marking, parse_number, view_names};
use crate::format::malformed::Parsed;
use crate::format::table::{ID_NAMES, LABEL_NAMES, QUERY_NAMES, normalized};
use crate::tree::Label;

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
}

/// The columns of one file. They are chosen for the file, so that no other fills in for an empty cell.
pub(super) struct Roles<'a> {
    asked: &'a Columns,
    label: Option<Label>,
    query: Option<Label>,
    id: Option<Label>,
    base_score: Option<Label>,
    /// The base score is this feature of a vector, in which it is left out when it is 0.
    base_feature: Option<Label>,
    lacks_label: bool,
}

impl Columns {
    /// With `label_is_settled`, the file's reader has already seen to a label that was asked for.
    pub(super) fn resolve(
        &self,
        examples: &[Parsed<Example>],
        label_is_settled: bool,
        file: &str,
        notes: &mut Vec<String>,
    ) -> Roles<'_> {
        let examples = || examples.iter().flatten();
        let texts = view_names(examples(), |item| matches!(item, Item::Text(_)));
        let named = |names: &[Label], name: &str| {
            names.iter().copied().find(|column| normalized(column.as_str()) == normalized(name))
        };
        let find = |given: &Option<String>, standard: &[&str]| match given {
            Some(name) => named(&texts, name),
            None => standard.iter().find_map(|name| named(&texts, name)),
        };
        let label = find(&self.label, LABEL_NAMES);
        let absent_label = self.label.as_ref().filter(|_| label.is_none() && !label_is_settled);
        notes.extend(absent_label.map(|name| format!("{file}: has no column {name:?} for the label")));
        let base_score =
            self.base_score.as_ref().and_then(|name| named(&view_names(examples(), |_| true), name));
        let has_feature = |name: &Label| {
            let mut items = examples().flat_map(|example| &example.views).flat_map(|view| &view.items);
            items.any(|item| matches!(item, Item::Vector(vector) if vector.iter().any(|feature| feature.0 == *name)))
        };
        let base_feature = self.base_score.as_deref().filter(|_| base_score.is_none()).map(Label::new);
        let (base_feature, lacks_label) = (base_feature.filter(has_feature), absent_label.is_some());
        let (query, id) = (find(&self.query, QUERY_NAMES), find(&self.id, ID_NAMES));
        Roles { asked: self, label, query, id, base_score, base_feature, lacks_label }
    }
}

impl Roles<'_> {
    pub(super) fn assign(&self, mut example: Example) -> Parsed<Example> {
        example.label = take(&mut example, self.label).or(example.label).filter(|_| !self.lacks_label);
        let (query, id) = (take(&mut example, self.query), take(&mut example, self.id));
        let score = take(&mut example, self.base_score)
            .or_else(|| Some(take_feature(&mut example, self.base_feature?)));
        let Columns { query: asked_query, id: asked_id, base_score: asked_score, marking, .. } = self.asked;
        for (what, found, asked) in
            [("query", &query, asked_query), ("id", &id, asked_id), ("base score", &score, asked_score)]
        {
            // `qid` is also what SVM-Light-TK's own queries are called.
            let asked = asked.as_ref().filter(|name| *name != "qid" || example.query.is_none());
            if let (None, Some(name)) = (found, asked) {
                return Err(example.lacks(&format!("{what} in {name:?}")));
            }
        }
        let number = |text: String| {
            parse_number(&text)
                .ok_or_else(|| example.fault(format!("the base score {text:?} is not a finite number")))
        };
        example.base_score = score.map(number).transpose()?;
        (example.query, example.id) = (query.or(example.query), id.or(example.id));
        marking.as_ref().map_or(Ok(()), |marking| marking.apply(&mut example)).map(|()| example)
    }
}

/// Removes the view `name`, if it is a single text or number.
fn take(example: &mut Example, name: Option<Label>) -> Option<String> {
    let position = example.views.iter().position(|view| Some(view.name) == name)?;
    let text = match &example.views[position].items[..] {
        [Item::Text(text)] => text.clone(),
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
