//! `treewise grammar parse`

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use treewise_core::settings::MAX_PARSES;
use treewise_grammar::{Parser, RuleScores};

use super::{Analysis, ParseOutput, SentenceInput, read_grammar};
use crate::failure::{Outcome, refuse_if};
use crate::settings::with_default;
use crate::values::count_in;

/// Parse sentences with a grammar, or fold RNA
#[derive(Args)]
#[command(after_help = "Examples:
  treewise grammar parse my.pcfg sentences.txt -o parsed.mrg
  treewise grammar parse rna.pcfg sequences.fasta -o structures.dbn")]
pub(crate) struct Parse {
    /// A grammar file, such as `grammar induce` writes, or clauses in Prolog's notation
    grammar: PathBuf,
    #[command(flatten)]
    input: SentenceInput,
    /// What to find for each sentence
    #[arg(long, value_name = "KIND", value_enum, default_value_t = Decoding::Viterbi)]
    decode: Decoding,
    /// Write the N most probable parses, as a table
    #[arg(long, value_name = "N", conflicts_with = "decode", value_parser = count_in(1..=MAX_PARSES))]
    k_best: Option<usize>,
    #[arg(long, value_name = "X")]
    #[arg(help = with_default(
        "With --decode brackets: the probability above which a bracket is worth having",
        Parser::DEFAULT_THRESHOLD
    ))]
    threshold: Option<f64>,
    #[command(flatten)]
    output: ParseOutput,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Decoding {
    /// The most probable parse
    Viterbi,
    /// The tree with the most expected correct brackets; its score is the whole sentence's
    Brackets,
    /// The natural log of the sentence's probability, and no tree
    Probability,
    /// The same with the expected count of each rule; it needs --json
    Counts,
}

impl Parse {
    pub(super) fn run(self) -> Outcome {
        let is_valid =
            |value| self.decode == Decoding::Brackets && Parser::THRESHOLDS.check("threshold", value).is_ok();
        let cause = format!("--threshold is for --decode brackets, {}", Parser::THRESHOLDS);
        refuse_if(!self.threshold.is_none_or(is_valid), &cause)?;
        refuse_if(self.decode == Decoding::Counts && !self.output.json, "--decode counts needs --json")?;
        let parser = Parser::new(read_grammar(self.input.reading.files.input(&self.grammar))?);
        let sentences = self.input.read(parser.grammar())?;
        let (scores, count) = (RuleScores::default(), self.k_best.unwrap_or(1));
        let threshold = self.threshold.unwrap_or(Parser::DEFAULT_THRESHOLD);
        let layout = (self.k_best, matches!(self.decode, Decoding::Viterbi | Decoding::Brackets));
        let is_rna = sentences.iter().any(|(sentence, _)| sentence.strand().is_some());
        refuse_if(
            is_rna && self.decode == Decoding::Brackets,
            "only a derivation pairs bases, so RNA takes no --decode brackets",
        )?;
        self.output.write(&sentences, layout, |sentence| match self.decode {
            Decoding::Viterbi => {
                let analysis = |parse: treewise_grammar::Parse| {
                    let pairs = if is_rna { parser.pairs(&parse.rules) } else { Ok(Vec::new()) };
                    let pairs = pairs.map_err(|error| parser.refuse(sentence, error.to_string()))?;
                    Ok(Analysis::new(Some(parse.tree), parse.log_probability).folding(sentence, pairs))
                };
                parser.k_best(sentence, count, &scores)?.into_iter().map(analysis).collect()
            }
            Decoding::Brackets => {
                let (tree, log_probability) = parser.expected_brackets(sentence, threshold, &scores)?;
                Ok(vec![Analysis::new(Some(tree), log_probability)])
            }
            Decoding::Counts => Ok(vec![parser.expectations(sentence, &scores)?.into()]),
            Decoding::Probability => {
                Ok(vec![Analysis::new(None, parser.log_probability(sentence, &scores)?)])
            }
        })
    }
}
