import sys
import venv
from pathlib import Path

import pytest

from tests.support.sandboxes import outcomes, run_project

PYTEST = f"{sys.executable} -m pytest"
SUITE = {
    "tests/test_a.py": "import pytest\ndef test_bad(): assert 1 == 2\ndef test_good(): pass\n"
    "@pytest.mark.skip\ndef test_later(): pass\n",
    "tests/test_broken.py": "import missing\n",
}
EVERY_OUTCOME = {
    "tests/test_a.py::test_bad": "failed",
    "tests/test_a.py::test_good": "passed",
    "tests/test_a.py::test_later": "skipped",
    "tests/test_broken.py": "error",
}
XML = '<testsuite><testcase classname="c" name="n"/></testsuite>'


@pytest.mark.parametrize("command", [f"{PYTEST} -x", f"{PYTEST} -x -n2", "cd tests && pytest -x -p no:junitxml"])
def test_no_failure_hides_another_test(command):
    run = run_project(SUITE, command)
    assert (run.status, outcomes(run)) == ("completed", EVERY_OUTCOME), run.output_tail
    assert run.results["tests/test_a.py::test_bad"].message == "assert 1 == 2"


@pytest.mark.parametrize(
    "command",
    [
        f"cd . && CI=1 PYTHONPATH=lib {PYTEST} 2>&1",
        f"timeout 600 env PYTHONPATH=lib {PYTEST}",
        f"{sys.executable} -I -m pytest -o pythonpath=lib",
    ],
)
def test_python_is_found_and_reports_whatever_stands_around_it(command, monkeypatch):
    monkeypatch.delenv("VIRTUAL_ENV", raising=False)
    monkeypatch.setenv("PATH", "/usr/bin:/bin")
    run = run_project({"lib/app.py": "", "test_it.py": "import app\ndef test_it(): pass\n"}, command)
    assert outcomes(run) == {"test_it.py::test_it": "passed"}, run.output_tail


def test_chosen_tests_run_whatever_the_command_selects():
    only = ["tests/test_a.py::test_good", "tests/test_broken.py::test_x", "tests/test_gone.py::test_y"]
    run = run_project(SUITE, f"{PYTEST} -k bad tests/test_a.py", only)
    assert outcomes(run) == {"tests/test_a.py::test_good": "passed", "tests/test_broken.py": "error"}


def test_a_run_without_results_says_why():
    run = run_project({"conftest.py": "import app", "app.py": "def ("}, PYTEST)
    assert (run.status, run.failed_to_compile) == ("no_report", "main"), run.output_tail
    noisy = run_project({"conftest.py": "import app", "app.py": "def ("}, f"echo a warning; {PYTEST}")
    assert noisy.failed_to_compile == "main", noisy.output_tail
    assert run_project({}, "sleep 60", timeout_seconds=0.2).status == "timeout"


def test_only_reports_that_the_run_wrote_count():
    stale = {"pom.xml": "", "old.xml": XML, "target/surefire-reports/TEST-c.xml": XML}
    assert run_project(stale, "true").status == "no_report"
    assert outcomes(run_project(stale, "cp old.xml new.xml")) == {"c#n": "passed"}


FINDER = """import sys, importlib.util as u
MAPPING = {'app': %r}
class Finder:
    def find_spec(name, *_):
        return u.spec_from_file_location(name, MAPPING[name] + '/__init__.py') if name in MAPPING else None
sys.meta_path.append(Finder)
"""
CHECK = """import os, app._version
def test_it():
    assert app.WHERE == 'copy'
    assert not os.path.exists('.env') and not os.path.exists('lib/app/version.py')
"""


@pytest.mark.parametrize("no_sandbox", [False, True])
@pytest.mark.parametrize("install", ["pth", "finder", "copy"])
def test_the_scratch_copy_is_what_gets_imported(install, no_sandbox, repo, monkeypatch):
    monkeypatch.delenv("VIRTUAL_ENV", raising=False)
    venv.create(repo.root / ".venv", symlinks=True)
    site, borrowed = next(repo.root.glob(".venv/lib/*/site-packages")), Path(pytest.__file__).parent.parent
    installed = {
        "pth": {"app.pth": str(repo.root / "lib")},
        "finder": {"app.pth": "import __editable___app", "__editable___app.py": FINDER % str(repo.root / "lib/app")},
        "copy": {"app/__init__.py": "WHERE = 'venv'", "app-1.dist-info/RECORD": "app/__init__.py,,"},
    }[install]
    repo.write({site / name: text for name, text in {**installed, "pytest.pth": str(borrowed)}.items()})
    repo.write({"lib/app/__init__.py": "WHERE = 'real'", "lib/app/_version.py": "# generated", ".env": "KEY=1"})
    repo.write({"lib/app/version.py": "written_by_hand = 1"})
    files = {"lib/app/__init__.py": "WHERE = 'copy'", "test_it.py": CHECK, "pyproject.toml": "project.name = 'app'"}
    run = run_project(files, "pytest", checkout=repo.root, no_sandbox=no_sandbox, read_only=(str(borrowed),))
    assert outcomes(run) == {"test_it.py::test_it": "passed"}, run.output_tail
