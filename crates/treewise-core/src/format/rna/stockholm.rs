//! Stockholm alignments. A sequence has its own structure, `#=GR name SS`, or else the consensus.

use indexmap::IndexMap;

use super::Strand;
use crate::format::input::Text;
use crate::format::is_blank;
use crate::format::malformed::Parsed;
use crate::{Fault, Place, Result};

pub(super) const HEADER: &str = "# STOCKHOLM";

pub(super) fn read(file: &Text) -> Result<Vec<Parsed<Strand>>> {
    let place = |line: usize| Place::new(file.name.clone(), line);
    // For each name: its first line, its letters and its structure.
    let (mut rows, mut consensus, mut strands) =
        (IndexMap::<&str, (usize, String, String)>::new(), String::new(), Vec::new());
    for (text, line) in file.content.lines().zip(1..) {
        match Vec::from_iter(text.split(is_blank).filter(|field| !field.is_empty()))[..] {
            ["#=GC", "SS_cons", marks] => consensus.push_str(marks),
            ["#=GR", name, "SS", marks] => {
                rows.entry(name).or_insert((line, String::new(), String::new())).2.push_str(marks)
            }
            ["//"] => {
                for (name, (line, letters, own)) in rows.drain(..) {
                    let structure = [&own, &consensus].into_iter().find(|structure| !structure.is_empty());
                    strands.push(Strand::new(name, &letters, structure.map(String::as_str), place(line)));
                }
                consensus.clear();
            }
            [] => {}
            [first, ..] if first.starts_with('#') => {}
            [name, letters] => {
                rows.entry(name).or_insert((line, String::new(), String::new())).1.push_str(letters)
            }
            _ => {
                return Err(
                    Fault::at(place(line), "a line of an alignment is a name and then its letters").into()
                );
            }
        }
    }
    let unfinished = rows
        .first()
        .map(|(_, (line, ..))| Fault::at(place(*line), "this alignment is cut short: it does not end in //"));
    unfinished.map_or(Ok(strands), |fault| Err(fault.into()))
}
