//! The measures of tokens, gathered for words as they were written.

use treewise_core::format::Stimuli;
use treewise_core::lexical::unescape_bracket;
use treewise_core::{Error, Progress, settings};
use unicode_normalization::UnicodeNormalization;

use super::text::{Segmenter, Word};
use super::{Beam, Measures, Parser, TextSettings};

settings! {
    /// What [`Parser::surprisal`] gives rows for.
    #[derive(Clone, Copy, Debug)]
    pub struct SurprisalSettings {
        /// How the text becomes sentences of tokens.
        pub text: TextSettings = TextSettings::default(),
        /// The width of the search.
        pub beam: Beam = Beam::SURPRISAL,
        /// Add a row for the end of each sentence.
        #[setting]
        pub end_rows: bool = false,
        /// Write one row for each row of the file, with the sums over its words.
        #[setting(under("Study files"))]
        pub regions: bool = false,
    }
}

/// The measures of a word, a region or the end of a sentence.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct WordRow {
    /// Its index in [`Stimuli::rows`].
    pub stimulus: usize,
    /// The sentence, from 1 and through all items. An item without words also takes a number.
    pub sentence: usize,
    /// The word's place in the sentence, from 1; for a region, that of its first word.
    pub position: usize,
    /// As it was written, or [`WordRow::END`].
    pub word: String,
    /// The tokens that the parser read for it.
    pub tokens: Vec<String>,
    /// Over all its tokens. A study file's row without words has none.
    pub measures: Option<Measures>,
}

impl WordRow {
    /// The word of the row for the end of a sentence.
    pub const END: &str = "</s>";

    /// The characters of the word, with accents composed; 0 for the end of a sentence.
    pub fn length(&self) -> usize {
        if self.tokens.is_empty() { 0 } else { self.word.nfc().count() }
    }

    fn append(&mut self, next: Self) {
        self.word = format!("{} {}", self.word, next.word);
        self.tokens.extend(next.tokens);
        let words = [self.measures, next.measures].into_iter().flatten();
        self.measures = Measures::combine(&Vec::from_iter(words.map(|word| (word, false))));
    }
}

/// Whether `token` has no letter or digit, as the writer spelt it. Only parentheses are escaped on the way
/// here.
fn is_punctuation(token: &str) -> bool {
    !token.contains(char::is_alphanumeric) || matches!(unescape_bracket(token), "(" | ")")
}

impl Parser {
    /// Reads `stimuli` on all threads, and hands `consume` a row for each word as written, in order.
    pub fn surprisal<E: From<Error>>(
        &self,
        stimuli: &Stimuli,
        settings: &SurprisalSettings,
        progress: &Progress,
        mut consume: impl FnMut(WordRow) -> Result<(), E>,
    ) -> Result<(), E> {
        stimuli.check_repeats()?;
        let segmenter = Segmenter::new(self, settings.text);
        let sentences = segmenter.sentences(stimuli);
        let job = |index: usize| self.rows_of_sentence(index + 1, &sentences[index], &segmenter, settings);
        // A region that may go on in the next sentence, and the rows for the ends that lie within it.
        let mut waiting: Vec<WordRow> = Vec::new();
        progress.run_in_order(sentences.len(), job, |_, rows| {
            for row in rows.into_iter().filter(|row| row.measures.is_some() || !stimuli.columns.is_empty()) {
                match waiting.first_mut().filter(|first| settings.regions && first.stimulus == row.stimulus) {
                    Some(region) if !row.tokens.is_empty() => region.append(row),
                    Some(_) => waiting.push(row),
                    None => {
                        waiting.drain(..).try_for_each(&mut consume)?;
                        waiting.push(row);
                    }
                }
            }
            Ok::<(), E>(())
        })?;
        waiting.into_iter().try_for_each(consume)
    }

    fn rows_of_sentence(
        &self,
        sentence: usize,
        words: &[Word<'_>],
        segmenter: &Segmenter<'_>,
        settings: &SurprisalSettings,
    ) -> Vec<WordRow> {
        let pieces: Vec<Vec<String>> = words.iter().map(|word| segmenter.tokens(word)).collect();
        let tokens: Vec<&String> = pieces.iter().flatten().collect();
        let all = self.measures(&tokens, settings.beam);
        let (mut rows, mut rest, mut position) = (Vec::new(), all.as_slice(), 1);
        for (&Word { row: stimulus, text }, tokens) in words.iter().zip(pieces) {
            let (of_word, later) = rest.split_at(tokens.len());
            let parts = of_word.iter().copied().zip(tokens.iter().map(|token| is_punctuation(token)));
            let measures = Measures::combine(&Vec::from_iter(parts));
            rows.push(WordRow { stimulus, sentence, position, word: text.into(), tokens, measures });
            (rest, position) = (later, position + usize::from(!of_word.is_empty()));
        }
        if let (true, Some(&end), Some(last)) = (settings.end_rows, rest.first(), words.last()) {
            let (word, tokens) = (WordRow::END.into(), Vec::new());
            rows.push(WordRow { stimulus: last.row, sentence, position, word, tokens, measures: Some(end) });
        }
        rows
    }
}
