//! The word-by-word parser.

use std::path::PathBuf;
use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};
use treewise_core::format::Stimuli;
use treewise_core::{Error, Result};
use treewise_parse::incremental::{self, Beam, ParserSettings, TextSettings, TrainingTrees};

use crate::errors::exception;
use crate::grammar::count_of_parses;
use crate::job::Job;
use crate::options::Options;
use crate::sentences::{Parses, place_of, sentence, sentence_of, tree_in_raw_text};
use crate::tree::PyTree;
use crate::tree_input::{TreeSource, text_of};

#[pyclass(module = "treewise._native", frozen)]
pub(crate) struct Parser(pub(crate) Arc<incremental::Parser>);

/// One sentence.
enum Written {
    Text(String),
    Tokens(Vec<String>),
}

/// The words of a tree or of a list of tokens; `None` for raw text.
#[pyfunction]
pub(crate) fn tokens_of(value: &Bound<'_, PyAny>, source: &str) -> PyResult<Option<Vec<String>>> {
    let sentence = match value.cast::<PyString>() {
        Ok(text) => tree_in_raw_text(value.py(), text_of(text, source)?, source)?.as_ref().map(sentence_of),
        Err(_) => Some(sentence(value, source)?),
    };
    Ok(sentence.map(|sentence| sentence.words().iter().map(ToString::to_string).collect()))
}

/// Unlike a chart parser's sentences, a string that is no tree is raw text. Each has its place.
pub(crate) struct Texts(Vec<(Written, String)>);

impl<'py> FromPyObject<'_, 'py> for Texts {
    type Error = PyErr;

    fn extract(value: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let (name, first, values): (String, Option<usize>, Vec<Bound<'py, PyAny>>) = value.extract()?;
        let written = |(number, sentence): (usize, &Bound<'py, PyAny>)| {
            sentence.py().check_signals()?;
            let place = place_of(&name, first, number);
            let tokens = tokens_of(sentence, &place)?.map(Written::Tokens);
            Ok((tokens.map_or_else(|| sentence.extract().map(Written::Text), Ok)?, place))
        };
        values.iter().enumerate().map(written).collect::<PyResult<_>>().map(Self)
    }
}

impl Written {
    fn tokens(&self, parser: &incremental::Parser, settings: TextSettings) -> Result<Vec<String>> {
        match self {
            Self::Text(text) => parser.tokenize_sentence(text, settings).map_err(Error::Data),
            Self::Tokens(tokens) => Ok(tokens.clone()),
        }
    }
}

pub(crate) fn beam_of(py: Python<'_>, options: &Options<'_>, default: Beam) -> PyResult<Beam> {
    options.take("beam")?.map_or(Ok(default), Beam::new).map_err(|error| exception(py, error))
}

impl Parser {
    /// What `search` finds in each sentence, given `k` and the beam.
    pub(crate) fn search_each<T: Send + 'static>(
        &self,
        sentences: Texts,
        settings: &Bound<'_, PyDict>,
        default_beam: Beam,
        job: &Job<'_>,
        search: impl Fn(&incremental::Parser, &[&str], usize, Beam) -> Result<T> + Send + Sync + 'static,
    ) -> PyResult<Vec<T>> {
        let parser = self.0.clone();
        let (text, count, beam) = Options::read(settings, |options| {
            let text = options.over(TextSettings::default())?;
            Ok((text, count_of_parses(options)?, beam_of(job.py(), options, default_beam)?))
        })?;
        job.run("parsing", move |context| {
            let search_one = |(sentence, place): &(Written, String)| {
                let found = sentence.tokens(&parser, text).and_then(|tokens| {
                    search(&parser, &Vec::from_iter(tokens.iter().map(String::as_str)), count, beam)
                });
                found.map_err(|error| {
                    if let Error::Data(cause) = error {
                        Error::Data(format!("{place}: {cause}"))
                    } else {
                        error
                    }
                })
            };
            context.progress.map(&sentences.0, search_one)?.into_iter().collect()
        })
    }
}

#[pymethods]
impl Parser {
    #[staticmethod]
    fn english(py: Python<'_>) -> PyResult<Self> {
        Job::quiet(py).run("", |_| Ok(Self(incremental::Parser::english()?.into())))
    }

    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        Job::quiet(py).run("", |_| Ok(Self(incremental::Parser::load(path)?.into())))
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        let parser = self.0.clone();
        Job::quiet(py).run("", move |_| parser.save(path))
    }

    #[staticmethod]
    fn fit(
        train: TreeSource,
        background: Option<TreeSource>,
        settings: &Bound<'_, PyDict>,
        skip_bad: bool,
        job: Job<'_>,
    ) -> PyResult<Self> {
        let (settings, strip_lemmas) = Options::read(settings, |options| {
            Ok((options.over(ParserSettings::default())?, options.take("strip_lemmas")?))
        })?;
        job.run("training", move |context| {
            let prepare = |source: TreeSource| {
                source.converted(skip_bad, context, TrainingTrees::new)?.settle_lemmas(strip_lemmas)
            };
            let mut trees = prepare(train)?;
            if let Some(background) = background {
                trees = trees.with_background(prepare(background)?);
            }
            Ok(Self(settings.fit(&trees, &context.progress)?.into()))
        })
    }

    fn split(&self, py: Python<'_>, paragraphs: Vec<String>) -> PyResult<Vec<Vec<String>>> {
        let (parser, mut settings) = (self.0.clone(), TextSettings::default());
        settings.split_sentences = true;
        Job::quiet(py).run("", move |_| Ok(parser.tokenize(&Stimuli::new(paragraphs), settings)))
    }

    fn parse(&self, sentences: Texts, settings: &Bound<'_, PyDict>, job: Job<'_>) -> PyResult<Vec<Parses>> {
        self.search_each(sentences, settings, Beam::PARSING, &job, |parser, tokens, count, beam| {
            let parses = parser.try_k_best(tokens, count, beam)?.into_iter();
            Ok(parses.map(|parse| (PyTree(parse.tree), parse.log_probability)).collect())
        })
    }

    /// For each sentence and token, partial trees with their shares of the beam.
    fn steps(
        &self,
        sentences: Texts,
        settings: &Bound<'_, PyDict>,
        job: Job<'_>,
    ) -> PyResult<Vec<Vec<Parses>>> {
        self.search_each(sentences, settings, Beam::PARSING, &job, |parser, tokens, count, beam| {
            let pair = |partial: incremental::Analysis| (PyTree(partial.tree), partial.share);
            let steps = parser.steps(tokens, count, beam)?.into_iter();
            Ok(steps.map(|step| step.into_iter().map(pair).collect()).collect())
        })
    }
}
