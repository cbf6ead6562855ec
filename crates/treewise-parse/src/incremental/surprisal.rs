//! The measures of tokens, gathered for words as they were written.

use treewise_core::format::{Stimuli, plain_spelling};
use treewise_core::lexical::unescape_bracket;
use treewise_core::{Error, Progress, parallel, settings};

use super::text::{Segmenter, Word, check_words};
use super::{Beam, Context, LmMeasures, LmReader, Measures, Parser, Placed, Rows, TextSettings};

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
        /// What the language model has read before a sentence: nothing, or the earlier sentences of its item.
        #[setting(under("Language model"))]
        pub context: Context = Context::Sentence,
        /// Sum the surprisals of a word's pieces, without the correction for its boundaries.
        #[setting(under("Language model"))]
        pub plain_sum: bool = false,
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
    /// Only with a [language model](Parser::with_language_model), and not for the end of a sentence.
    pub lm: Option<LmMeasures>,
    is_attached: bool,
}

impl WordRow {
    /// The word of the row for the end of a sentence.
    pub const END: &str = "</s>";

    /// The characters of the word, with accents composed and ligatures taken apart; 0 for the end of a sentence.
    pub fn length(&self) -> usize {
        if self.tokens.is_empty() { 0 } else { plain_spelling(&self.word).chars().count() }
    }

    fn append(&mut self, next: Self) {
        self.word.extend([if next.is_attached { "" } else { " " }, &next.word]);
        self.tokens.extend(next.tokens);
        self.lm = [self.lm, next.lm].into_iter().flatten().reduce(LmMeasures::followed_by);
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
        self.rows_by_sentence(stimuli, settings, progress, &mut |_, rows| {
            rows.into_iter().try_for_each(&mut consume)
        })
    }

    /// Hands `consume` each sentence's number and rows. A region goes with the sentence of its first word.
    pub(crate) fn rows_by_sentence<E: From<Error>>(
        &self,
        stimuli: &Stimuli,
        settings: &SurprisalSettings,
        progress: &Progress,
        consume: &mut dyn FnMut(usize, Vec<WordRow>) -> Result<(), E>,
    ) -> Result<(), E> {
        let segmenter = self.segmenter(settings.text);
        let sentences = segmenter.sentences(stimuli);
        let bytes = sentences.iter().map(|words| words.iter().map(|word| word.text.len() + 1).sum());
        let batches = parallel::batches(bytes, self.encoded_bytes().unwrap_or(0));
        let continues = |index: usize| {
            let (before, first) =
                (sentences[index.checked_sub(1)?].last()?.row, sentences[index].first()?.row);
            Some(stimuli.rows[before..=first].iter().skip(1).all(|row| row.continues))
        };
        let job = |batch: usize| {
            let given = batches[batch]
                .clone()
                .map(|index| (index + 1, continues(index) == Some(true), &sentences[index][..]));
            let placed = |number: usize, error: Error| match error {
                Error::Data(cause) => Error::Data(format!("sentence {number}: {cause}")),
                error => error,
            };
            self.rows_of(&Vec::from_iter(given), &segmenter, settings, &|place, error| {
                placed(batches[batch].start + place + 1, error)
            })
        };
        // The sentences of a region that goes on in the next, and where its row is among them.
        let mut waiting: Vec<(usize, Vec<WordRow>)> = Vec::new();
        let mut region: Option<(usize, usize)> = None;
        let mut gather = |Rows { number, rows, .. }: Rows| {
            waiting.push((number, Vec::new()));
            for row in rows.into_iter().filter(|row| row.measures.is_some() || !stimuli.columns.is_empty()) {
                let open = region.map(|(sentence, first)| &mut waiting[sentence].1[first]);
                match open.filter(|first| first.stimulus == row.stimulus) {
                    Some(first) if !row.tokens.is_empty() => first.append(row),
                    open => {
                        let (starts, last) = (open.is_none() && settings.regions, waiting.len() - 1);
                        region = if starts { Some((last, waiting[last].1.len())) } else { region };
                        waiting[last].1.push(row);
                    }
                }
            }
            let next_row = sentences.get(number).and_then(|words| Some(words.first()?.row));
            if region.is_none_or(|(sentence, first)| Some(waiting[sentence].1[first].stimulus) != next_row) {
                region = None;
                waiting.drain(..).try_for_each(|(number, rows)| consume(number, rows))?;
            }
            Ok::<(), E>(())
        };
        let mut reader = LmReader::new(self, settings);
        progress.run_in_order(batches.len(), job, |_, (mut batch, outcome)| {
            reader.fill(&mut batch)?;
            batch.into_iter().try_for_each(&mut gather)?;
            Ok(outcome?)
        })
    }

    /// The rows of `sentences`, each of which has its number, whether it continues an item, and its words. Those
    /// before a fault are given with it.
    pub(crate) fn rows_of(
        &self,
        sentences: &[(usize, bool, &[Word])],
        segmenter: &Segmenter,
        settings: &SurprisalSettings,
        placed: Placed<'_>,
    ) -> (Vec<Rows>, Result<(), Error>) {
        let (mut pieces, mut measured) = (Vec::<Vec<Vec<String>>>::new(), Vec::new());
        let split = sentences.iter().enumerate().try_for_each(|(place, (_, _, words))| {
            check_words(words).map_err(|cause| placed(place, Error::Data(cause)))?;
            pieces.push(words.iter().map(|word| segmenter.tokens(word)).collect());
            Ok(())
        });
        let tokens = Vec::from_iter(
            pieces.iter().map(|words| Vec::from_iter(words.iter().flatten().map(String::as_str))),
        );
        let tokens = Vec::from_iter(tokens.iter().map(Vec::as_slice));
        let decoded = self.decode_each((&tokens, placed), settings.beam, |_, decoder| {
            decoder.within_budget(|claim| decoder.measures(claim)).map(|measures| measured.push(measures))
        });
        let all = sentences.iter().zip(pieces).zip(measured).map(
            |((&(number, continues, words), pieces), measures)| Rows {
                number,
                continues,
                rows: WordRow::of_sentence(number, (words, pieces), &measures, settings),
            },
        );
        (all.collect(), decoded.and(split))
    }
}

impl WordRow {
    /// From the `pieces` of each word, which are its tokens, and the measures of `all` those.
    fn of_sentence(
        sentence: usize,
        (words, pieces): (&[Word], Vec<Vec<String>>),
        all: &[Measures],
        settings: &SurprisalSettings,
    ) -> Vec<Self> {
        let (mut rows, mut rest, mut position) = (Vec::new(), all, 1);
        for (&Word { row: stimulus, ref text, is_attached }, tokens) in words.iter().zip(pieces) {
            let (of_word, later) = rest.split_at(tokens.len());
            let parts = of_word.iter().copied().zip(tokens.iter().map(|token| is_punctuation(token)));
            let measures = Measures::combine(&Vec::from_iter(parts));
            rows.push(WordRow {
                stimulus,
                sentence,
                position,
                word: text.clone(),
                tokens,
                measures,
                lm: None,
                is_attached,
            });
            (rest, position) = (later, position + usize::from(!of_word.is_empty()));
        }
        if let (true, Some(&end), Some(last)) = (settings.end_rows, rest.first(), words.last()) {
            let (word, tokens, measures) = (WordRow::END.into(), Vec::new(), Some(end));
            rows.push(WordRow {
                stimulus: last.row,
                sentence,
                position,
                word,
                tokens,
                measures,
                lm: None,
                is_attached: false,
            });
        }
        rows
    }
}
