//! The sentences that a grammar reads.

use std::path::PathBuf;

use clap::Args;
use treewise_core::format::{IsTerminal, Sentence, SentenceKind, SentenceReader};
use treewise_core::{Error, Fault, Place};
use treewise_grammar::{Grammar, Terminals};

use crate::failure::{Outcome, refuse_if};
use crate::input::{Reading, explain, report_reading};
use crate::values::choice;

#[derive(Args)]
pub(crate) struct SentenceInput {
    /// Files or folders of sentences, or - for standard input
    #[arg(value_name = "PATH", default_value = "-")]
    pub(crate) paths: Vec<PathBuf>,
    /// What the files hold [default: trees for a file named as a treebank, rna for RNA, otherwise words]
    #[arg(long, value_name = "KIND", value_parser = choice::<SentenceKind>(true))]
    input: Option<SentenceKind>,
    #[command(flatten)]
    pub(crate) reading: Reading,
}

type Sentences = Outcome<Vec<(Sentence, Place)>>;

impl SentenceInput {
    pub(crate) fn has_kind(&self) -> bool {
        self.input.is_some()
    }

    pub(crate) fn read(&self, grammar: &Grammar) -> Sentences {
        self.read_for(self.input, grammar.terminals(), &grammar.has_terminal(), false)
    }

    /// Each sentence knows its brackets or its base pairs.
    pub(crate) fn read_with_structure(&self, grammar: &Grammar) -> Sentences {
        self.read_for(self.input, grammar.terminals(), &grammar.has_terminal(), true)
    }

    /// For a model of base pairs.
    pub(crate) fn read_rna(&self, grammar: &Grammar) -> Sentences {
        let is_other = self.input.is_some_and(|kind| kind != SentenceKind::Rna);
        refuse_if(is_other, "this model predicts base pairs, and reads only --input rna")?;
        self.read_for(Some(SentenceKind::Rna), Terminals::Words, &grammar.has_terminal(), false)
    }

    /// For a parser without a vocabulary.
    pub(crate) fn read_words(&self) -> Sentences {
        self.read_for(self.input, Terminals::Words, &|_| false, false)
    }

    fn read_for(
        &self,
        kind: Option<SentenceKind>,
        terminals: Terminals,
        is_terminal: IsTerminal<'_>,
        keeps_structure: bool,
    ) -> Sentences {
        refuse_if(
            kind == Some(SentenceKind::Tagged) && terminals != Terminals::Tags,
            "this grammar reads words, and would ignore the tags; one that reads tags is made with \
             --terminals tags, or has the line %terminals tags",
        )?;
        let reader =
            SentenceReader { kind, is_terminal, keeps_structure, on_malformed: self.reading.on_malformed() };
        let read = reader.read(&self.reading.files.inputs(&self.paths)).map_err(explain)?;
        report_reading(&read.notes, &read.skipped);
        let is_rna = |(sentence, _): &(Sentence, Place)| sentence.strand().is_some();
        match read.items.iter().find(|item| is_rna(item) != is_rna(&read.items[0])) {
            Some((_, place)) => {
                Err(Error::from(Fault::at(place.clone(), "sentences and RNA cannot be mixed")).into())
            }
            None => Ok(read.items),
        }
    }
}
