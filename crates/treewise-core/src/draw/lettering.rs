//! Any text as something that can be seen, measured, and put into XML or LaTeX.

use std::borrow::Cow;
use std::fmt::{self, Display, Write};

use unicode_width::UnicodeWidthChar;

/// Spells out the characters that would break a line, steer a terminal, turn the text around or make
/// XML invalid.
pub(super) fn visible(text: &str) -> Cow<'_, str> {
    let needs_escape = |character: char| {
        character.is_control()
            || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
    };
    // An accent at the start would sit on whatever is drawn to its left.
    let needs_base = text.starts_with(|first: char| first.width() == Some(0) && !needs_escape(first));
    if !needs_base && !text.contains(needs_escape) {
        return text.into();
    }
    let mut shown = String::from(if needs_base { "◌" } else { "" });
    for character in text.chars() {
        if needs_escape(character) {
            shown.extend(character.escape_unicode());
        } else {
            shown.push(character);
        }
    }
    shown.into()
}

/// At most `max` characters, and an ellipsis if there were more.
pub fn shortened(text: &str, max: usize) -> Cow<'_, str> {
    text.char_indices().nth(max).map_or(text.into(), |(end, _)| format!("{}…", &text[..end]).into())
}

/// An estimate for a proportional font of 14 pixels, on the generous side as the font is not known.
pub fn pixels(text: &str) -> usize {
    let tenths = |character: char| match character {
        'i' | 'j' | 'l' | '.' | ',' | ':' | ';' | '\'' | '`' | '!' => 39,
        'f' | 'r' | 't' | 'I' | '-' | '(' | ')' | '[' | ']' | ' ' => 53,
        'm' | 'w' | 'M' | 'W' | '@' | '%' | '—' | '…' => 133,
        '+' | '<' | '=' | '>' | '#' | '&' | '~' => 105,
        _ if character.is_uppercase() => 101,
        _ if character.is_ascii() => 80,
        _ => [0, 88, 145][character.width().unwrap_or(0).min(2)],
    };
    text.chars().map(tenths).sum::<usize>().div_ceil(10)
}

/// Text for XML or HTML, in an element or an attribute.
pub struct Xml<'a>(pub &'a str);

impl Display for Xml<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        visible(self.0).chars().try_for_each(|character| match character {
            '&' => out.write_str("&amp;"),
            '<' => out.write_str("&lt;"),
            '>' => out.write_str("&gt;"),
            '"' => out.write_str("&quot;"),
            _ => out.write_char(character),
        })
    }
}

/// Text for LaTeX, in any font encoding.
pub(super) struct Latex<'a>(pub(super) &'a str);

impl Display for Latex<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut previous = ' ';
        for character in visible(self.0).chars() {
            // A kern keeps two hyphens, say, from becoming a dash.
            if matches!((previous, character), ('-', '-') | (',', ',') | ('!' | '?', '`')) {
                out.write_str(r"\kern0pt")?;
            }
            match character {
                '#' | '$' | '%' | '&' | '_' | '{' | '}' => write!(out, "\\{character}"),
                '\\' => out.write_str(r"\textbackslash{}"),
                '~' => out.write_str(r"\textasciitilde{}"),
                '^' => out.write_str(r"\textasciicircum{}"),
                '<' => out.write_str(r"\textless{}"),
                '>' => out.write_str(r"\textgreater{}"),
                '|' => out.write_str(r"\textbar{}"),
                '"' => out.write_str(r"\texttt{\char34}"),
                // pdfLaTeX knows few of Unicode's spaces.
                _ if character.is_whitespace() => out.write_str(r"\ "),
                _ => out.write_char(character),
            }?;
            previous = character;
        }
        Ok(())
    }
}
