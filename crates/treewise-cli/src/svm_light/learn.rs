//! `treewise svm-learn`

use std::path::PathBuf;

use clap::{Arg, ArgAction, Args};
use serde_json::json;
use treewise_core::example::Example;
use treewise_core::format::Format;
use treewise_learn::svm_light::{Options, label_of};

use crate::failure::{Outcome, caution};
use crate::input::FixedFormat;
use crate::output::ModelFile;
use crate::output_flags::Json;
use crate::progress::watch;
use crate::settings::Flags;

const FLAGS: &str = "\
Flags of SVM-Light-TK, each with a value:
  -t  0 linear, 1 polynomial, 2 RBF, 3 sigmoid: on the first vector alone [0]
      5 trees and vectors; 11 the first two trees, as a preference pair
  -F  the tree kernel: 0 st, 1 sst, 2 sst-leaves, 3 pt [1]; -D is version 1.2's name
  -L  lambda [0.4]; -M mu [0.4]
  -C  T trees, V vectors, + for T*trees + vectors, * for their product [T]; -T that factor [1]
  -N  normalise 0 nothing, 1 trees, 2 vectors, 3 both [3]
  -W  lists of trees: S by position, A all pairs, R a preference pair [S]; -V the same for vectors
  -S  the vector kernel under -t 5, numbered as under -t [1]; its -d [3], -s [1], -r [1] and -g [1]
  -z  c classify, r regress, p rank by qid [c]; -w the width of the tube in regression [0.1]
  -c  C [from the examples]; -j its factor for positive examples [1]
  -b  1 with a bias, 0 without [1]; -e the tolerance [0.001]
  -m  more memory than 2 GB, in MB; -v 0 prints nothing; -q, -n, -h and -f change nothing
Any other flag is refused.

Example:
  treewise svm-learn -t 5 -F 3 -c 10 train.dat model";

/// Train an SVM with the flags and files of SVM-Light-TK's svm_learn
#[derive(Args)]
#[command(disable_help_flag = true, after_help = FLAGS, override_usage = "treewise svm-learn [FLAGS] <DATA> [MODEL]")]
#[command(args(letter_flags()))]
pub(crate) struct Learn {
    #[command(flatten)]
    typed: Flags,
    /// The training examples
    data: PathBuf,
    /// Where to save the model
    #[arg(default_value = "svm_model")]
    model: ModelFile,
    #[command(flatten)]
    files: FixedFormat,
    #[command(flatten)]
    json: Json,
    /// Print help
    #[arg(short = '?', long, action = ArgAction::Help)]
    help: Option<bool>,
}

/// Every letter is a flag with a value; the library says which it supports.
fn letters() -> impl Iterator<Item = (char, &'static str)> {
    const ALL: &str = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    ALL.char_indices().map(|(at, letter)| (letter, &ALL[at..=at]))
}

fn letter_flags() -> impl Iterator<Item = Arg> {
    letters().map(|(letter, id)| {
        Arg::new(id).short(letter).allow_hyphen_values(true).overrides_with(id).hide(true)
    })
}

impl Learn {
    pub(crate) fn run(self) -> Outcome {
        self.files.check(Format::SvmLight)?;
        let mut options = Options::default();
        let given: Vec<(char, String)> =
            letters().filter_map(|(letter, id)| Some((letter, self.typed.values(id).pop()?))).collect();
        given.iter().try_for_each(|(flag, value)| options.set(*flag, value))?;
        let examples = super::read(self.files.input(&self.data), &options, true)?;
        let classifies = given.iter().all(|(flag, value)| *flag != 'z' || value == "c");
        let is_odd =
            |example: &&Example| label_of(example).is_ok_and(|label| label != 0.0 && label.abs() != 1.0);
        if let Some(example) = examples.iter().find(is_odd).filter(|_| classifies) {
            caution(format_args!(
                "{}: only the sign of a label counts; -z r regresses, and `treewise train` learns several classes",
                example.place
            ));
        }
        let (model, c) = watch("training", |progress| options.fit(&examples, progress))?;
        model.save(self.model.path())?;
        let (examples, support) = (examples.len(), model.support_size());
        self.json.print(&json!({ "examples": examples, "c": c, "support": support }), |out| {
            if given.contains(&('v', "0".into())) {
                return Ok(());
            }
            writeln!(out, "Number of examples: {examples}\nC={c:.4}\nNumber of SV: {support}")
        })
    }
}
