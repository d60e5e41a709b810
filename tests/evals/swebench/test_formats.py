"""Other tools' spellings of files, patches and test names."""

import json

import pytest

from reviewlab.core.errors import ReviewlabError
from reviewlab.evals.swebench.names import NameIndex
from reviewlab.evals.swebench.patches import normalise_patch
from reviewlab.evals.swebench.records import Prediction, read_predictions
from reviewlab.evals.tasks.patches import apply_patch
from reviewlab.evals.tasks.snapshots import read_commit
from reviewlab.git.overlay import PatchError

A, B = ({"instance_id": id_, "model_name_or_path": "m", "model_patch": "é"} for id_ in "ab")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        f"{json.dumps(A)}\r\n\r\n{json.dumps(B)}",
        json.dumps([A, B]),
        json.dumps([A, B, A], indent=2, ensure_ascii=False),
        json.dumps({"a": A, "b": B}),
        json.dumps({"a": A, "b": B}, indent=2),
    ],
    ids=range(5),
)
def test_predictions_read_alike_in_every_form(tmp_path, text, encoding):
    (path := tmp_path / "predictions").write_bytes(text.encode(encoding))
    assert read_predictions(path) == {id_: Prediction(id_, "é", "m") for id_ in "ab"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (json.dumps([A, {"instance_id": "b", "patch": ""}]), "item 2: the key 'model_patch' is missing"),
        (json.dumps([A, A | {"model_patch": ""}]), "'a' already has another prediction"),
        (f"{json.dumps(A)}\n{{", "line 2: it is not valid JSON"),
        ("[]", "holds no prediction"),
        ("PAR1", "Parquet"),
    ],
)
def test_bad_predictions_are_named(tmp_path, text, message):
    (path := tmp_path / "predictions").write_text(text)
    with pytest.raises(ReviewlabError, match=message):
        read_predictions(path)


IDS = [
    "tests/a/test_x.py::Case::test_one", "tests/b/test_x.py::Case::test_one", "tests/t.py::test_p[a b]",
    "tests/t.py::test_p[a c]", "tests/t.py::test_p[1.5]", "tests/t.py::test_path[/tmp/x/y.py]", "tests/t.py::test_pp",
    "core:org.acme.CartTest#adds", "core:org.acme.CartTest#sums(int)[1]", "core:org.acme.CartTest$Empty#isFree",
]  # fmt: skip


@pytest.mark.parametrize(
    ("name", "positions"),
    [
        ("tests/t.py::test_p[a b]", [2]),
        ("tests/t.py::test_p[a", [2, 3]),
        ("tests/t.py::test_p[1", [4]),
        ("tests/t.py::test_p[2]", []),
        ("tests/t.py::test_path[/y.py]", [5]),
        ("test_p", [2, 3, 4]),
        ("t.py:test_pp", [6]),
        ("test_one (a.test_x.Case)", [0]),
        ("test_one (b.test_x.Case.test_one)", [1]),
        ("test_one (c.test_x.Case)", []),
        ("tests.a.test_x.Case.test_one", [0]),
        ("org.acme.CartTest#adds", [7]),
        ("org.acme.CartTest.adds()", [7]),
        ("adds(org.acme.CartTest)", [7]),
        ("CartTest > adds()", [7]),
        ("org.acme.CartTest::sums", [8]),
        ("org.acme.CartTest$Empty.isFree", [9]),
        ("org.acme.CartTest", [7, 8]),
        ("[100%]", []),
        ("", []),
    ],
)
def test_a_name_finds_its_tests(name, positions):
    assert NameIndex(IDS, lambda _: None).find(name) == [IDS[at] for at in positions]


def test_a_patch_applies_with_fuzz_but_never_outside_the_tree(repo, tmp_path):
    commit = repo.commit({"a.py": "a\nb\nc\nd\ne\n", ".gitattributes": "* text eol=crlf\n"})
    files = read_commit(repo.root, commit)
    patch = "--- a/a.py\n+++ b/a.py\n@@ -7,3 +7,3 @@\n made up\n-c\n+C\n d"
    patched = apply_patch(files, normalise_patch(repo.root, commit, files, patch))
    assert {path: file.data for path, file in patched.items() if file != files[path]} == {"a.py": b"a\nb\nC\nd\ne\n"}
    for bad in (patch.replace("-c", "-z"), "--- /dev/null\n+++ b/../outside\n@@ -0,0 +1 @@\n+x\n", "No idea. \ud800"):
        with pytest.raises(PatchError):
            normalise_patch(repo.root, commit, files, bad)
