"""The oldest Python that a project says it supports."""

import posixpath
import re

from reviewlab.analysis.languages.platform import Minimum, Read, Version, count_lines
from reviewlab.analysis.languages.runtime import Runtime
from reviewlab.analysis.symbols.layout import list_ancestors

_QUOTED = r"""[ \t]*[=:][ \t]*["']([^"'\n]*)"""
_CHECK = (
    r"(?m)^if sys\.version_info(?:\[:[23]\])? *< *\((3, *\d+)[, \d]*\):\s+(?:print\(.*\s+)*(?:sys\.exit|exit|raise)\b"
)
_IMAGE = r"(?m)^FROM +(?:--\S+ +)?(?:\S+/)?python:(3\.\d+)"
# By the name of a file: where it gives the supported versions. The last two are Poetry's, and a check that exits.
_DECLARATIONS = (
    ("pyproject.toml", rf"(?m)^[ \t]*requires-python{_QUOTED}"),
    ("setup.cfg", r"(?m)^python[-_]requires[ \t]*[=:]\s*(.*)"),
    ("setup.py", rf"""(?mi)^[^#\n]*?\bpython_requires["']?{_QUOTED}"""),
    ("pyproject.toml", rf"(?m)^\[tool\.poetry\.dependencies\].*\n(?:(?!\[).*\n)*?python{_QUOTED}"),
    ("setup.py", _CHECK),
)
_SCRIPT = rf"(?m)^# requires-python{_QUOTED}"


def find_minimum(path: str, own: str, read: Read) -> Minimum | None:
    """What a script's own metadata declares, or the nearest package, or else the version that it is run with."""
    if "# /// script" in own:
        return _search(_SCRIPT, path, own)
    for folder in list_ancestors(path):
        files = [(posixpath.join(folder, name), pattern) for name, pattern in _DECLARATIONS]
        for file, pattern in files:
            if (text := read(file) or "") and (minimum := _search(pattern, file, text)):
                return minimum
        if any(read(file) is not None for file, _ in files):
            break
    image = posixpath.join(folder, "Dockerfile")
    return _search(_CHECK, path, own) or _search(_IMAGE, image, read(image) or "")


def _search(pattern: str, path: str, text: str) -> Minimum | None:
    found = re.search(pattern, text) if "python" in text or "version_info" in text else None
    if found and (version := parse_lower_bound(re.sub(r"^3, *", "3.", found[1]))):
        return Minimum(version, path, count_lines(text, found.start(1)))
    return None


def parse_lower_bound(specifier: str) -> Version | None:
    """The oldest Python 3 that a specifier such as `>=3.9,<4` or `^3.9 || ^3.12` allows, if it names one."""
    bounds = []
    for alternative in specifier.split("||"):
        # `>3.8` allows 3.8.1.
        minors = re.findall(r"(?:^|[,\s])(?:>=?|~=?|\^|===?|(?<![<=!\s]\s)) *3\.(\d{1,2})\b", alternative.strip())
        if not minors:
            return None
        bounds.append(max(map(int, minors)))
    return 3, min(bounds)


RUNTIME = Runtime("Python", find_minimum)
