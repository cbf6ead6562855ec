//! What a flag or a file's ending says about its contents.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

use crate::{Error, Result, choices};

/// The format of a file of trees, examples or sentences.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Bracketed trees.
    Brackets,
    /// CoNLL-U, or CoNLL-U Plus.
    Conllu,
    /// KeLP's examples.
    Kelp,
    /// The examples of SVM-Light and SVM-Light-TK.
    SvmLight,
    /// CSV, TSV or a workbook.
    Table,
    /// JSON Lines, or a list in JSON.
    Jsonl,
    /// Plain text.
    Text,
}

/// Each format's name and endings. `.txt` and `.dat` say nothing, as people keep anything in them.
const FORMATS: [(Format, &str, &[&str]); 7] = [
    (Format::Brackets, "brackets", &["mrg", "ptb", "psd", "penn", "tree", "trees", "gld"]),
    (Format::Conllu, "conllu", &["conllu", "conllup"]),
    (Format::Kelp, "kelp", &["klp"]),
    (Format::SvmLight, "svmlight", &["svmlight", "libsvm"]),
    (Format::Table, "table", &["csv", "tsv", "xlsx", "xlsm", "ods"]),
    (Format::Jsonl, "jsonl", &["jsonl", "ndjson", "json"]),
    (Format::Text, "text", &[]),
];

impl Format {
    /// The names that [`FromStr`] takes.
    pub fn names() -> impl Iterator<Item = &'static str> {
        FORMATS.iter().map(|&(_, name, _)| name)
    }

    /// What the ending of `path` says, also before `.gz` or `.zst`.
    pub fn of_path(path: &Path) -> Option<Self> {
        let ending = ending(path)?;
        FORMATS.iter().find(|(.., endings)| endings.contains(&&*ending)).map(|&(format, ..)| format)
    }
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        FORMATS.iter().find(|format| format.1 == name).map(|&(format, ..)| format).ok_or_else(|| {
            let names = Vec::from_iter(Self::names()).join(", ");
            Error::setting("format", format!("must be one of {names}, not {name:?}"))
        })
    }
}

impl fmt::Display for Format {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(FORMATS.iter().find(|format| format.0 == *self).map_or("", |format| format.1))
    }
}

/// The ending of a file's name before any for its compression, in lower case.
pub fn ending(path: &Path) -> Option<String> {
    let name = path.file_name()?.to_string_lossy().to_lowercase();
    let name = name.strip_suffix(".gz").or(name.strip_suffix(".zst")).unwrap_or(&name);
    Some(Path::new(name).extension()?.to_str()?.into())
}

choices! {
    /// What a double quote at the start of a table's cell is.
    pub enum Quoting {
        /// It encloses the cell, which may hold separators and line breaks.
        Csv = "csv",
        /// It is text.
        Text = "text",
    }
}

choices! {
    /// What a comma between the digits of a table's cell is.
    pub enum Comma {
        /// The decimal mark: `1,234` is 1.234.
        Decimal = "decimal",
        /// It sets off thousands: `1,234` is 1234.
        Thousands = "thousands",
        /// It separates the numbers of a vector: `1,234` is 1 and 234.
        List = "list",
    }
}

/// What stands between the cells of a table, parsed from the character itself or from `tab`, `comma`,
/// `semicolon` or `space`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Separator(pub(in crate::format) u8);

impl FromStr for Separator {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name.as_bytes() {
            b"tab" | b"\t" | br"\t" => Ok(Self(b'\t')),
            b"comma" => Ok(Self(b',')),
            b"semicolon" => Ok(Self(b';')),
            b"space" | b" " => Ok(Self(b' ')),
            &[sign] if sign.is_ascii_punctuation() && sign != b'"' => Ok(Self(sign)),
            _ => {
                let choices = "tab, comma, semicolon, space or one sign such as |";
                Err(Error::setting("separator", format!("must be {choices}, not {name:?}")))
            }
        }
    }
}
