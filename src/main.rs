//! The `tieout` command.

mod commands;
mod eval;
mod show;
mod terminal;
#[cfg(feature = "temporal")]
mod worker;

use std::process::ExitCode;

use clap::{FromArgMatches, Parser};

use terminal::Terminal;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// A month-end close engine: code computes, models explain, a person approves.
#[derive(Parser)]
#[command(
    version,
    after_help = "To see it work: tieout demo\nFor a command's options and examples: tieout COMMAND --help"
)]
struct Arguments {
    /// Print one JSON document on standard output, and nothing else
    #[arg(long, global = true, display_order = 100)]
    json: bool,
    /// Keep companies in this database, postgres://USER@HOST/NAME, and not in their folders
    #[arg(long, global = true, display_order = 100, value_name = "URL", env = "TIEOUT_STORE", hide_env_values = true)]
    store: Option<String>,
    #[command(subcommand)]
    command: commands::Command,
}

fn main() -> ExitCode {
    let matches = commands::help::command().get_matches();
    let Arguments { json, command, .. } = Arguments::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let terminal = Terminal::new(json);
    match command.run(&terminal) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            terminal.refuse(&error);
            ExitCode::FAILURE
        }
    }
}
