//! The page of an attachment experiment.

use treewise_core::draw::Tone;
use treewise_core::score::mean;
use treewise_core::tree::Tree;
use treewise_core::{Error, Result};
use treewise_parse::attach::{Comparison, Contrast, Mistake, Run};
use treewise_parse::incremental::with_words;

use super::page::{Cell, Page, count, decimal, probability, text};
use super::partial::{differences, folded, frontier};
use super::plot::Axis;

/// The sizes that get a table by class.
const MAX_SIZES: usize = 10;

/// One learner's runs: for each size, its splits.
type Sizes<'a> = Vec<&'a [Run]>;

/// Learning curves, accuracy by word class, and each learner's worst mistakes beside the gold
/// attachments.
pub fn attachment(comparison: &Comparison) -> Result<String> {
    let models = comparison.runs.chunk_by(|first, second| first.model == second.model);
    let models: Vec<Sizes<'_>> = models
        .map(|runs| runs.chunk_by(|first, second| first.sentences == second.sentences).collect())
        .collect();
    let largest = models.first().and_then(|sizes| sizes.last());
    let largest = largest.ok_or_else(|| Error::Data("the comparison has no runs".into()))?;
    let mut page = Page::new("First-pass attachment");
    page.facts([
        ("Test words", count(largest[0].evaluation.forests)),
        ("Connection paths", count(comparison.paths)),
        ("Candidates a word", decimal(comparison.mean_candidates)),
        ("Coverage", format!("{:.2}%", comparison.coverage)),
        ("Splits", count(largest.len())),
    ]);
    add_curves(&mut page, &models)?;
    add_classes(&mut page, &models);
    add_contrasts(&mut page, &comparison.contrasts);
    add_mistakes(&mut page, &models)?;
    Ok(page.finish())
}

fn accuracy(splits: &[Run]) -> f64 {
    mean(splits.iter().map(|run| run.evaluation.accuracy))
}

/// The first split of the largest size.
fn last_run<'a>(sizes: &Sizes<'a>) -> &'a Run {
    &sizes[sizes.len() - 1][0]
}

fn header<'a>(first: &[&'a str], models: &[Sizes<'_>]) -> Vec<&'a str> {
    first.iter().copied().chain(models.iter().map(|sizes| last_run(sizes).model.name())).collect()
}

fn add_curves(page: &mut Page, models: &[Sizes<'_>]) -> Result<()> {
    page.section(
        "Learning curves",
        "Accuracy is the percentage of words whose gold attachment alone comes first, of those that have it \
         among their candidates. With several splits it is their mean, and on the dev set that of the first.",
    );
    let lines = |points: fn(&Sizes<'_>) -> Vec<(usize, f64)>| {
        Vec::from_iter(models.iter().map(|sizes| (last_run(sizes).model.name(), points(sizes))))
    };
    page.html("<div class=\"row\">");
    let by_size = lines(|sizes| sizes.iter().map(|splits| (splits[0].sentences, accuracy(splits))).collect());
    page.plot("Test set", Axis::Logarithmic("Training sentences"), "Accuracy (%)", &by_size)?;
    let by_epoch = lines(|sizes| (1..).zip(last_run(sizes).history.dev_accuracy.iter().copied()).collect());
    page.plot("Dev set, largest size", Axis::Linear("Epoch"), "Accuracy (%)", &by_epoch)?;
    page.html("</div>");
    let row = |(size, splits): (usize, &&[Run])| {
        let cells = models.iter().map(|sizes| Cell::Rate(sizes.get(size).map(|splits| accuracy(splits))));
        (count(splits[0].sentences), cells.collect())
    };
    page.table(&header(&["Training sentences"], models), models[0].iter().enumerate().map(row));
    Ok(())
}

fn add_classes(page: &mut Page, models: &[Sizes<'_>]) {
    page.section(
        "By word class",
        "Accuracy (%) by the class of the word's tag. The best of a row is in bold.",
    );
    for (size, splits) in models[0].iter().enumerate().rev().take(MAX_SIZES) {
        let of_size = || models.iter().map(|sizes| sizes.get(size).copied().unwrap_or_default());
        // With paths from small subsets, a split may lack a class.
        let mut shares = indexmap::IndexMap::new();
        shares.extend(splits.iter().flat_map(|run| run.evaluation.class_shares.iter()));
        let row = |(class, &share): (&String, &f64)| {
            let rate = |splits: &[Run]| {
                let rates = splits.iter().filter_map(|run| run.evaluation.by_class.get(class).copied());
                Cell::Rate(rates.clone().next().map(|_| mean(rates)))
            };
            (class.to_owned(), [Cell::Plain(decimal(share))].into_iter().chain(of_size().map(rate)).collect())
        };
        let totals = of_size().map(|splits| Cell::Rate(Some(accuracy(splits))));
        let total = ("All".into(), [Cell::Plain(decimal(100.0))].into_iter().chain(totals).collect());
        page.details(
            format!("{} training sentences", count(splits[0].sentences)),
            size + 1 == models[0].len(),
        );
        let rows = [total].into_iter().chain(shares.into_iter().map(row));
        page.table(&header(&["Class", "Words (%)"], models), rows);
        page.html("</details>");
    }
    if models[0].len() > MAX_SIZES {
        page.left_out(format_args!("the {} smallest sizes", count(models[0].len() - MAX_SIZES)));
    }
}

fn add_contrasts(page: &mut Page, contrasts: &[Contrast]) {
    let Some(last) = contrasts.last() else { return };
    let (sentences, unit) = (count(last.sentences), &last.paired_by);
    page.section(
        "Differences",
        format!("At {sentences} training sentences, with a t-test paired by {unit}."),
    );
    let row = |contrast: &Contrast| {
        let p_value = contrast.test.map_or_else(|| decimal(None), |test| probability(test.p_value));
        let cells =
            [format!("{:+.1}", contrast.difference), decimal(contrast.relative_error_reduction), p_value];
        (format!("{} over {}", contrast.model, contrast.baseline), cells.map(Cell::Plain).into())
    };
    let rows = contrasts.iter().filter(|contrast| contrast.sentences == last.sentences).map(row);
    page.table(&["Models", "Points", "Error reduction (%)", "p"], rows);
}

fn add_mistakes(page: &mut Page, models: &[Sizes<'_>]) -> Result<()> {
    page.section(
        "Worst mistakes",
        "The words whose gold attachment ranks lowest, taken from each class in turn; at the largest size, in \
         the first split. Colour shows the nodes that the word adds. A tree starts where the higher attachment \
         joins it, and earlier phrases are folded.",
    );
    let mut runs: Vec<&Run> = models.iter().map(last_run).collect();
    runs.sort_by(|first, second| second.evaluation.accuracy.total_cmp(&first.evaluation.accuracy));
    for (rank, Run { model, evaluation, .. }) in runs.into_iter().enumerate() {
        let [anchors, paths] = [evaluation.anchor_errors, evaluation.path_errors];
        let kinds = format!("{} with a wrong anchor, {} with a wrong path", count(anchors), count(paths));
        page.details(format_args!("{model} <span>{kinds}</span>"), rank == 0);
        evaluation.mistakes.iter().try_for_each(|mistake| add_mistake(page, mistake))?;
        page.more((anchors + paths).saturating_sub(evaluation.mistakes.len()), "mistakes");
        page.html("</details>");
    }
    Ok(())
}

fn add_mistake(page: &mut Page, mistake: &Mistake) -> Result<()> {
    page.html("<article>");
    page.sentence(&mistake.words, mistake.position);
    page.html(format_args!(
        "<p class=\"about\">{} · test sentence {}, word {} · the gold attachment ranks {} of {}{}</p>",
        text(&mistake.class),
        count(mistake.sentence + 1),
        count(mistake.position + 1),
        count(mistake.rank),
        count(mistake.candidates),
        if mistake.is_tie { ", in a tie" } else { "" },
    ));
    let worded = |tags: &Tree| with_words(tags, "TOP", mistake.words.iter().copied());
    let (context, trees) = (worded(&mistake.context), [&mistake.gold, &mistake.chosen].map(worded));
    let marks = trees.each_ref().map(|tree| differences(tree, &context));
    let old_levels =
        |side: usize| frontier(&trees[side]).take_while(|node| !marks[side][node.index()]).count();
    let depth = old_levels(0).min(old_levels(1)).saturating_sub(1);
    page.html("<div class=\"trees\">");
    let sides = [("Gold", Tone::Positive), ("Chosen", Tone::Negative)];
    for ((tree, marks), (caption, tone)) in trees.iter().zip(&marks).zip(sides) {
        let (tree, marked) = folded(tree, frontier(tree).nth(depth).unwrap_or(tree.root()), 2, marks);
        page.tree(caption, &tree, &marked, tone)?;
    }
    page.html("</div></article>");
    Ok(())
}
