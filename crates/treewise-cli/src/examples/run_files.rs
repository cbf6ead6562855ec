//! Predictions as a table, and rankings as a TREC run.

use std::collections::HashSet;
use std::io::{self, Write};

use serde::Serialize;
use serde_json::Value;
use treewise_core::Error;
use treewise_core::example::Example;
use treewise_core::format::escape_formula;
use treewise_learn::learn::{Predictions, Predictor, Task};

/// A list for each thing that is said of the examples, in their order.
#[derive(Default, Serialize)]
pub(super) struct Run<'a> {
    /// An example without one has its number.
    ids: Vec<String>,
    /// A class, or a score.
    predictions: Vec<Value>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    classes: &'a [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    scores: Option<&'a [Vec<f64>]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    probabilities: Option<Vec<Vec<f64>>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    query_ids: Vec<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    ranks: Vec<usize>,
    #[serde(skip)]
    rankings: Vec<Vec<usize>>,
    #[serde(skip)]
    examples: &'a [Example],
}

impl<'a> Run<'a> {
    pub(super) fn new(
        model: &'a Predictor,
        examples: &'a [Example],
        predictions: &'a Predictions<'_>,
        probabilities: Option<Vec<Vec<f64>>>,
    ) -> Self {
        let ids = examples.iter().zip(1..).map(|(example, number)| example.id_or(number)).collect();
        let mut run = Self { ids, classes: model.classes(), examples, probabilities, ..Self::default() };
        run.predictions = predictions.scores().iter().map(|scores| scores[0].into()).collect();
        if model.task() == Task::Classify {
            run.predictions = predictions.classes().into_iter().map(Value::from).collect();
            run.scores = Some(predictions.scores());
        } else if model.task() == Task::Rank {
            run.query_ids = examples.iter().filter_map(|example| example.query.as_deref()).collect();
            (run.rankings, run.ranks) = (predictions.rankings(), vec![0; examples.len()]);
            for (&item, rank) in run.rankings.iter().flat_map(|ranking| ranking.iter().zip(1..)) {
                run.ranks[item] = rank;
            }
        }
        run
    }

    pub(super) fn write_table(&self, separator: u8, out: &mut dyn Write) -> io::Result<()> {
        let mut table = csv::WriterBuilder::new().delimiter(separator).from_writer(Vec::new());
        let (ranked, labelled) =
            (!self.ranks.is_empty(), self.examples.iter().any(|example| example.label.is_some()));
        let names = if ranked { &["query", "id", "rank", "score"][..] } else { &["id", "prediction"] };
        let header = names.iter().copied().chain(labelled.then_some("label")).map(str::to_owned);
        let kinds = ["score"].into_iter().chain(self.probabilities.as_ref().map(|_| "probability"));
        table.write_record(
            header.chain(
                kinds.flat_map(|kind| self.classes.iter().map(move |class| format!("{kind}_{class}"))),
            ),
        )?;
        for (item, example) in self.examples.iter().enumerate() {
            let prediction = &self.predictions[item];
            let mut cells = Vec::from_iter(self.query_ids.get(item).map(ToString::to_string));
            cells.push(self.ids[item].clone());
            cells.extend(self.ranks.get(item).map(usize::to_string));
            cells.push(prediction.as_str().map_or_else(|| prediction.to_string(), str::to_owned));
            cells.extend(labelled.then(|| example.label.clone().unwrap_or_default()));
            let scores =
                self.scores.into_iter().chain(self.probabilities.as_deref()).flat_map(|scores| &scores[item]);
            cells.extend(scores.map(|score| format!("{score:?}")));
            table.write_record(cells.iter().map(|cell| escape_formula(cell).into_owned()))?;
        }
        // Through memory, since the CSV writer would hide that a pipe was closed.
        out.write_all(&table.into_inner().map_err(|error| error.into_error())?)
    }

    /// Refuses a query or an id that a TREC run cannot hold.
    pub(super) fn check_for_trec(&self) -> Result<(), Error> {
        let mut seen = HashSet::new();
        let is_unfit = |name: &&str| name.is_empty() || name.contains(char::is_whitespace);
        for ((&query, id), example) in self.query_ids.iter().zip(&self.ids).zip(self.examples) {
            let cause = match [query, id].into_iter().find(is_unfit) {
                Some(name) => format!("a TREC run cannot hold the name {name:?}"),
                None if seen.insert((query, id)) => continue,
                None => format!("the query {query} has the id {id} twice"),
            };
            return Err(Error::Data(format!("{}: {cause}", example.place)));
        }
        Ok(())
    }

    pub(super) fn write_trec(&self, out: &mut dyn Write) -> io::Result<()> {
        self.rankings.iter().flatten().try_for_each(|&item| {
            let (query, id) = (self.query_ids[item], &self.ids[item]);
            writeln!(out, "{query} Q0 {id} {} {} treewise", self.ranks[item], self.predictions[item])
        })
    }
}
