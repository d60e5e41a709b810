"""Which mutant a changed line gets, if any."""

import ast
import random
from pathlib import Path

import pytest

import reviewlab
from reviewlab.analysis.languages.registry import language_of
from reviewlab.analysis.mutation.mutants import find_mutants, spread
from reviewlab.analysis.mutation.mutations import find_mutations, list_mutable_suffixes
from reviewlab.analysis.syntax.document import Document

AROUND = {
    "py": "def f(self, a, b):\n    %s\n    return g(a)\n",
    "java": "class A { int f(int a, int b) {\n    %s\n    return g(a); } }\n",
    "js": "exports.f = function (a, b) {\n    %s\n    return g(a) }\n",
    "ts": "export const f = (a: number, b: number) => {\n    %s\n    return g(a) }\n",
    "go": "package p; func f(a int, b int) int {\n    %s\n    return g(a) }\n",
}


def mutate(suffix, line):
    return find_mutants(f"a.{suffix}", AROUND[suffix] % line, {2})


@pytest.mark.parametrize(
    ("suffix", "line", "mutated"),
    [
        ("py", "if a < b + 1 and a: return 1", "if a <= b + 1 and a: return 1"),
        ("py", "if a and b is not None: return 1", "if b is not None: return 1"),
        ("py", "self.items.append(a)", "pass"),
        ("py", "if len(a) > 0: return 1", "if len(a) < 0: return 1"),
        ("py", "c = load(a, strip=b, mode='r')", "c = load(a, mode='r')"),
        ("py", "if b == 'gold': a = a * 2", "if True: a = a * 2"),
        ("go", "if b == 1 { a = a * 2 }", "if true { a = a * 2 }"),
        ("java", "if (b == 1) a = a * 2;", "if (true) a = a * 2;"),
        ("py", "c = load(a, strip=b)", "c = load(a)"),
        ("py", "return a * b", "return None"),
        ("java", "return a * b;", "return 0;"),
        ("js", "return a * b", "return undefined"),
        ("go", "return a * b", "return 0"),
        ("java", "if (a > b) return 1;", "if (a >= b) return 1;"),
        ("java", "items.add(a);", ";"),
        ("js", "if (a === b) return 1", "if (a !== b) return 1"),
        ("js", "await save(a)", "void 0"),
        ("ts", "const ok = a.every(isValid)", "const ok = a.some(isValid)"),
        ("go", "if a <= b { return 1 }", "if a < b { return 1 }"),
        ("go", "s.count = a", "{}"),
        ("go", "c := s.count + 1", "c := s.count - 1"),
        ("go", 'ok := strings.HasPrefix(s, "a")', 'ok := strings.HasSuffix(s, "a")'),
    ],
)
def test_a_line_gets_its_most_productive_mutant(suffix, line, mutated):
    (mutant,) = mutate(suffix, line)

    assert mutant.mutated.strip() == mutated
    assert not Document(language_of(mutant.path), mutant.apply_to(AROUND[suffix] % line)).error_line


@pytest.mark.parametrize(
    ("suffix", "line"),
    [
        ("py", "logger.info('%s', a + 1)"),
        ("py", "if a > b: logger.warning('large')"),
        ("py", "raise ValueError(a - 1)"),
        ("py", "c = fetch(timeout=a - 1)"),
        ("py", "if a in self._cache: return self._cache[a]"),
        ("py", "self.file.close()"),
        ("py", "if not isinstance(a, Item): a = item(a)"),
        ("py", "self.is_open = False"),
        ("py", "self._is_dirty = True"),
        ("py", "if sys.version_info >= (3, 12): pass"),
        ("py", "c = zip(a, 'ab', strict=True)"),
        ("py", "LIMIT = 10"),
        ("java", "list.ensureCapacity(a + 1);"),
        ("js", "console.log(a - b)"),
        ("go", "time.Sleep(a - b)"),
        ("go", "mu.Lock()"),
    ],
)
def test_arid_code_gets_none(suffix, line):
    assert mutate(suffix, line) == []


@pytest.mark.parametrize(
    "line",
    [
        "c = a if a < b else b",
        "c = -a if a < 0 else a",
        "if a > b: a = b",
        "if len(a) <= 0: return 1",
        "if len(a) < b: a += ' ' * (b - len(a))",
        "if b > 0: a += b",
        "c = a != b and a < b",
    ],
)
def test_a_boundary_that_changes_nothing_is_not_shifted(line):
    assert mutate("py", "c = 1 if a < b else 2")[0].new == "<="
    assert all(mutant.mutated.count("=") == line.count("=") for mutant in mutate("py", line))


def test_positions_of_different_items_have_no_boundary():
    code = "def f(a):\n for i, x in a:\n  if x: last = i\n for i, x in a:\n  yield last > i\n"

    assert [mutant.new for mutant in find_mutants("a.py", code, {5})] == ["<"]


def test_a_late_branch_of_a_chain_is_mutated():
    code = "def f(a):\n if a == 1: g()\n elif a == 2: h()\n elif a == 3: i()\n elif a < 9: j()\n"

    assert [mutant.new for mutant in find_mutants("a.py", code, {5})] == ["<="]


def test_an_operator_that_a_line_has_twice_is_quoted_with_its_operands():
    (mutant,) = mutate("py", "c = a < b, b < 9")

    assert (mutant.old, mutant.new) == ("a < b", "a <= b")


def test_each_function_has_a_turn_before_any_has_another():
    code = "def f(a):\n    b = a < 1\n    c = a < 2\n    return b, c\ndef g(a):\n    return a == 3\n"

    assert [mutant.line for mutant in spread(find_mutants("a.py", code, range(1, 7)))] == [2, 6, 3, 4]


@pytest.mark.parametrize(
    ("line", "mutated"),
    [
        ("if a.is_open and b.is_paid: return 1", "if a.is_open: return 1"),
        ("if a == 'x' or a == 'y': return 1", "if a == 'x': return 1"),
        ("if b and a: a.sort()", "if a: a.sort()"),
        ("if b is None or not isinstance(a, str): raise TypeError", "if b is None: raise TypeError"),
        ("if b is not None and isinstance(a, str): return 1", "if b is not None and not isinstance(a, str): return 1"),
        ("while a.more() and b.more(): pass", None),
        ("c = a.get('on', False)", None),
        ("c = a.rstrip()", None),
        ("if a not in b: b = b | {a}", "if a in b: b = b | {a}"),
        ("if a < time.time(): return 1", "if a > time.time(): return 1"),
        ("c = ''; c += a", None),
    ],
)
def test_a_mutant_that_is_likely_equivalent_gives_way_to_a_plainer_one(line, mutated):
    assert [mutant.mutated.strip() for mutant in mutate("py", line)] == ([mutated] if mutated else [])


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("a.py", "class A:\n def set(self, v): self.mode = %s\n def f(self, a):\n  if a.on and self.mode == 1: g()\n"),
        ("A.java", "class A {\n void set(int v) { mode = %s; }\n void f(B a) {\n if (a.on && mode == 1) g(); } }\n"),
        ("a.js", "class A {\n set(v) { this.mode = %s }\n f(a) {\n if (a.on && this.mode == 1) g() } }\n"),
        (
            "a.go",
            "package p\nfunc (s *A) set(v int) {s.mode = %s}\nfunc (t *A) f(a B) {\nif a.on && t.mode == 1 {g()}}",
        ),
        ("a.py", "def f(a, v):\n given = %s\n mode = given + 1\n if a.on and mode == 1: g()\n"),
    ],
)
def test_a_clause_is_dropped_only_if_a_caller_can_decide_it(path, code):
    (chosen,), (internal,) = (find_mutants(path, code % value, {4}) for value in ("v", "2"))

    assert "mode" not in chosen.mutated
    assert "a.on" not in internal.mutated


def test_twins_keep_to_their_own_operators_and_languages():
    assert find_mutations("a.py", AROUND["py"] % "self.save()", {2}) == []
    assert set(list_mutable_suffixes(will_build=False)) == {"py", "java"}
    assert {"go", "js", "ts"} < set(list_mutable_suffixes(will_build=True))


def test_a_mutant_of_real_code_is_valid_and_changes_only_its_line():
    chance = random.Random(1)
    tried = 0
    for path in chance.sample(sorted(Path(reviewlab.__file__).parent.glob("core/*.py")), 6):
        code = path.read_text()
        lines = code.split("\n")
        changed = set(chance.sample(range(1, len(lines) + 1), len(lines) // 2))
        for mutant in find_mutants("a.py", code, changed):
            assert mutant.line in changed
            assert lines[mutant.line - 1] == mutant.original != mutant.mutated
            ast.parse(mutant.apply_to(code))
            tried += 1
    assert tried
