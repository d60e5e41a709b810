"""Go's syntax and semantics."""

import posixpath
from collections.abc import Iterator

from reviewlab.analysis.syntax import lowering as lo
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.fragments import complete_braces
from reviewlab.analysis.syntax.language import Import, Language, OutlineEntry, Semantics, TaintSupport
from reviewlab.analysis.syntax.lexing import C_COMMENT, QUOTED, Lexicon
from reviewlab.analysis.syntax.lowering import Lowering, Source, field_text, part, parts, text

_GROUPS = ("const_declaration", "var_declaration", "var_spec_list", "type_declaration")
_SPECS = ("const_spec", "var_spec", "type_spec", "type_alias")


def _list(lower: Lowering, source: Source) -> n.Node:
    return lo.inner(lower, source) if len(parts(source)) == 1 else lo.collection(lower, source)


def _call(lower: Lowering, source: Source) -> n.Node:
    call = n.Call(source, lower.field(source, "function"), lower.all(parts(source.child_by_field_name("arguments"))))
    return n.Jump(source, "raise", call) if n.dotted(call.callee) == "panic" else call


def _composite(lower: Lowering, source: Source) -> n.Node:
    """A struct's literal is a call of its type, with its fields as keywords."""
    items = lower.all(parts(source.child_by_field_name("body")))
    fields = [n.Keyword(item.source, item.name.text, item.value) for item in items if isinstance(item, n.KeyValue)]
    others = [item for item in items if not isinstance(item, n.KeyValue)]
    return n.Call(source, lower.field(source, "type"), others, fields, is_new=True)


def _spec(lower: Lowering, source: Source) -> n.Node:
    names = lower.all(name for name in source.children_by_field_name("name") if name.is_named)
    target = names[0] if len(names) == 1 else n.Collection(source, names)
    return n.Assign(source, target, lower.maybe(source, "value"), "=", field_text(source, "type") or "var")


def _with_initializer(build: lo.Builder) -> lo.Builder:
    return lambda lower, source: lo.block_of(source, [lower.maybe(source, "initializer"), build(lower, source)])


def _for(lower: Lowering, source: Source) -> n.Node:
    clause = next((child for child in parts(source) if child.type != "block"), None)
    body = lower.body(source)
    if clause and clause.type == "range_clause":
        return n.Loop(source, lower.maybe(clause, "left"), lower.field(clause, "right"), None, body)
    if clause and clause.type == "for_clause":
        loop = n.Loop(source, None, None, lower.maybe(clause, "condition"), body, lower.body(clause, "update"))
        return lo.block_of(source, [lower.maybe(clause, "initializer"), loop])
    return n.Loop(source, None, None, lower.node(clause) if clause else None, body)


def _switch(lower: Lowering, source: Source) -> n.Node:
    cases = []
    for case in parts(source, "expression_case", "type_case", "communication_case", "default_case"):
        labels = [child for child in parts(case) if child.type != "statement_list"]
        values = lo.flatten(labels, "expression_list")
        cases.append(n.SwitchCase(case, lower.all(values), lower.statements(case, parts(case, "statement_list"))))
    return n.Switch(source, lower.maybe(source, "value"), cases)


def _function(lower: Lowering, source: Source) -> n.Node:
    parameters = []
    for declaration in parts(source.child_by_field_name("parameters")):
        kind = "rest" if declaration.type == "variadic_parameter_declaration" else "positional"
        names = [text(name) for name in declaration.children_by_field_name("name") if name.is_named]
        parameters += [
            n.Parameter(declaration, name, field_text(declaration, "type"), None, kind) for name in names or ["_"]
        ]
    receiver = part(source.child_by_field_name("receiver"))
    own_name = field_text(receiver, "name") if receiver else ""
    name, returns = field_text(source, "name"), field_text(source, "result")
    return n.Function(source, name, [], parameters, lower.body(source), (), returns, own_name)


def _classify(source: Source) -> OutlineEntry:
    if source.type in ("function_declaration", "method_declaration"):
        receiver = part(source.child_by_field_name("receiver"))
        owner = field_text(receiver, "type").lstrip("*").partition("[")[0] if receiver else ""
        return OutlineEntry("function", field_text(source, "name"), owner=owner)
    if source.type in _GROUPS:
        return OutlineEntry("group", members=parts(source))
    return OutlineEntry("statement", field_text(source, "name") if source.type in _SPECS else "")


def _imports(root: Source) -> Iterator[Import]:
    for declaration in parts(root, "import_declaration"):
        for source in parts(part(declaration, "import_spec_list") or declaration, "import_spec"):
            module = field_text(source, "path")[1:-1]
            yield Import(module, "", field_text(source, "name") or module.rpartition("/")[2], lo.line(source))


_BUILDERS: dict[str, lo.Builder] = {
    **lo.COMMON,
    **dict.fromkeys(("function_declaration", "method_declaration", "func_literal"), _function),
    **dict.fromkeys(("int_literal", "float_literal"), lo.number),
    **dict.fromkeys(("interpreted_string_literal", "raw_string_literal", "rune_literal"), lo.quoted),
    **dict.fromkeys(("expression_switch_statement", "type_switch_statement"), _with_initializer(_switch)),
    **dict.fromkeys(("inc_statement", "dec_statement"), lo.increment),
    **dict.fromkeys(("const_spec", "var_spec"), _spec),
    **dict.fromkeys((*_GROUPS, "statement_list"), lo.block),
    **dict.fromkeys(("type_identifier", "package_identifier"), lo.name),
    "nil": lo.constant(None),
    "expression_list": _list,
    "selector_expression": lo.attribute("operand", "field"),
    "qualified_type": lo.attribute("package", "name"),
    "index_expression": lo.index("operand", "index"),
    "slice_expression": lambda lower, source: n.Index(
        source, lower.field(source, "operand"), n.Other(source, "slice", lower.all(parts(source)[1:]))
    ),
    "unary_expression": lo.unary("operand"),
    "type_assertion_expression": lambda lower, source: n.Cast(
        source, field_text(source, "type"), lower.field(source, "operand")
    ),
    "call_expression": _call,
    "variadic_argument": lo.prefixed("spread"),
    "composite_literal": _composite,
    "literal_value": lo.collection,
    "literal_element": lo.inner,
    "keyed_element": lo.pair,
    "assignment_statement": lo.assignment,
    "short_var_declaration": lambda lower, source: n.Assign(
        source, lower.field(source, "left"), lower.field(source, "right"), "=", "var"
    ),
    "if_statement": _with_initializer(lo.if_statement),
    "for_statement": _for,
    "select_statement": _switch,
    "defer_statement": lo.prefixed("defer"),
    "go_statement": lo.prefixed("go"),
}

GO = Language(
    name="Go",
    family="go",
    grammar="tree_sitter_go:language",
    builders=_BUILDERS,
    classify=_classify,
    imports=_imports,
    complete=complete_braces,
    lexicon=Lexicon(comment=C_COMMENT, string=f"`[^`]*`|{QUOTED}"),
    semantics=Semantics(
        package_of=posixpath.dirname,
        imports_folders=True,
        methods_outside_classes=True,
        spreads_results=True,
        static_types=True,
        null="nil",
        null_is_empty=True,
        truncating_division=True,
    ),
    taint=TaintSupport(
        request_signs=("http.Request", "gin.Context", "echo.Context", "fiber.Ctx", "archive/zip", "archive/tar"),
        server_words=("ResponseWriter", "gin", "echo", "fiber"),
        ranges_over_pairs=True,
        sniffs_responses=True,
    ),
)
