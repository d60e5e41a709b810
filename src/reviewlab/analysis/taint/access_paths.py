"""Reads and writes variables, fields and elements."""

import re

from reviewlab.analysis.symbols.classes import ClassSymbol
from reviewlab.analysis.symbols.declarations import Declared, Variable
from reviewlab.analysis.symbols.scoping import Binding
from reviewlab.analysis.symbols.symbol import UNKNOWN as UNRESOLVED
from reviewlab.analysis.symbols.symbol import Symbol
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.taint import containers
from reviewlab.analysis.taint.frame import Frame
from reviewlab.analysis.taint.values import HOLE, UNKNOWN, Value, join_all

_MAX_BINDINGS = 4
_HARMLESS_TYPE = re.compile(
    r"(?:^|[.<\[])(int|long|short|float|double|bool|boolean|Integer|Long|Short|Float|Double|Boolean|BigDecimal"
    r"|BigInteger|Decimal|UUID\d?|date|datetime|LocalDate|LocalDateTime|Instant|Literal)\b(?!, ?(str|String|Object))"
)


def look_up(frame: Frame, node: n.Name) -> Value:
    name = node.id
    if name in frame.variables:
        return frame.variables[name]
    if name in frame.spellings.imported:
        return Value(names=(frame.spellings.imported[name],))
    symbol = _resolve(frame, node)
    if isinstance(symbol, Variable) and _is_field(frame, symbol):
        return read_field(frame, frame.variables.get("self", UNKNOWN), name) or _read_initial(frame, symbol, node)
    if isinstance(symbol, Variable) and not symbol.is_local:
        return _read_initial(frame, symbol, node)
    is_builtin = name in frame.semantics.builtins and not isinstance(symbol, Declared)
    cls = symbol if isinstance(symbol, ClassSymbol) else None
    return Value(names=(f"builtins.{name}" if is_builtin else name,), cls=cls)


def _resolve(frame: Frame, node: n.Name) -> Symbol:
    """What a name means, if this file declares it. Other files are opened only to follow a call."""
    return frame.file.resolve(node) if node.id in frame.spellings.defined else UNRESOLVED


def read_field(frame: Frame, owner: Value, name: str, at: n.Node | None = None) -> Value | None:
    """What was stored in a field on the way here; or else, read `at` a node, what its class starts it with."""
    if (name,) in owner.entries:
        return owner.entries[name,]
    field = owner.cls.find_own(name, "value") if owner.cls and at else None
    return _read_initial(frame, field, at).add_taints(owner.taints) if isinstance(field, Variable) and at else None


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
    name = frame.spellings.type_name(written)
    if not value.cls and name in frame.spellings.defined:
        cls = frame.file.parse_type(written, frame.function).symbol
        value = value._replace(cls=cls) if isinstance(cls, ClassSymbol) else value
    if written in ("String", "str", "StringBuilder", "StringBuffer") and value.text is None:
        value = value._replace(text=HOLE)
    return value.add_names(name)


def store(frame: Frame, target: n.Node, value: Value) -> None:
    match target:
        case n.Name(id=name) if name in frame.variables or not _is_field(frame, _resolve(frame, target)):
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


def _is_field(frame: Frame, symbol: Symbol) -> bool:
    return frame.semantics.implicit_this and isinstance(symbol, Variable) and symbol.owner is not None


def _read_initial(frame: Frame, variable: Variable, at: n.Node) -> Value:
    """Any of the values that a field or a global variable is declared with."""
    known = frame.run.globals
    if variable not in known:
        known[variable] = Value(names=(variable.name,))  # in case it refers to itself
        value = join_all(
            _evaluate_binding(frame, variable, binding, at) for binding in variable.bindings[-_MAX_BINDINGS:]
        )
        is_fixed = variable.bindings[0].is_final or (variable.name.isupper() and value.text is not None)
        known[variable] = (value if is_fixed else value.widen()).add_names(variable.name)
    return known[variable]


def _evaluate_binding(frame: Frame, variable: Variable, binding: Binding, at: n.Node) -> Value:
    node = variable.file.lower(binding.value) if binding.value and not binding.step else None
    holder = n.make_empty_function(node or at)
    if not (node and frame.can_enter(holder, variable.file)):
        return apply_type(frame, UNKNOWN, binding.type)
    inner = frame.enter(holder, variable.file, at)
    # The code that holds the assignment reports what is wrong with it.
    flows, calls = len(frame.run.flows), len(frame.run.calls)
    value = apply_type(inner, inner.evaluate(node), binding.type)
    del frame.run.flows[flows:], frame.run.calls[calls:]
    return value
