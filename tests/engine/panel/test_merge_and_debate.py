import json

import pytest

from reviewlab.llm.tokens import estimate_tokens
from tests.engine.panel.scene import NOTHING, UNPARSABLE, claim, panel, reply, script, set_user_settings, stage, voting
from tests.support.model_server import Answer

PARAPHRASE = claim(title="ZeroDivisionError for an empty list", body="The divisor is 0 if nothing was paid.")
OTHER_FAULT = claim(title="Rounding is lost", body="The result is no longer rounded to two decimal places.")


def test_a_paraphrase_merges_and_needs_no_debate(shop, server):
    server.script = script(a=reply(claim()), b=reply(PARAPHRASE | {"severity": "critical"}))
    [finding] = shop.review(*panel("a", "b"))["findings"]
    assert (sorted(finding["reviewers"]), finding["severity"]) == (["openai:a", "openai:b"], "critical")
    assert finding["confidence"] > 0.8 and len(server.calls) == 2
    assert finding["fingerprint"] == shop.review(*panel("a"))["findings"][0]["fingerprint"]


def test_repeating_itself_is_no_agreement_and_another_fault_stays_apart(shop, server):
    server.script = reply(claim(), PARAPHRASE, OTHER_FAULT)
    findings = shop.review(*panel("a"))["findings"]
    assert [(finding["reviewers"], finding["confidence"]) for finding in findings] == [(["openai:a"], 0.8)] * 2
    assert findings[0]["fingerprint"] != findings[1]["fingerprint"]


def test_the_same_fault_on_two_lines_is_two_findings(repo, server):
    repo.commit()
    repo.write({"cart.py": "a = x / n\nb = y / n\n"})
    server.script = reply(*(claim(start_line=n, end_line=n, quote=text) for n, text in ((1, "x / n"), (2, "y / n"))))
    findings = repo.review(*panel("a", "b"))["findings"]
    assert [(finding["start_line"], len(finding["reviewers"])) for finding in findings] == [(1, 2), (2, 2)]


def test_a_rules_finding_keeps_its_fingerprint_and_is_never_debated(repo, server):
    repo.commit()
    repo.write({"run.py": UNPARSABLE})
    alone = repo.review()["findings"][0]
    echo = claim(path="run.py", start_line=1, end_line=1, quote="def run(:", title=alone["title"], confidence=0.1)
    server.script = script(a=reply(echo), challenge=voting("disagree"), defence=voting("withdraw"))
    merged = repo.review(*panel("a", "b", "builtin"))["findings"][0]
    assert (merged["fingerprint"], merged["severity"]) == (alone["fingerprint"], alone["severity"])
    assert merged["reviewers"] == ["builtin", "openai:a"] and len(server.calls) == 2


def test_an_analysers_result_merges_with_a_rules_and_no_model_is_needed(repo, tmp_path):
    repo.commit()
    repo.write({"run.py": UNPARSABLE})
    [alone] = repo.review()["findings"]
    place = {"physicalLocation": {"artifactLocation": {"uri": "run.py"}, "region": {"startLine": 1}}}
    results = [{"ruleId": "E1", "message": {"text": alone["title"]}, "locations": [place]}]
    (log := tmp_path / "log.sarif").write_text(json.dumps({"version": "2.1.0", "runs": [{"results": results}]}))
    [merged] = repo.review("--with", f"sarif:{log},builtin")["findings"]
    assert (merged["reviewers"], merged["fingerprint"]) == (["builtin", f"sarif:{log}"], alone["fingerprint"])


@pytest.mark.parametrize(
    ("challenge", "defence", "severity", "result", "code"),
    [
        ("agree", None, "major", "upheld", 1),
        ("unsure", None, "major", None, 1),
        ("disagree", "maintain", "major", "disputed", 1),
        ("disagree", "maintain", "critical", "disputed", 3),
        ("disagree", "withdraw", "critical", "refuted", 0),
    ],
)
def test_the_outcomes_of_a_debate(shop, server, challenge, defence, severity, result, code):
    server.script = script(a=reply(claim(severity=severity)), challenge=voting(challenge), defence=voting(defence))
    review = shop.review(*panel("a", "b"))
    [finding] = review["withheld" if result == "refuted" else "findings"]
    assert (finding["debate"], finding["reviewers"], review["exit"]) == (result, ["openai:a"], code)
    turns = [(call.model, stage(call)) for call in server.calls[2:]]
    assert turns == [("b", "challenge"), ("a", "defence")][: 2 if defence else 1]
    assert "+7|" in server.calls[2].prompt and "|def count_paid(items):" in server.calls[2].prompt


def test_a_doubtful_agreement_is_challenged_by_the_model_with_no_stake(shop, server):
    doubt = reply(claim(confidence=0.3))
    server.script = script(a=doubt, b=doubt, challenge=voting("agree"))
    assert shop.review(*panel("a", "b", "c"))["findings"][0]["debate"] == "upheld"
    assert [call.model for call in server.calls[3:]] == ["c"]


def test_rounds_are_batched_and_bounded(shop, server):
    server.script = script(a=reply(claim(), OTHER_FAULT), challenge=voting("disagree"), defence=voting("maintain"))
    findings = shop.review(*panel("a", "b"), "--effort", "deep")["findings"]
    assert [stage(call) for call in server.calls[2:]] == ["challenge", "defence"] * 2
    assert [finding["debate"] for finding in findings] == ["disputed"] * 2 and "|I maintain." in server.calls[4].prompt


def test_a_debate_fits_a_small_context(repo, server):
    set_user_settings("[models.openai]\ncontext-tokens = 6000\n")
    repo.commit()
    repo.write({"cart.py": "".join(f"row{n} = [{'1, ' * 900}] / count{n}\n" for n in range(1, 4))})
    said = [claim(start_line=n, end_line=n, quote=f"/ count{n}", body="It may be 0. " * 200) for n in range(1, 4)]
    server.script = script(a=reply(*said), challenge=voting("agree"))
    assert [finding["debate"] for finding in repo.review(*panel("a", "b"))["findings"]] == ["upheld"] * 3
    assert all(estimate_tokens(call.system + call.prompt) + call.body["max_tokens"] <= 6000 for call in server.calls)
    assert all(
        any(item["quote"] in call.prompt for call in server.calls if stage(call) == "challenge") for item in said
    )


@pytest.mark.parametrize("flags", [["--no-debate"], ["--effort", "quick"]])
def test_debate_can_be_off(shop, server, flags):
    server.script = script(a=reply(claim()))
    assert shop.review(*panel("a", "b"), *flags)["findings"][0]["debate"] is None and len(server.calls) == 2


@pytest.mark.parametrize(
    ("answers", "result", "cause"),
    [
        ({"challenge": Answer("no", status=401)}, None, "OPENAI_API_KEY"),
        ({"challenge": "I agree."}, None, "no JSON"),
        ({"challenge": voting("disagree"), "defence": Answer("")}, "disputed", "empty reply"),
    ],
)
def test_a_failed_call_is_no_vote_and_escalates(shop, server, answers, result, cause):
    server.script = script(a=reply(claim(severity="minor")), **answers)
    review = shop.review(*panel("a", "b"))
    assert (review["exit"], review["findings"][0]["debate"], len(server.calls) <= 4) == (3, result, True)
    [reason] = review["reasons"]
    assert "debate" in reason and cause in reason and "no vote" in review["findings"][0]["evidence"][-1]["note"]


@pytest.mark.parametrize("answer", [{"verdicts": []}, reply(claim()), "{}"])
def test_json_without_a_verdict_is_an_abstention_and_is_cached(shop, server, answer):
    server.script = script(a=reply(claim(severity="minor")), challenge=answer)
    first, again = shop.review(*panel("a", "b")), shop.review(*panel("a", "b"))
    assert (first["exit"], first["findings"][0]["debate"], again["exit"], again["usage"]["calls"]) == (0, None, 0, 0)
    assert "openai:b abstains" in again["findings"][0]["evidence"][-1]["note"]


@pytest.mark.parametrize(
    ("second", "vote", "severity"),
    [(NOTHING, "unsure", "minor"), (NOTHING, "agree", "major"), (reply(claim(confidence=0.6)), "unsure", "major")],
)
def test_a_doubtful_finding_blocks_only_with_another_model_behind_it(shop, server, second, vote, severity):
    server.script = script(a=reply(claim(confidence=0.6)), b=second, challenge=voting(vote))
    assert [finding["severity"] for finding in shop.review(*panel("a", "b"))["findings"]] == [severity]
