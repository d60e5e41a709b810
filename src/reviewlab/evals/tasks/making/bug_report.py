"""A task's text: a bug report with what was called, what was expected and what happened.

It is made from the visible tests alone, and holds nothing of a traceback but the error.
"""

import re
from collections.abc import Collection, Sequence
from posixpath import basename
from textwrap import indent
from typing import NamedTuple

from reviewlab.builds import TestOutcome, TestResult
from reviewlab.engine.prove.results import get_function_name
from reviewlab.evals.tasks.hiding import ReadFile
from reviewlab.evals.tasks.making.bugs import Bug
from reviewlab.evals.tasks.making.excerpts import Excerpt, find_excerpt, normalize

_MAX_EXAMPLES = 2
_MAX_LINES, _MAX_WIDTH = 8, 240
_FRAME = re.compile(r'^(\s+at \S|\s*File ".*", line|Traceback \(|goroutine \d|stack backtrace)', re.M)
_PLACE = re.compile(r"^\s*\S+\.\w+:\d+(:\d+)?: ?")
# Of pytest's explanation of a value, only the first step is kept: the others tell of objects, and of their modules.
_NOISE = re.compile(
    r"\s*(\?|\.\.\.Full output|Use -v|Full diff|note: run with|\+ {3,}(where|and) |\+ +(where|and) .*<|$)"
)
_ERROR = re.compile(r"(?:[\w$]+\.)*(\w*(?:Error|Exception|Warning)|panic)\b|(?:\w+\.)*([A-Z]\w+)(?=: |$)")
_NOT_RAISED = re.compile(r"DID NOT (RAISE|WARN)|not raised|nothing was thrown|Missing expected|did not throw")
_CHECKS = re.compile(r"Assert\w*|ComparisonFailure|Failed|Error|Expected")


class _Example(NamedTuple):
    """One failure. `error` is the class of an exception that was not expected, and empty for a failed check."""

    excerpt: Excerpt | None
    error: str
    message: str
    is_from_setup: bool

    @property
    def title(self) -> str:
        if _NOT_RAISED.search(self.message):
            return "An error is not reported"
        return f"Unexpected {self.error}" if self.error else "Wrong result"

    def describe(self) -> str:
        expected, actual = "the last check holds", "it fails with"
        if _NOT_RAISED.search(self.message):
            expected, actual = "the last statement reports an error", "it reports none"
        elif self.error:
            expected, actual = f"it runs with no {self.error}", "it stops with"
        if not self.excerpt:
            return f"What happens:\n\n{indent(self.message, '    ')}"
        steps = indent(self.excerpt.text, "    ")
        return f"{steps}\n\nExpected: {expected}.\n\nActual: {actual}:\n\n{indent(self.message, '    ')}"


def write_report(
    bug: Bug, failures: Sequence[tuple[TestResult, TestResult]], hidden: Collection[str], read_file: ReadFile
) -> str:
    """`failures` holds both runs of each visible test. Only what they agree on is told, so no time or address is."""
    names = {get_function_name(id_) for id_ in hidden}
    secrets = re.compile("|".join(rf"(?<!\w){re.escape(word)}(?!\w)" for word in [*names, *map(basename, bug.paths)]))
    examples = [_make_example(bug, first, second, secrets, read_file) for first, second in failures]
    examples.sort(key=lambda example: _rank(example, bug))
    best, *others = examples
    # Another example is of use if it shows another symptom, and must not say more about the place.
    more = [
        one for one in others if one.excerpt and one.title != best.title and _rank(one, bug)[:3] <= _rank(best, bug)[:3]
    ]
    parts = [best.title, *["To reproduce:"] * bool(best.excerpt), best.describe()]
    for example in more[: _MAX_EXAMPLES - 1]:
        parts += ["This goes wrong too:", example.describe()]
    return "\n\n".join(parts) + "\n"


def _rank(example: _Example, bug: Bug) -> tuple[bool, bool, bool, int]:
    """Best is a short, whole excerpt that does not call the faulty function itself."""
    excerpt = example.excerpt
    if not excerpt or example.is_from_setup:
        return True, True, True, not excerpt
    return False, bool(_find_names(bug.functions, excerpt.text)), not excerpt.is_whole, len(excerpt.text)


def _make_example(
    bug: Bug, first: TestResult, second: TestResult, secrets: re.Pattern[str], read_file: ReadFile
) -> _Example:
    excerpt = find_excerpt(second, read_file)
    # A user calls a public function by its name, but would not know of a private one.
    private = [name for name in bug.functions if re.match(r"_(?!_\w+__$)", name)]
    if excerpt and (secrets.search(excerpt.text) or _find_names(private, excerpt.text)):
        excerpt = None
    earlier, lines = _read_message(first), _read_message(second)
    found = _ERROR.match(lines[0]) if lines else None
    error = (found[1] or found[2]) if found else ""
    agreed = [line for line in lines if line in earlier and not secrets.search(line)]
    message = "\n".join(agreed[:_MAX_LINES] if agreed[:1] == lines[:1] else []) or error or "a failed check"
    for name in set(bug.functions) - _find_names(bug.functions, excerpt.text if excerpt else ""):
        message = re.sub(rf"[\w.$<>]*(?<!\w){re.escape(name)}(?=\()", "...", message) if name else message
    for module in (basename(path).removesuffix(".py") for path in bug.paths if path.endswith(".py")):
        message = re.sub(rf"\b(\w+\.)*{re.escape(module)}\.(?=[A-Z])", "", message)
    is_from_setup = second.outcome is TestOutcome.ERROR and "::" in second.id
    return _Example(excerpt, "" if _CHECKS.fullmatch(error) else error, message, is_from_setup)


def _read_message(result: TestResult) -> list[str]:
    """The error's own words. A JVM's report has the error's class only at the start of the trace."""
    text = result.output if "::" not in result.id and result.output else result.message or result.output
    text = re.sub(r"(NullPointerException): .*", r"\1", text)  # the rest quotes the faulty expression
    text = text[: frame.start()] if (frame := _FRAME.search(text)) else text
    lines = (_PLACE.sub("", line).rstrip() for line in normalize(text).split("\n") if not _NOISE.match(line))
    return [line if len(line) <= _MAX_WIDTH else f"{line[:_MAX_WIDTH]}..." for line in lines if line]


def _find_names(names: Collection[str], code: str) -> set[str]:
    return set(re.findall(r"\w+", code)).intersection(names)
