"""What the user is told while models work, and about flags that can have no effect."""

import json
import threading

import pytest

from reviewlab.engine.pipeline import ReviewOptions, run_review
from reviewlab.engine.reviewers.model import pool
from reviewlab.engine.reviewers.model.options import PanelOptions
from reviewlab.engine.sources.target import ChangeSelection, open_target
from tests.engine.panel.scene import NOTHING, claim, panel, reply, script, set_user_settings


def test_a_long_wait_names_the_model(shop, server, monkeypatch):
    monkeypatch.setattr(pool, "LONGEST_SILENCE_SECONDS", 0.1)
    was_told = threading.Event()

    def progress(line):
        if line.startswith("Still waiting for openai:slow after"):
            was_told.set()

    server.script = script(slow=lambda _: was_told.wait(30) and NOTHING)
    with open_target(ChangeSelection(shop.root)) as target:
        review = run_review(
            target, ReviewOptions(("openai:quick", "openai:slow"), models=PanelOptions(progress=progress))
        )
    assert review.decision == "approve"


@pytest.mark.parametrize(
    ("flags", "warning"),
    [(["--focus", "security"], "--with names none"), (["--debate", *panel("a")], "it takes two models")],
)
def test_a_flag_that_the_panel_cannot_follow_is_pointed_out(shop, server, flags, warning):
    assert warning in shop.run("review", *flags).stderr


def test_zero_rounds_is_no_debate(shop, server):
    server.script = script(a=reply(claim()))
    assert shop.review(*panel("a", "b"), "--rounds", 0)["decision"] == "reject" and len(server.calls) == 2


@pytest.mark.parametrize("name", ["openai:a", "classifier:a"])
def test_a_remedy_names_the_reviewer_to_check(shop, server, name):
    server.script = "Looks good to me!"
    assert f"doctor --smoke --with {name}`" in shop.review("--with", name)["reasons"][0]


def test_a_bare_model_name_is_shown_its_prefix(shop):
    assert "openai:MODEL" in shop.run("review", "--with", "qwen3").stderr


def test_the_review_tool_keeps_to_a_budget(shop, server):
    set_user_settings('[mcp]\nreviewers = ["openai:a"]\n')
    answer = json.loads(shop.run("mcp", "call", "review", "--max-tokens", 100).stdout)
    assert (answer["decision"], server.calls) == ("escalate", []) and "--max-tokens 100" in answer["reasons"][0]
