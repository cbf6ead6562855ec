//! Artificial data in the paper's manner, from its grammar or any other.

use indexmap::IndexSet;
use rand::seq::SliceRandom;
use rustc_hash::{FxBuildHasher, FxHashSet};
use treewise_core::numeric::seeded;
use treewise_core::tree::{Label, Node, Tree};
use treewise_core::{Error, Result, choices};
use treewise_grammar::{Grammar, Sampler};

/// Whether a phrase P belongs to the verb or to its object depends on the verb, 5 or 4.
const PAPERS_GRAMMAR: &str = "
    S -> S c S [0.2] | N V [0.8]
    V -> w N P | v NP
    N -> n | n c V
    NP -> n P | n c V P
    P -> p n
    n -> '2' | '3'
    w -> '5'
    v -> '4'
    p -> '1'
    c -> '0'
";
/// The same choice under crossing dependencies: the n-th verb agrees in number with the n-th subject, as in Dutch.
/// No context-free grammar has this language.
const CROSSING_PROGRAM: &str = "
    1.0 :: s --> subjects(Numbers), predicates(Numbers).
    0.5 :: subjects([N]) --> subject(N).
    0.5 :: subjects([N|Rest]) --> subject(N), subjects(Rest).
    0.5 :: predicates([N]) --> vp(N).
    0.5 :: predicates([N|Rest]) --> vp(N), predicates(Rest).
    0.8 :: subject(N) --> m(N).
    0.2 :: subject(N) --> m(N), c, vp(N).
    vp(N) --> w(N), object, pp.
    vp(N) --> v(N), np.
    object --> n.
    np --> n, pp.
    pp --> p, n.
    m(one) --> [6].  m(many) --> [7].
    w(one) --> [5].  w(many) --> [9].
    v(one) --> [4].  v(many) --> [8].
    n --> [2].  n --> [3].
    p --> [1].
    c --> [0].
";
const MAX_DRAWS_PER_TREE: usize = 500;

choices! {
    /// A built-in source of trees, in which a verb decides where a phrase attaches.
    pub enum Task {
        /// The paper's context-free grammar.
        Paper = "paper",
        /// A definite clause grammar whose subjects and verbs agree crosswise.
        Crossing = "crossing",
    }
}

choices! {
    /// Which of the drawn trees are kept.
    pub enum Filter {
        /// The first for each sentence.
        Natural = "natural",
        /// The first for each vector of counts of the rules above the tags.
        Unique = "unique",
    }
}

/// Draws a treebank whose labels hide some of what its grammar knows.
#[derive(Clone, Debug)]
pub struct Generator {
    pub grammar: Grammar,
    /// Labels, and what each is renamed to.
    pub renamed: Vec<(Label, Label)>,
    pub count: usize,
    /// Longer sentences are drawn again.
    pub max_words: usize,
}

impl Generator {
    /// The number of trees in the paper.
    pub const DEFAULT_COUNT: usize = 2000;
    pub const DEFAULT_MAX_WORDS: usize = 100;

    /// Trees of `grammar`, with their labels as they are.
    pub fn new(grammar: Grammar) -> Self {
        Self { grammar, renamed: Vec::new(), count: Self::DEFAULT_COUNT, max_words: Self::DEFAULT_MAX_WORDS }
    }

    /// Clauses with arguments cannot be induced from their trees, so the models are given them.
    #[doc(hidden)]
    pub fn grammar_to_give(&self) -> Option<Grammar> {
        (!self.grammar.is_context_free()).then(|| self.grammar.clone())
    }

    /// The grammar of a `task`, in which both kinds of verb are renamed to `x`.
    pub fn of_task(task: Task) -> Result<Self> {
        let renamed = ["v", "w"].map(|verb| (Label::new(verb), Label::new("x"))).into();
        let text = if task == Task::Paper { PAPERS_GRAMMAR } else { CROSSING_PROGRAM };
        Ok(Self { renamed, ..Self::new(text.parse()?) })
    }

    /// The filters that suit it. The labels of a tree do not show the arguments that tell clauses apart.
    pub fn filters(&self) -> &'static [Filter] {
        if self.grammar.is_context_free() { Filter::ALL } else { &[Filter::Natural] }
    }

    /// The trees, in a random order.
    pub fn generate(&self, filter: Filter, seed: u64) -> Result<Vec<Tree>> {
        let is_shown =
            |label| (0..self.grammar.rules().len()).any(|rule| self.grammar.label_of(rule) == Some(label));
        if let Some((label, _)) = self.renamed.iter().find(|(label, _)| !is_shown(*label)) {
            return Err(Error::setting("rename", format!("names {label}, which the grammar lacks")));
        }
        let mut sampler = Sampler::new(&self.grammar, Some(self.max_words), seed)?;
        let (mut trees, mut seen) = (Vec::new(), FxHashSet::default());
        let mut numbers = IndexSet::with_hasher(FxBuildHasher);
        let mut number = |labels: Vec<Label>| numbers.insert_full(labels).0;
        let draws = self.count.saturating_mul(MAX_DRAWS_PER_TREE);
        for _ in 0..draws {
            let tree = sampler.draw()?;
            let mut key: Vec<usize> = match filter {
                Filter::Natural => vec![number(tree.leaves().collect())],
                Filter::Unique => {
                    let phrases = tree.nodes().filter(|node| !node.is_leaf() && !node.is_preterminal());
                    let rule =
                        |node: Node<'_>| [node].into_iter().chain(node.children()).map(Node::label).collect();
                    phrases.map(rule).map(&mut number).collect()
                }
            };
            key.sort_unstable();
            if !tree.root().is_leaf() && seen.insert(key) {
                trees.push(self.rename(&tree));
            }
            if trees.len() == self.count {
                trees.shuffle(&mut seeded(seed));
                return Ok(trees);
            }
        }
        let (found, count) = (trees.len(), self.count);
        Err(Error::Data(format!(
            "{draws} draws gave only {found} different trees, not {count}; ask for fewer"
        )))
    }

    fn rename(&self, tree: &Tree) -> Tree {
        let label = |node: Node<'_>| {
            let renamed = self.renamed.iter().find(|(old, _)| *old == node.label() && !node.is_leaf());
            renamed.map_or(node.label(), |(_, new)| *new)
        };
        tree.relabelled(&tree.nodes().map(label).collect::<Vec<_>>())
    }
}
