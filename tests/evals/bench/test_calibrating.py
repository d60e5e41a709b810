"""A calibration is shown on the project and language that it was measured on, and nowhere else."""

import json
from dataclasses import replace

import pytest

import reviewlab
from reviewlab.engine.calibration import Calibration, calibration_path, load_calibration, save_calibration
from reviewlab.engine.pipeline import ReviewOptions, run_review
from reviewlab.engine.sources.target import ChangeSelection, open_target
from reviewlab.reports.registry import Screen, load_report
from tests.evals.bench.bench_scene import results, untimed, write_lines
from tests.support.repo import Repo

CONFLICT = "<<<<<<< a\nx\n=======\ny\n>>>>>>> b\n"


def review_in(root, files=None):
    Repo(root).write(files or {"new.py": CONFLICT})
    with open_target(ChangeSelection(root)) as target:
        return run_review(target, ReviewOptions())


def measured_in(root, files=None):
    return {finding.path for finding in review_in(root, files).findings if finding.measured}


def calibrate(tmp_path, **fields):
    case = {"id": "x", "decision": "approve", "files": {"app.py": {"before": "x = 1\n", "after": CONFLICT}}} | fields
    other = {"id": "y", "files": {"app.py": {"after": "x = 1\n"}}, "labels": [{"text": "x is never read"}]} | fields
    return results("run", write_lines(tmp_path / "cases.jsonl", [case, other]), "--workers", 1, "--save-calibration")


@pytest.fixture
def shop(tmp_path):
    repo = Repo.create(tmp_path / "one/shop")
    repo.commit({"app.py": "x = 1\n"})
    return repo


@pytest.fixture
def namesake(tmp_path):
    repo = Repo.create(tmp_path / "two/shop")
    repo.commit({"main.py": "y = 1\n"})
    return repo


def test_it_follows_the_commits_to_other_clones_and_worktrees(shop, namesake, tmp_path):
    calibrate(tmp_path, repo="shop", commit=shop.git("rev-parse", "HEAD"))
    shop.git("clone", "-q", ".", tmp_path / "elsewhere")
    shop.commit({"later.py": "z = 1\n"})
    shop.git("clone", "-q", "--depth=1", shop.root.as_uri(), tmp_path / "shallow")
    assert measured_in(tmp_path / "shallow") == {"new.py"}
    shop.git("worktree", "add", "-q", tmp_path / "branch")
    assert measured_in(shop.root, {"new.py": CONFLICT, "New.java": CONFLICT}) == {"new.py"}
    assert measured_in(tmp_path / "elsewhere") == measured_in(tmp_path / "branch") == {"new.py"}
    assert "measured precision 0% (0 of 1 by" in load_report("text")(review_in(shop.root), Screen())
    assert measured_in(namesake.root) == set()
    finding, *_ = reviewlab.review(reviewlab.Change.from_texts({"new.py": ("", CONFLICT)})).findings
    assert finding.measured is None
    calibrate(tmp_path, repo="shop", commit=namesake.git("rev-parse", "HEAD"))
    calibrate(tmp_path, repo="shop", commit=namesake.git("rev-parse", "HEAD"))
    assert len(load_calibration()) == 2


@pytest.mark.parametrize("url", ["git@example.com:Acme/shop.git", "https://example.com/acme/shop/"])
def test_a_clone_that_lacks_the_commits_is_known_by_its_remote(shop, tmp_path, url):
    calibrate(tmp_path, repo="acme/shop", commit="0123abc" * 5)
    assert measured_in(shop.root) == set()
    shop.git("remote", "add", "origin", url)
    assert measured_in(shop.root) == {"new.py"}


def test_cases_with_no_repository_go_to_the_one_here_with_their_files(shop, namesake, tmp_path, monkeypatch):
    for repo in (namesake, shop):
        monkeypatch.chdir(repo.root)
        calibrate(tmp_path)
    assert (measured_in(shop.root), measured_in(namesake.root)) == ({"new.py"}, set())


def test_format_1_is_not_applied_and_says_how_to_save_it_again(shop):
    calibration_path().parent.mkdir(parents=True)
    calibration_path().write_text(json.dumps({"version": 1, "reviewers": {"builtin": {"*": [1, 2]}}}))
    review = review_in(shop.root)
    assert (review.findings[0].measured, "--save-calibration" in review.notes[-1]) == (None, True)
    calibration_path().write_text("{")
    assert "cannot be read" in review_in(shop.root).notes[-1]


def test_it_ranks_but_decides_nothing_and_stays_out_of_runs(shop, tmp_path):
    files = {"a.py": CONFLICT, "b.py": CONFLICT}
    run = ("run", write_lines(tmp_path / "c.jsonl", [{"id": "x", "files": {"a.py": {"after": CONFLICT}}}]))
    plain, scores = review_in(shop.root, files | {"c.js": CONFLICT}), results(*run, "--workers", 1)
    poor = Calibration("builtin", {"*": (0, 9)}, "python", "shop")
    save_calibration([poor, replace(poor, rules={"*": (9, 9)}, language="javascript")])
    ranked = review_in(shop.root, files)
    assert (plain.findings[0].path, ranked.findings[0].path) == ("a.py", "c.js")
    assert (ranked.decision, ranked.reasons) == (plain.decision, plain.reasons)
    assert untimed(results(*run, "--workers", 1)) == untimed(scores)
