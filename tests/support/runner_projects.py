"""One small project for each test runner: `share` has a guard, `twice` can be removed, and each has a test."""

import json
import shutil
import sys
from dataclasses import dataclass, field

import pytest

from tests.support.node_projects import install_runners, require_node
from tests.support.pools import share_build_cache, use_rust


@dataclass(frozen=True)
class RunnerProject:
    """`code` has places for the guard and for `twice`. `head` begins the test file, and `check` is one test."""

    command: str
    source: str
    code: str
    guard: str
    twice: str
    test_file: str
    head: str
    check: str
    others: dict[str, str] = field(default_factory=dict)
    tail: str = ""

    def write_code(self, *, guard=True, twice=True, more=""):
        return {self.source: self.code % (self.guard if guard else "") + (self.twice if twice else "") + more}

    def write_tests(self, **checks):
        """Each test is a name with a call and its expected value."""
        names = ", ".join(sorted({call.partition("(")[0] for call, _ in checks.values()}))
        tests = (
            self.check % {"name": name, "Name": name.title(), "call": call, "value": value}
            for name, (call, value) in checks.items()
        )
        return {self.test_file: self.head.replace("NAMES", names) + "".join(tests) + self.tail}

    def set_up(self, repo, monkeypatch):
        """Commits all but the code and its tests, and skips the test if the runner is not installed."""
        if self.command == "cargo test":
            use_rust(monkeypatch)
        elif self.command == "npm test":
            require_node()
            if "--test" not in self.others["package.json"]:
                (repo.root / "node_modules").symlink_to(install_runners() / "node_modules")
        elif not shutil.which(self.command.split()[0]):
            pytest.skip(f"cannot run {self.command}")
        if self.command.startswith("go "):
            share_build_cache(monkeypatch)
        repo.commit({".gitignore": "node_modules\n", **self.others})


def _node(script, *, is_module, library=""):
    def load(names, source):
        return f'import {names} from "{source}";\n' if is_module else f'const {names} = require("{source}");\n'

    export = "export function %s(n) {" if is_module else "exports.%s = function (n) {"
    manifest = {"type": "module" if is_module else "commonjs", "scripts": {"test": script}}
    return RunnerProject(
        "npm test",
        "src/sums.js",
        export % "share" + "\n%s  return n + 6 / n;\n};\n",
        "  if (n === 0) return 0;\n",
        export % "twice" + "\n  return 2 * n;\n};\n",
        "test/sums.test.js",
        load("assert", "node:assert")
        + (load("{ describe, it }", library) if library else "")
        + load("{ NAMES }", "../src/sums.js")
        + 'describe("sums (all)", () => {\n',
        '  it("%(name)s", () => {\n    assert.strictEqual(%(call)s, %(value)d);\n  });\n',
        {"package.json": json.dumps(manifest)},
        "});\n",
    )


_PYTHON = (
    "sums.py",
    "def share(n):\n%s    return n + 6 // n\n",
    "    if n == 0:\n        return 0\n",
    "def twice(n):\n    return 2 * n\n",
    "test_sums.py",
)
PROJECTS = {
    "exit code": RunnerProject(
        "make check",
        *_PYTHON,
        "from sums import NAMES\n",
        "assert %(call)s == %(value)d\n",
        {"Makefile": f"check:\n\t{sys.executable} -S test_sums.py\n"},
    ),
    "unittest": RunnerProject(
        f"{sys.executable} -m unittest",
        *_PYTHON,
        "import unittest\nfrom sums import NAMES\nclass Sums(unittest.TestCase):\n",
        "    def test_%(name)s(self):\n        self.assertEqual(%(call)s, %(value)d)\n",
    ),
    "go": RunnerProject(
        "go test ./...",
        "sums/sums.go",
        "package sums\n\nfunc share(n int) int {\n%s\treturn n + 6/n\n}\n",
        "\tif n == 0 {\n\t\treturn 0\n\t}\n",
        "\nfunc twice(n int) int {\n\treturn 2 * n\n}\n",
        "sums/sums_test.go",
        'package sums\n\nimport "testing"\n\n',
        'func Test%(Name)s(t *testing.T) {\n\tif %(call)s != %(value)d {\n\t\tt.Errorf("not %(value)d")\n\t}\n}\n',
        {"go.mod": "module example.com/m\n\ngo 1.19\n"},
    ),
    "cargo": RunnerProject(
        "cargo test",
        "src/lib.rs",
        "pub fn share(n: i32) -> i32 {\n%s    n + 6 / n\n}\n",
        "    if n == 0 {\n        return 0;\n    }\n",
        "pub fn twice(n: i32) -> i32 {\n    2 * n\n}\n",
        "tests/sums.rs",
        "use sums::{NAMES};\n",
        "#[test]\nfn %(name)s() {\n    assert_eq!(%(call)s, %(value)d);\n}\n",
        {"Cargo.toml": '[package]\nname = "sums"\nversion = "0.1.0"\nedition = "2021"\n[lib]\ndoctest = false\n'},
    ),
    "node": _node("node --test", is_module=True, library="node:test"),
    "jest": _node("jest", is_module=False),
    "vitest": _node("vitest run", is_module=True, library="vitest"),
    "mocha": _node("mocha", is_module=True),
}
WORKS, ZERO, DOUBLES = {"works": ("share(2)", 5)}, {"zero": ("share(0)", 0)}, {"doubles": ("twice(4)", 8)}
