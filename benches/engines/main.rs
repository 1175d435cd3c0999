//! The benchmark: modules before and after optimization, on real engines. See docs/benchmark.md.

mod commands;
mod corpus;
mod engine;
mod optimizer;
mod process;
mod ratio;
mod timing;
mod tools;

use anyhow::Result;
use clap::{Parser, Subcommand};

#[derive(Parser)]
#[command(bin_name = "cargo bench --bench engines --")]
#[command(args_conflicts_with_subcommands = true)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    kernels: commands::kernels::Arguments,
}

#[derive(Subcommand)]
enum Command {
    /// Time the kernels on each engine (the default)
    Kernels(commands::kernels::Arguments),
}

fn main() -> Result<()> {
    // Cargo appends `--bench` to the user's arguments.
    let arguments = Arguments::parse_from(std::env::args().filter(|word| word != "--bench"));
    let default = Command::Kernels(arguments.kernels);
    match arguments.command.unwrap_or(default) {
        Command::Kernels(arguments) => commands::kernels::run(&arguments),
    }
}
