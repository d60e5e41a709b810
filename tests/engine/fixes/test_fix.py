"""`reviewlab fix`, as a user runs it."""

import codecs
import os
import re
import subprocess
import sys

import pytest

from reviewlab.core.finding import Evidence, Fix, Proof
from reviewlab.core.review import Review
from reviewlab.core.usage import Usage
from reviewlab.engine.fixes.offer import apply_offer, offer_fixes
from reviewlab.engine.prove.request import RunRequest
from reviewlab.storage.last_review import remember
from tests.engine.prove.projects import PROJECT, PYTEST, STATS, TEST_EMPTY, TESTS, finding
from tests.support.sandboxes import sandbox_or_skip

TEXT = "# café\nsize = 1\nname = 'a'\n"
FIXED = "# café\nsize = 2\nunit = 'é'\nname = 'a'\n"
SIZE = (2, "size = 1", "size = 2\nunit = 'é'")
FETCH = "    return get(url, verify=False)"
LOCAL, API = f"def local(url):\n{FETCH}\n", f"def api(url):\n{FETCH}\n"
KILLED_BEFORE_THE_RENAME = """
import os, pathlib, sys
from reviewlab.cli import main
pathlib.Path.replace = lambda *_: os.kill(os.getpid(), 9)
sys.argv[1:] = ["fix", "--apply"]
main()
"""


def reviewed(repo, *fixes, path="app.py", **fields):
    """Remembers a review with a finding for each line, original and replacement. Fingerprints are 1111..., 2222..."""
    findings = tuple(
        finding(
            line, path=path, fingerprint=str(number) * 16, fix=Fix(line, line + old.count("\n"), old, new), **fields
        )
        for number, (line, old, new) in enumerate(fixes, 1)
    )
    remember(repo.root, Review("reject", (), (), findings, (), ("builtin",), Usage()))


def text_of(repo, path="app.py"):
    return (repo.root / path).read_text()


@pytest.mark.parametrize(
    "encode",
    [
        str.encode,
        lambda text: text.rstrip().encode(),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r\n", 1).encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("latin-1"),
        lambda text: text.encode("utf-16"),
        lambda text: codecs.BOM_UTF16_BE + text.replace("\n", "\r\n").encode("utf-16-be"),
    ],
)
def test_the_patch_and_apply_give_the_same_bytes_and_keep_the_mode(repo, tmp_path, encode):
    file = repo.root / (name := 'a "b" é.py')
    repo.commit({name: encode(TEXT)})
    file.chmod(0o750)
    reviewed(repo, SIZE, path=name)
    with (tmp_path / "fix.patch").open("wb") as patch:
        subprocess.run([sys.executable, "-m", "reviewlab", "fix"], cwd=repo.root, stdout=patch, check=True)
    assert file.read_bytes() == encode(TEXT)
    assert repo.run("fix", "--apply").returncode == 0
    assert (file.read_bytes(), file.stat().st_mode & 0o777) == (encode(FIXED), 0o750)
    repo.write({name: encode(TEXT)})
    repo.git("apply", tmp_path / "fix.patch")
    assert file.read_bytes() == encode(FIXED)


def test_fixes_follow_moved_lines_keep_other_edits_and_are_applied_once(repo):
    repo.commit({"app.py": "a = 1\na = 1\nb = 1\n"})
    reviewed(repo, (1, "a = 1", "a = 2"), (2, "a = 1", "a = 3"), (3, "b = 1", "c = 0\nb = 1"))
    repo.write({"app.py": "mine = 1\na = 1\na = 1\nb = 1\n"})
    assert re.findall(r"app.py:(\d)", repo.run("fix", "--apply").stdout) == ["2", "3", "4"]
    assert repo.run("fix", "--apply").stderr.count("already applied") == 3
    assert text_of(repo) == "mine = 1\na = 2\na = 3\nc = 0\nb = 1\n"


@pytest.mark.parametrize(
    ("text", "replacement", "reason"),
    [
        (b"size = 5\n", "size = 2", "have changed"),
        (b"\nsize = 1\nsize = 1\n", "size = 2", "several places"),
        (b"size = 1\n", "size = (", "would not parse"),
        (b"size = 1\n", "size = 'ghp_" + "a1B2c3D4e" * 4 + "'", "new finding, hard-coded-secret"),
        (b"size = 1\n# caf\xe9\n", "size = '\u20ac'", "encoding"),
    ],
)
def test_an_unsound_fix_is_listed_with_its_reason(repo, text, replacement, reason):
    repo.commit({"app.py": text})
    reviewed(repo, (1, "size = 1", replacement))
    run = repo.run("fix", "--apply", "1111")
    assert (run.returncode, run.stdout, repo.git("status", "--short")) == (1, "", "")
    assert reason in run.stderr


@pytest.mark.parametrize(
    ("line", "now"),
    [
        (4, LOCAL + API.replace("False", "CA")),
        (4, LOCAL),
        (4, "import os\nimport re\n" + LOCAL),
        (2, API.replace("False", "CA") + LOCAL),
    ],
)
def test_an_identical_line_in_another_function_is_left_alone(repo, line, now):
    repo.commit({"app.py": LOCAL})
    reviewed(repo, (line, FETCH, "    return get(url)"))
    repo.write({"app.py": now})
    offer = offer_fixes(repo.root, (), RunRequest())
    assert offer.drafts == [] and "may only look the same" in offer.refused[0][1]


@pytest.mark.parametrize(("name", "offered"), [("api", 1), ("local", 0)])
def test_a_part_of_a_long_function_is_known_by_its_note(repo, name, offered):
    repo.commit({"app.py": "def api(url):\n" + "    step()\n" * 90 + f"{FETCH}\n"})
    part = Evidence(f"part of the body of `{name}`", "app.py", 91, 92, f"    step()\n{FETCH}")
    reviewed(repo, (92, FETCH, "    return get(url)"), evidence=(part,))
    assert len(offer_fixes(repo.root, (), RunRequest()).drafts) == offered


def test_uncommitted_lines_are_followed_when_they_move(repo):
    repo.commit({"app.py": "import os\n"})
    reviewed(repo, (2, FETCH, "    return get(url)"))
    repo.write({"app.py": "import os\n" + API})
    [draft] = offer_fixes(repo.root, (), RunRequest()).drafts
    assert draft.line_of(draft.edits[0]) == 3


def test_of_overlapping_fixes_one_is_applied_and_fingerprints_choose(repo):
    repo.commit({"app.py": TEXT})
    reviewed(repo, SIZE, (2, "size = 1\nname = 'a'", "other = 1"))
    run = repo.run("fix")
    assert ("+size = 2" in run.stdout, "other" in run.stdout) == (True, False)
    assert "overlaps the fix for 1111" in run.stderr
    repo.run("fix", "2222", "--apply")
    assert text_of(repo) == "# café\nother = 1\n"


@pytest.mark.parametrize("path", ["link.py", "door/app.py", "../outside/app.py", "hard.py"])
def test_nothing_outside_is_written(repo, tmp_path, path):
    repo.write({(outside := tmp_path / "outside/app.py"): TEXT})
    (repo.root / "link.py").symlink_to(outside)
    (repo.root / "door").symlink_to(outside.parent)
    os.link(outside, repo.root / "hard.py")
    reviewed(repo, SIZE, path=path)
    assert repo.run("fix", "--apply", "1111").returncode == (path != "hard.py")
    assert outside.read_text() == TEXT


def test_a_file_edited_meanwhile_is_left_alone(repo):
    repo.commit({"app.py": TEXT})
    reviewed(repo, SIZE)
    offer = offer_fixes(repo.root, (), RunRequest())
    repo.write({"app.py": TEXT + "mine = 1\n"})
    [(_, obstacle)] = apply_offer(offer)
    assert ("was edited" in obstacle, text_of(repo)) == (True, TEXT + "mine = 1\n")


def test_a_kill_leaves_the_working_tree_as_it_was(repo):
    repo.write({"app.py": TEXT})
    reviewed(repo, SIZE)
    assert subprocess.run([sys.executable, "-c", KILLED_BEFORE_THE_RENAME], cwd=repo.root).returncode == -9
    assert (text_of(repo), repo.git("status", "--short")) == (TEXT, "?? app.py")


def test_only_fixes_that_keep_the_tests_passing_are_offered(repo):
    sandbox_or_skip()
    repo.commit(PROJECT)
    harmful, harmless = (3, "        return 0", "        return 1"), (8, "    return value * 2", "    return 2 * value")
    reviewed(repo, harmful, harmless, path="stats.py")
    assert "even without it" in repo.run("fix", "--apply", "--test-command", "true").stderr
    run = repo.run("fix", "--apply", "--test-command", PYTEST)
    assert "it breaks tests/test_stats.py::test_empty" in run.stderr
    assert text_of(repo, "stats.py") == STATS.replace("value * 2", "2 * value")


@pytest.mark.parametrize("test", ["kept", "deleted", "written"])
def test_a_fix_must_make_the_findings_own_proof_pass(repo, test):
    sandbox_or_skip()
    repo.commit(PROJECT)
    tests = TESTS if test == "kept" else TESTS.replace(TEST_EMPTY, "")
    repo.write({"stats.py": STATS.replace("return 0", "return 1"), "tests/test_stats.py": tests})
    proof = Proof("proven", "tests/test_stats.py::test_empty", source=TESTS if test == "written" else "")
    for value, is_offered in [(2, False), (0, True)][: 2 if test == "deleted" else 1]:
        reviewed(repo, (3, "        return 1", f"        return {value}"), path="stats.py", proof=proof)
        offer = offer_fixes(repo.root, (), RunRequest(PYTEST))
        assert (bool(offer.drafts), "still fails" in str(offer.refused)) == (is_offered, not is_offered)


def test_bad_input_is_explained(repo):
    repo.commit({"app.py": TEXT})
    runs = {"Run `reviewlab review` first": repo.run("fix")}
    reviewed(repo, SIZE)
    runs["no finding of the last review"] = repo.run("fix", "9999")
    repo.write({"reviewlab.toml": "test_command = 'true'\n"})
    runs["may not set it"] = repo.run("fix")
    assert [(run.returncode, told in run.stderr) for told, run in runs.items()] == [(2, True)] * 3
