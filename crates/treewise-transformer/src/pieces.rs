//! From words to a model's pieces, by its own tokeniser.

use std::cell::Cell;
use std::panic::{self, UnwindSafe};
use std::path::{Path, PathBuf};
use std::sync::Once;

use tokenizers::{Encoding, ModelWrapper, Tokenizer};
use treewise_core::{Error, Result};

use crate::checkpoint::read_text;
use crate::config::Config;
use crate::spelling::Spelled;

/// A word to put before text that goes on from earlier text, since a tokeniser treats the start specially.
const EARLIER_WORD: &str = "a";

pub(crate) struct Splitter {
    tokenizer: Tokenizer,
    path: PathBuf,
    vocabulary: usize,
    is_causal: bool,
    /// The special pieces before and after the text of a window.
    pub(crate) opening: Vec<u32>,
    pub(crate) closing: Vec<u32>,
}

/// The pieces of some words.
#[derive(Default)]
pub(crate) struct Pieces {
    pub(crate) ids: Vec<u32>,
    /// For each word, how many pieces start before its end.
    pub(crate) ends: Vec<usize>,
}

impl Splitter {
    pub(crate) fn read(path: &Path, config: &Config) -> Result<Self> {
        let damaged = |cause| Error::file(path, format!("this tokeniser is damaged: {cause}"));
        let text = read_text(path)?;
        let parsed = catch_quietly(|| text.parse()).unwrap_or_else(|| Err("it cannot be built".into()));
        let mut tokenizer: Tokenizer = parsed.map_err(damaged)?;
        // Dropout is for training, and would give other pieces each time.
        if let ModelWrapper::BPE(model) = tokenizer.get_model()
            && model.dropout.is_some()
        {
            let mut model = model.clone();
            model.dropout = None;
            tokenizer.with_model(model);
        }
        tokenizer.with_padding(None).with_truncation(None).map_err(damaged)?;
        // A user's `</s>` is text.
        tokenizer.set_encode_special_tokens(true);
        let (path, vocabulary, is_causal) = (path.into(), config.vocabulary, config.causal.is_some());
        let mut splitter =
            Self { tokenizer, path, vocabulary, is_causal, opening: Vec::new(), closing: Vec::new() };
        if let Some(ends) = &config.causal {
            splitter.opening.push(ends.start);
            return Ok(splitter);
        }
        let framed = splitter.encode(EARLIER_WORD, true)?;
        let is_added = |id: &&Option<usize>| id.is_none();
        let (sequences, ids) = (framed.get_sequence_ids(), framed.get_ids());
        splitter.opening = ids[..sequences.iter().take_while(is_added).count()].into();
        splitter.closing = ids[ids.len() - sequences.iter().rev().take_while(is_added).count()..].into();
        if splitter.opening.len() != 1 || splitter.closing.len() > 2 {
            return Err(Error::file(
                &splitter.path,
                "this tokeniser does not frame a sentence as BERT's does",
            ));
        }
        Ok(splitter)
    }

    fn encode(&self, text: &str, adds_specials: bool) -> Result<Encoding> {
        let refusal = |cause: String| Error::file(&self.path, format!("this tokeniser {cause}"));
        let encoding =
            self.tokenizer.encode(text, adds_specials).map_err(|cause| refusal(format!("fails: {cause}")))?;
        match encoding.get_ids().iter().find(|&&id| id as usize >= self.vocabulary) {
            Some(id) => Err(refusal(format!("gives the piece {id}, and the model has {}", self.vocabulary))),
            None => Ok(encoding),
        }
    }

    /// If the words `continue` earlier ones, the first has a space before it.
    pub(crate) fn split(&self, words: &[Spelled], continues: bool) -> Result<Pieces> {
        let mut pieces = Pieces::default();
        // A piece may span two words that have no space between them, and so show the first its future.
        let is_joined = |_: &Spelled, next: &Spelled| !(self.is_causal && next.is_attached);
        for (number, words) in words.chunk_by(is_joined).enumerate() {
            let mut text = String::from(if continues && number == 0 { EARLIER_WORD } else { "" });
            let (skipped, mut ends) = (text.len(), Vec::new());
            for word in words {
                text.extend([if text.is_empty() || word.is_attached { "" } else { " " }, &word.text]);
                ends.push(text.len());
            }
            let encoding = self.encode(&text, false)?;
            let all = encoding.get_ids().iter().zip(encoding.get_offsets());
            let mut rest = all.skip_while(|(_, (start, _))| *start < skipped).peekable();
            for end in ends {
                let is_last = end == text.len();
                let of_word = std::iter::from_fn(|| rest.next_if(|(_, (start, _))| *start < end || is_last));
                pieces.ids.extend(of_word.map(|(&id, _)| id));
                pieces.ends.push(pieces.ids.len());
            }
        }
        Ok(pieces)
    }

    /// For each piece, whether it starts with a space. `None` if the tokeniser does not join spaces to words.
    pub(crate) fn word_starts(&self) -> Result<Option<Vec<bool>>> {
        let word = Spelled { text: EARLIER_WORD.into(), is_attached: false };
        let first = self.split(&[word], true)?.ids.first().and_then(|&id| self.tokenizer.id_to_token(id));
        let space = first.and_then(|piece| piece.chars().next()).filter(|&first| "Ġ▁ ".contains(first));
        let starts = |space: char, id: u32| {
            self.tokenizer.id_to_token(id).is_some_and(|piece| piece.starts_with(space))
        };
        Ok(space.map(|space| (0..self.vocabulary as u32).map(|id| starts(space, id)).collect()))
    }
}

/// The library panics at some faults in its file. That becomes `None`, without the panic's own message.
fn catch_quietly<T>(job: impl FnOnce() -> T + UnwindSafe) -> Option<T> {
    thread_local!(static IS_QUIET: Cell<bool> = const { Cell::new(false) });
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !IS_QUIET.get() {
                report(panic);
            }
        }));
    });
    IS_QUIET.set(true);
    let outcome = panic::catch_unwind(job);
    IS_QUIET.set(false);
    outcome.ok()
}
