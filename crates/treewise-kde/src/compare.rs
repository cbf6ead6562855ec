//! The paper's experiment: the grammar alone against its predicted scores.

use std::time::Instant;

use serde::Serialize;
use treewise_core::score::{BracketTotals, PairedBootstrap, SentenceScore, paired_bootstrap};
use treewise_core::settings::DEFAULT_SAMPLES;
use treewise_core::tree::Tree;
use treewise_core::{Error, Progress, Result, choices, memory, parallel, settings};
use treewise_grammar::{Cleaning, Induction};

use super::details::{Attempt, Details, f1_of};
use super::fit::Trainer;
use super::{Choice, Estimation, Estimator, Filter, Generator, PreImage, Selection, Settings};

/// The paper's short sentences have fewer words.
const SHORT: usize = 35;
/// A learning curve trains on every eighth tree, on every fourth and on every second.
const STRIDES: [usize; 3] = [8, 4, 2];
/// At most, in all the matrices of a run.
const BYTES_PER_KERNEL_VALUE: usize = 48;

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
        #[setting(flag("models"), keyword("models"))]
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

/// Training and test trees.
type Fold<'a> = (&'a [Tree], &'a [Tree]);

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
    /// The longest sentence that is measured on by default. RNA has no such limit.
    pub const TEST_WORDS: usize = 40;

    /// For generated data: the plain grammar of the trees as they are.
    pub fn of_paper() -> Self {
        let mut experiment = Self::default();
        let induction = &mut experiment.settings.induction;
        *induction = Induction::default();
        (induction.cleaning, induction.rare) = (Cleaning::None, 0);
        experiment
    }

    /// As in the paper: settings are chosen by cross-validation on one half of the trees, and the
    /// figures come from cross-validation on the other. No treebank shows the arguments of clauses, so the models are
    /// given those, with the renamed labels merged. Without `filters`, it takes all that suit the generator.
    pub fn run_generated(
        &self,
        generator: &Generator,
        filters: &[Filter],
        progress: &Progress,
    ) -> Result<Comparison> {
        let (mut given, estimation) = (self.clone(), &self.settings.estimation);
        if !generator.grammar.is_context_free() {
            given.settings.set_grammar(generator.grammar.renamed(&generator.renamed)?);
        }
        let filters = if filters.is_empty() { generator.filters() } else { filters };
        let min = 2 * estimation.folds;
        Error::check(generator.count >= min, "count", &format!("at least {min}"), generator.count)?;
        let compare = |&filter: &Filter| {
            let trees = generator.generate(filter, estimation.seed)?;
            let (first, second) = trees.split_at(trees.len() / 2);
            let folds = estimation.splits(second, usize::MAX);
            let folds: Vec<_> = folds.iter().map(|(train, test)| (&train[..], &test[..])).collect();
            given.compare(Some(filter), &folds, progress, |system, settings| {
                let start = Instant::now();
                let selection = match system {
                    System::Scfg => Selection::default(),
                    _ => settings.select(first, None, progress)?.0,
                };
                let selecting = start.elapsed().as_secs_f64();
                let (attempts, training) =
                    cross_validate(system, settings, selection.chosen, &folds, 1, progress)?;
                Ok((attempts, selection, selecting + training))
            })
        };
        let mut whole = Comparison::default();
        // Two runs side by side would each find room that only one can have.
        let bytes = BYTES_PER_KERNEL_VALUE * generator.count * generator.count.min(estimation.rank);
        let parts = match memory::check(filters.len() * bytes) {
            Ok(()) => parallel::try_map(filters.iter(), compare)?,
            Err(_) => filters.iter().map(compare).collect::<Result<_>>()?,
        };
        for part in parts {
            whole.runs.extend(part.runs);
            whole.contrasts.extend(part.contrasts);
        }
        Ok(whole)
    }

    /// Without a `test` set, takes every tenth tree out of `train`. Gives the trees of up to `max_words` words, and notes.
    pub fn test_set(
        &self,
        train: &mut Vec<Tree>,
        test: Option<Vec<Tree>>,
        max_words: Option<usize>,
    ) -> Result<(Vec<Tree>, Vec<String>)> {
        if test.is_none() && train.len() < 10 {
            return Err(Error::setting("test", "is needed with fewer than 10 training trees"));
        }
        let mut notes = Vec::new();
        let mut test = test.unwrap_or_else(|| {
            notes.push("there is no test set, so every tenth training tree is held out for it".into());
            let mut is_tenth = (1..=10).cycle().map(|number| number == 10);
            train.extract_if(.., |_| is_tenth.next() == Some(true)).collect()
        });
        if let Some(max_words) = max_words.or((!self.settings.predicts_pairs).then_some(Self::TEST_WORDS)) {
            let all = test.len();
            test.retain(|tree| tree.leaf_count() <= max_words);
            notes.push(format!(
                "measuring on the {} of {all} test sentences that have up to {max_words} words",
                test.len()
            ));
        }
        Ok((test, notes))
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
                System::Scfg => (
                    Trainer::plain(settings, train)?.model(Choice::default(), progress)?,
                    Selection::default(),
                ),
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
        folds: &[Fold<'_>],
        progress: &Progress,
        measure: impl Fn(System, &Settings) -> Result<(Vec<Attempt>, Selection, f64)>,
    ) -> Result<Comparison> {
        self.settings.check()?;
        let mut comparison = Comparison::default();
        let mut earlier: Vec<(System, Vec<SentenceScore>)> = Vec::new();
        for &model in &self.systems {
            let settings = self.settings_of(model);
            let (attempts, selection, train_seconds) = measure(model, &settings)?;
            let mut details = None;
            if self.details {
                progress.begin("measuring the learning curve".into());
                let (size, mut curve) = (folds.first().map_or(0, |(train, _)| train.len()), Vec::new());
                for stride in STRIDES.into_iter().filter(|stride| size >= 2 * stride) {
                    let (part, _) =
                        cross_validate(model, &settings, selection.chosen, folds, stride, progress)?;
                    curve.push((size.div_ceil(stride), f1_of(&part)));
                }
                curve.push((size, f1_of(&attempts)));
                details = Some(Details::new(&attempts, &settings, curve));
            }
            let unparsed = attempts.iter().filter(|attempt| !attempt.is_parsed).count();
            let scores: Vec<SentenceScore> = attempts.into_iter().map(|attempt| attempt.score).collect();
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
                details,
            });
            for (baseline, baseline_scores) in &earlier {
                let test = paired_bootstrap(
                    &scores,
                    baseline_scores,
                    DEFAULT_SAMPLES,
                    self.settings.estimation.seed,
                )?;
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

/// Trains on every `stride`-th training tree of each fold. Returns the attempts at all the test trees, and
/// the seconds of training.
fn cross_validate(
    system: System,
    settings: &Settings,
    choice: Choice,
    folds: &[Fold<'_>],
    stride: usize,
    progress: &Progress,
) -> Result<(Vec<Attempt>, f64)> {
    let (mut attempts, mut seconds) = (Vec::new(), 0.0);
    for (train, test) in folds {
        let (train, start) = (Vec::from_iter(train.iter().step_by(stride).cloned()), Instant::now());
        let model = match system {
            System::Scfg => Trainer::plain(settings, &train)?.model(choice, progress)?,
            _ => Trainer::for_choice(settings, &train, choice, progress)?.model(choice, progress)?,
        };
        seconds += start.elapsed().as_secs_f64();
        progress.plan(test.len());
        attempts.extend(model.score(test, progress)?);
    }
    Ok((attempts, seconds))
}
