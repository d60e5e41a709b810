"""Each kind of weakening in the usual frameworks, beside near misses. The changes are in `tests/data/access`.

A change starts with `## what it is: expected`, and each of its files with `# path`. The expected findings are
given by severity, so that two rules that report one fault fail the test.
"""

import re
from pathlib import Path

import pytest

from reviewlab import Change
from reviewlab.core.project import Project
from reviewlab.engine.reviewers.builtin import BuiltinReviewer
from reviewlab.rules.registry import load_family, load_rules
from reviewlab.settings.schema import Policy

NAMES = {"await-removed", "missing-await", *(rule.name for rule in load_family("Access control"))}
REVIEWER = BuiltinReviewer(Policy(rules={name: "on" if name in NAMES else "off" for name in load_rules()}))


def list_changes():
    for path in sorted((Path(__file__).parents[1] / "data" / "access").glob("*.txt")):
        for section in re.split(r"(?m)^## ", path.read_text())[1:]:
            head, *files = re.split(r"(?m)^# ", section)
            title, _, expected = head.strip().rpartition(": ")
            yield pytest.param(dict(file.split("\n", 1) for file in files), expected, id=f"{path.stem}: {title}")


def read_side(diff, other):
    lines = diff.rstrip().split("\n")
    return "".join(f"{line[1:]}\n" for line in lines if not line.startswith(other)) or None


@pytest.mark.parametrize(("diffs", "expected"), list(list_changes()))
def test_change_is_judged_as_expected(diffs, expected):
    texts = {path: (read_side(diff, "+"), read_side(diff, "-")) for path, diff in diffs.items()}
    change = Change.from_texts(texts)
    result = REVIEWER.review(
        change, Project.of(change, {path: old for path, (old, new) in texts.items() if old == new})
    )

    assert not result.failed
    found = [f"{one.rule}: {one.title}" for one in result.findings] + [one.why for one in result.withheld]
    assert (" ".join(one.severity for one in result.findings) or "quiet") == expected, found
