"""Comments that carry a replacement."""

from dataclasses import replace

import pytest

from reviewlab.core.case import Edit, FileTexts
from reviewlab.envs.adapters.trl.tools import ReviewTools
from reviewlab.envs.agents.agent import Transcript
from reviewlab.envs.agents.registry import make_agent
from reviewlab.envs.agents.review.informed import remember
from reviewlab.envs.agents.rollouts import run_episode
from reviewlab.envs.review import ReviewEnvironment, ReviewTasks
from reviewlab.grading.fixes import find_fix, list_fixes, merge_fix
from tests.envs.review.review_scene import (
    APPROVE,
    BEFORE,
    BUGGY,
    CLEAN,
    FAULTY,
    LABEL,
    PATH,
    READ,
    REJECT,
    act,
    comment,
    ending,
    play,
)

RIGHT, WRONG = "return customer.email if customer else order.email", "return customer.email or order.email"
FIXABLE = replace(BUGGY, labels=(replace(LABEL, fix=find_fix(BUGGY.files, CLEAN.files)),))


def judged(*comments, case=FIXABLE):
    end = ending(case, *READ, *comments, REJECT)
    return end["score"], " / ".join(comment["why"] for comment in end["breakdown"]["comments"])


def with_fix(text, *lines):
    label = replace(
        LABEL, start_line=lines[0], end_line=lines[-1], fix=find_fix(BUGGY.files, {PATH: FileTexts("", text)})
    )
    return replace(BUGGY, labels=(label,))


@pytest.mark.parametrize("text", [None, "Looks fine.", "A race, SQL injection, a leak, an overflow or a deadlock."])
def test_the_right_code_earns_the_diagnosis_whatever_the_text(text):
    assert judged(comment(text, replacement=RIGHT, category=None)) == (1, "its replacement restores the right code")


@pytest.mark.parametrize("basis", ["injected", "reversed-fix"])
@pytest.mark.parametrize(
    ("code", "why"),
    [
        (WRONG, "not the known fix"),
        ("", "not the known fix"),
        ("return (customer.email)", "changes nothing"),
        ("return (", "does not parse"),
    ],
)
def test_other_code_earns_nothing_whatever_the_text(basis, code, why):
    score, said = judged(comment(replacement=code), case=replace(FIXABLE, basis=basis))
    assert score == 0.37
    assert why in said


def test_without_a_known_fix_the_text_decides():
    assert judged(comment(replacement=WRONG), case=BUGGY)[0] == 1
    assert judged(comment("A race.", replacement=RIGHT), case=BUGGY)[0] == 0.37


@pytest.mark.parametrize("other", [comment(replacement=RIGHT), comment()])
def test_a_wrong_replacement_forfeits_its_lines(other):
    for comments in ([other, comment(replacement=WRONG)], [comment(replacement=WRONG), other]):
        score, said = judged(*comments)
        assert score == 0.34
        assert "another replacement for the same lines" in said


def test_a_right_replacement_carries_one_wrong_one_elsewhere_and_no_more():
    right, guesses = comment(replacement=RIGHT), [comment("", line=line, replacement="pass") for line in (1, 5)]
    assert judged(right, guesses[1])[0] == 0.97
    assert judged(right, *guesses)[0] == 0.34


def test_the_other_parts_of_a_fix_cost_nothing_and_earn_nothing():
    case = with_fix("import mail\n" + FAULTY.replace("customer.email", "mail.of(customer)"), 6)
    importing = comment("", line=1, replacement="import mail\n" + FAULTY.split("\n")[0])
    assert judged(importing, comment("", replacement="return mail.of(customer)"), case=case)[0] == 1
    assert judged(importing, case=case)[0] == 0.37


def test_a_move_may_take_two_comments():
    first, *rest = FAULTY.splitlines(keepends=True)
    case = with_fix("".join([*rest, first]), 1)
    halves = [comment("", line=1, replacement=""), comment("", replacement=rest[-1] + first)]
    assert [judged(*given, case=case)[0] for given in (halves, halves[:1], halves[1:])] == [1, 0.37, 0.37]


def test_one_replacement_that_mends_two_faults_is_not_held_against_either():
    other = replace(LABEL, start_line=5, end_line=5, text="", fix=(Edit(PATH, 5, 5, "    customer = find(order)"),))
    case = replace(FIXABLE, labels=(*FIXABLE.labels, other))
    both = comment("", line=5, end_line=6, replacement=f"customer = find(order)\n{RIGHT}")
    assert judged(both, case=case)[0] == 0.875
    assert (
        judged(comment("", replacement=RIGHT), comment("", line=5, replacement="customer = find(order)"), case=case)[0]
        == 1
    )


def test_no_step_before_the_last_tells_a_right_replacement_from_a_wrong_one():
    def observe(case, code):
        steps = play(case, comment(replacement=code), comment(line=999, replacement=code))
        return [(step.observation.model_dump(exclude={"task_id"}), *step[1:]) for step in steps]

    assert observe(FIXABLE, RIGHT) == observe(FIXABLE, WRONG) == observe(CLEAN, RIGHT)


def test_on_a_clean_twin_a_replacement_is_a_false_alarm():
    assert ending(CLEAN, *READ, comment(replacement=RIGHT), APPROVE)["score"] == 0.97


@pytest.mark.parametrize("fields", [{"line": None}, {"side": "old"}, {"end_line": 5}, {"path": None}])
def test_a_replacement_needs_lines_of_the_new_file(fields):
    assert play(FIXABLE, comment(replacement=RIGHT, **fields))[0].info["invalid"]


def score_of(agent, *cases):
    environment, scores = ReviewEnvironment(cases), []
    for case in cases:
        run_episode(environment, agent, transcript := Transcript(environment.reset(case.id)))
        scores.append(transcript.turns[-1].step.info["score"])
    return scores


def test_undoing_the_change_earns_no_more_than_approving_it():
    undone = with_fix(BEFORE, 5, 6)
    undoing, approving = (score_of(make_agent(name), undone, CLEAN) for name in ("undo-the-change", "always-approve"))
    assert undoing[0] == 1
    assert sum(undoing) <= sum(approving)


def test_remembering_pays_only_where_the_code_was_seen():
    def extend(case):
        texts = case.files[PATH]
        return replace(case, files={PATH: FileTexts(*(f"{text}\nROUTES = load()\n" for text in vars(texts).values()))})

    clean, faulty = extend(CLEAN), extend(FIXABLE)
    assert score_of(remember([clean]), faulty, clean) == [1, 1]
    assert score_of(remember([]), faulty, clean) == [0.05, 1]


def test_every_bundled_fix_is_credited():
    environment = ReviewEnvironment()
    for case in (task.case for task in ReviewTasks.bundled()):
        for label in case.labels:
            assert label.fix
            for fix in list_fixes(label):
                edit = merge_fix(case, replace(label, fix=fix))
                environment.reset(case.id)
                place = {"path": edit.path, "line": edit.start_line, "end_line": edit.end_line}
                environment.step(act("comment", replacement=edit.text or "", **place))
                assert environment.step(REJECT).info["breakdown"]["labels"][0]["found"], (case.id, edit)


def test_the_tools_for_trl_take_a_replacement():
    tools = ReviewTools()
    tools.reset("easy_auth_001")
    tools.inspect_diff("routes/admin.py")
    tools.inspect_file("routes/admin.py")
    code = "@login_required\n@admin_required\ndef export_users():"
    tools.comment("Hm.", "routes/admin.py", 20, "vulnerability", replacement=code, end_line=21)
    tools.decide("reject")
    assert tools.get_reward() == 1
