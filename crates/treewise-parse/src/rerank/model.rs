//! A trained reranker, and its file.

use std::path::Path;
use std::sync::Arc;

use treewise_core::format::container::{Container, Damage};
use treewise_core::format::{KBestLists, ScoredTree};
use treewise_core::memory::Claim;
use treewise_core::{Error, Progress, Result};
use treewise_learn::learn::{Algorithm, Perceptron, first_highest};

use super::parts::candidates_of;
use super::voters::{Networks, Scorer};
use super::weights::relative_scores;
use super::words::Vocabulary;
use super::{Learner, Settings};

const KIND: &str = "rerank";
const FORMAT_VERSION: u32 = 1;
/// A model's list length decides how many parses are made for it.
const MAX_LIST_LENGTH: usize = 1_000_000;
/// About what the parts of a list take, for each node of its trees.
const BYTES_PER_NODE: usize = 64;

pub(super) fn algorithm(learner: Learner) -> Algorithm<Settings> {
    match learner {
        Learner::Perceptron => Algorithm::of::<Perceptron>(),
        Learner::Recursive => Algorithm::of::<Networks>(),
    }
}

/// Scores the parses of a sentence. It suits the parser whose lists it was trained on.
#[derive(Clone)]
pub struct Reranker {
    pub(super) settings: Settings,
    pub(super) vocabulary: Vocabulary,
    pub(super) scorer: Arc<dyn Scorer>,
    pub(super) base_weight: f64,
    pub(super) list_length: usize,
}

treewise_core::opaque_debug!(Reranker);

impl Reranker {
    /// How it was trained.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The length of the longest list that it was trained on, and so the `k` to parse with.
    pub fn list_length(&self) -> usize {
        self.list_length
    }

    /// A finite score for each parse of one sentence. Only their differences mean anything.
    pub fn scores(&self, list: &[ScoredTree]) -> Result<Vec<f64>> {
        self.scores_with_words(list, &[])
    }

    fn scores_with_words(&self, list: &[ScoredTree], words: &[&str]) -> Result<Vec<f64>> {
        let nodes: usize = list.iter().map(|parse| parse.tree.node_count()).sum();
        let _claim = Claim::new(nodes * BYTES_PER_NODE).map_err(|shortage| {
            shortage.refusal(format_args!("reranking {} parses", list.len()), "ask for fewer")
        })?;
        if list.iter().any(|parse| parse.score.is_nan()) {
            return Err(Error::Data("a parse's score is not a number".into()));
        }
        let votes = self.scorer.votes(&candidates_of(list, words, &self.vocabulary)?)?;
        let mut scores = Vec::from_iter(relative_scores(list).iter().map(|score| self.base_weight * score));
        let share = 1.0 / votes.len() as f64;
        for utilities in votes {
            scores.iter_mut().zip(utilities).for_each(|(score, utility)| *score += share * utility);
        }
        let is_finite = scores.iter().all(|score| score.is_finite());
        is_finite.then_some(scores).ok_or(Error::overflow("the reranker's scores overflow"))
    }

    /// The parses of one sentence, best first, with their parser's scores. Equals keep their order.
    pub fn rerank(&self, list: Vec<ScoredTree>) -> Result<Vec<ScoredTree>> {
        self.rerank_with_words(list, &[])
    }

    /// The same, where `words` stand for the leaves of each tree.
    pub(crate) fn rerank_with_words(&self, list: Vec<ScoredTree>, words: &[&str]) -> Result<Vec<ScoredTree>> {
        let mut scored: Vec<_> = self.scores_with_words(&list, words)?.into_iter().zip(list).collect();
        scored.sort_by(|first, second| second.0.total_cmp(&first.0));
        Ok(scored.into_iter().map(|(_, parse)| parse).collect())
    }

    /// For each list, the position of its best parse, unless it is empty.
    pub fn choose(&self, lists: &KBestLists, progress: &Progress) -> Result<Vec<Option<usize>>> {
        let mut choices = Vec::new();
        progress.begin("reranking".into());
        let score = |index: usize| self.scores(&lists.lists[index]);
        progress.run_in_order(lists.lists.len(), score, |index, scores| {
            let scores = scores.map_err(|cause| lists.error(index, cause))?;
            choices.push((!scores.is_empty()).then(|| first_highest(scores)));
            Ok::<_, Error>(())
        })?;
        Ok(choices)
    }

    /// Writes the model. If that fails, an older file at `path` stays whole.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let mut container = Container::new(KIND, FORMAT_VERSION);
        container.put_field("settings", &self.settings);
        container.put_field("base_weight", &self.base_weight);
        container.put_field("list_length", &self.list_length);
        container.put_json("vocabulary", &self.vocabulary);
        self.scorer.save(&mut container);
        container.save(path.as_ref())
    }

    /// Reads a model that [`save`](Self::save) wrote.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Container::load(path.as_ref(), KIND, FORMAT_VERSION, Self::assemble)
    }

    fn assemble(container: &Container) -> Result<Self, Damage> {
        let settings: Settings = container.field("settings")?;
        settings.check().map_err(|cause| cause.to_string())?;
        let scorer = (algorithm(settings.learner).load)(container, &settings)?;
        let list_length = container.field("list_length")?;
        if !(1..=MAX_LIST_LENGTH).contains(&list_length) {
            return Err(format!("its lists are {list_length} parses long"));
        }
        let (vocabulary, base_weight) = (container.json("vocabulary")?, container.field("base_weight")?);
        Ok(Self { settings, vocabulary, scorer, base_weight, list_length })
    }
}
