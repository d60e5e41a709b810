from dataclasses import replace

import pytest

from reviewlab.core.case import Case, DebugTask, FileTexts, Label, TaskTest
from reviewlab.envs.agents.agent import Transcript
from reviewlab.envs.agents.debug.baselines import BLIND
from reviewlab.envs.agents.registry import make_agent
from reviewlab.envs.agents.rollouts import run_episode
from reviewlab.envs.debug import DebugEnvironment
from reviewlab.envs.review import ReviewEnvironment
from tests.support.samples import GUARDED, UNGUARDED

LABEL = Label("reports.py", "old", 2, 3, "vulnerability", "critical", "delete_report lost its authorization check.")
CASE = Case("easy_auth_001", {"reports.py": FileTexts(GUARDED, UNGUARDED)}, labels=(LABEL,))
PROGRAM = """\
def price(item, extra):
    return int(item["cents"]) + extra


def bill(items):
    totals = {}
    for at in range(len(items)):
        name = items[at]["name"]
        if name != "":
            totals[name] = totals.get(name, 0) + price(items[at], 1)
    return "café " + str(max(totals.values()))
"""


def played(environment, agent="heuristic", *first):
    transcript = Transcript(environment.reset())
    for action in first:
        transcript.add(action, environment.step(action))
    run_episode(environment, make_agent(agent, environment.name), transcript)
    return transcript.turns[-1]


def debugging(right, wrong):
    assert right in PROGRAM
    scope = {}
    exec(PROGRAM, scope)
    names = ["aab", "ab", "abb", "baa", "a", "bbab"]
    inputs = [[{"name": name, "cents": str(at + len(row))} for at, name in enumerate(row)] for row in names]
    tests = tuple(TaskTest([items], scope["bill"](items)) for items in inputs)
    return DebugEnvironment([DebugTask("bill", "bill", PROGRAM.replace(right, wrong), PROGRAM, tests)])


def test_the_reviewer_goes_by_the_code_and_not_by_the_id():
    assert played(ReviewEnvironment([CASE])).step.info["solved"]
    sound = replace(CASE, files={"reports.py": FileTexts(GUARDED, GUARDED + "    return report.id\n")})
    assert played(ReviewEnvironment([sound])).action == {"action_type": "approve"}


@pytest.mark.parametrize(
    ("rule", "decision"),
    [("Escalate a change after which code is no longer protected.", "escalate"),
     ("Escalate a change to the price list.", "reject")],
)  # fmt: skip
def test_the_reviewer_escalates_only_what_the_policy_names(rule, decision):
    assert played(ReviewEnvironment([replace(CASE, context={"POLICY.md": rule})])).action["action_type"] == decision


def test_the_reviewer_takes_over_an_episode_and_concludes_in_time():
    wasted = [{"action_type": "dance"}] * 9
    assert played(ReviewEnvironment([CASE]), "heuristic", *wasted).action == {"action_type": "reject"}


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("price(items[at], 1)", "price(items[at])"),
        ('name != ""', 'name == ""'),
        ("max(", "min("),
        ("range(len(items))", "range(len(items) + 1)"),
        ("str(max(totals.values()))", "max(totals.values())"),
        ("totals.get(name, 0)", "totals[name]"),
        ('["name"]', '["names"]'),
    ],
)
def test_the_debugger_fixes_a_program_that_it_has_never_seen(right, wrong):
    assert played(debugging(right, wrong)).step.info["score"] == 1.1


def test_the_debugger_gives_up_on_code_that_does_not_parse():
    assert played(debugging("totals = {}", "totals = {")).step.info["score"] == -0.9


@pytest.mark.parametrize("name", [name for name, agent in BLIND.items() if "function" in agent.agents])
def test_a_debugger_that_ignores_the_code_solves_nothing(name):
    assert played(debugging("max(", "min("), name).step.info["score"] == -0.9
