//! The report, in the columns that scripts written for EVALB expect.
//!
//! A sentence's status is 0 if it is valid, 1 if its words differ or its brackets do not balance, and 2 if
//! the test tree has no words. The report stops with the shorter file, which counts as one error.

use std::fmt::{self, Display, Formatter};

use super::Evaluation;
use crate::score::brackets::Bracket;
use crate::score::{BracketTotals, SentenceScore, share};

const HEADINGS: [&str; 2] = [
    "  Sent.                        Matched  Bracket   Cross        Correct Tag",
    " ID  Len.  Stat. Recal  Prec.  Bracket gold test Bracket Words  Tags Accracy",
];

impl Display for Evaluation {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let rule = "=".repeat(HEADINGS[1].len());
        writeln!(out, "{}\n{rule}", HEADINGS.join("\n"))?;
        for (index, score) in self.sentences.iter().enumerate() {
            write_row(index + 1, score, out)?;
        }
        if self.stopped.is_some() {
            return Ok(());
        }
        writeln!(out, "{rule}")?;
        write_totals(&self.all, out)?;
        writeln!(out, "=== Summary ===")?;
        write_summary("All", &self.all, out)?;
        write_summary(&format!("len<={}", self.cutoff), &self.short, out)
    }
}

impl Evaluation {
    /// A line for each bracket of a valid sentence that only one tree has, with the words that it
    /// spans. Deleted words are not numbered.
    pub fn differences(&self) -> impl Iterator<Item = String> {
        let valid = self.sentences.iter().zip(1usize..).filter(|(score, _)| score.is_valid());
        valid.flat_map(|(score, number)| {
            unmatched(number, "missing", &score.gold).chain(unmatched(number, "extra", &score.test))
        })
    }
}

fn unmatched(sentence: usize, kind: &str, brackets: &[Bracket]) -> impl Iterator<Item = String> {
    brackets.iter().filter(|bracket| !bracket.matched).filter_map(move |bracket| {
        let (label, first, last) = (bracket.label, bracket.start + 1, bracket.end?);
        Some(format!("sentence {sentence}: {kind} ({label}) over words {first}-{last}"))
    })
}

fn write_row(number: usize, score: &SentenceScore, out: &mut Formatter<'_>) -> fmt::Result {
    let SentenceScore { length, matched, crossing, words, correct_tags, .. } = *score;
    let (gold, test) = (score.gold_brackets, score.test_brackets);
    let status = score.status as u8;
    let (recall, precision, tagging) =
        (share(matched, gold), share(matched, test), share(correct_tags, words));
    write!(out, "{number:4}  {length:3}    {status}  {recall:6.2} {precision:6.2}")?;
    write!(out, "   {matched:3}    {gold:3}  {test:3}    {crossing:3}")?;
    writeln!(out, "   {words:4}  {correct_tags:4}   {tagging:6.2}")
}

fn write_totals(totals: &BracketTotals, out: &mut Formatter<'_>) -> fmt::Result {
    let BracketTotals { recall, precision, matched, crossing, words, correct_tags, .. } = *totals;
    let (gold, test) = (totals.gold_brackets, totals.test_brackets);
    if gold > 0 && test > 0 {
        write!(out, "{recall:22.2} {precision:6.2} {matched:6} {gold:5} {test:5}  {crossing:5}")?;
    }
    writeln!(out, "  {words:5} {correct_tags:5}   {:6.2}", totals.tagging_accuracy)
}

fn write_summary(title: &str, totals: &BracketTotals, out: &mut Formatter<'_>) -> fmt::Result {
    let decimal = |value: f64| format!("{value:.2}");
    let rows = [
        ("Number of sentence", totals.sentences.to_string()),
        ("Number of Error sentence", totals.errors.to_string()),
        ("Number of Skip  sentence", totals.skipped.to_string()),
        ("Number of Valid sentence", totals.valid.to_string()),
        ("Bracketing Recall", decimal(totals.recall)),
        ("Bracketing Precision", decimal(totals.precision)),
        ("Bracketing FMeasure", if totals.matched == 0 { "-nan".into() } else { decimal(totals.f1) }),
        ("Complete match", decimal(totals.exact)),
        ("Average crossing", decimal(totals.mean_crossing)),
        ("No crossing", decimal(totals.no_crossing)),
        ("2 or less crossing", decimal(totals.two_or_less_crossing)),
        ("Tagging accuracy", decimal(totals.tagging_accuracy)),
    ];
    writeln!(out, "\n-- {title} --")?;
    rows.iter().try_for_each(|(name, value)| writeln!(out, "{name:26}= {value:>6}"))
}
