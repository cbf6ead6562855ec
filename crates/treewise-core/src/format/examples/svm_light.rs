//! SVM-Light-TK's examples: `label qid:1 |BT| tree |BT| tree |ET| 1:0.5 |BV| 2:1 |EV| # id`.

use std::borrow::Cow;
use std::io::{self, Write};

use super::lines::{markers, read_lines, sparse_vector, tree_slot};
use super::spaced_leaves::{escape_gaps, with_plain_gaps};
use crate::Place;
use crate::example::{Example, Item, TREES, VECTORS, Vector, parse_number, without_repeats};
use crate::format::brackets::{Bracketed, Enclosed, Scanner};
use crate::format::locate::Locator;
use crate::format::malformed::Parsed;
use crate::tree::{Forest, Label, Tree};

pub fn read_svm_light(text: &str, start: &Place) -> Vec<Parsed<Example>> {
    read_lines(text, start, parse_line)
}

fn parse_line(line: &str, locator: &mut Locator<'_>, example: &mut Example) -> Parsed<()> {
    // A `#` within a tree is a token.
    let (head, parts) = markers(line);
    let outside_trees = parts.iter().filter(|(marker, _)| *marker != "|BT|").map(|(_, text)| *text);
    let comment = [head].into_iter().chain(outside_trees).find_map(|text| Some(&text[text.find('#')?..]));
    let (line, comment) = line.split_at(comment.map_or(line.len(), |comment| locator.offset_of(comment)));
    // The comment's first word, or its first value, as in LETOR's `#docid = GX01`.
    let comment = comment.trim_start_matches('#');
    let value = comment.split_once('=').filter(|(key, _)| !key.trim().contains(' ')).map(|(_, value)| value);
    example.id = value.unwrap_or(comment).split_whitespace().next().map(str::to_owned);

    let (head, parts) = markers(line);
    let mut first_vector = parse_head(head, locator, example)?;
    let mut vectors = Vec::new();
    let mut previous = "";
    for &(marker, text) in &parts {
        match (previous, marker) {
            ("" | "|BT|", "|BT|") | ("" | "|BT|", "|ET|") if !first_vector.trim().is_empty() => {
                return Err(locator.fault_at(first_vector, "features belong after the trees' |ET|"));
            }
            ("" | "|BT|", "|BT|") => example.add(TREES, [tree(text, locator)?]),
            ("" | "|BT|", "|ET|") => first_vector = text,
            ("" | "|ET|" | "|BV|", "|BV|") => vectors.push(text),
            ("" | "|ET|" | "|BV|", "|EV|") if text.trim().is_empty() => {}
            ("|BT|", _) => return Err(locator.fault_at(marker, "expected |ET| after the last tree")),
            (_, "|EV|") => return Err(locator.fault_at(text, "nothing but a comment may follow |EV|")),
            _ => {
                let cause = format!("{marker} is out of place in SVM-Light-TK's format");
                return Err(locator.fault_at(marker, cause));
            }
        }
        previous = marker;
    }
    if previous == "|BT|" {
        return Err(locator.fault_at(&line[line.len()..], "expected |ET| after the last tree"));
    }
    // A line that ends at |ET| has no vector, which differs from an empty one.
    let has_none = previous == "|ET|" && first_vector.trim().is_empty();
    example.add(VECTORS, []);
    for text in [first_vector].into_iter().chain(vectors).filter(|_| !has_none) {
        example.add(VECTORS, [Item::Vector(numbered_vector(text, locator)?)]);
    }
    Ok(())
}

pub(super) fn tree(text: &str, locator: &mut Locator<'_>) -> Parsed<Item> {
    // The text as it stands gives the place of any fault.
    let item = tree_slot(text, locator, Scanner::with_plain_leaves)?;
    let Cow::Owned(joined) = escape_gaps(text) else { return Ok(item) };
    let item =
        tree_slot(&joined, &mut Locator::new(&joined, locator.place_of(text)), Scanner::with_plain_leaves);
    item.map_err(|fault| locator.fault_at(text, fault.cause))
}

pub(super) fn tree_text(tree: &Tree) -> String {
    with_plain_gaps(Bracketed { tree, enclosed: Enclosed::Siblings }.to_string())
}

/// The features `01` and `+1` are `1`.
fn numbered_vector(text: &str, locator: &mut Locator<'_>) -> Parsed<Vector> {
    let mut vector = sparse_vector(text, locator)?;
    let mut is_respelt = false;
    for (name, _) in &mut vector {
        let Ok(number) = name.as_str().parse::<u64>() else {
            let cause = format!("features are numbered in this format, and {name:?} is no number");
            return Err(locator.fault_at(text, cause));
        };
        if name.as_str().starts_with(['0', '+']) {
            (*name, is_respelt) = (Label::new(&number.to_string()), true);
        }
    }
    if is_respelt {
        without_repeats(vector).map_err(|cause| locator.fault_at(text, cause))
    } else {
        Ok(vector)
    }
}

/// Takes the label and the query, and returns what follows them.
fn parse_head<'a>(head: &'a str, locator: &mut Locator<'_>, example: &mut Example) -> Parsed<&'a str> {
    let split = |text: &'a str| {
        let text = text.trim_start();
        text.split_at(text.find(char::is_whitespace).unwrap_or(text.len()))
    };
    let (label, mut rest) = split(head);
    let is_name = label.starts_with(char::is_alphabetic) && !label.contains(':');
    if parse_number(label).is_none() && !is_name {
        return Err(locator.fault_at(label, "expected a label at the start of the line"));
    }
    example.label = Some(label.to_owned());
    if let (token, after) = split(rest)
        && let Some(query) = token.strip_prefix("qid:")
    {
        (example.query, rest) = (Some(query.to_owned()), after);
    }
    Ok(rest)
}

/// Writes the views of an example, as they follow its label, with the features in rising order.
pub fn write_svm_light(example: &Example, out: &mut dyn Write) -> io::Result<()> {
    let trees = example.view(TREES).unwrap_or_default();
    for item in trees {
        write!(out, " |BT|")?;
        if let Item::Tree(tree) = item {
            write!(out, " {}", tree_text(tree))?;
        }
    }
    if !trees.is_empty() {
        write!(out, " |ET|")?;
    }
    let vectors = example.view(VECTORS).unwrap_or_default();
    for (slot, item) in vectors.iter().enumerate() {
        write!(out, "{}", if slot > 0 { " |BV|" } else { "" })?;
        if let Item::Vector(vector) = item {
            let mut features = Vec::from_iter(vector);
            features.sort_by_cached_key(|(name, _)| name.as_str().parse::<u64>().ok());
            features.iter().try_for_each(|(name, value)| write!(out, " {name}:{value}"))?;
        }
    }
    writeln!(out, "{}", if vectors.is_empty() { " " } else { "  |EV| " })
}

/// Writes a line `target qid:query |BT| tree |ET|` for each candidate; the gold one's target is 1,
/// and the others' 0.
pub fn write_ranking(forest: &Forest, query: usize, out: &mut dyn Write) -> io::Result<()> {
    for (position, candidate) in forest.candidates().iter().enumerate() {
        let target = u8::from(forest.gold() == Some(position));
        // That format has a bare leaf only as an only child.
        let tree = Bracketed { tree: &forest.tree(candidate.root), enclosed: Enclosed::Siblings };
        writeln!(out, "{target} qid:{query} |BT| {tree} |ET|")?;
    }
    Ok(())
}
