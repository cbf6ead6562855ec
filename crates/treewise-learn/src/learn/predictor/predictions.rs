//! A model's scores for some examples, and how good they are.

use serde::Serialize;
use treewise_core::example::Example;
use treewise_core::score::{
    Classification, Judged, Ranking, Regression, Relevance, mean, paired_t_test, sign_test,
};
use treewise_core::{Error, Fault, Result};

use super::Task;
use super::header::Header;
use super::targets::{canonical, class_of, class_position, groups_of, number_of, per_class};
use crate::learn::first_highest;

/// What a model says of each of some examples.
#[derive(Clone, Debug)]
pub struct Predictions<'a> {
    task: Task,
    classes: Vec<String>,
    examples: &'a [Example],
    pub(super) scores: Vec<Vec<f64>>,
    groups: Vec<Vec<usize>>,
    /// Whether an example without a label is left out of the measures.
    ignores: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Measures {
    Classification(Classification),
    Regression(Regression),
    Ranking(Ranking),
}

/// Two runs on the same examples, under one measure.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Difference {
    pub measure: &'static str,
    pub first: f64,
    pub second: f64,
    /// `"sign"`, which is McNemar's exact test, or `"t"`; paired by example or by query.
    pub test: &'static str,
    /// The two-sided probability of so large a difference by chance, where it is defined.
    pub p_value: Option<f64>,
}

impl<'a> Predictions<'a> {
    pub(super) fn new(header: &Header, examples: &'a [Example], scores: Vec<Vec<f64>>) -> Result<Self> {
        let (task, classes) = (header.task, header.classes.clone());
        let scores = scores.into_iter().map(|scores| per_class(scores, &classes)).collect();
        Ok(Self {
            task,
            classes,
            examples,
            scores,
            groups: groups_of(task, examples)?,
            ignores: header.columns.ignore_label.is_some(),
        })
    }

    /// For each example, a score for each class; outside classification, a single one.
    pub fn scores(&self) -> &[Vec<f64>] {
        &self.scores
    }

    /// The class of each example, which is the first with the highest score; none outside classification.
    pub fn classes(&self) -> Vec<&str> {
        let best = |scores: &Vec<f64>| self.classes.get(first_highest(scores.iter().copied()));
        self.scores.iter().filter_map(best).map(String::as_str).collect()
    }

    /// The examples of each query from best to worst, by position; ties keep their order.
    pub fn rankings(&self) -> Vec<Vec<usize>> {
        let mut rankings = self.groups.clone();
        for ranking in &mut rankings {
            ranking.sort_by(|&first, &second| self.scores[second][0].total_cmp(&self.scores[first][0]));
        }
        rankings
    }

    /// The first example that lacks a label, if nothing can be measured for that.
    pub fn unlabelled(&self) -> Option<&Example> {
        let has_labels = self.ignores && self.examples.iter().any(|example| example.label.is_some());
        self.examples.iter().find(|example| example.label.is_none()).filter(|_| !has_labels)
    }

    /// The examples whose class the model lacks.
    fn of_unknown_classes(&self) -> Vec<(&Example, &str)> {
        let labels = self.examples.iter().filter_map(|example| Some((example, example.label.as_deref()?)));
        labels
            .filter(|(_, label)| {
                self.task == Task::Classify && class_position(&self.classes, label).is_none()
            })
            .collect()
    }

    /// The fault of labels that cannot be measured against, as they seem to name the classes otherwise: the model
    /// lacks the class of a fifth of the examples, while one of its own has no example.
    pub fn foreign_labels(&self) -> Option<Fault> {
        let unknown = self.of_unknown_classes();
        let (example, label) = unknown.first().filter(|_| 5 * unknown.len() >= self.examples.len())?;
        let mut is_met = vec![false; self.classes.len()];
        let known = self
            .examples
            .iter()
            .filter_map(|example| class_position(&self.classes, example.label.as_deref()?));
        known.for_each(|class| is_met[class] = true);
        let absent = &self.classes[is_met.iter().position(|is_met| !is_met)?];
        Some(example.fault(format!(
            "the model has no class {label}, and no example is of its class {absent}, so these labels cannot be \
             measured against; name the classes as in training: {}",
            self.classes.join(", ")
        )))
    }

    /// Signs that the examples are not of the kind that the model learnt from.
    pub fn warnings(&self) -> Vec<String> {
        let unknown = self.of_unknown_classes();
        let unknown = unknown.first().filter(|_| self.foreign_labels().is_none()).map(|(example, label)| {
            format!(
                "{}: the model has no class {label}, so this and {} more count as errors; its classes are: {}",
                example.place,
                unknown.len() - 1,
                self.classes.join(", ")
            )
        });
        let differ = self.examples.iter().any(|example| example.views != self.examples[0].views);
        let is_constant = self.scores.len() > 2 && self.scores.iter().all(|scores| *scores == self.scores[0]);
        let constant =
            "all examples get the same scores, as if they had nothing in common with those of training";
        let constant = (is_constant && differ).then(|| constant.into());
        unknown.into_iter().chain(constant).collect()
    }

    /// Compares the predictions with the examples' labels.
    pub fn measure(&self, relevance: impl Into<Relevance>) -> Result<Measures> {
        let pair = |item: usize| Ok((number_of(&self.examples[item])?, self.scores[item][0]));
        let pairs = |items: &[usize]| items.iter().copied().map(pair).collect::<Result<Vec<_>, Fault>>();
        Ok(match self.task {
            Task::Classify => {
                self.foreign_labels().map_or(Ok(()), Err)?;
                let as_trained =
                    |label| class_position(&self.classes, label).map_or(label, |class| &self.classes[class]);
                self.unlabelled().map(class_of).transpose()?;
                let pairs = self.examples.iter().zip(self.classes());
                let pairs = pairs.filter_map(|(example, found)| {
                    Some((as_trained(canonical(example.label.as_deref()?)), found))
                });
                Measures::Classification(Classification::new(pairs))
            }
            Task::Regress => Measures::Regression(Regression::new(pairs(&self.groups.concat())?)),
            Task::Rank => Measures::Ranking(Ranking::new(self.queries()?, relevance.into())),
        })
    }

    fn queries(&self) -> Result<Vec<Vec<Judged>>, Fault> {
        let judged = |&item: &usize| {
            let example = &self.examples[item];
            Ok(Judged {
                id: example.id_or(item + 1),
                label: number_of(example)?,
                score: self.scores[item][0],
            })
        };
        self.groups.iter().map(|group| group.iter().map(judged).collect()).collect()
    }
}

impl Measures {
    /// The key and the value of the measure that settings are chosen by: accuracy, RMSE, MAP, or
    /// the misranked pairs where labels have grades that MAP does not see.
    pub fn headline(&self) -> (&'static str, f64) {
        match self {
            Self::Classification(measures) => ("accuracy", measures.accuracy),
            Self::Regression(measures) => ("rmse", measures.rmse),
            Self::Ranking(measures) if measures.is_graded => ("misranked_pairs", measures.misranked_pairs),
            Self::Ranking(measures) => ("map", measures.map),
        }
    }

    pub(super) fn beats(&self, rival: &Self) -> bool {
        let ((key, value), (_, rival)) = (self.headline(), rival.headline());
        if matches!(key, "rmse" | "misranked_pairs") { value < rival } else { value > rival }
    }

    /// What its reader should know about the figures.
    pub fn warning(&self) -> Option<&'static str> {
        if let Self::Ranking(ranking) = self { ranking.warning() } else { None }
    }

    /// Each measure that is a mean, with its terms and whether they are all-or-nothing.
    fn terms(&self) -> Vec<(&'static str, &[f64], bool)> {
        match self {
            Self::Classification(measures) => vec![("accuracy", &measures.correct, true)],
            Self::Regression(measures) => vec![("mse", &measures.squared_errors, false)],
            Self::Ranking(Ranking { by_query: [first, reciprocal, precision, gain], .. }) => {
                vec![
                    ("p_at_1", first, true),
                    ("mrr", reciprocal, false),
                    ("map", precision, false),
                    ("ndcg", gain, false),
                ]
            }
        }
    }

    /// Tests whether this run and `baseline`, on the same examples, differ by more than chance.
    pub fn against(&self, baseline: &Self) -> Result<Vec<Difference>> {
        let mut differences = Vec::new();
        for ((measure, first, is_binary), (other_measure, second, _)) in
            self.terms().into_iter().zip(baseline.terms())
        {
            if (measure, first.len()) != (other_measure, second.len()) {
                return Err(Error::Data("the two runs differ in their task or in their examples".into()));
            }
            let gains: Vec<f64> = first.iter().zip(second).map(|(first, second)| first - second).collect();
            let count = |sign: f64| gains.iter().filter(|&&gain| gain * sign > 0.0).count();
            let (test, p_value) = if is_binary {
                ("sign", Some(sign_test(count(1.0), count(-1.0))))
            } else {
                ("t", paired_t_test(&gains).map(|test| test.p_value))
            };
            let [first, second] = [first, second].map(|terms| mean(terms.iter().copied()));
            differences.push(Difference { measure, first, second, test, p_value });
        }
        Ok(differences)
    }
}
