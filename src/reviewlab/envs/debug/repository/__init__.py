"""Episodes on a repository task. See docs/repository-tasks.md."""
