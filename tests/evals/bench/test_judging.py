import json
import shutil

import pytest

from reviewlab.core.errors import ReviewlabError
from reviewlab.core.prompt_files import PROMPT_SUFFIX, REPLY_SUFFIX
from reviewlab.engine.calibration import load_calibration
from reviewlab.runtime.folders import cache_folder
from tests.evals.bench.bench_scene import bench, finding, pairs, results, saved_run, sharp_model, write_lines
from tests.support.judges import MODEL, RIGHT, judge, verdict, write_prices

__all__ = ["judge"]


def run(folder, texts, *flags, name="tool"):
    answers = {f"bad{number}": [finding(title=text, body=text)] for number, text in enumerate(texts)}
    answers |= {f"good{number}": [] for number in range(len(texts))}
    return saved_run(folder, name, pairs(len(texts)), answers, *flags)


def recall(scores):
    return scores["overall"]["recall"]["value"]


def test_a_run_names_its_judge_and_is_scored_again_from_its_file_alone(tmp_path, judge):
    first = run(tmp_path, [RIGHT, "Rename it."], "--judge", MODEL)
    assert (recall(first), first["judge"], first["judge_usage"]["calls"], first["exit"]) == (0.5, MODEL, 2, 0)
    shutil.rmtree(cache_folder())
    assert results("report", tmp_path / "tool.run") == first
    assert run(tmp_path, [RIGHT, "Rename it."], "--judge", MODEL) == first
    assert results("report", tmp_path / "tool.run", "--judge", MODEL) == first
    assert len(judge.calls) == 2
    for form in ("text", "markdown"):
        assert f"Judged by {MODEL}" in bench("report", tmp_path / "tool.run", "--format", form).stdout
    unjudged = results("report", tmp_path / "tool.run", "--no-judge")
    assert (recall(unjudged), unjudged["judge"]) == (0, None)
    with pytest.raises(ReviewlabError, match="another value of: judge"):
        run(tmp_path, [RIGHT, "Rename it."])


def test_a_finished_run_is_judged_from_the_cache_and_left_as_it_is(tmp_path, judge):
    assert (recall(run(tmp_path, [RIGHT])), judge.calls) == (0, [])
    before = (path := tmp_path / "tool.run").read_bytes()
    assert results("report", path, "--judge", MODEL, "--offline")["failed"] == 1
    first, again = (results("report", path, "--judge", MODEL) for _ in range(2))
    assert (recall(first), first["judge"], first["cases"], len(judge.calls)) == (1, MODEL, again["cases"], 1)
    assert path.read_bytes() == before


def test_a_failed_call_leaves_its_case_unscored_until_the_run_is_resumed(tmp_path, judge):
    texts = [RIGHT, "An unlucky one."]
    failed = run(tmp_path, texts, "--judge", MODEL)
    assert (failed["scored"], failed["failed"], recall(failed), failed["exit"]) == (3, 1, 1, 3)
    assert [case["id"] for case in failed["cases"] if f"the judge {MODEL}" in (case["failure"] or "")] == ["bad1"]
    judge.script, asked = verdict("no"), len(judge.calls)
    resumed = run(tmp_path, texts, "--judge", MODEL)
    assert (resumed["failed"], recall(resumed), resumed["exit"], len(judge.calls)) == (0, 0.5, 0, asked + 1)


def test_runs_with_different_judges_are_compared_only_under_one(tmp_path, judge):
    run(tmp_path, [RIGHT], "--judge", MODEL, name="one")
    run(tmp_path, [RIGHT], name="two")
    paths = tmp_path / "one.run", tmp_path / "two.run"
    with pytest.raises(ReviewlabError, match=f"differ in their judge.*one.run has {MODEL}, .*two.run has none"):
        bench("compare", *paths)
    assert list(map(recall, results("compare", *paths, "--judge", MODEL)["runs"])) == [1, 1]
    assert list(map(recall, results("compare", *paths, "--no-judge")["runs"])) == [0, 0]
    assert f"Judged by {MODEL}" in bench("compare", *paths, "--judge", MODEL).stdout


def test_the_judge_spends_within_the_runs_limit_also_when_resumed(tmp_path, judge):
    texts, flags = [f"{RIGHT} {n}" for n in range(8)], ("--judge", MODEL, "--config", write_prices(tmp_path))
    for _ in range(2):
        limited = run(tmp_path, texts, *flags, "--max-cost", 2.5)
        assert 0 < limited["spent_usd"] == pytest.approx(limited["judge_usage"]["cost_usd"])
        assert (limited["spent_usd"] <= 2.5, limited["failed"], limited["exit"]) == (True, 8 - len(judge.calls), 3)
    with pytest.raises(ReviewlabError, match=r"price of .* is not known"):
        run(tmp_path, texts, "--judge", MODEL, "--max-cost", 1, name="unpriced")


def test_a_calibration_names_the_judge_that_measured_it(tmp_path, judge):
    judge.script = lambda call: verdict("no") if "# The comment" in call.prompt else sharp_model(call)
    cases = write_lines(tmp_path / "cases.jsonl", pairs(1))
    results("run", cases, "--with", "openai:reviewer", "--judge", MODEL, "--save-calibration", "--workers", 1)
    assert [(saved.judge, saved.rules) for saved in load_calibration()] == [(MODEL, {"*": (0, 1)})]


def test_saved_replies_can_judge(tmp_path):
    flags = ("--judge", f"replies:{tmp_path / 'asked'}")
    assert run(tmp_path, [RIGHT], *flags)["failed"] == 1
    [prompt] = (tmp_path / "asked").iterdir()
    for same, expected in (("yes", 1), ("no", 0)):
        prompt.with_name(prompt.name.replace(PROMPT_SUFFIX, REPLY_SUFFIX)).write_text(json.dumps(verdict(same)))
        assert recall(run(tmp_path, [RIGHT], *flags)) == expected
