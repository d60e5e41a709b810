"""Mutants of Java and TypeScript, which the compiler may reject."""

from dataclasses import replace

import pytest

from reviewlab.analysis.mutation.mutants import find_mutants
from reviewlab.engine.prove.mutant_runs import MutantRunner, Verdict
from reviewlab.engine.prove.request import RunRequest
from reviewlab.engine.prove.runner import open_runner
from reviewlab.engine.sources.target import ChangeSelection, open_target
from reviewlab.settings.schema import Settings
from tests.builds.test_jvm import command  # noqa: F401
from tests.support.node_projects import install_runners, manifest
from tests.support.sandboxes import sandbox_or_skip

pytestmark = pytest.mark.heavy
BODY = "  if (n < 10) {\n    return 0;\n  }\n  return 2 * n;\n"
VERDICTS = {"n <= 10": Verdict.SURVIVED, "n > 10": Verdict.KILLED, 'n < "10"': Verdict.NOT_COMPILED}


def judge(repo, test_command, path):
    """The verdicts on the condition in line 2, as changed to each of `VERDICTS`."""
    sandbox_or_skip()
    runner = open_runner(repo.root, [path], Settings(), RunRequest(test_command))
    with open_target(ChangeSelection(repo.root)) as target:
        code = target.unmasked_project.head
        [found] = find_mutants(path, code.read(path), [2])
        mutants = {
            new: replace(found, mutated=found.original.replace("n < 10", new), may_not_compile=True) for new in VERDICTS
        }
        mutant_runner = MutantRunner(runner, code, runner.run("Running the tests", code), [path])
        verdicts = mutant_runner.judge(dict.fromkeys(mutants.values()), 300)
    return {new: verdicts[mutant] for new, mutant in mutants.items()}


@pytest.mark.parametrize("command", ["mvn -q test"], indirect=True)
def test_java(repo, command):  # noqa: F811
    path = "a/src/main/java/p/App.java"
    test = "package p; public class AppTest { @org.junit.Test public void works() { assert App.fee(1) == 0; } }"
    repo.commit({".gitignore": "target\n"})
    repo.write({path: f"package p; class App {{ static int fee(int n) {{\n{BODY}}} }}\n"})
    repo.write({"a/src/test/java/p/AppTest.java": test})
    assert judge(repo, command, path) == VERDICTS


@pytest.mark.parametrize(("script", "folder"), [("tsc && mocha", "dist"), ("jest --preset ts-jest", "src")])
def test_typescript(repo, script, folder):
    settings = '{"compilerOptions": {"outDir": "dist", "types": [], "lib": ["es5"]}, "include": ["src"]}'
    test = f'it("works", () => require("assert").equal(require("../{folder}/fee").fee(1), 0));\n'
    repo.commit({".gitignore": "node_modules\n", "package.json": manifest(script), "tsconfig.json": settings})
    (repo.root / "node_modules").symlink_to(install_runners() / "node_modules")
    repo.write({"src/fee.ts": f"export function fee(n: number) {{\n{BODY}}}\n", "test/fee.test.js": test})
    assert judge(repo, "npm test", "src/fee.ts") == VERDICTS
