"""Reads the coverage profiles of `go test -coverprofile`."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping

from reviewlab.builds.results import FileCoverage
from reviewlab.sandbox.untrusted import UntrustedFolder

_BLOCK = re.compile(r"^(.+):(\d{1,9})\.\d+,(\d{1,9})\.\d+ [1-9]\d* (\d+)$", re.M)
_NO_CODE = re.compile(r"[\s{}(),]*(//.*)?|\s*} else {\s*")


def read_profiles(texts: Iterable[str], paths: Mapping[str, str], project: UntrustedFolder) -> dict[str, FileCoverage]:
    """`paths` gives the project's path for each name that a profile uses. A line that ran in part counts as run."""
    blocks: dict[str, set[tuple[int, int, bool]]] = defaultdict(set)
    for text in texts:
        for name, first, last, count in _BLOCK.findall(text):
            if name in paths:
                blocks[paths[name]].add((int(first), int(last), count != "0"))
    coverage = {}
    for path, spans in blocks.items():
        lines = project.read_text(path).split("\n")
        ran: set[int] = set()
        known: set[int] = set()
        for first, last, has_run in spans:
            numbers = range(max(first, 1), min(last, len(lines)) + 1)
            code = [number for number in numbers if not _NO_CODE.fullmatch(lines[number - 1])]
            known.update(code)
            ran.update(code if has_run else ())
        coverage[path] = FileCoverage(frozenset(ran), frozenset(known - ran))
    return coverage
