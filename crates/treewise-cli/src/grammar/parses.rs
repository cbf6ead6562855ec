//! Writing a line, or a list of parses, for each sentence.

use std::io::{self, Write};

use clap::Args;
use serde::Serialize;
use treewise_core::format::{KBestLists, Sentence, Strand, Written};
use treewise_core::tree::Tree;
use treewise_core::{Fault, Place, memory, parallel};
use treewise_grammar::{Expectations, Unparsed};

use crate::failure::{Outcome, note, warn};
use crate::output_flags::Output;

/// A generous guess at what a word takes in one parse.
const BYTES_PER_WORD: usize = 100;
/// How many sentences' results may wait to be written, for each thread, and the part of the budget for them.
const AHEAD_PER_THREAD: usize = 16;
const PARTS_OF_BUDGET: usize = 32;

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
    tree: Option<Tree>,
    /// Of RNA, in dot-bracket notation.
    #[serde(skip_serializing_if = "Option::is_none")]
    structure: Option<String>,
    /// The expected uses of each rule.
    #[serde(skip_serializing_if = "Option::is_none")]
    rule_counts: Option<Vec<f64>>,
    log_probability: f64,
}

impl From<Expectations> for Analysis {
    fn from(Expectations { log_probability, rule_counts }: Expectations) -> Self {
        Self { rule_counts: Some(rule_counts), ..Self::new(None, log_probability) }
    }
}

impl Analysis {
    pub(crate) fn new(tree: Option<Tree>, log_probability: f64) -> Self {
        Self { tree, structure: None, rule_counts: None, log_probability }
    }

    /// With these base pairs, if the `sentence` is RNA.
    pub(crate) fn folding(self, sentence: &Sentence, pairs: Vec<(usize, usize)>) -> Self {
        Self { structure: sentence.strand().and_then(|strand| strand.folded(pairs).structure()), ..self }
    }
}

#[derive(Serialize)]
struct Entry {
    parses: Vec<Analysis>,
    cause: Option<String>,
}

#[derive(Default)]
struct Figures {
    parsed: usize,
    unparsed: usize,
    /// Summed over the first analyses of the parsed sentences.
    log_probability: f64,
}

impl ParseOutput {
    /// `written` is the output without `--json`.
    pub(crate) fn check_ending(&self, written: Written) -> Outcome {
        self.output.check_ending(if self.json { Written::JSON } else { written })
    }

    /// With `k_best`, each analysis is a row that names its sentence and rank. A sentence without
    /// a parse gets the tree of its fragments if the others get trees. RNA gets a record for each analysis.
    pub(crate) fn write(
        &self,
        sentences: &[(Sentence, Place)],
        (k_best, has_trees): (Option<usize>, bool),
        analyze: impl Fn(&Sentence) -> Result<Vec<Analysis>, Unparsed> + Sync,
    ) -> Outcome {
        let folds = has_trees && sentences.iter().any(|(sentence, _)| sentence.strand().is_some());
        let (mut figures, as_table) = (Figures::default(), k_best.is_some() && !folds);
        let longest = sentences.iter().map(|(sentence, _)| sentence.words().len()).max().unwrap_or(0);
        let bytes_of_list = BYTES_PER_WORD * (longest + 1) * k_best.unwrap_or(1);
        let ahead = (memory::budget() / PARTS_OF_BUDGET / bytes_of_list)
            .clamp(1, AHEAD_PER_THREAD * rayon::current_num_threads());
        self.check_ending(match (as_table || (self.scores && has_trees), has_trees) {
            _ if folds => Written::STRUCTURES,
            (true, _) => Written::TSV,
            (_, true) => Written::TREES,
            _ => Written::NUMBERS,
        })?;
        self.output.stream("parsing", |out, progress| {
            let mut heading = match (self.json, as_table) {
                (true, _) => "{\n  \"by_sentence\": [".into(),
                (false, true) => KBestLists::header(),
                (false, false) => String::new(),
            };
            let consume = |(number, analyses): (usize, Result<Vec<Analysis>, Unparsed>)| {
                let entry = figures.count(analyses, &sentences[number], has_trees)?;
                // Only now, so that a refusal of the first sentence leaves no output.
                write!(out, "{}", std::mem::take(&mut heading))?;
                if self.json {
                    write!(out, "{}\n    ", if number > 0 { "," } else { "" })?;
                    serde_json::to_writer(&mut *out, &entry).map_err(io::Error::from)?;
                } else if let Some(strand) = sentences[number].0.strand().filter(|_| folds) {
                    write_records(strand, &entry.parses, self.scores || k_best.is_some(), out)?;
                } else if as_table {
                    let parses = entry
                        .parses
                        .iter()
                        .filter_map(|parse| Some((parse.tree.as_ref()?, parse.log_probability)));
                    KBestLists::each_row(number + 1, parses)
                        .try_for_each(|row| out.write_all(row.as_bytes()))?;
                } else {
                    self.write_lines(&entry.parses, out)?;
                }
                Outcome::Ok(progress.advance(1)?)
            };
            let job = |number: usize| (number, analyze(&sentences[number].0));
            progress.plan(sentences.len());
            parallel::in_order(sentences.len(), ahead, job, consume)?;
            write!(out, "{heading}")?;
            if self.json {
                let Figures { parsed, unparsed, log_probability } = figures;
                writeln!(out, "\n  ],\n  \"parsed\": {parsed},\n  \"unparsed\": {unparsed},")?;
                writeln!(out, "  \"log_probability\": {}\n}}", serde_json::json!(log_probability))?;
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
        analyses.iter().try_for_each(|Analysis { tree, log_probability, .. }| match tree {
            None => writeln!(out, "{log_probability}"),
            Some(tree) if self.scores => writeln!(out, "{log_probability}\t{tree}"),
            Some(tree) => writeln!(out, "{tree}"),
        })
    }
}

/// A score stands after its structure, as RNAfold writes an energy.
fn write_records(
    strand: &Strand,
    analyses: &[Analysis],
    with_scores: bool,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut sequence = strand.clone();
    sequence.pairs = None;
    analyses.iter().try_for_each(|Analysis { structure, log_probability, .. }| {
        let score = if with_scores { format!(" ({log_probability})") } else { String::new() };
        writeln!(out, "{sequence}\n{}{score}", structure.as_deref().unwrap_or_default())
    })
}

impl Figures {
    fn count(
        &mut self,
        analyses: Result<Vec<Analysis>, Unparsed>,
        (sentence, place): &(Sentence, Place),
        has_trees: bool,
    ) -> Outcome<Entry> {
        Ok(match analyses {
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
                let unparsed = unparsed.unless_refused(place)?;
                self.unparsed += 1;
                warn(&Fault::at(place.clone(), unparsed.to_string()));
                let tree = Some(unparsed.tree).filter(|_| has_trees && sentence.strand().is_none());
                let mut fallback = Analysis::new(tree, f64::NEG_INFINITY);
                if has_trees {
                    fallback = fallback.folding(sentence, Vec::new());
                }
                Entry { parses: vec![fallback], cause: Some(unparsed.cause) }
            }
        })
    }
}
