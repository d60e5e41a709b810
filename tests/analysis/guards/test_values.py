"""Conditions as formulas, checked against Python's own evaluation of them."""

from itertools import product

from hypothesis import given, settings
from hypothesis import strategies as st

from reviewlab.analysis.cfg.flow import Flow
from reviewlab.analysis.guards.formulas import differ, evaluate, list_cases
from reviewlab.analysis.guards.values import Values, name_term
from reviewlab.analysis.languages.registry import language_of
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.document import Document

FORMS = ["{0}", "{0} {1} {2}", "{2} {1} {0}", "{0} in (0, {2})", "{0} not in ({2}, 1)", "bool({0})"]
TESTS = st.builds(
    str.format,
    st.sampled_from(FORMS),
    st.sampled_from("ab"),
    st.sampled_from(["<", "<=", ">", ">=", "==", "!="]),
    st.integers(-2, 2),
)
CONDITIONS = st.recursive(
    TESTS,
    lambda inner: st.builds(str.format, st.sampled_from(["not ({})", "({} and {})", "({} or {})"]), inner, inner),
    max_leaves=4,
)
INPUTS = [{"a": a, "b": b} for a, b in product(range(-3, 4), repeat=2)]


def analyse(body):
    language = language_of("a.py")
    function = Document(language, "def f(a, b):\n " + body.replace("\n", "\n ")).outline[0].node
    return Values(Flow(function, language), {}), function.body.statements


def to_case(inputs):
    return {name_term(name): value for name, value in inputs.items()}


@settings(max_examples=60, derandomize=True, deadline=None)
@given(CONDITIONS)
def test_a_formula_has_the_value_of_its_condition(condition):
    values, (node,) = analyse(condition)
    for inputs in INPUTS:
        assert evaluate(values.read(node), to_case(inputs)) is bool(eval(condition, {}, inputs))


@settings(max_examples=100, derandomize=True, deadline=None)
@given(CONDITIONS, CONDITIONS)
def test_two_conditions_that_differ_on_any_input_differ_on_a_sample(one, other):
    values, nodes = analyse(f"{one}\n{other}")
    if any(bool(eval(one, {}, inputs)) != bool(eval(other, {}, inputs)) for inputs in INPUTS):
        assert list_cases(differ(*map(values.read, nodes)))
    assert not list_cases(differ(values.read(nodes[0]), values.read(nodes[0])))


@settings(max_examples=40, derandomize=True, deadline=None)
@given(CONDITIONS, CONDITIONS)
def test_an_input_reaches_what_it_would_run(one, other):
    values, statements = analyse(f"if {one}:\n return\nok = {other}\nif ok:\n use()")
    use = next(statements[-1].then.find(n.Call))
    for inputs in INPUTS:
        assert values.can_reach(to_case(inputs), use) is bool(eval(f"not ({one}) and ({other})", {}, inputs))


def test_an_alias_has_its_value_s_term_until_it_is_assigned_again():
    values, (_, alias, member, _, later) = analyse("c = a.x\nc\na.x\nc = b\nc")
    assert values.term(alias) == values.term(member) != values.term(later)
