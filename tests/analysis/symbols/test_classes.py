import pytest

from reviewlab.analysis.syntax import nodes as n
from tests.analysis.symbols.asking import describe, find_marked, load, meaning

TYPO = "class A{}:\n    def f(self):\n        return «self.g»\n"


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"a.py": TYPO.format("")}, "missing"),
        ({"a.py": TYPO.format("(Exception)")}, "missing"),
        ({"a.py": "import orm\n" + TYPO.format("(orm.Model)")}, "orm.Model.g"),
        ({"a.py": TYPO.format("(make())")}, "unknown"),
        ({"a.py": TYPO.format("(metaclass=Meta)")}, "unknown"),
        ({"a.py": TYPO.format("") + "    def h(self):\n        self.i, self.g = 1, 2\n"}, "a.py:5 A.g"),
        ({"a.py": TYPO.format("") + "    def h(self, k):\n        setattr(self, k, 1)\n"}, "unknown"),
        ({"a.py": TYPO.format(""), "b.py": "from a import A\nclass B(A):\n    g = 1\n"}, "unknown"),
        ({"a.py": TYPO.format(""), "b.py": "class B:\n    g = 1\n"}, "missing"),
        ({"a.py": TYPO.format(""), "b.py": "def patch(a):\n    a.g = 1\n"}, "unknown"),
        ({"a.py": "class O:\n    g = 1\nclass L(O): ...\nclass R(O):\n    g = 2\n" + TYPO.format("(L, R)")},
         "a.py:5 R.g"),
        ({"a.py": "class B(A): ...\n" + TYPO.format("(B)")}, "unknown"),
        ({"a.py": "import enum\nclass E(enum.Enum):\n    A = 1\nprint(«E.B»)\n"}, "missing"),
        ({"a.py": "class B:\n    def f(self): ...\nclass A(B):\n    def f(self):\n        «super().f()»\n"},
         "a.py:2 B.f"),
        ({"a.py": "class D:\n    def __get__(self, *a): ...\nclass A:\n    d = D()\n«A.d.size»\n"}, "unknown"),
        ({"a.py": "class A:\n    @property\n    def a(self) -> 'A': ...\n    @«a.setter»\n    def a(self, b): ...\n"},
         "unknown"),
        ({"a.js": "class A {\n  f() { «this.g()» }\n}\n"}, "missing"),
        ({"a.js": "class A {\n  f() { «this.g()» }\n}\n", "b.js": "A.f.bind(this)\n"}, "unknown"),
        ({"a.ts": "class B { m() {} }\nclass A {\n  constructor(private b: B) {}\n  f() { «this.b.m()» }\n}\n"},
         "a.ts:1 B.m"),
        ({"a.ts": "interface B { m(): void }\nfunction f(b?: B) { «b.m()» }\n"}, "a.ts:1 B.m"),
        ({"A.java": "class A implements B { void f() { «this.m()»; } }", "B.java": "interface B { void m(); }"},
         "B.java:1 B.m"),
        ({"A.java": "class A { void f(A a) { «a.getX()»; } }"}, "missing"),
        ({"A.java": "@Data class A { int x; void f(A a) { «a.getX()»; } }"}, "unknown"),
        ({"a.go": "package a\ntype A struct{ *B }\nfunc (a *A) f() { «a.m()» }\n",
         "b.go": "package a\ntype B struct{}\n",
          "c.go": "package a\nfunc (b B) m() {}\n"}, "c.go:2 B.m"),
        ({"a.go": "package a\ntype A struct{}\nfunc (a *A) f() { «a.m()» }\n"}, "missing"),
        ({"a.go": "package a\ntype A struct{}\nfunc (a *A) f() { «a.m()» }\n",
         "a_unix.go": "package a\nfunc (A) m() {}\n",
          "a_windows.go": "package a\nfunc (A) m() {}\n"}, "unknown"),
    ],
)  # fmt: skip
def test_a_member_is_found_through_the_hierarchy_and_missing_only_if_nothing_can_add_it(files, expected):
    assert meaning(files) == expected


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("a.py",
         "from enum import Enum\nclass E(str, Enum):\n    A = 'a'\n    B = 'b'\n    _c = 1\n    def d(self): ...\n"),
        ("a.ts", "export enum E { A, B = 'b' }\n"),
        ("E.java", "enum E { A, B(1) { }; static final int C = 1; }\n"),
        ("a.go", "package a\ntype E int\nconst (\n\tA E = iota\n\tB\n\tC = 5\n)\nvar D E\n"),
    ],
)  # fmt: skip
def test_an_enum_lists_its_members(path, code):
    enum = load({path: code}).file(path).resolve_name("E")
    assert (enum.is_enum, list(enum.enum_members)) == (True, ["A", "B"])
    assert enum.enum_members["B"].type.symbol is enum


def test_a_hierarchy_says_what_it_does_not_know():
    file = load({"a.py": "import orm\nclass A:\n    x = 1\nclass B(A):\n    y = 1\nclass C(orm.Model): ...\n"}).file(
        "a.py"
    )
    a, b, c = map(file.resolve_name, "ABC")
    assert (b.inherits(a), a.inherits(b), c.inherits("orm.Model"), c.inherits("orm.Base")) == (True, False, True, None)
    assert (set(b.members()), b.is_complete, c.is_complete) == ({"x", "y"}, True, False)


@pytest.mark.parametrize(
    ("path", "code", "expected", "is_nullable"),
    [
        ("a.py", "class A: ...\ndef f(a: 'A | None'):\n    «a»", "a.py:1 A", True),
        ("a.py", "class A: ...\nasync def g() -> A: ...\nasync def f():\n    «await g()»", "a.py:1 A", False),
        ("a.py", "class A: ...\nasync def g() -> A: ...\n«g()»", "typing.Coroutine", False),
        ("a.py", "class A: ...\ndef g():\n    return A()\n«g()»", "a.py:1 A", False),
        ("a.py", "class A: ...\ndef f(all: dict[str, list[A]]):\n    for a in all['k']:\n        «a»", "a.py:1 A",
         False),
        ("a.py", "class A: ...\na = A()\na = other()\n«a»", "unknown", False),
        ("a.py", "from pathlib import Path\ndef f(p: str):\n    p = Path(p)\n    «p»", "unknown", False),
        ("a.py", "from typing import Callable\ndef f(g: Callable[[], int]):\n    «g»", "unknown", False),
        ("a.py", "import sqlite3\nwith sqlite3.connect('') as db:\n    «db»", "sqlite3.connect()", False),
        ("a.ts", "class A {}\ntype M = A | undefined\ndeclare function g(): Promise<M>\nf(«await g()»)", "a.ts:1 A",
         True),
        ("a.js", "class A {}\nlet a = new A()\na = other\nf(«a»)", "unknown", False),
        ("A.java", "class A { A[] g() {} void f() { for (var a : g()) h(«a»); } }", "A.java:1 A", False),
        ("A.java", "class A { <A> void f(A a) { h(«a»); } }", "unknown", False),
        ("a.go", "package a\ntype A struct{}\nfunc g() (n int, a *A)\nfunc f() {\n\t_, a := g()\n\th(«a»)\n}",
         "a.go:2 A", False),
    ],
)  # fmt: skip
def test_a_type_is_what_is_declared_or_plain_to_see(path, code, expected, is_nullable):
    file, node = find_marked({path: code + "\n"})
    found = file.type_of(node)
    assert (describe(found.symbol), found.is_nullable) == (expected, is_nullable)


METHOD = "class A:\n    def m(self, a, /, b, *, c=1): ...\n"
RECORD = (
    "from dataclasses import *\nfrom dataclasses import dataclass\n@dataclass\nclass A:\n    a: int\n    b: int = 1\n"
)


@pytest.mark.parametrize(
    ("path", "code", "bound", "faults"),
    [
        ("a.py", METHOD + "«A().m(1, b=2)»", {"a": "1", "b": "2"}, ""),
        ("a.py", METHOD + "«A.m(0, 1, 2)»", {"self": "0", "a": "1", "b": "2"}, ""),
        ("a.py", METHOD + "«A().m(1, 2, 3, b=4, a=5)»", {"a": "1", "b": "2"}, "surplus unknown repeated"),
        ("a.py", METHOD + "«A().m(1)»", {"a": "1"}, "missing"),
        ("a.py", METHOD + "«A().m(*all)»", {}, ""),
        ("a.py", METHOD + "    @classmethod\n    def n(cls):\n        «cls.m(0, 1, 2)»", {"self": "0", "a": "1",
         "b": "2"}, ""),
        ("a.py", RECORD + "«A(b=2)»", {"b": "2"}, "missing"),
        ("a.ts", "class B { constructor(a: number) {} }\nclass A extends B {}\n«new A(1)»", {"a": "1"}, ""),
        ("A.java", "class B { void m(int a, int b) {} }\nclass A extends B { void m(int c) { «m(1, 2)»; } }",
         {"a": "1", "b": "2"}, ""),
        ("a.go", "package a\nfunc g(a, b int) {}\nfunc f() { «g(pair())» }", {"a": "pair()"}, ""),
    ],
)  # fmt: skip
def test_a_calls_arguments_are_bound_to_its_targets_parameters(path, code, bound, faults):
    file, call = find_marked({path: code + "\n"}, n.Call)
    arguments = file.target(call).bind(call)
    assert {name: node.text for name, node in arguments.by_parameter.items()} == bound
    assert [field for field in arguments._fields[1:] if getattr(arguments, field)] == faults.split()


@pytest.mark.parametrize(("decorator", "expected"), [("functools.cache", False), ("inject", True)])
def test_only_an_unknown_decorator_may_change_a_signature(decorator, expected):
    file, call = find_marked({"a.py": f"import functools\n@{decorator}\ndef f(a): ...\n«f()»\n"}, n.Call)
    assert file.target(call).is_wrapped is expected
