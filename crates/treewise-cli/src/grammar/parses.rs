//! Writing a line, or a list of parses, for each sentence.

use std::io::{self, Write};

use clap::Args;
use serde::Serialize;
use treewise_core::format::{KBestLists, Sentence, Written};
use treewise_core::tree::Tree;
use treewise_core::{Fault, Place};
use treewise_grammar::{Parse, Unparsed};

use crate::failure::{Outcome, note, warn};
use crate::output_flags::{Output, write_json};

#[derive(Args)]
pub(crate) struct ParseOutput {
    /// Put the natural log of the probability, and a tab, before each tree
    #[arg(long)]
    pub(crate) scores: bool,
    /// Write the parses, their probabilities and the causes of failures as JSON
    #[arg(long)]
    pub(crate) json: bool,
    #[command(flatten)]
    pub(crate) output: Output,
}

#[derive(Serialize)]
pub(crate) struct Analysis {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) tree: Option<Tree>,
    pub(crate) log_probability: f64,
}

impl From<Parse> for Analysis {
    fn from(parse: Parse) -> Self {
        Self { tree: Some(parse.tree), log_probability: parse.log_probability }
    }
}

#[derive(Serialize)]
struct Entry {
    parses: Vec<Analysis>,
    cause: Option<String>,
}

#[derive(Default, Serialize)]
struct Figures {
    parsed: usize,
    unparsed: usize,
    /// Summed over the first analyses of the parsed sentences.
    log_probability: f64,
    by_sentence: Vec<Entry>,
}

impl ParseOutput {
    /// `written` is the output without `--json`.
    pub(crate) fn check_ending(&self, written: Written) -> Outcome {
        self.output.check_ending(if self.json { Written::JSON } else { written })
    }

    /// With `as_table`, each analysis is a row that names its sentence and rank. A sentence without
    /// a parse gets the tree of its fragments if the others get trees.
    pub(crate) fn write(
        &self,
        sentences: &[(Sentence, Place)],
        (as_table, has_trees): (bool, bool),
        analyze: impl Fn(&Sentence) -> Result<Vec<Analysis>, Unparsed> + Sync,
    ) -> Outcome {
        self.check_ending(match (as_table || (self.scores && has_trees), has_trees) {
            (true, _) => Written::TSV,
            (_, true) => Written::TREES,
            _ => Written::NUMBERS,
        })?;
        let mut figures = Figures::default();
        self.output.stream("parsing", |out, progress| {
            if as_table && !self.json {
                write!(out, "{}", KBestLists::header())?;
            }
            let consume = |number: usize, analyses: Result<Vec<Analysis>, Unparsed>| {
                let entry = figures.count(analyses, &sentences[number], has_trees);
                if self.json {
                    figures.by_sentence.push(entry);
                } else if as_table {
                    let parses = entry
                        .parses
                        .iter()
                        .filter_map(|parse| Some((parse.tree.as_ref()?, parse.log_probability)));
                    write!(out, "{}", KBestLists::rows(number + 1, parses))?;
                } else {
                    self.write_lines(&entry.parses, out)?;
                }
                Outcome::Ok(())
            };
            let job = |number: usize| analyze(&sentences[number].0);
            progress.run_in_order(sentences.len(), job, consume)?;
            if self.json {
                write_json(&figures, out)?;
            }
            Ok(())
        })?;
        if figures.unparsed > 0 {
            note(format_args!("sentences without a parse: {} of {}", figures.unparsed, sentences.len()));
        }
        Ok(())
    }

    fn write_lines(&self, analyses: &[Analysis], out: &mut dyn Write) -> io::Result<()> {
        if analyses.is_empty() {
            return writeln!(out);
        }
        analyses.iter().try_for_each(|Analysis { tree, log_probability }| match tree {
            None => writeln!(out, "{log_probability}"),
            Some(tree) if self.scores => writeln!(out, "{log_probability}\t{tree}"),
            Some(tree) => writeln!(out, "{tree}"),
        })
    }
}

impl Figures {
    fn count(
        &mut self,
        analyses: Result<Vec<Analysis>, Unparsed>,
        (sentence, place): &(Sentence, Place),
        has_trees: bool,
    ) -> Entry {
        match analyses {
            Ok(parses) => {
                self.parsed += 1;
                self.log_probability += parses.first().map_or(0.0, |first| first.log_probability);
                Entry { parses, cause: None }
            }
            // A blank line stays one.
            Err(unparsed) if sentence.words().is_empty() => {
                Entry { parses: Vec::new(), cause: Some(unparsed.cause) }
            }
            Err(unparsed) => {
                self.unparsed += 1;
                warn(&Fault::at(place.clone(), unparsed.to_string()));
                let fallback =
                    Analysis { tree: has_trees.then_some(unparsed.tree), log_probability: f64::NEG_INFINITY };
                Entry { parses: vec![fallback], cause: Some(unparsed.cause) }
            }
        }
    }
}
