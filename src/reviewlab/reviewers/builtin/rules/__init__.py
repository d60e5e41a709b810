"""One module a rule, or a small group of rules that share one analysis."""
