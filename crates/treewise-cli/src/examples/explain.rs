//! `treewise explain`

use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;
use serde::Serialize;
use serde_json::json;
use treewise_core::Error;
use treewise_core::draw::Format;
use treewise_core::settings::DEFAULT_TOP;
use treewise_learn::learn::{Explanation, Predictor};
use treewise_parse::attach;

use super::predict::load_model;
use crate::attach::write_kernels;
use crate::encoder::OpeningFlags;
use crate::failure::{Failure, Outcome, caution, note};
use crate::input::Reading;
use crate::output::Destination;
use crate::output_flags::Json;
use crate::progress::watch;
use crate::values::{choice, count_in};

/// Show the fragments, views and training examples that weigh most in a model or a prediction
#[derive(Args)]
#[command(after_help = "Example:
  treewise explain my.model test.tsv --example 7")]
pub(crate) struct Explain {
    /// A kernel model or a linear one from `train`, or a perceptron from `attach train`
    model: PathBuf,
    /// Examples whose predictions to explain [default: explain the model]
    #[arg(value_name = "DATA")]
    data: Vec<PathBuf>,
    /// Only the example with this id, or else with this number
    #[arg(long, value_name = "ID", requires = "data")]
    example: Option<String>,
    /// For a model of one view: the column to take for it, if that has another name here
    #[arg(long, value_name = "NAME", requires = "data")]
    view: Option<String>,
    /// How many fragments and training examples to show
    #[arg(long, default_value_t = DEFAULT_TOP, value_name = "N", value_parser = count_in(1..=100_000))]
    top: usize,
    #[command(flatten)]
    json: Json,
    /// Print only pictures: each example's trees with the fragments marked, or a model's fragments
    #[arg(long, value_name = "FORMAT", value_parser = choice::<Format>(false), conflicts_with = "json")]
    draw: Option<Format>,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    opening: OpeningFlags,
}

#[derive(Serialize)]
struct Explained {
    id: Option<String>,
    #[serde(flatten)]
    explanation: Explanation,
}

impl Explain {
    pub(crate) fn run(self) -> Outcome {
        if self.data.is_empty()
            && self.draw.is_none()
            && let Some(kernels) = attach::Model::kernels_in(&self.model)
        {
            return self.json.print(&json!({ "kernels": kernels }), |out| write_kernels(&kernels, out));
        }
        let model = load_model(&self.model, &self.opening.opening())?;
        let explanations = if self.data.is_empty() {
            let explanations = watch("explaining", |progress| model.explain(self.top, progress))?;
            explanations.into_iter().map(|explanation| Explained { id: None, explanation }).collect()
        } else {
            self.of_predictions(&model)?
        };
        if explanations.iter().any(|explained| !explained.explanation.complete) {
            caution("the search for fragments reached its limit, so heavier ones may exist");
        }
        explanations.first().and_then(|first| first.explanation.note()).into_iter().for_each(note);
        if let Some(format) = self.draw {
            return draw(&explanations, format);
        }
        let in_words =
            |out: &mut dyn Write| explanations.iter().try_for_each(|explained| describe(explained, out));
        self.json.print(&json!({ "explanations": explanations }), in_words)
    }

    fn of_predictions(&self, model: &Predictor) -> Outcome<Vec<Explained>> {
        let examples = self.reading.examples_for(&self.data, model, self.view.as_deref())?;
        let ids: Vec<String> =
            examples.iter().zip(1..).map(|(example, number)| example.id_or(number)).collect();
        let mut chosen: Vec<usize> =
            (0..ids.len()).filter(|&item| self.example.as_ref().is_none_or(|id| *id == ids[item])).collect();
        if let (Some(id), []) = (&self.example, &chosen[..]) {
            let number = id.parse().ok().filter(|number| (1..=ids.len()).contains(number));
            let missing = || Failure::Usage(format!("none of the {} examples is {id}", ids.len()));
            chosen.push(number.ok_or_else(missing)? - 1);
        }
        let explanations = watch("explaining", |progress| {
            model.explain_predictions(&examples, &chosen, self.top, progress)
        })?;
        let named = |(item, explanation): (usize, _)| Explained { id: Some(ids[item].clone()), explanation };
        Ok(chosen.into_iter().zip(explanations).map(named).collect())
    }
}

fn draw(explanations: &[Explained], format: Format) -> Outcome {
    let (mut drawings, mut bare) = (Vec::new(), 0);
    for Explained { id, explanation } in explanations {
        bare += usize::from(explanation.fragments.is_empty());
        drawings.extend(explanation.drawings()?.into_iter().map(|drawing| match id {
            Some(id) => drawing.with_heading(format!("Example {id}")),
            None => drawing,
        }));
    }
    if drawings.is_empty() {
        let cause =
            "there are no fragments to draw; they come from st, sst and sst-leaves, where trees match";
        return Err(Error::Data(cause.into()).into());
    }
    if bare > 0 {
        note(format_args!("explanations left out because they have no fragments: {bare}"));
    }
    Destination::Standard.write(|out| format.write(&drawings, out))
}

fn describe(Explained { id, explanation }: &Explained, out: &mut dyn Write) -> io::Result<()> {
    let Explanation { class, score, bias, parts, fragments, support, .. } = explanation;
    let title = [
        Some(id.as_ref().map_or_else(|| "Model".to_owned(), |id| format!("Example {id}"))),
        class.as_ref().map(|class| format!("class {class}")),
        score.map(|score| format!("score {score:.4}")),
        Some(format!("bias {bias:.4}")),
    ];
    writeln!(out, "{}\n  Parts of the kernel", title.into_iter().flatten().collect::<Vec<_>>().join(", "))?;
    for part in parts {
        let contribution =
            if score.is_some() { format!("{:+10.4}", part.contribution) } else { String::new() };
        writeln!(out, "  {contribution}{:7.1}%  {}", part.share, part.kernel)?;
    }
    if !fragments.is_empty() {
        writeln!(out, "  Fragments")?;
    }
    for fragment in fragments {
        let slot = if fragment.slot > 1 { format!(", tree {}", fragment.slot) } else { String::new() };
        writeln!(out, "  {:+10.4}  {}{slot}: {}", fragment.contribution, fragment.view, fragment.fragment)?;
    }
    if !support.is_empty() {
        writeln!(out, "  Training examples")?;
    }
    for example in support {
        let id = example.id.as_ref().map(|id| format!(", id {id}")).unwrap_or_default();
        let label = example.label.as_deref().unwrap_or("-");
        writeln!(out, "  {:+10.4}  {}{id}, label {label}", example.contribution, example.place)?;
    }
    writeln!(out)
}
