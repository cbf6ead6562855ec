//! `treewise train`

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Instant;

use clap::Args;
use serde::Serialize;
use treewise_core::example::{Example, Item, view_names};
use treewise_core::format::{Columns, LabelFrom};
use treewise_encoder::Direction;
use treewise_learn::kernel::KernelSettings;
use treewise_learn::learn::{Learner, Predictor, PredictorSettings, Selection, Task, Training};

use super::data::{DataFlags, parse};
use super::learning::Learning;
use super::measures::write_selection;
use crate::failure::{Outcome, caution, note, refuse_if};
use crate::input::Reading;
use crate::output::ModelFile;
use crate::output_flags::Json;
use crate::progress::watch;
use crate::settings::{Flags, NETWORK, PERCEPTRON};
use crate::values::if_given;

/// Learn to classify, regress or rank examples
#[derive(Args)]
#[command(after_help = "Examples:
  treewise train train.tsv -o my.model
  treewise train train.tsv --kernel sst --lambda 0.2,0.4 -C 1,10 -o my.model
  treewise train train.tsv --learner linear -o my.model")]
pub(crate) struct Train {
    /// Examples in the format of SVM-Light-TK or KeLP, or in CSV, TSV, JSON Lines or CoNLL-U; or a folder of
    /// trees for each class
    #[arg(required = true, value_name = "DATA")]
    data: Vec<PathBuf>,
    /// Where to save the model; without it, only cross-validate
    #[arg(short, long, value_name = "MODEL")]
    output: Option<ModelFile>,
    #[command(flatten)]
    json: Json,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    learning: Learning,
    /// Go on training this perceptron, with its kernel and its way of reading the data
    #[arg(long, value_name = "MODEL", help_heading = PERCEPTRON)]
    #[arg(conflicts_with_all = ["task", "vote", "label", "query", "id", "base_score", "mark"])]
    #[arg(conflicts_with_all = ["label_from", "ignore_label", "clean", "accurate", "encoder", "probabilities", "learn_decays"])]
    #[arg(conflicts_with_all = Flags::<KernelSettings>::ids())]
    resume: Option<PathBuf>,
    /// Examples to stop early on, or to learn decays on [default: a tenth of the data, from 200 examples or queries]
    #[arg(long, num_args = 1.., value_name = "DATA", help_heading = NETWORK)]
    dev: Vec<PathBuf>,
    #[command(flatten)]
    roles: DataFlags,
}

#[derive(Serialize)]
struct Figures {
    task: Task,
    learner: Learner,
    examples: usize,
    cross_validation: Option<Selection>,
    #[serde(flatten)]
    model: Option<ModelFigures>,
}

#[derive(Serialize)]
struct ModelFigures {
    classes: Vec<String>,
    kernel: Option<String>,
    c: Option<f64>,
    support: Option<usize>,
    dev_loss: Vec<f64>,
    train_seconds: f64,
}

impl Train {
    pub(crate) fn run(self) -> Outcome {
        let search = self.learning.search();
        let cause = "give -o MODEL to save a model, or --cv N to cross-validate";
        refuse_if(self.output.is_none() && search.is_none(), cause)?;
        let earlier = self.resume.as_deref().map(Predictor::load).transpose()?;
        let mut columns =
            self.roles.columns(earlier.as_ref().map(Predictor::columns), &self.reading.files)?;
        let given = self.learning.predictor.has("task").then_some(self.learning.settings()?.task);
        let task = earlier.as_ref().map(Predictor::task).or(given);
        (columns.is_for_model, columns.is_unranked) =
            (earlier.is_some(), task.is_some_and(|task| task != Task::Rank));
        let mut examples = self.reading.examples(&self.data, &columns)?;
        self.roles.find_labels(&mut columns, &mut examples, &self.data);
        let mut settings = self.settings(&examples, columns, earlier.as_ref())?;
        if earlier.is_none() {
            self.roles.find_texts(&mut settings, search.as_ref(), &examples)?;
        }
        parse(&mut examples, &settings.columns)?;
        if settings.learner != Learner::Recursive {
            self.learning.kernel.warn_of_idle(&settings.kernel, &examples);
        }
        let kernel = settings.kernel.build(&examples).ok();
        let is_used = |view: &str| match &earlier {
            Some(model) => model.uses(view),
            None => kernel.as_ref().is_some_and(|kernel| kernel.uses(view)),
        };
        self.reading.skip_incomplete(&mut examples, Some(settings.task), is_used);
        let dev = if_given(&self.dev, |paths| {
            let mut columns = settings.columns.clone();
            (columns.group, columns.weight) = (None, None);
            let mut dev = self.reading.examples(paths, &columns)?;
            parse(&mut dev, &columns).map(|()| dev)
        })?;

        let selection = search
            .map(|search| watch("cross-validating", |progress| search.run(&settings, &examples, progress)))
            .transpose()?;
        let settings =
            selection.as_ref().map_or(&settings, |selection| &selection.trials[selection.best].settings);
        let train = |file: &ModelFile| {
            self.train_and_save(settings, &examples, dev.as_deref(), earlier.as_ref(), file.path())
        };
        let model = self.output.as_ref().map(train).transpose()?;
        let (task, learner) = (settings.task, settings.learner);
        let figures = Figures { task, learner, examples: examples.len(), cross_validation: selection, model };
        self.json.print(&figures, |out| self.describe(&figures, out))
    }

    fn settings(
        &self,
        examples: &[Example],
        columns: Columns,
        earlier: Option<&Predictor>,
    ) -> Outcome<PredictorSettings> {
        let mut settings = self.learning.settings()?;
        settings.columns = columns;
        // The names of folders are classes, even if they are years.
        if !self.learning.predictor.has("task")
            && (earlier.is_some() || settings.columns.label_from != Some(LabelFrom::Folder))
        {
            settings.task =
                earlier.map_or_else(|| Task::settled_by(examples), |earlier| Ok(earlier.task()))?;
        }
        if earlier.is_some() && !self.learning.predictor.has("learner") {
            settings.learner = Learner::Perceptron;
        }
        let (task, learner) = (settings.task, settings.learner);
        refuse_if(earlier.is_some() && learner != Learner::Perceptron, "only a perceptron can resume")?;
        let mut idle = self.learning.idle_flags(&settings);
        idle.extend(
            (!self.dev.is_empty() && learner != Learner::Recursive && !settings.learn_decays)
                .then_some("--dev"),
        );
        if !idle.is_empty() {
            caution(format_args!("without effect when {learner} learns to {task}: {}", idle.join(", ")));
        }
        settings.kernel.encoding = self.reading.files.encoding();
        settings.check()?;
        settings.set_encoder(self.learning.encoder.open(Direction::BothWays)?);
        Ok(settings)
    }

    fn train_and_save(
        &self,
        settings: &PredictorSettings,
        examples: &[Example],
        dev: Option<&[Example]>,
        earlier: Option<&Predictor>,
        path: &Path,
    ) -> Outcome<ModelFigures> {
        let start = Instant::now();
        let (model, training) = watch("training", |progress| match earlier {
            Some(earlier) => {
                settings.resume(earlier, examples, progress).map(|model| (model, Training::default()))
            }
            None => settings.fit(examples, dev, progress),
        })?;
        let train_seconds = start.elapsed().as_secs_f64();
        model.save(path)?;
        training.warnings.iter().for_each(caution);
        if let Some(flag) = model.kernel().and_then(|kernel| self.learning.kernel.unused_by(kernel)) {
            caution(format_args!("{flag} does not apply to this kernel"));
        }
        let has_content = |item: &Item| !matches!(item, Item::Vector(vector) if vector.is_empty());
        let names = view_names(examples, has_content).into_iter().map(|name| name.as_str());
        let unused: Vec<&str> = names.filter(|name| !model.uses(name)).collect();
        if !unused.is_empty() {
            note(format_args!("the model does not use these views: {}", unused.join(", ")));
        }
        Ok(ModelFigures {
            classes: model.classes().to_vec(),
            kernel: model.kernel().map(ToString::to_string),
            c: settings.cost_in_use(),
            support: model.support_size(),
            dev_loss: training.dev_loss,
            train_seconds,
        })
    }

    fn describe(&self, figures: &Figures, out: &mut dyn Write) -> io::Result<()> {
        let Figures { task, learner, examples, cross_validation, model } = figures;
        if let Some(selection) = cross_validation {
            write_selection(selection, out)?;
        }
        let Some((model, file)) = model.as_ref().zip(self.output.as_ref()) else { return Ok(()) };
        writeln!(out, "Trained {learner} to {task}, on {examples} examples in {:.1} s", model.train_seconds)?;
        let losses: Vec<String> = model.dev_loss.iter().map(|loss| format!("{loss:.3}")).collect();
        let facts = [
            ("Classes", model.classes.join(", ")),
            ("Kernel", model.kernel.clone().unwrap_or_default()),
            ("C", model.c.map(|c| c.to_string()).unwrap_or_default()),
            ("Support examples", model.support.map(|count| count.to_string()).unwrap_or_default()),
            ("Dev loss by epoch", losses.join(" ")),
        ];
        for (name, fact) in facts.iter().filter(|(_, fact)| !fact.is_empty()) {
            writeln!(out, "{name}: {fact}")?;
        }
        writeln!(out, "Saved {}", file.path().display())
    }
}
