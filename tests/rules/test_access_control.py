"""Each kind of weakening in the usual frameworks, beside near misses. The changes are in `tests/data/access`."""

import pytest

from reviewlab import Change
from reviewlab.core.project import Project
from reviewlab.engine.reviewers.builtin import BuiltinReviewer
from reviewlab.rules.registry import load_family, load_rules
from reviewlab.settings.schema import Policy
from tests.support.changes import list_changes

NAMES = {"await-removed", "missing-await", *(rule.name for rule in load_family("Access control"))}
REVIEWER = BuiltinReviewer(Policy(rules={name: "on" if name in NAMES else "off" for name in load_rules()}))


@pytest.mark.parametrize(("texts", "expected"), list(list_changes("access")))
def test_change_is_judged_as_expected(texts, expected):
    change = Change.from_texts(texts)
    result = REVIEWER.review(
        change, Project.of(change, {path: old for path, (old, new) in texts.items() if old == new})
    )

    assert not result.failed
    found = [f"{one.rule}: {one.title}" for one in result.findings] + [one.why for one in result.withheld]
    assert (" ".join(one.severity for one in result.findings) or "quiet") == expected, found
