"""A panel's review, by scripted models. The server runs no tests, so proof is seen in the one-file report."""

import json

from playwright.sync_api import expect

from tests.engine.panel import scene
from tests.engine.panel.scene import claim, reply, script, voting
from tests.engine.prove.projects import IMPORTS, PYTEST, STATS, TEST_MEAN, UNGUARDED
from tests.server.test_reviews import model  # noqa: F401
from tests.support.browsing import file, press
from tests.support.model_server import Answer
from tests.support.samples import HOSTILE_MARKUP
from tests.support.sandboxes import sandbox_or_skip


def test_a_debate_and_its_cost_are_shown_and_kept(page, serve, model, check_looks):  # noqa: F811
    def vote(call):
        word = "disagree" if scene.stage(call) == "challenge" else "maintain" if call.model == "a" else "withdraw"
        return voting(word)(call)

    doubtful = claim(title="Rounding is lost", body=f"The result is no longer rounded. {HOSTILE_MARKUP}")
    answer = script(a=reply(claim()), b=reply(doubtful), challenge=vote, defence=vote)
    model.script = lambda call: Answer(json.dumps(answer(call)), tokens=(900, 100))
    scene.set_user_settings(scene.PRICED)
    page.goto(serve(reviewers=("builtin", "openai:a", "openai:b", "openai:c")).url)
    page.get_by_text("Drop files").click()
    page.get_by_label("Changed files").set_input_files([file("cart.py", scene.AFTER["cart.py"])])
    page.get_by_label("Originals").set_input_files([file("cart.py", scene.BEFORE["cart.py"])])
    page.get_by_label("openai:c").uncheck()
    press(page, "Review")
    decision = page.get_by_label("Decision")
    expect(decision).to_contain_text("by builtin, openai:a, openai:b.")
    page.reload()
    expect(decision).to_contain_text("6 model calls, $0.0600")
    assert sorted(call.model for call in model.calls) == list("aaabbb")
    decision.get_by_text("Cost by reviewer").click()
    expect(decision.get_by_role("row", name="openai:b").get_by_role("cell")).to_contain_text(["3", "2,700", "$0.0300"])

    debate = page.locator(".diff-line:has-text('total / count_paid') + tr").get_by_role("group", name="Debate")
    expect(debate).to_contain_text("Disputed in debate")
    expect(debate.get_by_role("listitem")).to_contain_text(["I disagree.", "I maintain."])
    page.get_by_text("1 withheld finding").click()
    withheld = page.locator(".remark", has_text="Rounding is lost")
    expect(withheld).to_contain_text("Refuted in debate")
    expect(withheld).to_contain_text(HOSTILE_MARKUP)
    check_looks()


def test_a_finding_that_a_models_test_proves_shows_the_test_and_its_failure(page, repo, model, tmp_path):  # noqa: F811
    sandbox_or_skip()
    repo.commit({"stats.py": STATS, "tests/test_stats.py": IMPORTS + TEST_MEAN})
    repo.write({"stats.py": UNGUARDED})
    found = claim(path="stats.py", side="old", start_line=2, end_line=2, quote="if not values:", title="No values")
    test = {
        "source": "from stats import mean\ndef test_it():\n    assert mean([]) == 0\n",
        "failure": "ZeroDivisionError",
    }
    model.script = [reply(found), {"tests": [test | {"replacement": None}]}]
    run = repo.run("review", *scene.panel("a"), "--prove", "--test-command", PYTEST, "--format", "html")
    (report := tmp_path / "review.html").write_text(run.stdout, "utf-8")
    page.goto(report.as_uri())
    proof = page.get_by_role("group").filter(has_text="Proven by a test")
    expect(proof.get_by_role("figure")).to_contain_text(["assert mean([]) == 0", "ZeroDivisionError"])
    expect(page.get_by_label("Decision")).to_contain_text("2 model calls, cost unknown")
