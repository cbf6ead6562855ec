//! The patterns of `trees search`.

use treewise_core::tree::Tree;
use treewise_syntax::Pattern;

use super::accepted;

const TREE: &str = "(S (NP-SBJ (DT The) (NN dog)) (VP (VBD saw) (NP (NP (NNS cats)) (PP (IN in) (NN sun)))))";

pub(super) fn patterns(text: &str) {
    let Some(pattern) = accepted(text.parse::<Pattern>(), text) else { return };
    let tree: Tree = TREE.parse().unwrap();
    let Ok(found) = pattern.find(&tree) else { return };
    assert!(found.is_sorted_by(|first, second| first < second));
    assert!(found.iter().all(|&node| node < tree.node_count()));
    assert_eq!(pattern.to_string().parse::<Pattern>().unwrap().find(&tree).unwrap(), found);
}
