"""What a rule is: its explanation, its examples and its check, all in one place."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from textwrap import dedent
from typing import TYPE_CHECKING, Generic, TypeVar

from reviewlab.core.change import Side
from reviewlab.core.finding import Category, Evidence, Fix, Severity
from reviewlab.core.secrets import mask_secrets

if TYPE_CHECKING:
    from reviewlab.analysis.syntax.nodes import Node
    from reviewlab.rules.file_context import FileContext
    from reviewlab.rules.project_context import ProjectContext

PARSED = ("Python", "Java", "JavaScript", "TypeScript", "Go")
_MAX_SNIPPET = 70

Lead = TypeVar("Lead")


@dataclass(frozen=True)
class Hit:
    """One place where a rule fires. What is left unset comes from the rule.

    `identity` is what makes it this finding and not another, without any line number.
    `consequence` says what will go wrong here, where the rule can be more exact than its general reason.
    """

    path: str
    side: Side
    line: int
    end_line: int
    title: str
    identity: str
    quote: str = ""
    consequence: str = ""
    severity: Severity | None = None
    cwe: int | None = None
    evidence: tuple[Evidence, ...] = ()
    fix: Fix | None = None
    is_backed: bool = False  # by history


class Example:
    """A change, as each file's lines marked with ' ', '-' or '+'. `undoes` names a commit that it reverses."""

    def __init__(self, files: Mapping[str, str], undoes: str = "") -> None:
        self.files = files
        self.undoes = undoes

    def diffs(self) -> dict[str, list[str]]:
        """A text with no marks at all is a file that the change leaves alone."""
        result = {}
        for path, text in self.files.items():
            lines = dedent(text).rstrip().strip("\n").split("\n")
            marked = any(line.startswith(("+", "-")) for line in lines)
            result[path] = [line or " " if marked else f" {line}" for line in lines]
        return result


@dataclass(kw_only=True, eq=False, repr=False)
class Rule:
    """`reason` says why the fault matters. With no `languages`, the rule reads any text.

    A heuristic has the severity `minor`; a hit with concrete evidence may raise its own.
    """

    name: str
    summary: str
    reason: str
    advice: str
    bad: Sequence[Example]
    near_misses: Sequence[Example]
    category: Category = "bug"
    severity: Severity = "minor"
    confidence: float = 0.5
    cwe: int | None = None
    languages: Sequence[str] = PARSED
    reads_tests: bool = False
    needs_whole_file: bool = False
    on_by_default: bool = True
    ruff_codes: Sequence[str] = ()


@dataclass(kw_only=True, eq=False, repr=False)
class FileRule(Rule):
    """Looks at one file at a time."""

    check: Callable[["FileContext"], Iterable[Hit]]


@dataclass(kw_only=True, eq=False, repr=False)
class ProjectRule(Rule, Generic[Lead]):
    """Gathers leads file by file, perhaps in other processes, and then weighs them against the whole project."""

    conclude: Callable[[list[Lead], "ProjectContext"], Iterable[Hit]]
    gather: Callable[["FileContext"], Iterable[Lead]] = lambda _: ()


def opening(node: "Node") -> str:
    """As `code`, for a statement that may run over many lines."""
    return code(node.text.partition("\n")[0])


def code(snippet: "str | Node") -> str:
    """Code for a message: on one line, short, and in backticks. Masked first, as half a secret would not be seen."""
    flat = " ".join(mask_secrets(snippet if isinstance(snippet, str) else snippet.text).replace("`", "'").split())
    return f"`{flat if len(flat) <= _MAX_SNIPPET else flat[: _MAX_SNIPPET - 3] + '...'}`"
