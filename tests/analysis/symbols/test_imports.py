import pytest

from tests.analysis.symbols.asking import describe, load, meaning

TOTAL = "def total():\n    pass\n"
EXPORTED = "export function total() {}\n"
GO_MOD = {"go.mod": "module example.test/shop\n"}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"p/a.py": "from .b import total as t\n«t()»", "p/b.py": TOTAL}, "p/b.py:1 total"),
        ({"p/q/a.py": "from .. import b\n«b.total()»", "p/b.py": TOTAL}, "p/b.py:1 total"),
        ({"a.py": "import p.b\n«p.b.total()»", "src/p/__init__.py": "", "src/p/b.py": TOTAL}, "src/p/b.py:1 total"),
        ({"a.py": "from p import total\n«total()»", "p/__init__.py": "from .b import *", "p/b.py": TOTAL},
         "p/b.py:1 total"),
        ({"a.py": "from p import b\n«b.total()»", "p/__init__.py": "from . import b", "p/b.py": TOTAL},
         "p/b.py:1 total"),
        ({"a.py": "from b import *\n«total()»", "b.py": "__all__ = ['other']\n" + TOTAL}, "missing"),
        ({"p/a.py": "import redis\n«redis.total()»", "p/__init__.py": "", "p/redis.py": TOTAL}, "redis.total"),
        ({"p/q/a.py": "import redis\nimport p.b\n«redis.total()»", "p/b.py": "", "p/q/redis.py": ""}, "redis.total"),
        ({"a.py": "import b\n«b.totl()»", "b.py": TOTAL}, "missing"),
        ({"a.py": "import b\n«b.late»", "b.py": TOTAL, "c.py": "import b\nb.late = 1"}, "unknown"),
        ({"a.py": "import b\n«b.totl()»", "b.py": "def __getattr__(name): ..."}, "unknown"),
        ({"a.py": "from b import x\n«x»", "b.py": "from a import x"}, "unknown"),
        ({"a.ts": "import { total } from './b.js'\n«total()»", "b.ts": EXPORTED}, "b.ts:1 total"),
        ({"a.ts": "import { sum } from './p'\n«sum()»", "p/index.ts": "export * from './c'",
          "p/c.ts": "export { total as sum } from '../b'", "b.ts": EXPORTED}, "b.ts:1 total"),
        ({"a.ts": "import t from './b'\n«t()»", "b.ts": "export default function total() {}"}, "b.ts:1 total"),
        ({"a.ts": "import * as b from './b'\n«b.hidden()»", "b.ts": EXPORTED + "function hidden() {}"}, "missing"),
        (
            {"src/x/a.ts": "import { total } from '@/b'\n«total()»", "src/x/b.ts": EXPORTED, "src/b.ts": EXPORTED},
            "src/b.ts:1 total",
        ),
        ({"src/a.ts": "import * as b from '@/b'\n«b.sum()»", "src/b.ts": EXPORTED}, "unknown"),
        ({"web/a.ts": "import { total } from 'lib/b'\n«total()»", "core/b.ts": EXPORTED,
          "web/tsconfig.json": '{"extends": "../base", // shared\n}',
          "base.json": '{"compilerOptions": {"paths": {"lib/*": ["core/*"],}}}'}, "core/b.ts:1 total"),
        ({"a.js": "const { total: t } = require('./b')\n«t()»",
         "b.js": "function total() {}\nmodule.exports = { total }"},
         "b.js:1 total"),
        ({"a.js": "const b = require('./b')\n«b.run()»", "b.js": "class B {\n  run() {}\n}\nmodule.exports = new B()"},
         "b.js:2 B.run"),
        ({"a.js": "const b = require('./b')\n«b.run()»", "b.js": "Object.assign(exports, all)"}, "unknown"),
        ({"a.js": "import fs from 'node:fs'\n«fs.readFile()»"}, "fs.readFile"),
        ({"src/test/java/p/A.java": "package p;\nclass A { void f() { «B.m()»; } }",
          "src/main/java/p/B.java": "package p;\nclass B { static void m() {} }"}, "src/main/java/p/B.java:2 B.m"),
        ({"p/A.java": "package p;\nimport static q.B.m;\nclass A { void f() { «m()»; } }",
          "q/B.java": "package q;\nclass B { static void m() {} }"}, "q/B.java:2 B.m"),
        ({"p/A.java": "package p;\nimport q.*;\nclass A { void f() { «new B.C()»; } }",
          "q/B.java": "package q;\nclass B { static class C {} }"}, "q/B.java:2 B.C"),
        ({"p/A.java": "package p;\nclass A { void f() { «new Process()»; } }",
          "p/B.java": "package p;\nclass Process {}", "p/Process.java": "package p;\nclass Process {}"},
          "p/Process.java:2 Process"),
        ({"A.java": "class A { void f() { «java.nio.file.Files.delete(p)»; } }"}, "java.nio.file.Files.delete"),
        (GO_MOD | {"a.go": 'package a\nimport m "example.test/shop/money"\nvar x = «m.Round()»\n',
                   "money/b.go": "package money\nfunc Round() {}\n"}, "money/b.go:2 Round"),
        (GO_MOD | {"a.go": 'package a\nimport "example.test/shop/money"\nvar x = «money.Rond()»\n',
                   "money/b.go": "package money\nfunc Round() {}\n"}, "missing"),
        (GO_MOD | {"a.go": 'package a\nimport "other.test/money/v2"\nvar x = «money.Round()»\n',
                   "money/b.go": "package money\nfunc Round() {}\n"}, "other.test/money/v2.Round"),
        ({"a.go": "package a\nvar x = «min(1, 2)»\n", "b.go": "package a\nfunc min(a, b int) {}\n"}, "b.go:2 min"),
    ],
)  # fmt: skip
def test_an_import_leads_to_the_definition(files, expected):
    assert meaning(files) == expected


@pytest.mark.parametrize(
    ("importer", "module", "others", "expected"),
    [
        ("p/a.py", ".gone", {}, "missing"),
        ("p/a.py", "p.gone", {}, "missing"),
        ("p/a.py", ".gone", {"p/gone.pyx": ""}, "unknown"),
        ("p/a.py", ".gone", {".gitignore": "p/gone.py\n"}, "unknown"),
        ("p/a.py", "pydantic", {"examples/pydantic/__init__.py": ""}, "pydantic"),
        ("p/a.py", "q", {"libs/q/pyproject.toml": "", "libs/q/q/__init__.py": ""}, "module libs/q/q/__init__.py"),
        ("examples/orm/a.py", "orm", {"examples/orm/__init__.py": ""}, "orm"),
        ("p/a.ts", "./gone", {}, "missing"),
        ("p/a.ts", "./out/gone", {"p/out/.keep": "", ".gitignore": "out/\n"}, "unknown"),
        ("p/a.ts", "@/gone", {}, "unknown"),
        ("p/a.ts", "react", {"tsconfig.json": '{"compilerOptions": {"paths": {"*": ["src/*"]}}}'}, "react"),
        ("p/a.ts", "react", {"tsconfig.json": '{"compilerOptions": [1'}, "react"),
    ],
)
def test_a_module_is_missing_only_if_nothing_can_supply_it(importer, module, others, expected):
    file = load({importer: "", "p/__init__.py": "", **others}).file(importer)
    assert describe(file.resolve_module(module)) == expected


def test_without_a_repository_an_absent_file_may_exist():
    file = load({"p/a.py": "from .b import gone\nfrom .c import x\n", "p/b.py": TOTAL}, whole=False).file("p/a.py")
    assert [describe(file.resolve_import(imported)) for imported in file.document.imports] == ["missing", "unknown"]


def test_a_module_lists_its_members_and_says_whether_that_is_all():
    project = load({"a.py": "from b import *\nx = 1\n", "b.py": TOTAL + "_y = 1\n", "c.py": "from os import *\n"})
    module = project.file("a.py").module
    assert (set(module.members()), module.is_complete) == ({"x", "total"}, True)
    assert not project.file("c.py").module.is_complete
