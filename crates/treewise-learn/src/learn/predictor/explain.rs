//! Explaining a kernel machine, whose score is linear in its summands, its support and its fragments.

use std::collections::BTreeSet;

use treewise_core::Result;
use treewise_core::example::Example;
use treewise_core::parallel::try_map;
use treewise_core::tree::Tree;

use super::explanation::{Request, unexplainable};
use super::fragments::FragmentSearch;
use super::targets::{decided_classes, per_class};
use super::{Explanation, Fragment, Part, Support};
use crate::kernel::{Base, Formula, Lists, Prepared, ScaledItem, Term, finite};
use crate::learn::dual::KernelMachine;
use crate::learn::first_highest;

/// One score of a machine, as a coefficient for each support example.
struct Linear<'a> {
    machine: &'a KernelMachine,
    class: Option<String>,
    coefficients: Vec<f64>,
    bias: f64,
}

pub(super) fn explain(machine: &KernelMachine, request: Request<'_>) -> Result<Vec<Explanation>> {
    let Request { classes, examples, top, progress } = request;
    let explained = if examples.is_some() { 0..classes.len().max(1) } else { decided_classes(classes.len()) };
    let scores = explained.map(|class| Linear::new(machine, classes, class)).collect::<Result<Vec<_>>>()?;
    let kernel = &machine.index.kernel;
    let summands = kernel.formula.summands();
    if let Some(examples) = examples {
        progress.plan(examples.len());
        return try_map(examples, |example| {
            progress.advance(1)?;
            let example = kernel.prepare(example)?;
            let whole = row(machine, &kernel.formula, &example)?;
            let totals =
                per_class(machine.decisions.iter().map(|decision| decision.score(&whole)).collect(), classes);
            let best = first_highest(totals.iter().copied());
            let score = &scores[best];
            let part = |summand| Ok(score.weigh(&row(machine, summand, &example)?));
            let parts = summands.iter().map(part).collect::<Result<_>>()?;
            let support: Vec<f64> =
                whole.iter().zip(&score.coefficients).map(|(value, weight)| value * weight).collect();
            let total = Some(finite(totals[best])?);
            Ok(Explanation { score: total, ..score.explanation(parts, &support, Some(&example), top)? })
        });
    }
    progress.plan(machine.prepared.len());
    // For each support example, summand and class: the example's score under that summand alone.
    let part_scores: Vec<Vec<Vec<f64>>> = try_map(&machine.prepared, |example| {
        progress.advance(1)?;
        let weigh = |row: Vec<f64>| scores.iter().map(|score| score.weigh(&row)).collect();
        summands.iter().map(|summand| row(machine, summand, example).map(weigh)).collect()
    })?;
    try_map(scores.iter().enumerate(), |(class, score)| {
        // The squared norm of the weight vector is αᵀKα.
        let column = |summand: usize| Vec::from_iter(part_scores.iter().map(|scores| scores[summand][class]));
        let squares = (0..summands.len()).map(|summand| score.weigh(&column(summand))).collect();
        score.explanation(squares, &score.coefficients, None, top)
    })
}

fn row(machine: &KernelMachine, formula: &Formula, example: &Prepared) -> Result<Vec<f64>> {
    let mut row = vec![0.0; machine.support.len()];
    machine.index.fill_row(formula, example, &mut row).map(|()| row)
}

impl<'a> Linear<'a> {
    fn new(machine: &'a KernelMachine, classes: &[String], class: usize) -> Result<Self> {
        // Two classes share one decision, which is for the second.
        let decision = &machine.decisions[if classes.len() == 2 { 0 } else { class }];
        let sign = if (classes.len(), class) == (2, 0) { -1.0 } else { 1.0 };
        if decision.votes_by_sign {
            let cause = "a vote by signs is no sum of contributions; train with the vote identity";
            return Err(unexplainable(cause));
        }
        let mut coefficients = vec![0.0; machine.support.len()];
        decision.coefficients().for_each(|(item, weight)| coefficients[item] += sign * weight);
        Ok(Self { machine, class: classes.get(class).cloned(), coefficients, bias: sign * decision.bias })
    }

    fn weigh(&self, row: &[f64]) -> f64 {
        row.iter().zip(&self.coefficients).map(|(value, weight)| value * weight).sum()
    }

    fn explanation(
        &self,
        parts: Vec<f64>,
        support: &[f64],
        example: Option<&Prepared>,
        top: usize,
    ) -> Result<Explanation> {
        parts.iter().try_for_each(|&part| finite(part).map(drop))?;
        let kernel = &self.machine.index.kernel;
        let mut heaviest: Vec<usize> = (0..support.len()).filter(|&item| support[item] != 0.0).collect();
        heaviest.sort_by(|&first, &second| support[second].abs().total_cmp(&support[first].abs()));
        let describe = |item: usize| {
            let Example { place, id, label, .. } = &self.machine.support[item];
            let place = format!("{}:{}", place.source, place.line);
            Support { place, id: id.clone(), label: label.clone(), contribution: support[item] }
        };
        let (fragments, complete) = self.fragments(example, top);
        let lacks_fragments =
            |term: &&Term| matches!(&term.base, Base::Tree(kernel) if kernel.fragment_space().is_none());
        let names: BTreeSet<&String> =
            kernel.terms.iter().filter(lacks_fragments).map(|term| &term.name).collect();
        Ok(Explanation {
            class: self.class.clone(),
            score: None,
            bias: self.bias,
            parts: Part::all(kernel.formula.summands().iter().map(|summand| kernel.text_of(summand)), &parts),
            fragments,
            without_fragments: names.into_iter().cloned().collect(),
            complete,
            support: heaviest.into_iter().take(top).map(describe).collect(),
        })
    }

    fn fragments(&self, example: Option<&Prepared>, top: usize) -> (Vec<Fragment>, bool) {
        let KernelMachine { prepared, index, .. } = self.machine;
        let (mut all, mut complete) = (Vec::new(), true);
        for (weight, number) in index.kernel.formula.summands().iter().filter_map(Formula::as_multiple) {
            let term = &index.kernel.terms[number];
            let Base::Tree(kernel) = &term.base else { continue };
            let Some((space, decays)) = kernel.fragment_space().zip(term.decays()) else { continue };
            let items = prepared.iter().flat_map(|example| &example.items[number]);
            for position in 0..items.map(|item| item.position + 1).max().unwrap_or(0) {
                let mut support = Vec::new();
                for (example, coefficient) in prepared.iter().zip(&self.coefficients) {
                    if *coefficient != 0.0 {
                        support.extend(trees(&example.items[number], position, weight * coefficient));
                    }
                }
                let items = example.map_or(&[][..], |example| &example.items[number]);
                let hosts: Vec<_> = trees(items, position, 1.0).collect();
                if example.is_some() && hosts.is_empty() {
                    continue;
                }
                let (found, whole) = FragmentSearch::new((space, &decays), &support, &hosts, top).run();
                let slot = if let Lists::Slot(slot) = term.lists { slot } else { position + 1 };
                all.extend(found.into_iter().map(|(fragment, contribution)| Fragment {
                    hosts: hosts.iter().map(|&(tree, _)| tree.clone()).collect(),
                    reaches_leaves: space.complete_only || fragment.node_count() == 1,
                    fragment,
                    view: term.view.clone(),
                    slot,
                    contribution,
                }));
                complete &= whole;
            }
        }
        all.sort_by(|first, second| second.contribution.abs().total_cmp(&first.contribution.abs()));
        all.truncate(top);
        (all, complete)
    }
}

fn trees(items: &[ScaledItem], position: usize, weight: f64) -> impl Iterator<Item = (&Tree, f64)> {
    let at_position = items.iter().filter(move |item| item.position == position);
    at_position.filter_map(ScaledItem::scaled_tree).map(move |(tree, factor)| (tree, weight * factor))
}
