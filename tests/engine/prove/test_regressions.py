"""The base's tests against the new code, with real git and the real sandbox."""

import pytest

from tests.engine.prove.projects import (
    DOUBLE,
    IMPORTS,
    PROJECT,
    PYTEST,
    STATS,
    TEST_DOUBLE,
    TEST_EMPTY,
    TEST_MEAN,
    TESTS,
    UNGUARDED,
    finding,
    prove,
    verdicts,
)

FILE = "tests/test_stats.py"
PROVEN = ("major", "proven", "test_empty")
RAISES = "\n\ndef test_%s():\n    with pytest.raises(ZeroDivisionError):\n        mean([])\n"
CASES = "\n\n@pytest.mark.parametrize('case', %s)\ndef test_cases(case):\n    assert mean(case[0]) == case[1]\n"


@pytest.fixture(autouse=True)
def project(repo, monkeypatch):
    monkeypatch.setattr("reviewlab.engine.prove.regressions._SECONDS_FOR_RERUNS", 0)
    repo.commit(PROJECT)


def test_a_harmless_change_takes_two_runs_and_finds_nothing(repo):
    repo.write({"stats.py": STATS.replace("value * 2", "value + value")})
    proven = prove(repo, progress=(steps := []).append)
    assert (verdicts(proven), len(steps)) == ([], 2)
    assert proven.notes == ["Of 3 tests that passed on the base, 3 passed on the new code."]


def test_tests_that_cannot_run_on_the_base_are_named_with_the_cause(repo):
    repo.commit(
        {"tests/test_clock.py": "import absent_library\n\n\ndef test_now():\n    assert absent_library.now()\n"}
    )
    repo.write({"stats.py": STATS.replace("value * 2", "value + value")})
    note = prove(repo).notes[0]
    assert "fail on the base already, and so check nothing: tests/test_clock.py" in note
    assert "absent_library" in note


@pytest.mark.parametrize(
    ("hiding", "told"),
    [
        ({}, "also when rerun."),
        ({FILE: TESTS.replace(TEST_EMPTY, "")}, "deletes it"),
        ({FILE: None}, "deletes it"),
        ({FILE: TESTS.replace("def test_empty", "@pytest.mark.xfail\ndef test_empty")}, "skips"),
        ({"conftest.py": "collect_ignore = ['tests']"}, "skips"),
        ({"pyproject.toml": "[tool.pytest.ini_options]\naddopts = '-k \"not empty\"'\n"}, "skips"),
    ],
)
def test_a_broken_test_is_proven_however_the_change_hides_it(repo, hiding, told):
    repo.write({"stats.py": UNGUARDED.replace("value * 2", "2 * value"), **hiding})
    proven = prove(repo)
    assert verdicts(proven) == [PROVEN]
    [found] = proven.findings
    assert (found.path, found.side, found.start_line, found.end_line) == ("stats.py", "old", 2, 3)
    assert told in found.body
    assert "ZeroDivisionError" in found.proof.output
    assert "reviewlab-scratch" not in found.proof.output


@pytest.mark.parametrize("source", ["staged", "commit", "diff"])
def test_what_is_reviewed_is_what_is_run(repo, source):
    repo.write({"stats.py": UNGUARDED})
    selection = {"staged": True, "commit": "HEAD", "diff": repo.git_bytes("diff")}[source]
    if source != "diff":
        repo.git("add", ".") if source == "staged" else repo.commit()
    repo.write({"stats.py": STATS})
    assert verdicts(prove(repo, **{source: selection})) == [PROVEN]


@pytest.mark.parametrize("name", ["empty", "empty_raises"])
def test_an_updated_test_is_a_change_of_behaviour(repo, name):
    repo.write({"stats.py": UNGUARDED, FILE: TESTS.replace(TEST_EMPTY, RAISES % name)})
    assert verdicts(prove(repo)) == [("minor", "behaviour_changed", "test_empty")]


@pytest.mark.parametrize("cases", ["[([2], 2)]", "[([4], 4), ([2], 2)]"])
def test_a_deleted_case_is_not_taken_for_an_updated_one(repo, cases):
    repo.commit({FILE: IMPORTS + CASES % "[([], 0), ([2], 2)]"})
    repo.write({"stats.py": UNGUARDED, FILE: IMPORTS + CASES % cases})
    assert verdicts(prove(repo)) == [("major", "proven", "test_cases[case0]")]


@pytest.mark.heavy
@pytest.mark.parametrize("decorator", ["", "@pytest.mark.skipif(not double, reason='')\n"])
def test_a_removed_feature_is_minor_and_hides_no_test_beside_it(repo, decorator):
    repo.commit({FILE: TESTS.replace("def test_double", f"{decorator}def test_double")})
    repo.write({"stats.py": UNGUARDED.replace(DOUBLE, ""), FILE: "from stats import mean\n" + TEST_MEAN})
    assert verdicts(prove(repo)) == [PROVEN, ("minor", "behaviour_changed", "test_double")]


@pytest.mark.heavy
def test_removing_what_the_code_still_calls_is_no_removed_feature(repo):
    calling = STATS.replace("return 0", "return zero()")
    repo.commit({"stats.py": calling + "\n\ndef zero():\n    return 0\n"})
    repo.write({"stats.py": calling, FILE: IMPORTS + TEST_MEAN + TEST_DOUBLE})
    assert verdicts(prove(repo)) == [PROVEN]


@pytest.mark.heavy
def test_an_old_conftest_that_no_longer_loads_hides_nothing(repo):
    repo.commit({"stats.py": STATS + "OLD = 1\n", "tests/conftest.py": "from stats import OLD\nSIZE = OLD\n"})
    repo.write({"stats.py": UNGUARDED, "tests/conftest.py": None, FILE: TESTS.replace(TEST_EMPTY, "")})
    assert verdicts(prove(repo)) == [PROVEN]


def test_tests_that_the_change_leaves_unable_to_load_are_broken_by_it(repo):
    repo.write({"stats.py": STATS.replace(DOUBLE, "")})
    [found] = prove(repo).findings
    assert (found.severity, found.body[:7]) == ("major", "3 tests")
    assert "cannot import name 'double'" in found.proof.output


@pytest.mark.heavy
def test_tests_with_one_cause_make_one_finding_whose_fingerprint_survives_a_move(repo):
    broken = STATS + "raise RuntimeError('at import')\n"
    repo.write({"stats.py": broken})
    [found] = prove(repo).findings
    assert (found.start_line, found.body[:7], found.reviewers) == (9, "3 tests", ("tests",))
    repo.write({"stats.py": "# Statistics.\n" + broken})
    assert [finding.fingerprint for finding in prove(repo).findings] == [found.fingerprint]


@pytest.mark.heavy
def test_two_causes_are_told_apart_by_the_names_that_the_tests_use(repo):
    repo.write({"stats.py": STATS.replace("return 0", "return 1").replace("* 2", "* 3")})
    places = [(finding.start_line, finding.proof.test) for finding in prove(repo).findings]
    assert places == [(3, f"{FILE}::test_empty"), (8, f"{FILE}::test_double")]


@pytest.mark.heavy
def test_the_proof_goes_to_a_finding_that_names_the_place_unless_that_is_dismissed(repo):
    repo.write({"stats.py": UNGUARDED})
    known = finding(2, side="old")
    [found] = prove(repo, [known], command=f"{PYTEST} --color=yes").findings
    assert (found.fingerprint, found.severity, found.proof.result) == (known.fingerprint, "major", "proven")
    assert "x1b" not in found.proof.output
    repo.write({f".reviewlab/dismissed/{known.fingerprint}.json": '{"format": 1, "reason": "no"}'})
    assert [finding.rule for finding in prove(repo, [known]).findings] == ["test-regression", "guess"]


@pytest.mark.heavy
def test_a_failure_that_needs_another_files_test_is_confirmed_in_a_full_run(repo):
    leaning = "import stats\ndef test_state():\n    stats.mean.used = True\n"
    repo.commit({"tests/test_a.py": leaning})
    repo.write({"stats.py": STATS.replace("return 0", "return int(hasattr(mean, 'used'))")})
    assert verdicts(prove(repo)) == [PROVEN]


@pytest.mark.heavy
def test_no_case_of_a_test_that_tosses_a_coin_is_counted(repo):
    tossing = "@pytest.mark.parametrize('n', range(200))\ndef test_toss(n):\n    assert os.urandom(1)[0] % 2\n"
    repo.commit({"tests/test_toss.py": f"import os, pytest\n{tossing}"})
    repo.write({"stats.py": STATS + "# A comment.\n"})
    proven = prove(repo)
    assert verdicts(proven) == []
    assert "a rerun gave another result" in proven.notes[-1]


@pytest.mark.parametrize("code", [{}, {"stats.py": STATS + "# A comment.\n"}])
def test_a_test_that_the_change_edits_so_that_it_fails_is_reported(repo, code):
    repo.write({FILE: TESTS.replace("== 0", "== 7"), **code})
    proven = prove(repo)
    assert (verdicts(proven), proven.findings[0].path) == ([PROVEN], FILE)


@pytest.mark.heavy
def test_a_package_named_test_that_holds_no_tests_is_product_code(repo):
    tests = TESTS.replace("from stats", "from kit.test.stats")
    repo.commit({"kit/__init__.py": "", "kit/test/__init__.py": "", "kit/test/stats.py": STATS, FILE: tests})
    repo.write({"kit/test/stats.py": UNGUARDED, FILE: tests.replace(TEST_EMPTY, "")})
    assert verdicts(prove(repo)) == [PROVEN]


@pytest.mark.heavy
def test_an_old_test_follows_a_renamed_module(repo):
    tests = TESTS.replace(TEST_EMPTY, "").replace("from stats", "from sums")
    repo.write({"stats.py": None, "sums.py": UNGUARDED, FILE: tests})
    assert verdicts(prove(repo)) == [PROVEN]


@pytest.mark.heavy
def test_a_dropped_test_that_cannot_follow_a_rename_escalates(repo):
    kept = "def test_nothing():\n    assert True\n"
    repo.commit({FILE: f"{kept}def test_empty():\n    assert __import__('stats').mean([]) == 0\n"})
    repo.write({"stats.py": None, "sums.py": UNGUARDED, FILE: kept})
    assert "cannot follow" in "".join(prove(repo).failures)


@pytest.mark.heavy
def test_an_attribute_that_the_class_still_sets_is_no_removed_feature(repo):
    kept = "from box import Box\ndef test_full():\n    assert Box(True).size == 0\n"
    box = "class Box:\n    def __init__(self, full):\n        %sself.size = 0\n"
    repo.commit({"box.py": box % "", FILE: f"{kept}def test_empty():\n    assert Box(False).size == 0\n"})
    repo.write({"box.py": box % "if full:\n            ", FILE: kept})
    assert verdicts(prove(repo)) == [PROVEN]


@pytest.mark.heavy
def test_a_doctest_that_goes_with_its_function_is_minor(repo):
    repo.commit({"stats.py": f'{STATS}def one():\n    """\n    >>> one()\n    1\n    """\n    return 1\n'})
    repo.write({"stats.py": STATS})
    assert verdicts(prove(repo, command=f"{PYTEST} --doctest-modules")) == [("minor", "behaviour_changed", "stats.one")]


@pytest.mark.parametrize(
    ("fault", "limits", "told"),
    [
        ("__import__('pytest').skip()", {}, "did not run on the new code"),
        ("__import__('os')._exit(0)", {}, "on the new code, the test command"),
        ("bytes(range(256)) * 2**22", {"memory_mb": 300}, "raise memory-mb"),
        pytest.param(
            "__import__('time').sleep(600)", {"timeout_seconds": 8}, "raise timeout-seconds", marks=pytest.mark.heavy
        ),
    ],
)
def test_what_is_neither_a_pass_nor_a_failure_escalates(repo, fault, limits, told):
    repo.write({"stats.py": STATS.replace("return 0", f"return {fault}")})
    proven = prove(repo, limits=limits)
    assert proven.findings == []
    assert told in "".join(proven.failures)


def test_a_base_with_no_passing_test_settles_nothing(repo):
    repo.commit({FILE: "import absent_package\n"})
    repo.write({"stats.py": UNGUARDED})
    [failure] = prove(repo).failures
    assert "on the base, no test passed" in failure
    assert "absent_package" in failure


def test_a_file_is_not_blamed_for_what_lies_outside_the_given_paths(repo):
    repo.write({"stats.py": UNGUARDED, "other.py": "LIMIT = 1\n"})
    proven = prove(repo, paths=["other.py"])
    assert proven.findings == []
    assert "perhaps because of stats.py" in proven.failures[0]


def test_a_diff_that_does_not_apply_is_not_run(repo):
    proven = prove(repo, diff=b"--- a/stats.py\n+++ b/stats.py\n@@ -1 +1 @@\n-never there\n+x = 1\n")
    assert "no test was run" in proven.failures[0]
