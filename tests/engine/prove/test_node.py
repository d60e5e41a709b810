"""Proving a change to a Node project with its own `npm test`."""

import pytest

from tests.engine.prove.projects import prove
from tests.support.node_projects import install_runners, manifest, require_node

GUARD = "  if (!values) return 0;\n"
DOUBLE = "export function double(value) {\n  return value * 2;\n}\n"
STATS = f"export function size(values) {{\n{GUARD}  return values.length;\n}}\n{DOUBLE}"
BROKEN = STATS.replace("return 0", "return values.none")
NONE = 'it("size() of #none", () => assert.equal(stats.size(), 0));\n'
DOUBLES = 'it("doubles", () => assert.equal(stats.double(2), 4));\n'
LIST = 'it("size() of a list", () => assert.equal(stats.size([1]), 1));\n'
FILE = "test/stats.test.js"
IMPORTS = {"node --test": 'import { it } from "node:test";', "vitest": 'import { it } from "vitest";', "mocha": ""}


@pytest.fixture(params=[pytest.param(script, marks=pytest.mark.heavy) for script in IMPORTS])
def script(request):
    return request.param


def review(repo, script, source=STATS, tests=NONE + LIST + DOUBLES, new_script=None):
    """The findings for a change to these texts."""
    require_node()
    head = f'{IMPORTS[script]}\nimport assert from "node:assert";\nimport * as stats from "../stats.js";\n'

    def files(source, tests, script):
        return {"stats.js": source, FILE: head + tests, "package.json": manifest(script, type="module")}

    repo.commit(files(STATS, NONE + LIST + DOUBLES, script) | {".gitignore": "node_modules\n"})
    if script != "node --test":
        (repo.root / "node_modules").symlink_to(install_runners() / "node_modules")
    repo.write(files(source, tests, new_script or script))
    proven = prove(repo, command="npm test")
    assert not proven.failures, proven.failures
    return [finding for finding in proven.findings if finding.proof]


def places(findings):
    return [(finding.severity, finding.path, finding.start_line) for finding in findings]


def test_a_regression_is_placed_by_its_stack_though_the_script_no_longer_runs_the_test(repo):
    source = BROKEN.replace("value * 2", "2 * value")
    [finding] = review(repo, "node --test", source, new_script="node --test --test-name-pattern=doubles")
    assert (places([finding]), finding.title) == ([("major", "stats.js", 2)], "The change breaks `size() of #none`")
    assert "skips or deselects" in finding.body


def test_only_does_not_hide_a_regression(repo, script):
    [finding] = review(repo, script, BROKEN, NONE + LIST.replace("it(", "it.only(") + DOUBLES)
    assert places([finding]) == [("major", "stats.js", 2)]


def test_a_failing_new_test(repo, script):
    added = 'it("doubles text", () => assert.equal(stats.double("a"), "aa"));\n'
    assert places(review(repo, script, tests=NONE + LIST + DOUBLES + added)) == [("major", FILE, 7)]


def test_a_syntax_error(repo, script):
    assert places(review(repo, script, STATS.replace("* 2", "* * 2"))) == [("major", "stats.js", 6)]


def test_a_function_removed_with_its_test_is_no_regression(repo, script):
    [finding] = review(repo, script, STATS.replace(DOUBLE, ""), NONE + LIST)
    assert finding.rule == "behaviour-changed"
