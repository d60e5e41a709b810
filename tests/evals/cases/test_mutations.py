import ast
import re
import shutil
import subprocess
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reviewlab.analysis.mutation.mutations import OPERATORS, Mutation, find_mutations, parse_mutable
from reviewlab.evals.cases.injection import MAX_LENGTH_BIAS, MutationPicker
from reviewlab.evals.cases.validation import validate_as

PYTHON = "def f(a: int, b: int, s: str, xs, ok):\n    for x in xs:\n        {}\n"
JAVA = (
    "class A {{\n  void f(int a, int b, String s, int[] xs, boolean ok) {{ for (int x : xs) {{\n    {}\n  }} }}\n}}\n"
)

# For each operator: a line of Python and what it becomes, then the same in Java.
EXAMPLES = {
    "boundary-shifted": ("ok = a < b", "ok = a <= b", "ok = (a) >= b;", "ok = (a) > b;"),
    "comparison-reversed": ("ok = 0 <= a < b", "ok = 0 <= a > b", "ok = a<=b;", "ok = a>=b;"),
    "equality-inverted": ("ok = 'é' not in s", "ok = 'é' in s", "ok = a == b;", "ok = a != b;"),
    "null-check-inverted": ("ok = s is None", "ok = s is not None", "ok = s != null;", "ok = s == null;"),
    "connective-swapped": ("ok = ok and a", "ok = ok or a", "ok = ok || a > b;", "ok = ok && a > b;"),
    "negation-flipped": ("if ok: return", "if not ok: return", "if (!ok) return;", "if (ok) return;"),
    "clause-dropped": ("if s and s[a]: return", "if s[a]: return", "if (ok && a > b) return;", "if (ok) return;"),
    "branches-swapped": ("x = a if ok else 0", "x = 0 if ok else a", "x = ok ? a : b;", "x = ok ? b : a;"),
    "loop-exit-swapped": ("if ok: break", "if ok: continue", "if (ok) continue;", "if (ok) break;"),
    "arithmetic-swapped": ("x = x + 1", "x = x - 1", "x = a + b;", "x = a - b;"),
    "operands-swapped": ("x = a - b", "x = b - a", "x = a / xs[b];", "x = xs[b] / a;"),
    "update-reversed": ("x += 1", "x -= 1", "a--;", "a++;"),
    "accumulation-lost": ("x += a", "x = a", "a += b;", "a = b;"),
    "constant-off-by-one": ("s = s[1:]", "s = s[2:]", "a = xs[0];", "a = xs[1];"),
    "boolean-flipped": ("g(deep=True)", "g(deep=False)", "ok = false;", "ok = true;"),
    "arguments-swapped": ("g(s, xs)", "g(xs, s)", "s = s.substring(a, b);", "s = s.substring(b, a);"),
    "wrong-variable": ("g(a)", "g(b)", "x = b;", "x = a;"),
    "opposite-call": ("x = min(a, b)", "x = max(a, b)", "ok = s.endsWith(s);", "ok = s.startsWith(s);"),
}


def spoiled(path, template, code, operator=None):
    found = find_mutations(path, template.format(code), {3})
    return [mutation.text.strip() for mutation in found if operator in (None, mutation.operator)]


@pytest.mark.parametrize("operator", OPERATORS)
def test_each_operator_works_in_both_languages(operator):
    python, wrong_python, java, wrong_java = EXAMPLES[operator]
    assert wrong_python in spoiled("a.py", PYTHON, python, operator)
    assert wrong_java in spoiled("A.java", JAVA, java, operator)


@pytest.mark.parametrize(
    ("operator", "code"),
    [
        ("arithmetic-swapped", "s = s + 1;"),
        ("update-reversed", "s += 1;"),
        ("accumulation-lost", "s += a;"),
        ("arguments-swapped", "g(a, s);"),
        ("arguments-swapped", "a = Math.max(a, b);"),
        ("opposite-call", "a = other.indexOf(s);"),
        ("connective-swapped", "if (o instanceof String t && t.isEmpty()) return;"),
        ("clause-dropped", "if (ok && (y = g()) > 0) h(y);"),
        ("loop-exit-swapped", "while (true) { if (ok) break; }"),
        ("loop-exit-swapped", "switch (a) { case 1: break; }"),
        ("constant-off-by-one", "switch (a) { case 1 + 1: g(); case 3: h(); }"),
        (None, 'LOG.debug("{}", a < b);'),
        (None, "// a < b"),
        (None, "if (a < b {"),
    ],
)
def test_leaves_alone_what_would_not_compile_or_not_matter(operator, code):
    assert spoiled("A.java", JAVA, code, operator) == []


def test_the_label_says_where_and_what():
    found = find_mutations("a.py", PYTHON.format("ok = a < b"), {3})
    label = next(mutation.label for mutation in found if mutation.operator == "boundary-shifted")
    assert (label.path, label.start_line, label.end_line, label.category) == ("a.py", 3, 3, "bug")
    assert "in `f`: `a <= b` should be `a < b`" in label.text


@pytest.mark.parametrize("operator", OPERATORS)
def test_each_label_states_a_cause_in_the_codes_own_names_and_then_the_fix(operator):
    python, _, java, _ = EXAMPLES[operator]
    for path, source in (("a.py", PYTHON.format(python)), ("A.java", JAVA.format(java))):
        for bug in (one for one in find_mutations(path, source, {3}) if one.operator == operator):
            *said, fix = bug.label.statements
            wrong, right = re.fullmatch(r"`(.+)` should be `(.+)`\.", fix).groups()
            assert wrong in bug.text and right in source
            assert said and all(any(code in source for code in re.findall("`(.+?)`", one)) for one in said)


@pytest.mark.parametrize(
    ("code", "mutant", "symptom"),
    [
        ("if a < b: g()", "if a <= b: g()", "`g()` is reached when `a` equals `b`."),
        ("if a >= b and ok: g()", "if a > b and ok: g()", "`g()` can be skipped when `a` equals `b`."),
        ("while a < 3: g()", "while a < 4: g()", "The loop around `g()` is continued when `a` is 3."),
        ("ok = a > 3", "ok = a > 4", "`ok` is false when `a` is 4."),
        ("return a <= 3", "return a <= 2", "The result of `f` is false when `a` is 3."),
        (
            "if s is None: g()",
            "if s is not None: g()",
            "`g()` is reached when `s` has a value, and skipped when `s` is None.",
        ),
        ("if ok or s: g()", "if ok: g()", "`g()` is skipped when `s` holds but `ok` does not."),
        ("x = a - 1", "x = a + 1", "`x` comes out 2 too high."),
        ("if not (a < b): g()", "if not (a <= b): g()", None),
        ("x = s or a < b", "x = s or a <= b", None),
    ],
)
def test_a_symptom_is_stated_only_where_the_code_shows_it(code, mutant, symptom):
    bug = next(one for one in find_mutations("a.py", PYTHON.format(code), {3}) if one.text.strip() == mutant)
    assert bug.statements[1:-1] == ((symptom,) if symptom else ())


def test_a_mutation_that_was_stored_without_statements_is_the_same_mutation():
    bug = find_mutations("a.py", PYTHON.format("ok = a < b"), {3})[0]
    stored = {key: getattr(bug, key) for key in ("operator", "path", "line", "text", "growth", "claim")}
    assert validate_as(Mutation, stored) in {bug}


@pytest.mark.heavy
@pytest.mark.skipif(not shutil.which("javac"), reason="needs a JDK")
def test_every_java_bug_compiles(tmp_path):
    source = JAVA.format("\n".join(example[2] for example in EXAMPLES.values()))
    found = find_mutations("A.java", source, range(100))
    classes = (mutation.apply_to(source).replace("class A", f"class A{at}") for at, mutation in enumerate(found))
    (tmp_path / "All.java").write_text("".join(classes))
    run = subprocess.run(["javac", "All.java"], cwd=tmp_path, capture_output=True, text=True)
    assert (run.returncode, run.stderr) == (0, "")


def expressions(atoms, forms):
    def compound(inner):
        return st.builds(str.format, st.sampled_from(forms), inner, inner)

    return st.recursive(st.sampled_from(atoms), compound, max_leaves=6)


SHARED_FORMS = ["{} < {}", "{}=={}", "{} - {}", "({}) + ({})", "g({}, {})", "xs[{}] / {}", "({} >=\n {})"]
python_code = expressions(
    ["a", "b", "1", "True", "None", "'é<'", "s[1:]"],
    [*SHARED_FORMS, "{} and {}", "(not {} or {})", "({} if ok else {})", "min({}, k={})", "[{} for y in xs if ({})]"],
)
java_code = expressions(
    ["a", "b", "1", "true", "null", '"é<"'],
    [*SHARED_FORMS, "{} && {}", "!({}) || {}", "(ok ? {} : {})", "Math.min({}, {})", "{} /* < */ > {}"],
)


def check_one_line_changes(path, source, lines):
    for mutation in find_mutations(path, source, lines):
        after = mutation.apply_to(source)
        pairs = enumerate(zip(source.split("\n"), after.split("\n"), strict=True), 1)
        assert [number for number, (old, new) in pairs if old != new] == [mutation.line]
        assert mutation.line in lines
        assert (len(after) - len(source), after.count("\r")) == (mutation.growth, source.count("\r"))
        yield after


@settings(max_examples=60)
@given(python_code, python_code, st.sampled_from(["\n", "\r\n"]), st.sets(st.integers(3, 5), min_size=1))
def test_a_python_bug_changes_one_allowed_line_and_its_meaning(test, value, ending, lines):
    source = PYTHON.format(f"if {test}:\n            x += {value}").replace("\n", ending)
    for after in check_one_line_changes("a.py", source, lines):
        assert ast.dump(ast.parse(after)) != ast.dump(ast.parse(source))


@settings(max_examples=60)
@given(java_code, java_code, st.sets(st.integers(3, 5), min_size=1))
def test_a_java_bug_changes_one_allowed_line_and_still_parses(test, value, lines):
    for after in check_one_line_changes("A.java", JAVA.format(f"if ({test})\n      x += {value};"), lines):
        assert parse_mutable("A.java", after)


def test_buggy_twins_are_longer_as_often_as_shorter_whatever_is_on_offer():
    chooser, growths = MutationPicker(seed=0), Counter()
    for commit in range(60):
        offered = [Mutation("grows", "a.py", commit, "x", 4, "")]
        offered += [Mutation("shrinks", "a.py", commit, "y", -9, "")] * (commit % 3 == 0)
        for kept in chooser.rank(offered)[:1]:
            chooser.record(kept)
            growths[kept.growth] += 1
    assert growths[-9] >= 19
    assert abs(growths[4] - growths[-9]) <= MAX_LENGTH_BIAS
