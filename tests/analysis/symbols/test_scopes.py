import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reviewlab.analysis.symbols.symbol import Missing
from reviewlab.analysis.syntax import nodes as n
from tests.analysis.symbols.asking import load, meaning

CASES = [
    ("a.py", "x = 1\ndef f(x):\n    return «x»", "a.py:2 x"),
    ("a.py", "x = 1\ndef f(x=«x»):\n    pass", "a.py:1 x"),
    ("a.py", "x = 1\ndef f():\n    print(«x»)\n    x = 2", "a.py:4 x"),
    ("a.py", "x = 1\ndef f():\n    global x\n    x = 2\n    return «x»", "a.py:1 x"),
    ("a.py", "def f():\n    global x\n    x = 2\nprint(«x»)", "a.py:2 x"),
    ("a.py", "def f():\n    x = 1\n    def g():\n        nonlocal x\n        x = 2\n        return «x»", "a.py:2 x"),
    ("a.py", "x = []\ny = [«x» for x in x]", "a.py:2 x"),
    ("a.py", "x = []\ny = [x for x in «x»]", "a.py:1 x"),
    ("a.py", "y = [x for x in []]\nprint(«x»)", "missing"),
    ("a.py", "y = [(z := x) for x in []]\nprint(«z»)", "a.py:1 z"),
    ("a.py", "class A:\n    x = 1\n    def f(self):\n        return «x»", "missing"),
    ("a.py", "x = 1\nclass A:\n    x = «x»", "a.py:1 x"),
    ("a.py", "try:\n    pass\nexcept OSError as error:\n    print(«error»)", "a.py:3 error"),
    ("a.py", "a, (b, *c) = 1, (2, 3)\nprint(«c»)", "a.py:1 c"),
    ("a.py", "match 1:\n    case {'k': [first, *rest]}:\n        print(«first», rest)", "a.py:2 first"),
    ("a.py", "class A[T]:\n    def f(self):\n        return «T»", "unknown"),
    ("a.py", "«open('f')»", "open"),
    ("a.py", "from os import *\n«getcwd()»", "unknown"),
    ("a.py", "globals().update(a=1)\nprint(«a»)", "unknown"),
    ("a.py", "import os.path as p\njoin = p.join\n«join('a')»", "os.path.join"),
    ("a.py", "try:\n    import yaml\nexcept ImportError:\n    yaml = None\n«yaml.load(1)»", "yaml.load"),
    ("a.js", "let x\n{\n  let x\n}\nf(«x»)", "a.js:1 x"),
    ("a.js", "function f() {\n  if (a) {\n    var x = 1\n  }\n  return «x»\n}", "a.js:3 x"),
    ("a.js", "let b\nfunction f({ a: [b = 1] }) { return «b» }", "a.js:2 b"),
    ("a.js", "let a\nfunction f({ a: b }) { return «a» }", "a.js:1 a"),
    ("a.js", "let e\ntry {} catch ({ e }) { f(«e») }", "a.js:2 e"),
    ("a.js", "let k\nfor (const k of all) f(«k»)", "a.js:2 k"),
    ("a.js", "«later()»\nfunction later() {}", "a.js:2 later"),
    ("a.js", "const api = {\n  get() {},\n}\n«api.get()»", "a.js:2 get"),
    ("a.js", "class A {\n  m() {}\n  n() { return function () { «this.m()» } }\n}", "unknown"),
    ("a.js", "class A {\n  m() {}\n  n() { return () => «this.m()» }\n}", "a.js:2 A.m"),
    ("a.js", "«injected()»", "unknown"),
    ("A.java", "class A {\n  int x;\n  void f() { g(«x»);\n int x = 1; }\n}", "A.java:2 A.x"),
    ("A.java", "class A {\n  int size;\n  int size() { return «size()»; }\n}", "A.java:3 A.size"),
    ("A.java", "class A {\n  void f(Object o) {\n if (o instanceof String s) «s.trim()»; }\n}",
     "java.lang.String.trim"),
    ("A.java", "class A {\n  void m() {}\n  class B { void f() { «m()»; } }\n}", "A.java:2 A.m"),
    ("A.java", "import java.util.*;\nclass A { void f(List<A> all) { «all.size()»; } }", "java.util.List.size"),
    ("a.go", "package a\nvar x = 1\nfunc f() {\n\tx := «x» + 1\n}", "a.go:2 x"),
    ("a.go", "package a\nvar x = 1\nfunc f() {\n\tif x := 2; true {\n\t}\n\tg(«x»)\n}", "a.go:2 x"),
    ("a.go", "package a\nfunc f() {\n\ta, err := g()\n\tb, err := g()\n\th(«err»)\n}", "a.go:3 err"),
    ("a.go", "package a\nfunc f(v any) {\n\tswitch t := v.(type) {\n\tcase int:\n\t\tg(«t»)\n\t}\n}", "a.go:3 t"),
]  # fmt: skip


@pytest.mark.parametrize(("path", "code", "expected"), CASES)
def test_a_name_means_its_nearest_binding(path, code, expected):
    assert meaning({path: code + "\n"}) == expected


NAMES = st.sampled_from("abc")
SIMPLE = st.builds(
    str.format, st.sampled_from(["{} = 1", "print({})", "print([{} for {} in ()])", "import os as {}"]), NAMES, NAMES
)


def nest(bodies):
    heading = st.builds(str.format, st.sampled_from(["def {}({}):", "def {}():", "for {} in ():"]), NAMES, NAMES)
    block = st.builds(lambda head, body: head + "\n " + "\n".join(body).replace("\n", "\n "), heading, bodies)
    return st.lists(SIMPLE | block, min_size=1, max_size=3)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.recursive(st.lists(SIMPLE, min_size=1, max_size=3), nest, max_leaves=6))
def test_missing_names_are_those_that_pythons_compiler_finds_no_binding_for(statements):
    import symtable

    code = "\n".join(statements) + "\n"
    tables = [top := symtable.symtable(code, "a.py", "exec")]
    for table in tables:
        tables += table.get_children()
    bound = {symbol.get_name() for symbol in top.get_symbols() if symbol.is_assigned() or symbol.is_imported()}
    used = {
        one.get_name() for table in tables for one in table.get_symbols() if one.is_global() and one.is_referenced()
    }
    file = load({"a.py": code}).file("a.py")
    names = [name for definition in file.document.outline for name in definition.node.find(n.Name)]
    assert {name.id for name in names if isinstance(file.resolve(name), Missing)} == used - bound - {"print"}
