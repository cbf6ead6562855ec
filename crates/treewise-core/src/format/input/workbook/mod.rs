//! Workbooks (.xlsx and .ods), through calamine. A sheet goes on to the table reader as TSV, a line for each row.

mod archive;
mod ods;
mod sheet;
mod xlsx;

use std::io::Cursor;

use calamine::{Ods, Reader, SheetType, SheetVisible, Xlsx};
use sheet::Sheet;
pub(super) use sheet::{LINE_BREAK, name_cells};

use super::declared::{Format, Quoting, Separator};
use super::path::Input;
use super::text::Text;
use crate::{Error, Result};

/// Why a workbook cannot be read.
type Refusal = String;

/// The chosen sheet of the zip file `bytes`, which is called `name`; `None` if that is no workbook.
pub(super) fn read(bytes: &[u8], name: &str, input: &Input) -> Result<Option<Text>> {
    let chosen = || {
        let Some(mut book) = Book::open(bytes)? else { return Ok(None) };
        match input.format.filter(|&format| format != Format::Table) {
            Some(format) => Err(format!("this is a workbook, which is a table, and --format says {format}")),
            None => book.chosen(input.sheet.as_deref()).map(Some),
        }
    };
    let Some((title, sheet)) = chosen().map_err(|cause| Error::Data(format!("{name}: {cause}")))? else {
        return Ok(None);
    };
    let name = format!("{name}[{title}]");
    let (content, first_column) = sheet.to_tsv().map_err(|cause| Error::Data(format!("{name}: {cause}")))?;
    Ok(Some(Text {
        format: Some(Format::Table),
        is_format_given: true,
        separator: Some(Separator(b'\t')),
        quoting: Some(Quoting::Csv),
        comma: input.comma,
        is_workbook: true,
        first_column,
        ..Text::new(content, name)
    }))
}

enum Book<'a> {
    /// With whether its formulas are yet to be computed.
    Xlsx(Box<Xlsx<Cursor<&'a [u8]>>>, bool),
    Ods(Box<Ods<Cursor<&'a [u8]>>>, Vec<ods::Outline>),
}

impl<'a> Book<'a> {
    fn open(bytes: &'a [u8]) -> Result<Option<Self>, Refusal> {
        let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
        let is_ods = archive::is_spreadsheet(&mut archive);
        let has = |entry: &str| archive.index_for_name(entry).is_some();
        if !is_ods && !has("xl/workbook.xml") && !has("xl\\workbook.xml") {
            return Ok(None);
        }
        archive::check_size(&mut archive)?;
        Ok(Some(if is_ods {
            let outlines = ods::outlines(&mut archive)?;
            Self::Ods(Box::new(Ods::new(Cursor::new(bytes)).map_err(damaged)?), outlines)
        } else {
            let book = Xlsx::new(Cursor::new(bytes)).map_err(damaged)?;
            Self::Xlsx(Box::new(book), archive::awaits_calculation(&mut archive))
        }))
    }

    /// The sheet that is `wanted` by its name or number, or else the only visible one with data.
    fn chosen(&mut self, wanted: Option<&str>) -> Result<(String, Sheet), Refusal> {
        let mut all = match self {
            Self::Xlsx(book, _) => book.sheets_metadata().to_vec(),
            Self::Ods(book, _) => book.sheets_metadata().to_vec(),
        };
        all.retain(|sheet| sheet.typ == SheetType::WorkSheet);
        let names = Vec::from_iter(all.iter().map(|sheet| &*sheet.name));
        let position = if let Some(wanted) = wanted {
            let in_any_case = || names.iter().position(|name| name.to_lowercase() == wanted.to_lowercase());
            let by_number = || wanted.parse::<usize>().ok()?.checked_sub(1).filter(|&at| at < names.len());
            let found = names.iter().position(|&name| name == wanted).or_else(in_any_case).or_else(by_number);
            found.ok_or_else(|| format!("has no sheet {wanted:?}; it has {names:?}"))?
        } else {
            let mut filled = Vec::new();
            for at in (0..all.len()).filter(|&at| all[at].visible == SheetVisible::Visible) {
                filled.extend(self.has_data(at, names[at])?.then_some(at));
            }
            match filled[..] {
                [only] => only,
                [] => return Err(format!("no visible sheet holds data; --sheet chooses among {names:?}")),
                _ => {
                    let names = Vec::from_iter(filled.iter().map(|&at| names[at]));
                    return Err(format!(
                        "the sheets {names:?} hold data; choose one with --sheet (in Python, sheet=)"
                    ));
                }
            }
        };
        let name = names[position];
        let sheet = match self {
            Self::Xlsx(book, is_stale) => xlsx::sheet(book, name, *is_stale),
            Self::Ods(book, outlines) => ods::sheet(book, name, outlines.get(position)),
        };
        Ok((name.into(), sheet.map_err(|cause| format!("in the sheet {name:?}, {cause}"))?))
    }

    fn has_data(&mut self, position: usize, name: &str) -> Result<bool, Refusal> {
        match self {
            Self::Xlsx(book, _) => xlsx::has_data(book, name),
            Self::Ods(_, outlines) => Ok(outlines.get(position).is_some_and(ods::Outline::has_data)),
        }
    }
}

fn damaged(cause: impl std::fmt::Display) -> Refusal {
    format!("this workbook or zip file is damaged: {cause}")
}

fn check_memory(bytes: usize) -> Result<(), Refusal> {
    crate::memory::check(bytes).map_err(|shortage| format!("reading it {shortage}; save the sheet as CSV"))
}
