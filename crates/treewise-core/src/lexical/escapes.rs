//! The Penn Treebank's escapes: `-LRB-` and its kin for brackets, and a backslash before `/` and `*`.

use unicode_normalization::UnicodeNormalization;

/// Each bracket, and its escape.
pub(crate) const BRACKETS: [(&str, &str); 6] =
    [("(", "-LRB-"), (")", "-RRB-"), ("[", "-LSB-"), ("]", "-RSB-"), ("{", "-LCB-"), ("}", "-RCB-")];

/// How the treebank writes a token that is a bracket or holds a slash; `None` for any other.
pub fn escape(token: &str) -> Option<String> {
    match BRACKETS.iter().find(|(bracket, _)| *bracket == token) {
        Some(&(_, escaped)) => Some(escaped.into()),
        None => token.contains('/').then(|| token.replace('/', "\\/")),
    }
}

/// Escapes the parentheses anywhere in `token`, since only they would break a bracketed tree.
pub(crate) fn escape_parentheses(token: &str) -> String {
    let [(open, escaped_open), (close, escaped_close), ..] = BRACKETS;
    token.replace(open, escaped_open).replace(close, escaped_close)
}

/// The bracket that `token` is the escape of, or else the token itself.
pub fn unescape_bracket(token: &str) -> &str {
    BRACKETS.iter().find(|(_, escaped)| *escaped == token).map_or(token, |(bracket, _)| bracket)
}

/// Whether `token` has the form `-??B-`, and so is no word despite its letters.
pub(crate) fn looks_like_escaped_bracket(token: &str) -> bool {
    matches!(token.as_bytes(), [b'-', _, _, b'B', b'-'])
}

/// The spelling that a token shares with its variants in treebanks and in typeset text: unescaped, in
/// NFC and lower case, and with plain quotes, dashes and ellipses.
pub fn fold_token(token: &str) -> String {
    let plain = match token {
        "``" | "''" | "“" | "”" | "„" | "«" | "»" => "\"",
        "`" | "‘" => "'",
        "—" | "―" | "---" => "--",
        "…" => "...",
        _ if token.contains('\\') || !token.is_ascii() => {
            let composed: String = token.nfc().collect();
            return composed.replace("\\/", "/").replace("\\*", "*").replace('’', "'").to_lowercase();
        }
        _ => unescape_bracket(token),
    };
    plain.to_lowercase()
}
