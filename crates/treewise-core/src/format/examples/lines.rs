//! What SVM-Light-TK's and KeLP's files share: an example on each line, cut up by `|…|` markers.

use crate::example::{Example, Item, Vector, parse_feature, without_repeats};
use crate::format::brackets::Scanner;
use crate::format::locate::Locator;
use crate::format::malformed::Parsed;
use crate::{Place, parallel};

/// Parses each line that is neither blank nor a comment.
pub(super) fn read_lines(
    text: &str,
    start: &Place,
    parse: impl Fn(&str, &mut Locator<'_>, &mut Example) -> Parsed<()> + Sync,
) -> Vec<Parsed<Example>> {
    let lines = text.lines().map(|line| line.trim_start_matches('\u{feff}')).zip(start.line..);
    let lines = lines.filter(|(line, _)| !matches!(line.trim_start().chars().next(), None | Some('#')));
    parallel::map(lines, |(line, number)| {
        let mut example = Example::new(Place::new(start.source.clone(), number));
        parse(line, &mut Locator::new(line, example.place.clone()), &mut example).map(|()| example)
    })
}

/// The text before the first marker, then each marker with the text up to the next.
pub(super) fn markers(line: &str) -> (&str, Vec<(&str, &str)>) {
    let mut spans = Vec::new();
    let mut bars = line.match_indices('|').map(|(offset, _)| offset).peekable();
    while let (Some(open), Some(&close)) = (bars.next(), bars.peek()) {
        if is_marker(&line[open + 1..close]) {
            spans.push(open..close + 1);
            bars.next();
        }
    }
    let start_of = |index: usize| spans.get(index).map_or(line.len(), |span| span.start);
    let part = |index: usize| (&line[spans[index].clone()], &line[spans[index].end..start_of(index + 1)]);
    (&line[..start_of(0)], (0..spans.len()).map(part).collect())
}

fn is_marker(inner: &str) -> bool {
    let (kind, name) = inner.split_once(':').unwrap_or((inner, ""));
    let is_kind = |kind: &str| matches!(kind, "T" | "V" | "DV" | "S" | "SQ" | "Q" | "G" | "P");
    matches!(inner, "<" | "," | ">")
        || (kind.strip_prefix(['B', 'E']).is_some_and(is_kind) && !name.contains(char::is_whitespace))
}

/// The bracketed trees in `text`, which starts at `start`.
pub(super) fn trees_in(text: &str, start: Place) -> Parsed<Vec<Item>> {
    items_of(Scanner::new(text, start))
}

fn items_of(trees: Scanner<'_>) -> Parsed<Vec<Item>> {
    trees.map(|placed| Ok(Item::Tree(placed?.tree))).collect()
}

/// One tree in the `dialect` of its format, or an empty slot.
pub(super) fn tree_slot<'a>(
    text: &'a str,
    locator: &mut Locator<'_>,
    dialect: fn(Scanner<'a>) -> Scanner<'a>,
) -> Parsed<Item> {
    let mut trees = items_of(dialect(Scanner::new(text, locator.place_of(text))))?;
    if trees.len() > 1 {
        return Err(locator
            .fault_at(text, "there are several trees here, where one is expected; is a \")\" too early?"));
    }
    Ok(trees.pop().unwrap_or(Item::Empty))
}

pub(super) fn sparse_vector(text: &str, locator: &mut Locator<'_>) -> Parsed<Vector> {
    let features = text.split_whitespace().map(|token| parse_feature(token).map_err(|cause| (token, cause)));
    let vector =
        features.collect::<Result<_, _>>().map_err(|(token, cause)| locator.fault_at(token, cause))?;
    without_repeats(vector).map_err(|cause| locator.fault_at(text, cause))
}
