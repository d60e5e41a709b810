"""The part of a test that leads up to its failure, as steps that a user could take. It goes by indentation alone."""

import re
from dataclasses import replace
from typing import NamedTuple

from reviewlab.builds import TestResult
from reviewlab.core.text import find_words, split_lines
from reviewlab.engine.prove.outlines import find_test
from reviewlab.engine.prove.results import parse_traceback
from reviewlab.evals.tasks.hiding import ReadFile, locate_test

_MAX_LINES, _MAX_WIDTH = 16, 240
_HEADER = re.compile(
    r".*?^(?![ \t]*[@#])[^\n]*?\b(def|void|func|fn|it|test|specify)\b.*?[:{][ \t]*((#|//)[^\n]*)?\n", re.M | re.S
)
# The cases in a decorator may be hidden, and hold any word.
_PYTHON_HEADER = re.compile(r".*?^[ \t]*(async )?def .*?:[ \t]*(#[^\n]*)?\n", re.M | re.S)
_DOCSTRING = re.compile(r"""(?s)\A\s*r?(\"\"\"|''').*?\1""")
_COMMENT = re.compile(r"\s*(# |#$|//|/\*|\* |\*/?$)")
_CONTINUES = re.compile(r"""[\s)\]}"']|(else|elif|except|finally)\b""")
_BLOCK = re.compile(r"(async )?(with|for) .*:(\s*#.*)?")
_GAP = "..."
_ARGUMENT = re.compile(r"(?:^|, )(\w+) = ", re.M)

_Lines = list[tuple[int, str]]  # with their numbers


class Excerpt(NamedTuple):
    """It `is_whole` if nothing before the failure is left out, and no argument is an object made elsewhere."""

    text: str
    is_whole: bool


def find_excerpt(result: TestResult, read_file: ReadFile) -> Excerpt | None:
    if not (place := locate_test(result.id, read_file) or _locate_inherited(result, read_file)):
        return None
    path, span = place
    source = "\n".join(split_lines(read_file(path) or "")[span.start - 1 : span.stop - 1])
    if not (header := (_PYTHON_HEADER if path.endswith(".py") else _HEADER).match(source)):
        return None
    body = _DOCSTRING.sub(lambda found: "\n" * found[0].count("\n"), source[header.end() :]).split("\n")
    numbered = enumerate(body if path.endswith(".py") else body[:-1], span.start + header[0].count("\n"))
    lines = [(at, line) for at, line in numbered if line.strip() and not _COMMENT.match(line)]
    inside = [frame.line for frame in parse_traceback(result.output) if frame.is_in(path) and frame.line in span]
    kept = _take_steps(lines, inside[-1] if inside else span.stop, _MAX_LINES)
    if not kept or max(map(len, kept)) > _MAX_WIDTH:
        return None
    code = "\n".join(kept)
    arguments = _list_arguments(result, header[0], code)
    is_cut = _GAP in map(str.strip, kept)
    is_whole = bool(inside) and not is_cut and not any(" = <" in argument for argument in arguments)
    return Excerpt("\n".join([*arguments, code]), is_whole)


def normalize(text: str) -> str:
    """Takes out addresses, the modules of objects, and temporary folders, which are named after their tests."""
    text = re.sub(r"(?<=<)(\w+\.)+(?=\w+ object)", "", text)
    text = re.sub(r" at 0x[0-9a-fA-F]*(\.\.\.[0-9a-fA-F]*)?|(?<=\w)@[0-9a-f]{6,8}\b", "", text)
    return re.sub(r"[\w/.-]*/pytest-of-\w+/pytest-\d+/[\w.-]+|(?<![\w/])/tmp/(tmp|junit)[\w-]+", "/tmp/dir", text)


def _locate_inherited(result: TestResult, read_file: ReadFile) -> tuple[str, range] | None:
    """The test in a base class, by its frame. A JVM's frame has the path from its folder of sources."""
    sources = re.match(r".*\bsrc/\w+/java/", result.file or "")
    for frame in reversed(parse_traceback(result.output)):
        path = f"{sources[0] if sources else ''}{frame.path}"
        if frame.line in (span := find_test(replace(result, file=path), read_file(path))):
            return path, span
    return None


def _take_steps(lines: _Lines, failing: int, room: int) -> list[str]:
    """As many whole statements as there is room for, up to the one at the line `failing`, which may be in a block."""
    steps = [statement for statement in _split_statements(lines) if statement[0][0] <= failing]
    kept: list[str] = []
    if steps and _BLOCK.fullmatch(steps[-1][0][1]) and steps[-1][0][0] < failing <= steps[-1][-1][0]:
        (_, header), *body = steps.pop()
        if not (inner := _take_steps(body, failing, room - 1)):
            return []
        kept = [header, *(f"    {line}" for line in inner)]
    while steps and len(kept) + len(steps[-1]) <= room:
        kept[:0] = (line for _, line in steps.pop())
    return [_GAP, *kept] if steps and kept else kept


def _split_statements(lines: _Lines) -> list[_Lines]:
    """The lines of each statement at the top of a body, without the body's margin."""
    statements: list[_Lines] = []
    margin = lines[0][1][: -len(lines[0][1].lstrip())] if lines else ""
    is_in_string = False
    for number, line in lines:
        if not statements or not (is_in_string or _CONTINUES.match(line.removeprefix(margin))):
            statements.append([])
        statements[-1].append((number, line.removeprefix(margin).rstrip()))
        is_in_string ^= (line.count('"""') + line.count("'''")) % 2 == 1
    return statements


def _list_arguments(result: TestResult, header: str, code: str) -> list[str]:
    """The values of the test's parameters that the code uses. pytest puts them above the test's source."""
    listing = result.output.partition("\n\n")[0]
    words = _ARGUMENT.split(listing)[1:] if _ARGUMENT.match(listing) else []
    used = find_words(header) & find_words(code) - {"self"}
    values = {name: normalize(value.strip()) for name, value in zip(words[::2], words[1::2], strict=True)}
    return [f"{name} = {value[:_MAX_WIDTH]}" for name, value in values.items() if name in used and "\n" not in value]
