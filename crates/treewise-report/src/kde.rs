//! The page of an experiment in predicting trees.

use std::cmp::Reverse;

use treewise_core::draw::Tone;
use treewise_core::{Error, Result};
use treewise_kde::{Comparison, Contrast, Details, Mistake, Run};

use super::page::{Cell, Page, count, decimal, probability};
use super::plot::Axis;

/// The figures, learning curves, F1 by label, and each system's worst parses beside the gold trees.
/// The experiment must have run with [`details`](treewise_kde::Experiment::details).
pub fn kde(comparison: &Comparison) -> Result<String> {
    let mut page = Page::new("Predicting trees");
    let mut done = Vec::new();
    for runs in comparison.runs.chunk_by(|first, second| first.filter == second.filter) {
        let filter = runs[0].filter;
        if done.contains(&filter) {
            continue;
        }
        done.push(filter);
        let mut systems: Vec<(&Run, &Details)> = Vec::new();
        for run in runs {
            let lack = || Error::Data("a report needs an experiment that was run with details".into());
            if systems.iter().all(|(known, _)| known.model != run.model) {
                systems.push((run, run.details.as_ref().ok_or_else(lack)?));
            }
        }
        let data = filter.map_or("The test set".into(), |filter| format!("Generated trees, {filter}"));
        page.html(format_args!("<p class=\"part\">{data}: {} sentences</p>", count(runs[0].sentences)));
        let contrasts = comparison.contrasts.iter().filter(|contrast| contrast.filter == filter);
        add_figures(&mut page, &systems, contrasts.collect());
        add_curves(&mut page, &systems)?;
        add_labels(&mut page, &systems);
        add_mistakes(&mut page, systems)?;
    }
    Ok(page.finish())
}

fn add_figures(page: &mut Page, systems: &[(&Run, &Details)], contrasts: Vec<&Contrast>) {
    page.section(
        "Figures",
        "Percentages, of labelled brackets. Differences are tested by a paired bootstrap.",
    );
    let row = |(run, _): &(&Run, _)| {
        let rates = [run.f1, run.precision, run.recall, run.exact].map(decimal);
        (run.model.to_string(), rates.into_iter().chain([count(run.unparsed)]).map(Cell::Plain).collect())
    };
    page.html("<div class=\"row\">");
    page.table(&["Model", "F1", "Precision", "Recall", "Exact", "Unparsed"], systems.iter().map(row));
    let row = |Contrast { model, baseline, test, .. }: &Contrast| {
        let interval = format!("{:+.1} to {:+.1}", test.interval[0], test.interval[1]);
        let cells = [format!("{:+.1}", test.difference), interval, probability(test.p_value)];
        (format!("{model} over {baseline}"), cells.map(Cell::Plain).into())
    };
    if systems.len() > 1 {
        page.table(&["Models", "F1", "95% interval", "p"], contrasts.into_iter().map(row));
    }
    page.html("</div>");
}

fn add_curves(page: &mut Page, systems: &[(&Run, &Details)]) -> Result<()> {
    page.section(
        "Learning curves",
        "The smaller models keep the settings that were chosen for the whole training set. On the right, \
         sentences are grouped in steps of five words.",
    );
    let lines = |points: fn(&Details) -> &[(usize, f64)]| {
        Vec::from_iter(systems.iter().map(|(run, details)| (run.model.name(), points(details).to_vec())))
    };
    page.html("<div class=\"row\">");
    let by_size = lines(|details| &details.by_training_size);
    page.plot("By training size", Axis::Logarithmic("Training sentences"), "F1", &by_size)?;
    page.plot("By length", Axis::Linear("Words, at most"), "F1", &lines(|details| &details.by_length))?;
    page.html("</div>");
    Ok(())
}

fn add_labels(page: &mut Page, systems: &[(&Run, &Details)]) {
    page.section("By label", "F1 for each label of the gold trees. The best of a row is in bold.");
    let mut labels: Vec<_> =
        systems[0].1.by_label.iter().filter(|(_, totals)| totals.gold_brackets > 0).collect();
    labels.sort_by_key(|(_, totals)| Reverse(totals.gold_brackets));
    let rows = labels.into_iter().map(|(label, totals)| {
        let f1 = |details: &Details| details.by_label.get(label).map(|totals| totals.f1);
        let rates = systems.iter().map(|(_, details)| Cell::Rate(f1(details)));
        (label.to_string(), [Cell::Plain(count(totals.gold_brackets))].into_iter().chain(rates).collect())
    });
    let names = systems.iter().map(|(run, _)| run.model.name());
    page.table(&Vec::from_iter(["Label", "Gold brackets"].into_iter().chain(names)), rows);
}

fn add_mistakes(page: &mut Page, mut systems: Vec<(&Run, &Details)>) -> Result<()> {
    page.section(
        "Worst mistakes",
        "The parses with the lowest F1. Colour shows the brackets that the other tree lacks.",
    );
    systems.sort_by(|(first, _), (second, _)| second.f1.total_cmp(&first.f1));
    for (rank, (run, details)) in systems.into_iter().enumerate() {
        let wrong = (run.sentences as f64 * (1.0 - run.exact / 100.0)).round() as usize;
        page.details(format!("{} <span>{} not exactly right</span>", run.model, count(wrong)), rank == 0);
        for Mistake { attempt, f1, unmatched: [missed, spurious] } in &details.mistakes {
            page.html(format_args!("<article><p class=\"about\">F1 {f1:.1}</p><div class=\"trees\">"));
            let caption = format!("Gold <span>{} missed</span>", missed.len());
            page.tree(&caption, &attempt.gold, missed, Tone::Positive)?;
            let caption = format!("Chosen <span>{} wrong</span>", spurious.len());
            page.tree(&caption, &attempt.chosen, spurious, Tone::Negative)?;
            page.html("</div></article>");
        }
        page.more(wrong.saturating_sub(details.mistakes.len()), "mistakes");
        page.html("</details>");
    }
    Ok(())
}
