import json
import sys
from dataclasses import replace

import pytest

import reviewlab
from reviewlab.core.case import Edit, FileTexts
from reviewlab.core.errors import ReviewlabError
from reviewlab.engine.prove.request import RunRequest
from reviewlab.evals.cases.files import read_cases
from reviewlab.evals.mining.miner import HistoryOptions, mine_history
from reviewlab.grading.fixes import apply_edits
from reviewlab.runtime.checkpoint import open_cached_journal
from tests.support.sandboxes import sandbox_or_skip

GUARDED = "def mean(xs):\n    if not xs:\n        return 0\n    return sum(xs) / len(xs)\n"
BARE = "def mean(xs):\n    return sum(xs) / len(xs)\n"
PADDING = "".join(f"SIZE_{n} = {n}\n" for n in range(400))  # makes its commit too large to be a case
TEST = "from stats import mean\n\n\ndef test_empty():\n    assert mean([]) == 0\n"
PYTEST = f"{sys.executable} -m pytest -q"


@pytest.fixture
def options(repo, tmp_path):
    repo.commit({"README.md": "Statistics\n"})
    for number in range(3):
        repo.commit({f"part{number}.py": f"# Part.\ndef part():\n    return {number}\n"}, f"Write part {number}")
    return HistoryOptions(repo.root, tmp_path / "cases.jsonl")


def mine(options, **changes):
    """The faulty cases by their commit, and the commits of the clean ones."""
    mine_history(replace(options, **changes))
    commits = [json.loads(line)["origin"]["commit"] for line in options.output.read_text().splitlines()]
    cases = list(zip(commits, read_cases(options.output), strict=True))
    return {commit: case for commit, case in cases if case.labels}, [
        commit for commit, case in cases if not case.labels
    ]


def places(case):
    return [(label.path, label.side, label.start_line, label.end_line) for label in case.labels]


def test_a_reversed_fix_gives_nothing_away(repo, options):
    origin = repo.commit({"stats.py": BARE + PADDING}, "Write mean")
    explained = (GUARDED + PADDING).replace("    if", '    """Now ZEBRA safe."""\n    # ZEBRA: it crashed\n    if')
    files = {"stats.py": explained, "tests/test_stats.py": "# ZEBRA\n" + TEST, "CHANGES.md": "ZEBRA\n"}
    fix = repo.commit(files, "Fix the ZEBRA crash\n\nZEBRA was empty.")
    repo.commit({"part0.py": "def part():\n    print(0)\n    return 0\n"}, "Say so")
    faulty, [clean] = mine(options, with_reversed=True)
    assert list(faulty) == [fix]
    assert clean != origin
    case = faulty[fix]
    assert (case.basis, case.decision, places(case)) == ("reversed-fix", "reject", [("stats.py", "old", 2, 3)])
    assert case.files == {"stats.py": FileTexts(GUARDED + PADDING, BARE + PADDING)}
    assert (case.commit, case.labels[0].fix_subject) == (origin, "Fix the ZEBRA crash")
    assert apply_edits(BARE + PADDING, case.labels[0].fix) == GUARDED + PADDING
    written = options.output.read_text().replace("Fix the ZEBRA crash", "")
    assert '"reversed-clean"' in written
    assert not any(word in written for word in ("ZEBRA", "Write"))


def test_a_fixes_link_labels_only_the_line_that_was_mended(repo, options):
    culprit = repo.commit({"a.py": "def low(x):\n    return x < 0\n\n\ndef high(x):\n    return x < 9\n"}, "Write both")
    moved = "import os\n\n\n" + (repo.root / "a.py").read_text()
    repo.commit({"a.py": moved}, "Use os")
    repo.commit({"a.py": moved.replace("< 9", "> 9")}, f'Turn it round\n\nFixes: {culprit[:12]} ("Write both")')
    faulty, clean = mine(options)
    assert list(faulty) == [culprit]
    assert (faulty[culprit].basis, places(faulty[culprit]), len(clean)) == ("human", [("a.py", "new", 6, 6)], 1)


def test_a_link_is_followed_through_a_rename(repo, options):
    repo.commit({"stats.py": GUARDED}, "Write mean")
    culprit = repo.commit({"stats.py": GUARDED.replace("not xs", "xs")}, "Shorten mean")
    repo.git("mv", "stats.py", "means.py")
    repo.commit({}, "Move mean")
    repo.commit({"means.py": GUARDED}, f"Turn it round\n\nFixes: {culprit}")
    case = mine(options)[0][culprit]
    assert (case.basis, places(case)) == ("human", [("stats.py", "new", 2, 2)])


def test_a_fix_that_moves_its_file_is_traced(repo, options):
    rest = "".join(f"\n\ndef times_{n}(x):\n    return x * {n}\n" for n in range(20))
    culprit = repo.commit({"stats.py": GUARDED.replace("not xs", "xs") + rest}, "Write mean")
    repo.commit({"stats.py": None, "maths/means.py": GUARDED + rest, "z.md": "Moved.\n"}, "Fix mean")
    repo.commit({"A.java": "package a;\nclass A {\n" + "  int x;\n" * 9 + "}\n"}, "Write A")
    repo.commit({"A.java": None, "b/A.java": "package b;\nclass A {\n" + "  int x;\n" * 9 + "}\n"}, "Fix A")
    faulty, clean = mine(options)
    assert {commit: places(case) for commit, case in faulty.items()} == {culprit: [("stats.py", "new", 2, 2)]}
    assert faulty[culprit].labels[0].fix == (Edit("stats.py", 2, 2, "    if not xs:"),)
    assert culprit not in clean


def test_a_reversed_fix_gets_a_reversed_control_that_shrinks_as_it_does(repo, options):
    def write(name, value, message, rest=""):
        return repo.commit({f"{name}.py": f"def {name}(rows):\n    return {value}\n{rest}"}, message)

    for number in range(3):
        write(f"part{number}", "rows" + "[1:]" * 9, "Skip some")
    for number in range(6):
        write(f"part{number % 3}", "rows" + "[1:]" * (5 - number), f"Skip fewer, step {number}")
    earlier = repo.git("rev-parse", "HEAD").strip()
    longer = write("part0", "rows" + "[1:]" * 7, "Skip more")
    write("first", "rows[0]", "Write first", PADDING)
    write("first", "rows[0] if rows else None", "Fix first", PADDING)
    assert mine(options, with_reversed=True)[1] == [longer]
    [control] = [case for case in read_cases(options.output) if not case.labels]
    assert (control.basis, control.commit) == ("reversed-clean", earlier)
    assert len(control.files["part0.py"].after) < len(control.files["part0.py"].before)


def test_a_small_commit_is_labelled_whole_if_its_fix_is_elsewhere(repo, options):
    repo.commit({"stats.py": GUARDED}, "Write mean")
    culprit = repo.commit({"stats.py": BARE}, "Shorten mean")
    repo.commit({"part0.py": "def part():\n    return mean([0])\n"}, f"Give it a list\n\nFixes: {culprit}")
    faulty, _ = mine(options)
    assert {commit: places(case) for commit, case in faulty.items()} == {culprit: [("stats.py", "old", 2, 3)]}


def test_a_reverted_commit_is_faulty_until_it_is_put_back(repo, options):
    repo.commit({"stats.py": GUARDED}, "Write mean")
    culprit = repo.commit({"stats.py": BARE}, "Fix the speed of mean")
    repo.git("revert", "--no-edit", "HEAD")
    with pytest.raises(ReviewlabError, match="names no failure"):
        mine(options)
    repo.git("commit", "--amend", "-m", repo.git("log", "-1", "--format=%B") + "\n\nIt crashes with no values.")
    faulty, _ = mine(options)
    assert [(case.basis, places(case)) for case in faulty.values()] == [("human", [("stats.py", "old", 2, 3)])]
    assert list(faulty) == [culprit]
    repo.commit({"stats.py": BARE}, "Try the short mean again")
    with pytest.raises(ReviewlabError, match="it was undone later"):
        mine(options, with_reversed=True)


def test_blame_alone_is_left_out_unless_asked_for_and_is_never_clean(repo, options):
    code = "class A {\n  int last(int n) {\n    return n + 1;\n  }\n}\n"
    repo.commit({"A.java": code}, "Write A")
    blamed = repo.commit({"A.java": code.replace("n)", "size)").replace("n +", "size +")}, "Name it size")
    fix = repo.commit({"A.java": code.replace("n)", "size)").replace("n +", "size -")}, "Fix last")
    with pytest.raises(ReviewlabError, match="--include-reversed"):
        mine(options)
    faulty, clean = mine(options, with_reversed=True)
    assert (list(faulty), blamed in clean) == ([fix], False)
    faulty, clean = mine(options, with_blame=True)
    assert (faulty[blamed].basis, places(faulty[blamed]), len(clean)) == ("blame-only", [("A.java", "new", 3, 3)], 1)


def test_comments_layout_and_tests_are_no_fix_and_nothing_is_overwritten(repo, options):
    repo.commit({"part0.py": "# A part.\ndef part( ):\n\n    return 0  # noqa\n__version__ = 2\n"}, "Fix part")
    repo.commit({"tests/test_stats.py": TEST}, "Fix mean")
    options.output.write_text(earlier := '{"schema": 1, "id": "1", "origin": {"commit": "ab", "fixes": []}}\n')
    with pytest.raises(ReviewlabError, match="2: it changes no code"):
        mine_history(options)
    assert options.output.read_text() == earlier


def test_the_edge_of_a_shallow_clone_is_no_change(repo, options, tmp_path):
    culprit = repo.commit({"stats.py": BARE}, "Write mean")
    repo.commit({"stats.py": GUARDED}, f"Fix mean\n\nFixes: {culprit}")
    repo.git("clone", "-q", "--bare", "--depth=2", f"file://{repo.root}", tmp_path / "shallow")
    faulty, clean = mine(options, repo=tmp_path / "shallow", with_reversed=True)
    assert ([case.basis for case in faulty.values()], clean) == (["reversed-fix"], [])


def test_the_command_leads_to_a_benchmark_and_repeats_itself(repo, options):
    for number in range(3):
        repo.commit({f"dir é/s{number}.py": BARE.replace("xs", f"xs{number}")}, "Write mean")
        repo.commit({f"dir é/s{number}.py": GUARDED.replace("xs", f"xs{number}")}, "Fix mean")
    run = repo.run("mine", "history", "-o", options.output, "--max-cases", 5)
    assert "2 presumed-clean" in run.stderr
    written = options.output.read_bytes()
    mine_history(replace(options, faults=2))
    assert options.output.read_bytes() == written
    bench = repo.run("bench", "run", options.output, "--workers", 1, "--format", "json")
    counts = json.loads(bench.stdout)["overall"]["counts"]
    assert (counts["place_only"], counts["clean"]) == (2, 2)


def test_tests_prove_a_regression_and_a_stopped_run_resumes(repo, options):
    sandbox_or_skip()
    repo.commit({"stats.py": GUARDED}, "Write mean")
    culprit = repo.commit({"stats.py": BARE}, "Shorten mean")
    repo.commit({"stats.py": GUARDED, "test_stats.py": TEST}, "Fix mean")
    repo.commit({"part0.py": "def part():\n    return 7\n"}, "Fix part")
    steps = []

    def stop_at_the_second_fix(step):
        if sum(text.startswith("Testing") for text in [*steps, step]) == 2:
            raise KeyboardInterrupt
        steps.append(step)

    with pytest.raises(KeyboardInterrupt):
        mine_history(replace(options, tests=RunRequest(PYTEST, False, stop_at_the_second_fix)))
    faulty, _ = mine(options, tests=RunRequest(PYTEST, False, steps.append))
    assert {commit: case.basis for commit, case in faulty.items()} == {culprit: "proven-regression"}
    assert sum(text.startswith("Testing") for text in steps) == 2


def test_results_saved_as_a_file_for_each_fix_are_resumed(repo, options):
    culprit = repo.commit({"stats.py": BARE}, "Write mean")
    fix = repo.commit({"stats.py": GUARDED}, "Fix mean")
    with open_cached_journal("history", [reviewlab.__version__, repo.root, "false"]) as journal:
        (folder := journal.path.with_suffix("")).mkdir()
    (folder / f"{fix}.json").write_text('{"doubt": "", "culprit": null}')
    faulty, _ = mine(options, tests=RunRequest("false", no_sandbox=True))
    assert (list(faulty), list(folder.parent.iterdir())) == ([culprit], [])


def test_a_command_with_no_report_is_judged_by_its_exit_code(repo, options):
    sandbox_or_skip()
    repo.commit({"stats.py": GUARDED}, "Write mean")
    culprit = repo.commit({"stats.py": BARE}, "Shorten mean")
    repo.commit({"stats.py": GUARDED, "test_stats.py": TEST + "test_empty()\n"}, "Fix mean")
    repo.commit(
        {"stats.py": GUARDED + "top = max\n", "test_stats.py": "from stats import top\n"}, "Fix the lack of top"
    )
    faulty, _ = mine(options, tests=RunRequest(f"{sys.executable} -S test_stats.py"))
    assert {commit: case.basis for commit, case in faulty.items()} == {culprit: "proven-regression"}


@pytest.mark.heavy
def test_a_bug_that_was_always_there_is_traced_by_its_lines(repo, options):
    sandbox_or_skip()
    culprit = repo.commit({"stats.py": BARE}, "Write mean")
    repo.commit({"stats.py": GUARDED, "test_stats.py": TEST}, "Fix mean")
    faulty, _ = mine(options, tests=RunRequest(PYTEST))
    assert {commit: case.basis for commit, case in faulty.items()} == {culprit: "bug-introducing"}
    with pytest.raises(ReviewlabError, match="check that the test command works"):
        mine_history(replace(options, tests=RunRequest("false")))
