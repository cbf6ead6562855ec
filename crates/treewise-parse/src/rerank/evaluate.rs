//! Lists of parses against gold trees.

use std::sync::LazyLock;

use serde::Serialize;
use treewise_core::format::{KBestLists, ScoredTree, is_blank};
use treewise_core::lexical::fold_token;
use treewise_core::score::brackets::f1;
use treewise_core::score::{BracketRules, BracketTotals, PairedBootstrap, SentenceScore, paired_bootstrap};
use treewise_core::tree::{Label, Node, Tree};
use treewise_core::{Error, Progress, Result, parallel};
use treewise_learn::learn::first_highest;

use super::Reranker;

const SAMPLES: usize = 10_000;

/// What a reranker makes of lists whose gold trees are known.
///
/// Cleaned trees are scored by Collins's rules. The gold tags say which words are punctuation, so
/// every sentence counts; one with an empty list misses all its brackets.
#[derive(Clone, Debug, Serialize)]
pub struct Evaluation {
    pub sentences: usize,
    pub mean_parses: f64,
    /// The sentences for which the reranker chose another parse than the first.
    pub changed: usize,
    /// The scores of the first parses.
    pub base: BracketTotals,
    /// Those of the chosen ones.
    pub reranked: BracketTotals,
    /// Those of the parses with the fewest wrong and missing brackets.
    pub oracle: BracketTotals,
    /// The reranked parses against the first.
    pub bootstrap: PairedBootstrap,
    /// For each list, the position of the chosen parse.
    #[serde(skip)]
    pub choices: Vec<Option<usize>>,
}

impl Reranker {
    /// Reranks `lists` and scores them against `gold`, which has a tree for each. The `seed` is the
    /// bootstrap's.
    pub fn evaluate(
        &self,
        lists: &KBestLists,
        gold: &[Tree],
        seed: u64,
        progress: &Progress,
    ) -> Result<Evaluation> {
        let brackets = count_brackets(lists, gold, progress)?;
        let choices = self.choose(lists, progress)?;
        let scores = |choice: &(dyn Fn(usize) -> usize + Sync)| {
            let score = |index: usize| {
                let gold = Gold::new(&gold[index])?;
                let parse = lists.lists[index].get(choice(index));
                parse.map_or_else(|| Ok(gold.missed()), |parse| gold.score(parse))
            };
            parallel::try_map(0..gold.len(), score).map_err(Error::Data)
        };
        let (base, reranked) = (scores(&|_| 0)?, scores(&|index| choices[index].unwrap_or(0))?);
        Ok(Evaluation {
            sentences: gold.len(),
            mean_parses: mean_parses(lists),
            changed: choices.iter().filter(|&&choice| choice > Some(0)).count(),
            base: BracketTotals::of(&base),
            reranked: BracketTotals::of(&reranked),
            oracle: BracketTotals::of(&scores(&|index| oracle(&brackets[index]))?),
            bootstrap: paired_bootstrap(&reranked, &base, SAMPLES, seed)?,
            choices,
        })
    }
}

pub(super) fn mean_parses(lists: &KBestLists) -> f64 {
    treewise_core::score::mean(lists.lists.iter().map(|list| list.len() as f64))
}

/// All that training needs of a parse's score.
#[derive(Clone, Copy, Default)]
pub(super) struct Brackets {
    matched: usize,
    gold: usize,
    test: usize,
}

impl Brackets {
    /// For a sentence without a parse.
    pub(super) fn missed(gold: &Tree) -> Result<Self> {
        Ok(Self { gold: Gold::new(gold).map_err(Error::Data)?.missed().gold_brackets, ..Self::default() })
    }

    pub(super) fn errors(&self) -> usize {
        self.gold + self.test - 2 * self.matched
    }

    pub(super) fn f1(all: impl Iterator<Item = Self>) -> f64 {
        let (matched, gold, test) = all.fold((0, 0, 0), |sums, parse| {
            (sums.0 + parse.matched, sums.1 + parse.gold, sums.2 + parse.test)
        });
        f1(matched, gold, test)
    }
}

pub(super) fn oracle(list: &[Brackets]) -> usize {
    first_highest(list.iter().map(|parse| -(parse.errors() as f64)))
}

/// For each parse of each list. It fails unless the lists and the trees are of the same sentences.
pub(super) fn count_brackets(
    lists: &KBestLists,
    gold: &[Tree],
    progress: &Progress,
) -> Result<Vec<Vec<Brackets>>> {
    let shared = gold.len().min(lists.lists.len());
    let count = |index: usize| {
        let gold = Gold::new(&gold[index])?;
        let brackets = |parse| {
            let score = gold.score(parse)?;
            Ok(Brackets { matched: score.matched, gold: score.gold_brackets, test: score.test_brackets })
        };
        lists.lists[index].iter().map(brackets).collect::<Result<Vec<_>, String>>()
    };
    let mut all = Vec::new();
    progress.begin("scoring the lists".into());
    // The words first, since they show where a sentence went missing.
    progress.run_in_order(shared, count, |index, list| {
        list.map(|list| all.push(list)).map_err(|cause| lists.error(index, cause))
    })?;
    let counts = format!("there are {} lists and {} gold trees", lists.lists.len(), gold.len());
    if shared < gold.len() {
        return Err(Error::Data(format!("there is no list for sentence {}: {counts}", shared + 1)));
    }
    if shared < lists.lists.len() {
        return Err(lists.error(shared, format_args!("it has no gold tree: {counts}")));
    }
    Ok(all)
}

static RULES: LazyLock<BracketRules> = LazyLock::new(|| {
    let mut rules = BracketRules::collins().with_gold_punctuation();
    rules.deleted.insert("ROOT".into());
    rules
});

struct Gold {
    tree: Tree,
}

impl Gold {
    fn new(tree: &Tree) -> Result<Self, String> {
        let tree = tagged_and_cleaned(tree).map_err(|cause| format!("in the gold tree, {cause}"))?;
        Ok(Self { tree })
    }

    fn score(&self, parse: &ScoredTree) -> Result<SentenceScore, String> {
        if parse.score.is_nan() {
            return Err("a parse's score is not a number".into());
        }
        let tree = tagged_and_cleaned(&parse.tree).map_err(|cause| format!("in a parse, {cause}"))?;
        self.check_words(&tree)?;
        let mut labels: Vec<Label> = tree.nodes().map(Node::label).collect();
        for (node, word) in tree.nodes().filter(|node| node.is_leaf()).zip(self.tree.leaves()) {
            labels[node.index()] = word;
        }
        Ok(RULES.score_or_miss(&self.tree, Some(&tree.relabelled(&labels))))
    }

    fn missed(&self) -> SentenceScore {
        RULES.score_or_miss(&self.tree, None)
    }

    fn check_words(&self, parse: &Tree) -> Result<(), String> {
        // On its way through a line of text, a word loses the spaces at its ends, and those within it change.
        let spelling = |word: Label| fold_token(&word.as_str().replace(is_blank, ""));
        let agree = |&(gold, parsed): &(Label, Label)| gold == parsed || spelling(gold) == spelling(parsed);
        let agreed = self.tree.leaves().zip(parse.leaves()).take_while(agree).count();
        let [gold, parsed] = [&self.tree, parse].map(|tree| tree.leaves().nth(agreed));
        if gold.or(parsed).is_none() {
            return Ok(());
        }
        let [gold, parsed] =
            [gold, parsed].map(|word| word.map_or("missing".into(), |word| format!("{word:?}")));
        Err(format!("word {} is {parsed} in the parses, but {gold} in the gold tree", agreed + 1))
    }
}

fn tagged_and_cleaned(tree: &Tree) -> Result<Tree> {
    let tree = tree.cleaned().ok_or_else(|| Error::Data("there is no word".into()))?;
    let tags = tree.nodes().filter(|node| node.is_preterminal()).count();
    if tags != tree.leaves().count() {
        tree.without_words()?;
    }
    Ok(tree)
}
