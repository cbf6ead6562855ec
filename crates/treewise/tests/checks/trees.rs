//! Trees in brackets and in JSON, and lists of parses.

use treewise_core::example::Item;
use treewise_core::format::{Columns, Dataset, KBestLists, OnMalformed, Treebank, tree_to_json};
use treewise_core::tree::Tree;

use super::{accepted, assert_inside, assert_reads_back, read_both_ways};

pub(super) fn trees(text: &str) {
    let read = |mode| Treebank::parse(text, "input", mode).map(|read| (read.trees, read.skipped));
    let trees = read_both_ways(text, read).unwrap_or_default();
    for placed in &trees {
        let line = text.split('\n').nth(placed.place.line - 1).unwrap();
        assert_eq!(line.chars().nth(placed.place.column - 1), Some('('));
        assert_both_forms_read_back(&placed.tree);
        placed.cleaned().inspect(assert_reads_back);
    }
    let written: String = trees.iter().map(|placed| format!("{}\n", placed.tree)).collect();
    let again = Treebank::parse(&written, "written", OnMalformed::Stop).unwrap().trees;
    assert!(again.iter().map(|placed| &placed.tree).eq(trees.iter().map(|placed| &placed.tree)));

    for item in json_items(text) {
        match item {
            Item::Tree(tree) => assert_both_forms_read_back(&tree),
            other => super::examples::assert_sound(&other),
        }
    }
}

fn assert_both_forms_read_back(tree: &Tree) {
    assert_reads_back(tree);
    assert_eq!(json_items(&tree_to_json(tree)), [Item::Tree(tree.clone())]);
}

fn json_items(json: &str) -> Vec<Item> {
    let line = format!("{{\"tree\":{json}}}");
    let read = accepted(Dataset::parse(&line, "input", &Columns::default(), OnMalformed::Stop), &line);
    let views = read.into_iter().flat_map(|read| read.examples).flat_map(|example| example.views);
    views.flat_map(|view| view.items).collect()
}

pub(super) fn k_best(text: &str) {
    let read =
        |mode| KBestLists::parse(text, "input", mode).map(|own| ((own.lists, own.places), own.skipped));
    let Some((mut lists, places)) = read_both_ways(text, read) else { return };
    assert_eq!(lists.len(), places.len());
    places.iter().for_each(|place| assert_inside(place, text));
    lists.retain(|list| !list.is_empty());
    for list in &lists {
        assert!(list.iter().all(|parse| !parse.score.is_nan()));
        assert!(list.iter().all(|parse| parse.tree.leaves().eq(list[0].tree.leaves())));
    }
    // This line is how a sentence without words is written.
    lists.retain(|list| list[0].tree.to_string() != "(TOP)");
    if !lists.is_empty() {
        let mut written = Vec::new();
        KBestLists::from(lists.clone()).write(&mut written).unwrap();
        let again = KBestLists::parse(str::from_utf8(&written).unwrap(), "written", OnMalformed::Stop);
        assert_eq!(again.unwrap().lists, lists);
    }
}
