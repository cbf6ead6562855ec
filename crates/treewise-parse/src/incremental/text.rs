//! From written text to the sentences and tokens that a parser reads.

use std::ops::Range;

use treewise_core::format::{Boundaries, Stimuli, Tokenizer, is_blank, tokens_in};
use treewise_core::{parallel, settings};

use super::Parser;

settings! {
    /// How text becomes sentences of tokens.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct TextSettings {
        /// The text is split into tokens already, with spaces between them.
        #[setting]
        pub tokenized: bool = false,
        /// Cut running text into sentences; a line break is then a space, and a blank line ends a sentence.
        ///
        /// Otherwise each item is one sentence.
        #[setting]
        pub split_sentences: bool = false,
    }
}

/// What stands between white space. A row without words has one that is empty.
pub(super) struct Word<'a> {
    pub(super) row: usize,
    pub(super) text: &'a str,
}

pub(super) struct Segmenter<'a> {
    /// None for text that is tokenised.
    tokenizer: Option<Tokenizer<'a>>,
    split_sentences: bool,
}

impl<'a> Segmenter<'a> {
    pub(super) fn new(parser: &'a Parser, settings: TextSettings) -> Self {
        let tokenizer = || Tokenizer::new(parser.model.lexicon.splits_hyphens, |token| parser.knows(token));
        Self { tokenizer: (!settings.tokenized).then(tokenizer), split_sentences: settings.split_sentences }
    }

    pub(super) fn tokens(&self, word: &Word<'_>) -> Vec<String> {
        match &self.tokenizer {
            _ if word.text.is_empty() => Vec::new(),
            Some(tokenizer) => tokenizer.split(word.text),
            None => vec![word.text.to_owned()],
        }
    }

    /// Each item gives at least one.
    pub(super) fn sentences<'t>(&self, stimuli: &'t Stimuli) -> Vec<Vec<Word<'t>>> {
        let by_item = parallel::map(stimuli.items(), |rows| self.sentences_of_item(stimuli, rows));
        by_item.into_iter().flatten().collect()
    }

    fn sentences_of_item<'t>(&self, stimuli: &'t Stimuli, rows: Range<usize>) -> Vec<Vec<Word<'t>>> {
        let (mut sentences, mut current, mut boundaries) = (Vec::new(), Vec::new(), Boundaries::default());
        for row in rows {
            for text in self.words_in(&stimuli.rows[row].text) {
                let word = Word { row, text };
                if self.split_sentences && boundaries.cuts_before(&self.tokens(&word)) {
                    sentences.push(std::mem::take(&mut current));
                }
                current.push(word);
            }
        }
        sentences.push(current);
        sentences
    }

    fn words_in<'t>(&self, text: &'t str) -> Vec<&'t str> {
        let words: Vec<&str> = match self.tokenizer {
            Some(_) => text.split(is_blank).filter(|word| !Tokenizer::is_invisible(word)).collect(),
            None => tokens_in(text).collect(),
        };
        if words.is_empty() { vec![""] } else { words }
    }
}

impl Parser {
    /// The tokens of each sentence, split as in this parser's treebank. An item without words gives
    /// a sentence without tokens.
    pub fn tokenize(&self, stimuli: &Stimuli, settings: TextSettings) -> Vec<Vec<String>> {
        let segmenter = Segmenter::new(self, settings);
        let tokens = |words: Vec<Word<'_>>| words.iter().flat_map(|word| segmenter.tokens(word)).collect();
        parallel::map(segmenter.sentences(stimuli), tokens)
    }
}

const STOPS: [char; 3] = ['.', '?', '!'];

impl TextSettings {
    /// Where `stimuli` may be read otherwise than they are meant.
    pub fn warnings(&self, stimuli: &Stimuli) -> Vec<String> {
        let repeat = stimuli.first_repeat().map(|start| {
            format!(
                "an item repeats its rows, as in {start:?}; if these are two readers', also group by the \
                 column that tells them apart"
            )
        });
        let stop = self.tokenized.then(|| attached_stop(stimuli)).flatten().map(|token| {
            format!(
                "the text is taken as tokenised, so {token:?} is one word; put a space before its last mark"
            )
        });
        repeat.into_iter().chain(stop).collect()
    }
}

/// A last word with its full stop, in a text where no stop stands alone.
fn attached_stop(stimuli: &Stimuli) -> Option<&str> {
    let rows = || stimuli.rows.iter().map(|row| tokens_in(&row.text));
    let has_stop =
        |token: &&str| token.strip_suffix(STOPS).is_some_and(|word| word.ends_with(char::is_lowercase));
    let is_stop = |token: &str| token.trim_matches(STOPS).is_empty();
    rows().filter_map(Iterator::last).find(has_stop).filter(|_| !rows().flatten().any(is_stop))
}
