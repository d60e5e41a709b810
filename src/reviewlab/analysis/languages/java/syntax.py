"""Java's syntax and semantics."""

import posixpath
from collections.abc import Iterator

from reviewlab.analysis.syntax import lowering as lo
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.fragments import complete_braces
from reviewlab.analysis.syntax.language import Import, Language, OutlineEntry, Semantics, TaintSupport
from reviewlab.analysis.syntax.lexing import C_COMMENT, QUOTED, TRIPLE_QUOTED, Lexicon
from reviewlab.analysis.syntax.lowering import Lowering, Source, field_text, part, parts, text

_CLASSES = tuple(f"{kind}_declaration" for kind in ("class", "interface", "enum", "record", "annotation_type"))
_METHODS = ("method_declaration", "constructor_declaration", "compact_constructor_declaration")
_VARIABLES = ("local_variable_declaration", "field_declaration", "constant_declaration")
_NUMBERS = ("decimal_integer", "hex_integer", "octal_integer", "binary_integer", "decimal_floating_point")


def _path(source: Source, written: str) -> n.Node:
    """`java.util.List<T>` as a chain of names."""
    first, *rest = "".join(written.partition("<")[0].split()).split(".")
    node: n.Node = n.Name(source, first)
    for name in rest[: lo.MAX_DEPTH]:
        node = n.Attribute(source, node, name)
    return node


def _arguments(lower: Lowering, source: Source) -> list[n.Node]:
    return lower.all(parts(source.child_by_field_name("arguments")))


def _invocation(lower: Lowering, source: Source) -> n.Node:
    owner, name = lower.maybe(source, "object"), field_text(source, "name") or field_text(source, "constructor")
    callee = n.Attribute(source, owner, name) if owner else n.Name(source, name)
    return n.Call(source, callee, _arguments(lower, source))


def _creation(lower: Lowering, source: Source) -> n.Node:
    members = lower.all(parts(part(source, "class_body")))
    return n.Call(source, _path(source, field_text(source, "type")), _arguments(lower, source), [], True, members)


def _annotations(lower: Lowering, source: Source) -> list[n.Node]:
    result: list[n.Node] = []
    for annotation in parts(part(source, "modifiers"), "annotation", "marker_annotation"):
        name, given = _path(annotation, field_text(annotation, "name")), _arguments(lower, annotation)
        result.append(lo.make_call(annotation, name, given) if given else name)
    return result


def _variables(lower: Lowering, source: Source) -> n.Node:
    type_, modifiers = field_text(source, "type"), lo.words(part(source, "modifiers"))
    declared: list[n.Node] = []
    for declarator in source.children_by_field_name("declarator") or [source]:
        target, value = lower.field(declarator, "name"), lower.maybe(declarator, "value")
        declared.append(n.Assign(source, target, value, "=", type_ + field_text(declarator, "dimensions"), modifiers))
    return declared[0] if len(declared) == 1 else n.Block(source, declared)


def lower_parameters(lower: Lowering, source: Source) -> list[n.Parameter]:
    listed = source.child_by_field_name("parameters")
    result = []
    for parameter in [listed] if listed and listed.type == "identifier" else parts(listed):
        if declarator := part(parameter, "variable_declarator"):
            type_ = text(next(child for child in parts(parameter) if child.type != "modifiers"))
            result.append(n.Parameter(parameter, field_text(declarator, "name"), type_, None, "rest"))
        else:
            name = field_text(parameter, "name") or text(parameter)
            type_ = field_text(parameter, "type") + field_text(parameter, "dimensions")
            result.append(n.Parameter(parameter, name, type_, None, "positional", _annotations(lower, parameter)))
    return result


def _method(lower: Lowering, source: Source) -> n.Node:
    modifiers = lo.words(part(source, "modifiers"))
    name, parameters, body = field_text(source, "name"), lower_parameters(lower, source), lower.body(source)
    if source.type == "lambda_expression" and body.source.type != "block":
        body = n.Block(body.source, [n.Jump(body.source, "return", value) for value in body.statements])
    return n.Function(
        source, name, _annotations(lower, source), parameters, body, modifiers, field_text(source, "type")
    )


def _class(lower: Lowering, source: Source) -> n.Node:
    listed = parts(part(part(source, "super_interfaces", "extends_interfaces"), "type_list"))
    bases = tuple(text(base).partition("<")[0] for base in [*parts(part(source, "superclass")), *listed])
    members = lower.all(_members(source)) if lower.depth > 1 else []
    return n.Class(source, field_text(source, "name"), _annotations(lower, source), bases, members)


def _members(source: Source) -> list[Source]:
    return lo.flatten(parts(source.child_by_field_name("body")), "enum_body_declarations")


def _try(lower: Lowering, source: Source) -> n.Node:
    body = lower.body(source)
    if resources := source.child_by_field_name("resources"):
        body = n.Block(body.source, [n.With(source, lower.all(parts(resources)), body)])
    handlers = []
    for clause in parts(source, "catch_clause"):
        caught = part(clause, "catch_formal_parameter") or clause
        types = tuple(map(text, parts(part(caught, "catch_type"))))
        handlers.append(n.Handler(clause, types, field_text(caught, "name"), lower.body(clause)))
    return n.Try(source, body, handlers, None, lower.optional_body(part(part(source, "finally_clause"), "block")))


def _resource(lower: Lowering, source: Source) -> n.Node:
    return _variables(lower, source) if source.child_by_field_name("value") else lo.inner(lower, source)


def _switch(lower: Lowering, source: Source) -> n.Node:
    cases = []
    for case in parts(source.child_by_field_name("body")):
        values = lower.all(value for label in parts(case, "switch_label") for value in parts(label))
        body = lower.statements(case, (child for child in parts(case) if child.type != "switch_label"))
        cases.append(n.SwitchCase(case, values, body, falls_through=case.type != "switch_rule"))
    return n.Switch(source, lower.maybe(source, "condition"), cases)


def _for_each(lower: Lowering, source: Source) -> n.Node:
    target = n.Assign(source, lower.field(source, "name"), None, "=", field_text(source, "type"))
    return n.Loop(source, target, lower.field(source, "value"), None, lower.body(source))


def _synchronized(lower: Lowering, source: Source) -> n.Node:
    return n.With(source, lower.all(parts(source, "parenthesized_expression")), lower.body(source), locks=True)


def _instanceof(lower: Lowering, source: Source) -> n.Node:
    type_ = source.child_by_field_name("right") or source
    return n.Operation(source, "instanceof", [lower.field(source, "left"), _path(type_, text(type_))])


def _classify(source: Source) -> OutlineEntry:
    if source.type in _CLASSES:
        return OutlineEntry("class", field_text(source, "name"), _members(source))
    if source.type in _METHODS:
        return OutlineEntry("function", field_text(source, "name"))
    named = source if source.type == "enum_constant" else source.child_by_field_name("declarator")
    return OutlineEntry("statement", field_text(named, "name") if named else "")


def _imports(root: Source) -> Iterator[Import]:
    for source in parts(root, "import_declaration"):
        path = text(part(source, "scoped_identifier", "identifier"))
        if part(source, "asterisk"):
            yield Import(path, "*", "", lo.line(source))
        else:
            module, _, name = path.rpartition(".")
            yield Import(module, name, name, lo.line(source))


def _package_of(path: str) -> str:
    """The file's folder. A package's tests are in a second source tree."""
    return posixpath.dirname(path).replace("src/test/", "src/main/")


_BUILDERS: dict[str, lo.Builder] = {
    **lo.COMMON,
    **dict.fromkeys(_CLASSES, _class),
    **dict.fromkeys((*_METHODS, "lambda_expression"), _method),
    **dict.fromkeys(_VARIABLES, _variables),
    **dict.fromkeys((f"{kind}_literal" for kind in _NUMBERS), lo.number),
    **dict.fromkeys(("string_literal", "character_literal"), lo.quoted),
    **dict.fromkeys(("method_invocation", "explicit_constructor_invocation"), _invocation),
    **dict.fromkeys(("array_initializer", "element_value_array_initializer"), lo.collection),
    **dict.fromkeys(("try_statement", "try_with_resources_statement"), _try),
    **dict.fromkeys(("constructor_body", "static_initializer"), lo.block),
    **dict.fromkeys(("super", "type_identifier"), lo.name),
    "null_literal": lo.constant(None),
    "this": lo.this,
    "field_access": lo.attribute("object", "field"),
    "array_access": lo.index("array", "index"),
    "object_creation_expression": _creation,
    "array_creation_expression": lambda lower, source: lower.maybe(source, "value") or lo.other(lower, source),
    "element_value_pair": lambda lower, source: n.Keyword(
        source, field_text(source, "key"), lower.field(source, "value")
    ),
    "unary_expression": lo.unary("operand"),
    "cast_expression": lambda lower, source: n.Cast(source, field_text(source, "type"), lower.field(source, "value")),
    "instanceof_expression": _instanceof,
    "for_statement": lo.counting_loop("init", "update"),
    "enhanced_for_statement": _for_each,
    "labeled_statement": lambda lower, source: lower.statements(source, parts(source)[1:]),
    "resource": _resource,
    "switch_expression": _switch,
    "synchronized_statement": _synchronized,
}

_REQUEST_SIGNS = (
    "request.getParameter", "ServletRequest", "WebRequest", "MultipartFile", "RequestParam", "PathVariable",
    "RequestHeader", "RequestBody", "RequestPart", "CookieValue", "ModelAttribute", "QueryParam", "PathParam",
    "FormParam", "HeaderParam", "CookieParam", "Mapping", "ServerRequest", "ServerHttpRequest", "HttpExchange",
    "DataFetchingEnvironment", "@Argument", "@InputArgument", "ZipEntry", "JarEntry", "ArchiveEntry", "getNextEntry",
    ".ws.rs.", "ServerSocket",
)  # fmt: skip

_SERVER_WORDS = (
    "servlet", "springframework", "jakarta", "javaee", "jersey", "quarkus", "dropwizard", "graphql",
    "HttpServletRequest", "QueryParam", "HttpExchange",
)  # fmt: skip

JAVA = Language(
    name="Java",
    family="java",
    grammar="tree_sitter_java:language",
    builders=_BUILDERS,
    classify=_classify,
    imports=_imports,
    complete=complete_braces,
    lexicon=Lexicon(
        comment=C_COMMENT,
        string=f'{TRIPLE_QUOTED}|(?!"""){QUOTED}',
        escaped_sign=rb"(?i)\\u+00(0[ad]|2[2789af]|5[b-d]|7[bd])",
        requires_semicolons=True,
        allows_trailing_commas=False,
    ),
    semantics=Semantics(
        package_of=_package_of,
        imports_members=True,
        implicit_this=True,
        first_class_functions=False,
        overloads=True,
        static_types=True,
        truncating_division=True,
    ),
    taint=TaintSupport(
        request_signs=_REQUEST_SIGNS,
        server_words=_SERVER_WORDS,
        manifests=("pom.xml", "build.gradle", "build.gradle.kts"),
        resolve_joins_paths=True,
        redirect_prefix="redirect:",
        splits_commands=True,
    ),
)
