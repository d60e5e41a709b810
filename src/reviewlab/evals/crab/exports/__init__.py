"""What a dataset is turned into: the files of the benchmark, reviewlab's cases, and examples for fine-tuning."""
