//! The labels of examples, as numbers to learn.

use indexmap::IndexMap;
use treewise_core::example::{Example, parse_number, parse_truth};
use treewise_core::tree::composed;
use treewise_core::{Error, Fault, Result};

use super::{ClassWeights, Order, Task};

#[derive(Clone)]
pub(crate) struct Targets {
    pub(super) task: Task,
    pub(super) classes: Vec<String>,
    /// For each example, its label; or the position of its class.
    pub(super) values: Vec<f64>,
    /// For each example.
    pub(super) example_weights: Vec<f64>,
    /// The examples of each query; outside ranking, each example alone.
    pub(super) groups: Vec<Vec<usize>>,
}

impl Targets {
    /// Refuses labels from which nothing can be learnt.
    pub(crate) fn for_training(task: Task, examples: &[Example]) -> Result<Self> {
        let unlabelled = examples.iter().find(|example| example.label.is_none());
        if let Some(example) = unlabelled.filter(|_| examples.iter().any(|example| example.label.is_some())) {
            let remedy = "--skip-bad leaves out such examples, and a class called NA needs quotes";
            return Err(example.fault(format!("the label is missing; {remedy}")).into());
        }
        let labels = examples.iter().filter(|_| task == Task::Classify).map(class_of);
        let mut classes: Vec<&str> = labels.collect::<Result<_, _>>()?;
        classes.sort_unstable();
        classes.dedup();
        classes.sort_by_key(|class| composed(class));
        classes.dedup_by_key(|class| composed(class));
        let mut has_truth = [false; 2];
        let mut is_first = |truth: bool| !std::mem::replace(&mut has_truth[usize::from(truth)], true);
        classes.retain(|class| parse_truth(class).is_none_or(&mut is_first));
        let number = |class| parse_number(class).unwrap_or(f64::INFINITY);
        classes.sort_by(|first, second| number(*first).total_cmp(&number(*second)));
        let targets = Self::new(task, classes.into_iter().map(str::to_owned).collect(), examples)?;
        let varies =
            |group: &Vec<usize>| group.iter().any(|&item| targets.values[item] != targets.values[group[0]]);
        let cause = match (task, &targets.classes[..]) {
            (_, [only]) => {
                format!("every example is of the class {only}; classification needs at least two classes")
            }
            (_, all) if all.len() > 50 && 2 * all.len() > examples.len() => {
                let (examples, classes) = (examples.len(), all.len());
                format!(
                    "{examples} examples have {classes} classes; is the label the right column, or a number to regress?"
                )
            }
            (Task::Rank, _) if !targets.groups.iter().any(varies) => {
                "no query has two candidates with different labels".into()
            }
            _ => return Ok(targets),
        };
        Err(Error::Data(cause))
    }

    pub(super) fn new(task: Task, classes: Vec<String>, examples: &[Example]) -> Result<Self> {
        if examples.is_empty() {
            return Err(Error::Data("there are no examples".into()));
        }
        let value = |example: &Example| {
            if task != Task::Classify {
                return number_of(example);
            }
            let class = class_of(example)?;
            let position = class_position(&classes, class);
            Ok(position.ok_or_else(|| example.fault(format!("the model has no class {class}")))? as f64)
        };
        let values = examples.iter().map(value).collect::<Result<_, _>>()?;
        let rule =
            if task == Task::Rank { (1.0..=1.0, "1 in ranking") } else { (0.0..=1e100, "a number from 0") };
        if let Some(odd) = examples.iter().find(|example| !rule.0.contains(&example.weight)) {
            return Err(odd
                .fault(format!("an example's weight must be {}, not {}", rule.1, odd.weight))
                .into());
        } else if examples.iter().all(|example| example.weight == 0.0) {
            return Err(Error::Data("the weights of all examples are zero".into()));
        }
        let example_weights = examples.iter().map(|example| example.weight).collect();
        Ok(Self { task, classes, values, example_weights, groups: groups_of(task, examples)? })
    }

    /// Two classes that may be one. Its user has asked for classes, so they stay apart.
    pub(super) fn warning(&self) -> Option<String> {
        let (twin, class) = differing_in_case(self.classes.iter().map(String::as_str))?;
        Some(format!("the classes {twin} and {class} differ only in letter case, and are learnt as two"))
    }

    /// With `count` examples in front that belong to no group.
    pub(super) fn after(mut self, count: usize) -> Self {
        self.values.splice(..0, vec![0.0; count]);
        self.example_weights.splice(..0, vec![0.0; count]);
        self.groups.iter_mut().flatten().for_each(|item| *item += count);
        self
    }

    pub(super) fn items(&self) -> impl Iterator<Item = usize> + Clone {
        self.groups.iter().flatten().copied()
    }

    pub(super) fn class(&self, item: usize) -> usize {
        self.values[item] as usize
    }

    /// For each class.
    pub(super) fn weights(&self, weights: &ClassWeights) -> Result<Vec<f64>> {
        let mut all = vec![1.0; self.classes.len()];
        match weights {
            ClassWeights::Given(given) => {
                // As in scikit-learn, a weight may be for an absent class if all the others have one.
                let has_weight = |class: &String| given.iter().any(|(name, _)| canonical(name) == class);
                let is_complete = self.classes.iter().all(has_weight);
                for (name, weight) in given {
                    let Some(class) = self.classes.iter().position(|class| class == canonical(name)) else {
                        if is_complete {
                            continue;
                        }
                        let classes = self.classes.join(", ");
                        return Err(Error::Data(format!(
                            "{name} has a weight, but the classes are: {classes}; if it is meant to be absent, give each of those a weight too"
                        )));
                    };
                    all[class] = *weight;
                }
            }
            ClassWeights::Balanced => {
                let mut counts = vec![0; all.len()];
                self.items().for_each(|item| counts[self.class(item)] += 1);
                let even = self.groups.len() as f64 / all.len() as f64;
                all = counts.into_iter().map(|count| even / f64::from(count.max(1))).collect();
            }
        }
        Ok(all)
    }

    /// The labels of a query as `order` sees them.
    pub(super) fn grades(&self, group: &[usize], order: Order) -> Vec<f64> {
        let labels = group.iter().map(|&item| self.values[item]);
        let highest = labels.clone().fold(f64::NEG_INFINITY, f64::max);
        labels.map(|label| if order == Order::Best { f64::from(label == highest) } else { label }).collect()
    }
}

/// Two classes share one decision, which is for the second.
pub(super) fn per_class(scores: Vec<f64>, classes: &[String]) -> Vec<f64> {
    if let ([score], [_, _]) = (&scores[..], classes) { vec![-score, *score] } else { scores }
}

/// The class that each decision is for; outside classification, a single one.
pub(super) fn decided_classes(classes: usize) -> std::ops::Range<usize> {
    usize::from(classes == 2)..classes.max(1)
}

/// Each two positions of which the first has the higher grade.
pub(super) fn ordered_pairs(grades: &[f64]) -> impl Iterator<Item = (usize, usize)> {
    let (positions, lowest) = (|| 0..grades.len(), grades.iter().copied().fold(f64::INFINITY, f64::min));
    let below = move |better: usize| {
        positions().filter(move |&worse| grades[worse] < grades[better]).map(move |worse| (better, worse))
    };
    positions().filter(move |&better| grades[better] > lowest).flat_map(below)
}

pub(super) fn groups_of(task: Task, examples: &[Example]) -> Result<Vec<Vec<usize>>> {
    if task != Task::Rank {
        return Ok((0..examples.len()).map(|item| vec![item]).collect());
    }
    let mut queries: IndexMap<&str, Vec<usize>> = IndexMap::new();
    for (item, example) in examples.iter().enumerate() {
        let query = example.query.as_deref().ok_or_else(|| example.lacks("query, which ranking needs"))?;
        queries.entry(query).or_default().push(item);
    }
    Ok(queries.into_values().collect())
}

/// `+1` and `1.0` are the class `1`.
pub(super) fn canonical(label: &str) -> &str {
    let unsigned = label.strip_prefix('+').unwrap_or(label);
    let whole = unsigned.trim_end_matches('0').strip_suffix('.').unwrap_or(unsigned);
    if whole.parse::<i64>().is_ok() { whole } else { label }
}

/// The class that is spelt as `label`; or else the only one that another program may have respelt so, in other
/// capitals or as the same number.
pub(super) fn class_position(classes: &[String], label: &str) -> Option<usize> {
    let label = canonical(label);
    classes.iter().position(|class| class == label).or_else(|| {
        let (lower, value) = (folded(label), value_of(label));
        let only = |is_alike: &dyn Fn(&str) -> bool| {
            let mut alike = (0..classes.len()).filter(|&class| is_alike(&classes[class]));
            alike.next().filter(|_| alike.next().is_none())
        };
        only(&|class| folded(class) == lower)
            .or_else(|| only(&|class| value.is_some() && value_of(class) == value))
    })
}

/// The first two of some distinct classes that differ only in letter case. `true` in any case is one class.
pub(super) fn differing_in_case<'a>(classes: impl Iterator<Item = &'a str>) -> Option<(&'a str, &'a str)> {
    let (mut seen, mut names) = (IndexMap::new(), classes.filter(|class| parse_truth(class).is_none()));
    names.find_map(|class| Some((seen.insert(folded(class), class)?, class)))
}

fn folded(label: &str) -> String {
    composed(label).to_lowercase()
}

fn value_of(label: &str) -> Option<f64> {
    parse_number(label).or_else(|| parse_truth(label).map(f64::from))
}

pub(super) fn class_of(example: &Example) -> Result<&str, Fault> {
    example.required_label().map(canonical)
}

pub(super) fn number_of(example: &Example) -> Result<f64, Fault> {
    let label = class_of(example)?;
    let number = value_of(label).filter(|number| number.abs() < 1e100);
    number.ok_or_else(|| example.fault(format!("the label {label:?} is not a number, or is out of range")))
}
