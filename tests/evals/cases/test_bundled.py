"""What must hold of the bundled cases, so that only reading the code tells twins apart."""

import re
from collections import Counter
from dataclasses import replace
from functools import cache

import pytest
from pydantic_core import to_json

from reviewlab.analysis.languages.registry import language_of
from reviewlab.analysis.syntax.document import Document
from reviewlab.core.case import FileTexts
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.matching import compare_claims
from reviewlab.envs.review import ReviewEnvironment
from reviewlab.envs.review.workspace import is_policy, related_files
from reviewlab.evals.cases.bundled import load_bundled_cases, read_scenario
from reviewlab.grading.comment import Comment
from reviewlab.grading.grader import grade

SPLITS = ("train", "test")
NAMED = {"easy_auth_001", "medium_null_001", "hard_security_001"}


@cache
def by_id():
    return {case.id: case for case in load_bundled_cases()}


def pairs(split=None):
    """Each as (clean, faulty)."""
    return [(by_id()[case.twin], case) for case in load_bundled_cases() if case.labels and split in (None, case.split)]


def changed_lines(case, side):
    return sum(len(getattr(file, side)) for file in case.for_reviewers()[0].files)


CLUES = {
    "id": lambda case: case.id,
    "position": lambda case: list(by_id()).index(case.id),
    "characters": lambda case: sum(len(texts.after) for texts in case.files.values()),
    "lines": lambda case: sum(texts.after.count("\n") for texts in case.files.values()),
    "added lines": lambda case: changed_lines(case, "added"),
    "removed lines": lambda case: changed_lines(case, "removed"),
    "changed lines": lambda case: changed_lines(case, "added") + changed_lines(case, "removed"),
}


def test_there_are_enough_pairs_and_half_of_the_cases_want_approval():
    assert len(by_id()) == len(load_bundled_cases()) == 2 * len(pairs())
    assert len(pairs()) >= 64
    assert len(pairs("test")) >= 24
    assert len({case.repo for case in load_bundled_cases()}) >= 36
    for clean, faulty in pairs():
        assert (clean.decision, clean.labels, clean.twin) == ("approve", (), faulty.id)
        assert faulty.decision in ("reject", "escalate")
    assert {case.basis for case in load_bundled_cases()} == {"model-labelled"}


def test_the_splits_share_no_scenario_and_no_file():
    assert {case.split for case in load_bundled_cases()} == set(SPLITS)
    train, test = (
        {part for _, case in pairs(split) for part in (case.repo, *case.context.values(), *case.files.values())}
        for split in SPLITS
    )
    assert train.isdisjoint(test)


@pytest.mark.parametrize("split", SPLITS)
def test_each_split_has_every_kind_of_case(split):
    cases = [case for _, case in pairs(split)]
    languages = Counter(case.language for case in cases)
    assert languages.keys() == {"python", "java", "typescript"}
    assert min(languages.values()) >= len(cases) / 5
    assert {case.difficulty for case in cases} == {"easy", "medium", "hard"}
    assert {label.category for case in cases for label in case.labels} == {"bug", "vulnerability"}
    assert sum(len(case.files) > 1 for case in cases) >= 3
    assert sum(case.decision == "escalate" for case in cases) >= 3


def test_twins_differ_in_their_new_code_alone():
    for clean, faulty in pairs():
        assert clean.files != faulty.files
        hidden = {"id": "", "twin": None, "decision": None, "labels": ()}
        one, other = (
            replace(case, files={path: FileTexts(texts.before) for path, texts in case.files.items()}, **hidden)
            for case in (clean, faulty)
        )
        assert one == other
        assert all(texts.before != texts.after for case in (clean, faulty) for texts in case.files.values()), (
            clean.title
        )


def test_only_the_named_tasks_have_an_id_that_says_anything():
    assert {name for name in by_id() if not re.fullmatch(r"[0-9a-f]{16}", name)} == NAMED


@pytest.mark.parametrize("split", SPLITS)
@pytest.mark.parametrize("clue", CLUES)
def test_comparing_twins_without_reading_them_is_little_better_than_a_coin(clue, split):
    values = [tuple(map(CLUES[clue], pair)) for pair in pairs(split)]
    right = sum(0.5 if clean == faulty else faulty > clean for clean, faulty in values)
    assert 0.4 <= right / len(values) <= 0.6


def test_every_source_file_parses():
    versions = {(path, text) for case in load_bundled_cases() for path, text in case.context.items()}
    for case in load_bundled_cases():
        versions |= {(path, text) for path, texts in case.files.items() for text in (texts.before, texts.after) if text}
    for path, text in versions:
        if path.endswith(".py"):
            compile(text, path, "exec")
        elif not path.endswith((".md", ".gradle")):
            assert Document(language_of(path), text).error_line is None, path


def test_each_label_is_a_sentence_on_a_few_lines_beside_the_change():
    for _, case in pairs():
        (label,) = case.labels
        (file,) = [file for file in case.for_reviewers()[0].files if file.path == label.path]
        touched = file.removed if label.side == "old" else [*file.added, *map(file.new_line_at, file.removed)]
        assert 0 <= label.end_line - label.start_line < 12, case.title
        assert any(label.start_line - 1 <= line <= label.end_line + 1 for line in touched), case.title
        assert len(label.text.split()) >= 12
        assert label.text.endswith(".")


def test_each_label_has_statements_of_its_own_and_the_last_gives_the_fix():
    labels = [case.labels[0] for _, case in pairs()]
    for label in labels:
        assert 4 <= len(label.statements) <= 6, label.text
        assert all(statement.endswith(".") and statement.count("`") % 2 == 0 for statement in label.statements)
        assert "`" in label.statements[-1], label.text
    assert max(Counter(statement for label in labels for statement in label.statements).values()) == 1


def test_an_agent_sees_a_labels_words_only_when_its_episode_is_over():
    environment = ReviewEnvironment()
    for _, case in pairs():
        (label,) = case.labels
        seen = [start := environment.reset(case.id)]
        looks = [("inspect_diff", path) for path in start.changed_files] + [("inspect_file", label.path)]
        seen += (environment.step({"action_type": kind, "path": path}) for kind, path in looks)
        seen.append(environment.step({"action_type": "comment", "text": "Hm.", "path": label.path, "line": 1}))
        before = to_json([seen, environment.state()])
        after = to_json(environment.step({"action_type": "reject"}))
        for text in map(to_json, (label.text, *label.statements)):
            assert (text[1:-1] in before, text[1:-1] in after) == (False, True), text


def test_the_words_around_a_change_do_not_give_its_fault_away():
    for _, case in pairs():
        parts = [case.title, case.description, case.issue_title, case.issue_body]
        for text in (*parts, ". ".join(parts[:2]), ". ".join(parts[2:]), ". ".join(parts)):
            assert not compare_claims(case.labels[0].text, text).matches, text
            assert not grade([Comment(text)], case, allow_unplaced=True).matches, text


def test_an_escalation_rests_on_a_policy_and_a_policy_does_not_mean_escalation():
    outcomes = set()
    for _, case in pairs():
        policies = [text for path, text in case.context.items() if is_policy(path)]
        if case.decision == "escalate":
            assert any("escalate" in text.lower() for text in policies), case.title
        if policies:
            outcomes.add(case.decision)
    assert outcomes == {"reject", "escalate"}


def test_opening_every_file_is_never_free():
    for case in load_bundled_cases():
        assert case.context.keys() - related_files(case), case.title


@pytest.mark.parametrize(
    ("name", "difficulty", "threshold", "decision", "files"),
    [
        ("easy_auth_001", "easy", 0.7, "reject", 1),
        ("medium_null_001", "medium", 0.6, "reject", 2),
        ("hard_security_001", "hard", 0.5, "escalate", 1),
    ],
)
def test_the_named_tasks(name, difficulty, threshold, decision, files):
    case = by_id()[name]
    assert (case.difficulty, case.pass_threshold, case.decision) == (difficulty, threshold, decision)
    assert len(case.files) == files


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("easy_auth_001", "The export endpoint is missing the admin role check."),
        ("easy_auth_001", "Dropping @admin_required lets any signed-in user export all users."),
        ("easy_auth_001", "The authorization decorator was removed from the admin export route."),
        ("medium_null_001", "The background service still processes null emails."),
        ("medium_null_001", "member.email can be None now, so .strip() raises AttributeError."),
        ("medium_null_001", "Missing null check: a phone-only member has no email and send_welcome crashes."),
        ("hard_security_001", "A stale service token can bypass auth."),
        ("hard_security_001", "verify_exp is off in the fallback, so expired tokens are accepted."),
        ("hard_security_001", "Accepting expired tokens during an outage needs the security team, says the policy."),
    ],
)
def test_the_named_tasks_accept_their_fault_in_other_words(name, text):
    for other in NAMED:
        assert bool(grade([Comment(text)], by_id()[other], allow_unplaced=True).matches) == (other == name)


SCENARIO = """
language = "python"
split = "train"
files = { "a.py" = "x = 1\\ny = 2\\n" }

[[pairs]]
difficulty = "easy"
title = "Title"
description = "Description"
issue_title = "Issue"
issue_body = "Body"
edits = { "a.py" = "- x = 1\\nG x = 3\\nB x = 4\\n  y = 2\\n@@\\n+ z = 5\\n" }
labels = [{ path = "a.py", quote = "x = 4", through = "y =", category = "bug", severity = "major", text = "Wrong." }]
"""


def test_a_scenario_gives_both_twins_from_one_edit(tmp_path):
    (path := tmp_path / "shop.toml").write_text(SCENARIO)
    clean, faulty = read_scenario(path)
    assert clean.files["a.py"].after == "x = 3\ny = 2\nz = 5\n"
    assert faulty.files["a.py"].after == "x = 4\ny = 2\nz = 5\n"
    assert [(label.start_line, label.end_line) for label in faulty.labels] == [(1, 2)]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("- x = 1", "- x = 9", "'x = 9\\\\ny = 2' must occur once, but occurs 0 times"),
        ('quote = "x = 4"', 'quote = "="', "'=' must occur once, but occurs 3 times"),
        ("G x", "Gx", "has no mark"),
        ('title = "Title"', "", "'title' is missing"),
    ],
)
def test_a_slip_in_a_scenario_names_the_file_and_the_cause(tmp_path, old, new, cause):
    (path := tmp_path / "shop.toml").write_text(SCENARIO.replace(old, new))
    with pytest.raises(ReviewlabError, match=f"shop.toml: .*{cause}"):
        read_scenario(path)
