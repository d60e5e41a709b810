import random

import pytest

from reviewlab.evals.tasks.patches import BadPatch, apply_patch, make_patch
from reviewlab.evals.tasks.snapshots import LINK, PROGRAM, File, read_commit

TEXT = "# café\nx = 1\ny = 2\n"
SAVED = {
    "plain": lambda text: text.encode(),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "latin-1": lambda text: text.encode("latin-1"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "no final newline": lambda text: text.rstrip("\n").encode(),
}
PATCH = "--- a/a.py\n+++ b/a.py\n@@ -1,3 +1,3 @@\n-# café\n-x = 1\n+# thé\n+x = 3\n y = 2\n"
NAMES = ["a.py", "b c.txt", "d/é.py", 'd/q"uote', "e/f/g", "tab\tname", "\udcff.bin"]
LINES = [
    "a\n",
    "b\r\n",
    "\n",
    "é\n",
    "-- x\n",
    "++ y\n",
    "@@ -1 +1 @@\n",
    "diff --git a/x b/x\n",
    "\\ z\n",
    "\f\n",
    "c\r",
]


def make_tree(chance, encodings):
    def make_file():
        text = "".join(chance.choices(LINES, k=chance.randrange(12))) + chance.choice(["", "end"])
        files = [File(text.encode(chance.choice(encodings)), chance.choice(["100644", PROGRAM]))] * 6
        return chance.choice([*files, File(b"\0\1\2" + chance.randbytes(200)), File(b"../target", LINK)])

    return {name: make_file() for name in NAMES if chance.random() < 0.7}


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_a_file_stays_as_it_was_saved(save):
    files, changed = {"a.py": File(save(TEXT))}, TEXT.replace("café", "thé").replace("1", "3")
    expected = {"a.py": File(save(changed))}
    assert apply_patch(files, PATCH) == apply_patch(files, PATCH.replace("\n", "\r\n")) == expected
    assert apply_patch(files, make_patch(files, expected)) == expected
    assert "+x = 3" in make_patch(files, expected)
    assert files["a.py"].edited(changed if files["a.py"].text.endswith("\n") else changed[:-1]) == expected["a.py"]


def test_any_change_survives_a_patch():
    for seed in range(300):
        chance = random.Random(seed)
        old, new = (make_tree(chance, ["utf-8", "utf-8-sig", "latin-1", "utf-16"]) for _ in range(2))
        patch = make_patch(old, new)
        assert apply_patch(old, patch.encode().decode()) == new, seed


def test_git_agrees_both_ways(repo):
    repo.commit({"README": ""})
    old = dict(read_commit(repo.root, repo.git("rev-parse", "HEAD")))
    for seed in range(8):
        new = make_tree(random.Random(seed), ["utf-8", "utf-8-sig"])
        (file := repo.root / ".git/change.patch").write_bytes(make_patch(old, new).encode())
        repo.git("apply", "--index", "--whitespace=nowarn", str(file))
        repo.git("commit", "-qm", "Change")
        assert read_commit(repo.root, repo.git("rev-parse", "HEAD")) == new
        assert apply_patch(old, repo.git_bytes("diff", "--binary", "HEAD~").decode(errors="surrogateescape")) == new
        old = new


def test_a_hunk_goes_to_the_nearest_place_that_fits():
    files = {"a": File(b"x\n1\n2\n3\n4\nx\n5\n")}
    assert apply_patch(files, "--- a/a\n+++ b/a\n@@ -5 +5 @@\n-x \n+y\n")["a"].data == b"x\n1\n2\n3\n4\ny\n5\n"


@pytest.mark.parametrize(
    ("patch", "cause"),
    [
        ("Here is my fix.", "no diff found"),
        (PATCH.replace("x = 1", "x = 9"), "lacks the lines of the hunk at line 1"),
        (PATCH.replace("a.py", "b.py"), "there is no b.py"),
        ("--- /dev/null\n+++ b/a.py\n@@ -0,0 +1 @@\n+x\n", "exists already"),
        ("--- /dev/null\n+++ b/../x\n@@ -0,0 +1 @@\n+x\n", "not a path inside"),
        ("--- /dev/null\n+++ b/.GIT/config\n@@ -0,0 +1 @@\n+x\n", "not a path inside"),
        ("--- /dev/null\n+++ b/link/x\n@@ -0,0 +1 @@\n+x\n", "behind a file or a link"),
        (PATCH.replace("thé", "\ud800"), "does not apply"),
    ],
)
def test_a_bad_patch_is_refused(patch, cause):
    with pytest.raises(BadPatch, match=cause):
        apply_patch({"a.py": File(TEXT.encode()), "link": File(b"/tmp", LINK)}, patch)
