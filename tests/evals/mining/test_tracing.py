# ruff: noqa: F811
import json
from dataclasses import replace

import pytest

from reviewlab.core.errors import ReviewlabError
from reviewlab.envs.review import ReviewTasks
from reviewlab.evals.cases.files import read_cases
from reviewlab.evals.cases.twins import TwinOptions, make_twins
from reviewlab.evals.mining.miner import mine_history
from reviewlab.grading.fixes import apply_edits
from tests.evals.mining.test_behaviour import SOURCES
from tests.evals.mining.test_miner import PADDING, mine, options, places  # noqa: F401

BUG = "def last(rows, offset):\n    total = count_rows(rows)\n    return fetch_row(rows, total + 1, offset)\n"
FIXED = BUG.replace("+ 1", "- 1")


def commit_on(repo, day, files, message):
    repo.commit(files, message)
    repo.git("commit", "-q", "--amend", "--no-edit", f"--date={day}T23:30:00-02:00")
    return repo.git("rev-parse", "HEAD").strip()


def test_a_bug_is_found_as_first_written_and_carries_its_fix(repo, options):
    explained = BUG.replace("    return", "    # One past the end.\n    return")
    culprit = commit_on(repo, "2021-03-04", {"rows.py": explained}, "Write last")
    repo.commit({"rows.py": "import os\n\n\n" + explained}, "Use os")
    commit_on(repo, "2021-04-01", {"rows.py": "import os\n\n\n" + explained.replace("+ 1", "- 1")}, "Fix the last row")
    faulty, [clean] = mine(options)
    [(commit, case)], [label] = faulty.items(), faulty[culprit].labels
    assert (commit, case.commit, case.date, case.basis) == (culprit, culprit, "2021-03-05", "bug-introducing")
    assert (places(case), label.fix_subject) == ([("rows.py", "new", 3, 3)], "Fix the last row")
    assert (case.files["rows.py"].after, apply_edits(BUG, label.fix)) == (BUG, FIXED)
    assert "last row" not in repr(case.for_reviewers())
    assert [case.commit for case in read_cases(options.output) if not case.labels] == [clean]


def test_every_parsed_language_is_traced(repo, options):
    pages = SOURCES | {"page.php": "<p>Don't see http://a.invalid</p>\n<?php # why\necho <<<A\nb\nA;\necho $n + 1;\n"}
    for path, code in pages.items():
        repo.commit({path: code}, f"Write {path}")
        repo.commit({path: code.replace("+ 1", "- 1")}, f"Fix {path}")
    labels = {label.path: (case, label) for case in mine(options)[0].values() for label in case.labels}
    assert {path: apply_edits(case.files[path].after, label.fix) for path, (case, label) in labels.items()} == {
        path: code.replace("+ 1", "- 1").replace(" # why", "") for path, code in pages.items()
    }


@pytest.mark.parametrize(
    ("path", "later", "reason"),
    [
        ("moved.py", BUG, "no one commit wrote"),
        ("copy.py", BUG, "copied from elsewhere"),
        ("rows.py", BUG.replace("(rows, total + 1, offset)", "(\n        rows, total + 1, offset,\n    )"), "no one"),
        ("rows.py", BUG.replace("total", "size"), "no one commit wrote"),
        ("rows.py", BUG.replace("1, offset)", "1, offset or 0)"), "no one commit wrote"),
    ],
    ids=["moved", "copied", "reformatted", "renamed", "another part of the line"],
)
def test_a_commit_that_only_touched_the_line_is_cleared(repo, options, path, later, reason):
    repo.commit({"rows.py": BUG + PADDING}, "Import it all")
    files = {"rows.py": later + PADDING} if path == "rows.py" else {path: later}
    repo.commit(files | ({"rows.py": PADDING} if path == "moved.py" else {}), "Tidy up")
    repo.commit({path: files[path].replace("+ 1", "- 1")}, "Fix last")
    with pytest.raises(ReviewlabError, match=reason):
        mine(options)


def test_a_commit_that_changed_the_very_token_is_blamed(repo, options):
    repo.commit({"rows.py": FIXED + PADDING}, "Import it all")
    culprit = repo.commit({"rows.py": BUG + PADDING}, "Tidy up")
    repo.commit({"rows.py": FIXED + PADDING}, "Fix last")
    assert list(mine(options)[0]) == [culprit]


@pytest.mark.parametrize(
    ("between", "fix", "message", "reason"),
    [
        ({"db.py": "def size_of(rows): ...\n"}, {"rows.py": BUG.replace("count_rows", "size_of")}, "Fix last", "later"),
        ({"rows.py": BUG.replace("(rows)", "(rows) - 2")}, None, "Fix last", "later change"),
        ({}, {"rows.py": FIXED, "requirements.txt": "db==2\n"}, "Fix last", "dependency"),
        ({}, {"rows.py": FIXED}, "Fix last for the new API", "dependency"),
        ({}, {"rows.py": FIXED}, "fix: allow any offset", "extends"),
    ],
    ids=["a later name", "a later line", "a manifest", "an API", "an extension"],
)
def test_code_that_was_right_when_written_is_no_bug(repo, options, between, fix, message, reason):
    repo.commit({"rows.py": BUG}, "Write last")
    repo.commit(between, "Go on")
    repo.commit(fix or {"rows.py": between["rows.py"].replace("+ 1", "- 1")}, message)
    with pytest.raises(ReviewlabError, match=reason):
        mine(options)


def test_a_late_fix_is_not_traced(repo, options):
    commit_on(repo, "2020-01-01", {"rows.py": BUG}, "Write last")
    commit_on(repo, "2021-01-01", {"rows.py": FIXED}, "Fix last")
    with pytest.raises(ReviewlabError, match="180 days"):
        mine(options)


@pytest.mark.parametrize(
    ("message", "written", "fixed"),
    [
        ("Fix a crash", "a and a.b and use(unquote(a))", "a and a.b and a.b.c and use(unquote(a))"),
        ("Keep it", "keep(1, 2, 3, 4, unquote)", "keep(1, 2, 3, 4, x)"),
    ],
    ids=["an incomplete fix", "an inherited call"],
)
def test_a_bug_in_the_replaced_lines_is_not_the_commits_own(repo, options, message, written, fixed):
    for value, subject in (("use(unquote(a), y)", "Import"), (written, message), (fixed, "Fix it again")):
        repo.commit({"rows.py": f"def f(a):\n    return {value}\n" + PADDING}, subject)
    with pytest.raises(ReviewlabError, match="its bug is older"):
        mine(options)


def test_a_fix_that_was_undone_by_hand_is_no_fix(repo, options):
    repo.commit({"rows.py": BUG}, "Write last")
    repo.commit({"rows.py": FIXED}, "Fix last")
    repo.commit({"rows.py": BUG}, "Count from one after all")
    with pytest.raises(ReviewlabError, match="undone later"):
        mine(options, with_reversed=True)


def test_a_control_is_as_old_as_its_bug_and_was_rewritten_too(repo, options):
    def write(day, name, value, message):
        return commit_on(repo, day, {f"{name}.py": f"def {name}(rows):\n    return {value}\n"}, message)

    write("2012-01-01", "old", "min(rows)", "Write old")
    rewritten = write("2020-01-01", "top", "max(rows)", "Write top")
    write("2020-02-01", "kept", "sum(rows)", "Write kept")
    write("2020-02-02", "first", "rows[1]", "Write first")
    write("2020-03-01", "first", "rows[0]", "Fix first")
    write("2020-04-01", "top", "sorted(rows)[-1]", "Sort for top")
    write("2020-04-02", "old", "sorted(rows)[0]", "Sort for old")
    assert mine(options)[1] == [rewritten]


def test_since_goes_by_when_the_bug_was_written(repo, options):
    for day, name in (("2020-05-01", "older"), ("2020-07-01", "newer")):
        culprit = commit_on(repo, day, {f"{name}.py": BUG.replace("row", name)}, f"Write {name}")
    for name in ("older", "newer"):
        commit_on(repo, "2020-08-01", {f"{name}.py": FIXED.replace("row", name)}, f"Fix {name}")
    assert list(mine(options, since="2020-06-01")[0]) == [culprit]
    assert min(case.date for case in read_cases(options.output)) >= "2020-06-01"


def test_the_benchmark_selects_by_date_and_reports_reversed_fixes_apart(repo, options):
    commit_on(repo, "2020-01-01", {"rows.py": BUG}, "Write last")
    commit_on(repo, "2020-01-02", {"rows.py": FIXED}, "Fix last")
    repo.commit({"big.py": "LIMIT = 1\n" + PADDING}, "Import it all")
    repo.commit({"big.py": "LIMIT = 2\n" + PADDING}, "Fix the limit")
    repo.commit({"part0.py": "def part():\n    return 9\n"}, "Say nine")
    mine_history(replace(options, with_reversed=True))
    run = options.output.with_name("run.jsonl")

    def count_cases(*flags):
        bench = repo.run("bench", "run", options.output, "--workers", 1, "--format", "json", *flags)
        results = json.loads(bench.stdout)
        groups = (results[key]["counts"] for key in ("overall", "reversed"))
        return results["scored"], [(counts["place_only"], counts["clean"]) for counts in groups]

    assert count_cases("-o", run) == (4, [(1, 1), (1, 1)])
    assert count_cases("--since", "2020-02") == (3, [(0, 1), (1, 1)])
    assert "## Reversed fixes" in repo.run("bench", "report", run, "--format", "markdown").stdout


def test_a_clone_that_lacks_a_large_file_is_mined_without_it(repo, options):
    culprit = repo.commit({"rows.py": BUG, "data.bin": "1"}, "Write last")
    repo.commit({"rows.py": FIXED}, "Fix last")
    repo.commit({"bundle.js": "run();\n"}, "Fix the bundle")
    for blob in repo.git("rev-parse", "HEAD:data.bin", "HEAD:bundle.js").split():
        (repo.root / ".git/objects" / blob[:2] / blob[2:]).unlink()
    assert list(mine(options)[0]) == [culprit]


def test_workers_and_a_commit_graph_give_the_same_file(repo, options, monkeypatch):
    for name in ("one", "two", "three"):
        repo.commit({f"{name}.py": BUG.replace("row", name)}, f"Write {name}")
        repo.commit({f"{name}.py": FIXED.replace("row", name)}, f"Fix {name}")
    assert len(mine(options, faults=2)[0]) == 2
    alone = options.output.read_bytes()
    monkeypatch.setattr("reviewlab.evals.mining.miner._LONG_HISTORY", 0)
    mine(options, faults=2)
    assert options.output.read_bytes() == alone
    assert not list(repo.root.glob(".git/objects/info/commit-graph*"))


def test_twins_and_the_environment_go_by_date_too(repo, options):
    for day, name in (("2020-05-01", "older"), ("2020-07-01", "newer")):
        commit_on(repo, day, {f"{name}.py": BUG.replace("row", name)}, f"Write {name}")
    make_twins(TwinOptions(repo.root, options.output, per_commit=1, since="2020-06-01"))
    assert "2020-07-02" in (dates := {case.date for case in read_cases(options.output)})
    assert "2020-05-02" not in dates
    make_twins(TwinOptions(repo.root, options.output, per_commit=1))
    tasks = ReviewTasks(options.output)
    recent = {(task.id, task.split) for task in tasks.since("2020-07-02")}
    assert recent == {(task.id, task.split) for task in tasks if "older.py" not in task.case.files}
    assert 0 < len(recent) < len(tasks)
    refused = repo.run("env", "eval", "--cases", options.output, "--since", "2999-01")
    assert "no task is dated 2999-01-01 or later" in refused.stderr


def test_workers_keep_every_bug_of_a_commit(repo, options, monkeypatch):
    for name, value in {"_LONG_HISTORY": 0, "_BATCH": 1, "core_count": lambda: 2}.items():
        monkeypatch.setattr(f"reviewlab.evals.mining.miner.{name}", value)
    culprit = repo.commit({"rows.py": BUG, "cells.py": BUG.replace("row", "cell")}, "Write last")
    repo.commit({"rows.py": FIXED}, "Fix the last row")
    repo.commit({"cells.py": FIXED.replace("row", "cell")}, "Fix the last cell")
    assert {label.path for label in mine(options)[0][culprit].labels} == {"rows.py", "cells.py"}
