"""JavaScript and TypeScript, whose grammars share their names."""

from collections.abc import Iterator
from dataclasses import replace

from reviewlab.analysis.syntax import lowering as lo
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.fragments import complete_braces
from reviewlab.analysis.syntax.language import Import, Language, OutlineEntry, Semantics, TaintSupport
from reviewlab.analysis.syntax.lexing import C_COMMENT, QUOTED, Lexicon
from reviewlab.analysis.syntax.lowering import Lowering, Source, field_text, part, parts, text

_CLASSES = ("class_declaration", "abstract_class_declaration", "class")
_FUNCTIONS = (
    "function_declaration", "generator_function_declaration", "method_definition", "function_expression",
    "generator_function", "arrow_function",
)  # fmt: skip
_VARIABLES = ("lexical_declaration", "variable_declaration")
_FIELDS = ("field_definition", "public_field_definition")
_NAMES = ("property_identifier", "shorthand_property_identifier", "shorthand_property_identifier_pattern", "super")


def _declared(whole: Source) -> tuple[Source, str]:
    """What a statement or field declares, through `export` and `const name =`, and its name."""
    source = whole
    if whole.type == "export_statement":
        source = whole.child_by_field_name("declaration") or whole.child_by_field_name("value") or whole
    if source.type in _VARIABLES and len(declarators := parts(source)) == 1:
        source = declarators[0]
    named = source.child_by_field_name("name") or source.child_by_field_name("property")
    value = source.child_by_field_name("value") if source.type in ("variable_declarator", *_FIELDS) else None
    name = text(named) if named and named.type.endswith("identifier") else ""
    return (value if value and value.type in _FUNCTIONS and name else source), name


def _decorators(lower: Lowering, whole: Source) -> list[n.Node]:
    found = parts(whole, "decorator")
    # TypeScript's grammar puts a method's decorators beside it.
    before = whole.prev_named_sibling if whole.type == "method_definition" else None
    while before and before.type in ("decorator", "comment"):
        found = [before, *found] if before.type == "decorator" else found
        before = before.prev_named_sibling
    return [lo.inner(lower, decorator) for decorator in found]


def _parameter(lower: Lowering, source: Source) -> n.Parameter:
    pattern = source.child_by_field_name("pattern") or source.child_by_field_name("left") or source
    default = lower.maybe(source, "value") or lower.maybe(source, "right")
    if source.type == "optional_parameter":
        default = default or n.Literal(source, None)
    kind = "rest" if pattern.type == "rest_pattern" else "positional"
    type_ = field_text(source, "type").lstrip(": ")
    return n.Parameter(source, text(pattern).lstrip("."), type_, default, kind, _decorators(lower, source))


def _declaration(lower: Lowering, whole: Source) -> n.Node:
    source, name = _declared(whole)
    if source.type in _CLASSES:
        heritage = parts(part(source, "class_heritage"))
        bases = tuple(field_text(base, "value") or text(base) for base in heritage)
        members = lower.all(parts(source.child_by_field_name("body"))) if lower.depth > 1 else []
        decorators = _decorators(lower, source) + (_decorators(lower, whole) if whole != source else [])
        return n.Class(whole, name, decorators, bases, members)
    if source.type in _FUNCTIONS:
        return lower_function(lower, whole, source, name)
    if whole.type == "export_statement":
        return lower.node(inner) if (inner := whole.child_by_field_name("declaration")) else lo.other(lower, whole)
    if whole.type in _FIELDS:
        return n.Assign(whole, n.Name(whole, name), lower.maybe(whole, "value"))
    keyword = "".join(lo.words(whole)[:1])
    declared: list[n.Node] = [
        n.Assign(whole, lower.field(declarator, "name"), lower.maybe(declarator, "value"), "=", keyword)
        for declarator in parts(whole)
    ]
    return declared[0] if len(declared) == 1 else n.Block(whole, declared)


def lower_function(lower: Lowering, whole: Source, source: Source, name: str) -> n.Function:
    listed = source.children_by_field_name("parameter") or parts(source.child_by_field_name("parameters"))
    parameters = [_parameter(lower, parameter) for parameter in listed if field_text(parameter, "pattern") != "this"]
    body = lower.body(source)
    if source.type == "arrow_function" and body.source.type != "statement_block":
        body = n.Block(body.source, [n.Jump(body.source, "return", value) for value in body.statements])
    modifiers = tuple(word for word in lo.words(source) if word != "function")
    returns = field_text(source, "return_type").lstrip(": ")
    return n.Function(whole, name, _decorators(lower, whole), parameters, body, modifiers, returns)


def _call(lower: Lowering, source: Source) -> n.Node:
    callee = lower.maybe(source, "function") or lower.field(source, "constructor")
    arguments = source.child_by_field_name("arguments")
    given = lower.all([arguments] if arguments and arguments.type != "arguments" else parts(arguments))
    return n.Call(source, callee, given, [], source.type == "new_expression")


def _template(lower: Lowering, source: Source) -> n.Node:
    if not part(source, "template_substitution"):
        return lo.quoted(lower, source)
    pieces = [
        lo.inner(lower, piece) if piece.type == "template_substitution" else n.Literal(piece, text(piece))
        for piece in parts(source)
    ]
    return n.Template(source, pieces)


def _try(lower: Lowering, source: Source) -> n.Node:
    handlers = [
        n.Handler(clause, (), field_text(clause, "parameter"), lower.body(clause))
        for clause in parts(source, "catch_clause")
    ]
    finalizer = lower.optional_body(part(part(source, "finally_clause"), "statement_block"))
    return n.Try(source, lower.body(source), handlers, None, finalizer)


def _switch(lower: Lowering, source: Source) -> n.Node:
    cases = []
    for case in parts(source.child_by_field_name("body")):
        body = lower.statements(case, case.children_by_field_name("body"))
        cases.append(n.SwitchCase(case, lower.all(case.children_by_field_name("value")), body, falls_through=True))
    return n.Switch(source, lower.maybe(source, "value"), cases)


def _for_each(lower: Lowering, source: Source) -> n.Node:
    return n.Loop(source, lower.field(source, "left"), lower.field(source, "right"), None, lower.body(source))


def _cast(lower: Lowering, source: Source) -> n.Node:
    value, *type_ = parts(source)
    return n.Cast(source, "".join(map(text, type_)), lower.node(value))


def _classify(whole: Source) -> OutlineEntry:
    source, name = _declared(whole)
    if source.type in _CLASSES:
        return OutlineEntry("class", name, parts(source.child_by_field_name("body")))
    return OutlineEntry("function" if source.type in _FUNCTIONS else "statement", name)


def _imports(root: Source) -> Iterator[Import]:
    for source in parts(root, "import_statement", "export_statement"):
        module, line = field_text(source, "source")[1:-1], lo.line(source)
        if module and source.type == "export_statement" and not part(source, "export_clause", "namespace_export"):
            yield Import(module, "*", "", line)
        for clause in [*parts(part(source, "import_clause")), *parts(source, "export_clause")] if module else []:
            if clause.type == "identifier":
                yield Import(module, "default", text(clause), line)
            elif clause.type == "namespace_import":
                yield Import(module, "", text(part(clause)), line)
            for specifier in parts(clause, "import_specifier", "export_specifier"):
                name = field_text(specifier, "name")
                yield Import(module, name, field_text(specifier, "alias") or name, lo.line(specifier))
    for declaration in parts(root, *_VARIABLES):
        for declarator in parts(declaration):
            yield from _find_requires(declarator)


def _find_requires(declarator: Source) -> Iterator[Import]:
    value, target = declarator.child_by_field_name("value"), declarator.child_by_field_name("name")
    if value and target and value.type == "call_expression" and field_text(value, "function") == "require":
        module = text(part(value.child_by_field_name("arguments")))[1:-1]
        if target.type == "identifier":
            yield Import(module, "", text(target), lo.line(target))
        for binding in parts(target):
            name = field_text(binding, "key") or text(binding)
            yield Import(module, name, field_text(binding, "value") or name, lo.line(binding))


def _find_pattern(parameter: Source) -> Source | None:
    pattern = parameter.child_by_field_name("pattern") or parameter.child_by_field_name("left") or parameter
    return pattern if pattern.type in ("object_pattern", "array_pattern") else None


def _read_pattern(item: n.Node) -> tuple[str | None, n.Node, n.Node | None]:
    key, target = None, item
    if item.grammar_type == "rest_pattern" and item.children:
        return "", item.children[0], None
    if item.grammar_type == "pair_pattern" and len(item.children) == 2:
        key, target = item.children[0].text.strip("\"'"), item.children[1]
    has_default = target.grammar_type.endswith("assignment_pattern") and len(target.children) == 2
    target, default = target.children if has_default else (target, None)
    return (target.text if target.grammar_type.startswith("shorthand") else key), target, default


_REQUEST_SIGNS = (
    "req.", "req,", "request.", "request,", "Request", "ctx.", "res)", "res:", "@nestjs/", "earchParams", "Query:",
    "getServerSideProps", "next/headers", "function GET", "function POST", "function PUT", "function DELETE",
    "Mutation:", "location.", "document.URL", "document.documentURI", "document.baseURI", "document.referrer",
    "window.name", "useRoute", "$route", "ActivatedRoute", "'message'", '"message"', "socket.on", "ws.on", "readdir",
    "entryName", "adm-zip", "'entry'", '"entry"', "createServer", "innerHTML", "insertAdjacentHTML", ".html(", "$(",
)  # fmt: skip

_SERVER_WORDS = (
    "express", "koa", "fastify", "hapi", "hono", "next", "nestjs", "graphql", "react", "vue", "angular", "req",
    "request", "searchParams", "location",
)  # fmt: skip

_BUILDERS: dict[str, lo.Builder] = {
    **lo.COMMON,
    **dict.fromkeys((*_CLASSES, *_FUNCTIONS, *_VARIABLES, *_FIELDS, "export_statement"), _declaration),
    **dict.fromkeys(_NAMES, lo.name),
    **dict.fromkeys(("null", "undefined"), lo.constant(None)),
    **dict.fromkeys(("array", "object", "array_pattern", "object_pattern"), lo.collection),
    **dict.fromkeys(("call_expression", "new_expression"), _call),
    **dict.fromkeys(("as_expression", "satisfies_expression", "non_null_expression"), _cast),
    **dict.fromkeys(("statement_block", "else_clause"), lo.block),
    "decorator": lo.nothing,
    "this": lo.this,
    "number": lo.number,
    "string": lo.quoted,
    "template_string": _template,
    "member_expression": lo.attribute("object", "property"),
    "subscript_expression": lo.index("object", "index"),
    "unary_expression": lo.unary("argument"),
    "await_expression": lo.prefixed("await"),
    "spread_element": lo.prefixed("spread"),
    "augmented_assignment_expression": lo.assignment,
    "for_statement": lo.counting_loop("initializer", "increment"),
    "for_in_statement": _for_each,
    "try_statement": _try,
    "switch_statement": _switch,
}

JAVASCRIPT = Language(
    name="JavaScript",
    family="javascript",
    grammar="tree_sitter_javascript:language",
    builders=_BUILDERS,
    classify=_classify,
    imports=_imports,
    complete=complete_braces,
    lexicon=Lexicon(comment=rf"{C_COMMENT}|\A#![^\n]*", string=QUOTED, has_templates_and_regexes=True, has_jsx=True),
    semantics=Semantics(
        package_file="index", constructor="constructor", checks_arity=False, surplus_reader="arguments"
    ),
    taint=TaintSupport(
        request_signs=_REQUEST_SIGNS,
        server_words=_SERVER_WORDS,
        manifests=("package.json",),
        map_literals=("object",),
        find_pattern=_find_pattern,
        read_pattern=_read_pattern,
        erases_types=True,
        replaces_once=True,
    ),
)
TYPESCRIPT = replace(
    JAVASCRIPT,
    name="TypeScript",
    grammar="tree_sitter_typescript:language_typescript",
    lexicon=JAVASCRIPT.lexicon._replace(has_jsx=False),
    semantics=JAVASCRIPT.semantics._replace(checks_arity=True, surplus_reader="", static_types=True),
)
TSX = replace(
    TYPESCRIPT,
    grammar="tree_sitter_typescript:language_tsx",
    lexicon=JAVASCRIPT.lexicon,
)
