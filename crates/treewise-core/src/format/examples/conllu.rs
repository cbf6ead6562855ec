//! Dependency parses in CoNLL-U, and in CoNLL-U Plus, which names its columns.

use super::Columns;
use super::dependencies::{Dependencies, Word};
use crate::example::{Example, Item};
use crate::format::locate::Locator;
use crate::format::malformed::Parsed;
use crate::format::table::{LABEL_NAMES, QUERY_NAMES, looks_like_tree, normalized};
use crate::format::{PlacedTree, is_blank};
use crate::{Fault, Place, parallel};

const STANDARD_COLUMNS: &str = "ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC";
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
    let mut examples = parallel::map(&sentences, |sentence| Ok(sentence.example(&sentence.dependencies()?)));
    for (given, standard) in [(&columns.label, LABEL_NAMES), (&columns.query, QUERY_NAMES)] {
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
        Ok((sentence.example(&dependencies), dependencies.phrases()))
    });
    let placed = |(example, phrases): (Example, _)| {
        let name = view.unwrap_or(example.views[0].name.as_str());
        match example.view(name)? {
            [Item::Tree(tree), ..] => {
                Ok(Ok(PlacedTree::new(tree.clone(), example.place.clone()).with_phrases(phrases)))
            }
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

/// The keys and values of the lines like `# key = value`.
fn comments<'a>(lines: impl Iterator<Item = &'a str>) -> impl Iterator<Item = (&'a str, &'a str)> {
    lines
        .filter_map(|line| line.strip_prefix('#')?.split_once('='))
        .map(|(key, value)| (key.trim(), value.trim()))
}

/// The lines of one sentence.
struct Sentence<'a> {
    place: Place,
    /// The file's text from the sentence on.
    rest: &'a str,
    lines: Vec<&'a str>,
    /// Comments that a blank line parts from it.
    detached: Vec<&'a str>,
    /// The names of the columns, between spaces.
    columns: &'a str,
}

fn sentences<'a>(text: &'a str, start: &Place) -> Vec<Sentence<'a>> {
    let mut locator = Locator::new(text, start.clone());
    let lines: Vec<&str> = text.lines().map(|line| line.trim_start_matches('\u{feff}')).collect();
    let (mut sentences, mut detached, mut columns) = (Vec::new(), Vec::new(), STANDARD_COLUMNS);
    for block in lines.split(|line| line.trim().is_empty()) {
        let named = comments(block.iter().copied()).find(|(key, _)| *key == COLUMNS_KEY);
        columns = named.map_or(columns, |(_, names)| names);
        if block.iter().all(|line| is_comment(line, columns)) {
            detached.extend(block);
            continue;
        }
        let (place, rest) = (locator.place_of(block[0]), &text[locator.offset_of(block[0])..]);
        sentences.push(Sentence {
            place,
            rest,
            lines: block.to_vec(),
            detached: std::mem::take(&mut detached),
            columns,
        });
    }
    sentences
}

/// Where the first column is not the number, a row may start with the word `#`.
fn is_comment(line: &str, columns: &str) -> bool {
    line.starts_with('#')
        && (columns.starts_with("ID") || line.split('\t').count() != columns.split_whitespace().count())
}

impl<'a> Sentence<'a> {
    fn all_comments(&self) -> impl Iterator<Item = (&'a str, &'a str)> {
        comments(self.lines.iter().chain(&self.detached).copied())
    }

    fn opens_document(&self) -> bool {
        let mut comments = self.lines.iter().chain(&self.detached).filter_map(|line| line.strip_prefix('#'));
        comments.any(|comment| comment.trim_start().starts_with("newdoc"))
    }

    fn fault_at(&self, part: &str, cause: String) -> Fault {
        Locator::new(self.rest, self.place.clone()).fault_at(part, cause)
    }

    fn example(&self, dependencies: &Dependencies<'_>) -> Example {
        let mut example = Example::new(self.place.clone());
        dependencies.views().into_iter().for_each(|(name, tree)| example.add(name, [Item::Tree(tree)]));
        let own = comments(self.lines.iter().copied().filter(|line| is_comment(line, self.columns)));
        for (name, value) in own.filter(|(name, _)| *name != COLUMNS_KEY) {
            example.add(name, [Item::Text(value.to_owned())]);
        }
        example
    }

    fn dependencies(&self) -> Parsed<Dependencies<'a>> {
        let names: Vec<&str> = self.columns.split_whitespace().collect();
        let [id, form, lemma, upos, xpos, head, relation] =
            ["ID", "FORM", "LEMMA", "UPOS", "XPOS", "HEAD", "DEPREL"]
                .map(|wanted| names.iter().position(|name| name.eq_ignore_ascii_case(wanted)));
        let (Some(head), Some(form)) = (head, form) else {
            let cause = format!(
                "a dependency tree needs the columns FORM and HEAD, and this file has {}",
                self.columns
            );
            return Err(Fault::at(self.place.clone(), cause));
        };
        let mut rows = Vec::new();
        for line in self.lines.iter().filter(|line| !is_comment(line, self.columns)) {
            let cells: Vec<&str> = line.trim_end().split('\t').collect();
            if cells.len() != names.len() {
                let cause =
                    format!("expected {} columns between tabs, and found {}", names.len(), cells.len());
                return Err(self.fault_at(line, cause));
            }
            // Ranges and empty nodes are not part of the basic tree.
            if !id.is_some_and(|id| cells[id].contains(['-', '.'])) {
                rows.push(cells);
            }
        }
        let word = |(cells, number): (&Vec<&'a str>, usize)| {
            if let Some(id) = id.filter(|&id| cells[id].trim().parse() != Ok(number)) {
                let cause = format!("expected the word number {number}; is a blank line missing?");
                return Err(self.fault_at(cells[id], cause));
            }
            let beyond = || self.fault_at(cells[head], format!("expected a head from 0 to {}", rows.len()));
            let cell = |column: Option<usize>| column.map_or("_", |column| cells[column].trim());
            let either = |first, second| cell(if cell(first) == "_" { second } else { first });
            Ok(Word {
                // Some tokenizers make a word of white space.
                form: [cells[form].trim(), cells[form]]
                    .into_iter()
                    .find(|form| !form.is_empty())
                    .unwrap_or("_"),
                lemma: either(lemma, Some(form)),
                tag: either(xpos, upos),
                relation: cell(relation),
                head: cells[head]
                    .trim()
                    .parse()
                    .ok()
                    .filter(|&head| head <= rows.len())
                    .ok_or_else(beyond)?,
            })
        };
        if rows.is_empty() {
            return Err(Fault::at(self.place.clone(), "this sentence has no word with a plain number"));
        }
        let words = rows.iter().zip(1..).map(word).collect::<Parsed<_>>()?;
        Dependencies::new(words)
            .ok_or_else(|| Fault::at(self.place.clone(), "the heads of this sentence form a cycle"))
    }
}
