"""One edit against one label's fix."""

from random import Random

import pytest

from reviewlab.core.case import Case, Edit, FileTexts, Label
from reviewlab.grading.fixes import apply_edits, check_fix, find_fix

FRAMES = {
    "py": "def f(a, b):\n    start()\n    {}\n    return a\n",
    "java": "class A {{\n  int f(int a, int b) {{\n    {}\n    return a;\n  }}\n}}\n",
    "cs": "class A {{\n  int F(int a, int b) {{\n    {}\n    return a;\n  }}\n}}\n",
    "js": "function f(a, b) {{\n  start();\n  {}\n  return a;\n}}\n",
    "ts": "function f(a: number, b: number) {{\n  start();\n  {}\n  return a;\n}}\n",
    "go": "package p\nfunc f(a, b int) int {{\n\t{}\n\treturn a\n}}\n",
    "php": "<?php\nfunction f($a, $b) {{\n    {}\n    return $a;\n}}\n",
    "rb": "def f(a, b)\n  start\n  {}\n  a\nend\n",
}


def make_case(path, faulty, right, lines=None):
    files = {path: FileTexts(None, faulty)}
    fix = find_fix(files, {path: FileTexts(None, right)})
    label = Label(path, "new", *(lines or (fix[0].start_line,) * 2), fix=fix)
    return Case("case", files, labels=(label,))


def check(case, start, end, text):
    return check_fix(case, case.labels[0], Edit(case.labels[0].path, start, end, text))


def check_line(suffix, right, offered):
    frame = FRAMES[suffix]
    return check(make_case(f"a.{suffix}", frame.format("faulty();"), frame.format(right)), 3, 3, offered)


@pytest.mark.parametrize(
    ("suffix", "right", "offered"),
    [
        ("py", "x = g(a, 'k')", 'x=g( a,\n  "k", )  # fixed'),
        ("py", "x = a + b * 2", "x = (a + (b * 2))"),
        ("py", "x = a < len(b)", "x = len(b) > a"),
        ("py", "x = a is not None and b not in c", "x = not (a is None or b in c)"),
        ("py", "x = a != b", "x = not b == a"),
        ("py", "x = a and b and c", "x = a and (b and c)"),
        ("py", "x = a if c else b", "x = b if not c else a"),
        ("py", "x, y = a, b", "(x, y) = (a, b)"),
        ("py", "x = f'{a!r} it\\'s'", 'x = f"{a!r} it\'s"'),
        ("py", "x = a + b", "x = a + \\\n  b"),
        ("py", "g('a b')", "g('a '\n  \"b\")"),
        ("py", "g(x for x in a)", "g((x for x in a))"),
        ("py", "if a: g()", "if a:\n    g()"),
        ("py", "x = 1", "```python\nx = 1\n```"),
        ("py", "from m import a, b", "from m import (a, b,)"),
        ("java", "if (a <= b) g();", "if (b >= a) {\n  g(); /* ok */\n}"),
        ("java", "int[] x = {a, b};", "int[] x = { a, b, };"),
        ("java", "x = a != b ? 1 : 2;", "x = (a == b) ? 2 : 1;"),
        ("cs", "if (a != b) G();", "if (!(a == b)) { G(); } // ok"),
        ("js", "g('k', [a, b]);", 'g("k", [a, b,],)'),
        ("ts", "const x = a !== b;", "const x = !(b === a)"),
        ("go", "if a < b { g(a) }", "if (b > a) {\n\tg(a,\n)\n}"),
        ("php", "g('k', $a != $b);", 'g("k", !($a == $b),); # ok'),
        ("rb", "x = a <= b", "x=a<=b"),
    ],
)
def test_the_same_code_written_otherwise_is_right(suffix, right, offered):
    assert check_line(suffix, right, offered) == "right"


@pytest.mark.parametrize(
    ("suffix", "right", "offered"),
    [
        ("py", "x = a >= b", "x = not a < b"),
        ("py", "x = a < b", "x = b < a"),
        ("py", "x = a in b", "x = b in a"),
        ("py", "x = a and b", "x = b and a"),
        ("py", "x = a", "x = not not a"),
        ("py", "x = (a + b) * 2", "x = a + b * 2"),
        ("py", "x = a < b < c", "x = (a < b) < c"),
        ("py", "x = (a,)", "x = (a)"),
        ("py", "x = a[b,]", "x = a[b]"),
        ("py", "x = g() < h()", "x = h() > g()"),
        ("py", "x = 'a b'", "x = 'a  b'"),
        ("py", "x = 'a # b'", "x = 'a # c'"),
        ("py", "x = '\\n'", "x = r'\\n'"),
        ("py", "x = 'a'", "x = b'a'"),
        ("py", "x = f'{a}'", "x = '{a}'"),
        ("py", "x = f'{a:.2f}'", "x = f'{a:.3f}'"),
        ("py", "x = f'{a:d}'", "x = f'{a: d}'"),
        ("py", "x: int = 1", "x: str = 1"),
        ("py", "x = 1", "x = 1\nx = 2"),
        ("py", "x = 1", "x = 2  # x = 1"),
        ("py", "x = 1", "x = (1"),
        ("py", "if a: g(); h()", "if a: g()\nh()"),
        ("java", 'g("k");', "g('k');"),
        ("java", "g(a);", "g(a)"),
        ("java", "x = a++ < a;", "x = a > a++;"),
        ("cs", 'G($"{a} b");', 'G($"{a}  b");'),
        ("js", "x = a === b;", "x = a == b;"),
        ("js", "x = [a,,];", "x = [a,];"),
        ("js", "x = `a ${b}`;", "x = `a  ${b}`;"),
        ("js", "x = (a?.b).c;", "x = a?.b.c;"),
        ("go", "x := a", "x = a"),
        ("php", "g('\\n');", 'g("\\n");'),
        ("php", "g('$a');", 'g("$a");'),
        ("rb", "x = a <= b", "x = a < b"),
        ("rb", "x = a <= b", "faulty() # x = a <= b"),
    ],
)
def test_other_code_is_wrong(suffix, right, offered):
    assert check_line(suffix, right, offered) == "wrong"


def test_without_a_parser_quotes_and_comments_leave_it_unknown():
    assert check_line("rb", "g('k')", 'g "k" # ok') == "unknown"


@pytest.mark.parametrize("suffix", FRAMES)
@pytest.mark.parametrize(
    "code", ["(" * 900 + "a" + ")" * 900, "!" * 1900 + "a", "/* " * 6000, '"\\' * 900, "\ud800\0"], ids=range(5)
)
def test_hostile_code_is_merely_wrong(suffix, code):
    assert check_line(suffix, "x = a == b;", f"x = {code};") == "wrong"


LOOP = "def f(items):\n    for item in items:\n        if item < 0:\n            skip(item)\n    return 1\n"


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("start", "end", "text"),
    [
        (3, 3, "        if item <= 0:\n"),
        (3, 4, "if item <= 0:\n    skip(item)"),
        (3, 4, "if item <= 0:\r\n            skip(item)"),
        (3, 4, "if item <= 0:\n\tskip(item)"),
        (4, 3, None),
        (3, 5, "    if item <= 0:\n        skip(item)\nreturn 1"),
        (1, 5, LOOP.replace("<", "<=").replace("    ", "  ")),
    ],
)
def test_range_and_indentation_are_free(ending, start, end, text):
    case = make_case("a.py", "\ufeff" + LOOP.replace("\n", ending).rstrip(), "\ufeff" + LOOP.replace("<", "<="))
    assert check(case, start, end, text) == ("right" if text else "wrong")


def test_a_fix_of_indentation_is_not_given_away():
    case = make_case("a.py", LOOP.replace("    return", "        return"), LOOP)
    assert [check(case, 5, 5, margin + "return 1") for margin in ("    ", "", " " * 8)] == ["right", "wrong", "wrong"]


def test_the_faulty_line_is_wrong_even_if_it_is_equivalent_to_the_fix():
    case = make_case("a.py", "x = a > b\n", "x = b < a\n")
    assert [check(case, 1, 1, text) for text in ("x = a > b", "x = (a > b)", "x = b < a")] == [
        "wrong",
        "wrong",
        "right",
    ]


def test_an_insertion_is_written_with_either_neighbour_and_a_deletion_with_none():
    short, long = "lock()\nwrite()\n", "lock()\ncheck()\nwrite()\n"
    inserting, deleting = make_case("a.py", short, long), make_case("a.py", long, short)
    assert check(inserting, 1, 1, "lock()\ncheck()") == check(inserting, 2, 2, "check()\nwrite()") == "right"
    assert check(inserting, 2, 2, "write()\ncheck()") == check(inserting, 3, 3, "check()") == "wrong"
    assert check(deleting, 2, 2, None) == check(deleting, 2, 3, "write()") == "right"


def test_of_several_edits_those_at_the_fault_suffice_unless_they_move_a_line():
    faulty = "import a\n" + "\n" * 6 + "x = a.f(y)\n"
    case = make_case("a.py", faulty, faulty.replace("import a", "import a, b").replace("(y)", "(b.g(y))"), (8, 8))
    assert (check(case, 8, 8, "x = a.f(b.g(y))"), check(case, 1, 1, "import a, b")) == ("right", "unknown")
    moved = make_case("a.py", "a()\nb()\nc()\nd()\n", "c()\na()\nb()\nd()\n", (3, 3))
    assert (check(moved, 3, 3, None), check(moved, 1, 3, "c()\na()\nb()")) == ("unknown", "right")


def test_a_found_fix_turns_one_twin_into_the_other():
    random = Random(0)
    for _ in range(300):
        one, other = ("".join(random.choices(["a\n", "b\n", "\n", "  c\n"], k=random.randrange(8))) for _ in "12")
        fix = find_fix({"f": FileTexts(None, one)}, {"f": FileTexts(None, other)})
        assert apply_edits(one, fix) == other
