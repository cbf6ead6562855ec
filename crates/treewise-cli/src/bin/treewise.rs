//! The `treewise` binary.

use std::process::ExitCode;

fn main() -> ExitCode {
    treewise_alloc::report_to_budget();
    treewise_cli::run_command(std::env::args_os()).into()
}
