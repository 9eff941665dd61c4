fn main() -> std::process::ExitCode {
    rflab::cli::main()
}
