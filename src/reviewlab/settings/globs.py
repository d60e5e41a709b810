"""Path patterns, written as in .gitignore."""

from collections.abc import Sequence

from reviewlab.core.errors import ReviewlabError


class Globs:
    def __init__(self, patterns: Sequence[str]) -> None:
        self._spec = None
        if patterns:
            from pathspec import GitIgnoreSpec

            try:
                self._spec = GitIgnoreSpec.from_lines([x.removeprefix(".") if x[:2] == "./" else x for x in patterns])
            except ValueError as error:
                raise ReviewlabError(str(error), "Write paths as in .gitignore, with forward slashes.") from error

    def __contains__(self, path: object) -> bool:
        return self._spec is not None and self._spec.match_file(str(path))
