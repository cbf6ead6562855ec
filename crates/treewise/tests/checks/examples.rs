//! Files of examples: SVM-Light-TK, KeLP, tables, JSON Lines and CoNLL-U.

use std::collections::HashSet;

use treewise_core::example::{Example, Item, Marking};
use treewise_core::format::{Columns, Dataset};

use super::{assert_finite, assert_inside, assert_reads_back, read_both_ways};

pub(super) fn examples(text: &str) {
    let mut columns = Columns::default();
    if text.contains("prior") {
        columns.base_score = Some("prior".into());
        columns.marking = Some(Marking::new(vec!["first".into(), "second".into()]));
    }
    let read = |mode| Dataset::parse(text, "input", &columns, mode).map(|read| (read.examples, read.skipped));
    for example in read_both_ways(text, read).unwrap_or_default() {
        assert_inside(&example.place, text);
        assert_finite(example.base_score);
        let names: HashSet<_> = example.views.iter().map(|view| view.name).collect();
        assert_eq!(names.len(), example.views.len(), "two views have one name");
        let items = || example.views.iter().flat_map(|view| &view.items);
        items().for_each(assert_sound);
        // A model file holds its support examples in this form.
        if !items().any(|item| matches!(item, Item::Graph(_))) {
            let stored = serde_json::to_string(&example).unwrap();
            assert_eq!(serde_json::from_str::<Example>(&stored).unwrap(), example);
        }
    }
}

pub(super) fn assert_sound(item: &Item) {
    match item {
        Item::Tree(tree) => assert_reads_back(tree),
        Item::Vector(vector) => {
            assert_finite(vector.iter().map(|(_, value)| *value));
            let names: HashSet<_> = vector.iter().map(|(name, _)| name).collect();
            assert_eq!(names.len(), vector.len(), "a feature is repeated");
        }
        Item::Graph(graph) => {
            for (position, node) in graph.iter().enumerate() {
                assert!(node.children.iter().all(|&child| child < position));
                assert_finite(node.features.iter().copied().map(f64::from));
            }
        }
        _ => {}
    }
}
