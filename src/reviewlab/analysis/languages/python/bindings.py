"""What Python's statements, targets and parameters bind."""

from collections.abc import Iterator
from typing import Literal

from reviewlab.analysis.symbols.scoping import Binding
from reviewlab.analysis.syntax.lowering import Source, field_text, part, parts, text

DEFINITIONS = ("function_definition", "class_definition")
GROUPS = ("pattern_list", "tuple_pattern", "list_pattern", "tuple", "list", "expression_list")
WRAPPERS = ("list_splat_pattern", "list_splat", "parenthesized_expression", "as_pattern_target")


def _unpack(target: Source | None) -> Iterator[tuple[Source, int | None]]:
    """The names, attributes and subscripts in a target, each with its position if it is directly in a flat group."""
    pending: list[tuple[Source, int | None]] = [(target, -1)] if target else []
    while pending:
        source, at = pending.pop()
        if source.type in GROUPS:
            is_flat = at == -1 and not part(source, "list_splat_pattern", "list_splat")
            pending += reversed([(inner, place if is_flat else None) for place, inner in enumerate(parts(source))])
        elif source.type in WRAPPERS:
            pending += [(inner, at) for inner in parts(source)]
        else:
            yield source, at


def bind_targets(source: Source) -> Iterator[tuple[Source, Binding]]:
    """What a statement or clause assigns: each target with its binding, which has no name yet."""
    target, value = source.child_by_field_name("left"), source.child_by_field_name("right")
    step: Literal["", "item", "enter"] = ""
    if source.type == "as_pattern":
        target, value, step = source.child_by_field_name("alias") or parts(source)[-1], part(source), "enter"
        value = value if source.parent and source.parent.type == "with_item" else None
    elif source.type in ("for_statement", "for_in_clause"):
        step = "item"
    elif source.type == "augmented_assignment":
        value = None
    while value and value.type == "assignment":
        value = value.child_by_field_name("right")
    for inner, at in _unpack(target):
        binding = Binding("", "variable", source, field_text(source, "type"), value, step)
        if at != -1:
            binding = binding._replace(value=None) if at is None or step else binding._replace(step=at)
        yield inner, binding


ASSIGNING = ("assignment", "augmented_assignment", "for_statement", "as_pattern")


def _bind_imports(source: Source) -> Iterator[Binding]:
    module = "__future__" if source.type.startswith("future") else "".join(field_text(source, "module_name").split())
    if part(source, "wildcard_import"):
        yield Binding("*", "import", source, module=module)
    for imported in source.children_by_field_name("name"):
        name, alias = field_text(imported, "name") or text(imported), field_text(imported, "alias")
        if module:
            yield Binding(alias or name, "import", imported, module=module, imported=name)
        else:
            top = name.partition(".")[0]
            yield Binding(alias or top, "import", imported, module=name if alias else top)


def bind_statement(source: Source) -> Iterator[Binding]:
    kind = source.type
    if kind in DEFINITIONS:
        whole = source.parent if source.parent and source.parent.type == "decorated_definition" else source
        yield Binding(field_text(source, "name"), "class" if kind[0] == "c" else "function", whole, value=source)
    elif kind in ASSIGNING:
        yield from (one._replace(name=text(name)) for name, one in bind_targets(source) if name.type == "identifier")
    elif kind.endswith("_statement") and "import" in kind:
        yield from _bind_imports(source)
    elif kind in ("global_statement", "nonlocal_statement"):
        yield from (Binding(text(name), "global" if kind[0] == "g" else "nonlocal", source) for name in parts(source))
    elif kind == "type_alias_statement":
        yield Binding(field_text(source, "left").partition("[")[0], "alias", source, field_text(source, "right"))
    elif kind in ("case_pattern", "keyword_pattern", "union_pattern"):
        names = (name for name in parts(source, "dotted_name") if name.named_child_count == 1)
        yield from (Binding(text(name), "variable", source) for name in names)
    elif kind == "splat_pattern":
        yield Binding(text(source).lstrip("*"), "variable", source)


def bind_parameters(function: Source) -> Iterator[Binding]:
    whole = function.parent if function.parent and function.parent.type == "decorated_definition" else function
    outer = whole.parent and whole.parent.parent
    decorators = {text(decorator) for decorator in parts(whole, "decorator")}
    is_method = outer and outer.type == "class_definition" and "@staticmethod" not in decorators
    for at, parameter in enumerate(parts(function.child_by_field_name("parameters"))):
        named = parameter.child_by_field_name("name") or part(parameter) or parameter
        written = field_text(parameter, "type") if named.type == "identifier" and "*" not in text(parameter)[:1] else ""
        is_receiver = is_method and not at and text(parameter)[:1] != "*"
        yield Binding(text(named).lstrip("*").strip(), "receiver" if is_receiver else "parameter", parameter, written)


def find_scope(source: Source) -> Source:
    """The function, class or module around a node."""
    while source.parent:
        source = source.parent
        if source.type in (*DEFINITIONS, "lambda"):
            break
    return source
