"""A finding, with its evidence, proof and fix. Every reviewer reports in this form."""

from hashlib import sha256
from typing import Literal

from reviewlab.core.file_change import Side
from reviewlab.core.records import frozen

Category = Literal["bug", "vulnerability", "code_smell"]
Severity = Literal["critical", "major", "minor"]

SEVERITIES: tuple[Severity, ...] = ("critical", "major", "minor")
FINGERPRINT_LENGTH = 16


def reaches(severity: Severity, threshold: Severity) -> bool:
    return SEVERITIES.index(severity) <= SEVERITIES.index(threshold)


@frozen
class Evidence:
    """Something that a finding rests on. `note` says what it shows; `path` is None for what is not code.

    Pieces of one `kind` are in order: the steps of a data `flow`, or the statements of a `debate`.
    """

    note: str
    path: str | None = None
    start_line: int | None = None
    end_line: int | None = None
    text: str = ""
    kind: Literal["flow", "debate"] | None = None


@frozen
class Proof:
    """What running a test showed: the test's name, its source where reviewlab had it written, and its output."""

    result: Literal["proven", "not_reproduced", "behaviour_changed"]
    test: str
    output: str = ""
    source: str = ""


@frozen
class Fix:
    """A suggested replacement for whole lines of the new file. Neither text has a final newline."""

    start_line: int
    end_line: int
    original: str
    replacement: str


@frozen
class Measured:
    """How many findings by `source`, a rule or a reviewer, were right in the user's benchmark."""

    source: str
    right: int
    total: int


@frozen
class Finding:
    """One problem that a reviewer found in a change.

    Lines start at 1 and ranges are inclusive. `side` is `old` for a finding about removed lines.
    `title` says what is wrong, `body` why it matters and `advice` what to do. `quote` is the code at fault.
    """

    path: str
    side: Side
    start_line: int
    end_line: int
    category: Category
    severity: Severity
    rule: str
    title: str
    body: str
    advice: str = ""
    quote: str = ""
    cwe: int | None = None
    confidence: float = 0.5
    reviewers: tuple[str, ...] = ()
    evidence: tuple[Evidence, ...] = ()
    debate: Literal["upheld", "disputed", "refuted"] | None = None
    proof: Proof | None = None
    fix: Fix | None = None
    fingerprint: str = ""
    measured: Measured | None = None


@frozen
class Withheld:
    """A finding that was held back, and why. `added_by_change` marks a dismissal that the base does not have."""

    finding: Finding
    why: str
    kind: Literal["filtered", "exempt", "ungrounded", "refuted", "dismissed"] = "filtered"
    added_by_change: bool = False


def fingerprint(*parts: str) -> str:
    """An id from content alone. White space does not count, so that reformatting keeps it."""
    content = "\0".join("".join(part.split()) for part in parts)
    return sha256(content.encode(errors="backslashreplace")).hexdigest()[:FINGERPRINT_LENGTH]
