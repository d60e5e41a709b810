import json

import pytest

from tests.support.repo import run_reviewlab

FILES = {
    "wire.py": "def parse_header(raw):\n    return raw.split(':')\n",
    "client.py": "def get(reply):\n    return parse_header(reply) or parse_header(reply.rest)\n",
}


def results(repo, *arguments):
    run = repo.run("evidence", "--format", "json", *arguments)
    assert run.returncode == 0, run.stderr
    return json.loads(run.stdout)["results"]


def test_a_definition_outranks_its_uses_and_says_why(repo):
    repo.commit(FILES)
    first, second = results(repo, "parse_header")

    assert (first["path"], first["start_line"], first["end_line"], first["note"]) == ("wire.py", 1, 2, "parse_header")
    assert (list(first["reasons"]), list(second["reasons"])) == (["BM25", "file", "symbol"], ["BM25", "file"])
    assert 0 < second["reasons"]["BM25"] < 1


def test_focus_file_names_and_edits_each_lift_a_file(repo):
    repo.commit({"one.py": "load(x1)\n", "two.py": "load(cache)\n", "three.py": "load(x3)\n"})

    assert results(repo, "load", "--focus", "performance", "--top-k", "1")[0]["path"] == "two.py"
    assert results(repo, "load in three.py")[0]["path"] == "three.py"
    repo.write({"untracked.py": "load(x4)\n"})
    assert results(repo, "load")[0]["path"] == "untracked.py"


def test_a_query_needs_no_quotes(repo):
    repo.commit(FILES)

    assert results(repo, "parse", "header") == results(repo, "parse header") != []


def test_excluded_files_are_not_searched(repo):
    repo.commit(FILES | {"pyproject.toml": "[tool.reviewlab]\nexclude = ['wire.py']\n"})

    assert [result["path"] for result in results(repo, "parseHeader")] == ["client.py"]


def test_text_is_numbered_and_cannot_drive_the_terminal(repo):
    repo.write({"a\nb.py": "walrus = '\x1b[2J'\n"})
    lines = repo.run("evidence", 'walrus" NEAR( * é').stdout.splitlines()

    assert (lines[0], lines[2]) == ("a\\nb.py:1-1", "     1 | walrus = '\\x1b[2J'")


def test_the_index_can_be_built_ahead_and_leaves_the_tree_untouched(repo):
    repo.commit(FILES)

    assert repo.run("evidence", "--index").stdout == "Indexed 2 files in 2 chunks.\n"
    assert repo.run("evidence", "absent").stdout == "Nothing matches.\n"
    assert repo.git("status", "--porcelain", "--ignored") == ""


@pytest.mark.parametrize(
    ("arguments", "said"), [([], "Give a QUERY"), (["x", "--focus", "secrity"], "security"), (["x"], "git checkout")]
)
def test_bad_usage_names_the_next_step(tmp_path, arguments, said):
    run = run_reviewlab("evidence", *arguments, cwd=tmp_path)

    assert run.returncode == 2
    assert said in run.stderr
