//! The `carom` program.

#[global_allocator]
static ALLOCATOR: carom::cli::Allocator = carom::cli::Allocator;

fn main() -> std::process::ExitCode {
    carom::cli::main()
}
