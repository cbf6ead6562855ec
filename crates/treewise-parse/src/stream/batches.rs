//! Cutting a stream of text into sentences, and sharing those out among the threads.

use std::fmt::{self, Write};
use std::sync::Arc;

use treewise_core::format::{Lines, TextStream};
use treewise_core::parallel::{Outlet, pipeline};
use treewise_core::{Error, Place, Progress, Result};

use super::{Sink, Stop};
use crate::incremental::{Beam, Cutter, Parser, Segmenter, TextSettings, Word, check_length};

/// The bytes of text times the width of the beam: a few milliseconds, which hide the cost of handing over.
const BATCH_WORK: usize = 6000;
/// Output beyond this waits for its turn, and is not held.
pub(super) const HELD_BYTES: usize = 1 << 18;

pub(super) struct Sentence {
    /// From 1, through all files.
    pub(super) number: usize,
    pub(super) words: Vec<Word>,
    source: Arc<str>,
}

impl Sentence {
    fn bytes(&self) -> usize {
        self.words.iter().map(|word| word.text.len() + 1).sum::<usize>().max(1)
    }
}

/// The output of one batch.
pub(super) struct Page<'a> {
    pub(super) text: String,
    pub(super) outlet: &'a Outlet<String>,
}

impl Page<'_> {
    /// For `write!`, which cannot fail here.
    pub(super) fn write_fmt(&mut self, arguments: fmt::Arguments<'_>) {
        let _ = self.text.write_fmt(arguments);
    }

    /// It may wait for other threads, so this one must hold no claim on memory unless it has had its turn.
    pub(super) fn send_if_full(&mut self) -> Result<()> {
        if self.text.len() < HELD_BYTES { Ok(()) } else { self.outlet.send(std::mem::take(&mut self.text)) }
    }
}

/// Lets `write` put each sentence of `text` on a page, and hands the pages to `sink` in order.
pub(super) fn run(
    parser: &Parser,
    text: TextStream,
    (settings, beam): (TextSettings, Beam),
    progress: &Progress,
    sink: Sink<'_>,
    write: &(dyn Fn(&Sentence, &Segmenter, &mut Page<'_>) -> Result<()> + Sync),
) -> Result<(), Stop> {
    progress.plan(text.size().unwrap_or_default());
    let segmenter = Arc::new(Segmenter::new(parser, settings));
    let of_reader = segmenter.clone();
    let produce = move |feed: &mut dyn FnMut(Vec<Sentence>) -> Result<()>| {
        let mut batches = Batches { feed, beam, batch: Vec::new(), work: 0, sentences: 0 };
        let read = batches.read(text, &of_reader, settings.split_sentences);
        batches.send().and(read)
    };
    let job = |batch: Vec<Sentence>, outlet: &Outlet<String>| {
        let mut page = Page { text: String::new(), outlet };
        for sentence in &batch {
            if let Err(error) = write(sentence, &segmenter, &mut page) {
                outlet.send(page.text)?;
                return Err(at(&sentence.source, &sentence.words, error));
            }
            page.send_if_full()?;
            progress.advance(sentence.bytes())?;
        }
        Ok(page.text)
    };
    pipeline(produce, job, |page: String| sink(page.as_bytes()).map_err(Stop::Output))
}

/// An error in the sentence of these `words`.
fn at(source: &Arc<str>, words: &[Word], error: Error) -> Error {
    match (error, words.first()) {
        (Error::Data(cause), Some(first)) => {
            Error::Data(format!("{}: {cause}", Place::new(source.clone(), first.row)))
        }
        (error, _) => error,
    }
}

struct Batches<'a> {
    feed: &'a mut dyn FnMut(Vec<Sentence>) -> Result<()>,
    beam: Beam,
    batch: Vec<Sentence>,
    work: usize,
    sentences: usize,
}

impl Batches<'_> {
    fn read(&mut self, mut stream: TextStream, segmenter: &Segmenter, is_running: bool) -> Result<()> {
        let (mut cutter, mut bytes) = (Cutter::new(segmenter), 0);
        while let Some(Lines { text, start: Place { source, line, .. } }) = stream.read()? {
            // The end of a file ends a paragraph, as a blank line does.
            let file_end = (text.is_empty() && is_running).then_some("");
            for (line, number) in text.lines().chain(file_end).zip(line..) {
                let mut is_blank = true;
                for word in segmenter.words_in(line, number) {
                    let length = word.text.len();
                    cutter.push(word).map_or(Ok(()), |words| self.add(words, &source))?;
                    (bytes, is_blank) = (length + if cutter.words.len() > 1 { bytes } else { 0 }, false);
                    check_length(cutter.words.len(), bytes)
                        .map_err(|cause| at(&source, &cutter.words, Error::Data(cause)))?;
                }
                let ended = if is_running && !is_blank { cutter.end_line() } else { Some(cutter.end_item()) };
                ended
                    .filter(|words| !is_running || !words.is_empty())
                    .map_or(Ok(()), |words| self.add(words, &source))?;
            }
            // The next lines may be long in coming.
            self.send()?;
        }
        Ok(())
    }

    fn add(&mut self, words: Vec<Word>, source: &Arc<str>) -> Result<()> {
        self.sentences += 1;
        let sentence = Sentence { number: self.sentences, words, source: source.clone() };
        self.work += sentence.bytes() * self.beam.width().max(Beam::PARSING.width());
        self.batch.push(sentence);
        if self.work < BATCH_WORK { Ok(()) } else { self.send() }
    }

    fn send(&mut self) -> Result<()> {
        self.work = 0;
        if self.batch.is_empty() { Ok(()) } else { (self.feed)(std::mem::take(&mut self.batch)) }
    }
}
