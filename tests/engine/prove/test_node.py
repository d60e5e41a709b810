"""Proving a change to a Node project with its own `npm test`."""

import pytest

from reviewlab.core.finding import Proof
from reviewlab.engine.fix.offer import offer_fixes
from reviewlab.engine.prove.request import RunRequest
from tests.engine.fix.test_fix import reviewed
from tests.engine.prove.projects import prove
from tests.support.node_projects import install_runners, manifest, put_managers_on_path, require_node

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


def test_a_module_that_no_test_imports_must_parse(repo, script):
    review(repo, script)
    repo.write({"lib/new.js": DOUBLE.replace("* 2", "* * 2")})
    assert places(prove(repo, command="npm test").findings) == [("major", "lib/new.js", 2)]


@pytest.mark.heavy
def test_a_fix_of_such_a_module_must_make_it_parse(repo):
    review(repo, "node --test")
    line = "  return value * * 2;"
    repo.write({"new.js": DOUBLE.replace("* 2", "* * 2")})
    for fixed, is_offered in ((line.replace("2", "3"), False), (line.replace("* *", "*"), True)):
        reviewed(repo, (2, line, fixed), path="new.js", proof=Proof("proven", "new.js"))
        offer = offer_fixes(repo.root, (), RunRequest("npm test"))
        assert bool(offer.fixed_files) == is_offered, offer.refused


@pytest.mark.heavy
def test_a_step_that_fails_after_the_tests_is_hidden_by_no_updated_or_failing_test(repo):
    head = 'const { it } = require("node:test"), assert = require("assert"), { size } = require("./size.js");\n'
    tests = head + 'it("never", () => assert.ok(0));\nit("size", () => assert.equal(size, %d));\n'
    require_node()
    files = {"package.json": manifest("node --test && ! grep var size.js"), "size.js": "exports.size = 1;\n"}
    repo.commit(files | {"size.test.js": tests % 1})
    repo.write({"size.js": "var size = 2;\nexports.size = size;\n", "size.test.js": tests % 2})
    [failure] = prove(repo, command="npm test").failures
    assert "no test newly fails (var size = 2;)" in failure


@pytest.mark.heavy
@pytest.mark.parametrize("command", ["npm test --workspaces", "pnpm -r test"])
def test_a_type_error_in_a_workspace_is_placed_in_its_own_package(repo, monkeypatch, command):
    put_managers_on_path(monkeypatch)
    files = {"package.json": manifest("", workspaces=["packages/*"]), "pnpm-workspace.yaml": "packages: [packages/*]\n"}
    for name in "ab":
        files[f"packages/{name}/package.json"] = manifest("tsc --lib es5 --noEmit size.ts && node --test", name=name)
        files[f"packages/{name}/size.ts"] = "export const size: number = 1;\n"
        files[f"packages/{name}/a.test.js"] = 'require("node:test").it("runs", () => {});\n'
    repo.commit(files)
    repo.write(
        {f"packages/{name}/size.ts": f"export const size: number = {value};\n" for name, value in ("a2", ("b", "[]"))}
    )
    assert places(prove(repo, command=command).findings) == [("major", "packages/b/size.ts", 1)]


@pytest.mark.heavy
def test_syntax_that_only_the_projects_loader_knows_is_no_fault(repo):
    require_node()
    loader = (
        'require.extensions[".js"] = (m, f) => m._compile(require("fs").readFileSync(f, "utf8").replace("|>", "|"), f);'
    )
    test = 'require("node:test").it("runs", () => {});\n'
    repo.commit({"package.json": manifest("node -r ./loader.cjs --test"), "loader.cjs": loader, "a.test.js": test})
    repo.write({"piped.js": "exports.a = 1 |> 2;\n"})
    steps = []
    assert prove(repo, command="npm test", progress=steps.append).findings == []
    assert "Importing piped.js" in steps


def test_a_function_removed_with_its_test_is_no_regression(repo, script):
    [finding] = review(repo, script, STATS.replace(DOUBLE, ""), NONE + LIST)
    assert finding.rule == "behaviour-changed"
