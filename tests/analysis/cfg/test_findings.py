"""What the rules on null and on resources make of control flow, beyond their examples. `!` marks a reported line."""

import pytest

from reviewlab import Change
from reviewlab.core.project import Project
from reviewlab.engine.reviewers.builtin import BuiltinReviewer
from reviewlab.rules.registry import load_rules
from reviewlab.settings.schema import Policy

RULES = ("null-dereference", "nullable-result-unchecked", "resource-not-closed")
POLICY = Policy(rules={name: "on" if name in RULES else "off" for name in load_rules()})
GO = "package p\ntype T struct{ N int }\n"
LOAD = GO + "func load(k int) (*T, error) { if k < 0 { return nil, errBad }; return &T{}, nil }\n"

CASES = [
    ("py", "def f(a):\n x = None\n try:\n! return len(x)\n finally: g()"),
    ("py", "def f(x):\n if x is None:\n  print('none')\n!for i in x: g(i)"),
    ("py", "def f(a):\n x = a.b if a else None\n!return x.c"),
    ("py", "def f(a):\n!b, c = None"),
    ("py", "def f(x):\n if not x:\n  x.append(1)"),
    ("py", "def f(a):\n x = None\n for i in a:\n  if i.is_later: x.add(i)\n  x = i"),
    ("py", "def f(a):\n x = None\n if a == 1: x = g()\n elif a == 2: x = h()\n return x.b"),
    ("py", "import re\nP = re.compile('a')\ndef f(s):\n!return P.match(s).group(0)"),
    ("py", "def f(s):\n m = re.match('a', s)\n ok = m is not None\n if ok: return m.group(0)"),
    ("py", "def f(s):\n m = re.match('a', s)\n k = m\n if k: return m.group(0)"),
    ("py", "def f(s):\n if m := re.match('a', s): return len(m.group(0))"),
    ("py", "def f():\n return os.getenv('A', '').strip(), client.get('/a').json()"),
    ("py", "def f(a):\n x = next((i for i in a if i.b), None)\n!return x.c"),
    ("py", "def f(s):\n s.x = os.getenv('X')\n y = g()\n!return s.x.strip()"),
    ("py", "def f(s):\n s.x = os.getenv('X')\n s.validate()\n return s.x.strip()"),
    ("py", "D = {'a': []}\ndef f():\n x = D.get('a')\n if x: g()\n return x.b"),
    ("py", "def f(d):\n if x := d.get('a'): g(x)\n!return len(x)"),
    ("py", "def f(d):\n return d.get('a').b, re.match('a', BANNER).group()"),
    ("py", "def f():\n!return int(request.args.get('page'))"),
    ("py", "def f(d: dict, k):\n!return d.get(k).name"),
    ("py", "def f(c, k):\n c.execute('SELECT a FROM t WHERE k = ?', k)\n!return c.fetchone()[0]"),
    ("py", "def f(c, k):\n c.execute('SELECT count(*) FROM t WHERE k = ?', k)\n return c.fetchone()[0]"),
    ("py", "def g(k) -> int | None: return T.find(k)\ndef f(k):\n!return g(k) + 1"),
    ("py", "async def g(k):\n if k.a: return k\nasync def f(k):\n g(1).close()\n!return (await g(k)).a"),
    ("py", "def g(k):\n if k.a: return\n yield k\ndef f(k):\n return list(g(k))"),
    ("py", "def g(k):\n if k.a: return k\n fail()\ndef f(k):\n return g(k).a"),
    ("py", "class A:\n def g(self): pass\n def f(self): return self.g().a"),
    ("py", "def f(p):\n!h = open(p)\n return json.load(h)"),
    ("py", "def f(p):\n h = open(p)\n with h: return h.read()"),
    ("py", "def f(p, own):\n h = open(p)\n g(h.read())\n if own: h.close()\n return 1"),
    ("py", "def f(p):\n if p: h = open(p)\n if not p: return\n h.close()"),
    ("py", "def f(s):\n s.lock.acquire()\n if s.done:\n! return\n s.lock.release()"),
    ("py", "def f(s):\n s.lock.acquire()\n try:\n  if s.done: return\n finally: s.lock.release()"),
    ("java", "class A { int f(String s) {\n!if (s.isEmpty() || s == null) return 0;\nreturn 1; } }"),
    ("java", "class A { @Nullable B g() { return b; }\nint f() {\n!return g().n; } }"),
    ("java", "class A { void f(File p) { Reader r = null;\ntry { r = new FileReader(p); if (a) return; }\n"
             "finally { if (r != null) r.close(); } } }"),
    ("java", "class A { void f(File p) { Reader r = new FileReader(p);\nparse(r);\n"
             "!if (a) throw new E();\nr.close(); } }"),
    ("java", "class A { Reader f(File p) { Reader r = new FileReader(p); return new BufferedReader(r); } }"),
    ("js", "function f(a, id) { const x = a.find((i) => i.id === id)\n!return x.name }"),
    ("js", "async function f(id) { const x = await User.findByPk(id)\n!const { name } = x }"),
    ("js", "function f(x) { if (!x) return x.split(',') }"),
    ("js", "function f(x) { g(x?.a); return x.b }"),
    ("js", "function f() { const x = null; for (const k in x) g({ ...x }) }"),
    ("ts", "function f(a: T[], id: string) { const x = a.find((i) => i.id === id)!; return x.name }"),
    ("go", LOAD + "func f() int { t, err := load(1)\nif err != nil { return 0 }\nreturn t.N }"),
    ("go", LOAD + "func f() int { t, err := load(1)\nif err != nil {\n!return t.N }\nreturn 0 }"),
    ("go", LOAD + "func f() int { t, err := load(1)\nif err != nil { log.Print(err) }\n!return t.N }"),
    ("go", LOAD + "func f() int { t, err := load(1)\nif err != nil { t = &T{} }\nreturn t.N }"),
    ("go", LOAD + "func f() int { t, err := load(1)\nmust(err)\nn := t.N\nif err != nil { g() }\nreturn n }"),
    ("go", GO + "func f(err error) { if err == nil {\n!g(err.Error()) } }"),
    ("go", GO + "func f() { var m map[int]int; g(m[1], len(m)) }"),
    ("go", GO + "func f(p string) error {\n!h, err := os.Open(p)\nif err != nil { return err }\n"
                "return json.NewDecoder(h).Decode(&x) }"),
    ("go", GO + "func f(p string) error { h, err := os.Create(p)\nif err != nil { return err }\n"
                "if _, err = h.Write(b); err != nil {\n!return err }\nreturn h.Close() }"),
    ("go", GO + "func f(p string) (*T, error) { h, err := os.Open(p)\nif os.IsNotExist(err) { return nil, nil }\n"
                "if err != nil { return nil, err }\ndefer h.Close()\nreturn g(h) }"),
    ("go", GO + "func f(s *S) { s.mu.Lock(); defer s.mu.Unlock(); if s.a { return } }"),
    ("go", GO + "func f(s *S) { s.mu.Unlock(); g(); s.mu.Lock(); if s.a { return }; s.mu.Unlock() }"),
]  # fmt: skip


@pytest.mark.parametrize(("suffix", "marked"), CASES)
def test_exactly_the_marked_lines_are_reported(suffix, marked):
    change = Change.from_texts({f"a.{suffix}": (None, marked.replace("\n!", "\n ") + "\n")})
    result = BuiltinReviewer(POLICY).review(change, Project.of(change))
    assert not result.failed
    assert not result.limits
    expected = [number for number, line in enumerate(marked.split("\n"), 1) if line.startswith("!")]
    assert [finding.start_line for finding in result.findings] == expected


@pytest.mark.parametrize(("second_hunk", "expected"), [("@@ -3,0 +4 @@", [4]), ("@@ -30,0 +31 @@", [])])
def test_a_null_is_not_followed_through_lines_that_a_diff_leaves_out(second_hunk, expected):
    first_hunk = "@@ -1,3 +1,3 @@\n def f():\n-    x = 1\n+    x = None\n     g()\n"
    change = Change.from_diff(f"--- a/a.py\n+++ b/a.py\n{first_hunk}{second_hunk}\n+    x.y\n")
    findings = BuiltinReviewer(POLICY).review(change, Project.of(change)).findings
    assert [finding.start_line for finding in findings] == expected
