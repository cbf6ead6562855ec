//! Measures, as tables.

use std::io::{self, Write};

use treewise_learn::learn::{Difference, Measures, Selection};

use crate::table::{Table, figure, p_value};

/// Four decimals, or four digits of an error that is small because its unit is.
fn precise(value: f64) -> String {
    if value != 0.0 && value.abs() < 1e-3 { format!("{value:.3e}") } else { format!("{value:.4}") }
}

/// The measures of the whole, by name.
fn overall(measures: &Measures) -> Vec<(&'static str, String)> {
    let percent = |value: f64| format!("{value:.2}");
    match measures {
        Measures::Classification(all) => {
            vec![("Accuracy (%)", percent(all.accuracy)), ("Macro F1 (%)", percent(all.macro_f1))]
        }
        Measures::Regression(all) => {
            let values = [Some(all.rmse), Some(all.mae), all.pearson, all.spearman];
            ["RMSE", "MAE", "Pearson", "Spearman"]
                .into_iter()
                .zip(values.map(|value| value.map_or_else(|| "-".into(), precise)))
                .collect()
        }
        Measures::Ranking(all) => {
            let values = [all.p_at_1, all.mrr, all.map, all.ndcg, all.misranked_pairs];
            let names = ["P@1 (%)", "MRR (%)", "MAP (%)", "nDCG (%)", "Misranked pairs (%)"];
            names.into_iter().zip(values.map(percent)).collect()
        }
    }
}

pub(super) fn write_measures(measures: &Measures, out: &mut dyn Write) -> io::Result<()> {
    let mut table = Table::default();
    overall(measures).into_iter().for_each(|(name, value)| table.row(name, [value]));
    if let Measures::Ranking(ranking) = measures {
        table.row("Queries", [ranking.queries]);
        table.row("Without a right answer", [ranking.unanswered]);
    }
    write!(out, "{table}")?;
    let Measures::Classification(classification) = measures else { return Ok(()) };
    let mut classes = Table::default();
    classes.row("Class", ["Examples", "Precision", "Recall", "F1"]);
    for (name, class) in &classification.by_class {
        let rates = [class.precision, class.recall, class.f1].map(figure);
        classes.row(name, [class.examples.to_string()].into_iter().chain(rates));
    }
    write!(out, "\n{classes}")
}

pub(super) fn write_differences(differences: &[Difference], out: &mut dyn Write) -> io::Result<()> {
    let mut table = Table::default();
    table.row("Measure", ["This model", "The other", "Test", "p"]);
    for Difference { measure, first, second, test, p_value: p, .. } in differences {
        table.row(measure, [precise(*first), precise(*second), (*test).to_owned(), p_value(*p)]);
    }
    write!(out, "\n{table}")
}

pub(super) fn write_selection(selection: &Selection, out: &mut dyn Write) -> io::Result<()> {
    let Selection { folds, best, trials, .. } = selection;
    writeln!(out, "Cross-validation in {folds} folds")?;
    let mut table = Table::default();
    let names = overall(&trials[*best].measures).into_iter().map(|(name, _)| name);
    table.row("Kernel", ["C"].into_iter().chain(names));
    for (number, trial) in trials.iter().enumerate() {
        let values = overall(&trial.measures).into_iter().map(|(_, value)| value);
        let mark = (number == *best && trials.len() > 1).then(|| "best".to_owned());
        let cost = trial.cost.map_or_else(|| "-".into(), |cost| cost.to_string());
        table.row(trial.kernel.as_deref().unwrap_or("-"), [cost].into_iter().chain(values).chain(mark));
    }
    writeln!(out, "{table}")
}
