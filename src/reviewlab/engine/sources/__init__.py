"""Where a change comes from: a repository, a diff or a pull request."""
