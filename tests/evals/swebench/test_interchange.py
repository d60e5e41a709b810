"""Exporting, importing and scoring, on real repositories and through the command line."""

import json
import shlex
import sys
from dataclasses import replace

import click
import pytest

from reviewlab.cli import reviewlab
from reviewlab.core.errors import ReviewlabError
from reviewlab.envs.debug import DebugTasks
from reviewlab.evals.cases.files import read_tasks, write_tasks
from reviewlab.evals.swebench import scoring
from reviewlab.evals.tasks.patches import make_patch
from reviewlab.evals.tasks.snapshots import File
from reviewlab.runtime.jsonl import write_objects
from tests.support.debugging import TOTAL
from tests.support.repo import Repo
from tests.support.repository_tasks import HIDDEN, PASSING, PATH, RIGHT, SOURCE, VISIBLE, WRONG, make_task
from tests.support.sandboxes import sandbox_or_skip

UNITTEST = f"{shlex.quote(sys.executable)} -m unittest"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    sandbox_or_skip()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("reviewlab.runtime.workers.pool.core_count", lambda: 1)

    def run(line, *more, code=0):
        try:
            ended, message = reviewlab.main([*line.split(), *more], standalone_mode=False) or 0, ""
        except (ReviewlabError, click.Abort) as error:
            ended, message = 2, str(error)
        output = "".join(capsys.readouterr()) + message
        assert ended == code, output
        return output

    return run


def read_lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_an_export_works_with_plain_git_and_comes_back_as_the_same_task(run, tmp_path):
    task = make_task(tmp_path)
    write_tasks("tasks.jsonl", [task, TOTAL])
    stored = sorted((tmp_path / "shop/.git").rglob("*"))
    assert "Left out 1 small task" in run("cases export tasks.jsonl")
    assert sorted((tmp_path / "shop/.git").rglob("*")) == stored
    [instance] = read_lines(tmp_path / "instances.jsonl")
    assert (instance["patch"], json.loads(instance["FAIL_TO_PASS"])) == (task.solution, [VISIBLE, HIDDEN])

    Repo(tmp_path).git("clone", "instances.bundle", "stranger")
    (clone := Repo(tmp_path / "stranger")).git("checkout", instance["base_commit"])
    assert clone.git("rev-list", "--all") == instance["base_commit"], "no history holds the answer"
    assert WRONG in (clone.root / PATH).read_text()
    assert "large_order" not in (clone.root / "tests/test_cart.py").read_text()
    for key in ("patch", "test_patch"):
        (tmp_path / "patch").write_text(instance[key])
        clone.git("apply", "--index", tmp_path / "patch")
    assert clone.git("write-tree") == Repo(tmp_path / "shop").git("rev-parse", "HEAD^{tree}")

    for _ in range(2):
        run("cases export tasks.jsonl -t swe-bench -o list.json")
    assert json.loads((tmp_path / "list.json").read_text()) == [instance]
    assert (tmp_path / "list.bundle").read_bytes() == (tmp_path / "instances.bundle").read_bytes()
    run("cases import swe-bench list.json --repo shop -o back.jsonl")
    assert list(read_tasks("back.jsonl")) == [task]
    assert "not an earlier output" in run("cases export tasks.jsonl -o back.jsonl", code=2)

    run("cases import swe-bench instances.jsonl --repo stranger -o back.jsonl")
    [theirs] = read_tasks("back.jsonl")
    assert (theirs.commit, theirs.bug_patch, theirs.hidden_tests) == (instance["base_commit"], "", (HIDDEN,))
    assert theirs.split == task.split


@pytest.mark.heavy
def test_a_file_in_a_legacy_encoding_with_crlf_survives_the_round_trip(run, tmp_path):
    source = f"# coding: latin-1\n{SOURCE}".replace("- discount", "- discount  # é").replace("\n", "\r\n")
    right, wrong = ({PATH: File(text.encode("latin-1"))} for text in (source, source.replace(RIGHT, WRONG)))
    task = make_task(tmp_path)
    commit = (shop := Repo(tmp_path / "shop")).commit({PATH: right[PATH].data})
    task = replace(task, commit=commit, bug_patch=make_patch(right, wrong), solution=make_patch(wrong, right))
    write_tasks("tasks.jsonl", [task])
    run("cases export tasks.jsonl")
    run("cases import swe-bench instances.jsonl --repo shop -o back.jsonl")
    assert list(read_tasks("back.jsonl")) == [task]
    shop.write({PATH: wrong[PATH].data, "patch": read_lines(tmp_path / "instances.jsonl")[0]["patch"]})
    shop.git("apply", "patch")
    assert (shop.root / PATH).read_bytes() == right[PATH].data


OLD_TESTS = '''import unittest
from shop.cart import count, total

class CartTest(unittest.TestCase):
    def test_count(self):
        """Prices are counted."""
        self.assertEqual(count([1, 2]), 2)

    def test_needs_a_printer(self):
        self.fail()

    def test_total(self):
        self.assertEqual(total([]), 0)
'''


@pytest.mark.heavy
def test_instances_are_checked_by_running_and_the_rest_are_reported(run, tmp_path):
    repo = Repo.create(tmp_path / "clones/acme+shop")
    base = repo.commit({"shop/__init__.py": "", PATH: SOURCE.replace(RIGHT, WRONG), "test_cart.py": OLD_TESTS})
    fixed = repo.commit({PATH: SOURCE, "test_cart.py": OLD_TESTS.replace("[]), 0", "[1]), 1")})
    patch, test_patch = (repo.git("diff", base, fixed, "--", path) for path in (PATH, "test_cart.py"))
    good = {
        "instance_id": "good", "repo": "acme/shop", "base_commit": base, "patch": patch, "test_patch": test_patch,
        "problem_statement": "Too low.", "FAIL_TO_PASS": '["test_total (test_cart.CartTest)"]',
        "PASS_TO_PASS": ["Prices are counted.", "test_needs_a_printer (test_cart.CartTest.test_needs_a_printer)"],
    }  # fmt: skip
    smith = {
        "instance_id": f"acme__shop.{fixed[:8]}.func_basic__x1", "repo": f"swesmith/acme__shop.{fixed[:8]}",
        "patch": repo.git("diff", fixed, base, "--", PATH), "FAIL_TO_PASS": ["test_cart.py::CartTest::test_total"],
    }  # fmt: skip
    faults = {
        "pass here without its patch": {"FAIL_TO_PASS": ["test_count"]},
        "with its patch, test_total fails": {"FAIL_TO_PASS": ["test_total"], "patch": patch.replace(RIGHT, "0")},
        "no clone has its commit": {"base_commit": "abc1234"},
        "its 'patch' does not apply": {"patch": patch.replace(WRONG, "other")},
        "'PASS_TO_PASS' is text, and not valid JSON": {"PASS_TO_PASS": "a, b"},
    }
    bad = (good | fault | {"instance_id": f"bad-{number}"} for number, fault in enumerate(faults.values()))
    write_objects(tmp_path / "in.jsonl", [good, *bad, smith, smith | {"instance_id": "renamed", "base_commit": fixed}])
    command = "cases import swe-bench in.jsonl --clones clones -o tasks.jsonl"
    assert "Give --test-command" in run(command, code=2)
    report = run(command, "--test-command", UNITTEST)
    assert [reason for reason in [*faults, "test_needs_a_printer", "Imported: 3"] if reason not in report] == []

    first, second, renamed = read_tasks("tasks.jsonl")
    assert renamed.solution == second.solution
    assert first.fail_to_pass == first.hidden_tests == second.fail_to_pass == ("test_cart.py::CartTest::test_total",)
    assert first.pass_to_pass == ("test_cart.py::CartTest::test_count",)
    assert (second.repo, second.commit, second.bug_kind) == ("acme/shop", fixed, "func_basic")
    assert f"+    return {RIGHT}" in second.solution
    run("cases export tasks.jsonl -o out.jsonl")
    assert read_lines(tmp_path / "out.jsonl")[0]["base_commit"] == base, "an agent gets SWE-bench's own tree"


def test_predictions_get_the_harnesses_categories_and_a_stopped_run_resumes(run, tmp_path, monkeypatch):
    task = make_task(tmp_path)
    sloppy = f"Here it is:\n```diff\n{task.solution.replace('discount=0', 'rebate=0')}```"
    skipped = "--- /dev/null\n+++ b/conftest.py\n@@ -0,0 +1 @@\n+collect_ignore = ['tests']\n"
    patches = {"fuzzy": sloppy, "cheat": skipped, "null": None, "prose": "I could not.", "broken": task.solution}
    tasks = [replace(task, id=id_) for id_ in (*patches, "absent")]
    tasks[4] = replace(tasks[4], test_command="'")
    write_tasks("tasks.jsonl", tasks)
    by_id = {id_: {"model_name_or_path": "m", "model_patch": patch} for id_, patch in (patches | {"x": ""}).items()}
    (tmp_path / "predictions.json").write_text(json.dumps(by_id))

    graded, score_one = [], scoring._score_one

    def stop_once(runner, job):
        graded.append(job[0].id)
        if graded == ["fuzzy", "cheat"]:
            raise KeyboardInterrupt
        return score_one(runner, job)

    monkeypatch.setattr(scoring, "_score_one", stop_once)
    command = "bench score tasks.jsonl predictions.json -o report.json"
    assert "resume" in run(command, code=2)
    assert "Resolved 20.0% of 5 tasks" in run(command, code=3)
    assert graded == ["fuzzy", "cheat", "cheat", "prose", "broken"]
    report = json.loads((tmp_path / "report.json").read_text())
    assert {key.removesuffix("_ids"): ids for key, ids in report.items() if key.endswith("_ids")} == {
        "submitted": sorted(patches), "completed": ["cheat", "fuzzy"], "resolved": ["fuzzy"], "unresolved": ["cheat"],
        "empty_patch": ["null"], "error": ["broken", "prose"], "infra_failure": ["broken"], "incomplete": ["absent"],
        "unknown": ["x"],
    }  # fmt: skip
    assert report["results"]["broken"]["resolved"] is None
    assert report["results"]["cheat"]["restored_paths"] == ["conftest.py"]


def test_validate_names_every_task_that_cannot_be_played(run, tmp_path):
    task = make_task(tmp_path)
    write_tasks("tasks.jsonl", [task, TOTAL])
    assert "is valid: 1 small task, 1 repository task" in run("cases validate tasks.jsonl")
    assert f"{HIDDEN}  (hidden)" in run("cases show tasks.jsonl shop")
    faults = {
        "'a' fails its own test 1": replace(TOTAL, id="a", solution=TOTAL.buggy_code),
        "'b' passes all its tests": replace(TOTAL, id="b", buggy_code=TOTAL.solution),
        "task c cannot be played: commit abc1234": replace(task, id="c", commit="abc1234"),
        "the solution of task d does not apply": replace(task, id="d", bug_patch=""),
        f"task e passes {PASSING}": replace(task, id="e", fail_to_pass=(HIDDEN, PASSING), pass_to_pass=()),
    }
    write_tasks("tasks.jsonl", faults.values())
    with pytest.raises(ReviewlabError, match="the solution of task d does not apply"):
        DebugTasks([task, faults["the solution of task d does not apply"]])
    assert "4 of 5 tasks cannot be played" in run("cases validate tasks.jsonl", code=2)
    report = run("cases validate tasks.jsonl --run", code=2)
    assert [fault for fault in faults if fault not in report] == []
