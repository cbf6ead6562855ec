//! Sentences, from lines of tokens or the words of trees, and lists of words.

use std::collections::BTreeSet;

use super::input::{Format, Text, ToInput, read_each, read_each_text};
use super::locate::Locator;
use super::markup::MarkupCheck;
use super::treebank::trees_of_file;
use super::{Loaded, OnMalformed, is_blank, read_text};
use crate::tree::{Label, Tree};
use crate::{Fault, Place, Result};

/// The tokens at the start of a file that tell what it holds.
const SAMPLE_TOKENS: usize = 100;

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
    read_each_text(paths, |file| sentences_of(file, tagged, on_malformed))
}

fn sentences_of(
    Text { content: text, name, .. }: &Text,
    tagged: bool,
    on_malformed: OnMalformed,
) -> Result<Loaded<(Sentence, Place)>> {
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
}

/// The same for each tree: its yield after clean-up, with the tags.
pub fn read_yields(paths: &[impl ToInput], on_malformed: OnMalformed) -> Result<Loaded<(Sentence, Place)>> {
    read_each(paths, |file| yields_of(file, on_malformed))
}

fn yields_of(file: &Text, on_malformed: OnMalformed) -> Result<Loaded<(Sentence, Place)>> {
    let Loaded { items: trees, skipped, notes } = trees_of_file(file, None, on_malformed)?;
    let mut items: Vec<_> = skipped.iter().map(|bad| (Sentence::default(), bad.place.clone())).collect();
    for placed in trees {
        let sentence = placed.syntax(true)?.as_ref().map(Sentence::of_tree);
        items.push((sentence.unwrap_or_default(), placed.place));
    }
    items.sort_by_key(|(_, place)| (place.line, place.column));
    Ok(Loaded { items, skipped, notes })
}

/// The yields of each file that is declared a treebank, and the lines of words of any other. One that looks like
/// anything else is refused, unless each of its first tokens `is_known` as it stands.
pub fn read_words_or_yields(
    paths: &[impl ToInput],
    is_known: &(dyn Fn(Label) -> bool + Sync),
    on_malformed: OnMalformed,
) -> Result<Loaded<(Sentence, Place)>> {
    read_each(paths, |file| {
        let sample = Vec::from_iter(tokens_in(&file.content).take(SAMPLE_TOKENS));
        let is_tagged = sample.len() > 1 && sample.iter().all(|token| sentence_in(token, true).is_ok());
        let (place, kind, remedy) = match (file.format, MarkupCheck::format_in(file)) {
            (Some(Format::Brackets | Format::Conllu), _) => return yields_of(file, on_malformed),
            (Some(Format::Text), _) => return sentences_of(file, false, on_malformed),
            _ if sample.iter().all(|&token| is_known(token.into())) => {
                return sentences_of(file, false, on_malformed);
            }
            (_, Some((place, _))) => {
                (place, "trees or a table", "--input trees reads the words of its trees")
            }
            _ if is_tagged => (
                Place::new(file.name.clone(), 1),
                "word/TAG",
                "--input tagged reads that, for a grammar of tags",
            ),
            _ => return sentences_of(file, false, on_malformed),
        };
        let cause =
            format!("this looks like {kind}; {remedy}, and --input words takes each token as it stands");
        Err(Fault::at(place, cause).into())
    })
}

/// The lines of files or folders without the blanks around them, and notes on what was passed over.
pub fn read_lines(paths: &[impl ToInput]) -> Result<(Vec<String>, Vec<String>)> {
    read_each_text(paths, |file| Ok(lines_of(file))).map(|lines| (lines.items, lines.notes))
}

/// The same, but a table or a treebank is refused, unless its format is given as text.
pub fn read_plain_lines(paths: &[impl ToInput]) -> Result<(Vec<String>, Vec<String>)> {
    let plain = |file: &Text| {
        let lines = lines_of(file);
        let has_cells = file.format.is_none() && lines.items.first().is_some_and(|line| line.contains('\t'));
        let place = MarkupCheck::format_in(file).map(|(place, _)| place);
        let Some(place) = place.or_else(|| has_cells.then(|| Place::new(file.name.clone(), 1))) else {
            return Ok(lines);
        };
        let cause = "this looks like a table or trees; give one input on each line, or --format text to take each line as it stands";
        Err(Fault::at(place, cause).into())
    };
    read_each_text(paths, plain).map(|lines| (lines.items, lines.notes))
}

fn lines_of(file: &Text) -> Loaded<String> {
    Loaded::new(file.content.lines().map(|line| line.trim_matches(is_blank).to_owned()))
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
