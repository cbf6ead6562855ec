//! Dependency parses in CoNLL-U, and in CoNLL-U Plus, which names its columns.
//!
//! In the views for kernels, a word is its lemma in lower case with its tag's first letter. The tag is the
//! XPOS, or else the UPOS, and several roots go under a `ROOT`.

mod sentence;
mod unparsed;

use sentence::{Sentence, comments, is_comment, sentences};
pub use unparsed::{Unparsed, UnparsedRow};

use super::Columns;
use super::dependencies::Dependencies;
use crate::example::{Example, Item, TREES};
use crate::format::malformed::Parsed;
use crate::format::table::{LABEL_NAMES, QUERY_NAMES, looks_like_tree, normalized};
use crate::format::{PlacedTree, is_blank};
use crate::{Place, parallel};

const COLUMNS_KEY: &str = "global.columns";

/// A first line that is damaged should get this format's error, so a few lines have a say.
const SAMPLE_LINES: usize = 5;

/// Whether `text` is CoNLL-U, by its content.
pub(super) fn is_conllu(text: &str) -> bool {
    let lines = || text.lines().map(|line| line.trim_matches(is_blank)).filter(|line| !line.is_empty());
    let header = lines().take_while(|line| line.starts_with('#'));
    comments(header).any(|(key, _)| key == COLUMNS_KEY)
        || lines().filter(|line| !line.starts_with('#')).take(SAMPLE_LINES).any(is_first_word)
}

/// A table may have ten columns too, but hardly CoNLL-U's sign for an empty one, or features before a head.
fn is_first_word(line: &str) -> bool {
    let cells: Vec<&str> = line.split('\t').take(11).collect();
    let ["1", _, _, _, _, features, head, _, _, _] = cells[..] else { return false };
    let has_head = head.parse::<usize>().is_ok();
    // A word may be in brackets, as `(a)` in a list.
    let is_tree = |cell: &&str| looks_like_tree(cell) && (!has_head || cell[1..].contains(['(', '"']));
    (cells.contains(&"_") || (has_head && features.contains('='))) && !cells.iter().any(is_tree)
}

/// A comment such as `# label = x` becomes a view, where a column is looked for.
pub(super) fn read(text: &str, start: &Place, columns: &Columns) -> Vec<Parsed<Example>> {
    let sentences = sentences(text, start);
    let mut examples = parallel::map(&sentences, |sentence| {
        let dependencies = sentence.dependencies()?;
        let mut example = sentence.example(&dependencies);
        if columns.clean {
            example.views.retain(|view| !view.items.iter().any(Item::is_structure));
            example.add(TREES, [Item::Tree(dependencies.phrases())]);
        }
        Ok(example)
    });
    for (given, standard) in
        [(&columns.label, LABEL_NAMES), (&columns.query, QUERY_NAMES), (&columns.group, &[])]
    {
        for name in given.as_deref().map_or(standard.to_vec(), |name| vec![name]) {
            share_in_documents(&normalized(name), &sentences, &mut examples);
        }
    }
    examples
}

/// The tree of `view`, or else the first, with the phrases over the sentence's words.
pub(crate) fn read_trees(
    text: &str,
    start: &Place,
    view: Option<&str>,
) -> crate::Result<Vec<Parsed<PlacedTree>>> {
    let trees = parallel::map(sentences(text, start), |sentence| {
        let dependencies = sentence.dependencies()?;
        Ok((sentence.example(&dependencies), dependencies.phrases(), dependencies.tree()))
    });
    let placed = |(example, phrases, dependencies): (Example, _, _)| {
        let name = view.unwrap_or(example.views[0].name.as_str());
        match example.view(name)? {
            [Item::Tree(tree), ..] => Ok(Ok(
                PlacedTree::new(tree.clone(), example.place.clone()).with_phrases(phrases, dependencies)
            )),
            _ => Err(example.fault(format!("{name:?} is a comment, and no view with trees")).into()),
        }
    };
    trees.into_iter().map(|tree| tree.map_or_else(|fault| Ok(Err(fault)), placed)).collect()
}

/// Gives the comment `name` to each sentence of its document, if it is about documents: it says so, as
/// `meta::genre` does, or it stands only where one begins.
fn share_in_documents(name: &str, sentences: &[Sentence<'_>], examples: &mut [Parsed<Example>]) {
    let found =
        parallel::map(sentences, |sentence| sentence.all_comments().find(|(key, _)| normalized(key) == name));
    let stands_at_starts =
        || sentences.iter().zip(&found).all(|(sentence, found)| found.is_none() || sentence.opens_document());
    if !name.starts_with("meta::") && !stands_at_starts() {
        return;
    }
    let mut current = None;
    for ((sentence, &found), example) in sentences.iter().zip(&found).zip(examples) {
        current = found.or(current.filter(|_| !sentence.opens_document()));
        if let (Some((key, value)), Ok(example)) = (current, example)
            && example.position_of(key).is_none()
        {
            example.add(key, [Item::Text(value.to_owned())]);
        }
    }
}

impl Sentence<'_> {
    fn example(&self, dependencies: &Dependencies<'_>) -> Example {
        let mut example = Example::new(self.place.clone());
        dependencies.views().into_iter().for_each(|(name, tree)| example.add(name, [Item::Tree(tree)]));
        let own = comments(self.lines.iter().copied().filter(|line| is_comment(line, self.columns)));
        for (name, value) in own.filter(|(name, _)| *name != COLUMNS_KEY) {
            example.add(name, [Item::Text(value.to_owned())]);
        }
        example
    }
}
