//! A comparison as the tables of Menchetti et al.

use std::io::{self, Write};

use treewise_core::score::relative_error_reduction;
use treewise_parse::attach::{Comparison, Contrast, Run};

use crate::table::{Table, figure, p_value};

pub(super) fn write_comparison(
    comparison: &Comparison,
    splits: usize,
    out: &mut dyn Write,
) -> io::Result<()> {
    let Comparison { paths, coverage, mean_candidates, runs, contrasts, .. } = comparison;
    let qualifier =
        if runs.iter().all(|run| run.evaluation.paths == *paths) { "" } else { " (means over the runs)" };
    writeln!(
        out,
        "{paths} paths, {mean_candidates:.1} candidates a word, coverage {coverage:.2}%{qualifier}"
    )?;
    for runs in runs.chunk_by(|first, second| first.model == second.model) {
        let qualifier = if splits > 1 { format!(", mean of {splits} splits") } else { String::new() };
        writeln!(out, "\n{}: accuracy (%) by training sentences{qualifier}", runs[0].model)?;
        write!(out, "{}", classes_by_sizes(runs, splits))?;
    }
    if splits > 1 {
        let of_first_model = runs.chunks(splits).take_while(|group| group[0].model == runs[0].model);
        for size in of_first_model.map(|group| group[0].sentences) {
            let groups = Vec::from_iter(runs.chunks(splits).filter(|group| group[0].sentences == size));
            writeln!(out, "\nAccuracy (%) of each split, {size} training sentences")?;
            write!(out, "{}", splits_by_models(&groups))?;
        }
    }
    for alike in contrasts.chunk_by(|first, second| first.paired_by == second.paired_by) {
        writeln!(out, "\nDifferences, with a t-test paired by {}", alike[0].paired_by)?;
        write!(out, "{}", differences(alike))?;
    }
    Ok(())
}

/// The paper's Table 1, for the runs of one model.
fn classes_by_sizes(runs: &[Run], splits: usize) -> Table {
    let sizes = || runs.chunks(splits);
    let row = |share: String, of: &dyn Fn(&Run) -> Option<f64>| {
        [share].into_iter().chain(sizes().map(|group| figure(mean(group.iter().map(of))))).collect::<Vec<_>>()
    };
    let mut table = Table::default();
    let header = sizes().map(|group| group[0].sentences.to_string());
    table.row("Class", ["Size".to_owned()].into_iter().chain(header));
    // With paths from small subsets, a run may lack a class.
    let mut classes: Vec<(&String, &f64)> = Vec::new();
    for class in runs.iter().rev().flat_map(|run| run.evaluation.class_shares.iter()) {
        if !classes.iter().any(|known| known.0 == class.0) {
            classes.push(class);
        }
    }
    for (class, &share) in classes {
        table.row(class, row(figure(share), &|run| run.evaluation.by_class.get(class).copied()));
    }
    table.row("Total", row(figure(100.0), &|run| Some(run.evaluation.accuracy)));
    table.row("Seconds", row(String::new(), &|run| Some(run.train_seconds)));
    table
}

/// The paper's Table 2. The reduction is that of the last model against the one before it.
fn splits_by_models(models: &[&[Run]]) -> Table {
    let accuracy = |runs: &[Run], split: usize| Some(runs[split].evaluation.accuracy);
    let splits = 0..models[0].len();
    let column = |runs: &&[Run]| Vec::from_iter(splits.clone().map(|split| accuracy(runs, split)));
    let mut columns = Vec::from_iter(models.iter().map(|runs| (runs[0].model.to_string(), column(runs))));
    if let [.., first, second] = models {
        let reduction =
            |split: usize| relative_error_reduction(accuracy(first, split)?, accuracy(second, split)?);
        let title = format!("Error reduction (%), {} over {}", second[0].model, first[0].model);
        columns.push((title, splits.clone().map(reduction).collect()));
    }
    let mut table = Table::default();
    table.row("Split", columns.iter().map(|(title, _)| title));
    for split in splits {
        table.row(split + 1, columns.iter().map(|(_, values)| figure(values[split])));
    }
    table.row("Mean", columns.iter().map(|(_, values)| figure(mean(values.iter().copied()))));
    table
}

fn differences(contrasts: &[Contrast]) -> Table {
    let mut table = Table::default();
    table.row("Models", ["Sentences", "Points", "Error reduction (%)", "p"]);
    for contrast in contrasts {
        let p_value = p_value(contrast.test.map(|test| test.p_value));
        let points = format!("{:+.1}", contrast.difference);
        let cells =
            [contrast.sentences.to_string(), points, figure(contrast.relative_error_reduction), p_value];
        table.row(format!("{} over {}", contrast.model, contrast.baseline), cells);
    }
    table
}

/// The mean of the values that exist.
fn mean(values: impl Iterator<Item = Option<f64>>) -> Option<f64> {
    let values: Vec<f64> = values.flatten().collect();
    (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
}
