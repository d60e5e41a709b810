"""The benchmark: runs reviewers on labelled cases, and scores and compares the runs."""
