//! Which columns of a table write their numbers with a decimal comma, or set off their thousands.

use crate::example::{parse_number, with_decimal_point};
use crate::format::table::{Table, is_missing};
use crate::format::{Comma, Text};

/// No number is written longer.
const MAX_LENGTH: usize = 40;

/// A cell whose commas are of this kind, in the plain form of a number or a list, if it is one.
pub(super) fn plain_numbers(cell: &str, comma: Comma) -> Option<String> {
    match comma {
        Comma::Decimal => with_decimal_point(cell, ','),
        Comma::Thousands => with_decimal_point(cell, '.'),
        Comma::List => {
            let is_list = cell.contains(',') && cell.split(',').all(|part| parse_number(part).is_some());
            is_list.then(|| format!("[{cell}]"))
        }
    }
}

/// For each column, what its commas are, if its numbers must be rewritten. `is_scalar` says for each column
/// whether it can hold no vectors, as which `1,2` would have a second reading.
pub(super) fn commas(
    table: &Table<'_>,
    file: &Text,
    separator: u8,
    is_scalar: &[bool],
) -> Vec<Option<Comma>> {
    let has_comma = |column: usize| {
        table.rows.iter().any(|row| row.cell(column).len() <= MAX_LENGTH && row.cell(column).contains(','))
    };
    let signs = |column: usize| {
        // A workbook's numbers have no locale. Only text that stands for numbers has one.
        let has_numbers = || file.is_workbook && table.rows.iter().any(|row| row.cell(column).contains('.'));
        let has_signs = (separator == b';' || has_comma(column)) && !has_numbers();
        if has_signs { Signs::of(table, column) } else { Signs::default() }
    };
    let columns: Vec<(Signs, bool)> =
        (0..is_scalar.len()).map(signs).zip(is_scalar.iter().copied()).collect();
    let is_plain = |(signs, is_scalar): &(Signs, bool)| {
        let may_be_lists = signs.has_comma_in_all && !signs.has_leading_zero && !is_scalar;
        signs.suits_commas
            && signs.has_comma
            && (separator == b';' || (signs.rules_out_thousands && !may_be_lists))
    };
    // One column that leaves no doubt tells the writer's locale.
    let has_commas = columns.iter().any(is_plain);
    let mark = |(signs, is_scalar): &(Signs, bool)| {
        if let Some(declared) = file.comma.filter(|&comma| comma != Comma::List || !is_scalar) {
            // Beside a column with decimal commas, another may have points.
            (declared != Comma::Decimal || signs.suits_commas).then_some(declared)
        } else if has_commas && signs.suits_commas {
            Some(Comma::Decimal)
        } else {
            (signs.has_grouped_fraction && (*is_scalar || !signs.has_comma_in_all))
                .then_some(Comma::Thousands)
        }
    };
    columns.iter().map(mark).collect()
}

/// What the cells of one column show.
#[derive(Default)]
struct Signs {
    /// Most are numbers under a decimal comma, and none is one only under a decimal point.
    suits_commas: bool,
    has_comma: bool,
    has_comma_in_all: bool,
    /// As `1,5` and `0,125` do, but not `1,234`.
    rules_out_thousands: bool,
    /// As in `1,05`, which is no list.
    has_leading_zero: bool,
    /// As in `1,204.75`.
    has_grouped_fraction: bool,
}

impl Signs {
    fn of(table: &Table<'_>, column: usize) -> Self {
        let mut signs = Self { has_comma_in_all: true, ..Self::default() };
        let (mut margin, mut has_point) = (0isize, false);
        for cell in table.rows.iter().map(|row| row.cell(column)).filter(|cell| !is_missing(cell)) {
            let fraction = cell.split_once(',').map(|(_, fraction)| fraction);
            let is_number = |mark| cell.len() <= MAX_LENGTH && with_decimal_point(cell, mark).is_some();
            let (by_comma, by_point) = (is_number(','), is_number('.'));
            margin += if by_comma { 1 } else { -1 };
            has_point |= by_point && !by_comma && cell.contains('.');
            signs.has_comma_in_all &= fraction.is_some();
            let Some(fraction) = fraction else { continue };
            signs.has_comma |= by_comma;
            signs.rules_out_thousands |= by_comma && !by_point;
            signs.has_leading_zero |= by_comma && fraction.len() > 1 && fraction.starts_with('0');
            signs.has_grouped_fraction |= by_point && fraction.contains(['.', ',']);
        }
        Self { suits_commas: margin > 0 && !has_point, ..signs }
    }
}
