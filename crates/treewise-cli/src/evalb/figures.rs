//! What `treewise evalb` prints, as JSON or as EVALB's report and the tables after it.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{self, Write};

use serde::Serialize;
use treewise_core::evalb::Evaluation;
use treewise_core::score::{BracketTotals, LabelTotals, SentenceScore};
use treewise_core::tree::Label;

use super::comparison::Comparison;
use crate::table::Table;

#[derive(Serialize)]
pub(super) struct Figures<'a> {
    #[serde(flatten)]
    all: &'a BracketTotals,
    gold_sentences: usize,
    test_sentences: usize,
    cutoff: i64,
    short: &'a BracketTotals,
    by_label: BTreeMap<Label, LabelTotals>,
    #[serde(skip_serializing_if = "Option::is_none")]
    against: Option<Comparison>,
    by_sentence: &'a [SentenceScore],
    #[serde(skip)]
    report: &'a Evaluation,
}

impl<'a> Figures<'a> {
    pub(super) fn new(evaluation: &'a Evaluation, against: Option<Comparison>) -> Self {
        Self {
            all: &evaluation.all,
            gold_sentences: evaluation.gold_sentences,
            test_sentences: evaluation.test_sentences,
            cutoff: evaluation.cutoff,
            short: &evaluation.short,
            by_label: LabelTotals::by_label(&evaluation.sentences),
            against,
            by_sentence: &evaluation.sentences,
            report: evaluation,
        }
    }

    pub(super) fn describe(&self, with_labels: bool, out: &mut dyn Write) -> io::Result<()> {
        write!(out, "{}", self.report)?;
        if with_labels {
            write!(out, "\n-- By label --\n{}", self.label_table())?;
        }
        self.against.as_ref().map_or(Ok(()), |comparison| comparison.describe(out))
    }

    /// The commonest gold labels come first.
    fn label_table(&self) -> Table {
        let mut labels: Vec<_> = self.by_label.iter().collect();
        labels.sort_by_key(|(_, totals)| Reverse(totals.gold_brackets));
        let mut table = Table::default();
        table.row("label", ["gold", "test", "recall", "precision", "F1"]);
        for (label, totals) in labels {
            let counts = [totals.gold_brackets, totals.test_brackets].map(|count| count.to_string());
            let shares = [totals.recall, totals.precision, totals.f1].map(|share| format!("{share:.2}"));
            let name = if label.as_str().is_empty() { "(none)" } else { label.as_str() };
            table.row(name, counts.into_iter().chain(shares));
        }
        table
    }
}
