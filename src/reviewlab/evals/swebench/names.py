"""Finds the tests that an instance names. Its names are whatever a log parser cut from some runner's output."""

import ast
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property

_UNITTEST = re.compile(r"(\w+) \(([\w.]+)\)(?: [\[(].*)?")
_SUREFIRE = re.compile(r"(\w+(?:\[.*\])?)\(((?:\w+\.)+[A-Z][\w$]*)\)")
_SEPARATOR = re.compile(r"(?:\.py)?(?:::?|#| > )|[./$]")
_ARGUMENTS = re.compile(r"[\[({]")
_PATH_ARGUMENT = re.compile(r"\[/.*(/[^/]*\])\Z")


class NameIndex:
    """The ids of the tests that ran, by each name that an instance may have for them. `read` gives a file's text."""

    def __init__(self, ids: Iterable[str], read: Callable[[str], str | None]) -> None:
        self._ids, self._read = dict.fromkeys(ids), read

    def find(self, name: str) -> list[str]:
        """A name that was cut short, or that has no parameters or no class, stands for every test that it fits."""
        if name in self._ids:
            return [name]
        if found := self._by_cut_id.get(name):
            return found
        parts, arguments = _split(_put_in_order(name))
        fitting = self._by_ending.get(parts, [])
        if found := [id_ for id_ in fitting if _split(id_)[1].startswith(arguments.removeprefix("()"))]:
            return found
        return self._by_docstring.get(name.strip(), [])

    @cached_property
    def _by_cut_id(self) -> dict[str, list[str]]:
        """SWE-bench's pytest parsers stop at a space, and one keeps only the end of a parameter that is a path."""
        index = defaultdict(list)
        for id_ in self._ids:
            first = id_.partition(" ")[0]
            for name in {first, " ".join(id_.split()), _PATH_ARGUMENT.sub(r"[\1", first)}:
                index[name].append(id_)
        return index

    @cached_property
    def _by_ending(self) -> dict[tuple[str, ...], list[str]]:
        """By the last parts of folder, module, class and function, since a runner may start from any folder."""
        index = defaultdict(list)
        for id_ in self._ids:
            parts = _split(id_)[0]
            names = {parts[start:] for start in range(len(parts))}
            if "#" in id_ and "::" not in id_:  # Maven's -Dtest takes a whole class
                names |= {name[:-1] for name in names if name[1:]}
            for name in names:
                index[name].append(id_)
        return index

    @cached_property
    def _by_docstring(self) -> dict[str, list[str]]:
        """unittest prints the first line of a test's docstring where its name would be."""
        by_file, index = defaultdict(list), defaultdict(list)
        for id_ in self._ids:
            by_file[id_.partition("::")[0]].append(id_)
        for path, ids in by_file.items():
            summaries = _read_summaries(self._read(path) or "") if path.endswith(".py") else {}
            for id_ in ids:
                parts = _split(id_)[0]
                if summary := summaries.get(parts[-2:], summaries.get(parts[-1:])):
                    index[summary].append(id_)
        return index


def _put_in_order(name: str) -> str:
    """Turns unittest's `test (module.Class)` and Surefire's `test(package.Class)` around."""
    if not (found := _UNITTEST.fullmatch(name) or _SUREFIRE.fullmatch(name)):
        return name
    test, owner = found.groups()
    return f"{owner.removesuffix(f'.{test}')}.{test}"  # Python 3.11 repeats the test's name


def _split(name: str) -> tuple[tuple[str, ...], str]:
    """The parts of a name, and the parameters after them."""
    end = found.start() if (found := _ARGUMENTS.search(name)) else len(name)
    return tuple(filter(None, _SEPARATOR.split(name[:end].strip()))), name[end:]


def _read_summaries(text: str) -> dict[tuple[str, ...], str]:
    """The first line of each method's docstring: by class and name, and by name alone for a class that inherits it."""
    try:
        classes = [node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.ClassDef)]
    except (SyntaxError, ValueError, RecursionError):
        return {}
    summaries: dict[tuple[str, ...], str] = {}
    for owner in classes:
        for method in owner.body:
            if isinstance(method, ast.FunctionDef | ast.AsyncFunctionDef):
                summary = (ast.get_docstring(method) or "").partition("\n")[0].strip()
                summaries[owner.name, method.name] = summary
                summaries.setdefault((method.name,), summary)
    return summaries
