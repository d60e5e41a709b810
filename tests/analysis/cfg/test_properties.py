"""The graph against independent oracles: the definition of dominance, and Python itself."""

import contextlib
import itertools
import random

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from reviewlab.analysis.cfg.dominators import Dominators
from reviewlab.analysis.cfg.flow import Flow
from reviewlab.analysis.cfg.graph import Step, find_reachable
from reviewlab.analysis.languages.python.syntax import PYTHON
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.document import Document

SIZE = 10
vertices = st.integers(0, SIZE - 1)


@seed(1)
@settings(max_examples=150, deadline=None, database=None)
@given(st.lists(st.tuples(vertices, vertices), min_size=8, max_size=30))
def test_a_dominator_is_a_step_that_no_path_avoids(edges):
    steps = [Step("join", None) for _ in range(SIZE)]
    for source, target in edges:
        steps[source].successors.append(steps[target])
    dominators, reachable = Dominators(steps[0]), find_reachable(steps[:1])
    for first in steps:
        avoiding = find_reachable(steps[:1], {first}.__contains__) - {first}
        assert {step for step in steps if dominators.dominates(first, step)} == reachable - avoiding


class Generator:
    """Writes a function in which every call has a number, and `x` is set, tested and reported."""

    def __init__(self, chance):
        self.chance = chance
        self.numbers = itertools.count()

    def call(self):
        return f"probe({next(self.numbers)}, x)"

    def condition(self, depth=2):
        forms = ["{c}", "{c}", "x is None", "x", "not {e}", "({e} and {f})", "({e} or {f})", "({e} if {c} else {f})"]
        form = self.chance.choice(forms if depth else forms[:4])
        inner = {name: self.condition(depth - 1) for name in "ef" if f"{{{name}}}" in form}
        return form.format(c=self.call(), **inner)

    def block(self, depth, in_loop):
        lines = [line for _ in range(self.chance.randint(1, 3)) for line in self.statement(depth, in_loop)]
        return [f"  {line}" for line in [self.call(), *lines]]

    def statement(self, depth, in_loop):
        if not depth or self.chance.random() < 0.4:
            jumps = ["return", "raise KeyError", *(["break", "continue"] * 2 if in_loop else [])]
            simple = ["x = None", "x = 1", f"x = {self.call()}", f"assert {self.condition()}", self.condition()]
            return [self.chance.choice([*simple, f"if {self.call()}: {self.chance.choice(jumps)}", *jumps[-2:]])]
        headers = self.chance.choice([
            [f"if {self.condition()}:"],
            [f"if {self.condition()}:", f"elif {self.condition()}:", "else:"],
            [f"while {self.call()} and {self.condition()}:", "else:"],
            ["for _ in (1, 2):", "else:"],
            ["try:", "except KeyError:", "else:"],
            ["try:", "finally:"],
            ["try:", "except KeyError:", "except ValueError:", "finally:"],
            ["with suppress(KeyError):"],
            ["with manager:"],
        ])  # fmt: skip
        return [
            line
            for header in headers
            for line in (header, *self.block(depth - 1, in_loop or header.startswith(("while", "for"))))
        ]


def run(code, chance):
    """The calls of one run, with `x` at each, and whether it returned."""
    trace = []

    def probe(number, x):
        trace.append((number, x))
        if chance.random() < 0.1:
            raise chance.choice([KeyError, ValueError])
        return chance.choice([None, 1])

    names = {"probe": probe, "suppress": contextlib.suppress, "manager": contextlib.nullcontext()}
    exec(code, names)
    try:
        names["f"](chance.choice([None, 1]))
    except (KeyError, ValueError, AssertionError):
        return trace, False
    return trace, True


@pytest.mark.filterwarnings("ignore:The recursion limit")  # parsing raises it
@seed(2)
@settings(max_examples=60, deadline=None, database=None)
@given(st.integers(0, 2**32))
def test_every_run_is_a_path_and_agrees_with_the_analyses(number):
    chance = random.Random(number)
    code = "\n".join(["def f(x):", *Generator(chance).block(3, False)])
    function = Document(PYTHON, code).outline[0].node
    flow = Flow(function, PYTHON)
    calls = {call.args[0].value: call for call in function.find(n.Call) if call.name == "probe"}
    probes = {step for call in calls.values() for step in flow.steps_of(call)}

    def advance(steps):
        return find_reachable([target for step in steps for target in step.targets], probes.__contains__)

    for _ in range(8):
        trace, has_returned = run(code, chance)
        steps = {flow.graph.entry}
        for called, x in trace:
            steps = advance(steps) & set(flow.steps_of(calls[called]))
            assert steps, code
            assert flow.nullness_of(calls[called].args[1]) != ("not-null" if x is None else "null"), code
            for test in flow.tests_at(calls[called]):
                if test.node.text in ("x", "x is None"):
                    assert bool(eval(test.node.text, {"x": x})) == test.outcome, code
        assert (flow.graph.exit if has_returned else flow.graph.unwind) in advance(steps), code
