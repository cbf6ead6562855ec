//! Whether a file leaves any doubt about its labels.
//!
//! A column called `label` always wins. Another standard name counts only if no second column could as well
//! be meant, such as `gold` beside `class`. Among numbers, `?`, `-`, `.` and `None` are missing labels.

use rustc_hash::FxHashSet;

use crate::example::{Example, Item, are_sentences, listed, parse_number};
use crate::format::malformed::Parsed;
use crate::format::table::{LABEL_NAMES, Row, is_missing, normalized};
use crate::tree::Label;
use crate::{Fault, Place};

/// Names that a label often has, though not so often that it is found by them.
const LIKELY_NAMES: &[&str] = &[
    "sentiment",
    "polarity",
    "stance",
    "emotion",
    "intent",
    "rating",
    "stars",
    "grade",
    "outcome",
    "labels",
    "gold_label",
];

/// The label of a table without a header: the only one of these `columns`, beside any that are empty, number the
/// rows or hold sentences.
pub(super) fn unnamed_label(rows: &[Row<'_>], mut columns: Vec<usize>) -> Parsed<Option<usize>> {
    let cells = |column: usize| rows.iter().map(move |row| row.cell(column));
    columns.retain(|&column| cells(column).any(|cell| !cell.is_empty()));
    let counts = |column: usize| {
        let Ok(first) = rows[0].cell(column).parse::<u32>() else { return false };
        rows.len() > 2
            && cells(column).zip(u64::from(first)..).all(|(cell, number)| cell.parse() == Ok(number))
    };
    let is_candidate = |&column: &usize| !counts(column) && !are_sentences(cells(column));
    let candidates =
        if columns.len() > 1 { columns.iter().copied().filter(is_candidate).collect() } else { columns };
    match candidates[..] {
        [] | [_] => Ok(candidates.first().copied()),
        _ => {
            let name = |column: &usize| Label::new(&format!("column{}", column + 1));
            Err(undecided(
                &rows[0].place,
                "there is no header, so ",
                &Vec::from_iter(candidates.iter().map(name)),
            ))
        }
    }
}

/// The fault of a `label` that was found by its name, if another of the `texts` may as well be meant.
pub(super) fn rival_labels(examples: &[Parsed<Example>], label: Label, texts: &[Label]) -> Option<Fault> {
    let found = normalized(label.as_str());
    let is_rival = |&name: &Label| {
        let cells = || examples.iter().flatten().filter_map(move |example| text_in(example, name));
        let distinct = || cells().collect::<FxHashSet<_>>().len();
        let known = normalized(name.as_str());
        // A category is as often something else that is known of an example, such as its genre.
        let could_be_learnt = || {
            let are_numbers = known != "column1" && cells().all(|cell| parse_number(cell).is_some());
            !are_sentences(cells()) && (are_numbers || distinct() < cells().count())
        };
        let is_likely =
            LIKELY_NAMES.contains(&&*known) || (LABEL_NAMES.contains(&&*known) && known != "category");
        (is_likely || (found == "category" && could_be_learnt())) && distinct() > 1
    };
    let first = examples.iter().flatten().next().filter(|_| found != "label")?;
    // Three are enough to show, and a wide table has thousands.
    let mut candidates: Vec<Label> =
        texts.iter().copied().filter(|name| *name != label && is_rival(name)).take(3).collect();
    candidates.insert(0, label);
    (candidates.len() > 1).then(|| undecided(&first.place, "", &candidates))
}

/// The fault of the first label that is a list, as JSON and Python write one.
pub(super) fn listed_labels(examples: &[Parsed<Example>], label: Label) -> Option<Fault> {
    examples.iter().flatten().find_map(|example| {
        let text = text_in(example, label)?;
        let inner = text.strip_prefix(['[', '(', '{'])?.strip_suffix([']', ')', '}'])?;
        // [+wh] and (0,5] are names of classes.
        let is_list = inner.starts_with(['"', '\''])
            || (text.starts_with('[')
                && text.ends_with(']')
                && inner.split([',', ' ']).all(is_number_or_missing));
        let cause = "give each example a single class or number, or name another column with --label \
                     (in Python, label=)";
        is_list.then(|| example.fault(format!("one label is expected, not the list {text}; {cause}")))
    })
}

/// Whether the labels are numbers, among which a sign such as `?` stands for a missing one.
pub(super) fn has_numbers(examples: &[Parsed<Example>], label: Label) -> bool {
    let cells = || examples.iter().flatten().filter_map(|example| text_in(example, label));
    cells().all(is_number_or_missing) && !cells().all(is_missing)
}

fn is_number_or_missing(cell: &str) -> bool {
    is_missing(cell) || parse_number(cell).is_some()
}

fn text_in(example: &Example, name: Label) -> Option<&str> {
    match &example.views.iter().find(|view| view.name == name)?.items[..] {
        [Item::Text(text)] => Some(text),
        _ => None,
    }
}

fn undecided(place: &Place, reason: &str, candidates: &[Label]) -> Fault {
    let (names, last) = (listed(candidates), candidates[candidates.len() - 1]);
    let remedy = format!("choose one, as in --label {last} (in Python, label={last:?})");
    Fault::at(place.clone(), format!("{reason}the label may be any of the columns {names}; {remedy}"))
}
