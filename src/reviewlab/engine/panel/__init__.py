"""Several reviewers as one: hearing them, grounding what models claim, merging, and debate. See docs/panel.md."""
