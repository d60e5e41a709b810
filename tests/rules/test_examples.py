"""Every rule's own examples, run through a real review."""

import pytest

from reviewlab import Change
from reviewlab.core.project import Project
from reviewlab.engine.reviewers.builtin import BuiltinReviewer
from reviewlab.engine.sources.target import ChangeSelection, open_target
from reviewlab.rules.registry import all_rules
from reviewlab.settings.schema import Policy

RULES = all_rules().values()


def side(example, dropped_mark):
    texts = {
        path: "".join(f"{line[1:]}\n" for line in lines if line[0] != dropped_mark)
        for path, lines in example.diffs().items()
    }
    return {path: text or None for path, text in texts.items()}


def findings_of(rule, example, request):
    before, after = side(example, "+"), side(example, "-")
    reviewer = BuiltinReviewer(Policy(rules={rule.name: "on"}))
    if example.undoes:
        repo = request.getfixturevalue("repo")
        repo.commit(after, "Start")
        repo.commit(before, example.undoes)
        repo.write(after)
        with open_target(ChangeSelection(repo.root)) as subject:
            opinion = reviewer.review(subject.change, subject.project)
    else:
        change = Change.from_texts({path: (before[path], after[path]) for path in before})
        unchanged = {path: text for path, text in before.items() if text == after[path]}
        opinion = reviewer.review(change, Project.of(change, unchanged))
    assert not opinion.failed
    if rule.name != "syntax-broken" and rule.languages:
        assert not opinion.limits or all("no parser" in limit for limit in opinion.limits.values())
    return [finding for finding in opinion.findings if finding.rule == rule.name]


def examples(kind):
    return [
        pytest.param(rule, example, id=f"{rule.name}-{number}")
        for rule in RULES
        for number, example in enumerate(getattr(rule, kind))
    ]


@pytest.mark.parametrize(("rule", "example"), examples("bad"))
def test_bad_example_is_reported(rule, example, request):
    findings = findings_of(rule, example, request)
    assert findings
    for finding in findings:
        text = side(example, "+" if finding.side == "old" else "-")[finding.path]
        assert 1 <= finding.start_line <= finding.end_line <= text.count("\n")


@pytest.mark.parametrize(("rule", "example"), examples("near_misses"))
def test_near_miss_is_not_reported(rule, example, request):
    assert findings_of(rule, example, request) == []


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.name)
def test_rule_explains_itself(rule):
    assert rule.bad
    assert rule.near_misses
    assert all(text.endswith(".") for text in (rule.summary, rule.reason, rule.advice))
