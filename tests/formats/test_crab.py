"""Triplets, their archives, submissions and unfinished work that were saved before an upgrade still open after it."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from reviewlab.core.errors import ReviewlabError
from reviewlab.evals.crab.curation.session import read_curated
from reviewlab.evals.crab.entry import CrabComment, Selection
from reviewlab.evals.crab.mining.miner import open_mined_entries
from reviewlab.evals.crab.mining.repos import choose_repos
from reviewlab.evals.crab.mining.screening import GOOD, outcome_of, read_table
from reviewlab.evals.crab.scoring.submissions import Submission, SubmittedComment
from reviewlab.evals.crab.scoring.trees import open_reviewed_tree, read_revision

SAMPLES = Path(__file__).parents[1] / "data/formats"
TRIPLETS = SAMPLES / "triplets-v1"
PRICES = "lib/src/main/java/shop/Prices.java"
ASKED = "This goes negative for cheap items. Stop at zero."


def test_a_curated_dataset_opens():
    [entry] = read_curated(TRIPLETS / "dataset.json").entries
    assert (entry.link, entry.metadata.build_system) == ("https://github.com/acme/shop/pull/1", "maven")
    assert entry.comments == [CrabComment(ASKED, PRICES, None, 6, ["A price under 10 becomes negative."])]
    assert (entry.is_refinement_task, entry.facts.category, entry.facts.coverage) == (True, "bug", "covered")
    assert (list(entry.diffs_after), len(entry.whole_diffs_after)) == ([PRICES], 3)
    assert entry.facts.extra["builds"]["revised"] == {"result": "passed", "tests": {"passed": 1}}


def test_its_archives_give_the_reviewed_and_the_revised_code():
    [entry] = read_curated(TRIPLETS / "dataset.json").entries
    with open_reviewed_tree(entry, TRIPLETS / "archives") as tree:
        assert b"return price - 10;" in tree.read(PRICES)
        assert b"return Math.max(price - 10, 0);" in read_revision(entry, tree, TRIPLETS / "archives")[PRICES]


def test_submissions_open():
    assert list(Submission.read(TRIPLETS / "comments.json").comments().values()) == [
        SubmittedComment(PRICES, None, 6, ASKED)
    ]
    [files] = Submission.read(TRIPLETS / "refinements.json").refinements().values()
    assert "Math.max(price - 10, 0)" in files[PRICES]


def test_a_screening_table_opens():
    table = SAMPLES / "screening-table-v1/repos.csv"
    assert choose_repos(table, "stars", None) == ["acme/shop"]
    assert [outcome_of(row)[0] for row in read_table(table)] == [GOOD, "Couldn't find the build file in the directory"]


def test_answers_left_by_a_killed_curation_are_applied():
    [entry] = read_curated(SAMPLES / "curation-journal-v1/dataset.json").entries
    assert (entry.metadata.selection, list(entry.diffs_after)) == (Selection(True, True), [PRICES])


def test_entries_left_by_a_killed_mining_run_are_kept(tmp_path):
    output = shutil.copytree(SAMPLES / "mining-journal-v1", tmp_path / "run") / "dataset.json"
    with open_mined_entries(output, None, []):
        pass
    assert [entry.comments[0].body for entry in read_curated(output).entries] == [ASKED]
    assert list(output.parent.iterdir()) == [output]


def test_a_migrated_checkpoint_survives_a_run_that_fails(tmp_path):
    output = shutil.copytree(SAMPLES / "mining-journal-v1", tmp_path / "run") / "dataset.json"
    with pytest.raises(ReviewlabError, match="missing"), open_mined_entries(output, tmp_path / "missing.json", []):
        pass
    with open_mined_entries(output, None, []) as mined:
        assert mined.get("acme/shop", 1).comments[0].body == ASKED


def test_a_checkpoint_that_an_earlier_release_is_writing_is_left_alone(tmp_path):
    journal = shutil.copytree(SAMPLES / "mining-journal-v1", tmp_path / "run") / ".dataset.json.journal"
    with closing(sqlite3.connect(journal)) as database:
        database.execute("BEGIN EXCLUSIVE")
        refusal = pytest.raises(ReviewlabError, match="another run is writing")
        with refusal, open_mined_entries(journal.with_name("dataset.json"), None, []):
            pass
    assert list(journal.parent.iterdir()) == [journal]


@pytest.mark.parametrize("name", ["dataset.json", "dataset.json.answers"])
def test_a_later_dataset_or_curation_is_refused(tmp_path, name):
    folder = shutil.copytree(SAMPLES / "curation-journal-v1", tmp_path / "run")
    (folder / name).write_text((folder / name).read_text().replace('"format": 1', '"format": 2'))
    with pytest.raises(ReviewlabError, match=r"has format 2, and this reviewlab reads format 1\. Upgrade"):
        read_curated(folder / "dataset.json")


def test_a_later_mining_journal_is_refused_and_kept(tmp_path):
    journal = shutil.copytree(SAMPLES / "mining-journal-v1", tmp_path / "run") / ".dataset.json.journal"
    with closing(sqlite3.connect(journal)) as database:
        database.execute("PRAGMA user_version = 2")
    refusal = pytest.raises(ReviewlabError, match=r"has format 2, and this reviewlab reads format 1\. Upgrade")
    with refusal, open_mined_entries(journal.with_name("dataset.json"), None, []):
        pass
    assert journal.exists()
