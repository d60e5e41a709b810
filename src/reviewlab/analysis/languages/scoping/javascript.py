"""The scopes, classes and exports of JavaScript and TypeScript."""

import re
from collections.abc import Iterator
from typing import ClassVar

from reviewlab.analysis.languages.javascript import _function
from reviewlab.analysis.languages.scoping.javascript_modules import locate_module
from reviewlab.analysis.symbols.layout import Layout
from reviewlab.analysis.symbols.scoping import (
    WHOLE_EXPORT,
    Binding,
    ClassShape,
    Location,
    Scoping,
    TypeSyntax,
    find_words,
    split_list,
)
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.lowering import Lowering, Source, field_text, flatten, part, parts, text, words

_CLASSES = ("class_declaration", "abstract_class_declaration", "class", "interface_declaration", "enum_declaration")
_NAMED_FUNCTIONS = ("function_declaration", "generator_function_declaration", "function_signature")
_FUNCTION_VALUES = ("function_expression", "generator_function", "arrow_function")
_METHODS = ("method_definition", "method_signature", "abstract_method_signature")
_FIELDS = ("field_definition", "public_field_definition", "property_signature")
_BLOCKS = ("statement_block", "for_statement", "for_in_statement", "catch_clause", "switch_body")
_VARIABLES = ("lexical_declaration", "variable_declaration")
_NAMES = ("identifier", "shorthand_property_identifier_pattern")
_OBJECT = frozenset(re.findall(r"\w+", """
    constructor prototype name length toString toLocaleString valueOf hasOwnProperty isPrototypeOf propertyIsEnumerable
    __proto__ call apply bind
"""))  # fmt: skip
_GLOBALS = """
    Array ArrayBuffer BigInt Boolean Buffer Date Error Function Intl JSON Map Math Number Object Promise Proxy Reflect
    RegExp Set String Symbol TypeError RangeError URL URLSearchParams Uint8Array WeakMap WeakSet Request Response
    Headers
    TextEncoder TextDecoder FormData Blob AbortController
    console process window document globalThis navigator localStorage fetch require eval parseInt
    parseFloat isNaN setTimeout setInterval clearTimeout clearInterval structuredClone encodeURIComponent
    decodeURIComponent string number boolean bigint Record Readonly ReadonlyArray PromiseLike Iterable
"""


def _list_names(pattern: Source | None) -> Iterator[Source]:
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
    if value and value.type in (*_FUNCTION_VALUES, "class"):
        is_whole = source.type in (*_VARIABLES, *_FIELDS, "export_statement")
        return Binding(
            name, "class" if value.type == "class" else "function", source if is_whole else value, written, value
        )
    return Binding(name, "variable", source, written, value)


def _bind_variables(statement: Source, whole: Source) -> Iterator[Binding]:
    declarators, is_final = parts(statement, "variable_declarator"), "const" in words(statement)
    for declarator in declarators:
        target, value = declarator.child_by_field_name("name"), declarator.child_by_field_name("value")
        if target and target.type == "identifier":
            source = whole if len(declarators) == 1 else declarator
            yield _bind_value(text(target), source, value, _read_type(declarator))._replace(is_final=is_final)
            continue
        required = _read_require(value)
        for name in _list_names(target):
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


def _unwrap(source: Source) -> Source:
    """What a statement declares, through `export` and `declare`."""
    wrappers = ("export_statement", "ambient_declaration", "expression_statement")
    while source.type in wrappers and (inner := source.child_by_field_name("declaration") or part(source)):
        source = inner
    return source


def _bind_statement(whole: Source) -> Iterator[Binding]:
    source = _unwrap(whole)
    name = field_text(source, "name")
    if source.type in _VARIABLES:
        yield from _bind_variables(source, whole)
    elif source.type == "import_statement":
        yield from _bind_imports(source)
    elif name and source.type in (*_CLASSES, *_NAMED_FUNCTIONS):
        yield Binding(name, "class" if source.type in _CLASSES else "function", whole, value=source)
    elif source.type == "type_alias_declaration":
        yield Binding(name, "alias", source, field_text(source, "value"))
    elif source.type in ("internal_module", "module", "import_alias"):
        yield Binding((name or text(part(source))).partition(".")[0], "variable", source)


def _bind_parameters(function: Source) -> Iterator[Binding]:
    for source in function.children_by_field_name("parameter") or parts(function.child_by_field_name("parameters")):
        pattern = source.child_by_field_name("pattern") or source
        written = _read_type(source) if pattern.type in ("identifier", "rest_pattern") else ""
        yield from (Binding(text(name), "parameter", source, written) for name in _list_names(pattern))


def _bind_members(body: Source | None) -> Iterator[Binding]:
    for member in parts(body):
        name = (field_text(member, "name") or field_text(member, "property")).strip("\"'")
        if member.type in _METHODS:
            yield Binding(name, "function", member)
            for parameter in _bind_parameters(member) if name == "constructor" else ():
                if part(parameter.source, "accessibility_modifier") or "readonly" in words(parameter.source):
                    yield parameter._replace(kind="variable")
        elif member.type in _FIELDS:
            yield _bind_value(name, member, member.child_by_field_name("value"), _read_type(member))
        elif body and body.type == "enum_body":
            yield Binding(name or text(member).strip("\"'"), "enum member", member)


def _export_value(name: str, source: Source, value: Source | None) -> Binding:
    if value and value.type in ("identifier", "shorthand_property_identifier"):
        return Binding(name, "import", source, imported=text(value))
    return _bind_value(name, source, value)._replace(is_final=True)


def _bind_entry(entry: Source) -> Binding:
    name = (field_text(entry, "key") or field_text(entry, "name") or text(entry)).strip("\"'")
    if entry.type == "method_definition":
        return Binding(name, "function", entry)
    return _bind_value(name, entry, entry.child_by_field_name("value") or entry)._replace(is_final=True)


def _export_assignment(source: Source) -> Iterator[Binding]:
    """What a CommonJS assignment exports."""
    target, value = field_text(source, "left"), source.child_by_field_name("right")
    if found := re.fullmatch(r"(?:module\.)?exports\.([\w$]+)", target):
        yield _export_value(found[1], source, value)
    elif target == "module.exports" and value:
        entries = [_bind_entry(entry) for entry in parts(value)] if value.type == "object" else None
        if entries is None or not all(entry.name.replace("$", "_").isidentifier() for entry in entries):
            yield _export_value(WHOLE_EXPORT, source, value)
        else:
            yield from (
                _export_value(one.name, one.source, one.value) if one.kind == "variable" else one for one in entries
            )


def _export_statement(source: Source) -> Iterator[Binding]:
    module, is_default = field_text(source, "source")[1:-1], "default" in words(source)
    if clause := part(source, "export_clause"):
        yield from _bind_specifiers(clause, module)
    elif module:
        yield Binding(text(part(part(source, "namespace_export"))) or "*", "import", source, module=module)
    elif source.child_by_field_name("declaration"):
        for name in dict.fromkeys(binding.name for binding in _bind_statement(source)):
            yield Binding("default" if is_default else name, "import", source, imported=name)
    else:
        value = source.child_by_field_name("value") or part(source)
        yield _export_value("default" if is_default else WHOLE_EXPORT, source, value)


class JavaScript(Scoping):
    """JavaScript and TypeScript. An export is an import, with no module, of the file's own name."""

    scopes: ClassVar = {
        **dict.fromkeys(_BLOCKS, "block"),
        **dict.fromkeys((*_NAMED_FUNCTIONS, *_FUNCTION_VALUES, *_METHODS), "function"),
        **dict.fromkeys(_CLASSES, "class"),
    }
    assignments: ClassVar = {
        "assignment_expression": "left",
        "augmented_assignment_expression": "left",
        "update_expression": "argument",
    }
    builtins: ClassVar = {name: name for name in _GLOBALS.split()}
    module_attributes = _OBJECT - {"name", "length", "call", "apply", "bind"}
    literal_types: ClassVar = {
        **dict.fromkeys(("string", "template_string"), "string"),
        **dict.fromkeys(("true", "false"), "boolean"),
        "number": "number",
        "array": "[]",
        "regex": "RegExp",
    }
    null_types = frozenset(("null", "undefined"))
    transparent_types = frozenset(("Readonly",))
    sequence_types = frozenset(("[]", "Array", "ReadonlyArray", "Set", "Iterable"))
    mapping_types = frozenset(("Record",))
    future_types = ("Promise", "PromiseLike")
    default_export = "default"
    is_dynamic = True

    def bind(self, scope: Source) -> Iterator[Binding]:
        kind = self.scopes.get(scope.type)
        if kind == "class":
            yield from _bind_members(scope.child_by_field_name("body"))
            return
        if kind == "function":
            yield from _bind_parameters(scope)
            for parameter in parts(scope.child_by_field_name("type_parameters")):
                yield Binding(field_text(parameter, "name"), "alias", parameter)
            if scope.type in _FUNCTION_VALUES and (own := field_text(scope, "name")):
                yield Binding(own, "function", scope)
        elif scope.type == "catch_clause":
            yield from (
                Binding(text(name), "variable", scope) for name in _list_names(scope.child_by_field_name("parameter"))
            )
        elif scope.type == "for_in_statement":
            left = scope.child_by_field_name("left") if scope.child_by_field_name("kind") else None
            for name in _list_names(left):
                value = scope.child_by_field_name("right") if name == left and "of" in words(scope) else None
                yield Binding(text(name), "variable", scope, value=value, step="item")
        else:
            for source in flatten(flatten(parts(scope), "switch_case"), "switch_default"):
                if source.type != "variable_declaration":
                    yield from _bind_statement(source)
        if kind != "block":
            yield from self._hoist(scope)

    def _hoist(self, scope: Source) -> Iterator[Binding]:
        """The `var`s of a function or file, from whatever block."""
        for source in find_words(scope, rb"\bvar\s"):
            outer = source.parent if source.type == "variable_declaration" else None
            while outer and outer.parent and self.scopes.get(outer.type) != "function":
                outer = outer.parent
            if (
                outer == scope
                and source.parent
                and source.parent.type not in ("export_statement", "ambient_declaration")
            ):
                yield from _bind_variables(source, source)

    def list_targets(self, target: Source) -> Iterator[Source]:
        return _list_names(target)

    def bind_fields(self, cls: Source) -> Iterator[Binding]:
        for this in find_words(cls, rb"\bthis(?=\.[\w$#]+\s*(\?\?|\|\|)?=[^=])"):
            if (member := this.parent) and (assignment := member.parent) and member.type == "member_expression":
                value = assignment.child_by_field_name("right")
                yield Binding(field_text(member, "property"), "variable", assignment, value=value)

    def bind_entries(self, value: Source) -> Iterator[Binding]:
        literal = part(value) if value.type in ("as_expression", "satisfies_expression") else value
        if literal and literal.type == "object" and not part(literal, "spread_element"):
            yield from (_bind_entry(entry) for entry in parts(literal))

    def describe_class(self, cls: Source) -> ClassShape:
        heritage = parts(part(cls, "class_heritage"))
        # What a class implements gives it no members.
        extended = [field_text(base, "value") or text(base) for base in heritage if base.type != "implements_clause"]
        bases = (*extended, *map(text, parts(part(cls, "extends_type_clause"))))
        kind = cls.type.removesuffix("_declaration") if cls.type in _CLASSES[3:] else "class"
        is_open = kind == "interface" or re.search(
            rb"\(\s*this\s*[,)]|\bthis\[|\n\s*(static )?\[|= this\b(?![.?!])", cls.text or b""
        )
        return ClassShape(kind, bases, bool(is_open), _OBJECT)

    def rebinds_this(self, scope: Source) -> bool:
        is_method = scope.parent is not None and scope.parent.type == "class_body"
        return self.scopes[scope.type] == "function" and scope.type != "arrow_function" and not is_method

    def is_reference(self, name: n.Name) -> bool:
        return super().is_reference(name) and name.grammar_type not in ("property_identifier", *_FIELDS)

    def may_narrow(self, node: n.Attribute) -> bool:
        return node.optional

    def list_exports(self, root: Source) -> Iterator[Binding]:
        for source in parts(root, "export_statement", "expression_statement"):
            if source.type == "export_statement":
                yield from _export_statement(source)
            elif assignment := part(source, "assignment_expression"):
                yield from _export_assignment(assignment)

    def is_public(self, root: Source, name: str) -> bool:
        return name != "default"

    def is_script(self, root: Source) -> bool:
        return not part(root, "export_statement") or bool(re.search(rb"(?m)^export\s*=", root.text or b""))

    def is_open(self, root: Source) -> bool:
        code = text(root)
        if not self.is_script(root):
            return re.search(r"\bmodule\.exports\b|\bdeclare (module|global)\b", code) is not None
        plain = re.findall(r"(?m)^(?:module\.exports(?:\.[\w$]+)?|exports\.[\w$]+) = (?!(?:module\.)?exports)", code)
        return len(plain) != len(re.findall(r"\bexports\b(?!\.[\w$]+\()", code))

    def is_closed(self, package: Location, layout: Layout) -> bool:
        path = package.paths[0]
        has_types = f"{path.rpartition('.')[0]}.d.ts" in layout or "@typedef" in (layout.read(path) or "")
        return not (path.endswith(".d.ts") or has_types)

    def locate(self, layout: Layout, module: str, importer: str) -> Location:
        return locate_module(layout, module, importer)

    def split_type(self, written: str) -> TypeSyntax:
        if written.startswith("(") and written.endswith(")") and "=>" not in written:
            return TypeSyntax("|", split_list(written[1:-1], "|"))
        return (
            TypeSyntax("")
            if re.match(r"\(.*=>", written, re.DOTALL)
            else super().split_type(written.removeprefix("readonly ").lstrip("| \n"))
        )

    def build_function(self, lower: Lowering, source: Source) -> n.Node:
        inner = _unwrap(source)
        return _function(lower, source, inner, field_text(inner, "name"))


SCOPING = JavaScript()
