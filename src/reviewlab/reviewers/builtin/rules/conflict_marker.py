"""Conflict markers left in a file."""

from collections.abc import Iterator

from reviewlab.core.paths import is_prose, suffix
from reviewlab.core.patterns import Pattern
from reviewlab.reviewers.builtin.edit import Edit
from reviewlab.reviewers.builtin.rule import Example, FileRule, Hit

_MARKER = Pattern(r"(<{7}|>{7})( \S.*)?")


def check(edit: Edit) -> Iterator[Hit]:
    if suffix(edit.path) in ("diff", "patch", "rej"):
        return
    old = set(edit.file.removed.values())
    markers = [(line, text) for line, text in edit.file.added.items() if _MARKER.fullmatch(text) and text not in old]
    is_open = False
    for line, text in markers:
        # A conflict is reported once, at its first marker. A bare row of arrows alone may be decoration.
        if not (is_open and text[0] == ">") and (" " in text or len(markers) > 1) and not _is_quoted(edit, line):
            yield Hit(edit.path, "new", line, line, "A merge conflict is not resolved", identity=text, quote=text)
        is_open = text[0] == "<"


def _is_quoted(edit: Edit, line: int) -> bool:
    """Documents and tests about git show markers on purpose, in a fenced block or a string."""
    if is_prose(edit.path):
        return sum(text.lstrip().startswith("```") for text in edit.file.lines("new")[: line - 1]) % 2 == 1
    return edit.is_test and edit.language is not None and not edit.new.document.is_code(line, 0)


RULES = [
    FileRule(
        name="conflict-marker",
        summary="A merge conflict's markers were left in a file.",
        reason="The file holds both sides of the conflict, so it will not parse, or will say two things at once.",
        advice="Keep the right side of the conflict and delete the marker lines.",
        severity="major",
        confidence=0.99,
        languages=(),
        reads_tests=True,
        check=check,
        bad=[Example({"app.yml": "+<<<<<<< HEAD\n port: 80\n+=======\n+port: 8080\n+>>>>>>> feature"})],
        near_misses=[
            Example({"guide.rst": "+Install\n+=======\n Run it."}),
            Example({"git.md": " A conflict looks like this:\n+```\n+<<<<<<< HEAD\n+=======\n+>>>>>>> other\n+```"}),
        ],
    )
]
