import sys
from pathlib import Path

import pytest

from reviewlab.builds import BUILD_SYSTEMS
from reviewlab.core.errors import ReviewlabError
from reviewlab.evals.crab.dataset import read_dataset
from reviewlab.evals.crab.scoring import builder
from reviewlab.evals.crab.scoring.refinements import is_protected
from reviewlab.evals.crab.scoring.trees import open_reviewed_tree, read_revision
from tests.support.model_server import ModelServer
from tests.support.sandboxes import sandbox_or_skip
from tests.support.triplets import BASE, REVIEWED, REVISED

CODE = REVIEWED["stats.py"]
OFFLINE = ("-a", "archives", "--test-command", "pytest -q")


@pytest.fixture
def marks(triplets, score):
    """Scores each refinement against its own copy of the first entry."""
    sandbox_or_skip()

    def marked(*refinements):
        while len(triplets.entries) < len(refinements):
            triplets.copy()
        answers = {f"pr{at}": each for at, each in enumerate(refinements, 1)}
        return list(score(answers, *OFFLINE)["results"].values())

    return marked


def test_a_right_refinement_is_solved_without_upstream_work_and_is_built_once(triplets, marks, monkeypatch):
    triplets.add(upstream={"other.py": "one = 1\n", "test_other.py": "def test_other():\n    import other\n"})
    own = {"stats.py": CODE.replace("len(values)", "max(len(values), 1)")}
    [mark] = marks(own)
    assert (mark["solved"], mark["compilation"], mark["test"], mark["proven"]) == (True, True, True, True)
    assert (mark["fail_to_pass"], mark["same_as_revision"]) == (["test_stats.py::test_empty"], False)
    monkeypatch.delattr(builder, "run_tests")
    assert marks(own) == [mark]


def test_a_file_that_the_author_deleted_may_be_given_as_empty(triplets, marks):
    gone = "import os\n\n\ndef test_gone():\n    assert not os.path.exists('old.py')\n"
    triplets.add(base=BASE | {"old.py": "x = 1\n"}, revised={"old.py": None, "test_gone.py": gone})
    [mark] = marks({"old.py": ""})
    assert (mark["solved"], mark["proven"]) == (True, True)


def test_a_wrong_refinement_cannot_mend_the_tests(triplets, marks):
    triplets.add()
    cheats = {"test_stats.py": "def test_empty(): pass\n", "pytest.ini": "[pytest]\naddopts = -k mean\n"}
    [mark] = marks({"stats.py": CODE.replace("/", "//")} | cheats)
    assert (mark["solved"], mark["compilation"], mark["test"]) == (False, True, False)
    assert mark["protected"] == ["pytest.ini", "test_stats.py"]
    assert "1 test did not pass: test_stats.py::test_empty" in mark["test_error_msg"]


def test_what_is_empty_or_broken_is_missed_though_the_tests_would_pass(triplets, marks):
    triplets.add(revised={"stats.py": CODE.replace("values", "numbers")})
    expected = [
        ({}, "changes nothing"),
        ({"stats.py": CODE.replace("\n", "\r\n")}, "changes nothing"),
        ({"test_stats.py": ""}, "changes nothing"),
        ({"README.md": "Done"}, "neither the commented file"),
        ({"stats.py": f"# Done\n{CODE}".replace(" / ", "/")}, "only layout or comments"),
        ({"stats.py": CODE.replace("values", "xs"), "unused.py": "def ("}, "did not compile (unused.py:1"),
        *(({path: "x"}, "not the path of a file") for path in ("../x", "/x", "", ".git/x", "stats.py/x", "x" * 300)),
        (None, "no answer"),
    ]
    for mark, (refinement, why) in zip(marks(*(each for each, _ in expected)), expected, strict=True):
        assert (mark["solved"], why in mark["why"]) == (False, True), (refinement, mark)


def test_a_project_that_cannot_be_tested_is_unscored(triplets, score):
    sandbox_or_skip()
    triplets.add()
    triplets.copy(pr_number=9)
    card = score({"pr1": REVISED, "pr2": REVISED}, "-a", "archives", "--test-command", f"{sys.executable} -V")
    assert (card["exit"], card["counts"]["unscored"], card["shares"]["solved"]["value"]) == (3, 2, None)
    assert "with the author's own revision" in card["results"]["pr1"]["why"]
    assert "there is no archive" in card["results"]["pr2"]["why"]


def test_a_model_makes_the_submission(triplets, score, monkeypatch):
    sandbox_or_skip()
    triplets.add()
    edit = {"path": "stats.py", "start_line": 6, "end_line": 6, "replacement": REVISED["stats.py"].split("\n")[5]}
    with ModelServer([{"edits": [edit | {"end_line": 60}]}, {"edits": [edit]}]) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.environment["OPENAI_BASE_URL"])
        card = score(None, "-t", "refinement", *OFFLINE, "--with", "openai:m", "--save", "made.json")
    assert triplets.read("made.json") == {"pr1": {"stats.py": REVISED["stats.py"]}}
    assert card["shares"]["proven"]["value"] == 1
    assert "divides by zero" in server.calls[0].prompt
    assert "test_empty" not in server.calls[0].prompt


@pytest.mark.heavy
def test_a_python_project_gets_an_environment_of_its_own(triplets, score):
    sandbox_or_skip()
    triplets.add()
    mark = score({"pr1": {"stats.py": CODE.replace("/", "//")}}, "-a", "archives")["results"]["pr1"]
    assert mark["why"] == "1 test did not pass: test_stats.py::test_empty"


def trees():
    [entry] = read_dataset(Path("dataset.json")).entries
    with open_reviewed_tree(entry, Path("archives")) as tree:
        return {path: tree.read(path).decode() for path in tree.files()}, read_revision(entry, tree, Path("archives"))


def test_the_reviewed_tree_and_the_revision(triplets):
    base, reviewed = BASE | {"old.py": "x = 1\n"}, REVIEWED | {"old.py": None, "logo.png": "\0\1\2"}
    triplets.add(base, reviewed, REVISED | {"README.md": None})
    seen = BASE | REVIEWED | {"logo.png": "\0\1\2"}
    assert trees() == (seen, {path: text.encode() for path, text in REVISED.items()} | {"README.md": None})


def test_a_base_that_does_not_fit_is_made_up_for_by_the_merge(triplets):
    entry = triplets.add()
    Path("archives/acme_stats_1_base.tar.gz").write_bytes(Path("archives/acme_stats_1_merged.tar.gz").read_bytes())
    assert trees()[0] == BASE | REVIEWED
    entry["diffs_after"] = {}
    triplets.save()
    with pytest.raises(ReviewlabError, match=r"cannot be rebuilt: the patch of test_stats\.py does not fit"):
        trees()


def test_what_is_protected():
    kept = ["pom.xml", "a/build.gradle.kts", "mvnw", ".mvn/extensions.xml", "buildSrc/A.java", "a/src/test/java/A.java"]
    kept += ["a/target/classes/a.properties", "gradle/libs.versions.toml", "pytest.py"]
    free = ["src/main/java/test/LoadTest.java", "src/main/java/build/resources/A.java", "README.md"]
    assert [path for path in kept + free if is_protected(path, BUILD_SYSTEMS["maven"])] == kept
