//! The models of `treewise kde train`, under `KDEParser`.

mod compare;
mod data;
mod strings;

use std::path::PathBuf;
use std::sync::Arc;

pub(crate) use compare::{compare_generated, compare_on_data};
pub(crate) use data::kde_keywords;
use data::{Data, settings_over, take_grammar};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use serde_json::json;
pub(crate) use strings::{StringModel, string_keywords};
use treewise_core::format::{Sentence, Treebank, pairs_in_tree};
use treewise_core::{Error, Fault, Place, Result};
use treewise_encoder::Direction;
use treewise_kde::{Model, Saved, Settings};
use treewise_parse::AnyParser;
use treewise_parse::incremental::{Beam, TrainingTrees};
use treewise_spans::SpanParser;

use crate::encoder::{Given, OwnFunction, Training, opening_of};
use crate::errors::exception;
use crate::grammar::Grammar;
use crate::job::Job;
use crate::options::{Options, figures, keywords_of};
use crate::rna::Fields;
use crate::sentences::{Parses, Sentences, parses_of, sentence_of};

#[pyclass(module = "treewise._native", frozen)]
pub(crate) struct KdeModel(Kind, OwnFunction);

#[derive(Clone)]
enum Kind {
    Grammar(Arc<Model>),
    Spans(SpanParser),
}

/// With an encoder there is no grammar and no kernel.
fn check_without_grammar(mut settings: Settings) -> Result<()> {
    settings.estimation.seed = Settings::default().estimation.seed;
    let defaults = kde_keywords(&Settings::default());
    let changed = kde_keywords(&settings).into_iter().find(|(keyword, value)| defaults[keyword] != *value);
    let changed = changed.map(|(keyword, _)| keyword).or(settings.grammar.map(|_| "grammar".into()));
    changed.map_or(Ok(()), |keyword| {
        Err(Error::setting("encoder", format!("needs no grammar, and so takes no {keyword}")))
    })
}

/// Training reads only the trees, so sentences that differ from them would be ignored in silence.
fn check_words(sentences: &Sentences, treebank: &Treebank) -> Result<()> {
    if sentences.all.len() != treebank.trees.len() {
        let (sentences, trees) = (sentences.all.len(), treebank.trees.len());
        return Err(Error::Data(format!("there are {sentences} sentences and {trees} trees")));
    }
    let differs = |(sentence, tree): (&Sentence, _)| {
        sentence.words() != sentence_of(tree).words() && sentence.words() != Sentence::of_tree(tree).words()
    };
    let trees = treebank.trees.iter().map(|placed| &placed.tree);
    let Some(number) = sentences.all.iter().zip(trees).position(differs) else { return Ok(()) };
    let place = Place::new(sentences.source(number), 1);
    Err(Fault::at(place, "these words are not the leaves of their tree").into())
}

#[pymethods]
impl KdeModel {
    /// The model, and how its settings were chosen.
    #[staticmethod]
    fn fit<'py>(
        sentences: Option<Sentences>,
        train: Data,
        dev: Option<Data>,
        settings: &Bound<'py, PyDict>,
        job: Job<'py>,
    ) -> PyResult<(Self, Bound<'py, PyAny>)> {
        let (mut settings, mut training) = Options::read(settings, |options| {
            Ok((
                settings_over(options, Settings::default(), take_grammar(options)?)?,
                Training::take(job.py(), options)?,
            ))
        })?;
        training.network.seed = settings.estimation.seed;
        let function = training.given.function();
        let (model, figures_of_training) = job.run("training", move |context| {
            settings.check()?;
            if let Some(sentences) = &sentences {
                check_words(sentences, &train.trees()?.read(None, false, context)?)?;
            }
            if let Given::Nothing = training.given {
                let train = train.to_train_on(&mut settings, false, context)?;
                let dev = dev.map(|dev| dev.to_measure_on(&settings, false, context)).transpose()?;
                let (model, selection) = settings.fit(&train, dev.as_deref(), &context.progress)?;
                return Ok((Kind::Grammar(model.into()), json!(selection)));
            }
            check_without_grammar(settings)?;
            let read = |data: Data| data.trees()?.converted(false, context, TrainingTrees::new);
            let (train, dev) = (read(train)?, dev.map(read).transpose()?);
            let encoder = training.open(Direction::BothWays, &context.progress)?.ok_or(Error::Cancelled)?;
            let (parser, train_loss) =
                SpanParser::fit(encoder, &training.network, train.trees(), &context.progress)?;
            let dev = dev
                .map(|dev| AnyParser::Chart(parser.clone()).score(dev.trees(), &context.progress))
                .transpose()?;
            Ok((Kind::Spans(parser), json!({ "train_loss": train_loss, "dev": dev })))
        })?;
        Ok((Self(model, function), figures(job.py(), &figures_of_training)?))
    }

    #[staticmethod]
    fn load(path: PathBuf, settings: &Bound<'_, PyDict>) -> PyResult<Self> {
        let (opening, function) = opening_of(settings)?;
        Job::quiet(settings.py()).run("", move |context| {
            match Saved::load(&path, &opening, &context.progress)? {
                Saved::Trees(model) => Ok(Self(Kind::Grammar(model.into()), function)),
                Saved::Spans(parser) => Ok(Self(Kind::Spans(parser), function)),
                Saved::Strings(_) => Err(Error::file(&path, "this model predicts strings, not trees")),
            }
        })
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        let model = self.0.clone();
        Job::quiet(py).run("", move |_| match model {
            Kind::Grammar(model) => model.save(&path),
            Kind::Spans(parser) => parser.save(&path),
        })
    }

    fn own_encoder(&self, py: Python<'_>) -> Option<Py<PyAny>> {
        self.1.get(py)
    }

    fn settings<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let network = match &self.0 {
            Kind::Grammar(model) => return figures(py, &kde_keywords(model.settings())),
            Kind::Spans(parser) => &parser.model().network,
        };
        let mut keywords = json!(keywords_of(network.settings.clone()));
        keywords["random_state"] = network.settings.seed.into();
        if let Some(origin) = network.encoder.origin() {
            keywords["encoder"] = origin.source.name.into();
            (keywords["layers"], keywords["precision"]) =
                (origin.layers.into(), origin.precision.name().into());
        }
        figures(py, &keywords)
    }

    /// The user's grammar, with the probabilities of the training data.
    fn grammar(&self) -> Option<Grammar> {
        let Kind::Grammar(model) = &self.0 else { return None };
        model.settings().grammar.is_some().then(|| model.parser().grammar().clone().into())
    }

    fn predicts_pairs(&self) -> bool {
        matches!(&self.0, Kind::Grammar(model) if model.settings().predicts_pairs)
    }

    fn fold(&self, strands: &Bound<'_, PyAny>, job: Job<'_>) -> PyResult<Vec<Fields>> {
        let (Kind::Grammar(model), true) = (self.0.clone(), self.predicts_pairs()) else {
            let cause = "this model predicts trees; to fold RNA, train one on structures, with a grammar";
            return Err(exception(job.py(), Error::Data(cause.into())));
        };
        let strands = Sentences::for_grammar(strands, model.parser().grammar(), false)?;
        job.run("folding", move |context| {
            strands.fold_each(context, |sentence| Ok(pairs_in_tree(&model.parse(sentence)?.tree)))
        })
    }

    fn parse(&self, sentences: Sentences, job: Job<'_>) -> PyResult<Vec<Parses>> {
        let model = self.0.clone();
        job.run("parsing", move |context| match model {
            Kind::Grammar(model) => sentences.parse_each(context, |sentence| {
                model.parse(sentence).map(|parse| vec![(parse.tree, parse.log_score)])
            }),
            Kind::Spans(parser) => {
                let words = Vec::from_iter(
                    sentences
                        .all
                        .iter()
                        .map(|sentence| sentence.words().iter().map(ToString::to_string).collect()),
                );
                let given =
                    (&words[..], &(|number| sentences.source(number)) as &(dyn Fn(usize) -> String + Sync));
                let lists =
                    AnyParser::Chart(parser).search(given, (1, Beam::PARSING, None), &context.progress)?;
                Ok(lists.into_iter().map(parses_of).collect())
            }
        })
    }

    /// Bracket F1 in percent, as in choosing the settings.
    fn f1(&self, sentences: Option<Sentences>, gold: Data, job: Job<'_>) -> PyResult<f64> {
        let model = self.0.clone();
        job.run("parsing", move |context| {
            if let Some(sentences) = &sentences {
                check_words(sentences, &gold.trees()?.read(None, false, context)?)?;
            }
            match model {
                Kind::Grammar(model) => {
                    model.f1(&gold.to_measure_on(model.settings(), false, context)?, &context.progress)
                }
                Kind::Spans(parser) => {
                    let gold = gold.trees()?.converted(false, context, TrainingTrees::new)?;
                    Ok(AnyParser::Chart(parser).score(gold.trees(), &context.progress)?.f1)
                }
            }
        })
    }
}
