"""The tests that a change adds, and new code that does not load."""

import pytest

from tests.engine.prove.projects import PROJECT, STATS, TESTS, finding, prove

FILE = "tests/test_stats.py"
WRONG = "\n\ndef test_triple():\n    value = double(3)\n    assert value == 9\n"
heavy = pytest.mark.heavy


@pytest.fixture(autouse=True)
def project(repo, monkeypatch):
    monkeypatch.setattr("reviewlab.engine.prove.regressions._SECONDS_FOR_RERUNS", 0)
    repo.commit(PROJECT)


def places(proven):
    assert not proven.failures, proven.failures
    assert all((found.severity, found.proof.result) == ("major", "proven") for found in proven.findings)
    return [(found.rule, found.path, found.start_line) for found in proven.findings]


def test_a_failing_new_test_is_proven_at_its_assertion_and_skips_are_no_failures(repo):
    marked = (f"@pytest.mark.{mark}\ndef test_{mark}():\n    assert False\n" for mark in ("skip", "xfail"))
    repo.write({FILE: TESTS + WRONG + "".join(marked)})
    proven = prove(repo)
    assert places(proven) == [("new-test-fails", FILE, 19)]
    assert proven.findings[0].proof.test == f"{FILE}::test_triple"
    assert "assert 6 == 9" in proven.findings[0].proof.output


@heavy
def test_a_new_test_that_crashes_in_new_code_proves_the_finding_there(repo):
    test = "def test_half():\n    from stats import half\n    assert half(2) == 1\n"
    repo.write({"stats.py": STATS + "def half(value):\n    return value / 0\n", FILE: TESTS + test})
    assert places(prove(repo, [finding(10)])) == [("guess", "stats.py", 10)]


@heavy
def test_a_flaky_new_test_is_a_note(repo):
    tossing = "@pytest.mark.parametrize('n', range(60))\ndef test_toss(n):\n    assert os.urandom(1)[0] % 2\n"
    repo.write({"tests/test_toss.py": f"import os, pytest\n{tossing}"})
    proven = prove(repo)
    assert places(proven) == []
    assert "New and flaky" in proven.notes[-1]


@heavy
@pytest.mark.parametrize(
    "edit",
    [
        {FILE: TESTS + WRONG.replace("triple", "thrice")},
        {FILE: TESTS, "tests/test_more.py": "from stats import double\n" + WRONG},
    ],
)
def test_a_failure_that_was_only_moved_or_renamed_is_not_new(repo, edit):
    repo.commit({FILE: TESTS + WRONG})
    repo.write(edit)
    proven = prove(repo)
    assert places(proven) == []
    assert "the same failure is on the base" in proven.notes[-1]


@heavy
@pytest.mark.parametrize(
    ("statement", "told"),
    [
        ("import declared_library", "the dependency declared_library is not installed"),
        ("raise OSError(101, 'Network is unreachable')", "the sandbox has no network"),
    ],
)
def test_what_the_sandbox_lacks_proves_nothing(repo, statement, told):
    repo.commit({"requirements.txt": "declared-library==1.0\n"})
    repo.write({FILE: f"{TESTS}def test_remote():\n    {statement}\n"})
    proven = prove(repo)
    assert proven.findings == []
    assert told in proven.failures[0]


@heavy
def test_old_tests_are_not_broken_by_a_new_dependency_that_is_not_installed(repo):
    repo.write({"requirements.txt": "PyThing==1.0\n", "stats.py": "import thing\n" + STATS})
    proven = prove(repo)
    assert proven.findings == []
    assert "thing is not installed" in proven.failures[0]


@heavy
@pytest.mark.parametrize(("expected", "found"), [("9", [("new-test-fails", FILE, 6)]), ("6", [])])
def test_the_first_tests_of_a_project_are_judged(repo, expected, found):
    repo.commit({FILE: None})
    repo.write({FILE: "from stats import double\n" + WRONG.replace("9", expected)})
    assert places(prove(repo)) == found


@pytest.mark.parametrize(
    "tests", [{}, pytest.param({"tests/test_rates.py": "import kit.rates\ndef test_it():\n    pass\n"}, marks=heavy)]
)
@pytest.mark.parametrize(
    "fault",
    ["from stats import median", *(pytest.param(text, marks=heavy) for text in ("def f(:", "import forgotten"))],
)
def test_a_new_module_that_does_not_import_is_proven_at_the_error(repo, fault, tests):
    repo.write({"kit/__init__.py": "", "kit/rates.py": f"RATE = 1\n{fault}\n", **tests})
    assert places(prove(repo)) == [("does-not-load", "kit/rates.py", 2)]


@heavy
def test_modules_that_need_setup_and_scripts_are_not_blamed(repo):
    repo.commit({"old.py": "import never_there\n"})
    repo.write(
        {
            "old.py": "import never_there\nSIZE = 1\n",
            "keys.py": "import os\nKEY = os.environ['KEY']\n",
            "ports.py": "import os\nPORT = int(os.environ.get('PORT'))\n",
            "windows.py": "import winreg\n",
            "run.py": "print(undefined)\n",
            "space/one.py": "from .two import TWO\n",
            "space/two.py": "TWO = 2\n",
        }
    )
    proven = prove(repo)
    assert places(proven) == []
    assert "keys.py, ports.py" in proven.notes[-1]
    assert "space" not in proven.notes[-1]


@heavy
def test_code_that_stops_the_conftest_from_loading_is_proven(repo):
    repo.commit({"tests/conftest.py": "import stats\n"})
    repo.write({"stats.py": STATS + "LIMIT = undefined\n"})
    assert places(prove(repo)) == [("does-not-load", "stats.py", 9)]


@heavy
def test_a_new_test_outside_the_given_paths_is_not_blamed_on_them(repo):
    repo.write({FILE: TESTS + WRONG, "stats.py": STATS + "# A comment.\n"})
    proven = prove(repo, paths=["stats.py"])
    assert proven.findings == []
    assert "outside what was reviewed" in proven.failures[0]
