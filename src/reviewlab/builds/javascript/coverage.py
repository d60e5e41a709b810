"""Reads line coverage: Istanbul's JSON from Jest and Vitest, and what `hooks/v8-coverage.cjs` wrote."""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from reviewlab.builds.junit import MAX_REPORT_BYTES
from reviewlab.builds.results import CoverageUnknown, FileCoverage
from reviewlab.builds.system import TestRequest
from reviewlab.sandbox.untrusted import UntrustedFolder

_HOLDS_CODE = re.compile(r"(?!\s*(//|/?\*|#!)).*[\w'\"`]")


def read_coverage(request: TestRequest, folder: UntrustedFolder, paths: Collection[str]) -> dict[str, FileCoverage]:
    project = request.scratch.project
    texts = {path: project.read_text(path).split("\n") for path in paths}
    lines: dict[str, dict[int, bool]] = defaultdict(dict)
    loaded: set[str] = set()
    unmapped: set[str] = set()
    names = folder.files()
    try:
        for name in names:
            if name.startswith("v8-"):
                report = json.loads(folder.read(name, MAX_REPORT_BYTES) or b"")
                loaded.update(report["loaded"])
                unmapped.update(report["unmapped"])
                found = {path: counts.items() for path, counts in report["lines"].items() if path in texts}
            elif name.endswith("/coverage-final.json"):
                report = json.loads(folder.read(name, MAX_REPORT_BYTES) or b"")
                files = {path.removeprefix(f"{project.path}/"): file for path, file in report.items()}
                found = {path: _read_istanbul(file, texts[path]) for path, file in files.items() if path in texts}
            else:
                continue
            for path, counts in found.items():
                known = lines[path]
                for line, count in counts:
                    known[int(line)] = known.get(int(line), False) or bool(count)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise CoverageUnknown("the JavaScript coverage report is malformed or too large") from error

    # A file that V8 never saw did not run, unless it may have been built into one that has no source map.
    untraced = sorted(unmapped | loaded.difference(request.files))
    is_all_v8 = any(name.startswith("v8-") for name in names) and not any("istanbul-" in name for name in names)
    if is_all_v8 and not untraced:
        lines |= {path: dict.fromkeys(range(1, len(texts[path]) + 1), False) for path in texts.keys() - lines.keys()}
    measured = {path: _summarize(counts, texts[path]) for path, counts in lines.items() if path not in unmapped}
    if not measured and untraced:
        raise CoverageUnknown(f"{untraced[0]} was compiled with no source map; have the compiler write one")
    return measured


def _read_istanbul(file: Mapping[str, Any], text: list[str]) -> Iterator[tuple[int, int]]:
    """A line counts as the statements that start on it, or else as the innermost one around it."""
    statements = [
        (place["start"]["line"], min(place["end"]["line"], len(text)), file["s"][key])
        for key, place in file["statementMap"].items()
    ]
    # An arrow function is inside a statement that runs whether or not it is called.
    bodies = [
        (function["loc"]["start"]["line"], min(function["loc"]["end"]["line"], len(text)), file["f"][key])
        for key, function in file["fnMap"].items()
    ]
    counts: dict[int, int] = {}
    for first, last, count in sorted(statements + bodies, key=lambda span: (span[0], -span[1])):
        counts |= dict.fromkeys(range(max(first, 0) + 1, last + 1), count)
    starts = {first for first, _, _ in statements}
    yield from ((first, count) for first, _, count in statements)
    yield from ((line, count) for line, count in counts.items() if line not in starts)


def _summarize(counts: Mapping[int, bool], text: list[str]) -> FileCoverage:
    code = {line for line in counts if 0 < line <= len(text) and _HOLDS_CODE.match(text[line - 1])}
    ran = frozenset(line for line in code if counts[line])
    return FileCoverage(ran, frozenset(code - ran))
