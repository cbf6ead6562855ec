//! A grammar from the trees of a treebank.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use treewise_core::format::{OnMalformed, PlacedTree, Treebank};
use treewise_core::lexical::{ANY_WORD, spelling_classes};
use treewise_core::tree::{Label, Node, Tree, is_wrapper};
use treewise_core::{Error, Fault, Result, choices, parallel, settings};

use super::rules::{Conventions, normalize};
use super::{Grammar, Parser, Rule, Symbol, Terminals};

const TOP: &str = "TOP";
/// What a rare word also counts for the class of all words, so that no spelling is left without a tag.
const SHARE_FOR_ANY_WORD: f64 = 0.01;
/// A spelling class with fewer rare tokens says too little about its tags.
const MIN_CLASS_TOKENS: usize = 10;

/// A rule without its probability.
pub type Production = (Label, Vec<Symbol>);

choices! {
    /// What is done to a treebank's trees before their rules are counted.
    pub enum Cleaning {
        /// [`Tree::cleaned`], under a root `TOP`.
        Full = "full",
        /// The same, but a phrase stays apart from an only child of its own label.
        KeepRepeats = "keep-repeats",
        /// Nothing, but that roots which differ, or have no label, get a `TOP`.
        None = "none",
    }
}

settings! {
    /// How a grammar is read off trees.
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[serde(default)]
    pub struct Induction {
        /// full cleans the trees and puts them under TOP; keep-repeats also keeps an NP that is all of an NP;
        /// none takes them as written.
        ///
        /// It is [`prepare`](Self::prepare) that cleans them.
        #[setting]
        pub cleaning: Cleaning = Cleaning::Full,
        /// End the grammar at the words, or at their tags, which the sentences must then have.
        #[setting]
        pub terminals: Terminals = Terminals::Words,
        /// Let a phrase's rules depend on its parent's label.
        #[setting]
        pub parent_annotation: bool = false,
        /// Let each child depend on only N of its neighbours.
        ///
        /// Without a number, rules stay whole.
        #[setting]
        pub horizontal_markov: Option<usize> = None,
        /// Count words that occur at most N times as a class of their spelling, which serves for unknown
        /// words; 0 keeps every word.
        #[setting]
        pub rare: usize = 1,
    }
}

impl Induction {
    /// The trees as the grammar will give them, and the faults of those that were skipped. Trees
    /// without words are left out. Unless trees are taken as written, most words must have a tag of their own.
    pub fn prepare(&self, treebank: &Treebank, on_malformed: OnMalformed) -> Result<(Vec<Tree>, Vec<Fault>)> {
        if self.cleaning != Cleaning::None {
            treebank.require_tags()?;
        }
        let mut skipped = Vec::new();
        let prepared = parallel::map(&treebank.trees, |placed| self.prepare_one(placed));
        let mut trees: Vec<Tree> = on_malformed.sift(prepared, &mut skipped)?.into_iter().flatten().collect();
        let roots: FxHashSet<Label> = trees.iter().map(|tree| tree.root().label()).collect();
        if roots.len() > 1 || roots.contains(&Label::new("")) {
            trees = trees.iter().map(under_top).collect();
        }
        Ok((trees, skipped))
    }

    /// One tree of [`prepare`](Self::prepare), which as written may still lack its `TOP`.
    #[doc(hidden)]
    pub fn prepare_one(&self, placed: &PlacedTree) -> std::result::Result<Option<Tree>, Fault> {
        let tree = match self.cleaning {
            Cleaning::None => Some(placed.as_written().clone()).filter(|tree| !tree.root().is_leaf()),
            cleaning => placed.syntax(cleaning == Cleaning::Full)?.as_ref().map(under_top),
        };
        if let Some(tree) = tree.as_ref().filter(|_| self.terminals == Terminals::Tags) {
            placed.tags_of(tree)?;
        }
        Ok(tree)
    }

    /// The maximum-likelihood grammar of `trees`, which have one label at their roots.
    pub fn fit(&self, trees: &[Tree]) -> Result<Grammar> {
        let start = trees.first().ok_or_else(|| Error::Data("there are no trees to learn from".into()))?;
        let start = start.root().label();
        if let Some(second) = trees.iter().map(|tree| tree.root().label()).find(|&root| root != start) {
            return Err(Error::Data(format!("a grammar has one start symbol, not {start} and {second}")));
        }
        let conventions = self.conventions(trees);
        let max_count = if self.terminals == Terminals::Words { self.rare } else { 0 };
        let rare = classes_of_rare_words(trees, max_count);
        let classes: FxHashSet<Symbol> = rare.values().copied().map(Symbol::Terminal).collect();
        let terminal = |word: Label| rare.get(&word).copied().unwrap_or(word);

        let mut counts = IndexMap::<Production, f64, FxBuildHasher>::default();
        for chunk in trees.chunks(4096) {
            let each = parallel::try_map(chunk, |tree| self.productions_under(&conventions, tree, terminal));
            for (left, right) in each?.into_iter().flatten() {
                if matches!(right[..], [only] if classes.contains(&only)) {
                    let any_word = vec![Symbol::Terminal(Label::new(ANY_WORD))];
                    *counts.entry((left, any_word)).or_default() += SHARE_FOR_ANY_WORD;
                }
                *counts.entry((left, right)).or_default() += 1.0;
            }
        }
        let order: IndexSet<Label> =
            [start].into_iter().chain(counts.keys().map(|(left, _)| *left)).collect();
        let rule = |((left, right), probability)| Rule { left, right, probability };
        let mut rules: Vec<Rule> = counts.into_iter().map(rule).collect();
        rules.sort_by(|first, second| second.probability.total_cmp(&first.probability));
        rules.sort_by_cached_key(|rule| order.get_index_of(&rule.left));
        normalize(&mut rules);
        Grammar::checked(start, rules, conventions).map_err(|(_, cause)| Error::Data(cause))
    }

    /// The productions that derive `tree` in a grammar that was induced in this way, whether or not it has
    /// them.
    #[doc(hidden)]
    pub fn productions(&self, parser: &Parser, tree: &Tree) -> Result<Vec<Production>> {
        let terminal = |token: Label| parser.terminal_for(token).unwrap_or(token);
        self.productions_under(&parser.grammar().conventions, tree, terminal)
    }

    /// Chooses marks for hidden symbols and for annotations that no label of the treebank holds.
    fn conventions(&self, trees: &[Tree]) -> Conventions {
        let inner = trees.iter().flat_map(Tree::nodes).filter(|node| !node.is_leaf());
        let labels: FxHashSet<Label> = inner.map(Node::label).collect();
        let unused = |sign: &str, is_needed: bool| {
            let mut marks = (0..).map(|number| sign.to_owned() + &"~".repeat(number));
            marks.find(|mark| labels.iter().all(|label| !label.as_str().contains(mark))).filter(|_| is_needed)
        };
        Conventions {
            reads_tags: self.terminals == Terminals::Tags,
            hide: unused("@", self.horizontal_markov.is_some()),
            cut: unused("^", self.parent_annotation),
            ..Conventions::default()
        }
    }

    fn productions_under(
        &self,
        conventions: &Conventions,
        tree: &Tree,
        terminal: impl Fn(Label) -> Label,
    ) -> Result<Vec<Production>> {
        let reads_tags = conventions.reads_tags;
        let tree = if reads_tags { tree.without_words()? } else { tree.clone() };
        let mut names: Vec<Label> = tree.nodes().map(Node::label).collect();
        let mut productions = Vec::new();
        for node in tree.nodes().filter(|node| !node.is_leaf()) {
            let symbol = |child: Node<'_>| {
                if child.is_leaf() {
                    names[child.index()] = terminal(child.label());
                    return Symbol::Terminal(names[child.index()]);
                }
                if let Some(cut) = conventions.cut.as_ref().filter(|_| reads_tags || !child.is_preterminal())
                {
                    names[child.index()] = Label::new(&format!("{}{cut}{}", child.label(), node.label()));
                }
                Symbol::Nonterminal(names[child.index()])
            };
            let mut right: Vec<Symbol> = node.children().map(symbol).collect();
            let mut left = names[node.index()];
            if let (Some(order), Some(hide)) = (self.horizontal_markov, &conventions.hide) {
                let plain =
                    |child: Node<'_>| if child.is_leaf() { names[child.index()] } else { child.label() };
                let siblings: Vec<&str> = node.children().map(|child| plain(child).as_str()).collect();
                // Binarising to the left makes the hidden symbols active items, which cost the chart less.
                while let [_, _, .., last] = right[..] {
                    right.pop();
                    let recent = siblings[right.len().saturating_sub(order)..right.len()].join("/");
                    let earlier = Label::new(&format!("{hide}{}/{recent}", names[node.index()]));
                    productions.push((left, vec![Symbol::Nonterminal(earlier), last]));
                    left = earlier;
                }
            }
            productions.push((left, right));
        }
        Ok(productions)
    }
}

/// The class of each word that occurs at most `max_count` times in `trees`.
fn classes_of_rare_words(trees: &[Tree], max_count: usize) -> FxHashMap<Label, Label> {
    let mut counts = FxHashMap::<Label, usize>::default();
    trees.iter().flat_map(Tree::leaves).for_each(|word| *counts.entry(word).or_default() += 1);
    counts.retain(|_, count| *count <= max_count);
    let mut sizes = FxHashMap::<Label, usize>::default();
    for (word, count) in &counts {
        for class in spelling_classes(word.as_str()) {
            *sizes.entry(class).or_default() += count;
        }
    }
    let narrowest = |word: Label| {
        let large =
            spelling_classes(word.as_str()).into_iter().find(|class| sizes[class] >= MIN_CLASS_TOKENS);
        (word, large.unwrap_or_else(|| Label::new(ANY_WORD)))
    };
    counts.into_keys().map(narrowest).collect()
}

fn under_top(tree: &Tree) -> Tree {
    let root = tree.root();
    let is_replaced = is_wrapper(root.label().as_str()) && !root.is_preterminal();
    tree.rebuilt(Label::new(TOP), is_replaced, |node, builder| builder.open(node.label()))
}
