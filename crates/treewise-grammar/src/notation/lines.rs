//! What each line of a grammar's text is, and the tokens to the right of an arrow.

use rustc_hash::FxHashSet;
use treewise_core::format::is_blank;

use super::spelling::{self, Escapes};
use crate::Symbol;

/// A slice of the text, and what is wrong there.
pub(crate) type Mistake<'a> = (&'a str, String);

pub(super) enum Line<'a> {
    /// `%name value`
    Directive(&'a str, &'a str),
    /// `left -> right`, with the lines that continue it.
    Rules { left: &'a str, right: Vec<&'a str> },
    /// `weight left --> right`
    Weighted { weight: Option<&'a str>, left: &'a str, right: &'a str },
}

pub(super) fn lines(text: &str) -> Result<Vec<Line<'_>>, Mistake<'_>> {
    let (mut lines, mut goes_on, hashes) = (Vec::new(), false, symbols_with_hash(text));
    for whole in trimmed_lines(text) {
        let line = whole.strip_suffix('\\').unwrap_or(whole);
        let arrow = split_at_arrow(line);
        let is_rule_of_hash = match arrow {
            Some((left, true, right)) => left == "#" && right == "#",
            Some((left, false, right)) => hashes.contains(left) && right.starts_with(['\'', '"']),
            None => false,
        };
        if line.starts_with('#') && !is_rule_of_hash {
            continue;
        }
        match lines.last_mut() {
            Some(Line::Rules { right, .. }) if goes_on || line.starts_with('|') => right.push(line),
            _ => lines.push(classify(whole, arrow)?),
        }
        goes_on = line.len() < whole.len() && !line.contains(" # ");
    }
    Ok(lines)
}

fn trimmed_lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().map(|line| line.trim_matches(is_blank)).filter(|line| !line.is_empty())
}

/// The start symbol, if this is the first line of a grammar as NLTK prints it.
fn printed_start(line: &str) -> Option<&str> {
    line.strip_prefix("Grammar with ")?.split_once("(start state = ")?.1.strip_suffix(')')
}

/// NLTK prints terminals with Python's escapes, and reads them without any.
pub(super) fn escapes(text: &str) -> Escapes {
    if trimmed_lines(text).any(|line| printed_start(line).is_some()) { Escapes::Python } else { Escapes::Few }
}

/// The Penn tag # has rules like any other, which look like comments. They count only if another rule uses the
/// symbol where no comment could start: before its probability, or anywhere if `# -> '#'` is among them.
fn symbols_with_hash(text: &str) -> FxHashSet<&str> {
    let rules = || trimmed_lines(text).filter(|line| line.contains('#')).filter_map(split_at_arrow);
    let has_tag = rules().any(|(left, _, right)| left == "#" && matches!(right, "'#'" | "\"#\""));
    let mut used = FxHashSet::default();
    for (.., right) in rules().filter(|(left, ..)| !left.starts_with('#')) {
        for alternative in right.split(" | ") {
            let before = alternative.split_once(" [").map(|(before, _)| before);
            let symbols = before.or(has_tag.then_some(alternative)).into_iter().flat_map(words);
            used.extend(symbols.filter(|word| word.starts_with('#')));
        }
    }
    used
}

fn classify<'a>(line: &'a str, arrow: Option<(&'a str, bool, &'a str)>) -> Result<Line<'a>, Mistake<'a>> {
    if let Some(start) = printed_start(line) {
        return Ok(Line::Directive("start", start));
    }
    if let (Some(directive), None) = (line.strip_prefix('%'), arrow) {
        return match words(directive).collect::<Vec<_>>()[..] {
            [name, value] => Ok(Line::Directive(name, value)),
            [name, value, comment, ..] if comment.starts_with('#') => Ok(Line::Directive(name, value)),
            _ => Err((line, "a directive is a name and one value, as in %start S".into())),
        };
    }
    let (head, is_long, right) = arrow.ok_or((line, "this rule has no arrow, -> or -->".into()))?;
    // No line continues in this form, where a last backslash is a symbol.
    let whole_right = &line[right.as_ptr().addr() - line.as_ptr().addr()..];
    match (&words(head).collect::<Vec<_>>()[..], is_long) {
        (&[left], false) => Ok(Line::Rules { left, right: vec![right] }),
        (&[left], true) => Ok(Line::Weighted { weight: None, left, right: whole_right }),
        (&[weight, left], true) => Ok(Line::Weighted { weight: Some(weight), left, right: whole_right }),
        _ => Err((line, "a rule has exactly one symbol before its arrow".into())),
    }
}

/// What precedes the first arrow, whether that is `-->`, and what follows.
fn split_at_arrow(line: &str) -> Option<(&str, bool, &str)> {
    let arrows = || ["->", "→"].into_iter().flat_map(|arrow| line.match_indices(arrow));
    // A name such as S|<-LRB-> may hold an arrow, but not after a blank.
    let stands_apart = |(offset, _): &(usize, &str)| {
        let head = &line[..*offset];
        head.strip_suffix('-').unwrap_or(head).ends_with(is_blank)
    };
    let apart =
        arrows().filter(stands_apart).min().filter(|&(offset, _)| words(&line[..offset]).count() <= 3);
    let (offset, arrow) = apart.or_else(|| arrows().min())?;
    let (head, right) = (&line[..offset], &line[offset + arrow.len()..]);
    let (head, is_long) = head.strip_suffix('-').map_or((head, false), |head| (head, true));
    Some((head.trim_matches(is_blank), is_long, right.trim_start_matches(is_blank)))
}

pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(is_blank).filter(|word| !word.is_empty())
}

pub(super) enum Token {
    Symbol(Symbol),
    Probability(f64),
    Bar,
}

/// The tokens in `text`, each with the text from it on. A word that is `defined`, by standing left of
/// an arrow, is a nonterminal whatever it looks like.
pub(super) fn tokens<'a>(
    text: &'a str,
    defined: &FxHashSet<&str>,
    escapes: Escapes,
) -> Result<Vec<(Token, &'a str)>, Mistake<'a>> {
    let (mut tokens, mut rest) = (Vec::new(), text);
    while let Some(word) = words(rest).next() {
        let here = rest.trim_start_matches(is_blank);
        let nonterminal = |name: &str| Some(Token::Symbol(Symbol::Nonterminal(spelling::name(name))));
        let token;
        (token, rest) = match word.as_bytes()[0] {
            b'#' if matches!(tokens.last(), Some((Token::Probability(_), _))) => break,
            _ if defined.contains(word) => (nonterminal(word), &here[word.len()..]),
            b'#' => break,
            b'|' => (Some(Token::Bar), &here[1..]),
            b'[' => {
                let (number, after) =
                    here[1..].split_once(']').ok_or((here, "this [ is never closed".into()))?;
                let cause = format!("[{number}] is not a probability");
                (Some(Token::Probability(number.trim().parse().map_err(|_| (here, cause))?)), after)
            }
            b'\'' | b'"' => {
                let (inner, after) = spelling::split_quoted(here, escapes)
                    .ok_or((here, "this quote is never closed".into()))?;
                let terminal = Token::Symbol(Symbol::Terminal(spelling::terminal(inner, escapes)));
                ((!inner.is_empty()).then_some(terminal), after)
            }
            _ if matches!(word, "->" | "-->" | "→") => {
                return Err((here, "a second arrow; each left side needs a line of its own".into()));
            }
            _ => {
                let name = name_in(word, defined);
                if name.starts_with(['‘', '’', '“', '”']) && !defined.contains(name) {
                    return Err((here, "a terminal needs straight quotes, ' or \"".into()));
                }
                let is_empty = name == "ε" && !defined.contains(name);
                (nonterminal(name).filter(|_| !is_empty), &here[name.len()..])
            }
        };
        tokens.extend(token.map(|token| (token, here)));
    }
    Ok(tokens)
}

/// The nonterminal that `word` starts with. A quote ends it, as in `A'b'`, unless it is part of a defined name
/// such as `N'`.
fn name_in<'a>(word: &'a str, defined: &FxHashSet<&str>) -> &'a str {
    let whole = &word[..word.find(['|', '[']).unwrap_or(word.len())];
    let before_quotes = || whole.match_indices(['\'', '"']).map(|(offset, _)| &whole[..offset]);
    let mut from_longest = [whole].into_iter().chain(before_quotes().rev());
    let is_guarded = whole.starts_with('\\');
    let undefined = || before_quotes().next().filter(|_| !is_guarded);
    from_longest.find(|name| defined.contains(name)).or_else(undefined).unwrap_or(whole)
}
