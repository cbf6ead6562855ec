//! Stochastic grammars.

use std::path::PathBuf;
use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::types::PyDict;
use treewise_core::format::{Strand, Written, write_atomically};
use treewise_core::settings::{DEFAULT_DRAWS, DEFAULT_SEED, MAX_PARSES};
use treewise_grammar::{Induction, Parser, Reestimation, RuleScores, Sampler, Unparsed};

use crate::job::Job;
use crate::options::Options;
use crate::rna::Fields;
use crate::sentences::{Parses, Sentences};
use crate::tree::PyTree;
use crate::tree_input::{TextFile, TreeSource};

#[pyclass(module = "treewise._native", frozen)]
pub(crate) struct Grammar(pub(crate) Arc<Parser>);

impl From<treewise_grammar::Grammar> for Grammar {
    fn from(grammar: treewise_grammar::Grammar) -> Self {
        Self(Parser::new(grammar).into())
    }
}

pub(crate) fn count_of_parses(options: &Options<'_>) -> PyResult<usize> {
    match options.take("k")?.unwrap_or(1) {
        count @ 1..=MAX_PARSES => Ok(count),
        count => Err(options.refuse("k", &format!("must be from 1 to {MAX_PARSES}, not {count}"))),
    }
}

#[pymethods]
impl Grammar {
    #[new]
    fn new(py: Python<'_>, text: String) -> PyResult<Self> {
        Job::quiet(py).run("", move |context| {
            let grammar: treewise_grammar::Grammar = text.parse()?;
            context.warn(grammar.note());
            Ok(grammar.into())
        })
    }

    fn __getnewargs__(&self) -> (String,) {
        (self.__str__(),)
    }

    fn __str__(&self) -> String {
        self.0.grammar().to_string()
    }

    fn __len__(&self) -> usize {
        self.0.grammar().rules().len()
    }

    #[staticmethod]
    fn load(py: Python<'_>, path: TextFile) -> PyResult<Self> {
        Job::quiet(py).run("", move |context| {
            let (grammar, notes) = treewise_grammar::Grammar::read(path)?;
            context.warn(notes);
            Ok(grammar.into())
        })
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        let text = self.__str__();
        Job::quiet(py).run("", move |_| {
            Written::GRAMMAR.check_ending(&path)?;
            write_atomically(&path, |out| out.write_all(text.as_bytes()))
        })
    }

    #[staticmethod]
    fn induce(
        trees: TreeSource,
        settings: &Bound<'_, PyDict>,
        skip_bad: bool,
        job: Job<'_>,
    ) -> PyResult<Self> {
        let induction = Options::only::<Induction>(settings)?;
        job.run("", move |context| {
            induction.fit(&trees.prepared(&induction, skip_bad, context)?).map(Self::from)
        })
    }

    fn sample(&self, settings: &Bound<'_, PyDict>, job: Job<'_>) -> PyResult<Vec<PyTree>> {
        let (count, max_words, seed) = Options::read(settings, |options| {
            let count = options.take("count")?.unwrap_or(DEFAULT_DRAWS);
            Ok((count, options.take("max_words")?, options.take("seed")?))
        })?;
        let parser = self.0.clone();
        job.run("", move |context| {
            let sampler = Sampler::new(parser.grammar(), max_words, seed.unwrap_or(DEFAULT_SEED))?;
            Ok(sampler.draw_many(count, &context.progress)?.into_iter().map(PyTree).collect())
        })
    }

    /// With a threshold, the tree of the most expected brackets; without, the `k` most probable.
    fn parse(
        &self,
        sentences: &Bound<'_, PyAny>,
        settings: &Bound<'_, PyDict>,
        job: Job<'_>,
    ) -> PyResult<Vec<Parses>> {
        let (count, threshold) = Options::read(settings, |options| {
            Ok((count_of_parses(options)?, options.take::<f64>("threshold")?))
        })?;
        let (parser, scores) = (self.0.clone(), RuleScores::default());
        let sentences = Sentences::for_grammar(sentences, parser.grammar(), false)?;
        job.run("parsing", move |context| {
            threshold.map_or(Ok(()), |threshold| Parser::THRESHOLDS.check("threshold", threshold))?;
            sentences.parse_each(context, |sentence| match threshold {
                Some(threshold) => Ok(vec![parser.expected_brackets(sentence, threshold, &scores)?]),
                None => {
                    let parses = parser.k_best(sentence, count, &scores)?;
                    Ok(parses.into_iter().map(|parse| (parse.tree, parse.log_probability)).collect())
                }
            })
        })
    }

    fn fold(&self, strands: &Bound<'_, PyAny>, job: Job<'_>) -> PyResult<Vec<Fields>> {
        let (parser, strands) = (self.0.clone(), Sentences::for_grammar(strands, self.0.grammar(), false)?);
        job.run("folding", move |context| {
            strands.fold_each(context, |sentence| {
                let pairs = parser.pairs(&parser.viterbi(sentence, &RuleScores::default())?.rules);
                pairs.map_err(|error| parser.refuse(sentence, error.to_string()))
            })
        })
    }

    fn log_probabilities(&self, sentences: &Bound<'_, PyAny>, job: Job<'_>) -> PyResult<Vec<f64>> {
        let (parser, scores) = (self.0.clone(), RuleScores::default());
        let sentences = Sentences::for_grammar(sentences, parser.grammar(), false)?;
        job.run("parsing", move |context| {
            let logs =
                context.progress.map(&sentences.all, |sentence| parser.log_probability(sentence, &scores))?;
            let or_warn = |(number, log): (usize, Result<f64, Unparsed>)| {
                log.or_else(|unparsed| {
                    sentences.warn_of(number, unparsed, context).map(|_| f64::NEG_INFINITY)
                })
            };
            logs.into_iter().enumerate().map(or_warn).collect()
        })
    }

    fn expected_counts(&self, sentences: &Bound<'_, PyAny>, job: Job<'_>) -> PyResult<Vec<f64>> {
        let (parser, sentence) =
            (self.0.clone(), Sentences::for_grammar(sentences, self.0.grammar(), true)?.all.pop());
        job.run("", move |_| {
            Ok(parser.expectations(&sentence.unwrap_or_default(), &RuleScores::default())?.rule_counts)
        })
    }

    fn reestimate(
        &self,
        sentences: &Bound<'_, PyAny>,
        settings: &Bound<'_, PyDict>,
        job: Job<'_>,
    ) -> PyResult<(Self, Vec<f64>)> {
        let reestimation = Options::only::<Reestimation>(settings)?;
        let grammar = self.0.grammar().clone();
        let sentences = Sentences::for_grammar(sentences, &grammar, true)?;
        job.run("re-estimating", move |context| {
            let outcome = reestimation.fit(grammar, &sentences.all, &context.progress)?;
            let left_out = |&(number, ref cause): &(usize, _)| {
                format!("{}: left out, with {cause}", sentences.source(number))
            };
            context.warn(outcome.unparsed.iter().map(left_out));
            let strands =
                Vec::from_iter(sentences.all.iter().filter_map(|sentence| sentence.strand().cloned()));
            context.warn(Strand::note_on_knots(&strands));
            context.warn(outcome.note);
            Ok((outcome.grammar.into(), outcome.log_likelihoods))
        })
    }
}
