//! What `treewise evalb` adds to EVALB's report: the scores by label and by sentence, and a second parser's.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{self, Write};

use treewise_core::evalb::{Comparison, Evaluation};
use treewise_core::score::{LabelTotals, PairedBootstrap};
use treewise_core::tree::Label;

use crate::failure::caution;
use crate::table::{Table, p_value};

/// With fewer, the samples vary much less than new sentences would.
const FEW_SENTENCES: usize = 30;

pub(super) fn describe(comparison: &Comparison, out: &mut dyn Write) -> io::Result<()> {
    let mut table = Table::default();
    table.row("", ["TEST", "OTHER", "difference", "95% interval", "p"]);
    table.row("F1", cells(&comparison.bootstrap));
    if comparison.with_failures != comparison.bootstrap {
        table.row("F1 with failures", cells(&comparison.with_failures));
    }
    let PairedBootstrap { sentences, samples, .. } = comparison.bootstrap;
    write!(out, "\n-- Paired bootstrap: {samples} samples of {sentences} sentences --\n{table}")
}

/// In the layout of the report's summaries.
pub(super) fn describe_means(evaluation: &Evaluation, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "\n-- Mean F1 of sentences --")?;
    let rows =
        [("All".to_owned(), &evaluation.all), (format!("len<={}", evaluation.cutoff), &evaluation.short)];
    rows.iter().try_for_each(|(name, totals)| writeln!(out, "{name:26}= {:6.2}", totals.mean_sentence_f1))
}

pub(crate) fn caution_if_few(sentences: usize) {
    if sentences < FEW_SENTENCES {
        caution(format_args!(
            "on fewer than {FEW_SENTENCES} sentences, a bootstrap overstates its certainty"
        ));
    }
}

fn cells(test: &PairedBootstrap) -> [String; 5] {
    [
        format!("{:.2}", test.first_f1),
        format!("{:.2}", test.second_f1),
        format!("{:+.2}", test.difference),
        format!("{:+.2} to {:+.2}", test.interval[0], test.interval[1]),
        p_value(Some(test.p_value)),
    ]
}

/// The commonest gold labels come first.
pub(super) fn label_table(by_label: &BTreeMap<Label, LabelTotals>) -> Table {
    let mut labels: Vec<_> = by_label.iter().collect();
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
