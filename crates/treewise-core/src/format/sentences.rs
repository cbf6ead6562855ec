//! Sentences to parse: lines of tokens, or the words of trees.

use super::input::{ToInput, read_each};
use super::locate::Locator;
use super::{OnMalformed, PlacedTree, Treebank};
use crate::format::is_blank;
use crate::tree::{Label, Tree};
use crate::{Fault, Place, Result};

/// The tokens of one sentence.
#[derive(Clone, Debug, PartialEq)]
pub struct Sentence {
    words: Vec<Label>,
    tags: Option<Vec<Label>>,
}

impl Sentence {
    /// A sentence without tags.
    pub fn new(words: impl IntoIterator<Item = impl Into<Label>>) -> Self {
        Self { words: words.into_iter().map(Into::into).collect(), tags: None }
    }

    fn blank() -> Self {
        Self { words: Vec::new(), tags: None }
    }

    /// From pairs of a word and its tag.
    pub fn tagged<T: Into<Label>>(tokens: impl IntoIterator<Item = (T, T)>) -> Self {
        let (words, tags) = tokens.into_iter().map(|(word, tag)| (word.into(), tag.into())).unzip();
        Self { words, tags: Some(tags) }
    }

    /// The leaves of a tree, with their tags if each has one of its own.
    pub fn of_tree(tree: &Tree) -> Self {
        let words: Vec<Label> = tree.leaves().collect();
        let tags: Vec<Label> =
            tree.nodes().filter(|node| node.is_preterminal()).map(|node| node.label()).collect();
        Self { tags: (tags.len() == words.len()).then_some(tags), words }
    }

    /// The words, in order.
    pub fn words(&self) -> &[Label] {
        &self.words
    }

    /// A tag for each word, if the sentence has tags.
    pub fn tags(&self) -> Option<&[Label]> {
        self.tags.as_deref()
    }
}

/// Sentences read from text: one for each line, blank lines too, or for each tree.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Sentences {
    /// Each sentence, with its place.
    pub sentences: Vec<(Sentence, Place)>,
    /// The malformed ones. Each leaves an empty sentence, so that later ones keep their numbers.
    pub skipped: Vec<Fault>,
    /// Files that were left out, and what their user should know about the others.
    pub notes: Vec<String>,
}

impl Sentences {
    /// Reads tokens between spaces or tabs. If `tagged`, each is a word, a slash and a tag.
    pub fn read(paths: &[impl ToInput], tagged: bool, on_malformed: OnMalformed) -> Result<Self> {
        let mut whole = Self::default();
        let parts = read_each(paths, &mut whole.notes, |text, name| {
            let mut locator = Locator::new(text, Place::new(name, 1));
            let mut part = Self::default();
            for line in text.lines() {
                let place = locator.place_of(line);
                let sentence = sentence_in(line, tagged).map_err(|token| {
                    locator.fault_at(token, format!("the token {token:?} is not of the form word/TAG"))
                });
                let sentence = on_malformed.sift([sentence], &mut part.skipped)?.pop();
                part.sentences.push((sentence.unwrap_or_else(Sentence::blank), place));
            }
            Ok(part)
        })?;
        for part in parts {
            whole.sentences.extend(part.sentences);
            whole.skipped.extend(part.skipped);
        }
        Ok(whole)
    }

    /// Reads trees, as [`Treebank::read`] does, and takes their words and tags after clean-up.
    pub fn read_trees(paths: &[impl ToInput], on_malformed: OnMalformed) -> Result<Self> {
        let Treebank { trees, skipped, notes, skipped_after } = Treebank::read(paths, on_malformed)?;
        let words = |PlacedTree { tree, place }| {
            (tree.cleaned().as_ref().map_or_else(Sentence::blank, Sentence::of_tree), place)
        };
        let (mut sound, mut sentences, mut taken) = (trees.into_iter().map(words), Vec::new(), 0);
        for (fault, count) in skipped.iter().zip(skipped_after) {
            sentences.extend(sound.by_ref().take(count.saturating_sub(taken)));
            sentences.push((Sentence::blank(), fault.place.clone()));
            taken = taken.max(count);
        }
        sentences.extend(sound);
        Ok(Self { sentences, skipped, notes })
    }
}

/// The lines of files or folders without the blanks around them, and notes on what was passed over.
pub fn read_lines(paths: &[impl ToInput]) -> Result<(Vec<String>, Vec<String>)> {
    let mut notes = Vec::new();
    let lines =
        |text: &str, _: &str| Ok(text.lines().map(|line| trimmed(line).to_owned()).collect::<Vec<_>>());
    Ok((read_each(paths, &mut notes, lines)?.concat(), notes))
}

fn trimmed(text: &str) -> &str {
    text.trim_matches(is_blank)
}

/// As in trees, a no-break or thin space inside a token belongs to it.
pub fn tokens_in(line: &str) -> impl Iterator<Item = &str> {
    line.split_ascii_whitespace().map(trimmed).filter(|token| !token.is_empty())
}

/// The error is a token that lacks its tag.
fn sentence_in(line: &str, tagged: bool) -> std::result::Result<Sentence, &str> {
    let tokens = tokens_in(line);
    if !tagged {
        return Ok(Sentence::new(tokens));
    }
    let pairs = tokens.map(|token| {
        token.rsplit_once('/').filter(|(word, tag)| !word.is_empty() && !tag.is_empty()).ok_or(token)
    });
    Ok(Sentence::tagged(pairs.collect::<std::result::Result<Vec<_>, _>>()?))
}
