"""Which mutant a changed line gets, if any."""

import ast
import random
from pathlib import Path

import pytest

import reviewlab
from reviewlab.analysis.languages.registry import language_of
from reviewlab.analysis.mutation.mutants import find_mutants, list_kept_lines, spread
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
    code = "def f(a):\n for i, x in a:\n  if x: last = i\n for i, x in a:\n  if not x: yield last > i\n"

    assert [mutant.new for mutant in find_mutants("a.py", code, {5})] == ["<"]


def test_an_operator_that_a_line_has_twice_is_quoted_with_its_operands():
    (mutant,) = mutate("py", "c = a < b, b < 9")

    assert (mutant.old, mutant.new) == ("a < b", "a <= b")


def test_each_function_has_a_turn_before_any_has_another():
    code = "def f(a):\n    b = a < 1\n    c = a < 2\n    return b, c\ndef g(a):\n    return a == 3\n"

    assert [mutant.line for mutant in spread(find_mutants("a.py", code, range(1, 7)))] == [2, 6, 3]


def test_a_statement_that_is_only_laid_out_anew_is_not_new():
    old, new = "def f(a):\n    g(a < 1)\n    return a\n", "def f(a):\n    g(\n        a < 1)\n    return a + 1\n"

    assert list_kept_lines("a.py", old, {2, 3}, new, {2, 3, 4}) == {2, 3}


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
