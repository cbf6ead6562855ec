//! The `treewise` binary.

use std::process::ExitCode;

use treewise_alloc as _;

fn main() -> ExitCode {
    treewise_cli::run_command(std::env::args_os()).into()
}
