//! The `carom` program.

fn main() -> std::process::ExitCode {
    carom::cli::main()
}
