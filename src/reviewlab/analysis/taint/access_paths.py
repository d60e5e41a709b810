"""Reads and writes variables, fields and elements."""

import re

from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.document import Definition
from reviewlab.analysis.taint import containers
from reviewlab.analysis.taint.frame import Frame
from reviewlab.analysis.taint.values import HOLE, UNKNOWN, Value, join_all

_MAX_ASSIGNMENTS = 4
_HARMLESS_TYPE = re.compile(
    r"(?:^|[.<\[])(int|long|short|float|double|bool|boolean|Integer|Long|Short|Float|Double|Boolean|BigDecimal"
    r"|BigInteger|Decimal|UUID\d?|date|datetime|LocalDate|LocalDateTime|Instant|Literal)\b(?!, ?(str|String|Object))"
)


def look_up(frame: Frame, name: str) -> Value:
    if name in frame.variables:
        return frame.variables[name]
    scope = frame.run.scope
    if _is_field(frame, name):
        return read_field(frame, frame.variables.get("self", UNKNOWN), name) or UNKNOWN
    if name in scope.imported:
        return Value(names=(scope.imported[name],))
    if definitions := scope.variables(name, ""):
        return _read_initial(frame, definitions)
    is_builtin = name in frame.semantics.builtins and not scope.find_function(name, "", 0)
    return Value(names=(f"builtins.{name}" if is_builtin else name,))


def read_field(frame: Frame, owner: Value, name: str) -> Value | None:
    """What was stored in a field on the way here, or else what its class in this file starts it with."""
    if (name,) in owner.entries:
        return owner.entries[name,]
    scope = frame.run.scope
    if (class_name := scope.class_named(owner.names)) and (definitions := scope.variables(name, class_name)):
        return _read_initial(frame, definitions).add_taints(owner.taints)
    return None


def is_repeatable(node: n.Node) -> bool:
    """Whether evaluating it once more is cheap and has no effect."""
    return not any(
        isinstance(part, n.Assign | n.Conditional | n.Loop | n.Function | n.Switch)
        or (isinstance(part, n.Operation) and part.op in ("and", "or"))
        or (isinstance(part, n.Call) and part.name in ("pop", "remove", "add", "append"))
        for part in node.walk()
    )


def peek(frame: Frame, node: n.Node) -> Value:
    """The value of an expression that has been evaluated already."""
    return frame.evaluate(node) if is_repeatable(node) else UNKNOWN


def apply_type(frame: Frame, value: Value, written: str) -> Value:
    """The value as a variable of this type holds it."""
    if not written or written == "var":
        return value
    if _HARMLESS_TYPE.search(written):
        return value.untaint()
    name = frame.run.scope.type_name(written)
    if written in ("String", "str", "StringBuilder", "StringBuffer") and value.text is None:
        value = value._replace(text=HOLE)
    return value.add_names(name)


def store(frame: Frame, target: n.Node, value: Value) -> None:
    match target:
        case n.Name(id=name) if name in frame.variables or not _is_field(frame, name):
            frame.bind(name, value)
        case n.Name(id=name):
            frame.bind("self", containers.put(frame.variables.get("self", UNKNOWN), (name,), value.widen()))
        case n.Attribute(owner=owner, name=name) if n.dotted(owner):
            store(frame, owner, containers.put(frame.evaluate(owner), (name,), value.widen()))
        case n.Index(owner=owner, index=index) if n.dotted(owner):
            key = containers.make_key([peek(frame, index)])
            store(frame, owner, containers.put(frame.evaluate(owner), key, value))
        case n.Collection(items=items):
            for at, item in enumerate(items):
                store(frame, item, containers.read(value, (at,) if len(items) == len(value.items) else None))
        case n.Assign(target=n.Name(id=name)):
            frame.bind(name, apply_type(frame, value, target.type))


def _is_field(frame: Frame, name: str) -> bool:
    return frame.semantics.implicit_this and bool(frame.run.scope.variables(name, frame.owner))


def _read_initial(frame: Frame, definitions: list[Definition]) -> Value:
    return join_all(_evaluate_initialiser(frame, definition) for definition in definitions[-_MAX_ASSIGNMENTS:])


def _evaluate_initialiser(frame: Frame, definition: Definition) -> Value:
    run, node = frame.run, definition.node
    if definition not in run.globals and isinstance(node, n.Assign):
        run.globals[definition] = Value(names=(definition.name,))  # in case it refers to itself
        if frame.can_enter(holder := n.make_empty_function(node)):
            inner = Frame(run, holder, definition.owner, (*frame.callers, frame.function))
            value = apply_type(inner, inner.evaluate(node.value), node.type).add_names(definition.name)
            is_fixed = "final" in node.modifiers or (definition.name.isupper() and value.text is not None)
            run.globals[definition] = value if is_fixed else value.widen()
    return run.globals.get(definition, UNKNOWN)
