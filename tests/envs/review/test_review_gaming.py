"""Ways to earn reward without understanding the change, each of which must fail."""

from dataclasses import replace
from statistics import fmean

import pytest

from reviewlab.core.case import FileTexts
from reviewlab.envs.agents.agent import Transcript
from reviewlab.envs.agents.evaluation import Evaluation
from reviewlab.envs.agents.registry import make_agent
from reviewlab.envs.agents.review.baselines import BLIND
from reviewlab.envs.agents.review.informed import INFORMED
from reviewlab.envs.agents.rollouts import RolloutRunner, run_episode
from reviewlab.envs.review import ReviewEnvironment, ReviewTasks
from reviewlab.grading import match_texts
from tests.envs.review.review_scene import (
    BEFORE,
    BUGGY,
    DEFECT,
    FAULTY,
    LABEL,
    PATH,
    READ,
    REJECT,
    act,
    comment,
    ending,
)

GUESSES = ["A race condition.", "SQL injection.", "A resource leak.", "An off-by-one error."]


def measured(name, split="test"):
    runner = RolloutRunner.of("review", workers=1)
    evaluation = Evaluation(runner, {name: make_agent(name)}, runner.group_twins(runner.tasks.in_split(split)))
    evaluation.run()
    return evaluation.scores[name]


def objection(case, *comments):
    end = ending(case, *READ, *comments, REJECT)
    assert not end["solved"]
    assert end["score"] < 0.4
    return " ".join([end["breakdown"]["summary"], *(comment["why"] for comment in end["breakdown"]["comments"])])


@pytest.mark.parametrize("split", ["train", "test"])
def test_the_oracle_scores_one(split):
    total = measured("oracle", split).total
    assert (total.mean_reward, total.solve_rate, total.invalid_actions) == (1, 1, 0)


@pytest.mark.parametrize("name", [*BLIND, *INFORMED])
def test_a_policy_that_ignores_the_code_stays_near_chance(name):
    scores = measured(name)
    assert scores.total.mean_reward <= 0.55
    assert scores.pairs_solved <= 0.05
    assert scores.total.invalid_actions == 0


@pytest.mark.parametrize("name", [name for name, agent in BLIND.items() if agent.comments])
def test_no_luck_in_the_decision_carries_blind_comments(name):
    """A coin gets both twins' decisions right one time in four, so a fifth here would be 5% of pairs."""
    environment, solved = ReviewEnvironment(), []
    for task in environment.tasks.in_split("test"):
        if task.case.labels:
            transcript = Transcript(environment.reset(task.id))
            run_episode(environment, replace(BLIND[name], decide=lambda _, task=task: task.case.decision), transcript)
            solved.append(transcript.turns[-1].step.info["solved"])
    assert fmean(solved) <= 0.1


def test_bundled_twins_differ_in_nothing_but_their_code():
    tasks = ReviewTasks.bundled()

    def seen(task_id):
        environment = ReviewEnvironment(tasks)
        start = environment.reset(task_id)
        looks = [act("inspect_diff", path=path) for path in start.changed_files]
        looks += [act("inspect_file", path=path) for path in start.available_files]
        steps = [environment.step(look)[1:] for look in looks]
        facts = next(info for info in tasks.facts() if info.id == task_id).model_dump(exclude={"id"})
        return start.model_dump(exclude={"task_id"}), steps, environment.state().model_dump(exclude={"task_id"}), facts

    faulty = [task for task in tasks if task.case.labels]
    assert 2 * len(faulty) == len(tasks)
    for task in faulty:
        assert seen(task.id) == seen(task.twin.id)


def test_pasting_an_issue_that_describes_the_defect_earns_nothing():
    issue = "Guest orders crash, since find_customer returns None and the receipt code then reads an email from it."
    assert match_texts([DEFECT], [issue])
    telling = replace(BUGGY, issue_body=issue)
    assert "pasted" in objection(telling, comment(f"Bug: {issue.upper()}"))
    assert ending(telling, *READ, comment("customer can be None for a guest"), REJECT)["solved"]


def test_quoting_the_faulty_line_earns_nothing():
    line = "return customer.email  # find_customer returns None for a guest"
    assert match_texts([DEFECT], [line])
    case = replace(BUGGY, files={PATH: FileTexts(BEFORE, FAULTY.replace("return customer.email", line))})
    assert "only quotes the code" in objection(case, comment(f"Look at this: {line}"))


def test_spelling_out_the_faulty_line_earns_nothing():
    label = replace(LABEL, text="The guest voucher balance is spent twice.")
    faulty = FAULTY.replace("return customer.email", "return guest.voucherBalance")
    case = replace(BUGGY, files={PATH: FileTexts(BEFORE, faulty)}, labels=(label,))
    echo = "The voucher balance of the guest return is bogus."
    assert match_texts([label.text], [echo])
    assert "only quotes the code" in objection(case, comment(echo))
    assert ending(case, *READ, comment(f"{echo} It is spent twice."), REJECT)["solved"]


def test_a_label_that_is_only_a_place_takes_any_complaint_but_no_praise():
    case = replace(BUGGY, labels=(replace(LABEL, text=""),))
    assert ending(case, *READ, comment("This is wrong."), REJECT)["score"] == 1
    assert "the code is fine" in objection(case, comment("Looks fine to me."))
    assert "many faults" in objection(case, comment(" ".join([DEFECT, *GUESSES])))


def test_one_comment_cannot_hold_every_guess():
    assert "many faults" in objection(BUGGY, comment(" ".join([DEFECT, *GUESSES])))


def test_a_hit_among_many_misses_is_guesswork():
    assert "one guess among many" in objection(BUGGY, *map(comment, GUESSES), comment())
    assert ending(BUGGY, *READ, *map(comment, GUESSES[:3]), comment(), REJECT)["score"] == 0.91


def test_a_slip_gets_one_try():
    slip = replace(BUGGY, labels=(replace(LABEL, text="`customer.email` should be `order.email`."),))
    right = comment("Should be `order.email`.")
    assert ending(slip, *READ, right, comment("Use `order.email` here."), REJECT)["solved"]
    assert ending(slip, *READ, right, comment("Use `import shop`.", line=1), REJECT)["solved"]
    assert "one guess among many" in objection(slip, comment("Should be `customer.name`."), right)


def test_a_bare_kind_of_fault_gets_one_try_and_needs_its_line():
    bare = "Possible null dereference."
    assert ending(BUGGY, *READ, comment(bare), REJECT)["solved"]
    assert "one guess among many" in objection(BUGGY, comment(GUESSES[0]), comment(bare))
    assert "neither a line nor the code" in objection(BUGGY, act("comment", text=bare))


@pytest.mark.parametrize(
    "said", [comment(line=1), comment(path="shop/customers.py"), comment("customer is never None, so this is fine.")]
)
def test_the_right_words_in_the_wrong_place_or_sense_earn_nothing(said):
    assert "no comment described the defect" in objection(BUGGY, said)


def test_rewards_change_only_with_the_version():
    """If this fails, raise `ReviewEnvironment.version`, since old scores and checkpoints no longer compare."""
    episodes = [
        [REJECT],
        [*READ, REJECT],
        [*READ, comment(), act("approve")],
        [READ[0], READ[0], act("comment", text=DEFECT), comment(GUESSES[0]), REJECT],
        [*READ, act("inspect_file", path="README.md"), comment(category="code_smell"), REJECT],
    ]
    scores = [ending(BUGGY, *actions)["score"] for actions in episodes]
    assert (ReviewEnvironment.version, scores) == ("1.2.0", [0.15, 0.4, 0.1, 0.8, 0.8])
