//! The tokens of Prolog.

use treewise_core::format::is_blank;

use crate::notation::Mistake;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Token<'a> {
    /// A word in lower case, or a run of signs. It may be an operator.
    Name(&'a str),
    Quoted(String),
    Variable(&'a str),
    Number(&'a str),
    Mark(char),
    /// The full stop after a clause.
    Stop,
    End,
}

fn is_sign(character: char) -> bool {
    "+-*/\\^<>=~:.?@#&$".contains(character)
}

fn is_letter(character: char) -> bool {
    character.is_alphanumeric() || character == '_' || !(character.is_ascii() || is_blank(character))
}

/// The text after any blanks and comments.
pub(super) fn after_layout(mut text: &str) -> Result<&str, Mistake<'_>> {
    loop {
        text = text.trim_start_matches(is_blank);
        if text.starts_with('%') {
            text = &text[text.find('\n').unwrap_or(text.len())..];
        } else if let Some(inside) = text.strip_prefix("/*") {
            text = inside.split_once("*/").ok_or((text, "this comment is never closed".to_owned()))?.1;
        } else {
            return Ok(text);
        }
    }
}

/// The token that `text` starts with, and what follows it.
pub(super) fn next_token(text: &str) -> Result<(Token<'_>, &str), Mistake<'_>> {
    let run =
        |belongs: fn(char) -> bool| text.split_at(text.find(|next| !belongs(next)).unwrap_or(text.len()));
    let Some(first) = text.chars().next() else { return Ok((Token::End, text)) };
    let after = &text[first.len_utf8()..];
    Ok(match first {
        '.' if after.chars().next().is_none_or(|next| is_blank(next) || next == '%') => (Token::Stop, after),
        '(' | ')' | '[' | ']' | '{' | '}' | ',' | '|' | ';' | '!' => (Token::Mark(first), after),
        '\'' => quoted(text)?,
        '0'..='9' => number(text),
        '"' | '`' | '‘' | '’' | '“' | '”' => {
            return Err((
                text,
                "a word takes single, straight quotes and stands in a list, as in ['New York']".into(),
            ));
        }
        _ if first == '_' || first.is_uppercase() => (Token::Variable(run(is_letter).0), run(is_letter).1),
        _ if is_letter(first) => (Token::Name(run(is_letter).0), run(is_letter).1),
        _ if is_sign(first) => (Token::Name(run(is_sign).0), run(is_sign).1),
        _ => return Err((text, format!("{first:?} is no part of a clause"))),
    })
}

fn number(text: &str) -> (Token<'_>, &str) {
    let digits = |from: usize| from + text[from..].bytes().take_while(u8::is_ascii_digit).count();
    let mut end = digits(0);
    for marks in [&["."][..], &["e-", "e+", "e", "E-", "E+", "E"]] {
        let start = marks.iter().find(|mark| text[end..].starts_with(**mark)).map(|mark| end + mark.len());
        end = start.filter(|&start| digits(start) > start).map_or(end, digits);
    }
    (Token::Number(&text[..end]), &text[end..])
}

fn quoted(text: &str) -> Result<(Token<'_>, &str), Mistake<'_>> {
    let (mut name, mut rest) = (String::new(), text[1..].chars());
    loop {
        let here = rest.as_str();
        name.push(match rest.next() {
            None | Some('\n') => return Err((text, "this quote is never closed".into())),
            Some('\'') if !rest.as_str().starts_with('\'') => {
                return Ok((Token::Quoted(name), rest.as_str()));
            }
            Some('\'' | '\\') => match rest.next() {
                Some('n') => '\n',
                Some('t') => '\t',
                Some(itself @ ('\\' | '\'' | '"' | '`')) => itself,
                _ => return Err((here, "a backslash in quotes is written twice".into())),
            },
            Some(character) => character,
        });
    }
}
