//! FASTA, and dot-bracket notation, which adds a structure after each sequence.

use super::Strand;
use super::structure::is_bracket;
use crate::Place;
use crate::format::input::Text;
use crate::format::is_blank;
use crate::format::malformed::Parsed;

#[derive(Default)]
struct Record<'a> {
    name: Option<&'a str>,
    line: usize,
    letters: String,
    structure: Option<String>,
}

/// Without a name, each line of bases is a strand.
pub(super) fn read(file: &Text) -> Vec<Parsed<Strand>> {
    let mut records: Vec<Record<'_>> = Vec::new();
    for (text, line) in file.content.lines().map(|line| line.trim_matches(is_blank)).zip(1..) {
        if text.is_empty() || text.starts_with([';', '#']) {
            continue;
        } else if let Some(name) =
            text.strip_prefix('>').filter(|rest| !is_rest_of_structure(rest, records.last()))
        {
            records.push(Record { name: Some(name.trim_matches(is_blank)), line, ..Record::default() });
            continue;
        }
        let is_structure =
            text.contains(is_bracket) || (text.contains('.') && !text.contains(char::is_alphabetic));
        match records.last_mut() {
            Some(record) if is_structure && !record.letters.is_empty() => {
                record.structure.get_or_insert_default().push_str(without_score(text))
            }
            Some(Record { name: Some(_), letters, structure: None, .. }) => {
                letters.extend(text.split(is_blank))
            }
            _ => records.push(Record { line, letters: text.split(is_blank).collect(), ..Record::default() }),
        }
    }
    let strand = |Record { name, line, letters, structure }: Record<'_>| {
        Strand::new(
            name.unwrap_or_default(),
            &letters,
            structure.as_deref(),
            Place::new(file.name.clone(), line),
        )
    };
    records.into_iter().map(strand).collect()
}

/// A wrapped structure may go on with `>`, and is then shorter than its sequence so far.
fn is_rest_of_structure(text: &str, record: Option<&Record<'_>>) -> bool {
    let is_short = record.is_some_and(|record| {
        record.structure.as_ref().is_some_and(|structure| structure.len() < record.letters.len())
    });
    is_short && text.chars().all(|mark| is_bracket(mark) || mark == '.')
}

/// Programs write an energy or a score after a structure, as in `((...)) (-1.20)`.
fn without_score(line: &str) -> &str {
    let is_score =
        |rest: &str| rest.trim_matches(|mark| is_blank(mark) || is_bracket(mark)).parse::<f64>().is_ok();
    line.split_once(is_blank).filter(|(_, rest)| is_score(rest)).map_or(line, |(structure, _)| structure)
}
