//! A treebank's tokens in the ordinary spelling that transformers were trained on.

use treewise_core::format::plain_spelling;
use treewise_core::lexical::unescape_bracket;

const CLITICS: [&str; 7] = ["n't", "'s", "'re", "'ve", "'ll", "'d", "'m"];

/// A token as it would be written.
pub(crate) struct Spelled {
    pub(crate) text: String,
    /// Whether no space comes before it.
    pub(crate) is_attached: bool,
}

/// Undoes the escapes and the tokenisation, as in `do n't` and `-LRB- so -RRB-`. No token's spelling depends on a
/// later one.
pub(crate) fn ordinary_spelling(tokens: &[&str]) -> Vec<Spelled> {
    let (mut is_quoting, mut binds_next) = (false, false);
    let spell = |token: &&str| {
        let plain = plain_spelling(token);
        let (text, binds_back, binds) = match unescape_bracket(&plain) {
            quote @ ("``" | "“" | "''" | "”" | "\"") => {
                is_quoting = if quote == "\"" { !is_quoting } else { matches!(quote, "``" | "“") };
                ("\"", !is_quoting, is_quoting)
            }
            "`" | "‘" => ("'", false, true),
            "'" | "’" => ("'", true, false),
            text @ ("(" | "[" | "{" | "$" | "#" | "£" | "€" | "¿" | "¡") => (text, false, true),
            text @ ("-" | "/") => (text, true, true),
            text => {
                let is_mark = text.chars().all(|mark| ".,;:!?%)]}…".contains(mark));
                (text, is_mark || CLITICS.iter().any(|clitic| clitic.eq_ignore_ascii_case(text)), false)
            }
        };
        let text = text.replace("-LRB-", "(").replace("-RRB-", ")").replace("\\/", "/").replace("\\*", "*");
        Spelled {
            text: text.replace('\u{a0}', " "),
            is_attached: std::mem::replace(&mut binds_next, binds) || binds_back,
        }
    };
    tokens.iter().map(spell).collect()
}
