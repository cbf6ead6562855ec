//! Lets the gold tags decide which of a parse's words are deleted.

use super::BracketRules;
use super::bracketing::Pruned;

/// The positions of the words that a parser sees: all but the deleted empty elements.
pub(super) fn overt_words(sentence: &Pruned<'_, '_>) -> Vec<usize> {
    let is_overt = |&word: &usize| sentence.copies[word] > 0 || sentence.whole.words[word].tag != "-NONE-";
    (0..sentence.copies.len()).filter(is_overt).collect()
}

/// Pairs the words from left to right, and deletes those of `test` whose partners are deleted.
///
/// The longer sentence may have deleted words without a partner, as when a parser is given no
/// punctuation.
pub(super) fn follow_gold(gold: &Pruned<'_, '_>, test: &mut Pruned<'_, '_>, rules: &BracketRules) {
    let (gold_words, test_words) = (overt_words(gold), overt_words(test));
    let mut ahead = gold_words.as_slice();
    for (&word, left) in test_words.iter().zip((1..=test_words.len()).rev()) {
        let text = test.whole.words[word].text;
        let differs = |other: usize| !rules.is_same_word(gold.whole.words[other].text, text);
        while ahead.len() > left && gold.copies[ahead[0]] == 0 && differs(ahead[0]) {
            ahead = &ahead[1..];
        }
        let [partner, rest @ ..] = ahead else { return };
        let is_unpaired = ahead.len() < left && test.copies[word] == 0 && differs(*partner);
        if !is_unpaired {
            (test.copies[word], ahead) = (gold.copies[*partner], rest);
        }
    }
}
