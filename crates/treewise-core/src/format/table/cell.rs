//! What a cell seems to hold: the name of a column, a tree or a missing value.

use unicode_normalization::UnicodeNormalization;

use crate::example::starts_as_tree;

pub(crate) const LABEL_NAMES: &[&str] = &["label", "class", "target", "y", "relevance", "category", "gold"];
pub(crate) const QUERY_NAMES: &[&str] = &["qid", "query_id", "question_id", "query"];
pub(crate) const TEXT_NAMES: &[&str] = &["sentence", "sentences", "text", "stimulus", "utterance"];
pub const ID_NAMES: &[&str] = &["id", "candidate_id", "answer_id", "doc_id", "docid", "docno", "sent_id"];

/// The form in which names are compared: lower case, NFC, and `_` between words.
pub(crate) fn normalized(name: &str) -> String {
    name.replace([' ', '\u{a0}', '-'], "_").to_lowercase().nfc().collect()
}

/// Whether it names a column that is found without a flag, which makes its row a likely header.
pub(crate) fn is_standard_name(name: &str) -> bool {
    let name = normalized(name);
    [LABEL_NAMES, QUERY_NAMES, ID_NAMES, &["tree"]].iter().any(|names| names.contains(&name.as_str()))
}

/// Whether it is what R, pandas, a database or a spreadsheet writes for a missing value of any kind.
pub(crate) fn is_null(cell: &str) -> bool {
    ["", "NA", "<NA>", "NaN", "nan", "N/A", "n/a", "NULL", "null", r"\N"].contains(&cell) || is_error(cell)
}

/// Whether it is what a spreadsheet shows for a formula that failed.
pub(crate) fn is_error(cell: &str) -> bool {
    ["#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!", "#SPILL!", "#CALC!"].contains(&cell)
}

/// Whether it stands for a missing value in a column of numbers.
pub(crate) fn is_missing(cell: &str) -> bool {
    is_null(cell) || ["-", "?", ".", "None"].contains(&cell)
}

/// Whether `text` is a whole tree, by its brackets alone.
pub(crate) fn looks_like_tree(text: &str) -> bool {
    let count = |bracket: char| text.matches(bracket).count();
    let in_brackets = starts_as_tree(text) && text.ends_with(')') && count('(') == count(')');
    in_brackets || is_json_structure(text)
}

pub(crate) fn is_json_structure(text: &str) -> bool {
    text.starts_with('{') && (text.contains("\"children\"") || text.contains("\"nodes\""))
}
