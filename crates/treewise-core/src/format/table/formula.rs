//! Against formula injection: what a spreadsheet would compute.

use std::borrow::Cow;

use crate::example::parse_number;

/// The cell, after a `'` if a spreadsheet would compute it. Signs alone, numbers and names such as `+wh` or
/// `@user` stay as they are, since scripts match on them.
pub fn escape_formula(cell: &str) -> Cow<'_, str> {
    let is_formula = match cell.trim_start().split_at_checked(1) {
        Some(("=", _)) => true,
        Some(("+" | "-", rest)) => !is_number(rest) && has_operand(rest),
        Some(("@", rest)) => has_operand(rest),
        _ => false,
    };
    if is_formula && cell.contains(char::is_alphanumeric) { format!("'{cell}").into() } else { cell.into() }
}

/// Without a sign, and as any locale writes it.
fn is_number(text: &str) -> bool {
    let digits = text.strip_suffix('%').unwrap_or(text);
    !text.starts_with(['+', '-'])
        && (parse_number(digits).is_some()
            || digits.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'.' | b',')))
}

/// Whether it holds a call, a link, a range, a string, a constant or a reference to a cell.
fn has_operand(text: &str) -> bool {
    let is_operand = |word: &str| {
        let rest = word.trim_start_matches(|letter: char| letter.is_ascii_alphabetic());
        let is_row = |row: &str| row.parse::<u32>().is_ok();
        let is_a1 = word.len() - rest.len() <= 3 && is_row(rest);
        let is_r1c1 = word.starts_with(['R', 'r']) && word[1..].split(['C', 'c']).all(is_row);
        let is_truth = ["true", "false"].iter().any(|truth| word.eq_ignore_ascii_case(truth));
        is_a1 || is_r1c1 || is_truth || parse_number(word).is_some()
    };
    text.contains(['(', '|', '!', ':', '$', '"', '[', '{'])
        || text.split(|sign: char| !sign.is_alphanumeric() && sign != '_').any(is_operand)
}
