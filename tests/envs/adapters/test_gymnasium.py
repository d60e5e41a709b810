import gymnasium
import pytest
from gymnasium.utils.env_checker import check_env

from reviewlab.core.errors import ReviewlabError
from reviewlab.envs.adapters.gymnasium import GymEnvironment, register
from reviewlab.envs.review import ReviewEnvironment


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ["Review", "Debug"])
def test_gymnasiums_checker_passes_with_no_warning(name):
    register()
    env = gymnasium.make(f"reviewlab/{name}-v1").unwrapped
    check_env(env)
    assert env.observation_space.sample() in env.observation_space
    assert {"action_type": "merge"} not in env.action_space


def test_a_seed_gives_the_episode_that_it_gives_in_process():
    seen, _ = GymEnvironment(split="test").reset(seed=5)
    assert seen == ReviewEnvironment().reset(split="test", seed=5).model_dump()


def test_deciding_terminates_and_running_out_of_steps_truncates():
    env = GymEnvironment()
    seen, _ = env.reset(options={"task_id": "easy_auth_001"})
    assert [env.step({})[2:4] for _ in range(seen["steps_left"])][-2:] == [(False, False), (False, True)]
    env.reset()
    assert env.step({"action_type": "approve"})[2:4] == (True, False)


def test_an_action_may_carry_a_replacement():
    env = GymEnvironment()
    env.reset(options={"task_id": "easy_auth_001"})
    code = "@login_required\n@admin_required"
    env.step({"action_type": "comment", "path": "routes/admin.py", "line": 20, "replacement": code})
    assert env.step({"action_type": "reject"})[4]["breakdown"]["labels"][0]["found"]


def test_a_mistyped_option_is_refused():
    with pytest.raises(ReviewlabError, match="task_id"):
        GymEnvironment().reset(options={"task": "easy_auth_001"})


def test_several_run_as_a_vector():
    envs = gymnasium.vector.SyncVectorEnv([GymEnvironment] * 2)
    envs.reset(seed=0)
    terminated = envs.step(({"action_type": "approve"}, {"action_type": "search", "text": "x"}))[2]
    assert terminated.tolist() == [True, False]


def test_make_takes_what_trainers_pass_and_refuses_a_wrong_split():
    register()
    assert gymnasium.make("reviewlab/Debug-v1", render_mode=None, no_sandbox=True).reset(seed=1)[0]["buggy_code"]
    with pytest.raises(ReviewlabError, match="Did you mean 'test'"):
        gymnasium.make("reviewlab/Review-v1", split="tst")
