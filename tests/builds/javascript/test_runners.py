"""Every runner is given the same project, and must give the same results."""

from dataclasses import dataclass

import pytest

from reviewlab.builds.javascript.errors import find_places
from tests.support.node_projects import (
    OLDER_PACKAGES,
    PACKAGES,
    install_runners,
    manifest,
    put_managers_on_path,
    require_node,
)
from tests.support.sandboxes import outcomes, run_project

SOURCE = """// A comment
function mean(values<types>) {
  if (values === null) {
    throw new Error("no values");
  }
  if (values.length > 9) {
    return -1;
  }
  return values[0];
}

function unused() {
  return 1;
}
"""
TESTS = """describe("mean()", () => {
  it("throws", () => { mean(null); });
  it("works", () => { mean([1]); });
  it("works", () => {});
  it.skip("later", () => {});
});
describe("hooked", () => {
  <before>(() => { throw new Error("no database"); });
  it("waits", () => {});
});
"""


@dataclass(frozen=True)
class Setup:
    script: str
    suffix: str = "js"
    packages: tuple[str, ...] = PACKAGES

    def files(self):
        is_module = self.suffix != "js" or "vitest" in self.script
        before = "beforeAll" if "jest" in self.script or "vitest" in self.script else "before"

        def load(names, source):
            return (
                f'import {{ {names} }} from "{source}";\n'
                if is_module
                else f'const {{ {names} }} = require("{source}");\n'
            )

        library = "node:test" if "--test" in self.script else "vitest" if "vitest" in self.script else ""
        start = load(f"describe, it, {before}", library) if library else "\n"
        ending = "" if self.suffix == "ts" else f".{self.suffix}"
        source = SOURCE.replace("<types>", ": number[] | null" * (self.suffix == "ts"))
        files = {
            "src/stats": source
            + ("export { mean, unused };\n" if is_module else "module.exports = { mean, unused };\n"),
            "src/idle": "function idle() {\n  return 1;\n}\n",
            "src/broken": "const one = 1;\nconst two = = 2;\n" + "export { one };\n" * is_module,
            "test/a.test": start + load("mean", f"../src/stats{ending}") + TESTS.replace("<before>", before),
            "test/b.test": start + load("one", f"../src/broken{ending}") + 'it("loads", () => { one; });\n',
            "test/c.test": start + 'it("passes", () => {});\n',
        }
        jest = {"transform": {r"\.ts$": ["ts-jest", {"diagnostics": {"ignoreCodes": [2304, 2582, 2593]}}]}}
        return {f"{name}.{self.suffix}": text for name, text in files.items()} | {
            "package.json": manifest(self.script, jest=jest if self.suffix == "ts" else {}),
            "tsconfig.json": '{"compilerOptions": {"target": "es2022", "module": "commonjs"}}',
        }

    def run(self, files=None, command="npm test", **options):
        require_node()
        checkout = install_runners(self.packages) if self.packages else None
        return run_project(files or self.files(), command, checkout=checkout, **options)


QUICK = [Setup("node --test", packages=())]
HEAVY = [
    Setup("NODE_OPTIONS=--no-warnings node --test --test-reporter=spec test/*.mjs", "mjs", ()),
    Setup("node --import tsx --test test/*.ts", "ts"),
    Setup("tsx --test test/*.ts", "ts"),
    Setup("cross-env NODE_OPTIONS=--no-warnings jest --bail --coverage"),
    Setup("jest -i", "ts"),
    Setup("jest test", packages=OLDER_PACKAGES),
    Setup("vitest --coverage --bail 1"),
    Setup("vitest run --pool=threads", "ts"),
    Setup("vitest", "ts", OLDER_PACKAGES),
    Setup("node --check src/stats.js && nyc --check-coverage mocha --bail"),
    Setup("c8 mocha --no-warnings", "mjs"),
    Setup("mocha --require tsx/cjs test/*.ts", "ts"),
    Setup("mocha --check-leaks", packages=OLDER_PACKAGES),
]
every_setup = pytest.mark.parametrize(
    "setup",
    [*QUICK, *(pytest.param(setup, marks=pytest.mark.heavy) for setup in HEAVY)],
    ids=lambda setup: f"{setup.script} {setup.suffix}",
)


@every_setup
def test_each_test_is_reported_with_its_trace_and_coverage(setup):
    a, b, c = (f"test/{name}.test.{setup.suffix}" for name in "abc")
    stats, idle = f"src/stats.{setup.suffix}", f"src/idle.{setup.suffix}"
    run = setup.run(cover=[stats, idle, "other.py"])
    found = outcomes(run)
    assert found.pop(f"{a}::hooked > waits", None) in ("error", "failed"), run.output_tail
    assert (run.status, found) == (
        "completed",
        {
            f"{a}::mean() > throws": "failed",
            f"{a}::mean() > works": "passed",
            f"{a}::mean() > works (2)": "passed",
            f"{a}::mean() > later": "skipped",
            b: "error",
            f"{c}::passes": "passed",
        },
    ), run.output_tail
    failure = run.results[f"{a}::mean() > throws"]
    assert (failure.file, failure.message) == (a, "Error: no values")
    assert find_places(failure.output) == [(stats, 4), (a, 4)], failure.output
    assert "no database" in run.results[f"{a}::hooked > waits"].message
    assert find_places(run.results[b].output)[:1] == [(f"src/broken.{setup.suffix}", 2)], run.results[b].output

    assert run.coverage, run.coverage_problem
    assert run.coverage[stats].ran >= {3, 4, 6, 9}
    assert run.coverage[stats].missed - {12} == {7, 13}
    assert 2 in run.coverage[idle].missed


@every_setup
def test_only_the_chosen_files_run(setup):
    files, chosen = setup.files(), f"test/c.test.{setup.suffix}::passes"
    files[f"test/a.test.{setup.suffix}"] += 'it("hangs", () => { for (;;); });\n'
    run = setup.run(files, only=[chosen], timeout_seconds=60)
    assert (run.status, outcomes(run), run.exit_code) == ("completed", {chosen: "passed"}, 0), run.output_tail


@pytest.mark.parametrize(
    "setup",
    [
        Setup("node --test --test-concurrency=1", packages=()),
        *(
            pytest.param(Setup(script), marks=pytest.mark.heavy)
            for script in ("jest -i", "vitest --maxWorkers=1", "mocha")
        ),
    ],
    ids=lambda setup: setup.script,
)
def test_a_run_can_stop_at_the_first_failure(setup):
    files = {path: text for path, text in setup.files().items() if not path.startswith(("test/b", "test/c"))}
    files |= {f"test/{name}.test.js": files["test/a.test.js"] for name in "bcd"}
    run = setup.run(files, stop_early=True)
    assert 0 < len({result.file for result in run.results.values() if result.outcome == "failed"}) < 4, run.output_tail
    assert run.exit_code


def test_a_failure_does_not_stop_the_rest_of_a_script_and_a_runner_inside_a_test_is_left_alone():
    inner = 'require("child_process").execSync("env -u NODE_TEST_CONTEXT node --test inner.js")'
    bodies = {"one.js": "throw 1", "two.js": inner, "inner.js": ""}
    files = {name: f'require("node:test")("it", () => {{ {body} }});' for name, body in bodies.items()}
    run = QUICK[0].run({**files, "package.json": "{}"}, "node --test one.js && node --test two.js")
    assert outcomes(run) == {"one.js::it": "failed", "two.js::it": "passed"}, run.output_tail


def test_a_failed_subtest_fails_its_test_and_so_does_an_error_after_it():
    start = 'require("node:test")("outer", '
    files = {
        "a.test.js": start + '(t) => t.test("inner", () => { throw new Error("no"); }));',
        "b.test.js": start + '() => { process.on("exit", () => { process.exitCode = 3; }); });',
    }
    assert outcomes(QUICK[0].run(files, "node --test")) == {
        "a.test.js::outer": "failed",
        "a.test.js::outer > inner": "failed",
        "b.test.js": "error",
        "b.test.js::outer": "error",
    }


@pytest.mark.heavy
def test_an_error_in_one_of_mochas_suites_leaves_the_ids_in_other_files_alone():
    files = {"test/a.js": 'describe("a", () => { throw new Error("no"); });', "test/b.js": 'it("b", () => {});'}
    assert outcomes(Setup("").run(files, "npx mocha")) == {"test/a.js": "error", "test/b.js::b": "passed"}


def test_a_script_with_another_runner_still_gives_its_junit_report():
    script = """echo '<testsuite><testcase classname="c" name="n"/></testsuite>' >report.xml"""
    assert outcomes(QUICK[0].run({"package.json": manifest(script)})) == {"c#n": "passed"}


@pytest.mark.heavy
def test_pnpm_does_not_fetch_the_version_that_the_project_pins(monkeypatch):
    put_managers_on_path(monkeypatch)
    scripts = {"test": "pnpm unit", "unit": "node --test"}
    files = {"package.json": manifest("", scripts=scripts, packageManager="pnpm@10.1.0"), "a.test.js": ""}
    run = QUICK[0].run(files, "pnpm test")
    assert outcomes(run) == {"a.test.js": "passed"}, run.output_tail


def test_a_compilers_error_counts_after_the_tests_and_not_inside_them():
    error = "src/a.ts(2,1): error TS2304: Cannot find name"
    files = {"a.test.js": f'console.error("\\n{error}"); process.exit(1);', "package.json": "{}"}
    assert QUICK[0].run(files, "node --test").status == "completed"
    run = QUICK[0].run(files, f"node --test && echo '{error}'")
    assert (run.status, [(error.path, error.line) for error in run.load_errors]) == ("partial", [("src/a.ts", 2)])


def test_code_built_with_no_source_map_has_unknown_coverage():
    files = {"src/a.js": "exports.a = 1;\n", "a.test.js": 'require("./built.js");', "package.json": "{}"}
    run = QUICK[0].run(files, "cp src/a.js built.js && node --test", cover=["src/a.js"])
    assert outcomes(run) == {"a.test.js": "passed"}, run.output_tail
    assert (run.coverage, run.coverage_problem.split(";")[0]) == (None, "built.js was compiled with no source map")


@pytest.mark.heavy
def test_mocha_in_parallel():
    setup = Setup("mocha --parallel --jobs 2")
    run = setup.run(cover=["src/stats.js"])
    assert {"test/a.test.js::mean() > throws": "failed", "test/b.test.js": "error"}.items() <= outcomes(run).items()
    assert run.coverage["src/stats.js"].missed >= {7, 13}


@pytest.mark.heavy
def test_a_build_before_the_tests_gives_its_errors_or_its_source_maps():
    files = {
        "package.json": manifest("tsc && mocha"),
        "tsconfig.json": '{"compilerOptions": {"sourceMap": true, "outDir": "dist", "types": []}}',
        "src/a.ts": "interface A {\n  a: 1;\n}\nexport function f(a: number) {\n  if (a) {\n    return 1;\n"
        "  }\n  return 2;\n}\n",
        "test/a.js": 'it("runs", () => require("../dist/a").f(1));',
    }
    coverage = Setup("").run(files, cover=["src/a.ts"]).coverage["src/a.ts"]
    assert (coverage.ran, coverage.missed) == ({4, 5, 6}, {8})
    run = Setup("").run(files | {"src/a.ts": "\nconst a = = 1;\n"})
    assert (run.failed_to_compile, run.load_errors[0].path, run.load_errors[0].line) == ("main", "src/a.ts", 2)


@pytest.mark.heavy
@pytest.mark.parametrize("command", ["pnpm test", "yarn test", "npm run test", "npx mocha", "mocha"])
def test_each_package_manager(command, monkeypatch):
    put_managers_on_path(monkeypatch)
    run = Setup("NODE_OPTIONS= mocha").run(command=command)
    assert outcomes(run).get("test/c.test.js::passes") == "passed", run.output_tail
