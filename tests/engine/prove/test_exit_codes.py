"""Commands that give no results per test."""

import pytest

from tests.engine.prove.projects import PROJECT, PYTEST, STATS, prove, verdicts

DOUBLE = "double() {\n  echo $(($1 * 2))\n}\n"
LIBRARY = DOUBLE + "half() {\n  echo $(($1 / 2))\n}\n"
CHECK = '[ "$(%s 4)" = %d ] || { echo "wrong result"; exit 1; }\n'
CHECKS = CHECK % ("double", 8) + CHECK % ("half", 2)
SHELL_PROJECT = {"sums.sh": LIBRARY, "tests/sums.sh": CHECKS, "check.sh": ". ./sums.sh\n. ./tests/sums.sh\n"}
BROKEN = LIBRARY.replace("/ 2", "/ 4")
PROVEN, CHANGED = ("major", "proven", "the test command"), ("minor", "behaviour_changed", "the test command")


@pytest.mark.parametrize(
    ("edit", "expected", "path"),
    [
        ({"sums.sh": LIBRARY + "# A comment.\n"}, [], None),
        ({"sums.sh": BROKEN}, [PROVEN], "sums.sh"),
        ({"sums.sh": BROKEN, "tests/sums.sh": CHECK % ("double", 8)}, [PROVEN], "sums.sh"),
        ({"sums.sh": BROKEN, "tests/sums.sh": CHECKS.replace("= 2", "= 1")}, [CHANGED], "sums.sh"),
        ({"sums.sh": DOUBLE, "tests/sums.sh": CHECK % ("double", 8)}, [CHANGED], "sums.sh"),
        ({"tests/sums.sh": CHECKS + CHECK % ("half", 3)}, [PROVEN], "tests/sums.sh"),
    ],
)
def test_the_exit_code_is_compared_on_both_sides(repo, edit, expected, path):
    repo.commit(SHELL_PROJECT)
    repo.write(edit)
    proven = prove(repo, command="sh check.sh")
    assert verdicts(proven) == expected
    assert "judged by its exit code" in proven.notes[0]
    for found in proven.findings:
        assert found.path == path
        assert "exit code" in found.body
        assert "wrong result" in found.proof.output


@pytest.mark.parametrize(
    ("base", "edit", "told"),
    [
        ({}, {"check.sh": "exit 0\n"}, "passes once the change edits check.sh"),
        ({"check.sh": "echo no database; exit 3\n"}, {}, "on the base, the test command exited with 3 (no database)"),
    ],
)
def test_an_exit_code_that_shows_nothing_escalates(repo, base, edit, told):
    repo.commit(SHELL_PROJECT | base)
    repo.write({"sums.sh": BROKEN} | edit)
    proven = prove(repo, command="sh check.sh")
    assert proven.findings == []
    assert told in proven.failures[0]


@pytest.mark.heavy
def test_a_runner_that_dies_inside_a_script_does_not_pass(repo):
    repo.commit({**PROJECT, "check.sh": PYTEST})
    repo.write({"stats.py": STATS.replace("return 0", "return __import__('os')._exit(0)")})
    assert "on the new code, the test command" in prove(repo, command="sh check.sh").failures[0]


@pytest.mark.heavy
def test_another_check_that_fails_after_the_tests_is_not_lost(repo):
    repo.commit({**PROJECT, "check.sh": f"{PYTEST} && ! grep TODO stats.py"})
    repo.write({"stats.py": STATS + "# TODO\n"})
    assert "although no test newly fails (# TODO)" in prove(repo, command="sh check.sh").failures[0]
