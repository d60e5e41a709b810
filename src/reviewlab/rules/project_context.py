"""The whole change and its project, as a rule's conclusion sees them."""

from collections.abc import Container
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from reviewlab.analysis.compare.change_index import ChangeIndex
from reviewlab.core.change import Change
from reviewlab.core.project import Commit, Project

if TYPE_CHECKING:
    from reviewlab.rules.ruff import Lint


@dataclass
class ProjectContext:
    """`change` holds only the files that could be read. `lint_codes` are those that the rules in force ask of ruff."""

    change: Change
    project: Project
    elsewhere: ChangeIndex
    lint_codes: tuple[str, ...]
    excluded: Container[str] = ()
    blamed: dict[str, dict[int, Commit]] = field(default_factory=dict)

    @cached_property
    def lint(self) -> list["Lint"]:
        """What ruff says of each changed Python file, before and after."""
        from reviewlab.rules.ruff import run_ruff

        return run_ruff(self.change.files, self.lint_codes)
