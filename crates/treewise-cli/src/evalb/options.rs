//! EVALB's flags, which act in the order in which they are given.

use std::path::PathBuf;

use clap::{ArgAction, ArgMatches, Args, Command, FromArgMatches};
use treewise_core::evalb::Parameters;
use treewise_core::score::BracketRules;

use crate::failure::{Outcome, warn};
use crate::input::FileFlags;
use crate::settings::with_default;

#[derive(Args)]
struct Flags {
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

enum Step {
    File(PathBuf),
    Cutoff(i64),
    MaxErrors(i64),
    Debug,
}

/// The flags in order, which clap's derived parser does not keep.
pub(super) struct Options(Vec<Step>);

impl Options {
    pub(super) fn parameters(&self, files: &FileFlags) -> Outcome<Parameters> {
        let mut parameters = Parameters::default();
        for step in &self.0 {
            match step {
                Step::File(name) if name.as_os_str() == "collins" => {
                    parameters.rules = BracketRules::collins()
                }
                Step::File(path) => parameters.apply_file(files.input(path))?.iter().for_each(warn),
                Step::Cutoff(length) => parameters.cutoff = *length,
                Step::MaxErrors(count) => parameters.max_errors = *count,
                Step::Debug => parameters.debug = true,
            }
        }
        Ok(parameters)
    }
}

impl FromArgMatches for Options {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let flags = Flags::from_arg_matches(matches)?;
        let places = |name| matches.indices_of(name).into_iter().flatten();
        let mut steps: Vec<(usize, Step)> = Vec::new();
        steps.extend(places("file").zip(flags.file.into_iter().map(Step::File)));
        steps.extend(places("cutoff").zip(flags.cutoff.into_iter().map(Step::Cutoff)));
        steps.extend(places("max_errors").zip(flags.max_errors.into_iter().map(Step::MaxErrors)));
        steps.extend(places("debug").zip((flags.debug > 0).then_some(Step::Debug)));
        steps.sort_by_key(|&(place, _)| place);
        Ok(Self(steps.into_iter().map(|(_, step)| step).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        self.0.extend(Self::from_arg_matches(matches)?.0);
        Ok(())
    }
}

impl Args for Options {
    fn augment_args(command: Command) -> Command {
        Flags::augment_args(command)
    }

    fn augment_args_for_update(command: Command) -> Command {
        Flags::augment_args_for_update(command)
    }
}
