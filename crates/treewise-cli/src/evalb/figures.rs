//! What `treewise evalb` adds to EVALB's report: the scores by label, and a comparison with a second parser.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{self, Write};

use serde::Serialize;
use treewise_core::evalb::Evaluation;
use treewise_core::score::{BracketTotals, LabelTotals, PairedBootstrap, SentenceScore, paired_bootstrap};
use treewise_core::tree::Label;

use crate::failure::{Outcome, caution};
use crate::table::{Table, p_value};

/// With fewer, the samples vary much less than new sentences would.
const FEW_SENTENCES: usize = 30;

#[derive(Serialize)]
pub(super) struct Comparison {
    #[serde(flatten)]
    bootstrap: PairedBootstrap,
    seed: u64,
    with_failures: PairedBootstrap,
    other: BracketTotals,
}

impl Comparison {
    pub(super) fn new(test: &Evaluation, rival: &Evaluation, samples: usize, seed: u64) -> Outcome<Self> {
        let shared = test.sentences.len().min(rival.sentences.len());
        if test.sentences.len() != rival.sentences.len() {
            caution(format_args!("the comparison covers only the {shared} sentences that both parsers have"));
        }
        let sides = [test, rival].map(|evaluation| &evaluation.sentences[..shared]);
        let bootstrap = paired_bootstrap(sides[0], sides[1], samples, seed)?;
        caution_if_few(shared);
        let with_failures = if [test, rival].iter().all(|run| run.all.valid == run.all.sentences) {
            bootstrap
        } else {
            let [first, second] =
                sides.map(|side| side.iter().map(SentenceScore::with_failure_counted).collect::<Vec<_>>());
            paired_bootstrap(&first, &second, samples, seed)?
        };
        Ok(Self { bootstrap, seed, with_failures, other: rival.all.clone() })
    }

    pub(super) fn describe(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut table = Table::default();
        table.row("", ["TEST", "OTHER", "difference", "95% interval", "p"]);
        table.row("F1", cells(&self.bootstrap));
        if self.with_failures != self.bootstrap {
            table.row("F1 with failures", cells(&self.with_failures));
        }
        let PairedBootstrap { sentences, samples, .. } = self.bootstrap;
        write!(out, "\n-- Paired bootstrap: {samples} samples of {sentences} sentences --\n{table}")
    }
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
