"""What is read and parsed, and when; and that nothing makes a question run away."""

import pickle

import pytest

from reviewlab.analysis.compare.change_index import ChangeIndex
from reviewlab.analysis.compare.comparison import FileComparison
from reviewlab.analysis.languages.registry import language_of
from reviewlab.analysis.symbols.sources import Sources
from reviewlab.analysis.syntax import nodes as n
from reviewlab.core.change import Change
from reviewlab.core.diff import parse_diff
from reviewlab.core.project import Project
from reviewlab.engine.reviewers import builtin
from reviewlab.git.changes import one_commit
from reviewlab.git.repository import Repository
from reviewlab.settings.schema import Policy
from tests.analysis.symbols.asking import WholeTree, describe, meaning

CALLER = "import os\nfrom b import g\ndef f(a):\n    return os.stat(a), g({})\n"
OTHERS = {"b.py": "def g(x):\n    pass\n", "c.py": "y = 1\n"}


def compare(change, sources=None):
    return FileComparison(change.files[0], language_of(change.files[0].path), ChangeIndex(change.files), sources)


def test_only_what_a_question_needs_is_read_and_both_revisions_share_it():
    change = Change.from_texts({"a.py": (CALLER.format(1), CALLER.format(2))})
    base, head = (WholeTree(OTHERS | {"a.py": CALLER.format(number)}) for number in (1, 2))
    comparison = compare(change, Sources(Project(base, head, head), change.files))
    (pair,) = comparison.pairs
    external, own = pair.after.find(n.Call)

    assert comparison.new.symbols.callee(external).external_name == "os.stat"
    assert head.asked == []
    new = comparison.new.symbols.target(own)
    assert (head.asked, base.asked) == (["listing", "b.py"], [])
    old = comparison.old.symbols.target(list(pair.before.find(n.Call))[1])
    assert old.function is new.function
    assert new.file.project.file("a.py").document is comparison.new.document


def test_an_excluded_file_is_never_read():
    tree = WholeTree(OTHERS | {"a.py": CALLER.format(1)})
    file = Sources(Project(tree, tree, tree), excluded={"b.py"}).symbols("new").file("a.py")

    assert describe(file.resolve_import(file.document.imports[1])) == "unknown"
    assert "b.py" not in tree.asked


def test_sources_reach_another_process_with_their_repository(repo):
    repo.commit(OTHERS | {"a.py": CALLER.format(1)})
    repo.commit({"a.py": CALLER.format(2)})
    with Repository(repo.root) as repository:
        change, project = one_commit(repository, "HEAD", lambda _: True)
        sources = Sources(project, change.files)
        assert sources.symbols("new").file("c.py")
        copy, reopened = pickle.loads(pickle.dumps((sources, repository)))
    with reopened:
        assert describe(copy.symbols("old").file("a.py").resolve_name("g")) == "b.py:1 g"


def test_worker_processes_resolve_names_in_files_that_did_not_change(repo, monkeypatch):
    repo.commit({"b.ts": "export function g(x: number) {}\n"})
    repo.commit({f"a{number}.ts": "import { g } from './b'\ng()\n" for number in range(2)})
    monkeypatch.setattr(builtin, "_WORK_PER_PROCESS", 1)
    with Repository(repo.root) as repository:
        result = builtin.BuiltinReviewer(Policy()).review(*one_commit(repository, "HEAD", lambda _: True))

    assert not result.failed
    assert sorted(found.path for found in result.findings if found.rule == "wrong-argument-count") == ["a0.ts", "a1.ts"]


def test_nothing_is_missing_from_a_file_known_only_by_its_hunks():
    change = Change(tuple(parse_diff(b"--- a/a.py\n+++ b/a.py\n@@ -8 +8,2 @@\n x = 1\n+print(x, y)\n")))
    symbols = compare(change).new.symbols

    assert [describe(symbols.resolve_name(name)) for name in "xy"] == ["a.py:8 x", "unknown"]


@pytest.mark.parametrize(
    "other",
    [
        "".join(f"x{number + 1} = x{number}\n" for number in range(2000)) + "g = x2000\n",
        "def h():\n    return h()\ng = h()\n",
        "g = " + "[" * 500 + "]" * 500,
        "class g(g): ...\n" + "#" * 600_000,
        "def (:\n",
    ],
    ids=["chain", "cycle", "deep", "huge", "broken"],
)
def test_what_is_past_a_limit_is_unknown(other):
    assert meaning({"a.py": "from b import g\n«g.size»\n", "b.py": other}) in ("unknown", "list.size")
