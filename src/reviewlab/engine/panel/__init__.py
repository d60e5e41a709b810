"""The stages that combine several reviewers: run, ground, merge and debate. See docs/panel.md."""
