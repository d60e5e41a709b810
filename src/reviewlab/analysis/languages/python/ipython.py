"""Turns a cell of IPython, with its magics and shell commands, into plain Python on the same lines."""

import keyword
import re
from collections.abc import Sequence

from reviewlab.core.patterns import Pattern

# What IPython, and the hosted notebooks that are built on it, define before the first cell.
PREAMBLE = "In = Out = _ = __ = ___ = display = get_ipython = spark = sc = sqlContext = dbutils = displayHTML = ..."

_RUN_PYTHON = ("time", "timeit", "capture", "prun", "debug", "memit")
_DEFINE_ANY_NAME = ("run", "load", "pylab", "store", "cython", "aimport")
_STATEMENT = Pattern(
    r"(?P<indent>[ \t]*+)(?P<target>[\w.,\[\] ]+=[ \t]*)?(?:%(?P<magic>\w+)|[!?]|(?:[\w.*]+\?\??[ \t]*(?=\n)))"
    r"(?P<rest>(?:\\\n(?!\Z)|.)*)"
)
_AUTOMAGIC = Pattern(
    r"(?:pip|conda|cd|ls|pwd|cat|mkdir|rm|mv|cp|env|who|whos|history|run|time|timeit|matplotlib|load_ext)"
    r"(?: +(?!(?:if|in|is|not|and|or)\b)(?:[\w~'\"]|[-./]\S).*)?$"
)
_TOKEN = r"""(?s)#[^\n]*|('''|\"\"\")(?:\\.|[^\\])*?(?:\1|\Z)|(['"])(?:\\.|[^\\\n])*?(?:\2|(?=\n))|\\\n|[][(){}\n]"""


def to_python(cell: Sequence[str]) -> list[str]:
    start = next((at for at, line in enumerate(cell) if line.strip() and not line.startswith("#")), 0)
    # IPython takes the first line's indentation off every line.
    margin = cell[start][: len(cell[start]) - len(cell[start].lstrip())]
    lines = [line.removeprefix(margin) for line in cell]
    if magic := re.match(r"%%(\w*)(.*)", lines[start]):
        lines[start] = _define_names(magic[1], magic[2])
        if magic[1] not in _RUN_PYTHON:
            return [line if at == start else "" for at, line in enumerate(lines)]
    elif _AUTOMAGIC.match(lines[start]):
        lines[start] = f"%{lines[start]}"
    return replace_magics("\n".join(lines) + "\n").split("\n")[:-1]


def replace_magics(text: str) -> str:
    parts, at = [], 0
    while at < len(text):
        if found := _STATEMENT.match(text, at):
            head = found["indent"] + (found["target"] or "")
            if found["magic"] in _RUN_PYTHON:
                # The statement that is timed may go on over further lines.
                options = re.match(r"[ \t]*(?:-[nrpls] ?\w+[ \t]*|-\w[ \t]*)*", found["rest"])
                start = found.start("rest") + (options.end() if options else 0)
                end = _find_statement_end(text, start)
                parts.append(head + (text[start:end] if text[start:end].strip() else "...\n"))
            else:
                end = found.end() + 1
                code = _define_names(found["magic"] or "", found["rest"]) if not head.strip() else "get_ipython()"
                parts.append(head + code + "\n" * text.count("\n", at, end))
        else:
            end = _find_statement_end(text, at)
            parts.append(text[at:end])
        at = end
    return "".join(parts)


def _find_statement_end(text: str, start: int) -> int:
    depth = 0
    for token in re.compile(_TOKEN).finditer(text, start):
        depth += (token[0] in "([{") - (token[0] in ")]}")
        if token[0] == "\n" and depth <= 0:
            return token.end()
    return len(text)


def _define_names(magic: str, arguments: str) -> str:
    """Python that defines what a magic may set: any variable it names, as in `%%capture out`."""
    if magic in _DEFINE_ANY_NAME:
        return "globals().update()"
    words = [] if magic in ("", "pip", "conda") else re.findall(r"(?a)\b[A-Za-z_]\w*", arguments)
    return "".join(f"{word} = " for word in words if not keyword.iskeyword(word)) + "get_ipython()"
