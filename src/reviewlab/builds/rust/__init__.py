"""`cargo test`, and the Rust toolchain that it runs with."""
