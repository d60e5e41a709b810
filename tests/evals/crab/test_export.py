import json
from pathlib import Path
from zipfile import ZipFile

import pytest
from click.testing import CliRunner

from reviewlab.cli.cases.group import command
from reviewlab.core.errors import ReviewlabError
from reviewlab.evals.cases.files import read_cases
from reviewlab.evals.crab.exports.formats import zip_path
from tests.support.triplets import ASKED, BASE, REVIEWED, REVISED, Triplets, selection

COMMENT = {"body": ASKED, "file": "stats.py", "from_": None, "to": 6}
BEFORE = {"stats.py": BASE["stats.py"], "test_stats.py": ""}


@pytest.fixture
def triplets(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("reviewlab.runtime.progress._sanitize", str)  # shows progress, as main() does
    made = Triplets(tmp_path)
    made.add()
    made.copy(is_covered=False)
    made.copy(selection=selection(False) | {"is_code_related": True})
    made.copy(selection=None)
    made.copy(reason_for_failure="Was still being processed", successful=None)
    return made


def export(*flags, answers=""):
    return CliRunner().invoke(command, ["export", *flags], answers, catch_exceptions=False).stderr


def test_full_and_webapp(triplets):
    export("dataset.json")
    del triplets.entries[2]["metadata"]["selection"]["is_code_related"]
    assert triplets.read("output.json") == {"entries": triplets.entries[:4]}
    export("--output_type", "webapp", "--remove-non-suggesting")
    kept = [{"metadata": each["metadata"], "comments": each["comments"]} for each in triplets.entries[:2]]
    assert triplets.read("output.json") == {"entries": kept}


def test_the_inputs_hold_only_what_the_reviewer_saw(triplets):
    task = {"id": "pr1", "files": BEFORE, "diffs": triplets.entries[0]["diffs_before"]}
    export("--output-type", "comment_gen")
    with ZipFile("output_no_context.zip") as bundle:
        assert bundle.namelist() == ["comment_gen_input.json"]
        assert json.loads(bundle.read("comment_gen_input.json")) == [task, task | {"id": "pr2"}]
    export("-t", "code_refinement", "-a", "archives", "-o", "new/tasks.zip")
    with ZipFile("new/tasks_with_context.zip") as bundle:
        assert json.loads(bundle.read("code_refinement_input.json")) == [task | {"comments": [COMMENT]}]
        assert bundle.read("context/pr1.tar.gz") == Path("archives/acme_stats_1_base.tar.gz").read_bytes()
    assert "pr2 has no context" in export("-t", "comment_gen", "-a", "new")


def test_an_uncurated_dataset_gives_the_tasks_that_are_scored(triplets):
    for entry in triplets.entries:
        entry["metadata"]["selection"] = None
    triplets.save()
    assert "not curated" in export("-t", "code_refinement")
    export("-t", "code_refinement", "--references", "-a", "archives", "-o", "answers.json")
    with ZipFile("output_no_context.zip") as bundle:
        ids = [task["id"] for task in json.loads(bundle.read("code_refinement_input.json"))]
    assert ids == list(triplets.read("answers.json")) == ["pr1", "pr3", "pr4"]


@pytest.mark.parametrize(("given", "made"), [("a.b/o.v1.json", "a.b/o_no_context.v1.zip"), ("o", "o_no_context.zip")])
def test_the_name_of_a_zip(given, made):
    assert zip_path(Path(given), has_context=False) == Path(made)


def test_the_three_references(triplets):
    assert "Left out 1 that `cases curate --mode comment` has yet to ask about" in export("--references")
    answer = {"path": "stats.py", "from_": None, "to": 6, "body": ASKED}
    assert triplets.read("exact_predictions_comment_gen.json") == {"pr1": answer, "pr2": answer}
    export("--references", "-t", "code_refinement", "-a", "archives")
    assert triplets.read("exact_predictions_code_refinement.json") == {"pr1": REVISED}
    export("-t", "paraphrases")
    assert triplets.read("exact_predictions_paraphrases.json")["pr2"] == {
        "link": "https://github.com/acme/stats/pull/1",
        "comment": COMMENT,
        "files": BEFORE,
        "diffs_before": triplets.entries[0]["diffs_before"],
    }


def test_our_own_reference_leaves_out_upstream_work_in_the_same_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    triplets = Triplets(tmp_path)
    entry = triplets.add(upstream={"stats.py": "import theirs\n" + REVISED["stats.py"]})
    entry["files"]["stats.py"]["content_after_pr"] = REVISED["stats.py"]
    entry["reviewlab"] = {"reviewed_commit": "a" * 40}
    triplets.save()
    export("--references", "-t", "code_refinement", "-a", "archives")
    assert triplets.read("exact_predictions_code_refinement.json") == {"pr1": REVISED}


@pytest.mark.parametrize(
    ("flags", "answers", "is_kept"),
    [((), "y\n", True), ((), "n\n", False), ((), "", False), (("--near-copies", "keep"), "", True)],
)
def test_paraphrases(triplets, flags, answers, is_kept):
    near, far = ASKED.removesuffix("."), "Handle an empty list; it crashes."
    cell = f"Paraphrase#1: {ASKED}\n\n**Paraphrase#2:** {near}\n- **Paraphrase 3**: {far}\n{far}"
    Path("p.csv").write_text(f'My sheet;\nID;Paraphrases\npr1;"{cell}"\nnope;x\n', "utf-8-sig")
    assert "line 8: the dataset has no comment with the id 'nope'" in export("-p", "p.csv", *flags, answers=answers)
    assert triplets.read("output.json")["entries"][0]["comments"][0]["paraphrases"] == [near] * is_kept + [far]


def test_cases_hold_the_reviewed_code_and_name_what_is_left_out(triplets):
    triplets.entries[1]["files"]["stats.py"]["content_before_pr"] = "other\n"
    triplets.save()
    assert "left out pr2" in export("-t", "cases")
    [case] = read_cases("cases.jsonl")
    assert {path: texts.after for path, texts in case.files.items()} == REVIEWED
    assert [(x.path, x.start_line, x.end_line, x.text) for x in case.labels] == [("stats.py", 6, 6, ASKED)]
    assert (case.basis, case.language) == ("human", "python")


def replies(name):
    chats = [json.loads(line)["messages"] for line in Path(name).read_text().splitlines()]
    assert {tuple(turn["role"] for turn in chat) for chat in chats} == {("system", "user", "assistant")}
    assert all("+def mean(values):" in chat[1]["content"] for chat in chats)
    return [chat[2]["content"] for chat in chats]


def test_chats(triplets):
    triplets.entries[0]["comments"][0]["paraphrases"] = ["Guard it."]
    triplets.save()
    export("-t", "suggester")
    assert replies("suggester.jsonl") == [ASKED, "Guard it.", ASKED]
    export("-t", "classifier")
    assert replies("classifier.jsonl") == ["issue", "issue", "clean"]
    CliRunner().invoke(command, ["curate", "-o", "dataset.json", "--categorize"], "b\ncode_smell\nq\n")
    export("-t", "classifier")
    assert replies("classifier.jsonl") == ["bug", "code_smell", "clean"]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("-t webapp -o dataset.json", "is the dataset"),
        ("--references -t full", "has no references"),
        ("--references -t code_refinement", "nothing could be exported"),
        ("missing.json", "cannot read missing.json"),
    ],
)
def test_bad_usage_writes_nothing(triplets, flags, cause):
    before = {path: path.read_bytes() for path in Path().glob("*.json")}
    with pytest.raises(ReviewlabError, match=cause):
        export(*flags.split())
    assert {path: path.read_bytes() for path in Path().glob("*.json")} == before
