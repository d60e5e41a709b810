"""What `review` reads from a repository, through the real command."""

import os

import pytest

from tests.support.repo import Repo, review_json, run_reviewlab
from tests.support.samples import CONFLICT, GUARDED, TOKEN, UNGUARDED, coverage, rules


@pytest.fixture
def branch(repo):
    """`feature`, with one file in each state, while `main` has moved on."""
    repo.commit({"app/views.py": GUARDED, "staged.txt": "1\n", "unstaged.txt": "1\n"})
    repo.git("branch", "feature")
    repo.commit({"later_on_main.txt": CONFLICT})
    repo.git("switch", "feature")
    repo.commit({"app/views.py": UNGUARDED})
    repo.write({"staged.txt": "2\n"})
    repo.git("add", "staged.txt")
    repo.write({"unstaged.txt": "2\n", "untracked.txt": "new\n"})
    return repo


EVERYTHING = {"app/views.py", "staged.txt", "unstaged.txt", "untracked.txt"}


def test_default_is_all_that_is_not_on_the_default_branch(branch):
    review = branch.review()
    assert set(coverage(review)) == EVERYTHING
    assert (rules(review), review["decision"], review["exit"]) == (["auth-check-removed"], "reject", 1)
    assert f"main (merge base {branch.git('rev-parse', 'HEAD~')[:8]})" in branch.run("review").stdout


@pytest.mark.parametrize(
    ("arguments", "paths"),
    [
        (["--staged"], {"staged.txt"}),
        (["--commit", "HEAD"], {"app/views.py"}),
        (["--base", "HEAD"], EVERYTHING - {"app/views.py"}),
        (["app"], {"app/views.py"}),
        (["--commit", "HEAD~", "app", "staged.txt"], {"app/views.py", "staged.txt"}),
    ],
)
def test_flags_and_paths_choose_the_change(branch, arguments, paths):
    assert set(coverage(branch.review(*arguments))) == paths


def test_subfolder_detached_head_and_worktree(branch, tmp_path):
    assert set(coverage(review_json(cwd=branch.root / "app"))) == EVERYTHING
    assert set(coverage(review_json("views.py", cwd=branch.root / "app"))) == {"app/views.py"}
    branch.git("worktree", "add", "--detach", tmp_path / "other", "feature")
    assert rules(review_json(cwd=tmp_path / "other")) == ["auth-check-removed"]


def test_users_git_settings_change_nothing(branch):
    branch.write({"naïve\t.txt": "x\n"})
    expected = branch.review()
    (branch.root / ".git/info/attributes").write_text("* diff=blank\n")
    for setting in (
        "diff.noprefix=true", "diff.mnemonicPrefix=true", "color.ui=always", "diff.external=false", "diff.context=0",
        "diff.blank.textconv=true", "core.quotePath=false", "diff.relative=true", "diff.renames=copies",
    ):  # fmt: skip
        branch.git("config", *setting.split("="))
    review = review_json(cwd=branch.root / "app", env={"GIT_DIFF_OPTS": "-u9", "GIT_LITERAL_PATHSPECS": "1"})
    assert (review["files"], review["findings"]) == (expected["files"], expected["findings"])


def test_repository_with_no_commits(repo):
    repo.write({"a.txt": CONFLICT, "b.txt": "fine\n"})
    repo.git("add", "b.txt")
    assert (set(coverage(repo.review())), rules(repo.review())) == ({"a.txt", "b.txt"}, ["conflict-marker"])
    assert set(coverage(repo.review("--staged"))) == {"b.txt"}


def test_nothing_changed_is_no_approval(repo):
    repo.commit({"a.txt": "1\n"})
    os.utime(repo.root / "a.txt", (1, 1))
    review = repo.review()
    assert (review["decision"], review["files"], review["exit"]) == (None, [], 0)


def test_merge_is_compared_with_its_first_parent(branch):
    branch.commit()
    branch.git("switch", "main")
    branch.git("merge", "--no-ff", "feature", "-m", "Merge")
    assert set(coverage(branch.review("--commit", "HEAD"))) == EVERYTHING


@pytest.mark.parametrize("arguments", [[], ["--commit", "HEAD"]], ids=str)
def test_shallow_clone_gets_the_command_that_mends_it(branch, tmp_path, arguments):
    branch.git("switch", "main", "--discard-changes")
    branch.git("clone", "--depth=1", "--branch=feature", branch.root.as_uri(), tmp_path / "shallow")
    clone = Repo(tmp_path / "shallow")
    refused = clone.run("review", *arguments)
    assert refused.returncode == 2
    clone.git(*(word.strip("'") for word in refused.stderr.partition("with: git ")[2].split()))
    assert rules(clone.review(*arguments)) == ["auth-check-removed"]


def test_unknown_default_branch_is_not_guessed(repo):
    repo.commit({"a": "1\n"})
    repo.git("branch", "-m", "live")
    assert repo.review()["decision"] is None
    repo.git("switch", "-c", "work")
    assert "--base" in repo.run("review").stderr


@pytest.mark.parametrize("switch", [["feature"], ["--detach"], ["-c", "more"]], ids=str)
def test_clone_of_a_feature_branch_finds_the_real_base(branch, tmp_path, switch):
    branch.git("clone", branch.root, tmp_path / "clone")
    clone = Repo(tmp_path / "clone")
    clone.git("switch", *switch)
    assert rules(clone.review()) == ["auth-check-removed"]
    clone.git("branch", "-dr", "origin/main")
    refused = clone.run("review")
    assert (refused.returncode, "--base" in refused.stderr) == (2, True)


def test_hosts_default_branch_may_have_any_name(branch, tmp_path):
    branch.git("clone", "--bare", branch.root, tmp_path / "host.git")
    branch.git("clone", tmp_path / "host.git", tmp_path / "clone")
    clone = Repo(tmp_path / "clone")
    clone.git("switch", "-c", "work")
    clone.commit({"new.txt": "1\n"})
    assert set(coverage(clone.review())) == {"new.txt"}


def test_default_branch_named_for_a_version_is_trusted(branch, tmp_path):
    branch.git("branch", "-m", "3.x")
    branch.git("clone", branch.root, tmp_path / "clone")
    assert Repo(tmp_path / "clone").review()["files"] == []


def test_diff_is_read_in_a_repository_that_git_distrusts(branch):
    diff, env = branch.git_bytes("show"), {"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1"}
    assert rules(branch.review("--diff", "-", stdin=diff, env=env)) == ["auth-check-removed"]
    assert "dubious ownership" in branch.run("review", env=env).stderr


@pytest.mark.parametrize("attributes", ["*.py -diff", "*.py binary", "*.py linguist-generated export-ignore"])
def test_attributes_and_ignore_files_hide_no_tracked_file(repo, attributes):
    repo.commit({"views.py": GUARDED})
    repo.write({"views.py": UNGUARDED, ".gitattributes": attributes, ".gitignore": "views.py\n"})
    assert rules(repo.review()) == ["auth-check-removed"]
    repo.commit()
    assert rules(repo.review("--commit", "HEAD")) == ["auth-check-removed"]


def test_newly_ignored_source_is_read_and_other_files_only_listed(repo):
    repo.commit({".gitignore": "old.py\n"})
    secret = f"KEY = '{TOKEN}'\n"
    repo.write(
        {
            ".gitignore": "old.py\nnew.py\n.env\nout/\n",
            **dict.fromkeys(["old.py", "new.py", ".env", "out/b.py"], secret),
        }
    )
    review = repo.review()
    assert coverage(review) == {
        ".gitignore": "reviewed",
        "new.py": "reviewed",
        "out/b.py": "reviewed",
        ".env": "skipped",
    }
    assert {finding["path"] for finding in review["findings"]} == {"new.py", "out/b.py"}


def test_links_are_not_followed_and_submodules_not_opened(repo, tmp_path):
    inner = Repo.create(tmp_path / "inner")
    inner.commit({"secret.py": f"KEY = '{TOKEN}'\n"})
    repo.commit({"conf.py": "a = 1\n"})
    repo.git("submodule", "add", inner.root, "lib")
    repo.write({"conf.py": None})
    for name in ("conf.py", "link.py"):
        (repo.root / name).symlink_to(inner.root / "secret.py")
    Repo.create(repo.root / "nested").commit({"x": "1\n"})
    review = repo.review()
    assert review["findings"] == []
    assert coverage(review) == {
        ".gitmodules": "reviewed", "conf.py": "reviewed", "lib": "skipped", "link.py": "reviewed", "nested": "skipped",
    }  # fmt: skip
    assert next(file["status"] for file in review["files"] if file["new_path"] == "conf.py") == "type_changed"


def test_edit_that_is_staged_and_undone_on_disk_is_still_read(repo):
    repo.commit({"views.py": GUARDED})
    repo.write({"views.py": UNGUARDED})
    repo.git("add", "-A")
    repo.write({"views.py": GUARDED})
    assert rules(repo.review()) == ["auth-check-removed"]


def test_a_stray_nul_hides_no_script_and_one_file_that_stops_ruff_spoils_no_other(repo):
    script = f"#!/bin/sh\ncurl -H 'X-Key: {TOKEN}' \"$1\"\n#\0\n"
    repo.write({"bin/deploy": script, "sum.py": f"x = {'+'.join('1' * 50_000)}\n", "typo.py": "print(missing)\n"})
    review = repo.review()
    assert coverage(review) == {"bin/deploy": "skipped", "sum.py": "failed", "typo.py": "reviewed"}
    assert rules(review) == ["hard-coded-secret", "undefined-name"]


@pytest.mark.parametrize("is_move_staged", [False, True])
def test_file_moved_and_then_edited_keeps_its_past(repo, is_move_staged):
    rest = "".join(f"LIMIT_{n} = {n}\n" for n in range(9))
    repo.commit({"old.py": f"KEY = '{TOKEN}'\n{rest}{GUARDED}"})
    if is_move_staged:
        repo.git("mv", "old.py", "new.py")
    else:
        repo.write({"old.py": None})
    repo.write({"new.py": f"KEY = '{TOKEN}'\n{rest}{UNGUARDED}"})
    review = repo.review()
    assert ([file["status"] for file in review["files"]], rules(review)) == (["renamed"], ["auth-check-removed"])


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: f"{text}# café\n".encode("latin-1"),
    ],
    ids=["crlf", "bom", "utf-16", "latin-1"],
)
def test_file_as_people_save_it_reads_like_a_clean_one(repo, saved):
    repo.commit({"views.py": saved(GUARDED)})
    repo.write({"views.py": saved(UNGUARDED)})
    review = repo.review()
    assert (rules(review), review["files"][0]["removed_lines"]) == (["auth-check-removed"], [2, 3])


def test_every_file_is_accounted_for(repo):
    repo.commit({"views.py": GUARDED, "run.sh": "true\n"})
    (repo.root / "run.sh").chmod(0o755)
    repo.write({
        "views.py": UNGUARDED, "logo.png": b"\x89PNG\0" * 400_000, "uv.lock": "x\n", "huge.py": "x = 1\n" * 200_000,
        "deep.py": f"x = {'(' * 5000}1{')' * 5000}\n", "nul.js": f"// \0\nconst key = '{TOKEN}';\n",
        "indented.py": "".join(f"{' ' * n}if x:\n" for n in range(900)), "Angles.java": "x = " + "a<" * 9000,
    })  # fmt: skip
    expected = dict.fromkeys(["views.py", "run.sh"], "reviewed") | {
        "nul.js": "skipped",
        "logo.png": "skipped",
        "uv.lock": "skipped",
    }
    expected |= dict.fromkeys(["huge.py", "deep.py", "indented.py", "Angles.java"], "failed")
    for arguments in ([], ["--commit", "HEAD"]):
        review = repo.review(*arguments)
        assert (coverage(review), review["decision"], review["exit"]) == (expected, "escalate", 3)
        assert sorted(rules(review)) == ["auth-check-removed", "hard-coded-secret"]
        repo.commit()


def test_diff_is_made_whole_whether_or_not_it_has_been_applied(repo, tmp_path):
    filler = "".join(f"LIMIT_{n} = {n}\n" for n in range(9))
    repo.commit({"app.py": f"import json\n{filler}DATA = json.loads('1')\n"})
    repo.commit({"app.py": f"{filler}DATA = json.loads('1')\n"})
    diff = b"".join(line for line in repo.git_bytes("show").splitlines(keepends=True) if not line.startswith(b"index "))
    for revision in ("main", "main~"):
        repo.git("checkout", revision)
        assert rules(repo.review("--diff", "-", stdin=diff)) == ["undefined-name"]
    outside = run_reviewlab("review", "--diff", "-", cwd=tmp_path, stdin=diff)
    assert (outside.returncode, "only the diff's hunks are known" in outside.stdout) == (0, True)


@pytest.mark.parametrize("path", [".env", "../outside.txt", ".git/config"])
def test_diff_cannot_pull_in_a_file_that_is_not_the_projects(repo, path):
    repo.commit({".gitignore": ".env\n", ".env": "A=1\n", "../outside.txt": "B=2\n"})
    review = repo.review("--diff", "-", stdin=f"--- a/{path}\n+++ b/{path}\n@@ -0,0 +1 @@\n+x\n".encode())
    assert "only the diff's hunks" in review["files"][0]["reason"]
