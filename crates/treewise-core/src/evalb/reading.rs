//! The words and brackets in the text of one sentence.

use super::is_space;
use crate::Fault;
use crate::format::locate::Locator;
use crate::format::{MAX_NODES, TOO_MANY_NODES, is_blank};
use crate::score::brackets::Bracketing;

/// Whether `\(` and `\)` are part of a token, as this crate writes them, or a backslash before a
/// real bracket, as EVALB has it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Backslash {
    Escapes,
    Literal,
}

impl Backslash {
    /// Escapes only in a file that EVALB would not read cleanly.
    pub(super) fn used_in(text: &str) -> Self {
        let needs_escapes =
            text.contains("\\(") || (text.contains("\\)") && Self::Escapes.balance(text) == 0);
        if needs_escapes { Self::Escapes } else { Self::Literal }
    }

    /// Opening brackets minus closing ones.
    pub(super) fn balance(self, text: &str) -> isize {
        let count = |bracket| text.bytes().filter(|&byte| byte == bracket).count() as isize;
        let escaped = |pair| if self == Self::Escapes { text.matches(pair).count() as isize } else { 0 };
        count(b'(') - escaped("\\(") - count(b')') + escaped("\\)")
    }

    /// The token that starts `text`, which may be empty, and what follows it.
    fn split_token(self, text: &str) -> (&str, &str) {
        let mut escaped = false;
        let ends_token = |character| {
            let ends = is_space(character) || (matches!(character, '(' | ')') && !escaped);
            escaped = character == '\\' && self == Self::Escapes;
            ends
        };
        text.split_at(text.find(ends_token).unwrap_or(text.len()))
    }
}

/// Passes over the numbers that a parser may write before a tree.
pub(super) fn after_score(text: &str) -> &str {
    let (before, tree) = text.split_at(text.find('(').unwrap_or(text.len()));
    let is_score = |part: &str| matches!(part, "" | "|||") || part.parse::<f64>().is_ok();
    if before.split(is_blank).all(is_score) { tree } else { text }
}

/// A sentence that could be read, though its brackets may not balance.
#[derive(Default)]
pub(super) struct Reading<'a> {
    pub(super) bracketing: Bracketing<'a>,
    /// Each counts as an error of the run.
    pub(super) faults: Vec<Fault>,
    /// The first bracket like `(dog)`, which holds a label and no word.
    pub(super) wordless: Option<Fault>,
}

/// More faults than this in one sentence are neither shown nor counted.
const MAX_FAULTS: usize = 1000;

const NEVER_CLOSED: &str = "this \"(\" is never closed";
const UNTAGGED: &str = "this word has no tag of its own; expected \"(TAG word)\"";

/// Fails at text that is neither a label nor a tagged word. `locator` is that of `text`.
pub(super) fn read<'a>(
    text: &'a str,
    backslash: Backslash,
    locator: &mut Locator<'_>,
) -> Result<Reading<'a>, Fault> {
    let mut reading = Reading::default();
    let mut rest = Some(after_score(text)).filter(|tree| !tree.is_empty()).unwrap_or(text);
    // Where the tree starts that is open, or that was closed last.
    let (mut root, mut nodes) = (rest, 0);
    loop {
        rest = rest.trim_start_matches(is_blank);
        let is_open = reading.bracketing.is_open();
        match rest.as_bytes().first() {
            None => break,
            Some(b'(') => {
                root = if is_open { root } else { rest };
                nodes += 1;
                if nodes > MAX_NODES {
                    return Err(locator.fault_at(root, TOO_MANY_NODES));
                }
                rest = read_opening(rest, backslash, &mut reading, locator)?;
            }
            Some(b')') => {
                if !is_open && reading.faults.len() < MAX_FAULTS {
                    reading.faults.push(locator.fault_at(rest, "this \")\" closes nothing"));
                }
                reading.bracketing.close();
                rest = &rest[1..];
            }
            Some(_) if is_open => return Err(locator.fault_at(rest, UNTAGGED)),
            Some(_) => return Err(locator.fault_at(rest, "this text is outside any tree; expected \"(\"")),
        }
    }
    if reading.bracketing.is_open() {
        reading.faults.push(locator.fault_at(root, NEVER_CLOSED));
    }
    Ok(reading)
}

/// Reads a whole `(TAG word)`, or else the `(LABEL` that starts `text`, and returns what follows.
fn read_opening<'a>(
    text: &'a str,
    backslash: Backslash,
    reading: &mut Reading<'a>,
    locator: &mut Locator<'_>,
) -> Result<&'a str, Fault> {
    let next_token = |text: &'a str| {
        let (token, rest) = backslash.split_token(text.trim_start_matches(is_space));
        (token, rest.trim_start_matches(is_space))
    };
    let (mut label, mut after_label) = backslash.split_token(&text[1..]);
    if label.is_empty() && !next_token(after_label).1.starts_with(')') {
        // A space before the label, as in `( NP (…))`; but `( dog)` is a word without a tag.
        (label, after_label) = backslash.split_token(after_label.trim_start_matches(is_space));
    }
    let (word, after_word) = next_token(after_label);
    if after_label.starts_with(')') {
        if !label.is_empty() && reading.wordless.is_none() {
            let cause = "this bracket has a label and no word, so it is left out, as are any others like it";
            reading.wordless = Some(locator.fault_at(text, cause));
        }
    } else if let Some(rest) = after_word.strip_prefix(')') {
        reading.bracketing.word(label, word);
        return Ok(rest);
    } else if after_word.is_empty() && !word.is_empty() {
        return Err(locator.fault_at(text, NEVER_CLOSED));
    }
    reading.bracketing.open(label);
    Ok(after_label)
}
