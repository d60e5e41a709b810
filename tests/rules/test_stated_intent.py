import pytest

from reviewlab.core.change import Change
from reviewlab.core.project import Project
from reviewlab.engine.reviewers.builtin import BuiltinReviewer
from reviewlab.settings.schema import Policy

HIDDEN = ("def show(entry, menu):\n", "    if entry.is_hidden:\n        return\n", "    menu.add(entry)\n")
NULL = ("def name(user=None):\n", "    if user is None:\n        return ''\n", "    return user.name\n")


def list_severities(parts, title, **rules):
    change = Change.from_texts({"a.py": ("".join(parts), parts[0] + parts[2])}, title)
    policy = Policy(rules={name.replace("_", "-"): severity for name, severity in rules.items()})
    return [finding.severity for finding in BuiltinReviewer(policy).review(change, Project.of(change)).findings]


@pytest.mark.parametrize("title", ["", "wip", "Update menu.py", "Updated the menu"])
def test_a_title_with_no_purpose_excuses_nothing(title):
    assert list_severities(HIDDEN, title) == ["minor"]


@pytest.mark.parametrize("title", ["Refactor how the menu is built", "Fix typo", "Update the menu for guests"])
def test_any_stated_purpose_excuses_a_minor_loss(title):
    assert list_severities(HIDDEN, title) == []


def test_no_words_excuse_a_blocking_finding():
    assert list_severities(NULL, "Fix: remove the needless check of user") == ["major"]
    assert list_severities(HIDDEN, "Always list hidden entries", guard_removed="major") == ["major"]
