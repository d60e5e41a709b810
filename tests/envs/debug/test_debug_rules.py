from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reviewlab.envs.debug import DebugAction, DebugEnvironment, DebugState
from reviewlab.envs.debug.episode import MAX_STEPS
from reviewlab.envs.environment import NoEpisodeError
from reviewlab.envs.selection import UnknownTaskError
from tests.support.debugging import BUGGY, SOLUTION, TOTAL, act

RAISING = "def total(prices):\n    first = prices[0]\n    return prices[9]\n"


def test_an_episode_starts_with_the_code_and_some_of_the_tests():
    observation = DebugEnvironment([TOTAL]).reset()
    assert (observation.buggy_code, observation.current_code, observation.attempts_left) == (BUGGY, BUGGY, 5)
    assert observation.expected_output == "total([1, 2]) == 3\ntotal([0, 5]) == 5\ntotal([3]) == 3"


def test_a_fix_is_paid_once(env):
    steps = [act(env, "fix", SOLUTION), act(env, "fix", f"{SOLUTION}# again"), act(env, "submit")]
    assert [(step.reward, step.done) for step in steps] == [(1.0, False), (0, False), (0, True)]
    assert (steps[-1].info["score"], steps[-1].info["solved"]) == (1.0, True)


def test_breaking_and_fixing_again_is_not_rewarded_again(env):
    assert [act(env, "fix", code).reward for code in (SOLUTION, BUGGY, SOLUTION)] == [1.0, -0.2, 0]


def test_submit_takes_code_or_the_code_last_tested(env):
    assert act(env, "submit", SOLUTION).reward == 1.0
    env.reset()
    tested = act(env, "test", SOLUTION)
    assert (tested.reward, tested.observation.solved, tested.observation.attempts_left) == (0, False, 5)
    assert act(env, "submit").reward == 1.0


def test_submitting_unfixed_code_costs_one(env):
    _, reward, done, info = act(env, "submit")
    assert (reward, done, info["score"], info["solved"]) == (-1.0, True, -1.0, False)


def test_analysis_is_paid_once(env):
    assert [act(env, "analyze").reward for _ in range(3)] == [0.1, 0, 0]


def test_analysis_shows_the_line_and_its_variables(env):
    feedback = act(env, "analyze", RAISING).observation.feedback
    assert (
        "IndexError: list index out of range\n  line 3: return prices[9]\n  where prices = [1, 2], first = 1"
        in feedback
    )


@pytest.mark.parametrize(
    ("code", "reward", "said"),
    [
        (BUGGY, -0.2, "total([1, 2]) returned 2, not 3"),
        (RAISING, -0.3, "total([1, 2]) failed at line 3: IndexError"),
        ("def total(prices:\n", -0.5, "does not load at line 1: SyntaxError"),
        ("def sum_up(prices): ...", -0.5, "defines no function 'total'"),
        ("def total(prices): return 1\0", -0.5, "null bytes"),
    ],
)
def test_a_failed_attempt_costs_and_says_why(env, code, reward, said):
    step = act(env, "fix", code)
    assert (step.reward, step.observation.attempts_left) == (reward, 4)
    assert said in step.observation.errors[0]


def test_the_fifth_attempt_is_the_last_and_can_still_win(env):
    assert [act(env, "fix", BUGGY).done for _ in range(5)] == [False] * 4 + [True]
    env.reset()
    *_, last = [act(env, "fix", code) for code in [BUGGY] * 4 + [SOLUTION]]
    assert (last.reward, last.done, last.info["solved"], last.info["score"]) == (1.0, True, True, 0.2)


def test_stalling_is_no_cheaper_than_giving_up(env):
    *earlier, last = [act(env, "dance") for _ in range(MAX_STEPS)]
    assert not any(step.done for step in earlier)
    assert (last.done, last.info["truncated"], last.info["score"]) == (True, True, -1.0)


@pytest.mark.parametrize(
    "action",
    [
        {"action_type": "dance"},
        {"action_type": "fix"},
        {"action_type": "fix", "code": 7},
        {"action_type": "fix", "code": "#" * 300_000},
        {"action_type": "fix", "code": "'\ud800'"},
        {"action_type": "test", "cod": ""},
        "fix",
    ],
    ids=range(7),
)
def test_a_bad_action_is_refused_and_the_episode_goes_on(env, action):
    observation, reward, done, info = env.step(action)
    assert observation.error
    assert (reward, done, info, observation.attempts_left) == (0, False, {"invalid": True}, 5)
    assert env.step(DebugAction(action_type="fix", code=SOLUTION)).reward == 1.0


def test_a_step_outside_an_episode_fails_loudly():
    env = DebugEnvironment([TOTAL])
    assert env.state() == DebugState()
    with pytest.raises(NoEpisodeError, match="Call reset first"):
        act(env, "test")
    with pytest.raises(UnknownTaskError, match="Did you mean 'total'"):
        env.reset("totl")
    env.reset()
    act(env, "submit")
    with pytest.raises(NoEpisodeError, match="is over"):
        act(env, "test")


@settings(max_examples=25)
@given(
    st.lists(
        st.tuples(
            st.sampled_from(["analyze", "fix", "fix", "test", "dance"]),
            st.sampled_from([None, BUGGY, SOLUTION, RAISING, "("]),
        ),
        max_size=8,
    )
)
def test_step_rewards_add_up_to_the_score(actions):
    env = DebugEnvironment([TOTAL])
    env.reset()
    steps = []
    for action in [*actions, ("submit", None)]:
        if not env.state().done:
            steps.append(act(env, *action))
    score = steps[-1].info["score"]
    assert sum(step.reward for step in steps) == pytest.approx(score)
    assert sum(steps[-1].info["breakdown"].values()) == pytest.approx(score)
    assert -3.0 <= score == env.state().total_reward <= 1.1


def play(seed):
    env = DebugEnvironment()
    first = env.reset(split="train", seed=seed)
    return [first, act(env, "analyze"), act(env, "fix", env.tasks[first.task_id].task.solution), act(env, "submit")]


def test_the_same_seed_gives_the_same_episode_however_many_sessions_play():
    alone = [play(seed) for seed in range(12)]
    assert len({episode[0].task_id for episode in alone}) > 1
    with ThreadPoolExecutor(60) as threads:
        assert list(threads.map(play, list(range(12)) * 5)) == alone * 5


def test_feedback_holds_no_address_and_can_always_be_sent(env):
    code = "def total(prices):\n lazy, box = iter(prices), object()\n print('\\ud800\\x1b')\n raise ValueError(box)"
    observation = act(env, "analyze", code).observation
    assert "ValueError: <object object at 0x>" in observation.feedback
    assert not any(character.isdigit() for character in observation.feedback.rpartition("lazy")[2].replace("0x", ""))
    assert observation.results[0].output == "\\ud800\\x1b\n"
    assert observation.model_dump_json()


def test_a_hidden_failure_is_not_counted_among_the_visible_tests(env):
    answers = {tuple(test.args[0]): test.expected for test in env.reset().visible_tests}
    observation = act(env, "fix", f"def total(prices): return {answers}.get(tuple(prices))").observation
    assert observation.feedback == "The fix failed. Passed 3 of 3 visible tests."
    assert observation.errors == ["At least one hidden test fails."]
