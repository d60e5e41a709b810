"""A small project with a guard and the test for it, and proving a change to it."""

import sys

from reviewlab.core.finding import Finding
from reviewlab.engine.policy import EffectiveConfig
from reviewlab.engine.prove.prover import Prover
from reviewlab.engine.prove.request import RunRequest
from reviewlab.engine.sources.target import ChangeSelection, open_target
from reviewlab.sandbox.options import SandboxOptions
from reviewlab.settings.nested import PolicyTree
from reviewlab.settings.schema import Settings
from tests.support.sandboxes import sandbox_or_skip

PYTEST = f"{sys.executable} -m pytest -q -p no:hypothesispytest -p no:xdist"
GUARD = "    if not values:\n        return 0\n"
DOUBLE = "\n\ndef double(value):\n    return value * 2\n"
STATS = f"def mean(values):\n{GUARD}    return sum(values) / len(values)\n{DOUBLE}"
UNGUARDED = STATS.replace(GUARD, "")
IMPORTS = "import pytest\nfrom stats import double, mean\n"
TEST_MEAN = "\n\ndef test_mean():\n    assert mean([1, 3]) == 2\n"
TEST_EMPTY = "\n\ndef test_empty():\n    assert mean([]) == 0\n"
TEST_DOUBLE = "\n\ndef test_double():\n    assert double(2) == 4\n"
TESTS = IMPORTS + TEST_MEAN + TEST_EMPTY + TEST_DOUBLE
PROJECT = {"stats.py": STATS, "tests/test_stats.py": TESTS}


def prove(repo, findings=(), models=None, command=PYTEST, limits=None, progress=lambda step: None, **selection):
    sandbox_or_skip()
    settings = Settings(sandbox=SandboxOptions(**limits or {}), rules={"untested-change": "off"})
    with open_target(ChangeSelection(repo.root, **selection)) as target:
        return Prover(
            target, EffectiveConfig(settings, PolicyTree(settings)), RunRequest(command, progress=progress)
        ).prove(findings, models)


def verdicts(proven):
    assert not proven.failures, proven.failures
    return [
        (finding.severity, finding.proof.result, finding.proof.test.rpartition("::")[2]) for finding in proven.findings
    ]


def finding(line, **fields):
    usual = {"path": "stats.py", "side": "new", "category": "bug", "severity": "minor", "rule": "guess"}
    said = {"title": "It divides by zero", "body": "The list may be empty.", "fingerprint": "ab" * 8}
    return Finding(**{**usual, **said, "start_line": line, "end_line": line, "reviewers": ("builtin",), **fields})
