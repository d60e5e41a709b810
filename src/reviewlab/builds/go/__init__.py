"""`go test`, and the Go toolchain that it runs with."""
