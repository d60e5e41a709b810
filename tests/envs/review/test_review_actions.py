import gc
import tracemalloc
from dataclasses import replace

import pytest

from reviewlab.core.errors import ReviewlabError
from reviewlab.envs.review import ReviewAction, ReviewEnvironment, ReviewTasks
from reviewlab.evals.cases.files import write_cases
from tests.envs.review.review_scene import BUGGY, CLEAN, FAULTY, PATH, READ, REJECT, act, comment, play


def test_what_each_inspection_shows():
    diff, file, found = (step.observation.latest_event for step in play(BUGGY, *READ, act("search", text="DEF find_")))
    assert "\n-    return order.email\n+    customer = find_customer(order)\n" in diff.content
    assert file.content == FAULTY
    assert found.content == "shop/customers.py:1: def find_customer(order):"


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (act("inspect_file", path="shop/order.py"), "Did you mean 'shop/orders.py'"),
        (act("inspect_file", path="../../etc/passwd"), "there is no file"),
        (act("inspect_diff", path="README.md"), "Use inspect_file"),
        (act("inspect_diff"), "needs a path"),
        (act("search", text=" "), "needs a text"),
        (comment(path=None), "needs a path"),
        (comment(line=0), "line"),
        (comment(category="style"), "category"),
        (comment("x" * 30_000), "text"),
    ],
)
def test_a_bad_action_says_what_is_wrong_and_costs_only_its_step(action, message):
    refused, *_, end = play(BUGGY, action, *READ, comment(), REJECT)
    assert message in refused.observation.error
    assert end.info["score"] == 1


def test_the_state_follows_the_episode():
    environment = ReviewEnvironment([BUGGY])
    environment.reset()
    for action in [*READ, REJECT]:
        environment.step(ReviewAction(**action))
    state = environment.state()
    assert (state.task_id, state.current_step, state.done, state.total_reward) == ("two", 3, True, 0.4)
    assert (state.inspected_diffs, state.inspected_files, state.final_decision) == ([PATH], [PATH], "reject")


def test_editing_an_observation_changes_no_task():
    environment = ReviewEnvironment([BUGGY])
    environment.reset().changed_files.clear()
    assert environment.reset().changed_files == [PATH]


def test_any_case_file_is_a_task_set_whose_twins_share_a_split(tmp_path):
    cases = [
        replace(
            case,
            id=f"{case.id}{n}",
            twin=f"{case.twin}{n}" if case.labels else None,
            repo=f"r{n}",
            files={},
            context={},
            labels=(),
        )
        for n in range(30)
        for case in (CLEAN, BUGGY)
    ]
    write_cases(tmp_path / "cases.jsonl.gz", cases)
    tasks = ReviewEnvironment(tmp_path / "cases.jsonl.gz").tasks
    assert tasks.splits == ("test", "train")
    assert all(task.split == tasks[task.twin.id].split for task in tasks)
    assert [task.id for task in tasks] == [task.id for task in ReviewTasks(reversed(cases))]


@pytest.mark.parametrize(("cases", "message"), [([], "no tasks"), ([BUGGY, BUGGY], "two tasks have the id")])
def test_a_set_that_cannot_be_played_is_refused(cases, message):
    with pytest.raises(ReviewlabError, match=message):
        ReviewEnvironment(cases)


@pytest.mark.heavy
def test_memory_stays_flat_over_ten_thousand_episodes():
    environment = ReviewEnvironment()

    def held_after(seeds):
        for seed in seeds:
            path = environment.reset(seed=seed).changed_files[0]
            for action in (act("inspect_diff", path=path), comment(f"item{seed} may be null", path=path), REJECT):
                environment.step(action)
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    tracemalloc.start()
    try:
        warm = held_after(range(3000))
        assert held_after(range(3000, 13_000)) - warm < 200_000
    finally:
        tracemalloc.stop()


def test_a_mistyped_field_is_answered_with_the_right_name():
    env = ReviewEnvironment()
    env.reset("easy_auth_001")
    assert "Did you mean 'action_type'" in env.step({"action": "approve"}).observation.error
