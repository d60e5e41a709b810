"""Findings' fixes in the benchmark."""

from dataclasses import replace

import pytest

from reviewlab.core.case import Case, FileTexts, Label
from reviewlab.evals.cases.files import write_cases
from reviewlab.grading.fixes import find_fix
from tests.evals.bench.bench_scene import bench, finding, results, saved_run, twins
from tests.support.samples import GUARDED, UNGUARDED

RIGHT, OTHER = "    return sum(values_0) / (len(values_0) or 1)", "    return statistics.fmean(values_0 or [0])"
VAGUE = {"title": "Hm", "body": ""}


def score(folder, found, basis="injected", fix=RIGHT):
    case = twins(0)[0] | {"basis": basis, "twin": None}
    case["labels"][0]["fix"] = [{"path": "mean.py", "start_line": 2, "end_line": 2, "text": fix}]
    overall = saved_run(folder, "tool", [case], {"bad0": found})["overall"]
    return overall["recall"]["value"], overall["right_fixes"]["value"]


def fixing(code, **fields):
    return finding(fix={"start_line": 2, "end_line": 2, "original": "", "replacement": code}, **fields)


@pytest.mark.parametrize(
    ("found", "injected", "mined"),
    [
        ([finding()], (1, 0), (1, 0)),
        ([finding(replacement=RIGHT, **VAGUE)], (1, 1), (1, 1)),
        ([fixing(RIGHT, start_line=40, end_line=40, **VAGUE)], (1, 1), (1, 1)),
        ([fixing(OTHER)], (0, 0), (1, 0)),
        ([fixing(OTHER, **VAGUE)], (0, 0), (0, 0)),
        ([fixing("    return (")], (0, 0), (0, 0)),
        ([fixing(RIGHT, **VAGUE), fixing(OTHER, **VAGUE)], (0, 0), (0, 0)),
    ],
)
def test_another_fix_is_wrong_only_where_the_fault_was_made_from_the_known_one(tmp_path, found, injected, mined):
    for basis, expected in [("injected", injected), ("bug-introducing", mined)]:
        (folder := tmp_path / basis).mkdir()
        assert score(folder, found, basis) == expected


def test_a_run_is_scored_again_without_its_cases_and_follows_a_corrected_fix(tmp_path):
    assert score(tmp_path, [fixing(OTHER, **VAGUE)]) == (0, 0)
    assert score(tmp_path, [fixing(OTHER, **VAGUE)], fix=OTHER) == (1, 1)
    (tmp_path / "cases.jsonl").unlink()
    assert results("report", tmp_path / "tool.run")["overall"]["right_fixes"]["value"] == 1
    assert "1 label with a known fix" in bench("report", tmp_path / "tool.run").stdout


def test_a_rule_s_fix_counts_and_undoing_the_change_earns_it_with_every_false_alarm(tmp_path):
    files = {"app.py": FileTexts(GUARDED, UNGUARDED)}
    label = Label("app.py", "old", 2, 3, fix=find_fix(files, {"app.py": FileTexts(after=GUARDED)}))
    faulty = Case("faulty", files, decision="reject", basis="reversed-fix", labels=(label,))
    control = replace(faulty, id="control", labels=(), decision="approve", basis="reversed-clean")
    write_cases(
        path := tmp_path / "cases.jsonl", [faulty, replace(control, files={"a.py": FileTexts("a = 1\n", "a = 2\n")})]
    )
    overall = results("run", path, "-o", tmp_path / "builtin.run", "--workers", 1)["overall"]
    rows = [overall, overall["baselines"]["flag everything"], overall["baselines"]["say nothing"]]
    scores = [[row[name]["value"] for name in ("right_fixes", "caught", "false_alarms")] for row in rows]
    assert scores == [[1, 1, 0], [1, 1, 1], [0, 0, 0]]
