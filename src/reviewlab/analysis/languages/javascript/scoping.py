"""The scopes, classes and exports of JavaScript and TypeScript."""

import re
from collections.abc import Iterator
from typing import ClassVar

from reviewlab.analysis.languages.javascript.bindings import (
    CLASSES,
    FIELDS,
    FUNCTION_VALUES,
    METHODS,
    NAMED_FUNCTIONS,
    bind_entry,
    bind_members,
    bind_parameters,
    bind_statement,
    bind_variables,
    export_assignment,
    export_statement,
    list_names,
    unwrap,
)
from reviewlab.analysis.languages.javascript.modules import locate_module
from reviewlab.analysis.languages.javascript.syntax import lower_function
from reviewlab.analysis.symbols.layout import Layout
from reviewlab.analysis.symbols.scoping import (
    Binding,
    ClassShape,
    Location,
    Scoping,
    TypeSyntax,
    find_matches,
    split_list,
)
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.lowering import Lowering, Source, field_text, flatten, part, parts, text, words

_BLOCKS = ("statement_block", "for_statement", "for_in_statement", "catch_clause", "switch_body")
_OBJECT = frozenset(re.findall(r"\w+", """
    constructor prototype name length toString toLocaleString valueOf hasOwnProperty isPrototypeOf propertyIsEnumerable
    __proto__ call apply bind
"""))  # fmt: skip
# The members of strings and numbers, which an enum's values are.
_PRIMITIVE = frozenset(re.findall(r"\w+", """
    at charAt charCodeAt codePointAt concat endsWith includes indexOf isWellFormed lastIndexOf localeCompare match
    matchAll normalize padEnd padStart repeat replace replaceAll search slice split startsWith substr substring
    toExponential toFixed toLocaleLowerCase toLocaleUpperCase toLowerCase toPrecision toUpperCase toWellFormed trim
    trimEnd trimLeft trimRight trimStart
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


class JavaScript(Scoping):
    """JavaScript and TypeScript. An export is an import, with no module, of the file's own name."""

    scopes: ClassVar = {
        **dict.fromkeys(_BLOCKS, "block"),
        **dict.fromkeys((*NAMED_FUNCTIONS, *FUNCTION_VALUES, *METHODS), "function"),
        **dict.fromkeys(CLASSES, "class"),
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
            yield from bind_members(scope.child_by_field_name("body"))
            return
        if kind == "function":
            yield from bind_parameters(scope)
            for parameter in parts(scope.child_by_field_name("type_parameters")):
                yield Binding(field_text(parameter, "name"), "alias", parameter)
            if scope.type in FUNCTION_VALUES and (own := field_text(scope, "name")):
                yield Binding(own, "function", scope)
        elif scope.type == "catch_clause":
            yield from (
                Binding(text(name), "variable", scope) for name in list_names(scope.child_by_field_name("parameter"))
            )
        elif scope.type == "for_in_statement":
            left = scope.child_by_field_name("left") if scope.child_by_field_name("kind") else None
            for name in list_names(left):
                value = scope.child_by_field_name("right") if name == left and "of" in words(scope) else None
                yield Binding(text(name), "variable", scope, value=value, step="item")
        else:
            for source in flatten(flatten(parts(scope), "switch_case"), "switch_default"):
                if source.type != "variable_declaration":
                    yield from bind_statement(source)
        if kind != "block":
            yield from self._hoist(scope)

    def _hoist(self, scope: Source) -> Iterator[Binding]:
        """The `var`s of a function or file, from whatever block."""
        for source in find_matches(scope, rb"\bvar\s"):
            outer = source.parent if source.type == "variable_declaration" else None
            while outer and outer.parent and self.scopes.get(outer.type) != "function":
                outer = outer.parent
            if (
                outer == scope
                and source.parent
                and source.parent.type not in ("export_statement", "ambient_declaration")
            ):
                yield from bind_variables(source, source)

    def list_targets(self, target: Source) -> Iterator[Source]:
        return list_names(target)

    def bind_fields(self, cls: Source) -> Iterator[Binding]:
        for this in find_matches(cls, rb"\bthis(?=\.[\w$#]+\s*(\?\?|\|\|)?=[^=])"):
            if (member := this.parent) and (assignment := member.parent) and member.type == "member_expression":
                value = assignment.child_by_field_name("right")
                yield Binding(field_text(member, "property"), "variable", assignment, value=value)

    def bind_entries(self, value: Source) -> Iterator[Binding]:
        literal = part(value) if value.type in ("as_expression", "satisfies_expression") else value
        if literal and field_text(literal, "function") == "Object.freeze":
            literal = part(literal.child_by_field_name("arguments"))
        if literal and literal.type == "object" and not part(literal, "spread_element"):
            yield from (bind_entry(entry) for entry in parts(literal))

    def describe_class(self, cls: Source) -> ClassShape:
        heritage = parts(part(cls, "class_heritage"))
        # What a class implements gives it no members.
        extended = [field_text(base, "value") or text(base) for base in heritage if base.type != "implements_clause"]
        bases = (*extended, *map(text, parts(part(cls, "extends_type_clause"))))
        kind = cls.type.removesuffix("_declaration") if cls.type in CLASSES[3:] else "class"
        is_open = (kind == "interface" and self._may_merge(cls)) or re.search(
            rb"\(\s*this\s*[,)]|\bthis\[|\n\s*(static )?\[|= this\b(?![.?!])", cls.text or b""
        )
        return ClassShape(kind, bases, bool(is_open), _OBJECT | _PRIMITIVE if kind == "enum" else _OBJECT)

    def _may_merge(self, interface: Source) -> bool:
        """Whether an interface is global or ambient, so that other files add to it, or has a signature of its own."""
        outer = interface.parent
        root = outer.parent if outer and outer.type == "export_statement" else outer
        is_in_module = root and root.type == "program" and not self.is_script(root)
        body = interface.child_by_field_name("body")
        return not is_in_module or bool(part(body, "index_signature", "call_signature"))

    def rebinds_this(self, scope: Source) -> bool:
        is_method = scope.parent is not None and scope.parent.type == "class_body"
        return self.scopes[scope.type] == "function" and scope.type != "arrow_function" and not is_method

    def is_reference(self, name: n.Name) -> bool:
        return super().is_reference(name) and name.grammar_type not in ("property_identifier", *FIELDS)

    def may_narrow(self, node: n.Attribute) -> bool:
        return node.optional

    def list_exports(self, root: Source) -> Iterator[Binding]:
        for source in parts(root, "export_statement", "expression_statement"):
            if source.type == "export_statement":
                yield from export_statement(source)
            elif assignment := part(source, "assignment_expression"):
                yield from export_assignment(assignment)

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
            if re.match(r"\(.*=>|[\w.]+(<.*>)?\[[^]]", written, re.DOTALL)  # a function, or a member's type
            else super().split_type(written.removeprefix("readonly ").lstrip("| \n"))
        )

    def build_function(self, lower: Lowering, source: Source) -> n.Node:
        inner = unwrap(source)
        return lower_function(lower, source, inner, field_text(inner, "name"))


SCOPING = JavaScript()
