"""The real unittest, and Django's runner."""

import subprocess
import sys

import pytest

from reviewlab.builds import CodeKind, RunStatus
from tests.support.pools import run_in_pool
from tests.support.sandboxes import outcomes

TESTS = """\
import subprocess, sys, unittest
from calc import div

class Calc(unittest.TestCase):
    def test_cases(self):
        for number in (1, 0):
            with self.subTest(number):
                div(1, number)
    def test_ok(self):
        inner = unittest.TestSuite([unittest.FunctionTestCase(lambda: 1 / 0)])
        inner.run(unittest.TestResult())
        subprocess.run([sys.executable, "-m", "unittest", "tests.test_gone"], capture_output=True)
    @unittest.skip("later")
    def test_skip(self): ...

class NoSetup(unittest.TestCase):
    @classmethod
    def setUpClass(cls): raise OSError("no setup")
    def test_never(self): ...
"""
PROJECT = {
    "calc.py": "def div(a, b):\n    return a / b\n",
    "tests/__init__.py": "",
    "tests/test_calc.py": TESTS,
    "tests/test_gone.py": "from calc import gone\n",
}
OUTCOMES = {
    "tests/test_calc.py::Calc::test_cases": "failed",
    "tests/test_calc.py::Calc::test_ok": "passed",
    "tests/test_calc.py::Calc::test_skip": "skipped",
    "tests/test_calc.py::NoSetup": "error",
    "tests/test_gone.py": "error",
}
UNITTEST = f"{sys.executable} -m unittest"
DJANGO = {
    "manage.py": """#!/usr/bin/env python
import os, sys
from django.core.management import execute_from_command_line
os.environ.setdefault("DJANGO_SETTINGS_MODULE", "settings")
if __name__ == "__main__":
    execute_from_command_line(sys.argv)
""",
    "settings.py": """SECRET_KEY = "x"
INSTALLED_APPS = ["shop"]
DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3"}}
""",
    "runner.py": "from django.test.runner import DiscoverRunner\nclass Runner(DiscoverRunner): ...\n",
    "shop/__init__.py": "",
    "shop/models.py": "from django.db import models\nclass Item(models.Model): ...\n",
    "shop/tests.py": """from django.test import TestCase
from shop.models import Item
class Items(TestCase):
    def test_a_missing(self):
        with self.subTest(lambda: 0):
            Item.objects.get()
    def test_made(self): Item.objects.create()
class Other(TestCase):
    def test_fails(self): self.assertEqual(1, 2)
""",
}
DJANGO_OUTCOMES = {"Items::test_a_missing": "failed", "Items::test_made": "passed", "Other::test_fails": "failed"}


@pytest.mark.parametrize("arguments", ["", "discover -f -s tests", "-b tests.test_calc tests.test_gone && true"])
def test_each_test_reports_and_no_test_that_it_starts(arguments):
    run = run_in_pool(PROJECT, f"{UNITTEST} {arguments}")
    assert (run.status, outcomes(run)) == (RunStatus.COMPLETED, OUTCOMES), run.output_tail
    failure = run.results["tests/test_calc.py::Calc::test_cases"]
    assert failure.output.endswith("calc.py:2: in div\n>   return a / b\nE   ZeroDivisionError: division by zero")
    assert run.results["tests/test_gone.py"].output.startswith("tests/test_gone.py:1: in <module>")


def test_tests_are_chosen_by_id_and_can_stop_early():
    chosen = "tests/test_calc.py::Calc::test_ok"
    assert outcomes(run := run_in_pool(PROJECT, f"{UNITTEST} tests.test_calc", [chosen])) == {chosen: "passed"}
    assert run.exit_code == 0
    assert list(run_in_pool(PROJECT, UNITTEST, stop_early=True).results) == ["tests/test_calc.py::Calc::test_cases"]


def test_tests_after_a_crash_still_run():
    run = run_in_pool({**PROJECT, "calc.py": "def div(a, b):\n    __import__('os')._exit(0)\n"}, UNITTEST)
    assert outcomes(run) == OUTCOMES


@pytest.fixture(scope="module")
def django(tmp_path_factory):
    folder = tmp_path_factory.mktemp("django")
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    subprocess.run([folder / "bin/pip", "install", "-q", "django"], check=True)
    folder.chmod(0o755)
    return str(folder)


@pytest.mark.heavy
@pytest.mark.parametrize(
    ("folder", "command"),
    [
        ("", "python manage.py test --failfast"),
        ("", "./manage.py test --parallel 2"),
        ("", "django-admin test --settings settings --testrunner runner.Runner"),
        ("", "uv run manage.py test"),
        ("site/", "python site/manage.py test shop"),
        ("site/", "cd site && python manage.py test"),
    ],
)
def test_djangos_runner(django, monkeypatch, folder, command):
    monkeypatch.setenv("VIRTUAL_ENV", django)
    run = run_in_pool({folder + path: text for path, text in DJANGO.items()}, command)
    expected = {f"{folder}shop/tests.py::{name}": outcome for name, outcome in DJANGO_OUTCOMES.items()}
    assert outcomes(run) == expected, run.output_tail
    assert "DoesNotExist" in run.results[f"{folder}shop/tests.py::Items::test_a_missing"].message


@pytest.mark.heavy
def test_a_model_that_does_not_import_has_its_place(django, monkeypatch):
    monkeypatch.setenv("VIRTUAL_ENV", django)
    run = run_in_pool({**DJANGO, "shop/models.py": "\nclass Item(Model): ...\n"}, "python manage.py test")
    assert run.failed_to_compile is CodeKind.MAIN
    assert [(error.path, error.line) for error in run.load_errors] == [("shop/models.py", 2)]
