//! EVALB's flags, which act in the order in which they are given.

use std::path::{Path, PathBuf};

use clap::{ArgAction, Args};
use treewise_core::evalb::Parameters;
use treewise_core::score::BracketRules;

use crate::failure::{Outcome, warn};
use crate::input::FixedFormat;
use crate::settings::{Flags, with_default};

#[derive(Args)]
pub(super) struct Options {
    // It must come first, since clap takes the values of each field out of the matches.
    #[command(flatten)]
    typed: Flags,
    /// A parameter file, or `collins` for the usual rules; -p, -c and -e act from left to right
    #[arg(short = 'p', value_name = "FILE")]
    file: Vec<PathBuf>,
    #[arg(short = 'c', value_name = "N")]
    #[arg(help = with_default("The greatest length of a sentence in the second summary", Parameters::default().cutoff))]
    cutoff: Vec<i64>,
    #[arg(short = 'e', value_name = "N")]
    #[arg(help = with_default(
        "Give up after more than N + 1 faulty sentences, as EVALB does",
        Parameters::default().max_errors
    ))]
    max_errors: Vec<i64>,
    /// List the missing and extra brackets on standard error
    #[arg(short = 'd', short_alias = 'D', action = ArgAction::Count)]
    debug: u8,
}

impl Options {
    pub(super) fn parameters(&self, files: &FixedFormat) -> Outcome<Parameters> {
        let mut steps = Vec::new();
        for id in ["file", "cutoff", "max_errors", "debug"] {
            steps.extend(self.typed.places(id).into_iter().zip(0..).map(|(place, nth)| (place, id, nth)));
        }
        steps.sort_unstable();
        let mut parameters = Parameters::default();
        for (_, id, nth) in steps {
            match id {
                "file" if self.file[nth] == Path::new("collins") => {
                    parameters.rules = BracketRules::collins()
                }
                "file" => parameters.apply_file(files.input(&self.file[nth]))?.iter().for_each(warn),
                "cutoff" => parameters.cutoff = self.cutoff[nth],
                "max_errors" => parameters.max_errors = self.max_errors[nth],
                _ => parameters.debug = self.debug > 0,
            }
        }
        Ok(parameters)
    }
}
