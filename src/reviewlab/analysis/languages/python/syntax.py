"""Python's syntax and semantics."""

import builtins
from collections.abc import Iterator

from reviewlab.analysis.syntax import lowering as lo
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.fragments import complete_blocks
from reviewlab.analysis.syntax.language import Import, Language, OutlineEntry, Semantics, TaintSupport
from reviewlab.analysis.syntax.lexing import QUOTED, TRIPLE_QUOTED, Lexicon
from reviewlab.analysis.syntax.lowering import Lowering, Source, field_text, part, parts, text

_SPLATS = {"list_splat_pattern": "rest", "dictionary_splat_pattern": "options"}
_HOLDS_IMPORTS = ("module", "block", "ERROR", "_statement", "_clause", "_definition")


def _string(lower: Lowering, source: Source) -> n.Node:
    pieces = [
        n.Literal(piece, text(piece)) if piece.type == "string_content" else lower.field(piece, "expression")
        for string in (parts(source) if source.type == "concatenated_string" else [source])
        for piece in parts(string, "string_content", "interpolation")
    ]
    if all(piece.source.type == "string_content" for piece in pieces):
        return n.Literal(source, "".join(piece.text for piece in pieces))
    return n.Template(source, pieces)


def _call(lower: Lowering, source: Source) -> n.Node:
    arguments = source.child_by_field_name("arguments")
    given = lower.all([arguments] if arguments and arguments.type != "argument_list" else parts(arguments))
    return lo.make_call(source, lower.field(source, "function"), given)


def _comparison(lower: Lowering, source: Source) -> n.Node:
    operands = parts(source)
    ops = [" ".join(text(op).split()) for op in source.children_by_field_name("operators")]
    tests: list[n.Node] = [
        n.Operation(source, op, lower.all(operands[at : at + 2])) for at, op in enumerate(ops[: len(operands) - 1])
    ]
    return tests[0] if len(tests) == 1 else n.Operation(source, "and", tests)


def _ternary(lower: Lowering, source: Source) -> n.Node:
    if len(children := parts(source)) != 3:
        return lo.other(lower, source)
    then, condition, otherwise = lower.all(children)
    return n.Conditional(source, condition, then, otherwise)


def _comprehension(lower: Lowering, source: Source) -> n.Node:
    result = lower.field(source, "body")
    for clause in reversed(parts(source, "for_in_clause", "if_clause")):
        body = n.Block(result.source, [result])
        if clause.type == "if_clause":
            result = n.If(clause, lo.inner(lower, clause), body)
        else:
            result = n.Loop(source, lower.field(clause, "left"), lower.field(clause, "right"), None, body)
    return result


def _assignment(lower: Lowering, source: Source) -> n.Node:
    target, value = lower.field(source, "left"), lower.maybe(source, "right")
    return n.Assign(source, target, value, type=field_text(source, "type"))


def _if(lower: Lowering, source: Source) -> n.Node:
    clauses = parts(source, "elif_clause")
    if len(clauses) > lo.MAX_DEPTH:
        raise lo.too_deep()
    otherwise = _else(lower, source)
    for clause in reversed(clauses):
        branch = n.If(clause, lower.field(clause, "condition"), lower.body(clause, "consequence"), otherwise)
        otherwise = n.Block(clause, [branch])
    return n.If(source, lower.field(source, "condition"), lower.body(source, "consequence"), otherwise)


def _else(lower: Lowering, source: Source) -> n.Block | None:
    return lower.optional_body(part(part(source, "else_clause"), "block"))


def _loop(lower: Lowering, source: Source) -> n.Node:
    target, iterable, condition = (lower.maybe(source, field) for field in ("left", "right", "condition"))
    return n.Loop(source, target, iterable, condition, lower.body(source), None, _else(lower, source))


def _try(lower: Lowering, source: Source) -> n.Node:
    handlers = [_handler(lower, clause) for clause in parts(source, "except_clause")]
    finalizer = lower.optional_body(part(part(source, "finally_clause"), "block"))
    return n.Try(source, lower.body(source), handlers, _else(lower, source), finalizer)


def _handler(lower: Lowering, source: Source) -> n.Handler:
    caught, alias = source.child_by_field_name("value"), ""
    if caught and caught.type == "as_pattern":
        alias = field_text(caught, "alias")
        caught = part(caught)
    types = parts(caught) if caught and caught.type in ("tuple", "parenthesized_expression") else [caught]
    body = lower.statements(source, parts(source, "block"))
    return n.Handler(source, tuple(text(type_) for type_ in types if type_), alias, body)


def _with(lower: Lowering, source: Source) -> n.Node:
    items = [lower.field(item, "value") for item in parts(part(source, "with_clause"))]
    return n.With(source, items, lower.body(source))


def _named_item(lower: Lowering, source: Source) -> n.Node:
    return n.Assign(source, lower.field(source, "alias"), lower.node(parts(source)[0]))


def _match(lower: Lowering, source: Source) -> n.Node:
    cases = []
    for case in parts(source.child_by_field_name("body"), "case_clause"):
        patterns = [inner for pattern in parts(case, "case_pattern") for inner in parts(pattern)]
        values = lower.all(lo.flatten(patterns, "union_pattern"))
        if len(parts(case, "case_pattern")) > 1:  # `case a, b:` is one sequence, and no choice
            values = [n.Collection(patterns[0], values)]
        values += lower.all(parts(case, "if_clause"))
        cases.append(n.SwitchCase(case, values, lower.body(case, "consequence")))
    return n.Switch(source, lower.maybe(source, "subject"), cases)


def _parameters(lower: Lowering, source: Source) -> list[n.Parameter]:
    result: list[n.Parameter] = []
    kind = "plain"
    for parameter in parts(source.child_by_field_name("parameters")):
        if parameter.type == "positional_separator":
            for earlier in result:
                earlier.kind = "positional"
        elif parameter.type == "keyword_separator":
            kind = "keyword"
        else:
            named = (
                parameter.child_by_field_name("name")
                or (parameter.type == "typed_parameter" and part(parameter))
                or parameter
            )
            own_kind = _SPLATS.get(named.type, kind)
            default = lower.maybe(parameter, "value")
            result.append(
                n.Parameter(parameter, text(named).lstrip("*"), field_text(parameter, "type"), default, own_kind)
            )
            kind = "keyword" if own_kind == "rest" else kind
    return result


def _definition(lower: Lowering, whole: Source) -> n.Node:
    source = whole.child_by_field_name("definition") or whole
    name = field_text(source, "name")
    decorators = [lo.inner(lower, decorator) for decorator in parts(whole, "decorator")]
    if source.type == "class_definition":
        bases = tuple(map(text, parts(source.child_by_field_name("superclasses"))))
        return n.Class(whole, name, decorators, bases, lower.body(source).statements if lower.depth > 1 else [])
    modifiers = ("async",) if "async" in lo.words(source) else ()
    returns = field_text(source, "return_type")
    return n.Function(whole, name, decorators, _parameters(lower, source), lower.body(source), modifiers, returns)


def _lambda(lower: Lowering, source: Source) -> n.Node:
    body = n.Block(source, [n.Jump(source, "return", lower.field(source, "body"))])
    return n.Function(source, "", [], _parameters(lower, source), body)


def _classify(whole: Source) -> OutlineEntry:
    source = whole.child_by_field_name("definition") or whole
    if source.type == "class_definition":
        return OutlineEntry("class", field_text(source, "name"), parts(source.child_by_field_name("body")))
    if source.type == "function_definition":
        return OutlineEntry("function", field_text(source, "name"))
    assigned = part(source, "assignment") if source.type == "expression_statement" else None
    target = assigned.child_by_field_name("left") if assigned else None
    return OutlineEntry("statement", text(target) if target and target.type == "identifier" else "")


def _imports(root: Source) -> Iterator[Import]:
    pending = [root]
    while pending:
        source = pending.pop()
        if source.type in ("import_statement", "import_from_statement"):
            module = field_text(source, "module_name")
            if part(source, "wildcard_import"):
                yield Import(module, "*", "", lo.line(source))
            for imported in source.children_by_field_name("name"):
                name, alias = field_text(imported, "name") or text(imported), field_text(imported, "alias")
                yield Import(module or name, name if module else "", alias or name, lo.line(imported))
        elif source.type.endswith(_HOLDS_IMPORTS) and b"import" in (source.text or b""):
            pending += reversed(source.named_children)


_BUILDERS: dict[str, lo.Builder] = {
    **lo.COMMON,
    **dict.fromkeys(("string", "concatenated_string"), _string),
    **dict.fromkeys(("integer", "float"), lo.number),
    **dict.fromkeys(("list", "tuple", "set", "dictionary", "expression_list"), lo.collection),
    **dict.fromkeys(("pattern_list", "tuple_pattern", "list_pattern"), lo.collection),
    **dict.fromkeys(("list_comprehension", "set_comprehension"), _comprehension),
    **dict.fromkeys(("dictionary_comprehension", "generator_expression"), _comprehension),
    **dict.fromkeys(("list_splat", "dictionary_splat"), lo.prefixed("spread")),
    **dict.fromkeys(("binary_operator", "boolean_operator"), lo.binary),
    **dict.fromkeys(("for_statement", "while_statement"), _loop),
    **dict.fromkeys(("function_definition", "class_definition", "decorated_definition"), _definition),
    "none": lo.constant(None),
    "attribute": lo.attribute("object", "attribute"),
    "subscript": lo.index("value", "subscript"),
    "slice": lambda lower, source: n.Other(source, "slice " + "".join(text(source).split()), lower.all(parts(source))),
    "call": _call,
    "keyword_argument": lambda lower, source: n.Keyword(
        source, field_text(source, "name"), lower.field(source, "value")
    ),
    "comparison_operator": _comparison,
    "not_operator": lambda lower, source: n.Unary(source, "not", lower.field(source, "argument")),
    "unary_operator": lo.unary("argument"),
    "await": lo.prefixed("await"),
    "conditional_expression": _ternary,
    "lambda": _lambda,
    "assignment": _assignment,
    "augmented_assignment": lo.assignment,
    "named_expression": lambda lower, source: n.Assign(
        source, lower.field(source, "name"), lower.field(source, "value")
    ),
    "if_statement": _if,
    "try_statement": _try,
    "with_statement": _with,
    "as_pattern": _named_item,
    "as_pattern_target": lo.inner,
    "match_statement": _match,
    "raise_statement": lo.jump("raise"),
    "pass_statement": lo.nothing,
}

_REQUEST_SIGNS = (
    "from flask", "import flask", "from quart", "import quart", "from django", "import django", "rest_framework",
    "from fastapi", "import fastapi", "from starlette", "from ninja", "from litestar", "from sanic", "bottle",
    "aiohttp import web", "aiohttp.web", "cherrypy", "graphene", "ariadne", "strawberry", "from graphql",
    "HttpRequest", "RequestHandler", "WebSocketHandler", "FieldStorage", "self.get_argument", "self.get_query_argument",
    "self.get_body_argument", "request.args", "request.form", "request.GET", "request.POST", "request.COOKIES",
    "request.FILES", "request.query_params", "request.path_params", "request.match", "request.get_json",
    "request.get_data", "zipfile", "tarfile", "cleaned_data", "validated_data",
)  # fmt: skip

_SERVER_WORDS = (
    "flask", "quart", "django", "fastapi", "starlette", "litestar", "sanic", "bottle", "cherrypy", "graphene",
    "ariadne", "strawberry", "aiohttp", "tornado", "do_GET", "do_POST",
)  # fmt: skip

PYTHON = Language(
    name="Python",
    family="python",
    grammar="tree_sitter_python:language",
    builders=_BUILDERS,
    classify=_classify,
    imports=_imports,
    complete=complete_blocks,
    lexicon=Lexicon(
        comment=r"#[^\n]*|\\\r?\n",
        string=rf"[a-zA-Z]{{0,2}}(?:{TRIPLE_QUOTED}|'''(?:\\.|[^\\])*?'''|{QUOTED})",
        line_comment="#",
        is_indented=True,
        reports_errors=False,  # ruff does, with an up-to-date parser
    ),
    semantics=Semantics(
        package_file="__init__",
        builtins=frozenset(dir(builtins)),
        declares_variables=False,
        explicit_self=True,
        constructor="__init__",
        callable_classes=True,
        decorators_wrap=True,
        has_checkers=True,
        null="None",
        not_operator="not ",
        break_leaves_switch=False,
    ),
    taint=TaintSupport(
        request_signs=_REQUEST_SIGNS,
        server_words=_SERVER_WORDS,
        manifests=("pyproject.toml", "requirements.txt"),
        map_literals=("dictionary",),
        slash_joins_paths=True,
        tuple_responses=True,
    ),
)
