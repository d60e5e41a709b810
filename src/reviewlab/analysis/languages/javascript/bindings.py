"""What the statements, patterns and exports of JavaScript and TypeScript bind."""

import re
from collections.abc import Iterator

from reviewlab.analysis.symbols.scoping import (
    WHOLE_EXPORT,
    Binding,
)
from reviewlab.analysis.syntax.lowering import Source, field_text, part, parts, text, words

CLASSES = ("class_declaration", "abstract_class_declaration", "class", "interface_declaration", "enum_declaration")
NAMED_FUNCTIONS = ("function_declaration", "generator_function_declaration", "function_signature")
FUNCTION_VALUES = ("function_expression", "generator_function", "arrow_function")
METHODS = ("method_definition", "method_signature", "abstract_method_signature")
FIELDS = ("field_definition", "public_field_definition", "property_signature")
_VARIABLES = ("lexical_declaration", "variable_declaration")
_NAMES = ("identifier", "shorthand_property_identifier_pattern")


def list_names(pattern: Source | None) -> Iterator[Source]:
    pending = [pattern] if pattern else []
    while pending:
        source = pending.pop()
        if source.type in _NAMES:
            yield source
        elif source.type == "pair_pattern":
            pending += source.children_by_field_name("value")
        elif source.type.endswith("assignment_pattern"):
            pending += source.children_by_field_name("left")
        elif source.type.endswith("_pattern"):
            pending += reversed(parts(source))


def _read_type(source: Source) -> str:
    written = field_text(source, "type").lstrip(": ")
    is_optional = written and any(child.type == "?" for child in source.children)
    return f"{written} | undefined" if is_optional else written


def _read_require(value: Source | None) -> tuple[str, str] | None:
    """The module and the member in `require("module")` or `require("module").member`."""
    member = ""
    if value and value.type == "member_expression":
        member, value = field_text(value, "property"), value.child_by_field_name("object")
    if value and value.type == "call_expression" and field_text(value, "function") == "require":
        argument = part(value.child_by_field_name("arguments"))
        return (text(argument)[1:-1], member) if argument and argument.type == "string" else None
    return None


def _bind_value(name: str, source: Source, value: Source | None, written: str = "") -> Binding:
    if required := _read_require(value):
        return Binding(name, "import", source, module=required[0], imported=required[1])
    if value and value.type in (*FUNCTION_VALUES, "class"):
        is_whole = source.type in (*_VARIABLES, *FIELDS, "export_statement")
        return Binding(
            name, "class" if value.type == "class" else "function", source if is_whole else value, written, value
        )
    return Binding(name, "variable", source, written, value)


def bind_variables(statement: Source, whole: Source) -> Iterator[Binding]:
    declarators, is_final = parts(statement, "variable_declarator"), "const" in words(statement)
    for declarator in declarators:
        target, value = declarator.child_by_field_name("name"), declarator.child_by_field_name("value")
        if target and target.type == "identifier":
            source = whole if len(declarators) == 1 else declarator
            yield _bind_value(text(target), source, value, _read_type(declarator))._replace(is_final=is_final)
            continue
        required = _read_require(value)
        for name in list_names(target):
            pair = name.parent if name.parent and name.parent.type == "pair_pattern" else name
            if required and not required[1] and target and pair.parent == target and target.type == "object_pattern":
                yield Binding(
                    text(name), "import", name, module=required[0], imported=field_text(pair, "key") or text(name)
                )
            else:
                yield Binding(text(name), "variable", declarator, is_final=is_final)


def _bind_imports(source: Source) -> Iterator[Binding]:
    module = field_text(source, "source")[1:-1]
    for clause in parts(source, "import_require_clause"):
        yield Binding(text(part(clause)), "import", clause, module=field_text(clause, "source")[1:-1])
    for clause in parts(part(source, "import_clause")):
        if clause.type == "identifier":
            yield Binding(text(clause), "import", clause, module=module, imported="default")
        elif clause.type == "namespace_import":
            yield Binding(text(part(clause)), "import", clause, module=module)
        yield from _bind_specifiers(clause, module)


def _bind_specifiers(clause: Source | None, module: str) -> Iterator[Binding]:
    for specifier in parts(clause, "import_specifier", "export_specifier"):
        name = field_text(specifier, "name")
        yield Binding(field_text(specifier, "alias") or name, "import", specifier, module=module, imported=name)


def unwrap(source: Source) -> Source:
    """What a statement declares, through `export` and `declare`."""
    wrappers = ("export_statement", "ambient_declaration", "expression_statement")
    while source.type in wrappers and (inner := source.child_by_field_name("declaration") or part(source)):
        source = inner
    return source


def bind_statement(whole: Source) -> Iterator[Binding]:
    source = unwrap(whole)
    name = field_text(source, "name")
    if source.type in _VARIABLES:
        yield from bind_variables(source, whole)
    elif source.type == "import_statement":
        yield from _bind_imports(source)
    elif name and source.type in (*CLASSES, *NAMED_FUNCTIONS):
        yield Binding(name, "class" if source.type in CLASSES else "function", whole, value=source)
    elif source.type == "type_alias_declaration":
        yield Binding(name, "alias", source, field_text(source, "value"))
    elif source.type in ("internal_module", "module", "import_alias"):
        yield Binding((name or text(part(source))).partition(".")[0], "variable", source)


def bind_parameters(function: Source) -> Iterator[Binding]:
    for source in function.children_by_field_name("parameter") or parts(function.child_by_field_name("parameters")):
        pattern = source.child_by_field_name("pattern") or source
        written = _read_type(source) if pattern.type in ("identifier", "rest_pattern") else ""
        yield from (Binding(text(name), "parameter", source, written) for name in list_names(pattern))


def bind_members(body: Source | None) -> Iterator[Binding]:
    for member in parts(body):
        name = (field_text(member, "name") or field_text(member, "property")).strip("\"'")
        if member.type in METHODS:
            yield Binding(name, "function", member)
            for parameter in bind_parameters(member) if name == "constructor" else ():
                if part(parameter.source, "accessibility_modifier") or "readonly" in words(parameter.source):
                    yield parameter._replace(kind="variable")
        elif member.type in FIELDS:
            yield _bind_value(name, member, member.child_by_field_name("value"), _read_type(member))
        elif body and body.type == "enum_body":
            yield Binding(name or text(member).strip("\"'"), "enum member", member)


def _export_value(name: str, source: Source, value: Source | None) -> Binding:
    if value and value.type in ("identifier", "shorthand_property_identifier"):
        return Binding(name, "import", source, imported=text(value))
    return _bind_value(name, source, value)._replace(is_final=True)


def bind_entry(entry: Source) -> Binding:
    name = (field_text(entry, "key") or field_text(entry, "name") or text(entry)).strip("\"'")
    if entry.type == "method_definition":
        return Binding(name, "function", entry)
    return _bind_value(name, entry, entry.child_by_field_name("value") or entry)._replace(is_final=True)


def export_assignment(source: Source) -> Iterator[Binding]:
    """What a CommonJS assignment exports."""
    target, value = field_text(source, "left"), source.child_by_field_name("right")
    if found := re.fullmatch(r"(?:module\.)?exports\.([\w$]+)", target):
        yield _export_value(found[1], source, value)
    elif target == "module.exports" and value:
        entries = [bind_entry(entry) for entry in parts(value)] if value.type == "object" else None
        if entries is None or not all(entry.name.replace("$", "_").isidentifier() for entry in entries):
            yield _export_value(WHOLE_EXPORT, source, value)
        else:
            yield from (
                _export_value(one.name, one.source, one.value) if one.kind == "variable" else one for one in entries
            )


def export_statement(source: Source) -> Iterator[Binding]:
    module, is_default = field_text(source, "source")[1:-1], "default" in words(source)
    if clause := part(source, "export_clause"):
        yield from _bind_specifiers(clause, module)
    elif module:
        yield Binding(text(part(part(source, "namespace_export"))) or "*", "import", source, module=module)
    elif source.child_by_field_name("declaration"):
        for name in dict.fromkeys(binding.name for binding in bind_statement(source)):
            yield Binding("default" if is_default else name, "import", source, imported=name)
    else:
        value = source.child_by_field_name("value") or part(source)
        yield _export_value("default" if is_default else WHOLE_EXPORT, source, value)
