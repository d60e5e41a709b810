"""The plain run that follows a measured one which timed out."""

import pytest

from reviewlab.core.project import TextTree
from reviewlab.engine.prove import runner
from reviewlab.engine.prove.measuring import CoveragePlan
from reviewlab.engine.prove.request import RunRequest
from reviewlab.sandbox.options import SandboxOptions
from reviewlab.settings.schema import Settings
from tests.engine.prove.projects import PYTEST
from tests.support.sandboxes import sandbox_or_skip

pytestmark = pytest.mark.heavy


def measure(repo, hangs_if, base_seconds):
    sandbox_or_skip()
    test = f"import sys, time\ndef test_it():\n    if {hangs_if}:\n        time.sleep(600)\n"
    code = TextTree({"a.py": "", "test_a.py": test})
    tests = runner.open_runner(repo.root, [], Settings(sandbox=SandboxOptions(timeout_seconds=15)), RunRequest(PYTEST))
    return CoveragePlan(["a.py"], seconds=base_seconds).run(tests, "Running the tests", code, code)


def test_a_hang_is_waited_out_once(repo, monkeypatch):
    limits, run_tests = [], runner.run_tests

    def record(sandbox, *args, **options):
        limits.append(sandbox.options.timeout_seconds)
        return run_tests(sandbox, *args, **options)

    monkeypatch.setattr(runner, "run_tests", record)
    assert "limit of 15 seconds" in measure(repo, "True", 1).problem
    assert limits == [15, 3]


def test_a_hang_that_only_coverage_causes_is_no_result(repo):
    run = measure(repo, "'coverage' in sys.modules or sys.gettrace()", 5)
    assert (run.status, run.coverage, "only without it" in run.coverage_problem) == ("completed", None, True)
