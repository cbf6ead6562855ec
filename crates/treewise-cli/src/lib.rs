//! The `treewise` command, as a function that the binary and the Python package both call.

/// Declares `Command`, an enum of subcommands, with a `run` that calls that of the chosen one.
macro_rules! commands {
    ($($(#[$attribute:meta])* $name:ident($arguments:ty),)*) => {
        #[derive(clap::Subcommand)]
        pub(crate) enum Command {
            $($(#[$attribute])* $name($arguments)),*
        }

        impl Command {
            pub(crate) fn run(self) -> crate::failure::Outcome {
                match self {
                    $(Self::$name(command) => command.run()),*
                }
            }
        }
    };
}

mod attach;
mod command_line;
mod completions;
mod draw;
mod encoder;
mod evalb;
mod examples;
mod failure;
mod grammar;
mod input;
mod kde;
mod output;
mod output_flags;
mod parser;
mod paths;
mod progress;
mod rerank;
mod settings;
#[cfg(unix)]
mod signals;
mod svm_light;
mod table;
mod text;
mod trees;
mod values;

use std::ffi::OsString;

use clap::Parser;
use failure::{Failure, Outcome};
use treewise_core::settings::MAX_THREADS;
use treewise_core::{Error, memory};

/// Machine learning on trees: tree kernels, recursive networks, grammars, parsers and surprisal
#[derive(Parser)]
#[command(name = "treewise", bin_name = "treewise", version)]
#[command(
    after_help = "`treewise COMMAND --help` describes a command. Results go to standard output and messages to \
standard error. The exit status is 0 when done, 1 for bad input or a failed run, and 2 for bad usage.

Examples:
  echo \"The horse raced past the barn fell.\" | treewise surprisal
  treewise attach compare"
)]
struct Arguments {
    /// How many threads to use; results do not depend on it [default: one for each core]
    #[arg(long, global = true, value_name = "N", display_order = 900)]
    #[arg(value_parser = values::count_in(1..=MAX_THREADS))]
    threads: Option<usize>,
    /// The memory for the whole process, such as 500MB or 8GB; a bare number is in MB [default: 90% of what
    /// the machine, a container or ulimit allows]
    #[arg(long, global = true, value_name = "SIZE", display_order = 901, value_parser = values::parse_size)]
    memory: Option<usize>,
    #[command(subcommand)]
    command: Command,
}

commands! {
    /// Count, convert and search the trees of a treebank
    #[command(subcommand, after_help = "Example:\n  treewise trees stats trees.mrg")]
    Trees(trees::Command),
    Draw(draw::Draw),
    /// Learn how the next word joins the parse so far (first-pass attachment)
    #[command(subcommand, after_help = "Example:\n  treewise attach compare")]
    Attach(Box<attach::Command>),
    /// Induce a stochastic grammar, and sample, parse and re-estimate with it
    #[command(subcommand, after_help = "Example:\n  treewise grammar induce train/ -o my.pcfg")]
    Grammar(grammar::Command),
    /// Predict trees, or strings, by kernel dependency estimation
    #[command(subcommand, after_help = "Example:\n  treewise kde train train/ -o kde.model")]
    Kde(Box<kde::Command>),
    /// Train the word-by-word parser that `parse` and `surprisal` use
    #[command(subcommand, after_help = "Example:\n  treewise parser train --train train/ -o parser.model")]
    Parser(parser::Command),
    Parse(text::parse::Parse),
    Surprisal(text::surprisal::Surprisal),
    Complexity(text::complexity::Complexity),
    /// Learn to choose among the k best parses of a sentence
    #[command(subcommand, after_help = "Example:\n  treewise rerank train --train train/ -o reranker.model")]
    Rerank(rerank::Command),
    Gram(Box<examples::gram::Gram>),
    Similar(Box<examples::similar::Similar>),
    Train(Box<examples::train::Train>),
    Predict(examples::predict::Predict),
    Explain(examples::explain::Explain),
    SvmLearn(svm_light::learn::Learn),
    SvmClassify(svm_light::classify::Classify),
    Evalb(evalb::Evalb),
    Completions(completions::Completions),
}

/// Runs a command line, whose first item is the program's name, and gives the exit status.
///
/// From then on, Ctrl-C ends the whole process, unless the caller has a handler for it.
pub fn run_command(line: impl Iterator<Item = OsString>) -> u8 {
    #[cfg(unix)]
    signals::end_tidily_on_signals();
    let line: Vec<OsString> = line.collect();
    let mut command = command_line::definition();
    let outcome = match command_line::parse(&mut command, line.clone()) {
        Ok((arguments, matches)) => paths::check_paths(&command, &matches).and_then(|()| run(arguments)),
        Err(misuse) if misuse.use_stderr() => {
            let _ = misuse.print();
            return failure::BAD_USAGE;
        }
        Err(help_or_version) => help_or_version.print().map_err(Failure::Output),
    };
    outcome.map_or_else(|failure| failure.report(&line), |()| 0)
}

fn run(arguments: Arguments) -> Outcome {
    memory::set_budget(arguments.memory);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(arguments.threads.unwrap_or(0)).build();
    let pool = pool.map_err(|cause| Error::Data(format!("cannot start the threads: {cause}")))?;
    pool.install(|| arguments.command.run())
}
