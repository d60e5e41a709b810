import json

import pytest

from reviewlab.engine.calibration import load_calibration
from reviewlab.evals.cases.files import read_cases, read_tasks
from reviewlab.evals.cases.validation import parse_case
from tests.evals.bench.bench_scene import finding, results, write_lines
from tests.support.manual import blocks, walk
from tests.support.model_server import ModelServer
from tests.support.repository_tasks import write_task_file
from tests.support.sandboxes import sandbox_or_skip

BARE = "def mean(xs):\n    return sum(xs) / len(xs)\n"
GUARDED = "def mean(xs):\n    if not xs:\n        return 0\n    return sum(xs) / len(xs)\n"
PULL = "https://github.com/acme/shop/pull/7"


@pytest.fixture
def clone(repo):
    repo.commit({"mean.py": BARE}, "Write mean")
    repo.commit({"quota.py": "LIMIT = 3\n"}, "Set a limit")
    repo.commit({"mean.py": GUARDED}, "Fix the mean of nothing")
    return {"path/to/clone": repo.root}


def example(page):
    return next(json.loads(block.code) for block in blocks(page) if block.language == "json")


def lay_out_data_sets(repo, folder):
    repo.git("update-ref", "refs/pull/7/head", "HEAD")
    repo.git("update-ref", "refs/pull/7/merge", "HEAD")
    repo.git("clone", "-q", "--mirror", ".", folder / "clones/acme+shop")
    comment = {"is_ai_comment": False, "note": "0 is no mean", "path": "mean.py", "side": "right"}
    commits = {"source_commit": repo.git("rev-parse", "HEAD~1"), "target_commit": repo.git("rev-parse", "HEAD")}
    aacr = {"githubPrUrl": PULL, "comments": [comment | {"from_line": 3, "to_line": 3}]} | commits
    martian = {"url": PULL, "comments": [{"comment": "0 is no mean", "severity": "High"}]}
    for path, text in {
        "aacr-bench/dataset/positive_samples.json": json.dumps([aacr]),
        "code-review-benchmark/offline/golden_comments/shop.json": json.dumps([martian]),
        "QuixBugs/python_programs/mean.py": BARE,
        "QuixBugs/correct_python_programs/mean.py": GUARDED,
        "QuixBugs/json_testcases/mean.json": "[[[]], 0]\n",
    }.items():
        (folder / path).parent.mkdir(parents=True)
        (folder / path).write_text(text)


def test_cases(repo, clone, tmp_path):
    lay_out_data_sets(repo, tmp_path)
    buggy_id = """$(grep -m1 injected twins.jsonl | cut -d'"' -f6)"""
    printed = walk("cases.md", tmp_path, replace=clone | {"3fa9": buggy_id})
    assert "basis          injected-untested" in printed
    for name in ("aacr.jsonl.gz", "martian.jsonl.gz"):
        [case] = read_cases(tmp_path / name)
        assert (case.files["mean.py"].after, case.labels[0].text) == (GUARDED, "0 is no mean")
    assert [task.id for task in read_tasks(tmp_path / "tasks.jsonl")] == ["quixbugs-mean"]


def test_swe_bench(tmp_path):
    sandbox_or_skip()
    [task] = read_tasks(write_task_file(tmp_path))
    (tmp_path / "predictions.jsonl").write_text(json.dumps({"instance_id": task.id, "model_patch": task.solution}))
    printed = walk("swe-bench.md", tmp_path, replace={"path/to/clone": "shop"})
    assert "Resolved 100.0% of 1 task" in printed
    assert "3 passed" in printed
    assert [imported.id for imported in read_tasks(tmp_path / "imported.jsonl")] == [task.id]


def test_whole_tree(clone, tmp_path):
    printed = walk("whole-tree.md", tmp_path, replace=clone | {" --repo": " --workers 1 --repo"})
    assert "builtin with --repo\n4 cases scored, 0 failed" in printed
    assert "tasks), with --repo" in printed


def test_mining_history(clone, tmp_path):
    printed = walk("mining-history.md", tmp_path, replace=clone | {"bench run": "bench run --workers 1"})
    assert "1 bug-introducing, 1 presumed-clean" in printed
    assert "1 faulty case and 1 clean" in printed


def test_bench(clone, tmp_path, home):
    (home / "reviewlab").mkdir()
    (home / "reviewlab/settings.toml").write_text("[models.openai]\ninput-price = 1\noutput-price = 1\n")
    smaller = {"twins ": "twins --max-cases 2 ", "bench run": "bench run --workers 1"}
    with ModelServer({"findings": [finding(quote="def mean", start_line=1, end_line=4)]}) as server:
        replace = clone | smaller | {"--with claude": "--with openai:a", "your-model": """echo '{"findings": []}'"""}
        printed = walk("bench.md", tmp_path, env=server.environment, replace=replace)
    assert "openai:a against builtin" in (tmp_path / "out/report.md").read_text()
    assert "replies:asked\n2 cases scored, 0 failed" in printed
    assert "ruff\n2 cases scored, 0 failed" in printed
    assert [(one.reviewer, one.language, one.rules["*"][1]) for one in load_calibration()] == [
        ("openai:a", "python", 2)
    ]


def test_the_example_result_answers_the_example_case(tmp_path):
    assert parse_case(example("cases.md")).labels[0].end_line == 2
    cases, saved = (write_lines(tmp_path / page, [example(page)]) for page in ("cases.md", "bench.md"))
    assert results("run", cases, "--saved", saved, "--workers", 1)["overall"]["f1"]["value"] == 1


def test_matching(tmp_path):
    assert walk("matching.md", tmp_path) == blocks("matching.md")[1].code
