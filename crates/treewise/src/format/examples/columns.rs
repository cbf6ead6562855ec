//! Which of a file's columns are not views, but the label, the query, the id or the base score.

use serde::{Deserialize, Serialize};

use super::Parsed;
use crate::example::{Example, Item, Marking, parse_number};

const LABEL_NAMES: [&str; 7] = ["label", "class", "target", "y", "relevance", "category", "gold"];
const QUERY_NAMES: [&str; 4] = ["qid", "query_id", "question_id", "query"];
const ID_NAMES: [&str; 7] = ["id", "candidate_id", "answer_id", "doc_id", "docid", "docno", "sent_id"];

/// How a file's named fields become an example. Without a name, a part is found by its usual ones.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Columns {
    /// The label's column. In a KeLP file: the name of a number, or a class to tell from the rest.
    pub label: Option<String>,
    /// The query's column.
    pub query: Option<String>,
    /// The id's column.
    pub id: Option<String>,
    /// The base score's column, which has no usual name.
    pub base_score: Option<String>,
    /// Relational marking, which is applied to each example as it is read.
    pub marking: Option<Marking>,
}

impl Columns {
    pub(super) fn assign(&self, mut example: Example) -> Parsed {
        example.label = take(&mut example, self.label.as_deref(), &LABEL_NAMES).or(example.label);
        example.query = take(&mut example, self.query.as_deref(), &QUERY_NAMES).or(example.query);
        match (take(&mut example, self.id.as_deref(), &ID_NAMES), &self.id) {
            (None, Some(name)) => return Err(example.lacks(&format!("id in {name:?}"))),
            (id, _) => example.id = id.or(example.id),
        }
        if let Some(name) = &self.base_score {
            let text = take(&mut example, Some(name), &[]).or_else(|| take_feature(&mut example, name));
            let text = text.ok_or_else(|| example.lacks(&format!("base score in {name:?}")))?;
            let not_a_number = || example.fault(format!("the base score {text:?} is not a finite number"));
            example.base_score = Some(parse_number(&text).ok_or_else(not_a_number)?);
        }
        if let Some(marking) = &self.marking {
            marking.apply(&mut example)?;
        }
        Ok(example)
    }
}

/// Removes the view with the given name, or else with a usual one, if it is a single text.
fn take(example: &mut Example, given: Option<&str>, usual: &[&str]) -> Option<String> {
    let texts =
        example.views.iter().enumerate().filter(|(_, view)| matches!(view.items[..], [Item::Text(_)]));
    let plain = |name: &str| name.replace([' ', '-'], "_").to_lowercase();
    let texts: Vec<(usize, String)> =
        texts.map(|(position, view)| (position, plain(view.name.as_str()))).collect();
    let find = |name: &str| texts.iter().find(|(_, own)| own == name).map(|(position, _)| *position);
    let position =
        given.map_or_else(|| usual.iter().find_map(|name| find(name)), |name| find(&plain(name)))?;
    if let Some(Item::Text(text)) = example.views.remove(position).items.pop() { Some(text) } else { None }
}

/// Removes a view that is a vector of one number, or else the feature `name` from a vector.
fn take_feature(example: &mut Example, name: &str) -> Option<String> {
    if let Some(position) = example.position_of(name) {
        let [Item::Vector(vector)] = &example.views[position].items[..] else { return None };
        let value = (vector.len() <= 1).then(|| vector.first().map_or(0.0, |feature| feature.1))?;
        example.views.remove(position);
        return Some(value.to_string());
    }
    example.views.iter_mut().flat_map(|view| &mut view.items).find_map(|item| {
        let Item::Vector(vector) = item else { return None };
        let position = vector.iter().position(|(feature, _)| feature.as_str() == name)?;
        Some(vector.remove(position).1.to_string())
    })
}
