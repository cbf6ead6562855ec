//! `treewise svm-learn` and `treewise svm-classify`, which stand in for SVM-Light-TK's programs.

mod classify;
mod learn;

use std::ffi::OsString;
use std::path::Path;

pub(crate) use classify::Classify;
pub(crate) use learn::Learn;
use treewise::example::Example;
use treewise::svm_light::{Options, read_examples};

use crate::failure::{Outcome, caution, note};

/// Through a link called `svm_learn`, `svm_classify` or `evalb`, the program is that command.
pub(crate) fn with_command_from_name(arguments: impl Iterator<Item = OsString>) -> Vec<OsString> {
    let mut arguments: Vec<OsString> = arguments.collect();
    let name = arguments
        .first()
        .and_then(|program| Some(Path::new(program).file_stem()?.to_str()?.replace('_', "-")));
    if let Some(command @ ("svm-learn" | "svm-classify" | "evalb")) = name.as_deref() {
        arguments.splice(..1, ["treewise".into(), command.into()]);
    }
    arguments
}

fn read(path: &Path, options: &Options) -> Outcome<Vec<Example>> {
    let (examples, guess) = read_examples(path)?;
    guess.into_iter().for_each(note);
    options.warnings(&examples).into_iter().for_each(caution);
    Ok(examples)
}
