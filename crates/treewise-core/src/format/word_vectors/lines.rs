//! The lines of a file of word vectors.

use crate::format::locate::Locator;
use crate::{Fault, Place};

/// The words and the dimensions, if `line` is word2vec's header.
pub(super) fn counts_in(line: &str) -> Option<(usize, usize)> {
    let (words, dimensions) = line.trim().split_once([' ', '\t'])?;
    words.parse().ok().zip(dimensions.trim().parse().ok())
}

/// Whether a header is followed by a word and then by bytes that no text has.
pub(super) fn is_binary(head: &[u8]) -> bool {
    let mut parts = head.splitn(2, |&byte| byte == b'\n');
    let header = parts.next().and_then(|line| counts_in(str::from_utf8(line).ok()?));
    let (Some((_, dimensions)), Some(rest)) = (header, parts.next()) else { return false };
    let first = rest.iter().skip_while(|&&byte| byte != b' ').take(dimensions.saturating_mul(4));
    let in_line = first.clone().take_while(|&&byte| byte != b'\n').filter(|byte| !byte.is_ascii()).count();
    let is_control = |byte: &u8| byte.is_ascii_control() && !byte.is_ascii_whitespace();
    first.clone().any(is_control) || 4 * in_line > first.count()
}

/// Turns each word that ends within a character into spaces, which makes it the empty word.
pub(super) fn blank_cut_words(bytes: &mut [u8]) {
    for line in bytes.split_mut(|&byte| byte == b'\n') {
        let Some(word) = line.split_mut(u8::is_ascii_whitespace).next() else { continue };
        if is_cut(word) {
            word.fill(b' ');
        }
    }
}

/// Whether it is UTF-8 that ends within a character.
pub(super) fn is_cut(word: &[u8]) -> bool {
    str::from_utf8(word).is_err_and(|error| error.error_len().is_none())
}

/// The word and the numbers of a line of KeLP's: `dog::n`, two figures that it ignores, and `0.5,0.1`, between tabs.
pub(super) fn kelp_parts(line: &str) -> Option<(&str, &str)> {
    let (word, rest) = line.split_once('\t')?;
    let numbers = rest.splitn(3, '\t').nth(2)?.trim_end().trim_end_matches(',');
    (numbers.contains(',') && !numbers.contains('\t')).then_some((word.trim_ascii(), numbers))
}

/// How many numbers a line has, if its word holds no space.
pub(super) fn width_of(line: &str) -> usize {
    let by_spaces = || line.split_ascii_whitespace().count().saturating_sub(usize::from(!lacks_word(line)));
    kelp_parts(line).map_or_else(by_spaces, |(_, numbers)| numbers.split(',').count())
}

/// gensim writes a vector whose word is empty, a space or a tab like any other.
fn lacks_word(line: &str) -> bool {
    let first = line.split_ascii_whitespace().next().unwrap_or_default();
    line.starts_with(|sign: char| sign.is_ascii_whitespace()) && first.parse::<f32>().is_ok()
}

/// The numbers are counted from the right, since some of GloVe's words hold spaces.
pub(super) fn parse_line(
    line: &str,
    dimensions: usize,
    place: impl Fn() -> Place,
) -> Result<(&str, Vec<f32>), Box<Fault>> {
    let fault = |part: &str, cause: String| Box::new(Locator::new(line, place()).fault_at(part, cause));
    let (word, numbers): (Option<&str>, Vec<&str>) = if let Some((word, numbers)) = kelp_parts(line) {
        (Some(word), numbers.rsplit(',').map(str::trim).collect())
    } else {
        let mut tokens = line.split_ascii_whitespace().rev();
        let numbers = tokens.by_ref().take(dimensions).collect();
        let up_to =
            |last: &str| line[..last.as_ptr().addr() - line.as_ptr().addr() + last.len()].trim_ascii_start();
        let word = match tokens.next() {
            Some(last) => (tokens.next().is_none() || last.parse::<f32>().is_err()).then(|| up_to(last)),
            None => lacks_word(line).then_some(""),
        };
        (word, numbers)
    };
    let Some(word) = word.filter(|_| numbers.len() == dimensions) else {
        return Err(fault(
            line,
            format!("expected a word and {dimensions} numbers, and found {}", width_of(line)),
        ));
    };
    let number = |token: &&str| {
        let value = token.parse::<f32>().ok().filter(|value| value.is_finite());
        value.ok_or_else(|| fault(token, "expected a finite number".into()))
    };
    Ok((word, numbers.iter().rev().map(number).collect::<Result<_, _>>()?))
}
