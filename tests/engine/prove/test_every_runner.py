"""The same changes get the same verdicts, whichever runner tests them."""

import pytest

from reviewlab.core.finding import Proof
from reviewlab.engine.fix.offer import offer_fixes
from reviewlab.engine.prove.request import RunRequest
from tests.engine.fix.test_fix import reviewed
from tests.engine.prove.projects import prove
from tests.support.runner_projects import DOUBLES, PROJECTS, WORKS, ZERO

pytestmark = pytest.mark.heavy
_PER_TEST = [name for name in PROJECTS if name != "exit code"]


@pytest.fixture(params=_PER_TEST)
def project(request, repo, monkeypatch):
    monkeypatch.setattr("reviewlab.engine.prove.regressions._SECONDS_FOR_RERUNS", 0)
    project = PROJECTS[request.param]
    project.set_up(repo, monkeypatch)
    repo.commit(project.write_code() | project.write_tests(**WORKS, **ZERO, **DOUBLES))
    return project


def judge(repo, project):
    proven = prove(repo, command=project.command)
    assert not proven.failures, proven.failures
    return [finding for finding in proven.findings if finding.proof]


def test_a_removed_feature_hides_neither_a_deleted_test_nor_a_failing_new_one(repo, project):
    repo.write(project.write_code(guard=False, twice=False) | project.write_tests(**WORKS, three=("share(3)", 4)))
    found = {finding.rule: finding for finding in judge(repo, project)}
    assert found.keys() == {"test-regression", "new-test-fails", "behaviour-changed"}
    regression, new, removal = (found[rule] for rule in ("test-regression", "new-test-fails", "behaviour-changed"))
    assert (regression.path, regression.quote) == (project.source, project.guard.split("\n")[0].strip())
    assert "zero" in regression.title.lower() and "deletes it" in regression.body
    assert new.path == project.test_file and "4" in new.quote
    assert "twice" in removal.quote and "along with the feature" in removal.body


def test_a_test_that_is_renamed_and_updated_is_a_change_of_behaviour(repo, project):
    code = project.write_code()[project.source].replace("2 * n", "3 * n")
    repo.write({project.source: code} | project.write_tests(**WORKS, **ZERO, triples=("twice(4)", 12)))
    assert [(finding.rule, "3 * n" in finding.quote) for finding in judge(repo, project)] == [
        ("behaviour-changed", True)
    ]


def test_code_that_does_not_load_is_proven_at_its_line(repo, project):
    code = project.write_code()[project.source].replace("2 * n", "2 * * * / n")
    repo.write({project.source: code})
    [found] = judge(repo, project)
    assert (found.severity, found.path, "* / n" in found.quote) == ("major", project.source, True)


@pytest.mark.parametrize("project", ["node", "jest"], indirect=True)
def test_old_tests_follow_a_renamed_script(repo, project):
    tests = project.write_tests(**WORKS, **ZERO, **DOUBLES)[project.test_file].replace("src/sums", "lib/math")
    repo.write({project.source: None, "lib/math.js": project.write_code()[project.source], project.test_file: tests})
    repo.git("add", ".")
    assert judge(repo, project) == []


@pytest.mark.parametrize("project", ["go"], indirect=True)
def test_a_subtest_is_judged_and_not_the_test_around_it(repo, project):
    row = "\t\t{%d, %d},\n"
    table = (
        'package sums\n\nimport (\n\t"fmt"\n\t"testing"\n)\n\nfunc TestTable(t *testing.T) {\n'
        "\tfor _, c := range [][2]int{\n%s\t} {\n\t\tt.Run(fmt.Sprint(c[0]), func(t *testing.T) {\n"
        '\t\t\tif twice(c[0]) != c[1] {\n\t\t\t\tt.Error("wrong")\n\t\t\t}\n\t\t})\n\t}\n}\n'
    )
    repo.commit({project.test_file: table % (row % (0, 0) + row % (1, 2))})
    code = project.write_code()[project.source].replace("2 * n", "3 * n")
    repo.write({project.source: code, project.test_file: table % (row % (0, 0))})
    assert [(found.rule, found.proof.test[-3:]) for found in judge(repo, project)] == [("test-regression", "[1]")]
    repo.write(project.write_code() | {project.test_file: table % (row % (0, 0) + row % (1, 2) + row % (2, 5))})
    assert [(found.rule, found.proof.test[-3:]) for found in judge(repo, project)] == [("new-test-fails", "[2]")]


@pytest.mark.parametrize("project", ["exit code", "unittest", "go", "node", "cargo"], indirect=True)
def test_a_fix_is_offered_only_if_the_proof_then_passes(repo, project):
    code = project.write_code()[project.source].replace("2 * n", "3 * n")
    repo.write({project.source: code})
    [found] = judge(repo, project)
    line = code.split("\n")[found.start_line - 1]
    for factor, is_offered in (("4", False), ("2", True)):
        fix = (found.start_line, line, line.replace("3", factor))
        reviewed(repo, fix, path=project.source, proof=Proof("proven", found.proof.test))
        offer = offer_fixes(repo.root, (), RunRequest(project.command))
        assert bool(offer.fixed_files) == is_offered, offer.refused
