"""The rule `missing-return`."""

import re
from collections.abc import Iterator

from reviewlab.analysis.compare.comparison import ParsedFile
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.queries import find_own, is_await, is_statement
from reviewlab.rules.example import new_file
from reviewlab.rules.rule import FileRule, Hit, quote

_NEEDS_RESULTS = ("filter", "find", "findIndex", "some", "every", "reduce", "sort", "map", "flatMap")


def _find_missing_returns(outer: n.Function, version: ParsedFile) -> Iterator[Hit]:
    for function in outer.find(n.Function):
        if function is outer and not outer.name:
            continue
        results = [jump.value for jump in find_own(function, n.Jump) if jump.kind == "return" and jump.value]
        if any(not isinstance(result, n.Literal) for result in results) and function.name:
            for last in _list_last_statements(function.body):
                if title := _describe_dropped_result(last, function, version):
                    yield Hit.at(version, last, title)
                    break
        elif not results and (call := _find_asking_call(function)):
            title = f"The function given to {quote(call.name)} returns nothing"
            yield Hit(version.path, version.side, function.line, function.line, title, call.callee.key)


def _list_last_statements(node: n.Node | None) -> Iterator[n.Node]:
    """The simple statements after which the function ends."""
    if isinstance(node, n.Block):
        yield from _list_last_statements(node.statements[-1] if node.statements else None)
    elif isinstance(node, n.If):
        yield from (last for branch in (node.then, node.otherwise) for last in _list_last_statements(branch))
    elif isinstance(node, n.Try):
        for block in (node.otherwise or node.body, *(handler.body for handler in node.handlers)):
            yield from _list_last_statements(block)
    elif isinstance(node, n.With):
        yield from _list_last_statements(node.body)
    elif node:
        yield node.operand if is_await(node) else node


def _describe_dropped_result(last: n.Node, function: n.Function, version: ParsedFile) -> str:
    """A path may well end with no value. It is a slip if its last statement computes one, as the other paths do."""
    if not isinstance(last, n.Call | n.Assign):
        return ""
    name, lines = function.name, version.lines_by_word.get(function.name, [])
    if isinstance(last, n.Call) and last.name == name and _has_result_used(name, lines):
        is_recursive = version.symbols.callee(last) == version.symbols.resolve(function)
        return f"{quote(name)} calls itself here, but does not return the result" if is_recursive else ""
    if not (isinstance(last, n.Assign) and last.op == "=" and last.value):
        return ""
    target = n.dotted(last.target)
    if "." in target and any(re.search(rf"{re.escape(target)} = (await )?\w+\.{name}\(", line) for line in lines):
        return f"{quote(name)} returns nothing after this, and its caller then stores that in {quote(target)}"
    returned = {n.dotted(jump.value) for jump in find_own(function, n.Jump) if jump.kind == "return"}
    is_shared = any(node.kind.startswith(("global", "nonlocal")) for node in function.find(n.Other))
    is_local = not version.document.language.semantics.declares_variables and not is_shared
    if isinstance(last.target, n.Name) and is_local and target in returned and not any(function.find(n.Try)):
        return f"{quote(name)} returns {quote(target)} on other paths, but nothing after this"
    return ""


def _has_result_used(name: str, lines: list[str]) -> bool:
    return any(re.search(rf"(=|\bif|\bnot) +(await )?(\w+\.)?{name}\(", line) for line in lines)


def _find_asking_call(function: n.Function) -> n.Call | None:
    """The call of an array's method that needs this function's result."""
    call = function.parent
    if not (isinstance(call, n.Call) and call.name in _NEEDS_RESULTS and call.args[:1] == [function] and call.receiver):
        return None
    if function.is_async or not function.body.statements or any(function.find(n.Jump)):
        return None
    # Many write `map` for `forEach`.
    is_loop = call.name == "map" and not isinstance(call.parent, n.Assign | n.Attribute | n.Other | n.KeyValue)
    return None if is_loop or is_statement(call) else call


RULE = FileRule(
    name="missing-return",
    summary="A function computes its result on some path, and does not return it.",
    reason="The caller gets `None` or `undefined` in place of the result.",
    advice="Return the value.",
    confidence=0.8,
    cwe=394,
    languages=("Python", "JavaScript", "TypeScript"),
    needs_whole_file=True,
    check=lambda context: context.find_new(_find_missing_returns),
    bad=[
        new_file(
            "tree.py",
            "def find_root(node):",
            "    if not node.parent:",
            "        return node",
            "    find_root(node.parent)  <- minor",
            "ROOT = find_root(LEAF)",
        ),
        new_file(
            "shop.py",
            "class Shop:",
            "    def open(self):",
            "        self.stock = self.load()",
            "    def load(self):",
            "        if self.cached:",
            "            return self.cached",
            "        self.stock = count()  <- minor",
        ),
        new_file("shop.js", "const cheap = items.filter((item) => { item.price < 5 })  <- minor"),
    ],
    near_misses=[
        new_file(
            "shop.py", "def find(items, name):", "    if name in items:", "        return items[name]", "    warn(name)"
        ),
        new_file("shop.js", "items.map((item) => { show(item) })"),
    ],
)
