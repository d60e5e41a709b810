"""Reads and writes variables, fields and elements."""

from reviewlab.analysis.symbols.classes import ClassSymbol
from reviewlab.analysis.symbols.declarations import Declared, FunctionSymbol, Variable
from reviewlab.analysis.symbols.scoping import Binding
from reviewlab.analysis.symbols.symbol import UNKNOWN as UNRESOLVED
from reviewlab.analysis.symbols.symbol import Symbol
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.taint import containers
from reviewlab.analysis.taint.frame import Frame, spell
from reviewlab.analysis.taint.sources import mark_password, read_source
from reviewlab.analysis.taint.types import apply_type, read_input_field
from reviewlab.analysis.taint.values import UNKNOWN, Value, extend_names, join, join_all

_MAX_BINDINGS = 4


def look_up(frame: Frame, node: n.Name) -> Value:
    name, spellings = node.id, frame.spellings
    if name in frame.variables:
        return frame.variables[name]
    symbol = _resolve(frame, node)
    if isinstance(symbol, Variable) and _is_field(frame, symbol):
        return read_field(frame, frame.variables.get("self", UNKNOWN), name, node) or _read_initial(frame, symbol, node)
    if isinstance(symbol, Variable) and not symbol.is_local:
        return _read_initial(frame, symbol, node)
    if isinstance(symbol, Declared) and name not in spellings.imported:
        return Value(names=(name,), cls=symbol if isinstance(symbol, ClassSymbol) else None)
    if known := spellings.imported.get(name) or spell(symbol.external_name) * ("." in symbol.external_name):
        return Value(names=frame.run.models.expand(known))
    names = (f"builtins.{name}", *(f"{module}.{name}" for module in spellings.wildcards[:2]))
    return Value(names=frame.run.models.add_aliases(names))


def _resolve(frame: Frame, node: n.Name) -> Symbol:
    """What a name means, if this file declares it or it is a constant. Other files are opened only when it pays."""
    return frame.file.resolve(node) if node.id in frame.spellings.defined or node.id.isupper() else UNRESOLVED


def read_member(frame: Frame, owner: Value, name: str, at: n.Node) -> Value:
    """The value of `owner.name`."""
    names = frame.run.models.add_aliases(extend_names(owner.names, name))
    if (name,) not in owner.entries and (source := read_source(frame, at, names)):
        return source
    if stored := read_field(frame, owner, name, at):
        value = stored.add_names(*names[:2])
    elif name == "length":
        value = Value(names=names)
    else:
        value = (containers.read(owner, (name,)) if owner.shape else read_input_field(frame, owner, name)).add_names(
            *names
        )
    for field in frame.run.models.safe_fields.find(names if value.taints else ()):
        value = value.sanitise(field.kinds) if field.kinds else value.untaint()
    return mark_password(frame, at, name, value)


def read_field(frame: Frame, owner: Value, name: str, at: n.Node) -> Value | None:
    """What was stored in a field on the way here, or else what its class starts it with."""
    if (name,) in owner.entries:
        return owner.entries[name,]
    field = owner.cls.find_own(name, "value") if owner.cls else None
    if not isinstance(field, Variable):
        return None
    given = read_input_field(frame, owner, name)
    initial = _read_initial(frame, field, at)
    return given.add_names(*initial.names) if given.taints else mark_password(frame, at, name, initial)


def is_repeatable(node: n.Node) -> bool:
    """Whether evaluating it once more is cheap and has no effect."""
    return not any(
        isinstance(part, n.Assign | n.Conditional | n.Loop | n.Function | n.Switch)
        or (isinstance(part, n.Operation) and part.op in ("and", "or"))
        or (isinstance(part, n.Call) and part.name in ("pop", "remove", "add", "append", "push", "shift"))
        for part in node.walk()
    )


def peek(frame: Frame, node: n.Node | None) -> Value:
    """The value of an expression that has been evaluated already."""
    with frame.run.silence():
        return frame.evaluate(node) if node and is_repeatable(node) else UNKNOWN


def find_function(frame: Frame, node: n.Node) -> FunctionSymbol | None:
    """The project's function that an expression names, without calling it."""
    symbol = frame.file.resolve(node).follow() if isinstance(node, n.Name | n.Attribute) else None
    return symbol if isinstance(symbol, FunctionSymbol) and symbol.signatures else None


def bind_parameter(frame: Frame, parameter: n.Parameter, value: Value) -> None:
    value = apply_type(frame, value, parameter.type)
    source = None if parameter.name.isidentifier() else frame.support.find_pattern(parameter.source)
    if source and (pattern := frame.file.lower(source)):
        frame.declared |= {name.id for name in pattern.find(n.Name)}
        store(frame, pattern, value)
    else:
        frame.declared.add(parameter.name)
        frame.bind(parameter.name, value)


def store(frame: Frame, target: n.Node, value: Value) -> None:
    match target:
        case n.Name(id=name) if name in frame.variables or not _is_field(frame, _resolve(frame, target)):
            frame.bind(name, value)
        case n.Name(id=name):
            frame.bind("self", containers.put(frame.variables.get("self", UNKNOWN), (name,), value.widen()))
        case n.Attribute(owner=owner, name=name) if n.dotted(owner):
            store(frame, owner, containers.put(frame.evaluate(owner), (name,), value.widen()))
        case n.Index(owner=owner, index=index) if n.dotted(owner):
            store(frame, owner, containers.put_at(frame.evaluate(owner), peek(frame, index), value))
        case n.Collection():
            _unpack(frame, target, value)
        case n.Assign(target=n.Name(id=name)):
            frame.bind(name, apply_type(frame, value, target.type))


def _unpack(frame: Frame, pattern: n.Collection, value: Value) -> None:
    for at, item in enumerate(pattern.items):
        key, target, default = frame.support.read_pattern(item)
        if key is not None:
            part = read_member(frame, value, key, item) if key else value
        elif frame.semantics.spreads_results and not value.items:
            part = UNKNOWN if at else value  # the others say whether it worked
        else:
            part = containers.read(value, (at,) if at < len(value.items) else None)
        if isinstance(target, n.Name):
            part = part.add_step(target, f"It goes into `{target.id}`")
            part = part if part.names or part.text is not None else part.add_names(target.id)
        store(frame, target, join(part, frame.evaluate(default)) if default else part)


def _is_field(frame: Frame, symbol: Symbol) -> bool:
    return frame.semantics.implicit_this and isinstance(symbol, Variable) and symbol.owner is not None


def _read_initial(frame: Frame, variable: Variable, at: n.Node) -> Value:
    """Any of the values that a field or a global variable is declared with."""
    known = frame.run.globals
    if variable not in known:
        known[variable] = Value(names=(variable.name,))  # in case it refers to itself
        value = join_all(
            evaluate_binding(frame, variable, binding, at) for binding in variable.bindings[-_MAX_BINDINGS:]
        )
        is_fixed = variable.bindings[0].is_final or (variable.name.isupper() and value.text is not None)
        known[variable] = (value if is_fixed else value.widen()).add_names(variable.name)
    return known[variable]


def evaluate_binding(frame: Frame, variable: Variable, binding: Binding, at: n.Node) -> Value:
    node = variable.file.lower(binding.value) if binding.value and not binding.step else None
    holder = n.Function(binding.source, "", [], [], n.Block(binding.source, []))
    if not frame.can_enter(holder, variable.file):
        return UNKNOWN
    inner = frame.enter(holder, variable.file, at)
    # The code that holds the assignment reports what is wrong with it.
    with frame.run.silence():
        return apply_type(inner, inner.evaluate(node), binding.type)
