//! Turning the words of a command line into arguments, by rules that hold for every command.

use std::any::TypeId;
use std::ffi::OsString;
use std::path::Path;

use clap::{Arg, ArgMatches, Command, CommandFactory, FromArgMatches, ValueHint};

use crate::Arguments;
use crate::paths::takes_path;
use crate::values::parse_finite;

pub(crate) fn parse(
    command: &mut Command,
    line: Vec<OsString>,
) -> Result<(Arguments, ArgMatches), clap::Error> {
    let matches = command.try_get_matches_from_mut(as_stand_in(line))?;
    Ok((Arguments::from_arg_matches(&matches)?, matches))
}

pub(crate) fn definition() -> Command {
    with_value_rules(Arguments::command())
}

fn with_value_rules(command: Command) -> Command {
    command.mut_args(with_rules_of_its_type).mut_subcommands(with_value_rules)
}

fn with_rules_of_its_type(argument: Arg) -> Arg {
    if !argument.get_action().takes_values() {
        return argument;
    }
    if takes_path(&argument) {
        // Shells offer folders under this hint too, and only under this one does bash quote names.
        return argument.value_hint(ValueHint::FilePath);
    }
    // Otherwise `--beam -1` would be reported as the unknown flag -1.
    let argument = argument.value_hint(ValueHint::Other).allow_negative_numbers(true);
    let is_real = argument.get_value_parser().type_id() == TypeId::of::<f64>();
    if is_real { argument.value_parser(parse_finite) } else { argument }
}

/// Through a link called `svm_learn`, `svm_classify` or `evalb`, the program is that command.
fn as_stand_in(mut line: Vec<OsString>) -> Vec<OsString> {
    let name = |word: &OsString| Some(Path::new(word).file_stem()?.to_str()?.replace('_', "-"));
    if let Some(command @ ("svm-learn" | "svm-classify" | "evalb")) = line.first().and_then(name).as_deref() {
        line.splice(..1, ["treewise".into(), command.into()]);
    }
    // SVM-Light's -h takes a value.
    if let [_, command, .., last] = &mut line[..]
        && command == "svm-learn"
        && last == "-h"
    {
        *last = "--help".into();
    }
    line
}
