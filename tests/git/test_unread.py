"""Files whose text is not loaded: large, excluded, or behind a clean filter."""

import json
from itertools import islice

import pytest

import reviewlab
from reviewlab.engine.pipeline import ReviewOptions
from reviewlab.engine.sources.target import ChangeSelection, open_target
from tests.support.repo import review_json
from tests.support.samples import GUARDED, UNGUARDED, coverage, rules

SOURCE = "".join(f"LIMIT_{n} = {n}\n" for n in range(70_000))
TABLE = "".join(f"{n},name {n}\n" for n in range(90_000))


def every_way(repo, tmp_path):
    """The review of the working tree, then of the index, the commit and its diff."""
    yield repo.review()
    repo.git("add", "-A")
    yield repo.review("--staged")
    repo.commit()
    yield repo.review("--commit", "HEAD")
    yield repo.review("--diff", "-", stdin=repo.git_bytes("show"))
    yield review_json("--diff", "-", cwd=tmp_path, stdin=repo.git_bytes("show"))


def test_large_data_and_large_files_that_go_or_move_are_skipped(repo, tmp_path):
    repo.commit({"gone.py": SOURCE.lower(), "old.py": SOURCE, "a.py": "x = 1\n"})
    repo.write({"gone.py": None, "old.py": None, "new.py": SOURCE, "rows.csv": TABLE, "dump.sql": TABLE[1:]})
    repo.write({"a.py": "x = 2\n"})
    for review in every_way(repo, tmp_path):
        skipped = {path for path, state in coverage(review).items() if state == "skipped"}
        assert (skipped | {"new.py"}, review["exit"]) == ({"gone.py", "new.py", "rows.csv", "dump.sql"}, 0)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({}, {"new.py": SOURCE}),
        ({}, {"bin/run": f"#!/usr/bin/env python\n{SOURCE}"}),
        ({}, {".github/workflows/ci.yml": TABLE}),
        ({"old.py": SOURCE}, {"old.py": None, "new.py": SOURCE + "run()\n"}),
        ({"notes.txt": SOURCE}, {"notes.txt": None, "new.py": SOURCE}),
    ],
    ids=["added", "script", "workflow", "moved and edited", "data becomes code"],
)
def test_large_code_that_is_new_fails(repo, before, after):
    repo.commit({"a.txt": "1\n", **before})
    repo.write(after)
    assert repo.review()["decision"] == "escalate"
    repo.commit()
    assert repo.review("--commit", "HEAD")["decision"] == "escalate"


def test_large_code_cannot_slip_out_of_an_excluded_place(repo, tmp_path):
    repo.commit({"reviewlab.toml": 'exclude = ["vendor/"]\n', "vendor/lib.py": SOURCE, "a.py": "x = 1\n"})
    repo.write({"vendor/lib.py": None, "app/lib.py": SOURCE, "a.py": "x = 2\n"})
    decisions = [review["decision"] for review in islice(every_way(repo, tmp_path), 4)]
    assert decisions == ["escalate", "escalate", "escalate", None]  # a diff does not say how large the file is


def test_texts_have_the_same_limits():
    texts = {"old.py": (SOURCE, None), "new.py": (None, SOURCE), "rows.csv": ("", TABLE), "big.py": ("", SOURCE)}
    files = reviewlab.review(reviewlab.Change.from_texts(texts)).files
    assert {outcome.file.path: outcome.coverage for outcome in files} == {
        "new.py": "skipped",
        "rows.csv": "skipped",
        "big.py": "failed",
    }


def notebook(code, plot):
    outputs = [{"output_type": "display_data", "data": {"image/png": plot * 1_200_000}, "metadata": {}}]
    cell = {"cell_type": "code", "execution_count": 1, "metadata": {}, "outputs": outputs, "source": [code]}
    return json.dumps({"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 4}, indent=1) + "\n"


def test_notebook_with_a_large_plot_does_not_fail(repo, tmp_path):
    repo.commit({"edited.ipynb": notebook("x = 1\n", "A")})
    repo.write({"edited.ipynb": notebook("x = 2\n", "B"), "added.ipynb": notebook("y = 1\n", "C")})
    for review in every_way(repo, tmp_path):
        assert (set(coverage(review)), review["exit"]) == ({"edited.ipynb", "added.ipynb"}, 0)


@pytest.mark.parametrize("selection", [{}, {"staged": True}, {"commit": "HEAD"}], ids=str)
def test_excluded_file_is_listed_without_being_loaded(repo, selection):
    repo.commit({"reviewlab.toml": 'exclude = ["vendor/"]\n', "vendor/lib.py": "x = 1\n"})
    repo.write({"vendor/lib.py": "x = 2\n", "vendor/new.py": "y = 1\n"})
    if selection:
        repo.git("add", "-A")
    if "commit" in selection:
        repo.commit()
    with open_target(ChangeSelection(repo.root, **selection), ReviewOptions().read_exclusions) as target:
        loaded = {file.path: (file.before, file.after, file.hunks) for file in target.unmasked_change.files}
    assert loaded == dict.fromkeys(["vendor/lib.py", "vendor/new.py"], (None, None, ()))


def test_encrypted_file_is_never_read_in_the_clear(repo):
    repo.git("config", "filter.crypt.clean", r"printf '\0CRYPT\0'; gzip -n")
    repo.commit({".gitattributes": "private/* filter=crypt\n", "private/a.py": "x = 1\n", "private/same.py": "y = 1\n"})
    repo.write({"private/a.py": "x = 22\n", "private/new.yml": "z: 1\n"})
    objects = repo.git("count-objects")
    with open_target(ChangeSelection(repo.root)) as target:
        assert [file.after for file in target.unmasked_change.files] == [None, None]
        assert target.unmasked_project.head.read("private/same.py") is None
    review = repo.review()
    assert (set(coverage(review).values()), review["exit"], repo.git("count-objects")) == ({"skipped"}, 0, objects)


def test_encrypted_source_is_not_approved(repo):
    repo.git("config", "filter.crypt.clean", r"printf '\0CRYPT\0'; gzip -n")
    repo.write({".gitattributes": "a.py filter=crypt\n", "a.py": "x = 1\n", "b.py": "y = 1\n"})
    assert repo.review()["decision"] is None


def test_filtered_text_is_reviewed_as_it_would_be_committed(repo):
    repo.git("config", "filter.tidy.clean", "sed /debugger/d")
    repo.commit({".gitattributes": "*.py filter=tidy\n", "views.py": GUARDED})
    repo.write({"views.py": f"{UNGUARDED}debugger()\n"})
    assert rules(repo.review()) == ["auth-check-removed"]


def test_lfs_file_is_skipped_and_the_attribute_hides_no_code(repo):
    repo.git("config", "filter.lfs.clean", "cat")
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 12\n"
    repo.commit({"views.py": GUARDED})
    repo.write({".gitattributes": "*.csv filter=lfs\n*.py filter=lfs\n", "views.py": UNGUARDED})
    repo.write({"rows.csv": "1,2\n", "model.bin": pointer})
    review = repo.review()
    assert [coverage(review)[path] for path in ("rows.csv", "model.bin")] == ["skipped", "skipped"]
    assert rules(review) == ["auth-check-removed"]


@pytest.mark.parametrize("new_name", ["big.py", "moved.py"])
def test_file_whose_blob_is_missing_fails_alone(repo, new_name):
    repo.commit({"big.py": "a = 1\nb = 2\n", "users.py": GUARDED})
    blob = repo.git("rev-parse", "HEAD:big.py").strip()
    repo.commit({"big.py": None} | {new_name: "a = 1\nb = 2\nc = 3\n", "users.py": UNGUARDED})
    (repo.root / ".git/objects" / blob[:2] / blob[2:]).unlink()
    review = repo.review("--commit", "HEAD")
    assert (coverage(review)["big.py"], coverage(review)["users.py"]) == ("failed", "reviewed")
    assert review["findings"]
