"""The search for callers, in every kind of tree."""

import os
import shutil

import pytest

from reviewlab.engine.pipeline import ReviewOptions, run_review
from reviewlab.engine.sources.target import ChangeSelection, open_target
from reviewlab.git import repository as git
from reviewlab.git import trees
from reviewlab.git.trees import MAX_GREP_WORDS, CommitTree, IndexTree, WorkingTree
from tests.support.samples import rules

PROJECT = {"lib/prices.py": "def total(items):\n    return 0\n", "app/cart.py": "from lib.prices import total\n"}
EDIT = {"lib/prices.py": "def order_total(items):\n    return 0\n"}


@pytest.mark.parametrize("count", [0, MAX_GREP_WORDS])
def test_few_and_many_words_find_the_same_files(repo, count):
    repo.commit({**PROJECT, "app/near.py": "subtotal = total_2\n", "notes.md": "total\n", "out/made.py": "total()\n"})
    repo.write({".gitignore": "out/\n", "lib/new.py": "a.total\n", "out/ignored.py": "total()\n"})
    words, tracked = ["total", *(f"absent{n}" for n in range(count))], [*PROJECT, "out/made.py"]
    with git.Repository(repo.root) as repository:
        for tree in (CommitTree(repository, "HEAD"), IndexTree(repository)):
            assert sorted(tree.paths_with(words, ["py"])) == sorted(tracked)
        assert sorted(WorkingTree(repository).paths_with(words, ["py"])) == sorted([*tracked, "lib/new.py"])


@pytest.mark.parametrize("index", ["--no-sparse-index", "--sparse-index"])
def test_sparse_checkout_hides_no_caller(repo, index):
    repo.commit(PROJECT)
    repo.git("sparse-checkout", "set", index, "lib")
    repo.write(EDIT)
    assert not (repo.root / "app").exists()
    assert rules(repo.review()) == ["caller-left-behind"]


def test_excluded_file_is_not_quoted_as_a_caller(repo):
    repo.commit({**PROJECT, "reviewlab.toml": 'exclude = ["app/"]\n'})
    repo.write(EDIT)
    assert rules(repo.review()) == []


def test_search_that_runs_out_of_time_escalates(repo, tmp_path, monkeypatch):
    repo.commit(PROJECT)
    repo.write(EDIT)
    slow = tmp_path / "bin" / "git"
    slow.parent.mkdir()
    slow.write_text(f'#!/bin/sh\ncase "$*" in *" grep "*) exec sleep 600;; esac\nexec {shutil.which("git")} "$@"\n')
    slow.chmod(0o755)
    with open_target(ChangeSelection(repo.root)) as target:
        monkeypatch.setenv("PATH", f"{slow.parent}{os.pathsep}{os.environ['PATH']}")
        monkeypatch.setattr(git, "MAX_SECONDS", 1)
        del target.repository._env
        review = run_review(target, ReviewOptions())
    assert (review.decision, "took more than 1 s" in review.files[0].reason) == ("escalate", True)


@pytest.mark.parametrize("room", [0, 30, 10**6])
@pytest.mark.parametrize("word", ["total", "$total", "a.b", "absent"])
def test_later_searches_of_a_commit_find_what_git_does(repo, monkeypatch, word, room):
    monkeypatch.setattr(trees, "_MAX_KEPT_BYTES", room)
    others = {"near.py": "subtotal = total_2\n", "sign.py": "$total\n", "dots.py": "a.b\n", "any.py": "a_b\n"}
    repo.commit({**PROJECT, **others, "binary.py": "\0 total", "notes.md": "total\n"})
    with git.Repository(repo.root) as repository:
        tree = CommitTree(repository, "HEAD")
        first, *later = (tree.paths_with([word], ["py"]) for _ in range(3))
        assert later == [first, first]
        assert (tree.read("near.py"), tree.read("binary.py")) == (others["near.py"], None)


def test_small_project_is_unpacked_only_for_the_first_two_searches(repo, monkeypatch):
    repo.commit(PROJECT)
    with git.Repository(repo.root) as repository:
        tree = CommitTree(repository, "HEAD")
        assert tree.paths_with(["absent"], ["py"]) == tree.paths_with(["missing"], ["py"]) == []
        monkeypatch.setattr(git, "subprocess", None)
        assert tree.paths_with(["items"], ["py"]) == ["lib/prices.py"]
        assert tree.read("app/cart.py") == PROJECT["app/cart.py"]
