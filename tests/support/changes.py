"""Small changes kept as text, under `tests/data`.

A change starts with `## what it is: expected`, and each of its files with `# path`. The expected findings are
given by severity, so that two rules that report one fault fail the test.
"""

import re
from pathlib import Path

import pytest


def list_changes(folder):
    """The texts before and after of each change's files, and its expected findings."""
    for path in sorted((Path(__file__).parents[1] / "data" / folder).glob("*.txt")):
        for section in re.split(r"(?m)^## ", path.read_text())[1:]:
            head, *files = re.split(r"(?m)^# ", section)
            title, _, expected = head.strip().rpartition(": ")
            diffs = dict(file.split("\n", 1) for file in files)
            texts = {name: (read_side(diff, "+"), read_side(diff, "-")) for name, diff in diffs.items()}
            yield pytest.param(texts, expected, id=f"{path.stem}: {title}")


def read_side(diff, other):
    lines = diff.rstrip().split("\n")
    return "".join(f"{line[1:]}\n" for line in lines if not line.startswith(other)) or None
