import os
import subprocess
import sys
import venv

import pytest

from reviewlab.builds.python.line_coverage import strip_coverage_run
from tests.support.sandboxes import outcomes, run_project

# Set this to try another Python. It needs pytest and pytest-xdist.
PYTHON = os.environ.get("REVIEWLAB_TEST_PYTHON", sys.executable)
APP = """def sign(x):
    if x < 0:
        return -1  # pragma: no cover
    return 1
def shared():
    return 2
def in_subprocess():
    return 3
def in_worker():
    return 4
"""
TESTS = """import multiprocessing, subprocess, sys, pytest, app
@pytest.fixture(scope="module")
def two(): return app.shared()
def test_a(two): assert app.sign(1) == 1
def test_b(two): assert app.sign(2) == 1
def test_processes():
    subprocess.run([sys.executable, "-c", "import app; app.in_subprocess()"], check=True)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply(app.in_worker) == 4
def test_ours_is_out_of_sight():
    assert ".reviewlab" not in getattr(sys.modules.get("coverage"), "__file__", "")
"""
PROJECT = {
    "app.py": APP,
    "un[used].py": '"""Never imported."""\n\nx = 1\n',
    "test_app.py": TESTS,
    ".coveragerc": "[run]\nomit = app.py\n",
}


@pytest.mark.parametrize("command", ["-m pytest", "-m pytest -n2", "-m coverage run --branch --source . -m pytest"])
def test_lines_are_measured_in_every_process_and_credited_to_tests(command):
    run = run_project(PROJECT, f"{PYTHON} {command}", cover=["app.py", "un[used].py", "a.go"], per_test=True)
    assert set(outcomes(run).values()) == {"passed"}, run.output_tail
    assert set(run.coverage) == {"app.py", "un[used].py"}
    app, unused = run.coverage["app.py"], run.coverage["un[used].py"]
    assert (app.ran, app.missed) == ({1, 2, 4, 5, 6, 7, 8, 9, 10}, {3})
    assert app.tests[4] == {"test_app.py::test_a", "test_app.py::test_b"}
    assert {1, 6, 8}.isdisjoint(app.tests)
    assert (unused.ran, unused.missed) == (set(), {3})


def test_unittest_is_measured_alike():
    tests = """import unittest, app
class A(unittest.TestCase):
    def test_a(self): app.sign(1)
class B(unittest.TestCase):
    @classmethod
    def setUpClass(cls): app.shared()
    def test_b(self): app.sign(-1)
"""
    run = run_project({"app.py": APP, "test_app.py": tests}, f"{PYTHON} -m unittest", cover=["app.py"], per_test=True)
    a, b, app = "test_app.py::A::test_a", "test_app.py::B::test_b", run.coverage["app.py"]
    assert (app.tests, app.missed) == ({2: {a, b}, 3: {b}, 4: {a}}, {8, 10})


def test_a_trace_function_of_the_tests_never_makes_lines_seem_missed():
    test = "import sys, app\ndef test_it():\n    sys.settrace(None)\n    assert app.sign(1)\n"
    run = run_project({"app.py": APP, "test_app.py": test}, f"{PYTHON} -m pytest", cover=["app.py"])
    assert 4 in run.coverage["app.py"].ran if run.coverage else "trace function" in run.coverage_problem


def test_coverage_is_unknown_if_no_python_ran():
    assert run_project({"app.py": APP}, "true", cover=["app.py"]).coverage is None


@pytest.mark.parametrize(
    ("command", "stripped"),
    [
        ("coverage run --source=. -p manage.py test -v 2", "python3 manage.py test -v 2"),
        (".venv/bin/coverage run --module unittest", ".venv/bin/python3 -m unittest"),
        ("coverage run", "coverage run"),
        ("python -m pytest coverage run", "python -m pytest coverage run"),
    ],
)
def test_coverage_run_gives_way(command, stripped):
    assert strip_coverage_run(command.split()) == stripped.split()


@pytest.mark.heavy
def test_pytest_cov_does_not_displace_the_measurement(tmp_path):
    venv.create(tmp_path / "env", with_pip=True, symlinks=True)
    subprocess.run([tmp_path / "env/bin/pip", "install", "-q", "pytest-cov"], check=True)
    project = PROJECT | {"pytest.ini": "[pytest]\naddopts = --cov --cov-fail-under=100\nfilterwarnings = error\n"}
    run = run_project(project, f"{tmp_path}/env/bin/pytest", cover=["app.py"])
    assert set(outcomes(run).values()) == {"passed"} and run.coverage, run.output_tail
    assert run.coverage["app.py"].missed == {3}
