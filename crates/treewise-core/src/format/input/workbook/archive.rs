//! A workbook's zip file is measured before calamine unpacks it, since a small one can expand without end.

use std::io::{self, Cursor, Read};

use zip::ZipArchive;

use super::{Refusal, check_memory, damaged};

pub(super) type Archive<'a> = ZipArchive<Cursor<&'a [u8]>>;

const MAX_UNPACKED: u64 = 256 << 20;

/// By OpenDocument's media type.
pub(super) fn is_spreadsheet(archive: &mut Archive<'_>) -> bool {
    let mut kind = String::new();
    archive.by_name("mimetype").is_ok_and(|entry| entry.take(100).read_to_string(&mut kind).is_ok())
        && kind.contains("spreadsheet")
}

/// Whether Excel is asked to compute every formula on opening, as it is by the scripts that cannot.
pub(super) fn awaits_calculation(archive: &mut Archive<'_>) -> bool {
    let mut book = String::new();
    archive.by_name("xl/workbook.xml").is_ok_and(|mut entry| entry.read_to_string(&mut book).is_ok())
        && book.contains(r#"fullCalcOnLoad="1""#)
}

/// Unpacks each part, since its stated size may be false. That also tests the checksums.
pub(super) fn check_size(archive: &mut Archive<'_>) -> Result<(), Refusal> {
    let (mut left, mut memory) = (MAX_UNPACKED, 0);
    for index in 0..archive.len() {
        let part = archive.by_index(index).map_err(damaged)?;
        let name = String::from_utf8_lossy(part.name_raw()).to_lowercase();
        let size = match part.size() {
            stated if stated > left => stated,
            _ => io::copy(&mut part.take(left + 1), &mut io::sink()).map_err(damaged)?,
        };
        let cause = "unpacked, this workbook passes the limit of 256 MiB; save the sheet as CSV";
        left = left.checked_sub(size).ok_or(cause)?;
        // At worst, for each byte: sheets are read as a stream, strings are listed, and styles become structures.
        memory += size as usize
            * match &*name {
                "xl/sharedstrings.xml" => 12,
                "xl/styles.xml" | "xl/workbook.xml" => 150,
                _ => 4,
            };
    }
    check_memory(memory)
}
