"""The parts of `cases tasks` that run no tests."""

import ast
import random
from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reviewlab.builds import RunStatus, TestResult, TestRun
from reviewlab.builds import TestOutcome as Result
from reviewlab.core.case import Edit, RepositoryTask
from reviewlab.evals.tasks.making.baseline import Baseline, PassingTest, list_tests
from reviewlab.evals.tasks.making.bug_report import write_report
from reviewlab.evals.tasks.making.bugs import Bug
from reviewlab.evals.tasks.making.candidates import SHARES, Candidate
from reviewlab.evals.tasks.making.injection import SourceFile
from reviewlab.evals.tasks.making.reverting import undo
from reviewlab.evals.tasks.making.schedule import Outcome, Schedule
from reviewlab.evals.tasks.making.selection import TestChooser
from reviewlab.evals.tasks.snapshots import File


def apply(path, text, edits):
    return Bug(tuple(edits)).apply({path: File(text.encode())})[path].text


def empty(path, text):
    return [apply(path, text, bug.edits) for bug in SourceFile(path, text, lambda _: True, 0).list_emptied()]


@pytest.mark.parametrize(
    ("path", "head", "body", "left", "tail"),
    [
        ("a.py", 'def f(\n    a,\n):\n    """Doc."""\n', "    # Why.\n    b = a\n    return b\n", "", "\n\nx = 1\n"),
        ("a.py", "class A:\r\n\tasync def f(a):\r\n", "\t\t# Why.\r\n\t\tb = a\r\n\t\tyield b\r\n", "\t\tpass\r\n", ""),
        ("A.java", "class A {\n  List<B> f() {\n", "    g();\n    return b;\n", "    return null;\n", "  }\n}\n"),
        ("A.java", "class A {\n  boolean f() {\n", "    g();\n    return b;\n", "    return false;\n", "  }\n}\n"),
        ("a.go", "package a\n\nfunc f() []int {\n", "\tg()\n\treturn b\n", "\treturn nil\n", "}\n"),
        ("a.js", "function f() {\n", "  g();\n  return b;\n", "", "}\n"),
    ],
)
def test_an_emptied_function_keeps_its_signature_and_docstring(path, head, body, left, tail):
    assert empty(path, head + body + tail) == [head + left + tail]


def test_a_function_that_could_not_compile_is_not_emptied():
    assert not empty("A.java", "class A {\n  final int a;\n  A() {\n    g();\n    a = 1;\n  }\n}\n")
    assert not empty("a.go", "package a\n\nfunc f() (B, error) {\n\tg()\n\treturn h()\n}\n")


def test_mutations_are_of_lines_that_ran_and_leave_no_mark():
    text = "def f(a, b):\n    a.load()\n    if a < b:\n        a.save()\n    return a - b\n"
    text += "\n\ndef g(a):\n    return a + 1\n"
    file = SourceFile("a.py", text, lambda line: line < 8, 0)
    mutants = [apply("a.py", text, bug.edits) for turn in range(9) for bug in file.list_mutations(turn)]
    assert len(set(mutants)) == len(mutants) > 3
    assert text.replace("    a.load()\n", "") in mutants
    for mutant in mutants:
        ast.parse(mutant)
        assert "pass" not in mutant and "True" not in mutant and "a + 1" in mutant


def test_a_fix_is_undone_in_code_that_has_moved_on():
    before = "def f(a):\n    b = g(a, 'x')\n    log(b)\n    return b\n"
    after = "def f(a):\n    b = g(a or [], 'x')\n    log(b)\n    return b\n"
    current = 'class A:\n    def f(self, a):\n        b = g(a or [], "x")\n        return b\n'
    assert apply("a.py", current, undo("a.py", before, after, current)) == current.replace(" or []", "")
    assert undo("a.py", before, after, current.replace("[]", "()")) is None


_LINES = st.lists(st.sampled_from(["a()", "b()", "c = 1", "    d()", "e(2)"]), min_size=1, max_size=8)


@given(_LINES, _LINES)
def test_undoing_a_change_to_the_same_text_gives_the_old_text(old, new):
    before, after = ("".join(f"{line}\n" for line in lines) for lines in (old, new))
    edits = undo("a.py", before, after, after)
    assert (apply("a.py", after, edits) if edits else after) == before


def run_schedule(fates, wanted, in_flight, seed):
    """`fates` holds the outcomes by kind. Up to `in_flight` candidates are under way, and end in a random order."""
    streams = {kind: iter([Candidate(kind, (), 1)] * len(outcomes)) for kind, outcomes in fates.items()}
    schedule, pending, chance = Schedule(streams, wanted), [], random.Random(seed)
    work = schedule.list_work()
    while not schedule.is_done():
        while len(pending) < in_flight and (job := next(work, None)):
            pending.append(job[0])
        kind, index = pending.pop(chance.randrange(len(pending)))
        schedule.record((kind, index), fates[kind][index])
    return schedule.finish(lambda task, _: task), schedule.dropped


def kept(kind, name, **fields):
    return Outcome(replace(RepositoryTask(name, "r", "c", "pytest", "s", ("a", "b"), bug_kind=kind), **fields))


@given(st.dictionaries(st.sampled_from(list(SHARES)), st.lists(st.booleans(), max_size=12)), st.integers(1, 20))
def test_the_order_in_which_workers_finish_changes_nothing(coins, wanted):
    fates = {
        kind: [kept(kind, f"{kind}{at}") if coin else Outcome(reason="no") for at, coin in enumerate(row)]
        for kind, row in coins.items()
    }
    tasks, dropped = run_schedule(fates, wanted, 1, 0)
    assert len(tasks) == min(wanted, sum(map(sum, coins.values())))
    assert run_schedule(fates, wanted, 5, 1) == (tasks, dropped)


def test_kinds_get_their_shares_whatever_their_yield():
    fates = {kind: [kept(kind, f"{kind}{at}") for at in range(20)] for kind in SHARES}
    fates["mutations"][:0] = [Outcome(reason="no")] * 30
    assert Counter(task.bug_kind for task in run_schedule(fates, 20, 4, 0)[0]) == SHARES


def test_a_test_that_one_trial_finds_flaky_leaves_every_task():
    outcomes = [kept("mutation", "1", fail_to_pass=("a", "x")), kept("mutation", "2", pass_to_pass=("x", "y"))]
    outcomes += [Outcome(reason="no", flaky=("x",)), kept("mutation", "2"), kept("mutation", "3")]
    outcomes += [kept("mutation", "4")]
    tasks, dropped = run_schedule({"mutation": outcomes}, 3, 1, 0)
    assert [(task.id, task.pass_to_pass) for task in tasks] == [("2", ("y",)), ("3", ()), ("4", ())]
    assert dropped == {"no": 1, "a test that fails is flaky": 1, "it is the same as another": 1}


def test_few_tests_are_chosen_from_many_and_the_rest_are_unaffected():
    many = [PassingTest(f"t.py::test_many[{n}]", "t.py", 0) for n in range(5000)]
    tests = (*(PassingTest(f"t.py::test_{name}", "t.py", 0) for name in ("rare", "near", "unrelated")), *many)
    baseline = Baseline(tests, ((), (0, *range(3, 5003)), (1,)), {"a.py": {1: 0, 5: 1, 9: 2}}, 1)
    chooser, bug = TestChooser({}, baseline, 0), Bug((Edit("a.py", 5, 5, "x"),))
    suspects = chooser.choose_suspects(bug)
    assert len(suspects) < 50
    assert tests[0] in suspects
    assert chooser.list_unaffected(bug) == list(tests[1:3])
    assert not chooser.list_unaffected(Bug((*bug.edits, Edit("a.py", 1, 1, "on import"))))


def test_the_slowest_files_are_left_out_of_a_slow_suite():
    seconds = {"a.py::t": 25, "b.py::t": 9, "b.py::u": 9, "c.py::t": 1}
    results = {id_: TestResult(id_, id_[:4], Result.PASSED, seconds=time) for id_, time in seconds.items()}
    tests = list_tests(TestRun(RunStatus.COMPLETED, results, "", None, "", 50))
    assert [test.id for test in tests if test.is_slow] == ["a.py::t"]


def test_without_coverage_by_test_the_classes_that_name_the_code_are_chosen():
    texts = {
        "CartTest.java": "new Cart()",
        "ShopTest.java": "Cart Cart Cart Cart total total total",
        "TaxTest.java": "",
    }
    tests = tuple(PassingTest(f"{path}#works", path, 0) for path in texts)
    files = {path: File(text.encode()) for path, text in texts.items()}
    chooser = TestChooser(files, Baseline(tests, ((),), {"src/Cart.java": {5: 0}}, 1), 0)
    assert set(chooser.choose_suspects(Bug((Edit("src/Cart.java", 5, 5),), ("total",)))) == set(tests[:2])


PYTHON_TESTS = '''def test_direct():
    assert _round(1) == 1


@pytest.mark.parametrize("price", [1, 2])
def test_cart(price, unused):
    """Its docstring."""
    cart = Cart()
    with pytest.raises(
        ValueError
    ):
        cart.add(price)
    assert cart.later() == 99
'''


def report(path, text, bug, *results):
    failures = [result if isinstance(result, tuple) else (result, result) for result in results]
    return write_report(bug, failures, ["t.py::test_secret"], {path: text}.get)


def test_a_report_has_the_steps_up_to_the_failure_and_avoids_the_faulty_function():
    bug = Bug((Edit("shop/cart.py", 3, 3),), ("_round",))
    direct = TestResult("t.py::test_direct", "t.py", Result.FAILED, "assert 2 == 1", "t.py:2: AssertionError")
    trace = "price = 1, unused = 2\n\n    def test_cart\n\nt.py:12: \n>   return x / 0\nshop/cart.py:3: TypeError"
    error = "TypeError: Cart._round() takes a shop.cart.Line\nin shop/cart.py\nat %s"
    first, second = (TestResult("t.py::test_cart[1]", "t.py", Result.FAILED, error % time, trace) for time in (1, 2))
    assert report("t.py", PYTHON_TESTS, bug, direct, (first, second)) == (
        "Unexpected TypeError\n\nTo reproduce:\n\n    price = 1\n    cart = Cart()\n    with pytest.raises(\n"
        "        ValueError\n    ):\n        cart.add(price)\n\nExpected: it runs with no TypeError.\n\n"
        "Actual: it stops with:\n\n    TypeError: ...() takes a Line\n"
    )
    assert "_round" not in report("t.py", PYTHON_TESTS, bug, direct)


@pytest.mark.parametrize(("failing", "first"), [(4, 0), (30, 13)])
def test_a_report_ends_at_the_failing_statement_of_a_block(failing, first):
    checks = [f"        assert due({number})\n" for number in range(40)]
    text = "def test_due():\n    with frozen():\n" + "".join(checks)
    result = TestResult("t.py::test_due", "t.py", Result.FAILED, "assert False", f"t.py:{failing}: AssertionError")
    steps = "    with frozen():\n" + "        ...\n" * bool(first) + "".join(checks[first : failing - 2])
    assert f"To reproduce:\n\n{steps}\nExpected" in report("t.py", text, Bug((Edit("a.py", 3, 3),)), result)


@pytest.mark.parametrize("runs_in", ["CartTest", "ItsSubclassTest"])
def test_a_report_has_nothing_of_a_java_trace_but_the_error(runs_in):
    path, bug = "src/test/java/CartTest.java", Bug((Edit("src/main/java/Cart.java", 3, 3),), ("sum",))
    text = "class CartTest {\n  @Test\n  void adds() {\n    assertEquals(3, shop.total());\n    later();\n  }\n}\n"
    trace = 'java.lang.NullPointerException: Cannot read "this.items"\n\tat Cart.sum(Cart.java:3)\n'
    trace += "\tat CartTest.adds(CartTest.java:4)"
    result = TestResult(f"{runs_in}#adds", path.replace("CartTest", runs_in), Result.ERROR, "Cannot", trace)
    written = report(path, text, bug, result)
    assert "    assertEquals(3, shop.total());\n\nExpected: it runs with no NullPointerException." in written
    assert written.endswith("with:\n\n    java.lang.NullPointerException\n")
