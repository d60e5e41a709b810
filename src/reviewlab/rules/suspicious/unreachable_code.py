"""The rule `unreachable-code`."""

from collections.abc import Container, Iterator
from dataclasses import replace
from itertools import islice, pairwise
from typing import NamedTuple

from reviewlab.analysis.compare.checks import is_logging
from reviewlab.analysis.compare.comparison import ParsedFile
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.queries import is_raise
from reviewlab.rules.example import Example, new_file
from reviewlab.rules.exemption import Exemption, find_exemption
from reviewlab.rules.rule import FileContext, FileRule, Hit, cite, quote_start

_DECLARATIONS = ("type_alias_declaration", "interface_declaration", "function_declaration", "ERROR")


class _Dead(NamedTuple):
    statement: n.Node
    exit: n.Node
    is_old: bool  # and the exit is new


def check(context: FileContext) -> Iterator[Hit]:
    return context.find_new(lambda function, version: _find_dead_code(function, version, context.file.added))


def _find_dead_code(function: n.Function, version: ParsedFile, added: Container[int]) -> Iterator[Hit]:
    # The statements outside any function are not all there, nor in a row.
    for block in (block for block in function.find(n.Block) if function.name or block is not function.body):
        running = [statement for statement in block.statements if statement.grammar_type not in _DECLARATIONS]
        pairs = (pair for pair in pairwise(running) if _ends_in_jump(pair[0]) and _is_cut_off(*pair, function, version))
        for before, statement in islice(pairs, 1):
            title = f"{quote_start(statement)} can never run: {quote_start(before)} always leaves before it"
            evidence = (cite(version, before, "control never gets past this"),)
            hit = Hit.at(version, statement, title, evidence=evidence, quote=statement.text.partition("\n")[0])
            is_old = version.side == "new" and statement.line not in added and before.line in added
            exemption = find_exemption(_EXEMPTIONS, _Dead(statement, before, is_old))
            yield replace(hit, end_line=hit.line, exemption=exemption)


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


def _is_switched_off(dead: _Dead) -> bool:
    body = dead.exit.parent
    if not dead.is_old or not isinstance(body, n.Block) or not isinstance(body.parent, n.Function):
        return False
    above = [node for node in body.statements[: body.positions[dead.exit]] if not isinstance(node, n.Literal)]
    return all(map(is_logging, above)) and (is_raise(dead.exit) or (bool(above) and isinstance(dead.exit, n.Jump)))


_EXEMPTIONS: list[Exemption[_Dead]] = [
    Exemption(
        "only-a-formality",
        "the statement does no work: it ends a case, satisfies a checker, or makes the function a generator",
        lambda dead: _is_formality(dead.statement),
        new_file("feed.py", "def read():", "    raise NotImplementedError", "    yield"),
    ),
    Exemption(
        "switched-off",
        "the change turns the whole function off, with an error or a message that says so",
        _is_switched_off,
        Example({"feed.py": " def read(feed):\n+    raise Disabled\n     return feed.read()"}),
    ),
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
    check=check,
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
