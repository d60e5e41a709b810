import pytest

from reviewlab.core.change import Change
from reviewlab.core.project import Project
from reviewlab.engine.reviewers.builtin import BuiltinReviewer
from reviewlab.settings.schema import Policy

HIDDEN = ("def show(entry, menu):\n", "    if entry.is_hidden:\n        return\n", "    menu.add(entry)\n")
NULL = ("def name(user=None):\n", "    if user is None:\n        return ''\n", "    return user.name\n")


def list_severities(parts, title, description="", **rules):
    change = Change.from_texts({"a.py": ("".join(parts), parts[0] + parts[2])}, title, description)
    policy = Policy(rules={name.replace("_", "-"): severity for name, severity in rules.items()})
    return [finding.severity for finding in BuiltinReviewer(policy).review(change, Project.of(change)).findings]


@pytest.mark.parametrize(
    ("title", "description", "severities"),
    [
        ("Update the menu", "", ["minor"]),
        ("Refactor how the menu is built", "", ["minor"]),
        ("Fix a typo", "", ["minor"]),
        ("Update the menu", "Hidden entries are no longer left out.", []),
        ("Update the menu", "Drop an old icon. Hidden entries are as before.", ["minor"]),
    ],
)
def test_only_words_about_the_removal_excuse_it(title, description, severities):
    assert list_severities(HIDDEN, title, description) == severities


def test_no_words_excuse_a_blocking_finding():
    assert list_severities(NULL, "Fix: remove the needless check of user") == ["major"]
    assert list_severities(HIDDEN, "Always list hidden entries", guard_removed="major") == ["major"]
