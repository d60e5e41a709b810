import os
from pathlib import Path

import pytest

from reviewlab.core.errors import ReviewlabError
from tests.evals.bench.bench_scene import bench, finding, pairs, results, sharp_model, untimed, write_lines
from tests.support.model_server import Answer, ModelServer


@pytest.fixture
def server(monkeypatch):
    with ModelServer(sharp_model) as running:
        monkeypatch.setenv("OPENAI_BASE_URL", running.environment["OPENAI_BASE_URL"])
        yield running


@pytest.fixture
def live(tmp_path, server):
    def run(*flags, cases=None, command="run", out="run"):
        path = write_lines(tmp_path / "cases.jsonl", cases or pairs(2))
        return results(command, path, "--with", "openai:a", "--no-cache", "--workers", 1, "-o", tmp_path / out, *flags)

    return run


def test_a_model_is_measured_and_sees_no_label(live, server):
    overall = live()["overall"]
    assert [overall[name]["value"] for name in ("f1", "twins_told_apart", "cost_usd")] == [1, 1, None]
    sent = "".join(call.system + call.prompt for call in server.calls)
    assert not any(secret in sent for secret in ("list is empty", "bad0", "good0", "presumed-clean"))


def test_results_do_not_depend_on_the_workers(live):
    assert untimed(live()) == untimed(live("--workers", 2, out="other"))


def test_a_killed_run_asks_only_for_what_it_lacks(live, server, tmp_path):
    whole = live()
    (tmp_path / "run").write_bytes((tmp_path / "run").read_bytes()[:-20])
    assert results("report", tmp_path / "run")["not_run"] == 1
    server.calls.clear()
    assert untimed(live()) == untimed(whole)
    assert len(server.calls) == 2  # the preflight and one case


def test_a_run_that_lost_its_final_newline_is_whole(live, server, tmp_path):
    whole = live()
    (tmp_path / "run").write_bytes((tmp_path / "run").read_bytes().rstrip())
    server.calls.clear()
    assert untimed(live()) == untimed(whole) == untimed(results("report", tmp_path / "run"))
    assert server.calls == []


def test_corrected_labels_are_scored_with_no_new_call(live, server):
    live()
    server.calls.clear()
    cases = pairs(2)
    cases[0]["labels"][0]["text"] = "The name is misspelled"
    assert live(cases=cases)["overall"]["recall"]["value"] == 0.5
    assert not server.calls


def test_a_run_is_not_resumed_with_another_model_under_the_same_name(live, server, tmp_path, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url)
    (config := tmp_path / "models.toml").write_text("[models.'anthropic:a']\nmodel = 'b'")
    live("--max-cases", 1, "--with", "anthropic:a", "--config", config)
    assert {(call.protocol, call.model) for call in server.calls} == {("messages", "b")}
    with pytest.raises(ReviewlabError, match="models"):
        live("--with", "anthropic:a")


def test_a_run_is_not_resumed_with_another_panel(live):
    live("--max-cases", 1)
    with pytest.raises(ReviewlabError, match="reviewers"):
        live("--with", "builtin")


def test_a_sample_keeps_twins_together(live):
    cases = pairs(4)
    cases[4]["labels"][0]["category"] = "vulnerability"
    assert [case["id"] for case in live("--category", "vulnerability", cases=cases)["cases"]] == ["bad2", "good2"]
    assert live("--max-cases", 4, cases=cases)["overall"]["counts"]["pairs"] == 2


def test_a_failed_case_is_counted_apart_and_tried_again(live, server):
    server.script = lambda call: "No JSON." if "values_1) / 7" in call.prompt else sharp_model(call)
    run = live("--require-success")
    assert (run["scored"], run["failed"], run["exit"]) == (3, 1, 3)
    server.script = sharp_model
    assert live("--require-success")["exit"] == 0


def test_an_unfinished_debate_is_a_failure(live, server):
    server.script = lambda call: (
        "No JSON." if '"verdicts"' in call.system or call.model == "x" else {"findings": [finding(confidence=0.1)]}
    )
    assert live("--with", "openai:a,openai:b", "--max-cases", 1)["failed"] == 1


def test_a_silent_model_fails_the_preflight(live, server):
    server.script = Answer(hang=True)
    with pytest.raises(ReviewlabError, match="--preflight-timeout"):
        live("--preflight-timeout", 0.2)
    assert not any("mean" in call.prompt for call in server.calls)


@pytest.mark.parametrize("workers", [1, pytest.param(2, marks=pytest.mark.heavy)])
def test_the_cost_limit_holds_for_the_whole_run(live, server, workers):
    home = Path(os.environ["REVIEWLAB_HOME"])
    home.mkdir()
    (home / "settings.toml").write_text("[models.openai]\ninput-price = 0\noutput-price = 100\n")
    server.script = Answer('{"findings": []}', tokens=(10, 1000))  # ten cents a call
    for limit, calls in ((0.55, 5), (0.55, 5), (2.05, 20)):
        run = live("--max-cost", limit, "--workers", workers, cases=pairs(12))
        assert (len(server.calls), run["spent_usd"]) == (calls, pytest.approx(calls / 10))
    assert (run["scored"], run["failed"], run["not_run"]) == (18, 0, 6)


def test_an_ablation_reruns_without_each_part(live, server):
    def script(call):
        if '"verdicts"' in call.system:
            return {
                "verdicts": [
                    {"id": 1, "reason": "No.", "verdict": "withdraw" if '"withdraw"' in call.system else "disagree"}
                ]
            }
        claims = [finding(), finding(path="ghost.py"), finding(start_line=900, end_line=900, quote="absent()")]
        return {"findings": claims if call.model == "a" and "caller.py" in call.prompt else []}

    server.script = script
    [case, _] = pairs(1)
    case["context"] = {"caller.py": "from mean import mean\n\n\ndef show(rows):\n    print(mean(rows))\n"}
    ablation = live("--with", "openai:a,openai:b", cases=[case], command="ablate")
    said = {run["name"]: run["overall"]["counts"]["comments"] for run in ablation["runs"]}
    assert said["without grounding"] >= 1
    del said["without grounding"]
    expected = {"whole panel": 0, "without evidence": 0, "without debate": 1, "without openai:a": 0}
    assert said == expected | {"without openai:b": 1}
    assert any(
        "def mean" in call.prompt and "caller.py" not in call.prompt for call in server.calls if call.model == "b"
    )


def test_cases_that_cannot_calibrate_are_refused_before_any_call(live, server, tmp_path):
    cases = pairs(1)
    del cases[0]["labels"][0]["text"]
    with pytest.raises(ReviewlabError, match="cases twins"):
        live("--save-calibration", cases=cases)
    assert not server.calls
    live(cases=cases)
    with pytest.raises(ReviewlabError, match="cases twins"):
        bench("report", tmp_path / "run", "--save-calibration")


def test_the_builtin_reviewer_is_ablated_by_its_families_of_rules(tmp_path):
    case = {"id": "x", "decision": "reject", "files": {"b.txt": {"after": "<<<<<<< a\nx\n=======\ny\n>>>>>>> b\n"}}}
    ablation = results("ablate", write_lines(tmp_path / "cases.jsonl", [case]), "--workers", 1)
    right = {run["name"]: run["overall"]["decision_accuracy"]["value"] for run in ablation["runs"]}
    assert (right.pop("without broken files and secrets"), set(right.values()), ablation["exit"]) == (0, {1}, 0)


def test_giving_no_decision_is_scored_as_a_wrong_one(tmp_path):
    cases = pairs(1)
    for case in cases:
        case["files"]["mean.zig"] = {"before": "", "after": "const mean = 1;\n"}
    path = write_lines(tmp_path / "cases.jsonl", cases)
    overall = results("run", path, "--workers", 1, "-o", tmp_path / "run")["overall"]
    assert [overall[name]["value"] for name in ("recall", "decision_accuracy", "twins_told_apart")] == [0, 0, 0]
