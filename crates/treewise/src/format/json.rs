//! Trees as nested JSON.

use serde_json::Value;

use crate::tree::{Tree, Visit};

/// One line of JSON: `{"label": …, "children": […]}`, where a leaf's list of children is empty.
pub fn tree_to_json(tree: &Tree) -> String {
    // Written by hand because serde would recurse once for each level.
    let mut json = String::new();
    for visit in tree.walk() {
        match visit {
            Visit::Enter(node) => {
                if json.ends_with('}') {
                    json.push(',');
                }
                json += &format!("{{\"label\":{},\"children\":[", Value::from(node.label().as_str()));
            }
            Visit::Leave(_) => json.push_str("]}"),
        }
    }
    json
}
