import json
from dataclasses import replace

import jsonschema
import pytest

from reviewlab.core.case import FileTexts
from reviewlab.core.errors import ReviewlabError
from reviewlab.envs.agents.evaluation import Evaluation
from reviewlab.envs.agents.model import parse_action
from reviewlab.envs.agents.registry import make_agent
from reviewlab.envs.agents.rollouts import RolloutRunner
from reviewlab.envs.review import ReviewTasks
from reviewlab.llm.budget import Budget
from reviewlab.llm.failures import ModelError
from tests.envs.review.review_scene import BEFORE, BUGGY, DEFECT, FAULTY, PATH, READ, REJECT, act, comment
from tests.support.model_server import Answer, ModelServer
from tests.support.samples import TOKEN

MODEL = "openai:scripted"


@pytest.fixture
def server(monkeypatch):
    with ModelServer() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.environment["OPENAI_BASE_URL"])
        yield server


def scores_of(runner, task_id, episodes=None, **options):
    agents = {MODEL: make_agent(MODEL, runner.environment, **options)}
    evaluation = Evaluation(runner, agents, [[task_id]], episodes=episodes)
    evaluation.run()
    return evaluation.scores[MODEL]


def reviewing(case=BUGGY, **options):
    return scores_of(RolloutRunner("review", ReviewTasks([case]), workers=1), case.id, **options)


def test_a_model_reviews_from_numbered_code_and_is_never_shown_the_answer(server):
    server.script = [*READ, "Let me think.", comment(), REJECT]
    scores = reviewing(replace(BUGGY, id="buggy-17"))
    assert (scores.total.mean_reward, scores.total.invalid_actions, scores.usage.calls) == (1, 1, 5)
    prompt = server.calls[3].prompt
    assert "\n+6|    return customer.email\n" in prompt
    assert "\n6|    return customer.email\n" in prompt
    assert "The action was refused" in prompt
    assert "buggy-17" not in prompt
    assert DEFECT not in prompt
    jsonschema.validate(comment(side=None, end_line=None, replacement=None), server.calls[0].schema)


def test_a_model_debugs(server):
    runner = RolloutRunner.of("debug", workers=1)
    task = runner.tasks.choose(seed=0).task
    server.script = [act("analyze", code=None), act("fix", code=task.solution), act("submit")]
    assert scores_of(runner, task.id).total.mean_reward == 1.1
    assert f"|def {task.entry_point}(" in server.calls[0].prompt
    assert task.id not in server.calls[0].prompt


def test_no_secret_is_sent(server):
    files = {PATH: FileTexts(BEFORE, f'{FAULTY}key = "{TOKEN}"\n'), ".env": FileTexts(None, "DB=hunter2\n")}
    looks = [*READ, act("inspect_diff", path=".env"), act("inspect_file", path=".env"), act("search", text="=")]
    server.script = [*looks, REJECT]
    reviewing(replace(BUGGY, files=files))
    assert server.calls[-1].prompt.count("DB=") == 3
    assert TOKEN not in server.calls[-1].prompt
    assert "hunter2" not in server.calls[-1].prompt


def test_the_oldest_steps_make_room_for_the_latest(server, tmp_path):
    (config := tmp_path / "models.toml").write_text("[models.openai]\ncontext-tokens = 8000\noutput-tokens = 500\n")
    context = {f"{name}.txt": f"{name} " * 3000 for name in ("first", "later")}
    server.script = [*(act("inspect_file", path=path) for path in context), REJECT]
    reviewing(replace(BUGGY, context=context), config=config)
    assert "later later" in server.calls[-1].prompt
    assert "first first" not in server.calls[-1].prompt


def test_a_prompt_that_the_server_truncates_is_sent_again_without_the_oldest_steps(server):
    context = {"first.txt": "first " * 3000, "later.txt": "later\n"}
    actions = [*(act("inspect_file", path=path) for path in context), REJECT]

    def script(call):
        tokens = (len(call.system) + len(call.prompt)) // 3
        limit = 2050 if "# Step 2" in call.prompt else tokens
        return Answer(json.dumps(actions[call.prompt.count("# Step")]), tokens=(min(tokens, limit), 10))

    server.script = script
    scores = reviewing(replace(BUGGY, context=context))
    assert (scores.total.scored, scores.total.steps) == (1, 3)
    assert "1|later" in server.calls[-1].prompt
    assert "first first" not in server.calls[-1].prompt


def test_an_episode_in_which_the_model_fails_is_unscored_and_not_zero(server):
    server.script = ["", *READ, comment(), REJECT]
    scores = reviewing(episodes=2)
    assert (scores.total.scored, scores.total.mean_reward, scores.failures.total()) == (1, 1, 1)


def test_a_reply_that_the_limit_cut_short_is_not_held_against_the_model(server):
    server.script = Answer('{"action_ty', cut_short=True)
    scores = reviewing(budget=Budget(max_tokens=3000))
    assert (scores.total.invalid_actions, scores.failures.total(), len(server.calls)) == (0, 1, 1)


def test_a_limit_on_cost_needs_a_price(server):
    with pytest.raises(ReviewlabError, match="price"):
        reviewing(budget=Budget(max_cost=1))


def test_a_failure_that_would_repeat_ends_the_run(server):
    server.script = Answer("bad key", status=401)
    with pytest.raises(ModelError, match="login"):
        reviewing(episodes=5)
    assert len(server.calls) == 1


@pytest.mark.parametrize(
    "form",
    ["{}", "```json\n{}\n```", 'Not {{"action_type": "approve"}}, but {}.', '{{"action": {}}}',
     '{}<think>{{"action_type": 1}}</think>'],
)  # fmt: skip
def test_an_action_is_found_in_whatever_surrounds_it(form):
    action = act("comment", text='It sends {"action_type": "x"} twice.')
    assert parse_action(form.format(json.dumps(action | {"line": None}))) == action
