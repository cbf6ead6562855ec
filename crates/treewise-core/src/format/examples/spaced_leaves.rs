//! In SVM-Light-TK's trees, bare words that follow each other are one leaf, as in `(NNP New York)`.

use std::borrow::Cow;

/// How the reader of brackets takes a space within a token.
const SPACE: &str = "\\u{20}";

#[derive(Clone, Copy, PartialEq)]
enum After {
    Opening,
    Label,
    Word,
    Closing,
}

/// With an escaped space in place of each gap between two words.
pub(super) fn escape_gaps(text: &str) -> Cow<'_, str> {
    let (mut escaped, mut copied) = (String::new(), 0);
    let (mut after, mut gap, mut previous) = (After::Closing, None, b' ');
    for (offset, byte) in text.bytes().enumerate() {
        let is_escaped = std::mem::replace(&mut previous, byte) == b'\\';
        if byte.is_ascii_whitespace() {
            gap = gap.or(Some(offset));
            continue;
        }
        after = match (byte, after, gap.take()) {
            (b'(', ..) if !is_escaped => After::Opening,
            (b')', ..) if !is_escaped => After::Closing,
            (_, After::Opening, _) | (_, After::Label, None) => After::Label,
            (_, After::Word, Some(start)) => {
                escaped.extend([&text[copied..start], SPACE]);
                copied = offset;
                After::Word
            }
            _ => After::Word,
        };
    }
    if copied == 0 { text.into() } else { (escaped + &text[copied..]).into() }
}

/// A written tree with plain spaces in its leaves, if it then reads back the same.
pub(super) fn with_plain_gaps(tree: String) -> String {
    let plain = tree.replace(SPACE, " ");
    if escape_gaps(&plain) == tree { plain } else { tree }
}
