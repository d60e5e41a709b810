import sys
from dataclasses import replace

import pytest

from reviewlab.core.errors import ReviewlabError
from reviewlab.engine.prove.request import RunRequest
from reviewlab.evals.cases import twins
from reviewlab.evals.cases.files import read_cases
from reviewlab.evals.cases.twins import TwinOptions, make_twins
from reviewlab.runtime.folders import cache_folder
from tests.support.sandboxes import sandbox_or_skip

OLD = "def old(a, b):\n    return a < b\n"


@pytest.fixture
def options(repo, tmp_path):
    repo.commit({"README": "x\n", "tests/test_old.py": OLD})
    source = ""
    for number in range(3):
        source += f"def f{number}(a, b):\n    if a < b:\n        return a - b\n    return b\n"
        repo.commit({"app.py": source, f"tests/test_{number}.py": OLD}, f"Add f{number}\n\nBecause.")
    return TwinOptions(repo.root, tmp_path / "twins.jsonl", pairs=5)


def test_twins_differ_by_one_added_line_and_nothing_else(options):
    summary = make_twins(options)
    cases = {case.id: case for case in read_cases(options.output)}
    assert (summary.pairs, summary.commits, len(cases)) == (5, 3, 10)
    for buggy in (case for case in cases.values() if case.labels):
        clean, [label] = cases[buggy.twin], buggy.labels
        assert (buggy.decision, buggy.basis, label.path) == ("reject", "injected-untested", "app.py")
        hidden = {"id": clean.id, "twin": buggy.id, "decision": "approve", "basis": "presumed-clean", "labels": ()}
        assert replace(buggy, files=buggy.files | {"app.py": clean.files["app.py"]}, **hidden) == clean
        assert (clean.repo, len(clean.commit), len(clean.date)) == (options.repo.parent.name, 40, 10)
        right, wrong = (case.for_reviewers()[0].by_path["app.py"].added for case in (clean, buggy))
        assert right.keys() == wrong.keys()
        assert [line for line in right if right[line] != wrong[line]] == [label.start_line]


def test_the_seed_decides_the_file_and_either_twin_may_come_first(options):
    files, firsts = [], set()
    for seed in (0, 1, 0):
        make_twins(replace(options, seed=seed))
        files.append(options.output.read_bytes())
        firsts |= {case.decision for case in list(read_cases(options.output))[::2]}
    assert files[0] == files[2] != files[1]
    assert firsts == {"approve", "reject"}


def test_a_stopped_run_resumes_to_the_same_file(options, monkeypatch):
    read, real = [], twins.read_clean_commit

    def stopping_once(repository, commit, suffixes):
        read.append(commit)
        if len(read) == 3:
            raise KeyboardInterrupt
        return real(repository, commit, suffixes)

    monkeypatch.setattr(twins, "read_clean_commit", stopping_once)
    with pytest.raises(KeyboardInterrupt):
        make_twins(options)
    [journal] = (cache_folder() / "twins").iterdir()
    journal.write_bytes(journal.read_bytes() + b'{"commit": "cut sh')
    make_twins(options)
    resumed, read_in_two_runs = options.output.read_bytes(), len(read)
    assert not journal.exists()
    make_twins(options)
    read_in_one_run = len(read) - read_in_two_runs
    assert (resumed, read_in_two_runs) == (options.output.read_bytes(), read_in_one_run + 1)


def test_the_command_counts_cases_from_a_revision_back(repo, options):
    run = repo.run("cases", "twins", "-o", options.output, "--max-cases", 3, "--revision", "HEAD~1")
    assert [case.title for case in read_cases(options.output)] == ["Add f1", "Add f1"], run.stderr


def test_a_bug_never_restores_the_old_line(repo, tmp_path):
    repo.commit({"app.py": "def f():\n    return True\n"})
    repo.commit({"app.py": "def f():\n    return False\n"})
    summary = make_twins(TwinOptions(repo.root, tmp_path / "twins.jsonl"))
    assert (summary.pairs, summary.skipped) == (1, {"no added line takes a bug": 1})


def test_no_bug_goes_into_a_file_whose_copy_the_commit_shows(repo, tmp_path):
    repo.commit({"app.py": OLD, "build/app.py": OLD, "other.py": OLD.replace("<", ">")})
    make_twins(TwinOptions(repo.root, output := tmp_path / "twins.jsonl"))
    assert {label.path for case in read_cases(output) for label in case.labels} == {"other.py"}


def test_says_why_there_are_no_twins(repo):
    repo.commit({"tests/test_app.py": OLD})
    run = repo.run("cases", "twins", ".", "-o", "twins.jsonl")
    assert (run.returncode, (repo.root / "twins.jsonl").exists()) == (2, False)
    assert "1 commit: no added line takes a bug" in run.stderr


@pytest.mark.heavy
def test_keeps_only_bugs_that_a_test_catches(repo, tmp_path):
    sandbox_or_skip()
    tests = "import app\n\ndef test_it():\n    assert app.tested()\n\ndef test_broken_anyway():\n    assert False\n"
    repo.commit({"app.py": "def tested():\n    return True\n\ndef other():\n    return True\n", "test_app.py": tests})
    options = TwinOptions(repo.root, tmp_path / "twins.jsonl", tests=RunRequest(f"{sys.executable} -m pytest -q"))
    summary = make_twins(options)
    [buggy] = (case for case in read_cases(options.output) if case.labels)
    assert (buggy.basis, buggy.labels[0].start_line, summary.missed) == ("injected", 2, 1)
    assert buggy.killing_tests == ("test_app.py::test_it",)


def test_a_command_that_never_passes_is_an_error(repo, tmp_path):
    repo.commit({"app.py": OLD})
    with pytest.raises(ReviewlabError, match="exited with 1"):
        make_twins(TwinOptions(repo.root, tmp_path / "twins.jsonl", tests=RunRequest("false", no_sandbox=True)))
