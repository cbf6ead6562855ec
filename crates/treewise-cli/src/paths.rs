//! Checking the paths of a command before it does any work.
//!
//! An argument's type gives its role, so no command can forget a check: a `PathBuf` is read, and a
//! [`Destination`] or an [`OutputFile`] is written.

use std::any::TypeId;
use std::path::{Path, PathBuf};

use clap::{Arg, ArgMatches};
use treewise_core::Error;
use treewise_core::format::{check_writable, is_read_through};

use crate::failure::{Outcome, caution, note, refuse_if};
use crate::output::{Destination, OutputFile};

/// The one input that its command may replace: the model that `train` goes on from.
const REPLACEABLE: &str = "resume";

/// Formats that users may hope for, and that no command writes.
const FOREIGN_ENDINGS: [&str; 9] = ["xlsx", "xls", "ods", "parquet", "rds", "zip", "bz2", "xz", "pdf"];

pub(crate) fn takes_path(argument: &Arg) -> bool {
    let roles = [TypeId::of::<PathBuf>(), TypeId::of::<Destination>(), TypeId::of::<OutputFile>()];
    roles.iter().any(|role| argument.get_value_parser().type_id() == *role)
}

pub(crate) fn check_paths(mut matches: &ArgMatches) -> Outcome {
    while let Some((_, inner)) = matches.subcommand() {
        matches = inner;
    }
    let inputs: Vec<&PathBuf> = values(matches).collect();
    let piped = inputs.iter().filter(|path| path.as_os_str() == "-").count();
    refuse_if(piped > 1, "only one file can come from standard input")?;
    let printed = values::<Destination>(matches).filter(|output| output.is_standard()).count();
    refuse_if(printed > 1, "only one result can go to standard output")?;

    let files = values::<OutputFile>(matches).map(OutputFile::path);
    let mut targets = Vec::new();
    for path in values::<Destination>(matches).filter_map(Destination::path).chain(files) {
        let Some(target) = check_writable(path)? else { continue };
        let cause = if targets.contains(&target) {
            "two outputs name one file"
        } else if target.exists() && inputs.iter().any(|input| is_read_through(input, &target)) {
            "it is an input, and would be overwritten"
        } else {
            warn_of_misuse(path, &target, &inputs);
            targets.push(target);
            continue;
        };
        return Err(Error::file(path, format!("cannot be written: {cause}")).into());
    }
    Ok(())
}

fn warn_of_misuse(path: &Path, target: &Path, inputs: &[&PathBuf]) {
    let ending = path.extension().unwrap_or_default();
    if let Some(ending) = FOREIGN_ENDINGS.iter().find(|foreign| ending.eq_ignore_ascii_case(foreign)) {
        caution(format_args!("{}: despite its name, this will be no .{ending} file", path.display()));
    }
    let holds = |input: &&&PathBuf| {
        input.is_dir() && input.canonicalize().is_ok_and(|folder| target.starts_with(folder))
    };
    if let Some(folder) = inputs.iter().find(holds).map(|folder| folder.display()) {
        note(format_args!("{} is inside {folder}, where a later run may read it as input", path.display()));
    }
}

fn values<T: Clone + Send + Sync + 'static>(matches: &ArgMatches) -> impl Iterator<Item = &T> {
    let ids = matches.ids().filter(|id| *id != REPLACEABLE);
    ids.filter_map(|id| matches.try_get_many::<T>(id.as_str()).ok()?).flatten()
}
