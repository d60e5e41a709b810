"""Finds the matches of rules in one text, with ast-grep's library."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple, cast

from ast_grep_py import Config, SgNode, SgRoot

from reviewlab.core.finding import Fix, fingerprint
from reviewlab.rules.custom.definition import CustomRule
from reviewlab.rules.custom.templates import fill_template, make_fix

_DEFINITION = r"function|method|class|struct|impl|interface|trait|module|constructor|object_de|variable_declarator"
_MAX_QUOTE = 2000

_Scope = tuple[tuple[str, ...], frozenset[str]]


class Match(NamedTuple):
    """One match. `key` is the same for the same code in any layout, and `scope` names the definitions around it.

    `context` has the words of the innermost one.
    """

    line: int
    end_line: int
    key: str
    scope: tuple[str, ...]
    context: frozenset[str]
    quote: str
    message: str
    fix: Fix | None


class Matched(NamedTuple):
    """Each rule's matches in a text, and the lines that the grammar could not parse."""

    by_rule: dict[str, list[Match]]
    unparsed: list[range]


def match_text(rules: Sequence[CustomRule], text: str) -> Matched:
    """The rules have one language."""
    text = text.encode(errors="replace").decode().replace("\r\n", "\n")
    root, scopes = SgRoot(text, rules[0].language).root(), _Scopes()
    found = {rule.name: root.find_all(cast(Config, rule.matcher)) for rule in rules}
    errors = (node.range() for node in root.find_all(kind="ERROR"))
    return Matched(
        {rule.name: [_describe(rule, node, text, scopes) for node in found[rule.name]] for rule in rules},
        [range(error.start.line + 1, error.end.line + 2) for error in errors],
    )


def list_tokens(node: SgNode) -> Iterator[str]:
    """The node's code without its layout, and without comments unless it is one."""
    waiting = [node]
    while waiting:
        current = waiting.pop()
        if "string" in (kind := current.kind()) or not (children := current.children()):
            yield from [current.text()] if current is node or "comment" not in kind else ()
        elif current is node or "comment" not in kind:
            waiting += reversed(children)


class _Scopes:
    """The definitions around a node. Each ancestor is looked at once, however many matches it holds."""

    def __init__(self) -> None:
        self._known: dict[SgNode, _Scope] = {}

    def find(self, node: SgNode) -> _Scope:
        scope: _Scope = (), frozenset()
        for ancestor in reversed(node.ancestors()):
            if ancestor not in self._known:
                if name := _find_name(ancestor):
                    scope = (*scope[0], name), frozenset(re.findall(r"\w+", ancestor.text()))
                self._known[ancestor] = scope
            scope = self._known[ancestor]
        return scope


def _find_name(node: SgNode) -> str:
    kind = node.kind()
    if not re.search(_DEFINITION, kind) or re.search("call|invocation|body|creation", kind):
        return ""
    if kind == "variable_declarator" and not ((value := node.field("value")) and "function" in value.kind()):
        return ""
    name = node.field("name") or node.field("declarator") or node.field("type")
    # Some grammars, such as Kotlin's, have no fields.
    name = name or next((child for child in node.children()[:4] if child.kind().endswith("_identifier")), None)
    return name.text().partition("(")[0] if name else ""


def _describe(rule: CustomRule, node: SgNode, text: str, scopes: _Scopes) -> Match:
    start, end = node.range().start, node.range().end
    # Whole lines, since masking knows a secret by the name beside it.
    line_end = text.find("\n", end.index - 1)
    quote = text[start.index - start.column : line_end if line_end >= 0 else None]
    code = "".join(list_tokens(node)).replace("'", '"')  # formatters change quotes and trailing commas
    scope, context = scopes.find(node)
    return Match(
        line=start.line + 1,
        end_line=max(start.line + 1, end.line + bool(end.column)),
        key=fingerprint(re.sub(r",(?=[)\]}])|;$", "", code)),
        scope=scope,
        context=context,
        quote=quote.strip() if len(quote) <= _MAX_QUOTE else "",
        message=" ".join(fill_template(rule.message, rule, node, text).split()),
        fix=make_fix(rule, node, text) if rule.when == "added" else None,
    )
