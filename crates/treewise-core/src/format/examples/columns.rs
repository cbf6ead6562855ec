//! Which of a file's columns are not views, but the label, the query, the id or the base score.

use serde::{Deserialize, Serialize};

use crate::example::{Example, Item, Marking, parse_number, view_names};
use crate::format::malformed::Parsed;
use crate::format::table::{ID_NAMES, LABEL_NAMES, QUERY_NAMES, normalized};
use crate::parallel;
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

impl Columns {
    /// Takes the label, the query, the id and the base score out of the views. The columns are chosen for the
    /// whole file, so that no other fills in for an empty cell. KeLP's reader has already seen to the label.
    pub(super) fn assign(
        &self,
        parsed: Vec<Parsed<Example>>,
        is_kelp: bool,
        file: &str,
        notes: &mut Vec<String>,
    ) -> Vec<Parsed<Example>> {
        let examples = || parsed.iter().flatten();
        let texts = view_names(examples(), |item| matches!(item, Item::Text(_)));
        let named = |names: &[Label], name: &str| {
            names.iter().copied().find(|column| normalized(column.as_str()) == normalized(name))
        };
        let find = |given: &Option<String>, standard: &[&str]| match given {
            Some(name) => named(&texts, name),
            None => standard.iter().find_map(|name| named(&texts, name)),
        };
        let label = find(&self.label, LABEL_NAMES);
        let (query, id) = (find(&self.query, QUERY_NAMES), find(&self.id, ID_NAMES));
        let absent_label = self.label.as_ref().filter(|_| label.is_none() && !is_kelp);
        notes.extend(absent_label.map(|name| format!("{file}: has no column {name:?} for the label")));
        let score = self.base_score.as_ref().and_then(|name| named(&view_names(examples(), |_| true), name));
        // The base score may instead be a feature of a vector, in which it is left out when it is 0.
        let feature = self.base_score.as_deref().filter(|_| score.is_none()).map(Label::new).filter(|name| {
            let mut items = examples().flat_map(|example| &example.views).flat_map(|view| &view.items);
            items
                .any(|item| matches!(item, Item::Vector(vector) if vector.iter().any(|pair| pair.0 == *name)))
        });
        parallel::map(parsed, |example| {
            let mut example = example?;
            example.label = take(&mut example, label).or(example.label).filter(|_| absent_label.is_none());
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
            self.marking.as_ref().map_or(Ok(()), |marking| marking.apply(&mut example)).map(|()| example)
        })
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
