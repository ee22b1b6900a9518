//! The `relievo` program.

// Large meshes and maps spend a third of their loading time in page faults without it.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    relievo::cli::main()
}
