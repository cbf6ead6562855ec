//! Learning over the user's grammar, which stands in for an induced one.

use treewise_core::format::{Known, OnMalformed, PlacedTree, Sentence, Structures, Treebank, pairs_in_tree};
use treewise_core::tree::{Label, Tree, is_wrapper};
use treewise_core::{Error, Fault, Progress, Result, parallel};
use treewise_grammar::{Cleaning, Grammar, Parser, Reestimation, RuleScores};

use super::Settings;

impl Settings {
    /// Learns over this `grammar`. Trees are then taken as written, unless its root is the `TOP` of cleaned ones.
    pub fn set_grammar(&mut self, grammar: Grammar) {
        self.induction.terminals = grammar.terminals();
        if self.induction.cleaning == Cleaning::Full && grammar.root().as_str() != "TOP" {
            self.induction.cleaning = Cleaning::None;
        }
        self.grammar = Some(grammar);
    }

    /// A test of whether a token is a terminal of the user's grammar.
    #[doc(hidden)]
    pub fn has_terminal(&self) -> Box<dyn Fn(Label) -> bool + Sync> {
        self.grammar.as_ref().map_or_else(|| Box::new(|_| false) as _, Grammar::has_terminal)
    }

    /// The trees to learn from, and the faults of those that were skipped. The user's grammar must derive each.
    /// RNA makes the model predict base pairs.
    pub fn prepare_training(
        &mut self,
        read: &Structures,
        on_malformed: OnMalformed,
    ) -> Result<(Vec<Tree>, Vec<Fault>)> {
        self.predicts_pairs = read.is_rna;
        if read.is_rna {
            self.induction.cleaning = Cleaning::None;
        }
        self.check_values()?;
        self.trees_of(&read.treebank, self.grammar.clone().map(Parser::new), on_malformed)
    }

    /// The same for trees to choose settings on or to measure on, which the grammar need not derive.
    pub fn prepare(&self, read: &Structures, on_malformed: OnMalformed) -> Result<(Vec<Tree>, Vec<Fault>)> {
        if let Some(first) = read.treebank.trees.first().filter(|_| read.is_rna != self.predicts_pairs) {
            let cause = match read.is_rna {
                true => "this is RNA, and the model is of trees",
                false => "this is a tree, and the model is of RNA",
            };
            return Err(Fault::at(first.place.clone(), cause).into());
        }
        self.trees_of(&read.treebank, None, on_malformed)
    }

    fn trees_of(
        &self,
        treebank: &Treebank,
        judge: Option<Parser>,
        on_malformed: OnMalformed,
    ) -> Result<(Vec<Tree>, Vec<Fault>)> {
        let Some(grammar) = &self.grammar else { return self.induction.prepare(treebank, on_malformed) };
        let prepare = |placed: &PlacedTree| {
            let Some(tree) = self.induction.prepare_one(placed)? else { return Ok(None) };
            let tree = if self.predicts_pairs { tree } else { with_root(tree, grammar.root()) };
            if let Some(parser) = &judge {
                let derived = parser.viterbi(&self.known(&tree), &RuleScores::default());
                derived.map_err(|unparsed| Fault::at(placed.place.clone(), unparsed.cause))?;
            }
            Ok(Some(tree))
        };
        let mut skipped = Vec::new();
        let trees = on_malformed.sift(parallel::map(&treebank.trees, prepare), &mut skipped)?;
        Ok((trees.into_iter().flatten().collect(), skipped))
    }

    /// The sentence of a `tree`, whose derivations must give that.
    pub(super) fn known(&self, tree: &Tree) -> Sentence {
        let known =
            if self.predicts_pairs { Known::Pairs(pairs_in_tree(tree)) } else { Known::Tree(tree.clone()) };
        Sentence::of_tree(tree).knowing(known)
    }

    /// The grammar with the relative frequencies in the `trees`. The user's counts as one more use of each
    /// nonterminal, so that it keeps all its rules.
    pub(super) fn fit_grammar(&self, trees: &[Tree]) -> Result<Grammar> {
        let Some(grammar) = &self.grammar else { return self.induction.fit(trees) };
        if trees.is_empty() {
            return Err(Error::Data("there are no trees to learn from".into()));
        }
        let mut reestimation = Reestimation::default();
        (reestimation.prior, reestimation.counts_failures) = (1.0, false);
        let sentences = Vec::from_iter(trees.iter().map(|tree| self.known(tree)));
        let fitted = reestimation.fit(grammar.clone(), &sentences, &Progress::new())?;
        match fitted.unparsed.first() {
            Some((number, unparsed)) => Err(Error::Data(format!("tree {}: {}", number + 1, unparsed.cause))),
            None => Ok(fitted.grammar),
        }
    }
}

/// A treebank's wrapper, such as `ROOT`, is the grammar's own or is no part of the tree.
fn with_root(tree: Tree, root: Label) -> Tree {
    let (top, mut children) = (tree.root().label(), tree.root().children());
    match (children.next(), children.next()) {
        _ if top == root || !is_wrapper(top.as_str()) => tree.clone(),
        _ if is_wrapper(root.as_str()) => {
            tree.rebuilt(root, true, |node, builder| builder.open(node.label()))
        }
        (Some(only), None) if !only.is_leaf() => only.to_tree(),
        _ => tree.clone(),
    }
}
