//! The sentences that a grammar reads.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use treewise_core::Place;
use treewise_core::format::{Sentence, read_sentences, read_words_or_yields, read_yields};
use treewise_core::tree::Label;
use treewise_grammar::{Grammar, Terminals};

use crate::failure::{Failure, Outcome};
use crate::input::{Reading, explain, report_reading};

#[derive(Args)]
pub(crate) struct SentenceInput {
    /// Files or folders of sentences, or - for standard input
    #[arg(value_name = "PATH", default_value = "-")]
    pub(crate) paths: Vec<PathBuf>,
    /// What the files hold [default: trees for a file named as a treebank, otherwise words]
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

    pub(crate) fn read(&self, grammar: &Grammar) -> Outcome<Vec<(Sentence, Place)>> {
        self.read_for(grammar.terminals(), &grammar.has_terminal())
    }

    /// For a parser without a vocabulary.
    pub(crate) fn read_words(&self) -> Outcome<Vec<(Sentence, Place)>> {
        self.read_for(Terminals::Words, &|_| false)
    }

    fn read_for(
        &self,
        terminals: Terminals,
        is_known: &(dyn Fn(Label) -> bool + Sync),
    ) -> Outcome<Vec<(Sentence, Place)>> {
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
            Some(_) => read_sentences(&inputs, is_tagged, reading.on_malformed()),
            None => read_words_or_yields(&inputs, is_known, reading.on_malformed()),
        };
        let read = read.map_err(explain)?;
        report_reading(&read.notes, &read.skipped);
        Ok(read.items)
    }
}
