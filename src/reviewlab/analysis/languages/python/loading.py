"""How Python loads modules."""

import re
from collections.abc import Iterator

from reviewlab.analysis.languages.loading import Loading, Statement


def _list_python(_: str, code: str) -> Iterator[Statement]:
    pattern = r'(?m)"""[\s\S]*?"""|^(?:from +([\w.]+) +)?import\b *(\([^)]*\)|(?:.*\\\r?\n)*.*)'
    last = max(code.rfind("\nimport"), code.rfind("\nfrom "))
    for found in re.finditer(pattern, code):
        items = re.sub(r"#.*|;.*|[()\\]", " ", found[2] or "").split(",")
        names = tuple(item.split()[0] for item in items if item.split())
        if found[1]:
            yield Statement(found.start(), found[1], names)
        else:
            yield from (Statement(found.start(), name) for name in names)
        if found.end() > last + 1:
            break  # most of a file comes after its imports


LOADING = Loading(
    _list_python,
    lambda path, code: path.endswith("__main__.py") or re.search(r"(?m)^if __name__ ==", code),
    package_file="__init__.py",
    fallback_hook="__getattr__",
    runs_class_bodies=True,
)
