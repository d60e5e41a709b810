"""How Go loads modules."""

import re
from collections.abc import Iterator

from reviewlab.analysis.languages.loading import Loading, Statement


def _list_go(_: str, code: str) -> Iterator[Statement]:
    header = re.split(r"(?m)^(?:func|type|var|const)\b", code, maxsplit=1)[0]
    if not re.search(r"(?m)^//(go:build| \+build) ", header):
        for found in re.finditer(r'(?m)/\*[\s\S]*?\*/|^(?:import[ (]*|[ \t]+)(?:[\w.]+ +)?"([^"\n]+)"', header):
            if found[1]:
                yield Statement(found.start(), found[1])


LOADING = Loading(_list_go, forbids_cycles=True)
