//! Puts back a quotation mark that one tree deletes as punctuation and the other keeps as a word.

use super::BracketRules;
use super::bracketing::Pruned;

struct Quote {
    /// Among the written words.
    index: usize,
    /// Among the kept words, before any repair.
    position: u32,
    deleted: bool,
}

fn quotes(sentence: &Pruned<'_, '_>, rules: &BracketRules) -> Vec<Quote> {
    let words = sentence.whole.words.iter().zip(sentence.positions()).enumerate();
    words
        .filter(|(_, (word, _))| matches!(word.text, "'" | "\"" | "/") && rules.quote_tags.contains(word.tag))
        .map(|(index, (_, position))| Quote { index, position, deleted: sentence.copies[index] == 0 })
        .collect()
}

/// Goes from left to right, and each repair moves the later words of its side one place on.
///
/// As in EVALB, a gold quote moves on with them, so it is put back again if the test tree keeps
/// another quote right after the first.
pub(super) fn repair(gold: &mut Pruned<'_, '_>, test: &mut Pruned<'_, '_>, rules: &BracketRules) {
    let gold_quotes = quotes(gold, rules);
    let mut ahead = gold_quotes.as_slice();
    let (mut gold_shift, mut test_shift) = (0, 0);
    for quote in quotes(test, rules) {
        let position = quote.position + test_shift;
        ahead = &ahead[ahead.partition_point(|quote| quote.position + gold_shift < position)..];
        // Any number of deleted quotes share a position with the kept word that follows them.
        let here = &ahead[..ahead.partition_point(|quote| quote.position + gold_shift == position)];
        match (here, quote.deleted) {
            ([first, ..], false) if first.deleted => {
                gold.copies[first.index] += 1;
                gold_shift += 1;
            }
            ([.., last], true) if !last.deleted => {
                test.copies[quote.index] += 1;
                test_shift += 1;
            }
            _ => {}
        }
    }
}
