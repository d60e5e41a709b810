from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reviewlab.core.case import FileTexts, Label
from tests.envs.review.review_scene import (
    APPROVE,
    BUGGY,
    CLEAN,
    DEFECT,
    ESCALATE,
    LABEL,
    PATH,
    READ,
    REJECT,
    act,
    comment,
    ending,
    play,
    score,
)

POLICY = "docs/privacy-policy.md"
WITH_POLICY = replace(BUGGY, decision="escalate", context={POLICY: "Escalate any change to where mail is sent.\n"})
UPLOAD = replace(BUGGY, decision=None, labels=(), twin=None)


def test_reading_and_a_right_answer_earn_full_marks_on_both_twins():
    assert [step.reward for step in play(BUGGY, *READ, comment(), REJECT)] == [0.15, 0.1, 0, 0.75]
    assert [step.reward for step in play(CLEAN, *READ, APPROVE)] == [0.15, 0.1, 0.75]


def test_a_comment_in_other_words_counts():
    assert score(BUGGY, *READ, comment("customer may be null here", line=5), REJECT) == 1


def test_a_symptom_counts_where_the_label_states_it():
    told = replace(BUGGY, labels=(replace(LABEL, statements=("Guests never get a receipt, since checkout crashes.",)),))
    symptom = comment("No receipt after checkout.")
    assert [ending(case, *READ, symptom, REJECT)["solved"] for case in (told, BUGGY)] == [True, False]


def test_the_twin_of_a_faulty_case_is_sound_without_saying_so():
    silent = replace(CLEAN, decision=None)
    steps = play(silent, *READ, APPROVE, twin=replace(BUGGY, decision=None))
    assert ([step.reward for step in steps], steps[0].observation.mode) == ([0.15, 0.1, 0.75], "graded")
    assert play(silent, *READ, REJECT, twin=BUGGY)[-1].info["score"] <= 0.1


@pytest.mark.parametrize(
    ("extra", "cost"),
    [
        (act("inspect_file", path="tools/palette.py"), 0.05),
        (act("inspect_file", path="README.md"), 0.05),
        (act("inspect_file", path="shop/customers.py"), 0),
        (act("search", text="customer"), 0),
        (act("inspect_file", path="nowhere.py"), 0),
        (READ[0], 0.02),
        (READ[1], 0.02),
        (comment(), 0.02),
        (comment("Please sort the imports."), 0.03),
        (comment("This allows SQL injection."), 0.03),
        (comment(DEFECT, line=5), 0.03),
    ],
)
def test_each_cost(extra, cost):
    assert score(BUGGY, *READ, comment(), extra, REJECT) == pytest.approx(1 - cost)


def test_a_cost_that_the_floor_hides_is_still_owed():
    steps = play(CLEAN, act("inspect_file", path="README.md"), *READ, APPROVE)
    assert [step.reward for step in steps] == [0, 0.1, 0.1, 0.75]


@pytest.mark.parametrize(
    ("said", "expected"),
    [(comment(category="code_smell"), 0.85), (comment(category=None), 1), (act("comment", text=DEFECT), 0.95)],
)
def test_type_and_place_are_each_paid_for(said, expected):
    assert score(BUGGY, *READ, said, REJECT) == expected


@pytest.mark.parametrize(("case", "decision"), [(BUGGY, APPROVE), (BUGGY, ESCALATE), (CLEAN, REJECT)])
def test_a_wrong_decision_ends_at_a_tenth_or_less(case, decision):
    end = ending(case, *READ, comment(), decision)
    assert 0 < end["score"] <= 0.1
    assert end["solved"] is False


def test_running_out_of_steps_is_a_wrong_decision():
    searches = [act("search", text=f"word{number}") for number in range(10)]
    end = ending(BUGGY, *READ, comment(), *searches)
    assert (end["score"], end["solved"], end["truncated"]) == (0.1, False, True)


@pytest.mark.parametrize("threshold", [0.7, 0.5, 0.2])
def test_a_right_rejection_with_no_matching_comment_does_not_pass(threshold):
    end = ending(replace(BUGGY, pass_threshold=threshold), *READ, act("reject", text=DEFECT))
    assert end["score"] < threshold
    assert end["solved"] is False


def test_no_decision_passes_on_a_change_that_was_not_read():
    assert not ending(CLEAN, APPROVE)["solved"]
    assert not ending(replace(BUGGY, pass_threshold=0.3), comment(), REJECT)["solved"]


def test_an_escalation_needs_the_policy_read():
    assert score(WITH_POLICY, *READ, act("inspect_file", path=POLICY), comment(), ESCALATE) == 1
    unread = ending(replace(WITH_POLICY, pass_threshold=0.5), *READ, comment(), ESCALATE)
    assert unread["score"] < 0.5
    assert "the policy went unread" in unread["breakdown"]["summary"]


def test_a_file_that_only_a_label_shows_to_be_relevant_is_refunded_at_the_end():
    label = Label("tools/palette.py", "new", 2, 2, "bug", "major", "shade loses the remainder.")
    said = comment(label.text, path=label.path, line=2)
    steps = play(replace(BUGGY, labels=(label,)), *READ, act("inspect_file", path=label.path), said, REJECT)
    assert (steps[2].reward, steps[-1].info["score"]) == (-0.05, 1)


def test_each_of_several_defects_has_its_share():
    second = replace(LABEL, start_line=1, end_line=1, text="The import of shop.customers is circular.")
    assert score(replace(BUGGY, labels=(LABEL, second)), *READ, comment(), REJECT) == 0.875


def test_a_change_with_no_labels_is_scored_on_coverage_and_says_so():
    steps = play(UPLOAD, *READ, comment("Anything at all."), ESCALATE)
    assert steps[0].observation.mode == "review_only"
    end = steps[-1].info
    assert (end["score"], end["solved"]) == (1, None)
    assert "coverage and not correctness" in end["breakdown"]["summary"]
    assert score(UPLOAD, APPROVE) == score(UPLOAD, REJECT) == 0.3


@pytest.mark.parametrize("texts", [FileTexts(None, "x = 1\n"), FileTexts("x = 1\n", None), FileTexts("\0" * 9, "\0")])
def test_added_deleted_and_binary_files_can_be_covered(texts):
    assert score(replace(UPLOAD, files={PATH: texts}), *READ, APPROVE) == 1


_PATHS = st.sampled_from([PATH, *CLEAN.context, "nowhere.py", None])
_MOVES = st.one_of(
    st.builds(act, st.sampled_from(["inspect_diff", "inspect_file"]), path=_PATHS),
    st.builds(act, st.just("search"), text=st.sampled_from(["if customer", "email", ""])),
    st.builds(comment, st.sampled_from([DEFECT, "It may be null.", "Fine."]), path=_PATHS, line=st.integers(0, 9)),
)


@given(st.lists(_MOVES, max_size=12), st.sampled_from([APPROVE, REJECT, ESCALATE]))
def test_any_episode_pays_twins_alike_until_the_end_and_adds_up(moves, decision):
    clean, buggy = play(CLEAN, *moves, decision, twin=BUGGY), play(BUGGY, *moves, decision, twin=CLEAN)
    assert [step[1:] for step in clean[:-1]] == [step[1:] for step in buggy[:-1]]
    for steps in (clean, buggy):
        end = steps[-1].info
        assert 0 <= end["score"] <= 1
        assert sum(step.reward for step in steps) == pytest.approx(end["score"])
        assert sum(part["score"] for part in end["breakdown"]["parts"]) == pytest.approx(end["score"])
    assert min(clean[-1].info["score"], buggy[-1].info["score"]) <= 0.1
