"""Cases, debugging tasks, benchmark runs and calibrations that were saved before an upgrade still open after it."""

import gzip
import json
from pathlib import Path

import pytest

from reviewlab.core.case import Edit, FileTexts, Label, TaskTest
from reviewlab.core.errors import ReviewlabError
from reviewlab.engine.calibration import Calibration, calibration_path, load_calibration, save_calibration
from reviewlab.evals.cases.files import read_cases, read_tasks
from tests.evals.bench.bench_scene import results

SAMPLES = Path(__file__).parents[1] / "data/formats"
TWINS = SAMPLES / "cases-v1/twins.jsonl"
TASKS = SAMPLES / "debug-tasks-v1/tasks.jsonl"
RUN = SAMPLES / "bench-run-v1/scripted.run"
CALIBRATION = SAMPLES / "calibration-v1/calibration.json"


def test_mined_cases_open():
    clean, faulty = read_cases(SAMPLES / "cases-v1/history.jsonl")
    assert clean.files == {"quota.py": FileTexts(None, "def fits(used, limit):\n    return used < limit\n")}
    assert (clean.decision, clean.basis, clean.labels) == ("approve", "presumed-clean", ())
    fix = (Edit("stats.py", 2, 1, "    if not xs:\n        return 0"),)
    assert (faulty.basis, faulty.labels) == ("reversed-fix", (Label("stats.py", "old", 2, 3, "bug", fix=fix),))
    assert (faulty.commit[:8], faulty.generated_split) == ("a9e513cb", "train")


def test_twins_open():
    clean, buggy = read_cases(TWINS)
    assert (clean.twin, buggy.twin, buggy.title, buggy.split) == (buggy.id, clean.id, "Write fits", "train")
    [label] = buggy.labels
    assert (label.start_line, label.severity, label.text[:10]) == (2, "major", "Off-by-one")
    assert label.fix == (Edit("quota.py", 2, 2, "    return used < limit"),)


def test_an_old_twin_finds_its_fix_anywhere_in_a_stream(tmp_path):
    clean, buggy = TWINS.read_text().splitlines(keepends=True)
    between = (SAMPLES / "cases-v1/history.jsonl").read_text()
    (path := tmp_path / "cases.jsonl.gz").write_bytes(gzip.compress((buggy + between + clean).encode()))
    first, *_, last = read_cases(path)
    assert [last, first] == list(read_cases(TWINS))


def test_twins_with_their_origin_open():
    [buggy] = (case for case in read_cases(SAMPLES / "cases-v2/twins.jsonl") if case.labels)
    assert (len(buggy.commit), buggy.date, buggy.killing_tests) == (40, "2026-03-04", ("test_quota.py::test_fits",))
    assert (buggy.split, buggy.generated_split, buggy.labels[0].fix[0].start_line) == ("train", "train", 2)


def test_debugging_tasks_open():
    [task] = read_tasks(TASKS)
    assert (task.entry_point, task.tests) == ("double", (TaskTest([3], 6), TaskTest([0], 0)))
    assert ("x + 2" in task.buggy_code, "x * 2" in task.solution) == (True, True)


def test_tasks_with_an_exception_or_a_repository_open():
    [small], [whole] = (read_tasks(SAMPLES / f"debug-tasks-v{version}/tasks.jsonl") for version in (2, 3))
    assert small.tests == (TaskTest([0], 0), TaskTest([-1], raises="ValueError"))
    assert (whole.repo, whole.test_command, whole.clone) == ("acme/shop", "pytest -q", "/home/me/shop")
    assert (whole.hidden_tests, whole.pass_to_pass) == (whole.fail_to_pass[1:], ("test_quota.py::test_equal",))
    assert ("+    return used >" in whole.bug_patch, "+    return used <" in whole.solution) == (True, True)


def test_a_run_is_graded_again():
    run = results("report", RUN)
    assert (run["name"], run["scored"], run["failed"]) == ("openai:scripted", 3, 1)
    assert [run["overall"][name]["value"] for name in ("precision", "recall", "cost_usd")] == [0.5, 0.5, 0.01]
    assert run["spent_usd"] == pytest.approx(0.06)


def test_a_judged_run_is_graded_again_with_no_model():
    run = results("report", SAMPLES / "bench-run-v2/judged.run")
    assert (run["judge"], run["judge_usage"]["calls"], run["scored"], run["failed"]) == ("openai:scripted", 3, 5, 1)
    assert run["overall"]["recall"]["value"] == 0.5


def test_an_old_calibration_is_kept_and_its_run_gives_it_a_repository():
    calibration_path().parent.mkdir(parents=True)
    calibration_path().write_bytes(CALIBRATION.read_bytes())
    assert load_calibration() == [old := Calibration("openai:scripted", {"*": (1, 2)})]
    results("report", RUN, "--save-calibration")
    saved = load_calibration()
    assert (saved[0], {entry.language for entry in saved[1:]}) == (old, {"python"})
    calibration_path().write_bytes((SAMPLES / "calibration-v2/calibration.json").read_bytes())
    assert load_calibration() == saved


@pytest.mark.parametrize(
    ("sample", "later", "read"),
    [
        (TWINS, {"schema": 3, "files": 0}, lambda path: list(read_cases(path))),
        (TASKS, {"schema": 4, "tests": 0}, lambda path: list(read_tasks(path))),
        (RUN, {"version": 4, "setup": 0}, lambda path: results("report", path)),
        (CALIBRATION, {"version": 3, "reviewers": 0}, lambda path: load_calibration()),
        (CALIBRATION, {"version": 3}, lambda path: save_calibration([])),
    ],
)
def test_a_later_version_is_refused_and_left_alone(sample, later, read):
    text = json.dumps(json.loads(sample.read_text().splitlines()[0]) | later)
    (path := calibration_path()).parent.mkdir(parents=True)
    path.write_text(text)
    with pytest.raises(ReviewlabError, match=r"\d, and this reviewlab reads format \d\. Upgrade"):
        read(path)
    assert path.read_text() == text
