//! A run over two files, up to the end of the shorter or to one error too many.

use std::collections::BTreeMap;

use super::layout::Extent;
use super::{Parameters, SentenceFile};
use crate::score::brackets::{Bracketing, Mismatch};
use crate::score::{BracketRules, BracketTotals, LabelTotals, SentenceScore};
use crate::tree::Label;
use crate::{Fault, parallel};

/// Sentences scored at a time, so that a run that ends early does little work in vain.
const BATCH: usize = 4096;

/// The outcome of a run. It displays as EVALB's report.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Evaluation {
    /// The score of each sentence.
    pub sentences: Vec<SentenceScore>,
    /// The gold sentences past the end of the test file, each as a skipped one. The report leaves
    /// them out.
    pub missing: Vec<SentenceScore>,
    /// The totals of all sentences.
    pub all: BracketTotals,
    /// The totals of those within the cut-off.
    pub short: BracketTotals,
    /// The cut-off.
    pub cutoff: i64,
    /// The number of sentences in the gold file.
    pub gold_sentences: usize,
    /// The number in the test file.
    pub test_sentences: usize,
    /// What was wrong in the files but did not end the run.
    pub faults: Vec<Fault>,
    /// What ended the run early. The figures then cover only the sentences before it, and the
    /// report has no totals.
    pub stopped: Option<Fault>,
}

struct Scored {
    score: SentenceScore,
    errors: Vec<Fault>,
    /// For the gold sentence and the test one.
    wordless: [Option<Fault>; 2],
}

struct Run<'a> {
    parameters: &'a Parameters,
    /// The rules with gold punctuation, to tell which errors it would spare.
    lenient: BracketRules,
    gold: &'a SentenceFile,
    test: &'a SentenceFile,
    scores: Vec<SentenceScore>,
    errors: Vec<Fault>,
    wordless: [Option<Fault>; 2],
}

impl Evaluation {
    /// The totals for each label.
    pub fn by_label(&self) -> BTreeMap<Label, LabelTotals> {
        LabelTotals::by_label(&self.sentences)
    }

    /// Scores each sentence of `test` against the one in the same place in `gold`.
    pub fn new(parameters: &Parameters, gold: &SentenceFile, test: &SentenceFile) -> Self {
        let (gold_extents, test_extents) = (gold.sentences(), test.sentences_to_pair_with(gold));
        let lenient = parameters.rules.clone().with_gold_punctuation();
        let (scores, errors) = (Vec::new(), Vec::new());
        let mut run = Run { parameters, lenient, gold, test, scores, errors, wordless: [None, None] };
        let relocate = |fault| test.relocate(gold.relocate(fault));
        let stopped = run.score_all(&gold_extents, &test_extents).err().map(relocate);
        let missing =
            if stopped.is_none() { run.score_missing(&gold_extents[run.scores.len()..]) } else { Vec::new() };
        let totals = |longest: i64| {
            let [scores, missing] = [&run.scores, &missing]
                .map(|scores| scores.iter().filter(|score| score.length as i64 <= longest).collect());
            BracketTotals::with_missing(scores, missing)
        };
        Self {
            all: totals(i64::MAX),
            short: totals(parameters.cutoff),
            sentences: run.scores,
            missing,
            cutoff: parameters.cutoff,
            gold_sentences: gold_extents.len(),
            test_sentences: test_extents.len(),
            faults: run.wordless.into_iter().flatten().chain(run.errors).map(relocate).collect(),
            stopped,
        }
    }
}

impl Run<'_> {
    fn score_all(&mut self, gold: &[&Extent], test: &[&Extent]) -> Result<(), Fault> {
        for (gold, test) in gold.chunks(BATCH).zip(test.chunks(BATCH)) {
            let batch = parallel::map(gold.iter().zip(test), |(gold, test)| self.score(gold, test));
            for scored in batch {
                let Scored { score, errors, wordless } = scored?;
                for (first, found) in self.wordless.iter_mut().zip(wordless) {
                    *first = first.take().or(found);
                }
                errors.into_iter().try_for_each(|error| self.count_error(error))?;
                self.scores.push(score);
            }
        }
        let paired = self.scores.len();
        // EVALB reads a gold line, and counts its errors, before it finds that no parse is left.
        if let Some(unpaired) = gold.get(paired) {
            self.gold.reading(unpaired)?.faults.into_iter().try_for_each(|error| self.count_error(error))?;
        }
        let (longer, shorter, unpaired) = match (gold.get(paired), test.get(paired)) {
            (Some(unpaired), _) => (self.gold, self.test, unpaired),
            (_, Some(unpaired)) => (self.test, self.gold, unpaired),
            _ => return Ok(()),
        };
        let cause = format!(
            "the files differ in length: {} ends after {paired} of {} sentences, and the report leaves out the rest",
            shorter.name,
            gold.len().max(test.len()),
        );
        self.count_error(Fault::at(longer.place(unpaired), cause))
    }

    /// EVALB never reads these sentences, so one that cannot be read does not end the run.
    fn score_missing(&mut self, gold: &[&Extent]) -> Vec<SentenceScore> {
        let scored = parallel::map(gold.iter(), |extent| {
            let (gold, test) = (self.gold.reading(extent)?.bracketing, Bracketing::default());
            Ok(SentenceScore::new(&self.parameters.rules, &gold, &test).0)
        });
        scored.into_iter().filter_map(|score| score.map_err(|fault| self.errors.push(fault)).ok()).collect()
    }

    fn score(&self, gold_extent: &Extent, test_extent: &Extent) -> Result<Scored, Fault> {
        let (gold, test) = (self.gold.reading(gold_extent)?, self.test.reading(test_extent)?);
        let (mut score, mismatch) =
            SentenceScore::new(&self.parameters.rules, &gold.bracketing, &test.bracketing);
        let mut errors: Vec<Fault> = gold.faults.into_iter().chain(test.faults).collect();
        // The row of an unbalanced sentence keeps its figures, but they stay out of the totals.
        if score.is_valid() && !errors.is_empty() {
            score.invalidate();
        }
        if let Some(mismatch) = mismatch {
            let mut error = self.describe(&mismatch, gold_extent, test_extent);
            if SentenceScore::new(&self.lenient, &gold.bracketing, &test.bracketing).0.is_valid() {
                error.cause += "; only their tags differ, which --gold-punctuation allows";
            }
            errors.push(error);
        }
        Ok(Scored { score, errors, wordless: [gold.wordless, test.wordless] })
    }

    fn describe(&self, mismatch: &Mismatch<'_>, gold: &Extent, test: &Extent) -> Fault {
        let Mismatch { gold_word, test_word, gold_count, test_count } = *mismatch;
        let [expected, found] = [gold_word, test_word]
            .map(|word| word.map_or("the end of the sentence".into(), |word| format!("\"{word}\"")));
        let mut cause = format!("{found}, where {} has {expected}", self.gold.name_of_line(gold.line));
        if gold_count != test_count {
            cause +=
                &format!("; the words left after deletion number {test_count} here and {gold_count} there");
        }
        match test_word {
            Some(word) => self.test.locator(test).fault_at(word, cause),
            None => Fault::at(self.test.place(test), cause),
        }
    }

    fn count_error(&mut self, mut error: Fault) -> Result<(), Fault> {
        let (earlier, limit) = (self.errors.len(), self.parameters.max_errors);
        if earlier as i64 > limit {
            error.cause += &format!("; error {} ends the run, as MAX_ERROR (-e) is {limit}", earlier + 1);
            return Err(error);
        }
        self.errors.push(error);
        Ok(())
    }
}
