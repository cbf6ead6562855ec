//! `treewise svm-learn` and `treewise svm-classify`, which stand in for SVM-Light-TK's programs.

pub(crate) mod classify;
pub(crate) mod learn;

use treewise_core::example::Example;
use treewise_core::format::Input;
use treewise_learn::svm_light::{Options, read_examples};

use crate::failure::{Outcome, caution};

fn read(input: Input, options: &Options, in_training: bool) -> Outcome<Vec<Example>> {
    let examples = read_examples(input)?;
    options.warnings(&examples, in_training).into_iter().for_each(caution);
    Ok(examples)
}
