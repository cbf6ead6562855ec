//! The paper's experiment: the grammar alone against its predicted scores.

use std::time::Instant;

use serde::Serialize;
use treewise_core::score::{BracketTotals, PairedBootstrap, SentenceScore, paired_bootstrap};
use treewise_core::settings::DEFAULT_SAMPLES;
use treewise_core::tree::Tree;
use treewise_core::{Error, Progress, Result, choices, parallel, settings};
use treewise_grammar::{Cleaning, Induction};

use super::details::{Details, Scored, learning_curve};
use super::fit::Trainer;
use super::{Choice, Estimation, Estimator, Filter, Generator, Model, PreImage, Selection, Settings};

/// The paper's short sentences have fewer words.
const SHORT: usize = 35;

choices! {
    /// A row of the table.
    pub enum System {
        /// The grammar with its own probabilities.
        Scfg = "scfg",
        /// The paper's method, with the estimator of the settings.
        Kde = "kde",
        /// The grammar with scores for spans.
        Anchored = "anchored",
    }
}

settings! {
    /// What to compare.
    #[derive(Clone, Debug)]
    pub struct Experiment {
        /// Kernels and [`PreImage::Nearest`] apply to [`System::Kde`] alone; the others then use Viterbi.
        pub settings: Settings = Settings {
            estimation: Estimation { estimator: Estimator::Ridge, ..Estimation::default() },
            ..Settings::default()
        },
        /// The models to compare.
        #[setting(flag("models"))]
        pub systems: Vec<System> = System::ALL.into(),
        /// Whether to keep what a report shows. For its learning curves, each system is also trained on an
        /// eighth, a quarter and half of the trees.
        pub details: bool = false,
    }
}

/// The figures of one system on one set of data. Rates are percentages of labelled brackets.
#[derive(Clone, Debug, Serialize)]
pub struct Run {
    pub model: System,
    pub filter: Option<Filter>,
    pub sentences: usize,
    /// Those without a parse, which are scored by their fragments.
    pub unparsed: usize,
    pub precision: f64,
    pub recall: f64,
    pub f1: f64,
    /// The sentences with just the gold brackets.
    pub exact: f64,
    /// For sentences of fewer than 35 words, if there are any.
    pub f1_short: Option<f64>,
    pub exact_short: Option<f64>,
    /// By the clock, with the choosing of settings.
    pub train_seconds: f64,
    pub selection: Selection,
    #[serde(skip)]
    pub details: Option<Details>,
}

/// Whether a system differs from an earlier one, by the paired bootstrap.
#[derive(Clone, Debug, Serialize)]
pub struct Contrast {
    pub model: System,
    pub baseline: System,
    pub filter: Option<Filter>,
    /// Of the F1 of `model` less that of `baseline`.
    #[serde(flatten)]
    pub test: PairedBootstrap,
}

/// The outcome of an [`Experiment`].
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// For each filter, and each system.
    pub runs: Vec<Run>,
    /// For each filter, and each two systems.
    pub contrasts: Vec<Contrast>,
}

impl Experiment {
    /// For generated data: the plain grammar of the trees as they are.
    pub fn of_paper() -> Self {
        let mut experiment = Self::default();
        let mut induction = Induction::default();
        (induction.cleaning, induction.rare) = (Cleaning::None, 0);
        experiment.settings.induction = induction;
        experiment
    }

    /// As in the paper: settings are chosen by cross-validation on one half of the trees, and the
    /// figures come from cross-validation on the other.
    pub fn run_generated(
        &self,
        generator: &Generator,
        filters: &[Filter],
        progress: &Progress,
    ) -> Result<Comparison> {
        let estimation = &self.settings.estimation;
        let least = 2 * estimation.folds;
        Error::check(generator.count >= least, "count", &format!("at least {least}"), generator.count)?;
        let compare = |&filter: &Filter| {
            let trees = generator.generate(filter, estimation.seed)?;
            let (first, second) = trees.split_at(trees.len() / 2);
            let folds = estimation.splits(second, usize::MAX);
            let folds: Vec<_> = folds.iter().map(|(train, test)| (&train[..], &test[..])).collect();
            self.compare(Some(filter), &folds, progress, |system, settings| {
                let start = Instant::now();
                let selection = if system == System::Scfg {
                    Selection::default()
                } else {
                    settings.select(first, None, progress)?.0
                };
                let (mut seconds, mut scored) = (start.elapsed().as_secs_f64(), Vec::new());
                for (train, test) in &folds {
                    let start = Instant::now();
                    let model = train_as(system, settings, train, selection.chosen, progress)?;
                    seconds += start.elapsed().as_secs_f64();
                    progress.plan(test.len());
                    scored.extend(model.score(test, progress)?);
                }
                Ok((scored, selection, seconds))
            })
        };
        let mut whole = Comparison::default();
        for part in parallel::try_map(filters.iter(), compare)? {
            whole.runs.extend(part.runs);
            whole.contrasts.extend(part.contrasts);
        }
        Ok(whole)
    }

    /// On prepared trees. Settings are chosen on `dev`, or else by cross-validation on `train`.
    pub fn run(
        &self,
        train: &[Tree],
        dev: Option<&[Tree]>,
        test: &[Tree],
        progress: &Progress,
    ) -> Result<Comparison> {
        if test.is_empty() {
            return Err(Error::Data("there are no sentences to test on".into()));
        }
        self.compare(None, &[(train, test)], progress, |system, settings| {
            let start = Instant::now();
            let (model, selection) = match system {
                System::Scfg => {
                    (train_as(system, settings, train, Choice::default(), progress)?, Selection::default())
                }
                _ => settings.fit(train, dev, progress)?,
            };
            let seconds = start.elapsed().as_secs_f64();
            progress.begin("parsing the test sentences".into());
            progress.plan(test.len());
            Ok((model.score(test, progress)?, selection, seconds))
        })
    }

    fn compare(
        &self,
        filter: Option<Filter>,
        splits: &[(&[Tree], &[Tree])],
        progress: &Progress,
        measure: impl Fn(System, &Settings) -> Result<(Scored, Selection, f64)>,
    ) -> Result<Comparison> {
        self.settings.check()?;
        let (mut comparison, mut earlier) =
            (Comparison::default(), Vec::<(System, Vec<SentenceScore>)>::new());
        for &model in &self.systems {
            let settings = self.settings_of(model);
            let (scored, selection, train_seconds) = measure(model, &settings)?;
            let details = self.details.then(|| {
                progress.begin("measuring the learning curve".into());
                let train = |trees: &[Tree]| train_as(model, &settings, trees, selection.chosen, progress);
                learning_curve(splits, &scored, train, progress)
                    .map(|curve| Details::new(&scored, &settings, curve))
            });
            let unparsed = scored.iter().filter(|(_, attempt)| !attempt.is_parsed).count();
            let scores: Vec<SentenceScore> = scored.into_iter().map(|(score, _)| score).collect();
            let BracketTotals { sentences, precision, recall, f1, exact, .. } = BracketTotals::of(&scores);
            let short = BracketTotals::of(scores.iter().filter(|score| score.length < SHORT));
            let [f1_short, exact_short] =
                [short.f1, short.exact].map(|figure| (short.sentences > 0).then_some(figure));
            comparison.runs.push(Run {
                model,
                filter,
                sentences,
                unparsed,
                precision,
                recall,
                f1,
                exact,
                f1_short,
                exact_short,
                train_seconds,
                selection,
                details: details.transpose()?,
            });
            for (baseline, theirs) in &earlier {
                let test = paired_bootstrap(&scores, theirs, DEFAULT_SAMPLES, self.settings.estimation.seed)?;
                comparison.contrasts.push(Contrast { model, baseline: *baseline, filter, test });
            }
            earlier.push((model, scores));
        }
        Ok(comparison)
    }

    fn settings_of(&self, system: System) -> Settings {
        let mut settings = self.settings.clone();
        if system != System::Kde {
            settings.estimation.estimator = Estimator::Anchored;
            (settings.estimation.kernel, settings.output_kernel) = (None, None);
            if settings.pre_image == PreImage::Nearest {
                settings.pre_image = PreImage::Viterbi;
            }
        }
        settings
    }
}

fn train_as(
    system: System,
    settings: &Settings,
    trees: &[Tree],
    choice: Choice,
    progress: &Progress,
) -> Result<Model> {
    let trainer = match system {
        System::Scfg => Trainer::plain(settings, trees)?,
        _ => Trainer::new(settings, trees, progress)?,
    };
    trainer.model(choice, progress)
}
