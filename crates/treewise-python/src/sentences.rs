//! Whatever Python gives as sentences for a chart parser, and the parses that go back.

use pyo3::prelude::*;
use pyo3::types::{PyDict, PyFrozenSet, PySet, PyString};
use treewise_core::format::{PlacedTree, ScoredTree, Sentence};
use treewise_core::tree::Tree;
use treewise_core::{Fault, Place};
use treewise_grammar::{Grammar, Unparsed};

use crate::errors::{bad_input, exception, wrong_type};
use crate::job::Context;
use crate::rna::{Fields, fields_of, strand_of};
use crate::tree::PyTree;
use crate::tree_input::{Given, text_of};

const A_SENTENCE: &str = "a sentence: a string, a list of words or of (word, tag) pairs, or a tree";

/// Sentences, with the name of the argument that holds them and the position of the first in it.
pub(crate) struct Sentences {
    name: String,
    first: Option<usize>,
    pub(crate) all: Vec<Sentence>,
}

impl<'py> FromPyObject<'_, 'py> for Sentences {
    type Error = PyErr;

    fn extract(value: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        Self::read(&value, sentence)
    }
}

/// An argument that is one sentence has no `first`.
pub(crate) fn place_of(name: &str, first: Option<usize>, number: usize) -> String {
    first.map_or_else(|| name.to_owned(), |first| format!("{name}[{}]", first + number))
}

/// The words and tags after clean-up, or as they stand if that leaves none.
pub(crate) fn sentence_of(tree: &Tree) -> Sentence {
    Sentence::of_tree(&tree.cleaned().unwrap_or_else(|| tree.clone()))
}

/// `( see above )` is a sentence; with a bracket inside the bracket, it is a tree.
fn tree_in(text: &str) -> Option<Tree> {
    let tree: Tree = text.trim_start().starts_with('(').then(|| text.parse().ok())??;
    (tree.height() > 1).then_some(tree)
}

/// The same for raw text, where brackets nest too: `((long pause))`. A tree has a tag on each of several
/// words, or opens as a treebank's does; then it is an error if it is malformed.
pub(crate) fn tree_in_raw_text(py: Python<'_>, text: &str, source: &str) -> PyResult<Option<Tree>> {
    let inside = text.trim_start().strip_prefix('(').unwrap_or_default();
    let inside = inside.trim_start().strip_prefix('(').unwrap_or(inside);
    let label = inside.split_once('(').map_or("", |(label, _)| label.trim_end());
    let is_category = !label.is_empty()
        && label.bytes().all(|byte| byte.is_ascii_graphic())
        && !label.contains(|character: char| character.is_lowercase() || character == ')');
    if is_category && text.trim_end().ends_with(')') {
        let tree = Given::Text(text.into()).tree(source).map_err(|error| exception(py, error))?;
        return Ok(Some(tree).filter(|tree| tree.height() > 1));
    }
    let has_tags = |tree: &Tree| {
        tree.nodes().all(|node| node.children().count() == 1 || node.children().all(|child| !child.is_leaf()))
    };
    Ok(tree_in(text).filter(|tree| tree.leaves().count() > 1 && has_tags(tree)))
}

pub(crate) fn sentence(value: &Bound<'_, PyAny>, source: &str) -> PyResult<Sentence> {
    let of_tree = |tree: Tree| {
        let placed = PlacedTree::new(tree, Place::new(source, 1));
        let cleaned = placed.syntax(true).map_err(|fault| exception(value.py(), fault.into()))?;
        Ok(Sentence::of_tree(&cleaned.unwrap_or(placed.tree)))
    };
    match Given::of(value, source)? {
        Some(Given::Tree(tree)) => return of_tree(tree),
        Some(Given::Text(text)) => {
            return tree_in(&text).map_or_else(|| Ok(Sentence::new(text.split_ascii_whitespace())), of_tree);
        }
        None => {}
    }
    let is_sequence = !(value.is_instance_of::<PyDict>()
        || value.is_instance_of::<PySet>()
        || value.is_instance_of::<PyFrozenSet>()
        || value.hasattr("columns")?);
    let tokens = value.try_iter().ok().filter(|_| is_sequence);
    let tokens =
        tokens.ok_or_else(|| wrong_type(value, source, A_SENTENCE))?.collect::<PyResult<Vec<_>>>()?;
    if tokens.first().is_none_or(|first| first.is_instance_of::<PyString>()) {
        let words = words(&tokens, source)?;
        // Some treebanks have tokens with spaces, but not as most of a sentence.
        if words.len() > 1 && 2 * words.iter().filter(|word| word.contains(' ')).count() > words.len() {
            let cause = "expected the tokens of one sentence, and most of these hold spaces";
            return Err(bad_input(value.py(), source, cause));
        }
        return Ok(Sentence::new(words));
    }
    let pair = |token: &Bound<'_, PyAny>| {
        token.extract::<[String; 2]>().map_err(|_| wrong_type(token, source, "a (word, tag) pair"))
    };
    let pairs = tokens.iter().map(pair).collect::<PyResult<Vec<_>>>()?;
    Ok(Sentence::tagged(pairs.iter().map(|[word, tag]| (word.as_str(), tag.as_str()))))
}

fn words<'a>(tokens: &'a [Bound<'_, PyAny>], source: &str) -> PyResult<Vec<&'a str>> {
    let word = |token: &'a Bound<'_, PyAny>| match token.cast::<PyString>() {
        Ok(word) if !word.is_empty()? => text_of(word, source),
        _ => Err(wrong_type(token, source, "a word")),
    };
    tokens.iter().map(word).collect()
}

/// Trees with the natural logs of their probabilities, from the best.
pub(crate) type Parses = Vec<(PyTree, f64)>;

pub(crate) fn parses_of(list: Vec<ScoredTree>) -> Parses {
    list.into_iter().map(|parse| (PyTree(parse.tree), parse.score)).collect()
}

impl Sentences {
    fn read(
        value: &Bound<'_, PyAny>,
        read: impl Fn(&Bound<'_, PyAny>, &str) -> PyResult<Sentence>,
    ) -> PyResult<Self> {
        let (name, first, values): (String, Option<usize>, Vec<Bound<'_, PyAny>>) = value.extract()?;
        let mut sentences = Self { name, first, all: Vec::new() };
        for (number, item) in values.iter().enumerate() {
            value.py().check_signals()?;
            sentences.all.push(read(item, &sentences.source(number))?);
        }
        Ok(sentences)
    }

    /// Strands of RNA are sentences too. With `keeps_structure`, each knows its brackets or its base pairs.
    pub(crate) fn for_grammar(
        value: &Bound<'_, PyAny>,
        grammar: &Grammar,
        keeps_structure: bool,
    ) -> PyResult<Self> {
        let is_terminal = grammar.has_terminal();
        Self::read(value, |item, source| {
            if let Some(strand) = strand_of(item, source)? {
                let sentence = Sentence::of_strand(strand, &is_terminal);
                return Ok(if keeps_structure { sentence.knowing_its_pairs() } else { sentence });
            }
            let tree = match Given::of(item, source).map(|given| given.filter(|_| keeps_structure))? {
                Some(Given::Tree(tree)) => Some(tree),
                Some(Given::Text(text)) => tree_in(&text),
                None => None,
            };
            let Some(tree) = tree else { return sentence(item, source) };
            Sentence::bracketed(&PlacedTree::new(tree, Place::new(source, 1)), &is_terminal)
                .map_err(|fault| exception(item.py(), fault.into()))
        })
    }

    /// Each strand with the base pairs that `fold` finds, or else with a warning and none.
    pub(crate) fn fold_each(
        &self,
        context: &Context,
        fold: impl Fn(&Sentence) -> Result<Vec<(usize, usize)>, Unparsed> + Sync,
    ) -> treewise_core::Result<Vec<Fields>> {
        let folded = |(number, pairs): (usize, Result<_, Unparsed>)| {
            let lack = || Fault::at(Place::new(self.source(number), 1), "expected a treewise.rna.Strand");
            let strand = self.all[number].strand().ok_or_else(lack)?;
            let pairs =
                pairs.or_else(|unparsed| self.warn_of(number, unparsed, context).map(|_| Vec::new()))?;
            Ok(fields_of(strand.folded(pairs)))
        };
        context.progress.map(&self.all, fold)?.into_iter().enumerate().map(folded).collect()
    }

    pub(crate) fn source(&self, number: usize) -> String {
        place_of(&self.name, self.first, number)
    }

    /// A sentence without a parse gets a warning and the tree of its fragments; an empty one gets nothing.
    pub(crate) fn parse_each(
        &self,
        context: &Context,
        parse: impl Fn(&Sentence) -> Result<Vec<(Tree, f64)>, Unparsed> + Sync,
    ) -> treewise_core::Result<Vec<Parses>> {
        let convert = |(number, outcome): (usize, Result<Vec<(Tree, f64)>, Unparsed>)| match outcome {
            Ok(parses) => Ok(parses.into_iter().map(|(tree, log)| (PyTree(tree), log)).collect()),
            Err(_) if self.all[number].words().is_empty() => Ok(Vec::new()),
            Err(unparsed) => Ok(vec![(PyTree(self.warn_of(number, unparsed, context)?), f64::NEG_INFINITY)]),
        };
        context.progress.map(&self.all, parse)?.into_iter().enumerate().map(convert).collect()
    }

    /// Warns that a sentence has no parse, and gives its fragments. A refusal is an error.
    pub(crate) fn warn_of(
        &self,
        number: usize,
        unparsed: Unparsed,
        context: &Context,
    ) -> treewise_core::Result<Tree> {
        let unparsed = unparsed.unless_refused(self.source(number))?;
        context.warn([format!("{}: {unparsed}", self.source(number))]);
        Ok(unparsed.tree)
    }
}
