"""`reviewlab fix`, as a user runs it."""

import codecs
import json
import os
import re
import subprocess
import sys

import pytest

from reviewlab.core.change import FileChange
from reviewlab.core.finding import Fix, Proof
from reviewlab.core.review import FileOutcome, Review
from reviewlab.core.text import decode
from reviewlab.core.usage import Usage
from reviewlab.engine.fix.dropped_code import describe_loss
from reviewlab.engine.fix.offer import apply_offer, offer_fixes
from reviewlab.engine.fix.undo import undo_fixes
from reviewlab.engine.last_review import save_last_review
from reviewlab.engine.prove.request import RunRequest
from reviewlab.runtime.folders import cache_folder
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


def reviewed(repo, *fixes, path="app.py", text=None, **fields):
    """Remembers a review with a finding for each line, original and replacement. Fingerprints are 1111..., 2222..."""
    findings = tuple(
        finding(
            line, path=path, fingerprint=str(number) * 16, fix=Fix(line, line + old.count("\n"), old, new), **fields
        )
        for number, (line, old, new) in enumerate(fixes, 1)
    )
    file = FileChange.from_texts(path, None, text or decode((repo.root / path).read_bytes()))
    review = Review((), (FileOutcome(file, "reviewed"),), findings, (), ("builtin",), Usage())
    save_last_review(repo.root, review, repo.git("symbolic-ref", "HEAD"))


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
    assert (undo_fixes(repo.root), file.read_bytes()) == ({name: ""}, encode(TEXT))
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
    reviewed(repo, (1, "size = 1", replacement), text="size = 1\n")
    run = repo.run("fix", "--apply", "1111")
    assert (run.returncode, run.stdout, repo.git("status", "--short")) == (1, "", "")
    assert reason in run.stderr


@pytest.mark.parametrize(
    "now",
    [
        LOCAL + API.replace("False", "CA"),
        LOCAL,
        "import os\nimport re\n" + LOCAL,
        API.replace("False", "CA") + LOCAL,
        LOCAL + API.replace("api", "other"),
        LOCAL + API.replace("url):", "url, retries):"),
        "class Old:\n" + "".join(f"    {line}\n" for line in API.splitlines()),
    ],
)
def test_an_identical_line_in_other_code_is_left_alone(repo, now):
    repo.commit({"app.py": LOCAL + API})
    reviewed(repo, (4, FETCH, "    return get(url)"))
    repo.write({"app.py": now})
    offer = offer_fixes(repo.root, (), RunRequest())
    assert offer.fixed_files == [] and "review again" in offer.refused[0][1]


def test_an_unchanged_function_is_followed_but_not_to_another_branch(repo):
    repo.commit({"app.py": LOCAL + API})
    reviewed(repo, (4, FETCH, "    return get(url)"))
    repo.git("switch", "-qc", "other")
    assert offer_fixes(repo.root, (), RunRequest()).fixed_files
    repo.write({"app.py": "import os\n" + API + LOCAL})
    assert "on this branch" in offer_fixes(repo.root, (), RunRequest()).refused[0][1]
    repo.git("switch", "-q", "main")
    [fixed_file] = offer_fixes(repo.root, (), RunRequest()).fixed_files
    assert fixed_file.locate(fixed_file.edits[0]) == 3


def test_a_record_without_the_reviewed_text_serves_until_the_file_changes(repo):
    repo.commit({"app.py": API})
    only = finding(2, path="app.py", fix=Fix(2, 2, FETCH, "    return get(url)"))
    save_last_review(repo.root, Review((), (), (only,), (), ("builtin",), Usage()), None)
    [record] = (cache_folder() / "last-review").iterdir()
    record.write_text(json.dumps({key: json.loads(record.read_text())[key] for key in ("schema", "findings")}))
    assert offer_fixes(repo.root, (), RunRequest()).fixed_files
    os.utime(record, (1, 1))
    assert "has changed" in offer_fixes(repo.root, (), RunRequest()).refused[0][1]


ORDER = "total = price * count\naudit(order, total)\nsave(order)\nreturn total"
ROUNDED = "total = round(price * count, 2)"


@pytest.mark.parametrize(
    ("path", "original", "replacement"),
    [
        ("a.py", ORDER, f"{ROUNDED}\n# ... rest unchanged ..."),
        ("a.py", ORDER, f"{ROUNDED}\n# le reste ne change pas"),
        ("a.py", ORDER, f"{ROUNDED}\n..."),
        ("a.py", ORDER, f"{ROUNDED}\npass"),
        ("a.py", ORDER, ROUNDED),
        ("a.py", ORDER, f"{ROUNDED}\nsave(order)\nreturn total"),
        ("a.py", ORDER, f"{ROUNDED}\naudit(order, total)\nsave(order)"),
        ("a.py", ORDER, f"{ROUNDED}\n# audit(order, total)\nsave(order)\nreturn total"),
        ("a.py", ORDER, f"{ROUNDED}\nif order is None:\n    raise ValueError(total)\nreturn total"),
        ("a.py", ORDER, f"{ROUNDED}\naudit(order, total)\nif order:\n    return total"),
        ("a.py", "step()\nstep()\ntotal = price * count", f"step()\n{ROUNDED}"),
        ("a.py", "pay(total, retries=3, key=key, currency=code)", "pay(round(total))"),
        ("a.py", "pay(total, key=key)", "pay(round(total), ...)"),
        ("a.js", "total = a * b; save(order);", "total = round(a * b); /* and so on */"),
        ("A.java", "total = a * b;\nlock.unlock();", "total = round(a * b);\n// existing code"),
        ("a.yaml", "total: 1.234\nreplicas: 3", "total: 1.23"),
    ],
)
def test_a_replacement_that_drops_other_code_is_refused(path, original, replacement):
    said = {"title": "The total is not rounded", "body": "`total` then reaches `save` with many digits."}
    assert describe_loss(finding(1, path=path, fix=Fix(1, 1, original, replacement), **said))


@pytest.mark.parametrize(
    ("title", "original", "replacement"),
    [
        ("The total is not rounded", ORDER, ORDER.replace("total = price * count", ROUNDED)),
        ("It may be None", "save(order)\nreturn total", "if order:\n    save(order)\nreturn total"),
        ("Wrong order", "save(order)\ncheck(order)", "check(order)\nsave(order)"),
        (
            "The file is not always closed",
            "f = open(p)\nx = f.read()\nf.close()",
            "with open(p) as f:\n    x = f.read()",
        ),
        ("It prints the token", "print(token)\nlogin(token)", "login(token)"),
        ("The card is charged twice", "charge(card)\ncharge(card)", "charge(card)"),
        ("Injection in os.system", 'cmd = "ls " + name\nos.system(cmd)', 'subprocess.run(["ls", name])'),
        ("Unsafe", "value = eval(text)", "value = json.loads(text)"),
        ("Off by one", "return items[\n    n\n]", "return items[n - 1]"),
        ("Certificates are not checked", "get(url, verify=False)", "get(url)"),
        ("It is shared", "copy = items", "copy = [first, ...items]"),
    ],
)
def test_a_replacement_may_rewrite_move_or_remove_what_its_finding_is_about(title, original, replacement):
    assert describe_loss(finding(1, title=title, fix=Fix(1, 1, original, replacement))) == ""


def test_a_stored_fix_that_drops_code_is_not_applied(repo):
    repo.write({"app.py": "size = 1\nprint(2)\n"})
    reviewed(repo, (1, "size = 1\nprint(2)", "size = 2"), reviewers=("claude",))
    assert "not about: `print(2)`" in repo.run("fix", "--apply").stderr
    assert text_of(repo) == "size = 1\nprint(2)\n"


def test_undo_goes_back_run_by_run_and_keeps_later_edits(repo):
    repo.write({"app.py": LOCAL + API})
    os.link(repo.root / "app.py", repo.root / "twin.py")
    reviewed(repo, (2, FETCH, "    return get(url)"), (4, FETCH, "    print(url)\n    return get(url)"))
    for name in ("1111", "2222"):
        list(apply_offer(offer_fixes(repo.root, [name], RunRequest())))
    fixed = text_of(repo, "twin.py")
    assert "verify" not in fixed
    repo.write({"app.py": fixed.replace("print", "mine")})
    run = repo.run("fix", "--undo")
    assert (run.returncode, "Not restored: app.py" in run.stderr, "mine" in text_of(repo)) == (1, True, True)
    repo.write({"app.py": "import os\n" + fixed})
    assert [repo.run("fix", "--undo").returncode for _ in range(3)] == [0, 0, 2]
    assert text_of(repo, "twin.py") == "import os\n" + LOCAL + API


def test_under_ci_a_patch_is_exact_and_holds_no_workflow_command(repo, tmp_path):
    text = "size = 1\n'''\n::error::a\n##[error]b ##vso[task.complete]\n'''\n"
    repo.commit({"a ##[b].py": text})
    reviewed(repo, (1, "size = 1", "size = 2"), path="a ##[b].py")
    (tmp_path / "patch").write_text(patch := repo.run("fix", env={"CI": "true"}).stdout)
    repo.git("apply", tmp_path / "patch")
    assert text_of(repo, "a ##[b].py") == text.replace("1", "2") and not re.search(r"::|##\w*\[", patch)


def test_of_overlapping_fixes_one_is_applied_and_fingerprints_choose(repo):
    repo.commit({"app.py": TEXT})
    reviewed(repo, SIZE, (2, "size = 1\nname = 'a'", "other = 1"))
    run = repo.run("fix")
    assert ("+size = 2" in run.stdout, "other" in run.stdout) == (True, False)
    assert "overlaps the fix for 1111" in run.stderr
    repo.run("fix", "2222", "--apply")
    assert text_of(repo) == "# café\nother = 1\n"


@pytest.mark.parametrize("path", ["link.py", "door/app.py", "../outside/app.py"])
def test_no_symbolic_link_is_followed(repo, tmp_path, path):
    repo.write({(outside := tmp_path / "outside/app.py"): TEXT})
    (repo.root / "link.py").symlink_to(outside)
    (repo.root / "door").symlink_to(outside.parent)
    reviewed(repo, SIZE, path=path)
    assert repo.run("fix", "--apply", "1111").returncode == 1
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
    assert "even without it" in repo.run("fix", "--apply", "--test-command", "false").stderr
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
        assert (bool(offer.fixed_files), "still fails" in str(offer.refused)) == (is_offered, not is_offered)


def test_bad_input_is_explained(repo):
    repo.commit({"app.py": TEXT})
    runs = {"Run `reviewlab review` first": repo.run("fix")}
    reviewed(repo, SIZE)
    runs["no finding of the last review"] = repo.run("fix", "9999")
    repo.write({"reviewlab.toml": "test_command = 'true'\n"})
    runs["may not set it"] = repo.run("fix")
    assert [(run.returncode, told in run.stderr) for told, run in runs.items()] == [(2, True)] * 3
