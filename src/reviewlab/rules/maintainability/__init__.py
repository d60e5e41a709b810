"""Technical debt that a change adds. `function_size` holds both `function-too-deep` and `function-too-long`."""
