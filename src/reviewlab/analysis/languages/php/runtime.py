"""The oldest PHP that a project says it supports."""

import re

from reviewlab.analysis.languages.platform import Minimum, Read, count_lines, find_manifests
from reviewlab.analysis.languages.runtime import Runtime

_REQUIRED = r'"require"\s*:\s*\{[^}]*?"php"\s*:\s*"([^"]*)"'


def _find_minimum(path: str, _source: str, read: Read) -> Minimum | None:
    manifest, text = next(find_manifests(path, ("composer.json",), read), ("", ""))
    if not (found := re.search(_REQUIRED, text)):
        return None
    bounds = [re.match(r"\s*(?:>=?|[~^=])?\s*(\d{1,2})(?:\.(\d{1,2}))?", one) for one in re.split(r"\|+", found[1])]
    versions = [(int(bound[1]), int(bound[2] or 0)) for bound in bounds if bound]
    return Minimum(min(versions), manifest, count_lines(text, found.start(1))) if all(bounds) else None


RUNTIME = Runtime("PHP", _find_minimum)
