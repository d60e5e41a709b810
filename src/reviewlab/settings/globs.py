"""Path patterns, written as in .gitignore."""

from collections.abc import Sequence

from reviewlab.core.errors import ReviewlabError


class Globs:
    """A set of paths, given by patterns: `path in Globs(["docs/"])`."""

    def __init__(self, patterns: Sequence[str]) -> None:
        self._spec = None
        if patterns:
            from pathspec import GitIgnoreSpec

            try:
                self._spec = GitIgnoreSpec.from_lines(
                    [pattern.removeprefix(".") if pattern[:2] == "./" else pattern for pattern in patterns]
                )
            except ValueError as error:
                raise ReviewlabError(str(error), "Write paths as in .gitignore, with forward slashes.") from error

    def __contains__(self, path: object) -> bool:
        return self._spec is not None and self._spec.match_file(str(path))
