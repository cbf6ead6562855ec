//! The score of one sentence.
//!
//! A sentence's own F1 is 100 if neither tree has a bracket, as in the code of PRPN and ON-LSTM. One without
//! a gold word, or with only one where trivial spans are dropped, is left out of the mean.

use serde::Serialize;

use super::bracketing::Pruned;
use super::matching::{count_crossing, mark_matches};
use super::punctuation::{follow_gold, overt_words};
use super::rules::agree;
use super::{Bracket, BracketRules, Bracketing, f1, quotes};

/// Whether a sentence counts in the scores. The numbers are those of EVALB's report.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum SentenceStatus {
    /// It counts.
    #[default]
    Valid = 0,
    /// The two trees differ in their words, or the brackets of one do not balance.
    Error = 1,
    /// The test tree has no words left.
    Skipped = 2,
}

/// What one parse has in common with its gold tree. If the two cannot be compared, every count but
/// the length is 0.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SentenceScore {
    /// Whether the sentence counts.
    pub status: SentenceStatus,
    /// The gold words, without those that are deleted for length.
    pub length: usize,
    /// The brackets that both trees have.
    pub matched: usize,
    /// The brackets of the gold tree.
    pub gold_brackets: usize,
    /// The brackets of the test tree.
    pub test_brackets: usize,
    /// The test brackets that cross a gold one.
    pub crossing: usize,
    /// The words that are not deleted.
    pub words: usize,
    /// Those of them with the right tag.
    pub correct_tags: usize,
    /// The sentence's own F1: 0 if it failed, and 100 if neither tree has a bracket. There is none if
    /// no gold word is left, or only one under [`BracketRules::nontrivial_spans`].
    pub f1: Option<f64>,
    /// Kept for a failed sentence too, which misses all of them.
    #[doc(hidden)]
    #[serde(skip)]
    pub gold: Vec<Bracket>,
    #[doc(hidden)]
    #[serde(skip)]
    pub test: Vec<Bracket>,
}

/// Where the kept words of two trees first differ; `None` stands for the end of a sentence.
pub(crate) struct Mismatch<'a> {
    pub(crate) gold_word: Option<&'a str>,
    pub(crate) test_word: Option<&'a str>,
    pub(crate) gold_count: usize,
    pub(crate) test_count: usize,
}

impl<'a> Mismatch<'a> {
    fn find(gold: &Pruned<'_, 'a>, test: &Pruned<'_, 'a>, rules: &BracketRules) -> Option<Self> {
        let pairs = gold.words().zip(test.words());
        let agreed = pairs.take_while(|(gold, test)| rules.is_same_word(gold.text, test.text)).count();
        let (gold_count, test_count) = (gold.word_count(), test.word_count());
        (agreed < gold_count.max(test_count)).then(|| {
            let [gold_word, test_word] = [gold, test].map(|side| Some(side.words().nth(agreed)?.text));
            Self { gold_word, test_word, gold_count, test_count }
        })
    }
}

/// Both sentences without their deleted words, and where the rest differ.
pub(super) fn prune<'b, 'a>(
    gold: &'b Bracketing<'a>,
    test: &'b Bracketing<'a>,
    rules: &BracketRules,
) -> (Pruned<'b, 'a>, Pruned<'b, 'a>, Option<Mismatch<'a>>) {
    let by_own_tags = || {
        let (mut gold, mut test) = (Pruned::new(gold, rules), Pruned::new(test, rules));
        if ![0, gold.word_count()].contains(&test.word_count()) {
            quotes::repair(&mut gold, &mut test, rules);
        }
        let mismatch = Mismatch::find(&gold, &test, rules);
        (gold, test, mismatch)
    };
    if !rules.gold_punctuation {
        return by_own_tags();
    }
    let (gold, mut test) = (Pruned::new(gold, rules), Pruned::new(test, rules));
    follow_gold(&gold, &mut test, rules);
    let mismatch = Mismatch::find(&gold, &test, rules);
    // Two sentences may differ in their punctuation and still agree in their other words.
    let agreeing = mismatch.is_some().then(by_own_tags).filter(|(.., mismatch)| mismatch.is_none());
    agreeing.unwrap_or((gold, test, mismatch))
}

impl SentenceScore {
    pub(crate) fn new<'a>(
        rules: &BracketRules,
        gold: &Bracketing<'a>,
        test: &Bracketing<'a>,
    ) -> (Self, Option<Mismatch<'a>>) {
        let length = gold.words.iter().filter(|word| !rules.deleted_for_length.contains(word.tag)).count();
        let (gold, test, mismatch) = prune(gold, test, rules);
        let has_f1 = gold.word_count() > usize::from(rules.nontrivial_spans);
        let failed = |status| Self {
            status,
            length,
            f1: has_f1.then_some(0.0),
            gold: gold.brackets(rules),
            ..Self::default()
        };
        if test.word_count() == 0 && (!rules.gold_punctuation || overt_words(&test).is_empty()) {
            return (failed(SentenceStatus::Skipped), None);
        }
        if mismatch.is_some() {
            return (failed(SentenceStatus::Error), mismatch);
        }
        let mut score = Self::compare(rules, &gold, &test, length);
        score.f1 = has_f1.then(|| match (score.gold_brackets, score.test_brackets) {
            (0, 0) => 100.0,
            (gold, test) => f1(score.matched, gold, test),
        });
        (score, None)
    }

    /// Makes the sentence an error, but keeps its counts.
    pub(crate) fn invalidate(&mut self) {
        (self.status, self.f1) = (SentenceStatus::Error, self.f1.and(Some(0.0)));
    }

    /// The same score if the sentence is valid. Otherwise, a valid one for a parse without
    /// brackets, so that the failure lowers recall and is not left out.
    pub fn with_failure_counted(&self) -> Self {
        if self.is_valid() {
            return self.clone();
        }
        let missed = self.gold.iter().map(|&bracket| Bracket { matched: false, ..bracket }).collect();
        let Self { length, f1, .. } = *self;
        Self { gold_brackets: self.gold.len(), length, f1, gold: missed, ..Self::default() }
    }

    pub(crate) fn is_valid(&self) -> bool {
        self.status == SentenceStatus::Valid
    }

    fn compare(rules: &BracketRules, gold: &Pruned<'_, '_>, test: &Pruned<'_, '_>, length: usize) -> Self {
        let words = gold.word_count();
        let pairs = gold.words().zip(test.words());
        let correct_tags =
            pairs.filter(|(gold, test)| agree(gold.tag, test.tag, &rules.equivalent_labels)).count();
        let (mut gold, mut test) = (gold.brackets(rules), test.brackets(rules));
        mark_matches(&mut gold, &mut test, rules);
        Self {
            status: SentenceStatus::Valid,
            length,
            matched: gold.iter().filter(|bracket| bracket.matched).count(),
            gold_brackets: gold.len(),
            test_brackets: test.len(),
            crossing: count_crossing(&gold, &test, words),
            words,
            correct_tags,
            f1: None,
            gold,
            test,
        }
    }
}
