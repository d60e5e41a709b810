import pytest

from reviewlab.analysis.languages.registry import language_of
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.document import Document
from reviewlab.analysis.syntax.lowering import Unparsable

WRAPPERS = {
    "a.py": "def f():\n %s\n",
    "A.java": "class A { void f() { %s } }",
    "a.ts": "async function f() { %s }",
    "a.go": "package a\nfunc f() {\n%s\n}\n",
}


def parse(path, text):
    return Document(language_of(path), text)


def show(node):
    """A tree in short: names and literals as themselves, and anything else as its label and children."""
    if isinstance(node, n.Name | n.Literal):
        return node.id if isinstance(node, n.Name) else repr(node.value)
    label = ":".join(word.strip("'") for word in node.label.split() if word not in ("False", "''", "()"))
    return f"{label}({', '.join(map(show, node.children))})"


def lower(path, statements):
    document = parse(path, WRAPPERS[path] % statements)
    assert document.error_line is None
    return "; ".join(map(show, document.outline[-1].node.body.statements))


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("a.py", "if not (a) and b.c[0] == 'd': return e(1_0)  # why"),
        ("A.java", 'if (!(a) && b.c[0] == "d") /* why */ return e(0xA);'),
        ("a.ts", "if (!(a) && b.c[0] === `d`) { return e(10) }"),
        ("a.go", "if !(a) && b.c[0] == `d` { return e(0b1010) }"),
    ],
)
def test_the_same_code_lowers_alike_in_every_language(path, code):
    condition = "Operation:and(Unary:not(a), Operation:==(Index(Attribute:c(b), 0), 'd'))"
    assert lower(path, code) == f"If({condition}, Block(Exit:return(Call(e, 10))))"


@pytest.mark.parametrize(
    ("path", "code", "expected"),
    [
        ("a.py", "a < b <= c", "Operation:and(Operation:<(a, b), Operation:<=(b, c))"),
        ("a.py", "a + b + c", "Operation:+(a, b, c)"),
        ("a.py", "f'a{b}' 'c'", "Template('a', b, 'c')"),
        ("a.py", "g(*a, b=None)", "Call(g, Unary:spread(a), Keyword:b(None))"),
        ("a.py", "[a for a in b if c]", "Loop(a, b, Block(If(c, Block(a))))"),
        ("a.py", "with a as b: pass", "With(Assign:=(b, a), Block())"),
        ("a.py", "if a: b\n elif c: d", "If(a, Block(b), Block(If(c, Block(d))))"),
        ("a.py", "try: a\n except E as e: raise", "Try(Block(a), Handler:('E',):e(Block(Exit:raise())))"),
        ("A.java", "int a = 1, b;", "Assign:=:int(a, 1); Assign:=:int(b)"),
        ("A.java", "this.a = new B<>((C) d);", "Assign:=(Attribute:a(self), Call:True(B, Cast:C(d)))"),
        ("A.java", "for (A a : b) i++;", "Loop(Assign:=:A(a), b, Block(Assign:++(i)))"),
        ("A.java", "synchronized (a) { }", "With:True(a, Block())"),
        ("A.java", "try (A a = b) { }", "Try(Block(With(Assign:=:A(a, b), Block())))"),
        ("A.java", "switch (a) { case 1: default: }", "Switch(a, Arm:True(1, Block()), Arm:True(Block()))"),
        ("a.ts", "const a = await b?.c", "Assign:=:const(a, Unary:await(Attribute:c:True(b)))"),
        ("a.ts", "g(undefined, a as B, `c${d}`)", "Call(g, None, Cast:B(a), Template('c', d))"),
        ("a.ts", "g(a => b)", "Call(g, Function(Parameter:a:positional(), Block(Exit:return(b))))"),
        ("a.ts", "for (const a of b) continue", "Loop(a, b, Block(Exit:continue()))"),
        ("a.go", "if a := b; c { }", "Assign:=:var(a, b); If(c, Block())"),
        ("a.go", "defer a.b()", "Unary:defer(Call(Attribute:b(a)))"),
        ("a.go", "panic(nil)", "Exit:raise(Call(panic, None))"),
        ("a.go", "a, b = C{D: 1}, e", "Assign:=(Collection(a, b), Collection(Call:True(C, Keyword:D(1)), e))"),
    ],
)
def test_lowering(path, code, expected):
    assert lower(path, code) == expected


@pytest.mark.parametrize(
    ("path", "text", "outline", "imports"),
    [
        (
            "a.py",
            "from a import b as c\nclass A:\n    @d\n    def f(self): pass\n",
            [("statement", "", 1), ("class", "A", 2), ("function", "A.f", 3)],
            [("a", "b", "c", 1)],
        ),
        (
            "A.java",
            "import a.b.C;\nclass A {\n  int size;\n  A() {}\n}\n",
            [("statement", "", 1), ("class", "A", 2), ("statement", "A.size", 3), ("function", "A.A", 4)],
            [("a.b", "C", "C", 1)],
        ),
        (
            "a.ts",
            "import a, { b as c } from 'd';\nexport const f = () => 1;\n",
            [("statement", "", 1), ("function", "f", 2)],
            [("d", "default", "a", 1), ("d", "b", "c", 1)],
        ),
        (
            "a.go",
            'package a\nimport "net/http"\nfunc (s *Set[T]) Add() {}\n',
            [("statement", "", 1), ("statement", "", 2), ("function", "Set.Add", 3)],
            [("net/http", "", "http", 2)],
        ),
    ],
)
def test_outline_and_imports(path, text, outline, imports):
    document = parse(path, text)
    assert [(found.kind, found.qualified_name, found.line) for found in document.outline] == outline
    assert document.imports == imports


def test_python_parameters_have_their_kinds():
    [definition] = parse("a.py", "def f(a, /, b=1, *c, d: int, **e): pass\n").outline
    assert [(found.name, found.kind, found.required) for found in definition.node.parameters] == [
        ("a", "positional", True), ("b", "plain", False), ("c", "rest", False), ("d", "keyword", True),
        ("e", "options", False),
    ]  # fmt: skip


def test_nesting_past_the_limit_is_refused():
    with pytest.raises(Unparsable, match="nested more than"):
        lower("a.go", "g(" * 500 + ")" * 500)
