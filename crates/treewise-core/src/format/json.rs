//! Trees as nested JSON, and graphs as lists of nodes with ids.

use std::fmt;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use serde::de::{DeserializeSeed, Deserializer, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::Value;
use serde_json::value::RawValue;

use super::locate::Locator;
use super::{MAX_NODES, TOO_MANY_NODES};
use crate::example::{GraphNode, Item, tree_or_graph};
use crate::tree::{Label, Tree, Visit};
use crate::{Fault, Place};

/// Each level takes memory on a stack that grows as needed.
const MAX_LEVELS: usize = 200_000;

/// An object whose values are not yet parsed, and so may nest to any depth.
pub(super) type Fields<'a> = IndexMap<String, &'a RawValue>;

/// One line of JSON: `{"label": …, "children": […]}`, where a leaf's list of children is empty.
pub fn tree_to_json(tree: &Tree) -> String {
    // Written by hand because serde would recurse once for each level.
    let mut json = String::new();
    for visit in tree.walk() {
        match visit {
            Visit::Enter(node) => {
                let comma = if json.ends_with('}') { "," } else { "" };
                json += &format!("{comma}{{\"label\":{},\"children\":[", Value::from(node.label().as_str()));
            }
            Visit::Leave(_) => json.push_str("]}"),
        }
    }
    json
}

/// Reads `{"label": …, "features": […], "children": […]}`, `["label", child, …]`, or `{"nodes": […]}`.
pub fn read_json_structure(text: &str, start: Place) -> Result<Item, Fault> {
    // Checked beforehand, since serde_json locates an error anew at each level that it leaves.
    let mut depth = 0_usize;
    let is_too_deep = |(_, byte): &(usize, u8)| {
        depth = (depth + usize::from(b"[{".contains(byte))).saturating_sub(b"]}".contains(byte).into());
        depth > MAX_LEVELS
    };
    if text.len() > MAX_LEVELS
        && let Some((offset, _)) = outside_strings(text).find(is_too_deep)
    {
        let cause = format!("this tree passes the limit of {MAX_LEVELS} levels of JSON's brackets");
        return Err(Locator::new(text, start).fault(offset, cause));
    }
    let is_graph = serde_json::from_str::<Fields<'_>>(text).is_ok_and(|fields| fields.contains_key("nodes"));
    let nodes = if is_graph { listed_nodes(text) } else { nested_nodes(text) };
    let nodes = nodes.map_err(|error| json_fault(text, start.clone(), &error))?;
    tree_or_graph(nodes).map_err(|cause| Fault::at(start, cause))
}

/// The bytes that are in no string, with their offsets. A string that is left open ends with its line.
pub(super) fn outside_strings(text: &str) -> impl Iterator<Item = (usize, u8)> {
    let (mut in_string, mut escaped) = (false, false);
    text.bytes().enumerate().filter(move |&(_, byte)| {
        in_string = byte != b'\n' && in_string != (byte == b'"' && !escaped);
        escaped = byte == b'\\' && !escaped;
        !in_string
    })
}

/// An error in `text`, which starts at `start`.
pub(super) fn json_fault(text: &str, start: Place, error: &serde_json::Error) -> Fault {
    let line: usize = text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
    let offset = text.floor_char_boundary(line + error.column().saturating_sub(1));
    let message = error.to_string();
    let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
    let hint = match text[offset..].chars().next() {
        Some('I') if text[offset..].starts_with("Infinity") => "; numbers must be finite",
        Some('\'' | '“' | '”') => "; JSON's quotes are straight and double",
        Some(letter) if &text[..offset] == "[" && (letter == '.' || letter.is_alphabetic()) => {
            "; outside JSON, a tree's brackets are round"
        }
        _ => "",
    };
    Locator::new(text, start).fault(offset, format!("in this JSON: {cause}{hint}"))
}

/// A label or an id.
#[derive(serde::Deserialize)]
#[serde(untagged, expecting = "expected a string or a number")]
enum Name {
    Text(String),
    Number(serde_json::Number),
}

impl Name {
    fn text(&self) -> String {
        match self {
            Self::Text(text) => text.clone(),
            Self::Number(number) => number.to_string(),
        }
    }
}

fn new_node<E: Error>(label: Option<Name>, features: Vec<f32>, children: Vec<usize>) -> Result<GraphNode, E> {
    if label.is_none() && features.is_empty() {
        return Err(E::custom("a node needs a \"label\" or \"features\""));
    }
    Ok(GraphNode {
        label: Label::new(&label.as_ref().map(Name::text).unwrap_or_default()),
        features,
        children,
    })
}

fn listed_nodes(text: &str) -> serde_json::Result<Vec<GraphNode>> {
    #[derive(serde::Deserialize)]
    struct Listed {
        nodes: Vec<ListedNode>,
        edges: Option<IgnoredAny>,
    }
    #[derive(serde::Deserialize)]
    #[serde(deny_unknown_fields)]
    struct ListedNode {
        id: Name,
        label: Option<Name>,
        #[serde(default)]
        features: Vec<f32>,
        #[serde(default)]
        children: Vec<Name>,
    }

    let refuse = |cause: String| serde_json::Error::custom(cause);
    let Listed { nodes, edges } = serde_json::from_str(text)?;
    if edges.is_some() {
        return Err(refuse("give each node its \"children\" in order, not a list of \"edges\"".into()));
    }
    let mut positions = FxHashMap::default();
    for (position, node) in nodes.iter().enumerate() {
        if positions.insert(node.id.text(), position).is_some() {
            return Err(refuse(format!("two nodes have the id {}", node.id.text())));
        }
    }
    let position_of = |id: &Name| {
        positions.get(&id.text()).copied().ok_or_else(|| refuse(format!("no node has the id {}", id.text())))
    };
    let resolve = |node: ListedNode| {
        new_node(node.label, node.features, node.children.iter().map(position_of).collect::<Result<_, _>>()?)
    };
    nodes.into_iter().map(resolve).collect()
}

fn nested_nodes(text: &str) -> serde_json::Result<Vec<GraphNode>> {
    let mut nodes = Vec::new();
    let mut json = serde_json::Deserializer::from_str(text);
    json.disable_recursion_limit();
    Nested { nodes: &mut nodes, level: 0 }.deserialize(serde_stacker::Deserializer::new(&mut json))?;
    json.end().map(|()| nodes)
}

/// Adds a node and those below it to `nodes`, and gives its position.
struct Nested<'a> {
    nodes: &'a mut Vec<GraphNode>,
    level: usize,
}

/// The list of a node's children.
struct Children<'a, 'b>(&'a mut Nested<'b>);

impl<'de> DeserializeSeed<'de> for Nested<'_> {
    type Value = usize;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<usize, D::Error> {
        let Self { nodes, level } = self;
        if nodes.len() + level >= MAX_NODES {
            return Err(Error::custom(TOO_MANY_NODES));
        }
        let node = deserializer.deserialize_any(Nested { nodes, level })?;
        nodes.push(node);
        Ok(nodes.len() - 1)
    }
}

impl<'de> Visitor<'de> for Nested<'_> {
    type Value = GraphNode;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a node: an object, a list or a string")
    }

    fn visit_str<E: Error>(self, word: &str) -> Result<GraphNode, E> {
        Ok(GraphNode { label: Label::new(word), features: Vec::new(), children: Vec::new() })
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut list: A) -> Result<GraphNode, A::Error> {
        let label = list.next_element::<String>()?.map(Name::Text);
        new_node(label, Vec::new(), Children(&mut self).visit_seq(list)?)
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut fields: A) -> Result<GraphNode, A::Error> {
        let (mut label, mut features, mut children) = (None, Vec::new(), Vec::new());
        while let Some(key) = fields.next_key::<String>()? {
            match key.as_str() {
                // Parsed apart, under the usual limit on depth.
                "label" => {
                    label = serde_json::from_str(fields.next_value::<&RawValue>()?.get())
                        .map_err(Error::custom)?
                }
                "features" => features = fields.next_value()?,
                "children" => children = fields.next_value_seed(Children(&mut self))?,
                "id" | "span" | "start" | "end" => drop(fields.next_value::<IgnoredAny>()?),
                key => return Err(Error::unknown_field(key, &["label", "features", "children"])),
            }
        }
        new_node(label, features, children)
    }
}

impl<'de> DeserializeSeed<'de> for Children<'_, '_> {
    type Value = Vec<usize>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Vec<usize>, D::Error> {
        deserializer.deserialize_seq(self)
    }
}

impl<'de> Visitor<'de> for Children<'_, '_> {
    type Value = Vec<usize>;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a list of children")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Vec<usize>, A::Error> {
        let (Nested { nodes, level }, mut children) = (self.0, Vec::new());
        while let Some(child) = list.next_element_seed(Nested { nodes, level: *level + 1 })? {
            children.push(child);
        }
        Ok(children)
    }
}
