"""Reads the places out of JavaScript's stack traces, and out of what compilers and loaders say."""

import re
from urllib.parse import unquote

from reviewlab.builds.results import LoadError

_FILE = r"\.(?:[cm]?[jt]sx?|vue|svelte|json)"
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_FILE_URL = re.compile(r"file://(/[^\s:?)]*)(?:\?[^\s:)]*)?")
_FRAME = re.compile(rf"^ +at (?:async )?(?:[^(\n]* \()?([^\n:]+?{_FILE}):(\d+):\d+\)?(?: \{{)?$", re.M)
_FOREIGN_FRAME = re.compile(r"^ +at .*(?:node_modules/|[ (]node:|/\.reviewlab/|\(<anonymous>\)).*\n?", re.M)
# pnpm puts a package's folder and script before each line.
_TSC = re.compile(
    rf"^(?:\w*Error: (?:.* )?|\S+ \S+: )?(\S+{_FILE})(?:\((\d+),\d+\):|:(\d+):\d+ -) error (TS\d+: .*)", re.M
)
# Each gives the path, the line and the message.
_SYNTAX_ERRORS = (
    re.compile(rf"^(?P<path>[^\s:][^\n:]*{_FILE}):(?P<line>\d+)\n.*\n.*\n+(?P<message>SyntaxError: .*)", re.M),  # Node
    re.compile(rf"SyntaxError: (?P<path>[^\n:]+{_FILE}): (?P<message>.*) \((?P<line>\d+):\d+\)"),  # Babel
    re.compile(rf"^(?P<path>[^\s:][^\n:]*{_FILE}):(?P<line>\d+):\d+: ERROR: (?P<message>.*)", re.M),  # esbuild
    re.compile(rf"^ *(?P<message>\S.*)\n *[╭,][─-]\[ ?(?P<path>[^\n:]+{_FILE}):(?P<line>\d+):", re.M),  # Oxc and SWC
    re.compile(
        rf"(?m)^\w+: (?P<message>Parse failure.*)\n(?:.*\n){{0,20}}?At file: /?(?P<path>.+{_FILE}):(?P<line>\d+):"
    ),  # Vite
)
_ERROR_LINE = re.compile(r"^\w*Error\b.*", re.M)


def tidy_trace(output: str) -> str:
    """The trace without colours, URLs, or the frames of Node and of dependencies."""
    return _FOREIGN_FRAME.sub("", _FILE_URL.sub(lambda url: unquote(url[1]), _COLOUR.sub("", output))).strip()


def drop_test_output(output: str) -> str:
    """The output without what was printed while tests ran. `hooks/run.cjs` prints the marks."""
    kept, running = [], 0
    for part in re.split(r"(reviewlab: tests (?:begin|end))", output):
        running += {"reviewlab: tests begin": 1, "reviewlab: tests end": -1}.get(part, 0)
        if running <= 0:
            kept.append(part)
    return "\n".join(kept)


def read_message(trace: str) -> str:
    """The error without its frames, and without the source that Node prints above it."""
    start = error.start() if (error := _ERROR_LINE.search(trace)) and _is_preamble(trace[: error.start()]) else 0
    return re.split(r"\n +at ", trace[start:], maxsplit=1)[0].strip()


def _is_preamble(text: str) -> bool:
    return re.search(r"^ *\^+ *$", text, re.M) is not None


def find_compile_errors(output: str) -> list[LoadError]:
    errors = [LoadError(path, int(one or other), message) for path, one, other, message in _TSC.findall(output)]
    found = (error for pattern in _SYNTAX_ERRORS for error in pattern.finditer(output))
    return errors + [LoadError(error["path"], int(error["line"]), error["message"]) for error in found]


def find_places(output: str) -> list[tuple[str, int]]:
    """The files and lines in a trace, innermost first."""
    places = [(error.path, error.line) for error in find_compile_errors(output)]
    return places + [(path, int(line)) for path, line in _FRAME.findall(output)]
