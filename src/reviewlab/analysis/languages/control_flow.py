"""What control-flow analysis needs to know about each language, including what the neutral tree leaves out."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.language import Language
from reviewlab.analysis.syntax.lowering import Source, part, text
from reviewlab.core.patterns import NOTHING, Pattern


class ControlFlow(NamedTuple):
    """A language's control flow. Patterns match the whole dotted name of a callee; other strings are grammar types."""

    raising_calls: Pattern = NOTHING  # always raise
    halting_calls: Pattern = NOTHING  # end the process, with no unwinding
    suppressors: Pattern = NOTHING  # context managers that swallow exceptions
    recovering_call: str = ""  # stops a panic, if a deferred function calls it
    catch_all: tuple[str, ...] = ()
    null_tests: Pattern = NOTHING  # true exactly if the first argument is null
    presence_tests: Pattern = NOTHING  # true only if the first argument is not null
    absence_tests: Pattern = NOTHING  # true if the first argument is null or empty
    null_assertions: Pattern = NOTHING  # return only if their arguments are not null
    starts_null: Pattern = NOTHING  # the `Assign.type` of a declaration that is null if it gives no value
    null_receivers: bool = False  # a method may be called on null
    null_members: Pattern = NOTHING  # the members that null itself has
    tolerates_null: Callable[[n.Node], bool] = lambda _: False  # whether a member access or subscript does
    is_quiet: Callable[[n.Node], bool] = lambda _: False  # whether it only asks for a value, which may be missing
    capturing_patterns: bool = False  # a bare name in a case is bound, not compared
    binders: Mapping[str, slice] = {}  # constructs that bind names, and which of their parts they bind
    outer_declarations: tuple[str, ...] = ()  # statements that make a name refer to an outer scope
    address_operator: str = ""


def control_flow_of(language: Language) -> ControlFlow:
    return language.load("control_flow") or ControlFlow()


# The grammars agree on the names below, where they have the construct at all.


def tests_after_body(loop: n.Loop) -> bool:
    return loop.grammar_type == "do_statement"


def waits_for_a_case(switch: n.Switch) -> bool:
    return switch.grammar_type == "select_statement"


def is_case_guard(value: n.Node) -> bool:
    return isinstance(value, n.Other) and value.kind in ("if_clause", "guard")


def is_default(case: n.SwitchCase) -> bool:
    """Whether it takes what no other case does, as Java's `case 1: default:` and `case null, default` also do."""
    labels = (child for child in case.source.children if child.type == "switch_label")
    return not case.values or any(text(label).endswith("default") for label in labels)


def falls_through(case: n.SwitchCase) -> bool:
    return case.falls_through or any(last.grammar_type == "fallthrough_statement" for last in case.body.statements[-1:])


def is_optional_link(node: n.Node) -> bool:
    """Whether this is `a?.b`, `a?.[b]` or `a?.(b)`."""
    if isinstance(node, n.Attribute) and node.optional:
        return True
    second = node.source.child(1) if node.source.child_count > 1 else None
    return second is not None and second.type in ("optional_chain", "?.")


def classify_statement(node: n.Other) -> str:
    """`goto`, `label` or `yield` (from a switch expression) for those statements, which have no class of their own."""
    return {"goto_statement": "goto", "labeled_statement": "label", "yield_statement": "yield"}.get(node.kind, "")


def find_labelled(jump: n.Jump) -> Source | None:
    """The labelled statement that a `break` or `continue` names."""
    label = text(part(jump.source))
    source = jump.source.parent if label else None
    while source and not (source.type == "labeled_statement" and text(part(source)) == label):
        source = source.parent
    return source


def find_captures(pattern: n.Node) -> list[n.Name]:
    """The names that a case's pattern binds: not `Color.RED`, the class in `Point(x)`, or the `y` of `y=0`."""
    captures = []
    for name in pattern.find(n.Name):
        holder = name.parent
        if holder and holder.grammar_type == "dotted_name":
            if len(holder.children) == 1 and not (holder.parent and holder.parent.grammar_type == "class_pattern"):
                captures.append(name)
        elif holder and holder.grammar_type != "keyword_pattern":
            captures.append(name)
    return captures
