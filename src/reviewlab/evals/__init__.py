"""Measuring reviewers: cases, the miners that make them, and the benchmarks that use them."""
