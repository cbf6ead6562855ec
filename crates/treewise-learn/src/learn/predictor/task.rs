//! Which task the labels ask for, where its user names none.

use indexmap::IndexMap;
use treewise_core::example::{Example, parse_number};
use treewise_core::{Fault, Result};

use super::Task;
use super::targets::{canonical, differing_in_case, number_of};

/// Whole numbers of at most this size are codes or ratings.
const SMALL: f64 = 10.0;
/// So many whole numbers in a row from 0 or 1 are codes too. More may as well be lengths or marks.
const MAX_CODES: usize = 20;

impl Task {
    /// If most labels are numbers: ranking if there are queries, or else regression if any has a fraction.
    /// Otherwise classification.
    pub fn suggested_by(examples: &[Example]) -> Self {
        let labelled = examples.iter().filter(|example| example.label.is_some());
        let numbers: Vec<f64> = labelled.clone().filter_map(|example| number_of(example).ok()).collect();
        match 2 * numbers.len() > labelled.count() {
            true if examples.iter().any(|example| example.query.is_some()) => Self::Rank,
            true if numbers.iter().any(|number| number.fract() != 0.0) => Self::Regress,
            _ => Self::Classify,
        }
    }

    /// The [suggested](Self::suggested_by) task, or an error if the labels that it would take for classes may as
    /// well be measurements, or two spellings of one class.
    pub fn settled_by(examples: &[Example]) -> Result<Self> {
        let task = Self::suggested_by(examples);
        if task == Self::Classify {
            let mut classes = Classes::new();
            for example in examples {
                let Some(label) = &example.label else { continue };
                classes.entry(canonical(label)).or_insert((example, 0)).1 += 1;
            }
            odd_number(&classes)
                .or_else(|| measurements(&classes))
                .or_else(|| twins(&classes))
                .map_or(Ok(()), Err)?;
        }
        Ok(task)
    }

    /// A fault if the example lacks a label that can be learnt, or the query that ranking needs.
    #[doc(hidden)]
    pub fn check_label(self, example: &Example) -> Result<(), Fault> {
        match self {
            Self::Classify => example.required_label().map(drop),
            Self::Rank if example.query.is_none() => Err(example.lacks("query, which ranking needs")),
            _ => number_of(example).map(drop),
        }
    }
}

/// The first example and the size of each class.
type Classes<'a> = IndexMap<&'a str, (&'a Example, usize)>;

fn size(classes: &Classes<'_>) -> usize {
    classes.values().map(|(_, count)| count).sum()
}

/// A label that is no number, where at least half of them are meant as numbers, such as `1,204` or `45 ms`.
fn odd_number(classes: &Classes<'_>) -> Option<Fault> {
    let has_unit = |label: &str| {
        let figure = label.trim_start_matches(['$', '€', '£', '-', '\u{2212}', '+']);
        let unit = figure
            .trim_start_matches(|sign: char| sign.is_ascii_digit() || ".,' \u{a0}\u{202f}".contains(sign));
        // A few classes may be called 1st and 2nd, but hardly many.
        let is_unit =
            ["", "%", "€"].contains(&unit) || (2 * classes.len() > size(classes) && classes.len() > 4);
        figure.starts_with(|sign: char| sign.is_ascii_digit()) && is_unit && !unit.contains(char::is_numeric)
    };
    let numeric = classes.iter().filter(|(label, _)| parse_number(label).is_some() || has_unit(label));
    let (numeric, distinct) =
        numeric.fold((0, 0), |(all, distinct), (_, (_, count))| (all + count, distinct + 1));
    let (label, (example, _)) = classes.iter().find(|(label, _)| parse_number(label).is_none())?;
    // One number beside one name makes two classes, as 0 and `other` do.
    let is_pair = classes.len() == 2 && distinct == 1 && classes.keys().all(|label| !label.contains('.'));
    let remedy = "write it as in 1234.5, or give --task classify if the labels are classes";
    (2 * numeric >= size(classes) && !is_pair).then(|| {
        example.fault(format!(
            "the label {label:?} is not a number, though the labels look like numbers; {remedy}"
        ))
    })
}

/// Whole numbers that are not plainly the codes of classes.
fn measurements(classes: &Classes<'_>) -> Option<Fault> {
    let numbers: Vec<f64> = classes.keys().map(|label| parse_number(label)).collect::<Option<_>>()?;
    let (least, most) =
        (numbers.iter().copied().reduce(f64::min)?, numbers.iter().copied().reduce(f64::max)?);
    let (count, examples) = (numbers.len(), size(classes));
    let is_small = most.max(-least) <= SMALL && (count < examples || count < 5);
    let is_series = (0.0..=1.0).contains(&least) && most - least < MAX_CODES as f64 && 2 * count <= examples;
    let is_binary = count == 1 || (count == 2 && examples > 3);
    let cause = format!(
        "the labels are {count} whole numbers from {least} to {most}, which may be classes or measurements; give \
         --task classify or --task regress"
    );
    (!is_small && !is_series && !is_binary).then(|| classes[0].0.fault(cause))
}

fn twins(classes: &Classes<'_>) -> Option<Fault> {
    let (first, second) = differing_in_case(classes.keys().copied())?;
    let remedy = "spell them alike, or give --task classify if they are two";
    Some(
        classes[second].0.fault(format!("the labels {first} and {second} may be one class or two; {remedy}")),
    )
}
