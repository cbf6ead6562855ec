//! The whole text of one file.

use std::sync::Arc;

use super::declared::{Comma, Format, Quoting, Separator, ending};
use super::encoding::{decode, escape_malformed};
use super::memory::{check_room_to_parse, too_large};
use super::path::{Input, ToInput};
use super::source::Source;
use super::workbook;
use crate::{Place, Result};

/// The text of a file, with `\n` for every line end.
pub struct Text {
    pub name: Arc<str>,
    pub content: String,
    /// The format that its user gave, or else what its ending says.
    pub format: Option<Format>,
    /// Whether its user gave the format, so that the contents have no say.
    pub is_format_given: bool,
    /// The only separator that a table may have.
    pub separator: Option<Separator>,
    /// What its user says of a table's quotes, and of the commas in its numbers.
    pub quoting: Option<Quoting>,
    pub comma: Option<Comma>,
    /// Whether it is a workbook's sheet, written as TSV. A point in a number is then a decimal point, and a
    /// form feed is a line break within a cell.
    pub is_workbook: bool,
    /// How many empty columns of that sheet were left out.
    pub(super) first_column: usize,
}

impl Text {
    /// A text of which nothing is declared.
    pub fn new(content: impl Into<String>, name: impl Into<Arc<str>>) -> Self {
        let (name, content) = (name.into(), content.into());
        Self {
            name,
            content,
            format: None,
            is_format_given: false,
            separator: None,
            quoting: None,
            comma: None,
            is_workbook: false,
            first_column: 0,
        }
    }

    /// A cell of this text, with its line breaks.
    pub(in crate::format) fn restored(&self, cell: &str) -> String {
        if self.is_workbook { cell.replace(workbook::LINE_BREAK, "\n") } else { cell.into() }
    }

    /// The format that its user gave.
    pub fn given_format(&self) -> Option<Format> {
        self.format.filter(|_| self.is_format_given)
    }
}

/// White space, and the byte-order marks that concatenated files leave behind.
#[inline]
pub fn is_blank(character: char) -> bool {
    character.is_whitespace() || character == '\u{feff}'
}

/// Reads a file, or standard input for `-`.
pub fn read_text(path: impl ToInput) -> Result<Text> {
    let input = path.to_input();
    read(Source::open(&input)?, &input, false)
}

/// The same for the stand-ins of EVALB and SVM-Light-TK. Those only compare bytes, so their results do not
/// depend on the encoding, and a file that declares none may hold any bytes.
pub fn read_text_bytewise(path: impl ToInput) -> Result<Text> {
    let input = path.to_input();
    read(Source::open(&input)?, &input, true)
}

/// The same for a file that may be a workbook.
pub(super) fn read_text_or_sheet(input: &Input) -> Result<Text> {
    let mut source = Source::open_any(input)?;
    if source.head.starts_with(b"PK\x03\x04")
        && let Some(sheet) = workbook::read(&source.read_lines(usize::MAX)?, &source.name, input)?
    {
        return Ok(sheet);
    }
    read(source.unless_foreign()?, input, false)
}

fn read(mut source: Source, input: &Input, is_bytewise: bool) -> Result<Text> {
    let (mut bytes, start) = (source.read_lines(usize::MAX)?, Place::new(source.name.clone(), 1));
    bytes.shrink_to_fit();
    let bytes =
        if is_bytewise && source.encoding.is_none() { escape_malformed(bytes, &start)? } else { bytes };
    let content = decode(bytes, source.encoding, &start)?;
    check_room_to_parse(&content).map_err(|shortage| source.refusal(too_large(shortage)))?;
    // A file called .csv often has semicolons or tabs, so only .tsv says what the separator is.
    let is_tsv = ending(&input.path).is_some_and(|ending| ending == "tsv") && content.contains('\t');
    Ok(Text {
        format: input.declared_format(),
        is_format_given: input.format.is_some(),
        separator: input.separator.or(is_tsv.then_some(Separator(b'\t'))),
        quoting: input.quoting,
        comma: input.comma,
        ..Text::new(content, source.name)
    })
}
