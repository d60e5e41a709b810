"""A scripted model writes the tests, and the real sandbox runs them."""

import pytest

from reviewlab.core.finding import Fix
from reviewlab.engine.reviewers.model.options import PanelOptions
from reviewlab.engine.reviewers.model.pool import ModelPool
from reviewlab.settings.schema import Settings
from tests.engine.prove.projects import IMPORTS, STATS, TEST_MEAN, UNGUARDED, finding, prove
from tests.support.model_server import Answer, ModelServer

EMPTY = "from stats import mean\ndef test_it():\n    assert mean([]) == 0\n"
LAST = "\n\ndef last(values):\n    return values[len(values)]\n"
USES_LAST = "import stats\ndef test_it():\n    assert stats.last([1]) == 1\n"


@pytest.fixture
def server(repo, monkeypatch):
    repo.commit({"stats.py": STATS, "tests/test_stats.py": IMPORTS + TEST_MEAN})
    repo.write({"stats.py": UNGUARDED + LAST})
    with ModelServer() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.environment["OPENAI_BASE_URL"])
        yield server


def reply(source, failure="ZeroDivisionError", replacement=None):
    return {"tests": [{"source": source, "failure": failure, "replacement": replacement}]}


def tried(repo, server, script, *findings):
    server.script = script
    return prove(repo, findings or [finding(2)], ModelPool(["openai:any"], Settings(), PanelOptions()))


def test_a_test_that_fails_only_on_the_new_code_proves_the_finding(repo, server):
    [found] = tried(repo, server, ["no JSON", reply(EMPTY)]).findings
    assert (found.severity, found.proof.result, found.proof.source) == ("major", "proven", EMPTY)
    assert "ZeroDivisionError" in found.proof.output
    assert tried(repo, server, Answer(status=400)).findings == [found]
    assert len(server.calls) == 2


@pytest.mark.heavy
def test_new_code_is_proven_by_the_stated_failure_and_a_fix(repo, server):
    [found] = tried(repo, server, reply(USES_LAST, "IndexError", "    return values[-1]"), finding(10)).findings
    assert found.proof.result == "proven"
    assert found.fix == Fix(10, 10, "    return values[len(values)]", "    return values[-1]")


@pytest.mark.parametrize(
    ("script", "why"),
    [
        (reply("import absent\n"), "does not compile, import or run"),
        (reply("def test_it():\n    from stats import absent\n", "ImportError"), "does not compile, import or run"),
        (reply("def test_it():\n    assert 0, 'always'\n", "always"), "fails on the base too"),
        (reply(USES_LAST + "# KeyError", "KeyError", "    return values[-1]"), "not for the stated reason"),
        (reply(USES_LAST, "IndexError", "    return values[2]"), "no suggested fix makes it pass"),
        ({"tests": []}, "could write no test"),
    ],
)
def test_other_failures_prove_nothing(repo, server, script, why):
    proven = tried(repo, server, script, finding(10))
    [found] = proven.findings
    assert (found.proof, found.fix, found.severity, found.confidence, proven.failures) == (None, None, "minor", 0.5, [])
    assert why in found.evidence[-1].note


def test_a_test_that_passes_lowers_confidence_and_refutes_nothing(repo, server):
    [found] = tried(repo, server, reply(IMPORTS + TEST_MEAN), finding(2, severity="major")).findings
    assert (found.severity, found.confidence, found.proof.result) == ("major", 0.25, "not_reproduced")


@pytest.mark.heavy
def test_json_without_a_test_is_an_abstention_and_is_cached(repo, server):
    proven = tried(repo, server, {"findings": [{"path": "stats.py"}]})
    assert proven.failures == [] and "no usable test" in proven.notes[-1]
    again = tried(repo, server, Answer(status=400))
    assert (again.findings, again.notes, again.failures) == (proven.findings, proven.notes, [])


def test_a_model_that_fails_escalates(repo, server):
    proven = tried(repo, server, Answer(status=401))
    assert proven.findings == [finding(2)]
    assert "left without a reproduction" in proven.failures[0]


def test_only_bugs_are_asked_about_and_no_secret_is_sent(repo, server):
    token = "ghp_" + "a1B2c3D4e" * 4
    repo.write({"stats.py": f"{UNGUARDED}TOKEN = '{token}'\n"})
    tried(repo, server, {"tests": []}, finding(2), finding(6, category="code_smell", fingerprint="cd" * 8))
    [call] = server.calls
    assert "TOKEN" in call.prompt
    assert token not in call.prompt
