//! Parameter files: one `KEY value` on each line.

use std::collections::BTreeSet;

use super::is_space;
use crate::format::locate::Locator;
use crate::format::{ToInput, read_text_bytewise};
use crate::score::BracketRules;
use crate::{Fault, Place, Result};

/// The settings of a run.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Parameters {
    /// How sentences are compared.
    pub rules: BracketRules,
    /// The greatest length of a sentence in the second summary.
    pub cutoff: i64,
    /// The run ends at error number `max_errors + 2`.
    pub max_errors: i64,
    /// Whether [`Evaluation::differences`](super::Evaluation::differences) is asked for.
    pub debug: bool,
}

impl Default for Parameters {
    fn default() -> Self {
        Self { rules: BracketRules::default(), cutoff: 40, max_errors: 10, debug: false }
    }
}

/// What is doubtful about a line. The run goes on regardless.
type Warning = Option<String>;

impl Parameters {
    /// Applies a parameter file on top of these settings, and returns a warning for each line that
    /// may not do what its writer meant.
    pub fn apply_file(&mut self, path: impl ToInput) -> Result<Vec<Fault>> {
        let text = read_text_bytewise(path)?;
        let mut locator = Locator::new(&text.content, Place::new(text.name, 1));
        let lines = text.content.lines().map(|line| line.trim_end_matches(is_space));
        let settings = lines.filter(|line| !line.is_empty() && !line.trim_start().starts_with('#'));
        Ok(settings.filter_map(|line| Some(locator.fault_at(line, self.apply_line(line)?))).collect())
    }

    fn apply_line(&mut self, line: &str) -> Warning {
        let (key, value) = line.split_once(is_space).unwrap_or((line, ""));
        let value = value.trim_start_matches(is_space);
        let rules = &mut self.rules;
        match key {
            "DEBUG" => set_number(value, |number| self.debug = number > 0),
            "MAX_ERROR" => set_number(value, |number| self.max_errors = number),
            "CUTOFF_LEN" => set_number(value, |number| self.cutoff = number),
            "LABELED" => set_number(value, |number| rules.labelled = number != 0),
            "DELETE_LABEL" => add_label(value, &mut rules.deleted),
            "DELETE_LABEL_FOR_LENGTH" => add_label(value, &mut rules.deleted_for_length),
            "QUOTE_LABEL" => add_label(value, &mut rules.quote_tags),
            "EQ_LABEL" => add_pair(value, &mut rules.equivalent_labels),
            "EQ_WORD" => add_pair(value, &mut rules.equivalent_words),
            "" => Some("this line is ignored, because its key does not start the line".into()),
            _ => Some(format!("the key {key:?} is unknown, so this line is ignored")),
        }
    }
}

/// Takes the digits that start the value, or 0 if there are none, as C's `atoi` does.
fn set_number(value: &str, set: impl FnOnce(i64)) -> Warning {
    let unsigned = value.strip_prefix(['+', '-']).unwrap_or(value);
    let rest = unsigned.trim_start_matches(|character: char| character.is_ascii_digit());
    let digits = unsigned[..unsigned.len() - rest.len()].bytes().map(|digit| i64::from(digit - b'0'));
    let size = digits.fold(0, |size: i64, digit| size.saturating_mul(10).saturating_add(digit));
    let number = if value.starts_with('-') { -size } else { size };
    set(number);
    (value.parse() != Ok(number)).then(|| format!("expected a whole number; {value:?} is taken as {number}"))
}

fn add_label(value: &str, labels: &mut BTreeSet<String>) -> Warning {
    if value.is_empty() {
        return Some("this line is ignored, because its key has no value".into());
    }
    labels.insert(value.to_owned());
    value
        .contains(is_space)
        .then(|| format!("{value:?} matches no label; give one on each line, and no more"))
}

fn add_pair(value: &str, pairs: &mut Vec<(String, String)>) -> Warning {
    let parts: Vec<&str> = value.split(is_space).filter(|part| !part.is_empty()).collect();
    let [left, right] = parts[..] else {
        return Some(format!("this line is ignored, because it needs two values and has {}", parts.len()));
    };
    pairs.push((left.to_owned(), right.to_owned()));
    None
}
