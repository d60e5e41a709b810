import json
import re

import pytest

import reviewlab
from reviewlab.core.case import Case, FileTexts
from reviewlab.core.errors import ReviewlabError
from reviewlab.evals.bench.saved import read_saved
from reviewlab.evals.cases.bundled import load_bundled_cases
from reviewlab.grading.comment import Comment
from tests.evals.bench.bench_scene import SAID, bench, finding, pairs, results, saved_run, twins, write_lines
from tests.support.samples import GUARDED, UNGUARDED


def answers(cases, **given):
    return {case["id"]: given.get(case["id"], []) for case in cases}


def values(scores, *names):
    return [scores[name]["value"] for name in names]


@pytest.fixture
def mixed(tmp_path):
    """One bug found under another category, one missed, a false alarm, and a case with no result."""
    cases = pairs(3)
    given = answers(cases[:4], bad0=[finding(category="vulnerability")], good1=[finding(confidence=0.6)])
    return saved_run(tmp_path, "tool", cases, given | {"good2": []})


def test_the_metrics_of_a_small_run(mixed):
    overall = mixed["overall"]
    assert (mixed["scored"], mixed["failed"], mixed["not_run"]) == (5, 1, 0)
    assert values(overall, "precision", "recall", "f1", "twins_told_apart") == [0.5] * 4
    assert values(overall, "false_alarms", "decision_accuracy", "brier") == pytest.approx([1 / 3, 0.6, 0.185])
    assert values(overall, "cost_usd", "seconds", "caught") == [None] * 3
    assert {"label": "bug", "finding": "vulnerability", "count": 1} in overall["confusion"]["category"]
    assert [bucket["precision"] for bucket in overall["reliability"]] == [0, 1]
    assert values(overall["baselines"]["flag everything"], "f1", "false_alarms", "twins_told_apart") == [0, 1, 0]
    assert values(mixed["by"]["basis"]["injected"], "precision", "recall") == [1, 0.5]
    assert values(mixed["by"]["category"]["bug"], "precision", "recall") == [0.5, 0.5]


def test_baselines_stand_in_every_table_of_scores(mixed, tmp_path):
    sections = bench("report", tmp_path / "tool.run", "--format", "markdown").stdout.split("\n## ")
    tables = [section for section in sections if "\n| " in section and not section.startswith("Failed")]
    assert len(tables) == 11
    assert all("say nothing |" in table and "flag everything |" in table for table in tables)
    assert "Matched mean.py:2" in sections[-1]


def test_a_report_has_three_plots(mixed, tmp_path):
    bench("report", tmp_path / "tool.run", "--report", tmp_path / "out")
    pictures = list((tmp_path / "out").glob("*.png"))
    assert len(pictures) == 3
    assert all(f"]({picture.name})" in (tmp_path / "out/report.md").read_text() for picture in pictures)


def test_a_report_without_the_extra_says_how_to_get_it(mixed, tmp_path, monkeypatch, caplog):
    monkeypatch.setattr("reviewlab.evals.bench.rendering.has_extra", lambda _: False)
    with caplog.at_level("INFO", "reviewlab"):
        bench("report", tmp_path / "tool.run", "--report", tmp_path / "out")
    assert "[bench]" in caplog.text
    assert "## Labels with text" in (tmp_path / "out/report.md").read_text()


def test_places_and_their_controls_stay_out_of_precision(tmp_path):
    placed, control = twins(9, twin=None)
    del placed["labels"][0]["text"]
    cases = [*pairs(1), placed, control]
    overall = saved_run(tmp_path, "tool", cases, answers(cases, bad0=[finding()], bad9=[finding()], good9=[finding()]))[
        "overall"
    ]
    assert values(overall, "precision", "caught", "false_alarms") == [1, 1, 0.5]
    assert overall["counts"]["rated"] == 1
    assert overall["precision"]["low"] < 0.1


def test_sarif_is_read_from_a_folder_and_a_broken_file_fails_alone(tmp_path):
    place = {"physicalLocation": {"artifactLocation": {"uri": "mean.py"}, "region": {"startLine": 2}}}
    log = {
        "version": "2.1.0",
        "runs": [{"results": [{"level": "error", "message": {"text": SAID}, "locations": [place]}]}],
    }
    (tmp_path / "bad0.sarif").write_text(json.dumps(log))
    (tmp_path / "good0.json").write_text('[{"line": "two"}]')
    run = results("run", write_lines(tmp_path / "cases.jsonl", pairs(1)), "--saved", tmp_path, "--workers", 1)
    assert values(run["overall"], "f1", "decision_accuracy", "brier") == [1, 1, None]
    assert "findings.0.start_line" in run["cases"][1]["failure"]


@pytest.mark.parametrize(
    "document",
    [
        [{"id": "bad0", "findings": [finding(path="./mean.py")]}],
        {"id": "bad0", "findings": [finding(path="/home/ci/project/mean.py")]},
        {"bad0": [{"file": "mean.py", "line": 2, "message": SAID, "severity": "High", "category": "logic"}]},
        {"bad0": {"findings": [finding(title="`mean` fails on an empty list", body="", cwe=369)]}},
    ],
)
@pytest.mark.parametrize("indent", [None, 2])
def test_saved_json_is_read_as_other_tools_write_it(tmp_path, document, indent):
    (saved := tmp_path / "tool.json").write_text(json.dumps(document, indent=indent), "utf-8-sig")
    run = results("run", write_lines(tmp_path / "cases.jsonl", pairs(1)[:1]), "--saved", saved, "--workers", 1)
    assert values(run["overall"], "f1", "decision_accuracy") == [1, 1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"runs": []}', "--with sarif:"),
        ('[{"line": 2}]', "entry 1: it has no 'id'"),
        ('{"id": 1}\n{', "line 2"),
        ("[\n{},\n]", "line [23], column"),
    ],
)
def test_a_saved_file_that_answers_no_case_is_refused(tmp_path, text, message):
    (tmp_path / "tool.json").write_text(text)
    with pytest.raises(ReviewlabError, match=message):
        bench("run", write_lines(tmp_path / "cases.jsonl", pairs(1)), "--saved", tmp_path / "tool.json")


def test_a_saved_review_is_graded_as_the_live_one_is():
    change, project = Case("x", {"app.py": FileTexts(GUARDED, UNGUARDED)}).for_reviewers()
    review = reviewlab.review(change)
    saved = read_saved(json.dumps(review.to_dict()).encode(), change, project, "major")
    assert review.findings[0].cwe
    assert saved.comments == tuple(map(Comment.of, review.findings))


def test_cases_that_count_for_nothing_are_pointed_out(tmp_path):
    cases = [{"id": name, "files": pairs(1)[0]["files"]} for name in ("bare", "unread")]
    assert saved_run(tmp_path, "tool", cases, {"bare": [], "unread": [{"where": "mean.py"}]})["unlabelled"] == 1
    with (tmp_path / "tool.run").open("a") as file:
        file.write("\n")
    page = bench("report", tmp_path / "tool.run").stdout
    assert "To mark a case as clean" in page
    assert re.search("neither a 'text' nor a 'path' +unread", page)
    assert "By language" not in page


def test_a_perfect_f1_is_no_surer_than_its_matches_allow(tmp_path):
    run = saved_run(
        tmp_path, "tool", pairs(4), answers(pairs(4), **{f"bad{number}": [finding()] for number in range(4)})
    )
    recall = run["overall"]["recall"]["low"]
    assert run["overall"]["f1"]["low"] == pytest.approx(2 * recall / (1 + recall))


@pytest.mark.parametrize(
    ("count", "verdict", "resampled"), [(3, "too few cases to tell", "cases"), (24, "better", "repositories")]
)
def test_compare_needs_enough_cases(tmp_path, count, verdict, resampled):
    cases = pairs(count)
    saved_run(tmp_path, "mute", cases, answers(cases))
    run = saved_run(
        tmp_path, "keen", cases, answers(cases, **{f"bad{number}": [finding()] for number in range(0, count, 2)})
    )
    recall = results("compare", tmp_path / "mute.run", tmp_path / "keen.run")["comparisons"][0]["differences"]["recall"]
    assert (recall["verdict"], run["resampled"]) == (verdict, resampled)
    assert recall["difference"] == run["overall"]["recall"]


def test_a_leaderboard_ranks_the_runs_and_fits_a_narrow_terminal(tmp_path, monkeypatch):
    cases = pairs(6)
    saved_run(tmp_path, "mute", cases, answers(cases))
    saved_run(tmp_path, "keen", cases, answers(cases, bad0=[finding()], good1=[finding()]))
    monkeypatch.setenv("COLUMNS", "80")
    page = bench("compare", tmp_path / "mute.run", tmp_path / "keen.run").stdout
    names = re.findall(r"(?m)^(\w[a-z ]+?) +12 ", page)
    assert names == ["keen", "mute", "say nothing", "flag everything"]
    assert max(map(len, (page + bench("report", tmp_path / "keen.run").stdout).split("\n"))) <= 80


def test_with_no_file_the_bundled_cases_are_run():
    run = results("run", "--max-cases", 4, "--workers", 1)
    assert {case["id"] for case in run["cases"]} < {case.id for case in load_bundled_cases()}
    assert (run["scored"], run["overall"]["counts"]["pairs"]) == (4, 2)


def test_text_from_a_tool_stays_text(tmp_path):
    saved_run(tmp_path, "tool", pairs(1), {"bad0": [finding(title="<b>\x1b[2J\n# @all")]})
    page = bench("report", tmp_path / "tool.run", "--format", "markdown").stdout
    assert not any(raw in page for raw in ("<b>", "\x1b", "\n# @", "@all"))


def test_bad_input_is_named(tmp_path):
    cases = write_lines(tmp_path / "cases.jsonl", [*pairs(1), {"id": "x"}])
    tasks = write_lines(tmp_path / "tasks.jsonl", [{"id": "x", "entry_point": "f"}])
    for args, words in ((["run", cases], "line 3"), (["report", cases], "line 1"), (["run", tasks], "debugging task")):
        with pytest.raises(ReviewlabError, match=words):
            bench(*args)
