import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from reviewlab.core.project import TextTree
from reviewlab.git.repository import Repository
from reviewlab.git.trees import CommitTree, WorkingTree
from reviewlab.retrieval import index, store
from reviewlab.retrieval.chunks import parse_batch
from reviewlab.retrieval.index import index_file
from reviewlab.retrieval.search import build_index, search
from reviewlab.runtime.workers import pool

TREE = TextTree({"a.py": "def parseHeader(raw):\n    return raw\n", "notes.md": "Bananas ripen.\n"})
MANY = {f"m{number}.py": f"def step{number}():\n    return 'walrus'\n" for number in range(250)}


def paths(tree, query, **options):
    return [hit.evidence.path for hit in search(tree, query, **options)]


def stored_files():
    with closing(sqlite3.connect(index_file())) as db:
        db.execute("INSERT INTO search (search, rank) VALUES ('integrity-check', 1)")
        return db.execute("SELECT count(*) FROM files").fetchone()[0]


def test_chunks_follow_functions_with_their_comments_and_other_text_comes_in_windows():
    code = "import os\n\n# Why.\ndef one():\n  pass\n\n\nclass Two:\n  size = 1\n\n  def three(self):\n    pass\n"

    digests = parse_batch({"code": ("a.py", code), "prose": ("a.md", "word\n" * 100)})

    assert [chunk[:2] for chunk in digests["code"].chunks] == [(1, 1), (3, 5), (8, 9), (11, 12)]
    assert [chunk[:2] for chunk in digests["prose"].chunks] == [(1, 50), (51, 100)]


def test_only_new_contents_are_parsed_and_only_the_trees_own_are_returned(monkeypatch):
    build_index(TREE)
    parsed = []
    monkeypatch.setattr(index, "parse_batch", lambda batch: parsed.extend(dict(batch.values())) or parse_batch(batch))
    later = TextTree({"moved.py": TREE.texts["a.py"], "notes.md": "Cherries.\n"})

    assert paths(later, "header bananas") == ["moved.py"]
    assert parsed == ["notes.md"]


def test_no_secret_and_no_file_of_secrets_reaches_the_disk(repo):
    key = "-----BEGIN PRIVATE KEY-----\n" + "Zq7walrus" * 7 + "\n-----END PRIVATE KEY-----"
    hidden = [".env.local", "tls.pem", "id_rsa", "secrets.yaml", "package-lock.json", "app.min.js", "ignored.py"]
    files = {"app.py": f"api_key = 'walrus9Xk2'\nPEM = '''\n{key}'''\n", ".gitignore": "ignored.py\n"}
    repo.commit(files | dict.fromkeys(hidden, "walrus\n") | {"blob.json": b"\0walrus", "bundle.js": "walrus;" * 900})
    with Repository(repo.root) as repository:
        assert paths(WorkingTree(repository), "walrus") == []
        [hit] = search(WorkingTree(repository), "api key")

    assert "walrus" not in hit.evidence.text
    assert b"walrus" not in b"".join(file.read_bytes() for file in index_file().parent.iterdir())
    assert index_file().stat().st_mode & 0o777 == 0o600


def test_an_edit_that_git_overlooks_is_not_stored_as_the_committed_file(repo):
    repo.commit({"a.py": "apples = 1\n"})
    repo.git("update-index", "--assume-unchanged", "a.py")
    repo.write({"a.py": "pears = 1\n"})
    with Repository(repo.root) as repository:
        build_index(WorkingTree(repository))

        assert paths(CommitTree(repository, "HEAD"), "apples") == ["a.py"]


@pytest.mark.parametrize("damage", ["DROP TABLE chunks", "DELETE FROM outlines", "PRAGMA user_version = 99", 0, 4096])
def test_a_damaged_index_is_rebuilt(damage):
    expected = search(TREE, "header")
    if isinstance(damage, int):
        index_file().write_bytes(index_file().read_bytes()[:damage] + b"rubbish " * 9000)
    else:
        with closing(sqlite3.connect(index_file())) as db:
            db.executescript(damage)

    assert search(TREE, "header") == expected
    assert stored_files() == 2


def test_a_locked_index_is_left_alone(monkeypatch):
    monkeypatch.setattr(store, "LOCK_WAIT_SECONDS", 0)
    build_index(TextTree({"b.py": "b = 1\n"}))
    with closing(sqlite3.connect(index_file())) as other:
        other.execute("BEGIN EXCLUSIVE")

        assert paths(TREE, "header") == ["a.py"]
    assert stored_files() == 1


def test_a_cache_that_cannot_be_made_fails_nothing(monkeypatch, tmp_path):
    (tmp_path / "file").touch()
    monkeypatch.setenv("REVIEWLAB_HOME", str(tmp_path / "file"))

    assert paths(TREE, "header") == ["a.py"]


def test_other_trees_are_pruned_to_fit_and_this_one_never_is(monkeypatch):
    monkeypatch.setattr(store, "MAX_STORED_CHUNKS", 1)
    build_index(TextTree(MANY))

    assert paths(TREE, "header") == ["a.py"]
    assert stored_files() == 2


def test_files_that_have_long_been_idle_are_pruned(monkeypatch):
    build_index(TextTree(MANY, TREE))
    later = store._count_days() + store.MAX_IDLE_DAYS + 1
    monkeypatch.setattr(store, "_count_days", lambda: later)
    build_index(TREE)
    build_index(TextTree({"b.py": "b = 1\n"}))

    assert stored_files() == 3


def test_a_killed_build_resumes_and_shows_its_progress():
    script = f"""
import os
from reviewlab.core.project import TextTree
from reviewlab.retrieval.search import build_index
build_index(TextTree({MANY!r}), progress=lambda line: ": 100 of" in line and os.kill(os.getpid(), 9))
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == -signal.SIGKILL
    steps = []

    assert build_index(TextTree(MANY), progress=steps.append) == (250, 250)
    assert steps == ["Indexing the project: 0 of 150 files", "Indexing the project: 100 of 150 files"]


@pytest.mark.parametrize("workers_die", [False, True])
def test_workers_build_the_same_index(monkeypatch, workers_die):
    expected = search(TextTree(MANY), "walrus step7", top_k=250)
    index_file().unlink()
    monkeypatch.setattr(index, "FILES_PER_WORKER", 100)
    monkeypatch.setattr(pool, "core_count", lambda: 2)
    if workers_die:
        monkeypatch.setattr(pool, "map_unordered", lambda _, items, workers: (pool.Died(item) for item in items))

    assert search(TextTree(MANY), "walrus step7", top_k=250) == expected
    assert stored_files() == 250


def test_processes_that_build_at_once_agree(repo):
    repo.commit(MANY)
    command = [sys.executable, "-m", "reviewlab", "evidence", "walrus"]
    runs = [subprocess.Popen(command, cwd=repo.root, stdout=subprocess.PIPE) for _ in range(3)]

    assert {run.communicate()[0].decode() for run in runs} == {repo.run("evidence", "walrus").stdout}
    assert stored_files() == 250
