"""What control-flow analysis needs to know about each language, including what the neutral tree leaves out."""

from collections.abc import Mapping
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
    null_assertions: Pattern = NOTHING  # return only if their arguments are not null
    starts_null: Pattern = NOTHING  # the `Assign.type` of a declaration that is null if it gives no value
    null_receivers: bool = False  # a method may be called on null
    null_members: Pattern = NOTHING  # the members that null itself has
    capturing_patterns: bool = False  # a bare name in a case is bound, not compared
    binders: Mapping[str, slice] = {}  # constructs that bind names, and which of their parts they bind
    outer_declarations: tuple[str, ...] = ()  # statements that make a name refer to an outer scope
    address_operator: str = ""


_BY_FAMILY = {
    "python": ControlFlow(
        raising_calls=Pattern(
            r"(sys\.)?exit|quit|(flask\.)?abort|(typing\.)?assert_never|pytest\.(fail|skip|exit)|\w*parser\.(error|exit)"
            r"|ctx\.(exit|abort|fail)"
        ),
        halting_calls=Pattern(r"os\.(_exit|abort|exec[lv]p?e?)"),
        suppressors=Pattern(r"(contextlib\.)?suppress|pytest\.raises|self\.assertRaises\w*"),
        catch_all=("BaseException",),
        presence_tests=Pattern(r"isinstance|hasattr|callable|bool"),
        null_assertions=Pattern(r"self\.assert(IsNotNone|IsInstance|True)"),
        null_members=Pattern(r"__\w+__"),
        capturing_patterns=True,
        binders={
            "import_statement": slice(None),
            "import_from_statement": slice(1, None),
            "aliased_import": slice(1, None),
            "delete_statement": slice(None),
        },
        outer_declarations=("global_statement", "nonlocal_statement"),
    ),
    "java": ControlFlow(
        raising_calls=Pattern(r"(Assert(ions)?\.)fail"),
        halting_calls=Pattern(r"System\.exit"),
        catch_all=("Throwable",),
        null_tests=Pattern(r"(Objects\.)?isNull"),
        presence_tests=Pattern(r"(Objects\.)?nonNull|(\w+Utils\.)?(isNot(Blank|Empty)|hasText|hasLength)"),
        null_assertions=Pattern(r"(\w+\.)*(requireNonNull|checkNotNull|verifyNotNull|notNull|assertNotNull)"),
    ),
    "javascript": ControlFlow(
        raising_calls=Pattern(r"assert\.fail|assertNever|ctx\.throw"),
        halting_calls=Pattern(r"(process|Deno)\.exit|process\.abort"),
        presence_tests=Pattern(r"Array\.isArray|Boolean"),
        null_assertions=Pattern(r"assert(\.ok)?|invariant"),
        starts_null=Pattern(r"let"),
        binders={
            "pair_pattern": slice(1, None),
            "assignment_pattern": slice(1),
            "object_assignment_pattern": slice(1),
        },
    ),
    "go": ControlFlow(
        raising_calls=Pattern(
            r"(log|logger|logrus)\.Panic(f|ln)?|runtime\.Goexit|[tb]\.(Fatalf?|FailNow|Skip(f|Now)?)"
        ),
        halting_calls=Pattern(r"os\.Exit|(\w+\.)*(k?log|glog|[lL]ogger|logrus)\.Fatal(f|ln|w)?"),
        recovering_call="recover",
        null_assertions=Pattern(r"require\.NotNil"),
        starts_null=Pattern(r"(?s)(\*|map\[|func\().*|error"),
        null_receivers=True,
        binders={"receive_statement": slice(-1)},
        address_operator="&",
    ),
}


def control_flow_of(language: Language) -> ControlFlow:
    return _BY_FAMILY.get(language.family) or ControlFlow()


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
