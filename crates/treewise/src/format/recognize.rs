//! Which format a text is in, by its content.

use super::examples::{TableLayout, markers};
use crate::example::parse_number;

/// A first line that is damaged should get its format's error, so a few lines have a say.
const LINES_TO_ASK: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Format {
    Brackets,
    Json,
    SvmLight,
    Kelp,
    Conllu,
    Table { holds_trees: bool },
}

impl Format {
    pub(super) fn of(text: &str) -> Self {
        let lines = text
            .lines()
            .map(|line| line.trim_matches(|blank: char| blank.is_whitespace() || blank == '\u{feff}'));
        let lines: Vec<&str> =
            lines.filter(|line| !line.is_empty() && !line.starts_with('#')).take(LINES_TO_ASK).collect();
        let first = lines.first().unwrap_or(&"(");
        if ["(", "*x*", "/*", "/~*"].iter().any(|start| first.starts_with(start)) {
            return Self::Brackets;
        }
        if first.starts_with(['{', '[']) {
            return Self::Json;
        }
        lines.iter().find_map(|line| Self::of_line(line)).unwrap_or_else(|| {
            TableLayout::find(text)
                .map_or(Self::Brackets, |layout| Self::Table { holds_trees: layout.holds_trees })
        })
    }

    fn of_line(line: &str) -> Option<Self> {
        if let Some((marker, _)) = markers(line).1.first() {
            return Some(if marker.contains([':', '<']) { Self::Kelp } else { Self::SvmLight });
        }
        let cells: Vec<&str> = line.split('\t').collect();
        if cells.len() == 10 && cells[0] == "1" && cells[6].parse::<usize>().is_ok() && !line.contains("\t(")
        {
            return Some(Self::Conllu);
        }
        let mut tokens = line.split('#').next()?.split_whitespace();
        let (label, feature) = (tokens.next()?, tokens.next()?);
        let is_feature = |(name, value): (&str, &str)| {
            name == "qid" || (name.parse::<u64>().is_ok() && parse_number(value).is_some())
        };
        (parse_number(label).is_some() && feature.split_once(':').is_some_and(is_feature))
            .then_some(Self::SvmLight)
    }
}
