"""SWE-bench's formats: exporting and importing instances, and scoring predictions. See docs/swe-bench.md."""
