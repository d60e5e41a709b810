import random

import pytest

from reviewlab.evals.mining.behaviour import FEATURE, NO_BEHAVIOUR, REFACTORING, compare_behaviour
from reviewlab.evals.mining.edits import FileEdit
from reviewlab.evals.mining.labels import label_reversal
from reviewlab.grading.fixes import apply_edits

PYTHON = """import os


def load(path: str, limit=3) -> list:
    log.info("loading %s", path)
    if not path:
        raise ValueError("the path is empty")
    rows = read(path, "utf-8")
    for row in rows:
        check(row)
    save(rows)
    return rows[:limit]


KINDS = ["a", "b"]
add_route("a", 1)
"""
SOURCES = {
    "A.java": 'class A {\n  int f(int n) {\n    LOG.debug("a");\n    int m = n + 1;\n    return m;\n  }\n}\n',
    "a.js": 'function f(n) {\n  console.log("a");\n  const m = n + 1;\n  return m;\n}\n',
    "a.ts": 'function f(n: number) {\n  console.log("a");\n  const m = n + 1;\n  return m;\n}\n',
    "a.go": 'package a\n\nfunc f(n int) int {\n\tlog.Print("a")\n\tm := n + 1\n\treturn m\n}\n',
    "A.cs": 'class A {\n  int F(int n) {\n    _logger.Debug("a");\n    var m = n + 1;\n    return m;\n  }\n}\n',
    "a.php": '<?php\nfunction f($n) {\n    error_log("a");\n    $m = $n + 1;\n    return $m;\n}\n',
}


def judge(path, before, after):
    assert before != after
    return compare_behaviour([FileEdit.between(path, path, before, after)])


@pytest.mark.parametrize(
    ("old", "new", "doubt"),
    [
        ("[:limit]", "[: limit + 1]", ""),
        ("limit=3", "limit=4", ""),
        ('"utf-8"', '"utf-8-sig"', ""),
        ('"utf-8"', '"utf-8", None', ""),
        ("ValueError", "OSError", ""),
        ("    save(rows)", "        save(rows)", ""),
        ("check(row)", "verify(row)", ""),
        ("path: str", "path: os.PathLike", NO_BEHAVIOUR),
        ("-> list", "-> list[str]", NO_BEHAVIOUR),
        ("return rows[:limit]", "return cast(list, rows[:limit])", NO_BEHAVIOUR),
        ('"the path is empty"', 'f"no path was given: {path!r}"', NO_BEHAVIOUR),
        ('log.info("loading %s", path)', "log.debug(path)", NO_BEHAVIOUR),
        ("import os", "import os.path", NO_BEHAVIOUR),
        ("rows", "lines", REFACTORING),
        ("    return rows[:limit]", "    first = rows[:limit]\n    return first", REFACTORING),
        ("limit=3", "limit=3, strict=False", FEATURE),
        ("KINDS =", "def other():\n    return 1\n\n\nKINDS =", FEATURE),
        ('"b"]', '"b", "c"]', FEATURE),
        ('add_route("a", 1)', 'add_route("a", 1)\nadd_route("b", 2)', FEATURE),
        ("[:limit]", "[:limit", "it cannot be parsed"),
    ],
)
def test_only_a_change_of_behaviour_is_a_fix(old, new, doubt):
    assert judge("a.py", PYTHON, PYTHON.replace(old, new)).doubt == doubt


@pytest.mark.parametrize(("path", "code"), SOURCES.items())
def test_every_parsed_language_is_compared(path, code):
    assert judge(path, code, code.replace("+ 1", "- 1")).doubt == ""
    assert judge(path, code, code.replace('"a"', '"b"')).doubt == NO_BEHAVIOUR
    renamed = code.replace("m = ", "k = ").replace("m := ", "k := ").replace("m;", "k;").replace("m\n", "k\n")
    assert judge(path, code, renamed).doubt == REFACTORING


def test_typescript_types_are_erased_but_strict_equality_is_not():
    code = "function f(n: number) {\n  return g(n) == 1;\n}\n"
    assert judge("a.ts", code, code.replace("g(n)", "g<string>(n as any)!")).doubt == NO_BEHAVIOUR
    assert judge("a.ts", code, code.replace("==", "===")).doubt == ""


def test_a_language_with_no_parser_is_compared_by_tokens():
    code = 'fn f(n: i32) -> i32 {\n    g("it went wrong");\n    n + 1\n}\n'
    assert judge("a.rs", code, code.replace("+", "-")).doubt == ""
    assert judge("a.rs", code, code.replace("went wrong", "did not work")).doubt == NO_BEHAVIOUR


def test_the_labels_of_a_reversed_fix_restore_it():
    dice = random.Random(0)
    for _ in range(50):
        before = [f"x{n} = step({n})\n" for n in range(12)]
        after = list(before)
        for _ in range(3):
            at = dice.randrange(len(after))
            after[at : at + dice.randrange(3)] = [f"y = other({dice.random()})\n"] * dice.randrange(1, 3)
        labels = label_reversal(judge("a.py", "".join(before), "".join(after)).files)
        assert apply_edits("".join(before), [edit for label in labels for edit in label.fix]) == "".join(after)
