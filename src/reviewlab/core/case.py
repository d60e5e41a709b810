"""Labelled data: review cases and debugging tasks."""

from dataclasses import dataclass, field
from typing import Any, Literal

from reviewlab.core.change import Change
from reviewlab.core.file_change import Side
from reviewlab.core.finding import Category, Severity
from reviewlab.core.project import Project
from reviewlab.core.review import Decision

Basis = Literal[
    "human", "model-labelled", "proven-regression", "reversed-fix", "injected", "injected-untested", "blame-only",
    "presumed-clean", "bug-introducing", "reversed-clean",
]  # fmt: skip


@dataclass(frozen=True)
class Edit:
    """Whole lines of a file as the change leaves it, and the `text` that replaces them, with no final newline.

    An `end_line` just above `start_line` inserts, and a `text` of None deletes.
    """

    path: str
    start_line: int
    end_line: int
    text: str | None = None


@dataclass(frozen=True)
class Label:
    """One thing that a reviewer should say. It has a place, a text or both.

    `basis` is the label's provenance, where a case's labels differ in it. The case itself has the weakest.
    `statements` are other ways to say what `text` says: by the fault's cause, its symptom or its fix. `fix` is the
    edits that make the code right, and `fix_subject` the subject of the commit that made them. `other_fixes` are as
    right as `fix`.
    """

    path: str | None = None
    side: Side = "new"
    start_line: int | None = None
    end_line: int | None = None
    category: Category | None = None
    severity: Severity | None = None
    text: str = ""
    basis: Basis | None = None
    statements: tuple[str, ...] = ()
    fix: tuple[Edit, ...] = ()
    fix_subject: str = ""
    other_fixes: tuple[tuple[Edit, ...], ...] = ()


@dataclass(frozen=True)
class FileTexts:
    """A file's text before and after a change, with None for an absent side."""

    before: str | None = None
    after: str | None = None


@dataclass(frozen=True)
class Case:
    """A change with labels that say what is wrong with it.

    `context` holds unchanged files. `twin` is the id of the case that differs from this one by the bug alone.
    `commit` has the tree that `files` are laid over, and `date` is the change's, as YYYY-MM-DD. `killing_tests` fail
    on this change and pass once it is fixed. A `split` that differs from `generated_split` is a user's own choice.
    """

    id: str
    files: dict[str, FileTexts]
    repo: str | None = None
    language: str | None = None
    title: str = ""
    description: str = ""
    context: dict[str, str] = field(default_factory=dict)
    issue_title: str = ""
    issue_body: str = ""
    difficulty: str | None = None
    pass_threshold: float | None = None
    decision: Decision | None = None
    basis: Basis | None = None
    twin: str | None = None
    split: str | None = None
    labels: tuple[Label, ...] = ()
    commit: str | None = None
    date: str | None = None
    killing_tests: tuple[str, ...] = ()
    generated_split: str | None = None

    def for_reviewers(self) -> tuple[Change, Project]:
        """All that a reviewer may see. The id, labels, decision, basis and twin are not in it."""
        texts = {path: (file.before, file.after) for path, file in self.files.items()}
        change = Change.from_texts(texts, self.title, self.description)
        unchanged = {path: new for path, (old, new) in texts.items() if old == new and new is not None}
        return change, Project.of(change, self.context | unchanged)


@dataclass(frozen=True)
class TaskTest:
    """One test of a debugging task: a call's arguments and what it must return, as JSON values.

    With `raises`, which is the name of a class, the call must raise that exception or a subclass instead.
    """

    args: list[Any]
    expected: Any = None
    raises: str | None = None


@dataclass(frozen=True)
class DebugTask:
    """A buggy function, its solution, and the tests that tell them apart."""

    id: str
    entry_point: str
    buggy_code: str
    solution: str
    tests: tuple[TaskTest, ...]
    description: str = ""
    split: str | None = None
    bug_kind: str | None = None


@dataclass(frozen=True)
class RepositoryTask:
    """A repository with a bug, judged by its own tests. Patches are git diffs.

    An agent gets the tree of `commit` with `bug_patch` applied, and `solution` repairs that tree. `test_patch` is
    applied only to grade. Tests of `fail_to_pass` must turn green, and those of `pass_to_pass` stay green.
    `hidden_tests` are those of `fail_to_pass` that an agent can neither read nor run. `clone` is where the repository
    was when the task was made. Tests of `also_required` must pass too, but may or may not pass with the bug.
    `environment` is the Python environment that ran the tests then, relative to the clone if it is inside.
    """

    id: str
    repo: str
    commit: str
    test_command: str
    solution: str
    fail_to_pass: tuple[str, ...]
    pass_to_pass: tuple[str, ...] = ()
    hidden_tests: tuple[str, ...] = ()
    bug_patch: str = ""
    test_patch: str = ""
    description: str = ""
    clone: str | None = None
    split: str | None = None
    bug_kind: str | None = None
    also_required: tuple[str, ...] = ()
    environment: str | None = None

    @property
    def visible_tests(self) -> tuple[str, ...]:
        """The failing tests that an agent is told of."""
        hidden = set(self.hidden_tests)
        return tuple(test for test in self.fail_to_pass if test not in hidden)

    @property
    def required_tests(self) -> tuple[str, ...]:
        return (*self.fail_to_pass, *self.pass_to_pass, *self.also_required)


Task = DebugTask | RepositoryTask
