"""The whole command with the real CLIs, whose model is the scripted server, and with a real small model."""

import json
import signal
import sys

import pytest

from reviewlab.integrations.doctor import check_models, smoke_test
from reviewlab.settings.schema import Settings
from tests.engine.panel.scene import FAULTY_LINE, NOTHING, UNPARSABLE, claim, reply, set_user_settings, stage, voting
from tests.llm.test_real_clis import processes_of
from tests.support.model_server import Answer

pytestmark = pytest.mark.heavy

REVIEW = ("review", "--format", "json", "--with", "builtin,claude,codex,gemini,openai:m")


def test_five_reviewers_give_one_merged_and_debated_review(shop, real_clis):
    lone = claim(title="Rounding is lost", body="The result is no longer rounded to two decimal places.")

    def answer(call):
        if stage(call) == "review":
            return reply(claim(), lone) if call.protocol == "messages" else reply(claim())
        return voting("disagree" if stage(call) == "challenge" else "withdraw")(call)

    real_clis.server.script = answer
    run = real_clis.reviewlab(*REVIEW, cwd=shop.root)
    review = json.loads(run.stdout)
    assert run.returncode == 1, review["reasons"]
    assert [sorted(finding["reviewers"]) for finding in review["findings"]] == [
        ["claude", "codex", "gemini", "openai:m"]
    ]
    assert [(held["title"], held["debate"]) for held in review["withheld"]] == [("Rounding is lost", "refuted")]
    assert len(real_clis.server.calls) == 6 and all(FAULTY_LINE in call.prompt for call in real_clis.server.calls)
    assert review["usage"]["cost_usd"] is None and review["usage"]["reviewers"]["claude"]["cost_usd"] > 0
    assert json.loads(real_clis.reviewlab(*REVIEW, cwd=shop.root).stdout)["usage"]["calls"] == 0


def test_a_cost_that_the_cli_reports_can_be_limited(shop, real_clis):
    real_clis.server.script = NOTHING
    runs = [
        real_clis.reviewlab("review", "--with", "claude", "--max-cost", limit, cwd=shop.root) for limit in (0.01, 1)
    ]
    assert [run.returncode for run in runs] == [3, 0] and len(real_clis.server.calls) == 1


def test_ctrl_c_ends_every_cli(shop, real_clis):
    shop.write({"run.py": UNPARSABLE})
    real_clis.server.script = Answer(hang=True)
    with real_clis.start(sys.executable, "-m", "reviewlab", *REVIEW, cwd=shop.root) as process:
        real_clis.server.wait_for_calls(4)
        process.send_signal(signal.SIGINT)
        review = json.loads(process.communicate(timeout=60)[0])
    assert process.returncode == 130 and review["findings"][0]["reviewers"] == ["builtin"]
    assert processes_of(real_clis) == [] and list(real_clis.temporary.iterdir()) == []


def test_doctor_finds_the_clis_and_calls_each_once(real_clis, monkeypatch):
    real_clis.use_in_this_process(monkeypatch)
    real_clis.server.script = NOTHING
    assert [row.status for row in check_models(Settings())][:3] == ["ok"] * 3 and real_clis.server.calls == []
    # Claude Code's key is also that of the API, for which no model is named.
    calls = [row[:2] for row in smoke_test(Settings(), [], 90)]
    assert calls == [("warning", "anthropic"), ("ok", "claude"), ("ok", "codex"), ("ok", "gemini")]
    assert len(real_clis.server.calls) == 3


def test_a_real_model_is_either_understood_or_escalated(shop, small_model):
    set_user_settings(f"[models.openai]\ncontext-tokens = {small_model.context_tokens}\noutput-tokens = 200\n")
    review = shop.review("--with", small_model.name, "--timeout", 280, env=small_model.environment)
    assert review["usage"]["input_tokens"] > 500 and review["usage"]["output_tokens"] > 0
    # It may ramble until the output limit, which has to end as a failure.
    assert review["files"][0]["coverage"] == "reviewed" or (review["exit"] == 3 and "cut short" in review["reasons"][0])
    assert all(
        finding["path"] == "cart.py" and finding["start_line"] <= 7 <= finding["end_line"]
        for finding in review["findings"]
    )
