"""What `caller-left-behind` gains from resolving names, beyond its examples."""

import pytest

from reviewlab.core.change import Change
from reviewlab.core.project import Project
from reviewlab.engine.reviewers.builtin import BuiltinReviewer
from reviewlab.settings.schema import Policy

CART = "class Cart:\n    def add(self, item): ...\n    def size(self): ...\n"
NO_ADD = CART.replace("    def add(self, item): ...\n", "")
TOTAL = "def total(items): ...\n"
GO = "package p\ntype T struct{}\n"


@pytest.mark.parametrize(
    ("changed", "others", "stale"),
    [
        ({"cart.py": (CART, NO_ADD)},
         {"a.py": "from cart import Cart\nclass B(Cart):\n    def f(self):\n        self.add(1)\n"}, ["a.py:4"]),
        ({"cart.py": (CART, NO_ADD)}, {"a.py": "from cart import Cart\ndef f(c: Cart, s: set):\n    s.add(1)\n"}, []),
        ({"cart.py": (CART, "from base import Base\n" + NO_ADD.replace("Cart", "Cart(Base)"))},
         {"base.py": CART.replace("Cart", "Base"), "a.py": "from cart import Cart\nCart().add(1)\n"}, []),
        ({"cart.py": (CART, CART.replace("item", "item, n"))},
         {"a.py": "from cart import Cart\nCart.add(c, 1)\nCart.add(c, 1, 2)\nCart().add()\n"}, ["a.py:2"]),
        ({"p/b.py": (TOTAL, "x = 1\n")}, {"a.py": "from p import b\ndef f(b):\n    b.total()\nb.total()\n"},
         ["a.py:4"]),
        ({"p/b.py": (TOTAL, None), "p/b/__init__.py": (None, TOTAL)}, {"a.py": "from p.b import total\n"}, []),
        ({"p/b.py": (TOTAL, None)}, {"a.py": "from p.b import total\n"}, ["a.py:1"]),
        ({"p/b.py": (TOTAL, "x = 1\n"), "p/__init__.py": ("from .b import total\n", "from lib import total\n")},
         {"a.py": "from p import b, total\ntotal(1)\n"}, []),
        ({"a.js": ("function f() {}\nf()\n", "f()\n")}, {}, ["a.js:1"]),
        ({"p/a.go": (GO + "func (T) M() {}\n", GO)}, {"p/b.go": "package p\nfunc f(t *T) { t.M() }\n"}, ["p/b.go:2"]),
        ({"p/a.go": (GO + "func F() {}\n", GO)},
         {"p/b.go": "package p\nfunc g() { F() }\n", "p/a_unix.go": "package p\nfunc F() {}\n",
          "p/a_windows.go": "package p\nfunc F() {}\n"}, []),
        ({"p/B.java": ("package p;\nclass B { static void m() {} }\n", "package p;\nclass B {}\n")},
         {"q/A.java": "package q;\nimport static p.B.m;\nclass A {}\n"}, ["q/A.java:2"]),
        ({"p/B.java": ("package p;\nclass B {}\n", None)},
         {"p/A.java": "package p;\nclass A { Object b = new B(); }\n"}, ["p/A.java:2"]),
        ({"B.java": ("class B {\nint x;\nint x() {}\n}\n", "record B(int x) {\n}\n")},
         {"A.java": "class A { int f(B b) { return b.x(); } }\n"}, []),
    ],
)  # fmt: skip
def test_a_use_is_stale_only_if_it_meant_the_definition_and_nothing_has_replaced_that(changed, others, stale):
    change = Change.from_texts(changed)
    findings = BuiltinReviewer(Policy()).review(change, Project.of(change, others)).findings
    cited = [use for finding in findings if finding.rule == "caller-left-behind" for use in finding.evidence]
    assert [f"{use.path}:{use.start_line}" for use in cited] == stale
