//! Flags for reading a grammar off trees, and for reading sentences.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use treewise::format::{Sentence, Sentences};
use treewise::grammar::{Cleaning, Induction, Terminals};
use treewise::tree::Tree;
use treewise::{Fault, Place};

use crate::failure::{Failure, Outcome, caution, note, refuse_if};
use crate::input::{Reading, report_skipped};
use crate::values::named;

#[derive(Args)]
#[command(next_help_heading = "The grammar")]
pub(crate) struct InductionFlags {
    /// Let a phrase's rules depend on its parent's label
    #[arg(long)]
    parent_annotation: bool,
    /// Do not
    #[arg(long, conflicts_with = "parent_annotation")]
    no_parent_annotation: bool,
    /// Keep each rule whole, without markovisation
    #[arg(long, conflicts_with = "horizontal_markov")]
    whole_rules: bool,
    /// Let each child depend on only N of its neighbours
    #[arg(long, value_name = "N")]
    horizontal_markov: Option<usize>,
    /// End the grammar at the words, or at their tags, which the sentences must then have
    #[arg(long, value_parser = named::<Terminals>(&["words", "tags"]))]
    terminals: Option<Terminals>,
    /// Count words that occur at most N times as a class of their spelling, which serves for unknown
    /// words; 0 keeps every word [default: 1]
    #[arg(long, value_name = "N")]
    rare: Option<usize>,
    /// Clean the trees and put them under TOP; do so but keep an NP that is all of an NP; or take them
    /// as written [default: full]
    #[arg(long, value_parser = named::<Cleaning>(&["full", "keep-repeats", "none"]))]
    cleaning: Option<Cleaning>,
}

impl InductionFlags {
    pub(crate) fn apply(&self, induction: &mut Induction) -> Outcome {
        induction.parent_annotation =
            (induction.parent_annotation || self.parent_annotation) && !self.no_parent_annotation;
        induction.horizontal_markov =
            self.horizontal_markov.or(induction.horizontal_markov).filter(|_| !self.whole_rules);
        induction.terminals = self.terminals.unwrap_or(induction.terminals);
        induction.rare = self.rare.unwrap_or(induction.rare);
        induction.cleaning = self.cleaning.unwrap_or(induction.cleaning);
        refuse_if(
            self.rare.is_some() && induction.terminals == Terminals::Tags,
            "--rare is for a grammar of words",
        )
    }
}

impl Reading {
    pub(crate) fn prepared_trees(&self, paths: &[PathBuf], induction: &Induction) -> Outcome<Vec<Tree>> {
        let treebank = self.treebank(paths)?;
        let (trees, skipped) =
            induction.prepare(&treebank, self.on_malformed()).map_err(|error| self.explain(error))?;
        report_skipped(&skipped);
        match treebank.trees.len() - trees.len() - skipped.len() {
            0 => {}
            wordless => note(format_args!("trees left out because they hold no words: {wordless}")),
        }
        Ok(trees)
    }
}

#[derive(Args)]
pub(crate) struct SentenceInput {
    /// Files or folders of sentences, or - for standard input
    #[arg(value_name = "PATH", default_value = "-")]
    pub(crate) paths: Vec<PathBuf>,
    /// What the files hold [default: words]
    #[arg(long, value_enum)]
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
        if self.input == Some(Kind::Trees) {
            let sentence = |tree: &Tree| {
                tree.cleaned().map_or_else(|| Sentence::new([""; 0]), |own| Sentence::of_tree(&own))
            };
            let treebank = reading.treebank(&self.paths)?;
            let mut sentences: Vec<_> =
                treebank.trees.into_iter().map(|own| (sentence(&own.tree), own.place)).collect();
            // A skipped tree keeps its line, as a blank one.
            for Fault { place, .. } in treebank.skipped {
                let in_file = |other: &Place| other.source == place.source;
                let later = |(_, other): &(_, Place)| {
                    in_file(other) && (other.line, other.column) > (place.line, place.column)
                };
                let last = sentences.iter().rposition(|(_, other)| in_file(other)).map(|last| last + 1);
                let position = sentences.iter().position(later).or(last).unwrap_or(sentences.len());
                sentences.insert(position, (Sentence::new([""; 0]), place));
            }
            return Ok(sentences);
        }
        if is_tagged && terminals != Terminals::Tags {
            return Err(Failure::Usage(
                "this grammar reads words, and would ignore the tags; one that reads tags is made with \
                 --terminals tags, or has the line %terminals tags"
                    .into(),
            ));
        }
        let read = Sentences::read(&self.paths, is_tagged, reading.on_malformed())
            .map_err(|error| reading.explain(error))?;
        read.notes.iter().for_each(note);
        report_skipped(&read.skipped);
        let first =
            read.sentences.iter().map(|(sentence, _)| sentence.words()).find(|words| !words.is_empty());
        match first.filter(|_| self.input.is_none()) {
            Some([first, _, ..]) if first.as_str().starts_with('(') && first.as_str().len() > 1 => {
                caution("the input looks like trees, which need --input trees");
            }
            Some(words) if words.iter().all(|word| word.as_str().contains('/')) => {
                caution("the input looks like word/TAG, which needs --input tagged and a grammar of tags");
            }
            _ => {}
        }
        Ok(read.sentences)
    }
}
