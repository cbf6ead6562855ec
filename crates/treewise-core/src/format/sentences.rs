//! Sentences, from lines of tokens or the words of trees, and lists of words.

use std::collections::BTreeSet;

use super::input::{Text, ToInput, read_each};
use super::locate::Locator;
use super::treebank::trees_of_file;
use super::{Loaded, OnMalformed, is_blank, read_text};
use crate::tree::{Label, Tree};
use crate::{Place, Result};

/// The tokens of one sentence.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sentence {
    words: Vec<Label>,
    tags: Option<Vec<Label>>,
}

impl Sentence {
    /// A sentence without tags.
    pub fn new(words: impl IntoIterator<Item = impl Into<Label>>) -> Self {
        Self { words: words.into_iter().map(Into::into).collect(), tags: None }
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

/// A sentence for each line, of tokens between spaces or tabs; if `tagged`, each is `word/TAG`. A blank or
/// malformed line gives an empty sentence, so that later ones keep their numbers.
pub fn read_sentences(
    paths: &[impl ToInput],
    tagged: bool,
    on_malformed: OnMalformed,
) -> Result<Loaded<(Sentence, Place)>> {
    read_each(paths, |Text { content: text, name, .. }| {
        let (mut locator, mut file) = (Locator::new(text, Place::new(name.clone(), 1)), Loaded::new([]));
        for line in text.lines() {
            let place = locator.place_of(line);
            let sentence = sentence_in(line, tagged).map_err(|token| {
                locator.fault_at(token, format!("the token {token:?} is not of the form word/TAG"))
            });
            let sentence = on_malformed.sift([sentence], &mut file.skipped)?.pop();
            file.items.push((sentence.unwrap_or_default(), place));
        }
        Ok(file)
    })
}

/// The same for each tree: its yield after clean-up, with the tags.
pub fn read_yields(paths: &[impl ToInput], on_malformed: OnMalformed) -> Result<Loaded<(Sentence, Place)>> {
    read_each(paths, |file| {
        let Loaded { items: trees, skipped, notes } = trees_of_file(file, None, on_malformed)?;
        let mut items: Vec<_> = skipped.iter().map(|bad| (Sentence::default(), bad.place.clone())).collect();
        for placed in trees {
            let sentence = placed.syntax(true)?.as_ref().map(Sentence::of_tree);
            items.push((sentence.unwrap_or_default(), placed.place));
        }
        items.sort_by_key(|(_, place)| (place.line, place.column));
        Ok(Loaded { items, skipped, notes })
    })
}

/// The lines of files or folders without the blanks around them, and notes on what was passed over.
pub fn read_lines(paths: &[impl ToInput]) -> Result<(Vec<String>, Vec<String>)> {
    let trimmed = |line: &str| line.trim_matches(is_blank).to_owned();
    let lines = read_each(paths, |file| Ok(Loaded::new(file.content.lines().map(trimmed))))?;
    Ok((lines.items, lines.notes))
}

/// As in trees, a no-break or thin space inside a token belongs to it.
pub fn tokens_in(line: &str) -> impl Iterator<Item = &str> {
    line.split_ascii_whitespace().map(|token| token.trim_matches(is_blank)).filter(|token| !token.is_empty())
}

/// The error is a token that lacks its tag.
fn sentence_in(line: &str, tagged: bool) -> std::result::Result<Sentence, &str> {
    if !tagged {
        return Ok(Sentence::new(tokens_in(line)));
    }
    let pairs = tokens_in(line).map(|token| {
        token.rsplit_once('/').filter(|(word, tag)| !word.is_empty() && !tag.is_empty()).ok_or(token)
    });
    Ok(Sentence::tagged(pairs.collect::<std::result::Result<Vec<_>, _>>()?))
}

/// The words of a list, in lower case. A line that starts with `#` is a comment, and so is what
/// follows a `|`, as in Snowball's lists.
pub fn read_word_list(path: impl ToInput) -> Result<BTreeSet<String>> {
    let text = crate::tree::composed(&read_text(path)?.content).to_lowercase();
    let lines = text.lines().filter(|line| !line.trim_start().starts_with('#'));
    let entries = lines.map(|line| line.split_once('|').map_or(line, |(words, _)| words));
    let words = entries.flat_map(|line| line.split(|mark| is_blank(mark) || matches!(mark, ',' | ';' | '"')));
    Ok(words.filter(|word| !word.is_empty()).map(str::to_owned).collect())
}
