//! A trained predictor of trees.

use std::sync::Arc;

use treewise_core::example::{Example, Item};
use treewise_core::format::{Sentence, tree_of_pairs};
use treewise_core::tree::{Label, Tree};
use treewise_core::{Error, Result, memory};
use treewise_grammar::{Parse, Parser, RuleScores, Terminals, Unparsed};

use super::anchored::{Anchored, Cycles, Tempered};
use super::counts::Outputs;
use super::output_space::OutputSpace;
use super::regression::{Regressor, example, log_softmax};
use super::{Choice, Estimator, PreImage, Settings};

/// Candidates whose distances differ by less tie, and the earlier one wins.
const TOLERANCE: f64 = 1e-9;

pub(super) enum FirstStage {
    /// The grammar's own probabilities, to compare with.
    Plain,
    Counts {
        outputs: Arc<Outputs>,
        regressor: Regressor,
        space: Option<OutputSpace>,
    },
    Anchored {
        spans: Arc<Anchored>,
        rules: Tempered,
    },
}

/// Predicts a sentence's tree. [`Settings::fit`] makes one.
pub struct Model {
    pub(super) settings: Settings,
    pub(super) choice: Choice,
    pub(super) parser: Arc<Parser>,
    pub(super) first_stage: FirstStage,
    pub(super) format_version: u32,
}

treewise_core::opaque_debug!(Model);

/// A predicted tree.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Prediction {
    /// The tree or, for RNA, [that of its base pairs](treewise_core::format::tree_of_pairs).
    pub tree: Tree,
    /// The natural log of its score under the predicted rule scores. For [`PreImage::Brackets`], that
    /// of all parses together.
    pub log_score: f64,
}

impl Model {
    /// What it was trained with.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The parser of its grammar.
    pub fn parser(&self) -> &Parser {
        &self.parser
    }

    /// Changes the second stage, and the number of parses that [`PreImage::Nearest`] chooses among.
    pub fn set_pre_image(&mut self, pre_image: PreImage, k_best: usize) -> Result<()> {
        let settings = Settings { pre_image, k_best, ..self.settings.clone() };
        settings.check_values()?;
        self.settings = settings;
        Ok(())
    }

    /// The first stage: what the rules count for in this sentence.
    pub fn rule_scores(&self, sentence: &Sentence) -> Result<RuleScores> {
        let input = input(sentence, self.settings.induction.terminals)?;
        Ok(match &self.first_stage {
            FirstStage::Plain => RuleScores::default(),
            _ if self.choice.grammar_alone => RuleScores::default(),
            FirstStage::Counts { outputs, regressor, .. } => {
                let mut amounts = self.estimate(outputs, regressor, &input)?;
                let floor = if self.is_softmax() { f64::MIN_POSITIVE } else { self.settings.floor };
                amounts.iter_mut().for_each(|amount| *amount = amount.max(floor));
                RuleScores::new(outputs.probabilities(self.parser.grammar(), &amounts))
            }
            FirstStage::Anchored { spans, rules } => memory::share(|| {
                Ok::<_, Error>(spans.scores(&self.parser, sentence, rules, rules.first_attempt)?.0)
            })?,
        })
    }

    /// Both stages. A sentence that the first cannot take is a [refusal](Unparsed::is_refusal).
    pub fn parse(&self, sentence: &Sentence) -> Result<Prediction, Unparsed> {
        self.both_stages(sentence).map_err(|mut unparsed| {
            if self.settings.predicts_pairs {
                unparsed.tree = tree_of_pairs(sentence.words(), &[]);
            }
            unparsed
        })
    }

    fn both_stages(&self, sentence: &Sentence) -> Result<Prediction, Unparsed> {
        let refused = |error: Error| self.parser.refuse(sentence, error.to_string());
        let FirstStage::Anchored { spans, rules } = &self.first_stage else {
            return self.parse_with(sentence, &self.rule_scores(sentence).map_err(refused)?);
        };
        input(sentence, self.settings.induction.terminals).map_err(refused)?;
        let attempt = |cycles| {
            memory::share(|| {
                let (scores, _claim) =
                    spans.scores(&self.parser, sentence, rules, cycles).map_err(refused)?;
                self.parse_with(sentence, &scores)
            })
        };
        match attempt(rules.first_attempt) {
            // The only parses may need a rule that was dropped from a cycle.
            Err(unparsed) if rules.drops_rules() && !unparsed.is_refusal => {
                let second = match self.format_version {
                    1 => self.parse_with(sentence, &RuleScores::default()),
                    _ => attempt(Cycles::WithoutOdds),
                };
                second.map_err(|second| if second.is_refusal { second } else { unparsed })
            }
            outcome => outcome,
        }
    }

    fn parse_with(&self, sentence: &Sentence, scores: &RuleScores) -> Result<Prediction, Unparsed> {
        let refused = |error: Error| self.parser.refuse(sentence, error.to_string());
        if self.settings.pre_image == PreImage::Brackets {
            let (tree, log_score) =
                self.parser.expected_brackets(sentence, Parser::DEFAULT_THRESHOLD, scores)?;
            return Ok(Prediction { tree, log_score });
        }
        let count = if self.settings.pre_image == PreImage::Nearest { self.settings.k_best } else { 1 };
        let parses = self.parser.k_best(sentence, count, scores)?;
        let output = |parse: &Parse| match self.settings.predicts_pairs {
            true => self.parser.pairs(&parse.rules).map(|pairs| tree_of_pairs(sentence.words(), &pairs)),
            false => Ok(parse.tree.clone()),
        };
        let mut trees = parses.iter().map(output).collect::<Result<Vec<_>>>().map_err(refused)?;
        let nearest = if trees.len() > 1 { self.nearest(sentence, &trees).map_err(refused)?.0 } else { 0 };
        Ok(Prediction { tree: trees.swap_remove(nearest), log_score: parses[nearest].log_probability })
    }

    /// The position of the candidate that is nearest to what is predicted for `sentence`, and the
    /// distance of each. The candidates should be prepared as the training trees were.
    ///
    /// A distance is squared and, under an output kernel, lacks the prediction's own length.
    pub fn nearest(&self, sentence: &Sentence, candidates: &[Tree]) -> Result<(usize, Vec<f64>)> {
        let input = input(sentence, self.settings.induction.terminals)?;
        let distances: Vec<f64> = match &self.first_stage {
            FirstStage::Counts { space: Some(space), .. } => space.distances(&input, candidates)?,
            FirstStage::Counts { outputs, regressor, .. } => {
                let estimate = self.estimate(outputs, regressor, &input)?;
                candidates
                    .iter()
                    .map(|tree| self.distance(outputs, &estimate, tree))
                    .collect::<Result<_>>()?
            }
            _ => return Err(Error::Data("an anchored model has no distance between trees".into())),
        };
        let min = distances.iter().copied().fold(f64::INFINITY, f64::min);
        let nearest = distances.iter().position(|&distance| distance <= min + TOLERANCE * (1.0 + min.abs()));
        Ok((nearest.ok_or_else(|| Error::Data("there are no candidates".into()))?, distances))
    }

    /// The squared distance between a tree's counts and the `estimate` (eq. 3).
    fn distance(&self, outputs: &Outputs, estimate: &[f64], tree: &Tree) -> Result<f64> {
        let mut counts = vec![0.0; estimate.len()];
        for (output, count) in outputs.counts(&self.parser, &self.settings, tree)? {
            counts[output] = count;
        }
        let within = |run: std::ops::Range<usize>| {
            // Probabilities become counts through the candidate's own uses of the nonterminal.
            let draws = if self.is_softmax() { counts[run.clone()].iter().sum() } else { 1.0 };
            run.map(|output| (counts[output] - draws * estimate[output]).powi(2)).sum::<f64>()
        };
        Ok(outputs.runs.iter().cloned().map(within).sum())
    }

    fn is_softmax(&self) -> bool {
        self.settings.estimation.estimator == Estimator::Softmax
    }

    /// The count of each output or, from the softmax model, its probability.
    fn estimate(&self, outputs: &Outputs, regressor: &Regressor, input: &Example) -> Result<Vec<f64>> {
        let mut values = regressor.predict(input)?;
        if self.is_softmax() {
            outputs.runs.iter().for_each(|run| log_softmax(&mut values[run.clone()]));
            values.iter_mut().for_each(|log| *log = log.exp());
        }
        Ok(values)
    }
}

/// A sentence as a kernel sees it.
pub(super) fn input(sentence: &Sentence, terminals: Terminals) -> Result<Example> {
    let text = |tokens: &[Label]| {
        Item::Text(tokens.iter().map(|token| token.as_str()).collect::<Vec<_>>().join(" "))
    };
    let mut example = example("<sentence>", "words", text(sentence.words()));
    if terminals == Terminals::Tags {
        let tags = sentence.tags().or(sentence.words().is_empty().then_some(&[]));
        let tags = tags.ok_or_else(|| Error::Data("this model needs a tag with each word".into()))?;
        example.add("tags", [text(tags)]);
    }
    Ok(example)
}
