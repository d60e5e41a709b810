"""Fills a match's variables into a rule's message and fix, which ast-grep's library leaves to its caller."""

import re
from collections.abc import Collection, Mapping
from typing import Any, cast

from ast_grep_py import Config, SgNode

from reviewlab.core.finding import Fix
from reviewlab.rules.custom.definition import CustomRule

_VARIABLE = r"(\${1,3})([A-Z_][A-Z0-9_]*)"


def list_variables(template: str, transformed: Collection[str] = ()) -> list[str]:
    return [_split_name(name, transformed)[0] for _, name in re.findall(_VARIABLE, template)]


def fill_template(template: str, rule: CustomRule, node: SgNode, text: str) -> str:
    """A value of several lines is indented as its variable is."""

    def fill(found: re.Match[str]) -> str:
        name, rest = _split_name(found[2], transformed)
        nodes = node.get_multiple_matches(name) if len(found[1]) == 3 else list(filter(None, [node.get_match(name)]))
        value = node.get_transformed(name) or ""
        if nodes:
            start, end = nodes[0].range().start.index, nodes[-1].range().end.index
            value = text[start:end].replace("\n" + _get_indent(text, start), "\n")
        return _indent(value, _get_indent(template, found.start())) + rest

    transformed = rule.matcher.get("transform", ())
    return re.sub(_VARIABLE, fill, template)


def make_fix(rule: CustomRule, node: SgNode, text: str) -> Fix | None:
    """The rule's fix for a match in `text`, widened to whole lines."""
    if not rule.fix or rule.rewritten.intersection(list_variables(rule.fix["template"], rule.rewritten)):
        return None
    first = _expand(node, rule, rule.fix.get("expandStart"), is_forward=False)
    last = _expand(node, rule, rule.fix.get("expandEnd"), is_forward=True)
    start, end = first.range().start, last.range().end.index
    if "expandStart" not in rule.fix and "expandEnd" not in rule.fix:
        end -= _count_unmatched_end(rule, node)
    template = rule.fix["template"]
    # A YAML block ends in a newline that is no part of the code, unless the match has one too.
    template = template if text[end - 1 : end] == "\n" else template.removesuffix("\n")
    new = _indent(fill_template(template, rule, node, text), _get_indent(text, node.range().start.index))
    line_start, line_end = text.rfind("\n", 0, start.index) + 1, text.find("\n", end)
    line_end = len(text) if line_end < 0 else line_end
    original, replacement = text[line_start:line_end], text[line_start : start.index] + new + text[end:line_end]
    if original.endswith("\n") and line_end == len(text):
        original, replacement = original[:-1], replacement.removesuffix("\n")
    if replacement == original:
        return None
    return Fix(start.line + 1, start.line + 1 + original.count("\n"), original, replacement)


def _count_unmatched_end(rule: CustomRule, node: SgNode) -> int:
    """A pattern that leaves out its statement's semicolon does not replace it."""
    pattern = rule.matcher["rule"].get("pattern")
    is_left_out = isinstance(pattern, str) and len(rule.matcher["rule"]) == 1 and not pattern.rstrip().endswith(";")
    return is_left_out and node.text().endswith(";") and not re.fullmatch(_VARIABLE, pattern.strip())


def _expand(node: SgNode, rule: CustomRule, relation: Mapping[str, Any] | None, *, is_forward: bool) -> SgNode:
    """The nearest sibling that `expandStart` or `expandEnd` matches, or else the node."""

    def matches(other: SgNode, part: Mapping[str, Any]) -> bool:
        first = other.find(cast(Config, {"rule": part, "utils": rule.matcher.get("utils", {})}))
        return first is not None and first == other

    if relation is None:
        return node
    stop = relation.get("stopBy", "neighbor")
    wanted = {key: value for key, value in relation.items() if key != "stopBy"}
    sibling: SgNode | None = node
    while sibling and (sibling := sibling.next() if is_forward else sibling.prev()):
        if matches(sibling, wanted):
            return sibling
        if stop == "neighbor" or (stop != "end" and matches(sibling, stop)):
            break
    return node


def _split_name(name: str, transformed: Collection[str]) -> tuple[str, str]:
    """A transform's name ends its variable, so that `$NEW_suffix` can be written."""
    own = max((one for one in transformed if name.startswith(one)), key=len, default=name)
    return own, name[len(own) :]


def _get_indent(text: str, offset: int) -> str:
    line = text[text.rfind("\n", 0, offset) + 1 : offset]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _indent(text: str, indent: str) -> str:
    return re.sub(r"\n(?!\n)", lambda _: "\n" + indent, text)
