"""Every rule's own examples, run through a real review."""

from dataclasses import replace
from importlib import import_module
from pathlib import Path

import pytest

from reviewlab import Change
from reviewlab.core.project import Project
from reviewlab.engine.reviewers.builtin import BuiltinReviewer
from reviewlab.engine.sources.target import ChangeSelection, open_target
from reviewlab.rules import registry
from reviewlab.rules.registry import FAMILIES, load_rules
from reviewlab.rules.rule import ProofRule, Rule
from reviewlab.settings.schema import Policy

RULES = load_rules().values()


def list_rows(diff, side):
    """The positions in a diff of one side's lines."""
    return [row for row, (line, _) in enumerate(diff) if line[0] != {"old": "+", "new": "-"}[side]]


def build_files(example, side):
    return {
        path: "".join(f"{diff[row][0][1:]}\n" for row in list_rows(diff, side)) or None
        for path, diff in example.parse().items()
    }


def run_rule(rule, example, request):
    before, after = build_files(example, "old"), build_files(example, "new")
    reviewer = BuiltinReviewer(Policy(rules={rule.name: "on"}))
    if example.undoes:
        repo = request.getfixturevalue("repo")
        repo.commit(dict.fromkeys(before, "\n"), "Clear")  # an example may be run twice
        repo.commit(after, "Start")
        repo.commit(before, example.undoes)
        repo.write(after)
        with open_target(ChangeSelection(repo.root)) as target:
            result = reviewer.review(replace(target.unmasked_change, title=example.title), target.unmasked_project)
    else:
        change = Change.from_texts({path: (before[path], after[path]) for path in before}, example.title)
        unchanged = {path: text for path, text in before.items() if text == after[path]}
        result = reviewer.review(change, Project.of(change, unchanged))
    assert not result.failed
    if rule.languages:
        assert all("no parser" in limit for limit in result.limits.values())
    withheld = {held.why.partition(":")[0] for held in result.withheld if held.finding.rule == rule.name}
    assert withheld <= {"duplicate", *(exemption.name for exemption in rule.exemptions)}
    return [finding for finding in result.findings if finding.rule == rule.name], withheld


def review(rule, example, request):
    return run_rule(rule, example, request)[0]


def list_examples(kind):
    return [
        pytest.param(rule, example, id=f"{rule.name}-{number}")
        for rule in RULES
        if not isinstance(rule, ProofRule)  # `tests/engine/prove/test_untested.py` runs these
        for number, example in enumerate(getattr(rule, kind))
    ]


@pytest.mark.parametrize(("rule", "example"), list_examples("bad"))
def test_bad_example_is_reported_exactly_as_marked(rule, example, request):
    diffs, reported = example.parse(), []
    for finding in review(rule, example, request):
        rows = list_rows(diffs[finding.path], finding.side)
        assert 1 <= finding.start_line <= finding.end_line <= len(rows)
        reported.append((finding.path, rows[finding.start_line - 1], finding.severity))
    marked = [
        (path, row, severity)
        for path, diff in diffs.items()
        for row, (_, marker) in enumerate(diff)
        for severity in marker.replace(",", " ").split()
    ]
    assert marked
    assert sorted(reported) == sorted(marked)


@pytest.mark.parametrize(("rule", "example"), list_examples("near_misses"))
def test_near_miss_is_not_reported(rule, example, request):
    assert review(rule, example, request) == []


@pytest.mark.parametrize(
    "exemption",
    dict.fromkeys(exemption for rule in RULES for exemption in rule.exemptions),
    ids=lambda exemption: exemption.name,
)
def test_exemption_alone_withholds_its_near_miss(exemption, request, monkeypatch):
    rules = [rule for rule in RULES if exemption in rule.exemptions]
    results = [run_rule(rule, exemption.near_miss, request) for rule in rules]
    assert [findings for findings, _ in results if findings] == []
    assert any(exemption.name in withheld for _, withheld in results)
    monkeypatch.setattr(exemption, "applies", lambda _: False)
    assert any(review(rule, exemption.near_miss, request) for rule in rules)


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.name)
def test_rule_explains_itself(rule):
    assert rule.bad
    assert rule.near_misses or rule.exemptions
    assert set(rule.defers_to) <= set(load_rules())
    assert all(text.endswith(".") for text in (rule.summary, rule.reason, rule.advice))


def test_every_rule_is_registered_and_can_be_found_by_its_name():
    registered = {module for modules in FAMILIES.values() for module in modules}
    for path in Path(registry.__file__).parent.glob("*/[a-z]*.py"):
        package = import_module(f"reviewlab.rules.{path.parent.name}")
        names = [
            value.name
            for value in vars(import_module(f".{path.stem}", package.__name__)).values()
            if isinstance(value, Rule)
        ]
        assert bool(names) == (f"{path.parent.name}.{path.stem}" in registered), path
        assert all(name == path.stem.replace("_", "-") or f"`{name}`" in package.__doc__ for name in names), path
