//! Which format a text is in, by what is declared and by its content.

use serde::de::IgnoredAny;

use super::conllu::is_conllu;
use super::header::{Fit, find_layout};
use super::kelp::is_kelp;
use super::lines::markers;
use crate::example::parse_number;
use crate::format::table::{Layout, looks_like_tree};
use crate::format::{Format, Text, is_blank};
use crate::{Error, Result};

/// A first line that is damaged should get its format's error, so a few lines have a say.
const SAMPLE_LINES: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Recognized {
    Brackets,
    Json,
    SvmLight,
    Kelp,
    Conllu,
    Table { layout: Layout, holds_trees: bool },
}

impl Recognized {
    /// The flag decides, and so do the endings of CoNLL-U and KeLP. Other endings are used loosely, so they
    /// yield to a first line that is plainly of another format.
    pub(crate) fn of(file: &Text) -> Result<Self> {
        let table = || {
            let (layout, fit) = find_layout(file);
            Self::Table { layout, holds_trees: matches!(fit, Fit::WithTrees(_)) }
        };
        let lines = file.content.lines().map(|line| line.trim_matches(is_blank));
        let lines: Vec<&str> = lines
            .filter(|line| !line.is_empty() && !line.starts_with('#') && !line.starts_with("//"))
            .take(SAMPLE_LINES)
            .collect();
        Ok(match (file.format, file.is_format_given) {
            (Some(Format::Conllu), _) => Self::Conllu,
            (Some(Format::Kelp), _) => Self::Kelp,
            (Some(Format::Brackets), true) => Self::Brackets,
            (Some(Format::SvmLight), true) => Self::SvmLight,
            (Some(Format::Jsonl), true) => Self::Json,
            (Some(Format::Table), true) => table(),
            (Some(Format::Text), _) => {
                let cause = "--format text declares plain text, where trees or examples are needed; \
                             `treewise parse` makes trees of text";
                return Err(Error::file(file.name.as_ref().as_ref(), cause));
            }
            (Some(Format::Brackets), false) => match Self::by_content(file, &lines) {
                Self::Table { holds_trees: false, .. } => Self::Brackets,
                found => found,
            },
            (ending, _) if ending == Some(Format::Table) || file.separator.is_some() => {
                let first = lines.first().unwrap_or(&"(");
                let is_json =
                    || serde_json::from_str::<IgnoredAny>(first).err().is_none_or(|error| error.is_eof());
                match Self::by_content(file, &lines[..lines.len().min(1)]) {
                    Self::Brackets if !starts_as_trees(first) => table(),
                    Self::Json if !is_json() => table(),
                    found => found,
                }
            }
            _ => Self::by_content(file, &lines),
        })
    }

    /// By its first `lines` that are no comments.
    fn by_content(file: &Text, lines: &[&str]) -> Self {
        if is_conllu(&file.content) {
            return Self::Conllu;
        }
        let first = lines.first().unwrap_or(&"(");
        let has_label_after_tree = first.split_once('\t').is_some_and(|(tree, rest)| {
            looks_like_tree(tree.trim()) && !rest.trim_start().starts_with(['(', '#'])
        }) || first.rsplit_once([',', ';']).is_some_and(|(tree, label)| {
            looks_like_tree(tree) && label.contains(char::is_alphanumeric) && !label.contains(['(', ')'])
        });
        if starts_as_trees(first) && !has_label_after_tree {
            return Self::Brackets;
        }
        if first.starts_with(['{', '[']) {
            return Self::Json;
        }
        if let Some(format) = lines.iter().find_map(|line| Self::of_line(line)) {
            return format;
        }
        // A table's row may also start with a number and a cell such as `1:0.5`.
        match find_layout(file) {
            (layout, Fit::WithTrees(_)) => Self::Table { layout, holds_trees: true },
            (layout, Fit::WithoutTrees) if !starts_with_features(first) => {
                Self::Table { layout, holds_trees: false }
            }
            _ if lines.iter().any(|line| starts_with_features(line)) => Self::SvmLight,
            _ => Self::Brackets,
        }
    }

    fn of_line(line: &str) -> Option<Self> {
        let parts = markers(line).1;
        (!parts.is_empty()).then(|| if is_kelp(&parts) { Self::Kelp } else { Self::SvmLight })
    }
}

fn starts_as_trees(line: &str) -> bool {
    ["(", "*x*", "/*", "/~*"].iter().any(|start| line.starts_with(start))
}

fn starts_with_features(line: &str) -> bool {
    let mut tokens = line.split('#').next().unwrap_or_default().split_whitespace();
    let is_feature = |(name, value): (&str, &str)| {
        name == "qid" || (name.parse::<u64>().is_ok() && parse_number(value).is_some())
    };
    tokens.next().and_then(parse_number).is_some()
        && tokens.next().and_then(|token| token.split_once(':')).is_some_and(is_feature)
}
