import pytest

from reviewlab.analysis.cfg.flow import Flow
from reviewlab.analysis.languages.registry import language_of
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.document import Document

WRAPPERS = {
    "py": "def f(a, b, x):\n {}",
    "java": "class A {{ void f(T a, T b, T x) {{ {} }} }}",
    "js": "function f(a, b, x) {{ {} }}",
    "ts": "function f(a, b, x) {{ {} }}",
    "go": "package p\nfunc f(a, b, x *T) {{ {} }}",
}


def analyse(suffix, body):
    """The flow of a function with this body, and its calls by name."""
    language = language_of(f"a.{suffix}")
    document = Document(language, WRAPPERS[suffix].format(body.replace("\n", "\n ")))
    assert not document.error_line
    function = document.list_definitions("function")[0].node
    return Flow(function, language), {call.name: call for call in function.find(n.Call)}


@pytest.mark.parametrize(("suffix", "body", "expected"), [
    ("py", "if not a or b: return\nuse()", ["a", "!b"]),
    ("py", "if a and b: return\nuse()", []),
    ("py", "assert a\nuse()", ["a"]),
    ("py", "if not a: sys.exit(1)\nuse()", ["a"]),
    ("py", "if not a: log(1)\nuse()", []),
    ("py", "if a.b and x:\n a = b\n use()", ["x"]),
    ("py", "if a:\n while b:\n  use()\n  a = g()", ["b"]),
    ("py", "y = use() if a else 0", ["a"]),
    ("py", "y = a or use()", ["!a"]),
    ("py", "y = [use() for i in a if i]", ["a", "i"]),
    ("py", "while True:\n if a: break\nuse()", ["a"]),
    ("py", "while a:\n if b: break\nelse:\n use()", ["!a"]),
    ("py", "try:\n if not a: raise E\nexcept E: pass\nuse()", []),
    ("py", "try:\n if not a: return\nfinally: g()\nuse()", ["a"]),
    ("py", "try:\n if not a: return\nfinally: use()", []),
    ("py", "with suppress(E):\n assert a\nuse()", []),
    ("py", "with lock:\n assert a\nuse()", ["a"]),
    ("py", "if a and b: g(lambda b: x and use())", ["a", "x"]),
    ("py", "match a:\n case _ if b: use()", ["b"]),
    ("py", "if b and x:\n match a:\n  case P(x=b): use()", ["x", "case P(x=b): use()"]),
    ("java", "do { use(); } while (a);", []),
    ("java", "do { if (b) continue; } while (a); use();", ["!a"]),
    ("java", "out: while (true) { while (b) { if (a) break out; } } use();", ["b", "a"]),
    ("java", "out: { if (a) break out; g(); return; } use();", ["a"]),
    ("java", "out: for (;;) { for (;;) { if (a) continue out; break; } use(); }", ["!a"]),
    ("java", "switch (x) { case 1: if (a) return; case 2: use(); }", []),
    ("java", "int y = switch (x) { case 1 -> { if (a) yield 1; yield use(); } };", ["case 1 -> { if", "!a"]),
    ("js", "a?.b.use()", ["a"]),
    ("ts", "a?.[use()]", ["a"]),
    ("ts", "a?.(use())", ["a"]),
    ("js", "a?.b; use()", []),
    ("js", "if (!a?.b) return; use()", ["a", "a?.b"]),
    ("js", "a ?? use()", ["!a"]),
    ("js", "a ||= use()", ["!a"]),
    ("js", "out: for (;;) { for (;;) { if (a) break out } } use()", ["a"]),
    ("go", "if a { panic(1) }; if b { log.Fatal(1) }; use()", ["!a", "!b"]),
    ("go", "switch { case a: return; case b: use() }", ["!a", "b"]),
    ("go", "switch { case a: fallthrough; case b: use() }", []),
    ("go", "if a { goto end }; return; end: use()", ["a"]),
    ("go", "out: for { select { case <-x: if a { break out } } }; use()", ["case <-x: if a", "a"]),
    ("go", "if a := g(); a == nil { return }; use()", []),
    ("go", "if a { defer use() }", ["a"]),
])  # fmt: skip
def test_tests_that_hold(suffix, body, expected):
    flow, calls = analyse(suffix, body)
    found = [("" if test.outcome else "!") + test.node.text for test in flow.tests_at(calls["use"])]
    assert flow.is_reachable(calls["use"])
    assert len(found) == len(expected)
    assert all(map(str.startswith, found, expected)), found


@pytest.mark.parametrize(("suffix", "body"), [
    ("py", "while 1: g()\nuse()"),
    ("py", "try: return\nfinally: g()\nuse()"),
    ("py", "try: os._exit(1)\nexcept E: return\nuse()"),
    ("java", "switch (a) { case 1: default: return; } use();"),
    ("js", "for (;;) {} use()"),
    ("go", "select { case <-a: return }; use()"),
])  # fmt: skip
def test_unreachable_code(suffix, body):
    flow, calls = analyse(suffix, body)
    assert not flow.is_reachable(calls["use"])


@pytest.mark.parametrize(("suffix", "body", "expected"), [
    ("py", "use(x)", "unknown"),
    ("py", "x = a = None\nuse(x)", "null"),
    ("py", "a = None\na, x = x, a\nuse(a)", "unknown"),
    ("py", "x = None\nif a: x = g()\nuse(x)", "maybe"),
    ("py", "x = None\ntry: x = g()\nexcept E: use(x)", "null"),
    ("py", "if x is None: x = []\nuse(x)", "not-null"),
    ("py", "if x.y is None: use(x.y)", "null"),
    ("py", "if x.y is None:\n x.load()\n use(x.y)", "unknown"),
    ("py", "if x[a]:\n a = b\n use(x[a])", "unknown"),
    ("py", "if (x := g()) is not None: use(x)", "not-null"),
    ("py", "x.y\nuse(x)", "not-null"),
    ("py", "x = None\ndef g():\n nonlocal x\n x = 1\ng()\nuse(x)", "unknown"),
    ("py", "x = None\ng(lambda: use(x))", "unknown"),
    ("java", "if (a.get() != null) use(a.get());", "not-null"),
    ("java", "Objects.requireNonNull(x); use(x);", "not-null"),
    ("js", "let y; use(y)", "null"),
    ("js", "if (x?.y === 1) use(x)", "not-null"),
    ("js", "x ??= {}; use(x)", "not-null"),
    ("js", "if (a) { let x = null } use(x)", "unknown"),
    ("go", "var y *T; use(y)", "null"),
    ("go", "var y *T; load(&y); use(y)", "unknown"),
    ("go", "x.Name(); use(x)", "unknown"),
])  # fmt: skip
def test_nullness(suffix, body, expected):
    flow, calls = analyse(suffix, body)
    assert flow.nullness_of(calls["use"].args[0]) == expected


def test_reaching_definitions():
    flow, calls = analyse("py", "x = 1\nx = 2\nwhile a:\n use(x)\n x = 3\nx = 4")
    assert [step.value.text for step in flow.definitions_of(calls["use"].args[0])] == ["2", "3"]


def test_a_finally_block_dominates_what_follows_it():
    flow, calls = analyse("py", "try:\n if a: first()\nfinally: second()\nuse()")
    assert flow.dominates(calls["second"], calls["use"])
    assert not flow.dominates(calls["first"], calls["use"])
    assert flow.reaches(calls["first"], calls["use"])
    assert not flow.reaches(calls["first"], calls["use"], avoiding=[calls["second"]])


def test_a_recovered_panic_returns():
    assert not analyse("go", "panic(1)")[0].can_return()
    assert analyse("go", "defer func() { recover() }(); panic(1)")[0].can_return()


def test_nested_finally_blocks_do_not_explode():
    body = "try { if (a) return; } finally { " * 20 + "use();" + " }" * 20
    assert len(analyse("java", body)[0].graph.steps) < 5000
