import json

import pytest
from click.testing import CliRunner

from reviewlab.cli.bench.retrieval import command
from reviewlab.core.errors import ReviewlabError
from reviewlab.evals.retrieval.benchmark import (
    MIN_QUERIES,
    QueryResult,
    find_past_queries,
    measure,
    remove_file_names,
    summarise,
)
from reviewlab.git.repository import Repository

FILES = {
    "wire.py": "def split_header(raw):\n    return raw.split(':')\n",
    "jar.py": "def expire(cookie, clock):\n    return cookie.deadline < clock\n",
    "NOTES.md": "cookie deadline clock expire\n",
}


def edited(path, line):
    return {path: FILES[path] + f"# {line}\n"}


def trials(ours, theirs, answers=("a",)):
    return [
        QueryResult("", "", answers, {"reviewlab": one, "bm25": other}) for one, other in zip(ours, theirs, strict=True)
    ]


def test_queries_come_from_commits_that_edit_a_few_source_files(repo):
    many = {f"m{number}.py": "" for number in range(6)}
    repo.commit(FILES | many, "Start the whole project")
    repo.commit(dict.fromkeys(many, "x = 1\n"), "Reformat every single module")
    repo.commit(edited("NOTES.md", 1), "Explain cookie deadline handling")
    repo.commit(edited("wire.py", 1), "Fix it")
    repo.commit(edited("jar.py", 1), "Expire stale cookies sooner")
    newest = repo.commit(edited("jar.py", 2) | {"new.py": "", "NOTES.md": ""}, "Expire stale cookies sooner in jar.py")
    repo.commit(edited("wire.py", 2), "Split long headers lazily")

    with Repository(repo.root) as repository:
        assert len(list(find_past_queries(repository, "HEAD", 10))) == 3
        assert list(find_past_queries(repository, newest, 1)) == [
            (newest, "Expire stale cookies sooner in", ("jar.py",))
        ]


def test_a_query_never_names_its_answers():
    paths = ["src/CookieJar.java", "net/retry/client.go", "pkg/wire/__init__.py"]
    subject = "retry: let cookiejar and src/CookieJar.java share client.go with wire, for clients"
    assert remove_file_names(subject, paths) == ": let and share with , for clients"


def test_what_a_commit_wrote_cannot_be_found(repo):
    repo.commit(FILES)
    repo.commit(edited("wire.py", "walrus narwhal beluga"), "Walrus narwhal beluga")
    repo.commit(edited("jar.py", 1), "Check the cookie deadline")

    with Repository(repo.root) as repository:
        fair, leaking = measure(repository, "HEAD", 10).trials
    assert list(fair.ranks.values()) == [[1]] * 3
    assert list(leaking.ranks.values()) == [[]] * 3


def test_recall_counts_every_answer_and_mrr_the_first():
    measurement = summarise("", trials([[2, 7], []], [[1], [10]], answers=("a", "b")))

    assert measurement.scores["reviewlab"] == {"recall@1": 0, "recall@5": 0.25, "recall@10": 0.5, "mrr": 0.25}
    assert measurement.leads["bm25"]["mrr"].mean == pytest.approx(0.25 - 0.55)
    assert measurement.leads["bm25"]["mrr"].interval is None


def test_intervals_are_paired():
    varied = [[1], []] * MIN_QUERIES

    assert summarise("", trials(varied, varied)).leads["bm25"]["mrr"].interval == (0, 0)
    low, high = summarise("", trials(varied, varied[::-1])).leads["bm25"]["mrr"].interval
    assert (low, high) == pytest.approx((-0.31, 0.31), abs=0.05)


def test_the_command_gives_text_or_json(repo):
    repo.commit(FILES)
    commit = repo.commit(edited("jar.py", 1), "Check the cookie deadline")

    text = CliRunner().invoke(command, [str(repo.root)]).stdout
    assert text.startswith(f"1 query from the history of {commit[:12]}") and "too few queries to tell" in text
    answer = json.loads(CliRunner().invoke(command, [str(repo.root), "--format", "json"]).stdout)
    assert (answer["schema"], answer["scores"]["reviewlab"]["mrr"]) == (1, 1)
    assert answer["trials"][0]["answers"] == ["jar.py"]


def test_bad_input_names_its_cause(repo, tmp_path):
    (tmp_path / "plain").mkdir()

    def cause(*arguments):
        error = CliRunner().invoke(command, list(map(str, arguments))).exception
        assert isinstance(error, ReviewlabError) and error.remedy
        return error.cause

    assert "not in a git repository" in cause(tmp_path / "plain")
    assert "has no commits" in cause(repo.root)
    repo.commit(FILES, "Start the whole project")
    assert cause(repo.root) == "no commit in this history makes a query"
    assert "no commit 'v9'" in cause(repo.root, "--revision", "v9")
