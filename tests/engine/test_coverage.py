"""Source that nobody read is never approved, and a lock file counts when an analyser reports on it."""

import json

import pytest

import reviewlab
from tests.support.samples import CONFLICT, coverage

ZIG = "pub fn main() void {}\n"


def sarif(tmp_path, *results, artifacts=()):
    def result(path, line):
        place = {"artifactLocation": {"uri": path}, "region": {"startLine": line}}
        return {
            "ruleId": "CVE-1",
            "level": "error",
            "message": {"text": "Bad"},
            "locations": [{"physicalLocation": place}],
        }

    run = {"tool": {"driver": {"name": "scan"}}, "results": [result(*place) for place in results]}
    run["artifacts"] = [{"location": {"uri": path}} for path in artifacts]
    (tmp_path / "scan.sarif").write_text(json.dumps({"version": "2.1.0", "runs": [run]}))
    return "--with", f"builtin,sarif:{tmp_path / 'scan.sarif'}"


def test_unread_source_leaves_no_decision_but_text_rules_still_reject(repo):
    repo.write({"main.zig": ZIG, "app.py": "LIMIT = 1\n"})
    review = repo.review()
    assert (review["decision"], review["exit"]) == (None, 0)
    assert coverage(review) == {"app.py": "reviewed", "main.zig": "skipped"}
    for form in ("text", "markdown", "sarif", "rdjson", "gitlab"):
        assert "no built-in rule reads Zig code" in " ".join(repo.run("review", "--format", form).stdout.split())
    repo.write({"main.zig": ZIG + CONFLICT})
    review = repo.review()
    assert (review["decision"], coverage(review)["main.zig"]) == ("reject", "skipped")


@pytest.mark.parametrize(
    ("policy", "decision"), [("require-coverage = true", "escalate"), ('exclude = ["*.zig"]', "approve")]
)
def test_the_policy_can_require_coverage_or_exclude_the_file(repo, policy, decision):
    repo.commit({"reviewlab.toml": policy})
    repo.write({"main.zig": ZIG, "app.py": "LIMIT = 1\n"})
    assert repo.review()["decision"] == decision


def test_a_file_that_a_rename_makes_source_is_read_whole(repo):
    repo.commit({"draft.txt": "print(missing)\n"})
    repo.commit({"draft.txt": None, "app.py": "print(missing)\n"})
    assert repo.review("--commit", "HEAD")["decision"] == "reject"
    assert reviewlab.review(reviewlab.Change.from_diff(repo.git_bytes("show", "-M"))).decision is None


def test_an_analyser_covers_only_the_files_that_its_log_names(repo, tmp_path):
    repo.write({"main.zig": ZIG})
    assert repo.review(*sarif(tmp_path))["decision"] is None
    assert repo.review(*sarif(tmp_path, artifacts=["main.zig"]))["decision"] == "approve"


@pytest.mark.parametrize("padding", [0, 400_000])
def test_a_result_in_a_lock_file_counts_where_the_change_touches_it(repo, tmp_path, padding):
    repo.commit({"yarn.lock": "a 1\nb 1\n" + "c 1\n" * padding})
    repo.write({"yarn.lock": "a 1\nb 2\n" + "c 1\n" * padding, "app.py": "LIMIT = 1\n"})
    assert coverage(repo.review(*sarif(tmp_path)))["yarn.lock"] == "skipped"
    assert repo.review(*sarif(tmp_path, ("yarn.lock", 2)))["decision"] == "reject"
    assert padding or repo.review(*sarif(tmp_path, ("yarn.lock", 1)))["decision"] == "approve"


@pytest.mark.parametrize(
    ("name", "policy", "decision"),
    [("run.py", "", None), ("run.txt", "", "approve"), ("run.py", 'exclude = ["hidden/"]\n', "approve")],
)
def test_a_large_folder_that_the_change_ignores_is_not_approved_if_it_holds_source(repo, name, policy, decision):
    repo.commit({"a.py": "a = 1\n", "reviewlab.toml": policy})
    padding = {f"hidden/{number}.txt": "padding\n" for number in range(101)}
    repo.write({"a.py": "a = 2\n", ".gitignore": "hidden/\n", f"hidden/{name}": "eval(input())\n", **padding})
    review = repo.review()
    assert review["decision"] == decision
    assert ("ignores hidden/" in "".join(review["reasons"])) == (decision is None)
