"""Twins and mined fixes are verified with any runner, or by a command's exit code."""

import pytest

from reviewlab.engine.prove.request import RunRequest
from reviewlab.evals.cases.files import read_cases
from reviewlab.evals.cases.twins import TwinOptions, make_twins
from tests.evals.mining.test_miner import mine, options  # noqa: F401
from tests.support.runner_projects import DOUBLES, PROJECTS, WORKS, ZERO
from tests.support.sandboxes import sandbox_or_skip

pytestmark = pytest.mark.heavy


@pytest.fixture
def project(request, repo, monkeypatch):
    sandbox_or_skip()
    PROJECTS[request.param].set_up(repo, monkeypatch)
    return PROJECTS[request.param]


@pytest.mark.parametrize("project", ["exit code", "unittest", "go", "node"], indirect=True)
def test_a_twins_bug_is_caught_by_a_test(repo, project, tmp_path):
    repo.commit(project.write_code() | project.write_tests(**WORKS, **ZERO, **DOUBLES))
    path = tmp_path / "twins.jsonl"
    make_twins(TwinOptions(repo.root, path, pairs=1, tests=RunRequest(project.command)))
    [buggy] = (case for case in read_cases(path) if case.labels)
    assert (buggy.basis, buggy.labels[0].path) == ("injected", project.source)


@pytest.mark.parametrize("project", ["exit code", "unittest", "go", "node", "cargo"], indirect=True)
def test_the_commit_that_broke_a_test_is_found(repo, project, options):  # noqa: F811
    code = project.write_code()
    repo.commit(code | project.write_tests(**WORKS), "Write the sums")
    culprit = repo.commit({project.source: code[project.source].replace("2 * n", "n * n * n")}, "Speed up twice")
    repo.commit(code | project.write_tests(**WORKS, **DOUBLES), "Fix twice")
    faulty, _ = mine(options, tests=RunRequest(project.command))
    assert {commit: case.basis for commit, case in faulty.items()} == {culprit: "proven-regression"}
