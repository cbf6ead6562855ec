//! Checking the paths of a command before it does any work.
//!
//! An argument's type gives its role, so no command can forget a check: a `PathBuf` is read, and a
//! [`Destination`], an [`OutputFile`] or a [`ModelFile`] is written. The files of word vectors in a `KERNEL` are read.

use std::any::TypeId;
use std::path::{Path, PathBuf};

use clap::{Arg, ArgMatches, Command};
use treewise_core::Error;
use treewise_core::format::{check_model_writable, check_writable, is_read_through};
use treewise_learn::kernel::vector_files;

use crate::failure::{Outcome, note, refuse_if};
use crate::output::{Destination, ModelFile, OutputFile};

/// The one input that its command may replace: the model that `train` goes on from.
const REPLACEABLE: &str = "resume";

pub(crate) fn takes_path(argument: &Arg) -> bool {
    let roles = [
        TypeId::of::<PathBuf>(),
        TypeId::of::<Destination>(),
        TypeId::of::<OutputFile>(),
        TypeId::of::<ModelFile>(),
    ];
    roles.iter().any(|role| argument.get_value_parser().type_id() == *role)
}

pub(crate) fn check_paths(command: &Command, matches: &ArgMatches) -> Outcome {
    if let Some((inner, matches)) = matches.subcommand()
        && let Some(command) = command.find_subcommand(inner)
    {
        return check_paths(command, matches);
    }
    let is_kernel = |flag: &&Arg| flag.get_value_names().is_some_and(|names| names == ["KERNEL"]);
    let flags = command.get_arguments().filter(is_kernel);
    let kernels =
        flags.filter_map(|flag| matches.try_get_many::<String>(flag.get_id().as_str()).ok()?).flatten();
    let vectors: Vec<PathBuf> = kernels.flat_map(|kernel| vector_files(kernel)).map(PathBuf::from).collect();
    let inputs: Vec<&PathBuf> = values(matches).chain(&vectors).collect();
    let piped = inputs.iter().filter(|path| path.as_os_str() == "-").count();
    refuse_if(piped > 1, "only one file can come from standard input")?;
    let printed = values::<Destination>(matches).filter(|output| output.is_standard()).count();
    refuse_if(printed > 1, "only one result can go to standard output")?;

    let results = values::<Destination>(matches).filter_map(Destination::path);
    let results = results.chain(values::<OutputFile>(matches).map(OutputFile::path));
    let models = values::<ModelFile>(matches).map(|model| (model.path(), true));
    let mut targets = Vec::new();
    for (path, is_model) in results.map(|path| (path, false)).chain(models) {
        let refusal = |cause| Err(Error::file(path, format!("cannot be written: {cause}")).into());
        let is_input =
            |file: PathBuf| file.is_file() && inputs.iter().any(|input| is_read_through(input, &file));
        if path.canonicalize().is_ok_and(is_input) {
            return refusal("it is an input, and would be overwritten");
        }
        let check = if is_model { check_model_writable } else { check_writable };
        let Some(target) = check(path)? else { continue };
        if targets.contains(&target) {
            return refusal("two outputs name one file");
        }
        note_if_inside(path, &target, &inputs);
        targets.push(target);
    }
    values::<OutputFile>(matches).try_for_each(OutputFile::check_ending)
}

fn note_if_inside(path: &Path, target: &Path, inputs: &[&PathBuf]) {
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
