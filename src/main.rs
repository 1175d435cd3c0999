//! The `wasm-simd-opt` command.

mod cli;

fn main() -> std::process::ExitCode {
    cli::main()
}
