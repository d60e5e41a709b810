"""The rule `unreachable-code`."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, pairwise

from reviewlab.analysis.compare.comparison import ParsedFile
from reviewlab.analysis.syntax import nodes as n
from reviewlab.rules.example import new_file
from reviewlab.rules.exemption import Exemption, find_exemption
from reviewlab.rules.rule import FileRule, Hit, cite, quote_start

_DECLARATIONS = ("type_alias_declaration", "interface_declaration", "function_declaration", "ERROR")


def _find_dead_code(function: n.Function, version: ParsedFile) -> Iterator[Hit]:
    # The statements outside any function are not all there, nor in a row.
    for block in (block for block in function.find(n.Block) if function.name or block is not function.body):
        running = [statement for statement in block.statements if statement.grammar_type not in _DECLARATIONS]
        pairs = (pair for pair in pairwise(running) if _ends_in_jump(pair[0]) and _is_cut_off(*pair, function, version))
        for before, statement in islice(pairs, 1):
            title = f"{quote_start(statement)} can never run: {quote_start(before)} always leaves before it"
            evidence = (cite(version, before, "control never gets past this"),)
            hit = Hit.at(version, statement, title, evidence=evidence, quote=statement.text.partition("\n")[0])
            yield replace(hit, end_line=hit.line, exemption=find_exemption(_EXEMPTIONS, statement))


def _is_cut_off(before: n.Node, statement: n.Node, function: n.Function, version: ParsedFile) -> bool:
    from reviewlab.analysis.cfg.flow import analyse_flow

    flow = analyse_flow(function, version.document.language)
    return not function.source.has_error and flow.is_reachable(before) and not flow.is_reachable(statement)


def _ends_in_jump(node: n.Node | None) -> bool:
    """Whether each branch ends in a jump. This is cheap, and the graph then has the last word."""
    if isinstance(node, n.Block):
        return bool(node.statements) and _ends_in_jump(node.statements[-1])
    if isinstance(node, n.If):
        return _ends_in_jump(node.then) and _ends_in_jump(node.otherwise)
    if isinstance(node, n.Try):
        return _ends_in_jump(node.otherwise or node.body) and all(
            _ends_in_jump(handler.body) for handler in node.handlers
        )
    return isinstance(node, n.Jump)


def _is_formality(statement: n.Node) -> bool:
    if isinstance(statement, n.Jump):
        return statement.kind == "raise" or not statement.value or isinstance(statement.value, n.Literal)
    return isinstance(statement, n.Assert | n.Literal) or statement.grammar_type in ("yield", "ellipsis")


_EXEMPTIONS: list[Exemption[n.Node]] = [
    Exemption(
        "only-a-formality",
        "the statement does no work: it ends a case, satisfies a checker, or makes the function a generator",
        _is_formality,
        new_file("feed.py", "def read():", "    raise NotImplementedError", "    yield"),
    )
]

RULE = FileRule(
    name="unreachable-code",
    summary="A statement follows a `return`, `raise`, `break` or `continue` that every path takes.",
    reason="Either the exit is a leftover, or the statement is misplaced, and its work is not done.",
    advice="Delete the exit, or move or delete the statement.",
    confidence=0.9,
    cwe=561,
    needs_whole_file=True,
    exemptions=_EXEMPTIONS,
    check=lambda context: context.find_new(_find_dead_code),
    bad=[
        new_file("feed.py", "def read(feed):", "    return feed.read()", "    feed.close()  <- minor"),
        new_file(
            "feed.js",
            "function read(feed) {",
            "  if (feed) { return 1 } else { throw e }",
            "  close(feed)  <- minor",
            "}",
        ),
    ],
    near_misses=[
        new_file("feed.js", "function read(feed) {", "  return parse(feed)", "  function parse() {}", "}"),
        new_file(
            "feed.go",
            "package feed",
            "func read() {",
            "\tif failed { goto done }",
            "\treturn",
            "done:",
            "\tstop()",
            "}",
        ),
    ],
)
