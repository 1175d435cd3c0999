//! The benchmark: modules before and after optimization, on real engines. See docs/benchmark.md.

mod commands;
mod corpus;
mod costs;
mod engine;
mod hot_loops;
mod job;
mod machine_code;
mod optimizer;
mod ratio;
mod release;
mod timing;

use anyhow::Result;
use clap::{Parser, Subcommand};

#[derive(Parser)]
#[command(bin_name = "cargo benchmark")]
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
    /// Time whole jobs of real libraries on V8
    Jobs(commands::jobs::Arguments),
    /// List a job's hottest loops, and what became of them
    Loops(commands::loops::Arguments),
    /// Run the kernels on emulated arm64, and count the instructions in their loops
    Arm64(commands::arm64::Arguments),
    /// Print the machine code of kernels, before and after
    Code(commands::code::Arguments),
    /// Check the cost tables against machine code and timings
    Costs(commands::costs::Arguments),
    #[command(hide = true)]
    Precompile(commands::precompile::Arguments),
    /// Time the optimizer itself on the published modules
    Tool(commands::tool::Arguments),
    /// Draw the result of `kernels --json` as an SVG bar chart
    Chart(commands::chart::Arguments),
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let default = Command::Kernels(arguments.kernels);
    match arguments.command.unwrap_or(default) {
        Command::Kernels(arguments) => commands::kernels::run(&arguments),
        Command::Jobs(arguments) => commands::jobs::run(&arguments),
        Command::Loops(arguments) => commands::loops::run(&arguments),
        Command::Arm64(arguments) => commands::arm64::run(&arguments),
        Command::Code(arguments) => commands::code::run(&arguments),
        Command::Costs(arguments) => commands::costs::run(&arguments),
        Command::Precompile(arguments) => commands::precompile::run(&arguments),
        Command::Tool(arguments) => commands::tool::run(&arguments),
        Command::Chart(arguments) => commands::chart::run(&arguments),
    }
}
