//! The sentences that a grammar reads.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use treewise_core::Place;
use treewise_core::format::{Sentence, read_sentences, read_yields};
use treewise_grammar::Terminals;

use crate::failure::{Failure, Outcome, caution};
use crate::input::{Reading, explain, report_reading};

#[derive(Args)]
pub(crate) struct SentenceInput {
    /// Files or folders of sentences, or - for standard input
    #[arg(value_name = "PATH", default_value = "-")]
    pub(crate) paths: Vec<PathBuf>,
    /// What the files hold [default: words]
    #[arg(long, value_name = "KIND", value_enum)]
    input: Option<Kind>,
    #[command(flatten)]
    pub(crate) reading: Reading,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Kind {
    /// A sentence on each line, with spaces between its tokens
    Words,
    /// The same, with each token as word/TAG
    Tagged,
    /// Trees, whose words and tags are taken after clean-up
    Trees,
}

impl SentenceInput {
    pub(crate) fn has_kind(&self) -> bool {
        self.input.is_some()
    }

    pub(crate) fn read(&self, terminals: Terminals) -> Outcome<Vec<(Sentence, Place)>> {
        let (reading, is_tagged) = (&self.reading, self.input == Some(Kind::Tagged));
        if is_tagged && terminals != Terminals::Tags {
            return Err(Failure::Usage(
                "this grammar reads words, and would ignore the tags; one that reads tags is made with \
                 --terminals tags, or has the line %terminals tags"
                    .into(),
            ));
        }
        let inputs = reading.files.inputs(&self.paths);
        let read = match self.input {
            Some(Kind::Trees) => read_yields(&inputs, reading.on_malformed()),
            _ => read_sentences(&inputs, is_tagged, reading.on_malformed()),
        };
        let read = read.map_err(explain)?;
        report_reading(&read.notes, &read.skipped);
        let first = read.items.iter().map(|(sentence, _)| sentence.words()).find(|words| !words.is_empty());
        match first.filter(|_| self.input.is_none()) {
            Some([first, _, ..]) if first.as_str().starts_with('(') && first.as_str().len() > 1 => {
                caution("the input looks like trees, which need --input trees");
            }
            Some(words) if words.iter().all(|word| word.as_str().contains('/')) => {
                caution("the input looks like word/TAG, which needs --input tagged and a grammar of tags");
            }
            _ => {}
        }
        Ok(read.items)
    }
}
