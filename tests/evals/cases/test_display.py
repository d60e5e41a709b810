import json

import pytest

from reviewlab.core.case import Case, DebugTask, FileTexts, Label, TaskTest
from reviewlab.core.errors import ReviewlabError
from reviewlab.evals.cases.display import format_item, format_item_json, format_list, format_list_json
from reviewlab.evals.cases.files import write_cases, write_tasks

TOKEN = "ghp_" + "k3J9x7Qw2LmN8vB4" * 2 + "Zt5R"


@pytest.fixture
def path(tmp_path):
    files = {"app.py": FileTexts("a = 1\n", f"a = 2  # \x1b[2J\nkey = '{TOKEN}'\n")}
    labels = (Label("app.py", "new", 1, 1, "bug", text=f"Leaks {TOKEN}\x07"),)
    cases = [Case("abc", files, title=f"Two\nlines {TOKEN}", labels=labels), Case("abd", files)]
    write_cases(tmp_path / "cases.jsonl", cases)
    return tmp_path / "cases.jsonl"


def test_shows_the_diff_and_marks_the_label(path):
    shown = format_item(path, "abc")
    assert ">     1 + a = 2  # \\x1b[2J\n" in shown
    assert "- app.py:1, bug\n    Leaks" in shown


def test_shows_no_secret_and_no_control_character(path):
    for shown in (
        format_item(path, "abc"),
        "".join(format_list(path)),
        format_item_json(path, "abc"),
        format_list_json(path),
    ):
        assert not any(raw in shown for raw in (TOKEN[4:20], "\x1b", "\x07"))
    assert [line.count("\n") for line in format_list(path)] == [1, 1]


@pytest.mark.parametrize(("wanted", "words"), [("ab", "2 ids"), ("xabd", "Did you mean 'abd'"), ("q", "to list them")])
def test_an_id_must_name_one_case(path, wanted, words):
    with pytest.raises(ReviewlabError, match=words):
        format_item(path, wanted)


def test_json_lists_the_cases_and_gives_one_whole(path):
    listed = json.loads(format_list_json(path))["items"]
    assert [(item["id"], item["files"], item["labels"]) for item in listed] == [("abc", 1, 1), ("abd", 1, 0)]
    assert json.loads(format_item_json(path, "abd"))["files"]["app.py"]["before"] == "a = 1\n"


def test_shows_the_commits_of_a_mined_case(path):
    origin = {"commit": "c0ffee00" * 5, "fixes": ["f1", "f2"]}
    path.write_text(json.dumps({"id": "x", "files": {}, "origin": origin}))
    assert f"commit         {origin['commit']}\nfixes          f1, f2\n" in format_item(path, "x")
    assert json.loads(format_item_json(path, "x"))["origin"] == origin


def test_shows_a_task_by_the_start_of_its_id(path):
    write_tasks(path, [DebugTask("double", "f", "def f(x): x\n", "def f(x): 2 * x\n", (TaskTest([2], 4),))])
    assert "[2] -> 4" in format_item(path, "dou")
