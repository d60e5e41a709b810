"""What unittest and Django's runner report through `hooks/reviewlab_unittest.py`, and the commands that start them."""

import re
from collections.abc import Collection, Iterator, Sequence
from posixpath import basename
from typing import NamedTuple

from reviewlab.builds.reports import ReportSet, parse_json_line
from reviewlab.builds.results import LoadError, TestOutcome, TestResult

_COMMAND = re.compile(
    r"(\S*(python|pypy)\S* (-[WX] \S+ |-\S+ )*)?(-m unittest|(-m django|\S*(manage\.py|django-admin)) test)( |$)"
)
_FRAME = re.compile(r'^  File "(.+)", line (\d{1,9})(?:, in (.*))?\n(?:    (.*)\n)?(?:(?:    |  \[Prev).*\n)*', re.M)
_TRACEBACK = "Traceback (most recent call last):\n"


class _Frame(NamedTuple):
    path: str
    line: str
    function: str
    source: str


def starts_unittest(argv: Sequence[str]) -> bool:
    return _COMMAND.match(" ".join(argv)) is not None


def suggest_django(files: Collection[str]) -> str | None:
    """Django's own command, unless the project is set up for pytest."""
    scripts = [path for path in files if basename(path) == "manage.py"]
    if not scripts or any(basename(path) in ("conftest.py", "pytest.ini") for path in files):
        return None
    folder = min(scripts, key=len).removesuffix("manage.py")
    return f"{f'cd {folder[:-1]} && ' if folder else ''}python3 manage.py test"


def read_unittest(report: str, root: str, files: Collection[str], reports: ReportSet) -> None:
    running = None
    for event in filter(None, map(parse_json_line, report.split("\n"))):
        id_, outcome, text = (str(event.get(key, "")) for key in ("id", "outcome", "text"))
        running = id_ if outcome == "started" else None
        if outcome in list(TestOutcome):
            reports.add(_make_result(id_, TestOutcome(outcome), text.replace(root, ""), files))
    if running:
        reports.add(_make_result(running, TestOutcome.FAILED, "The test ended the process.", files))
        reports.crashed.add(running)
    reports.reports_read += 1


def find_startup_error(output: str, files: Collection[str]) -> Iterator[LoadError]:
    """Where the project's code failed to import before any test ran, as Django's models and URLs can."""
    frames, error = _split_traceback(f"{output}\n") if _TRACEBACK in output else ([], "")
    inside = [frame for frame in frames if frame.path in files]
    is_from_runner = any("/django/" in frame.path or "/unittest/" in frame.path for frame in frames)
    # The outermost frame is the script itself.
    if is_from_runner and any(frame.function in ("<module>", "") and frame is not frames[0] for frame in inside):
        yield LoadError(inside[-1].path, int(inside[-1].line), error.partition("\n")[0])


def _make_result(id_: str, outcome: TestOutcome, text: str, files: Collection[str]) -> TestResult:
    """The traceback is cut down to the project's frames and the last, in the short form that pytest gives."""
    file = path if (path := id_.partition("::")[0]) in files else None
    frames, error = _split_traceback(text)
    if outcome is not TestOutcome.FAILED or not frames:
        return TestResult(id_, file, outcome, error)
    is_assertion = error.startswith("AssertionError")
    kept = [frame for frame in frames if frame.path in files or (frame is frames[-1] and not is_assertion)]
    lines = [f"{frame.path}:{frame.line}: in {frame.function or '<module>'}\n>   {frame.source}" for frame in kept]
    lines += (f"E   {line}" for line in error.split("\n")[:10])
    return TestResult(id_, file, outcome if id_.count("::") > 1 else TestOutcome.ERROR, error, "\n".join(lines))


def _split_traceback(text: str) -> tuple[list[_Frame], str]:
    """The frames and the error of the last traceback."""
    last = text.rpartition(_TRACEBACK)[2]
    matches = list(_FRAME.finditer(last))
    return [_Frame(*match.groups("")) for match in matches], last[matches[-1].end() if matches else 0 :].strip()
