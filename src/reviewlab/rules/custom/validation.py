"""Has ast-grep compile a rule, finds the line of what it refuses, and catches the mistakes that it lets pass."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any, cast

from ast_grep_py import Config, SgNode, SgRoot

from reviewlab.rules.custom.definition import CustomRule
from reviewlab.rules.custom.documents import Document, KeyPath
from reviewlab.rules.custom.loading import refuse_misspelt_keys
from reviewlab.rules.custom.matching import list_tokens
from reviewlab.rules.custom.templates import list_variables

_ATOMS = ("pattern", "kind", "regex", "nthChild", "range")
_RELATIONS = ("inside", "has", "precedes", "follows")
_RULE_KEYS = (*_ATOMS, *_RELATIONS, "all", "any", "not", "matches", "stopBy", "field")
_PLAYGROUND = "Try it in ast-grep's playground."


def validate(rule: CustomRule, document: Document) -> None:
    """Raises `BrokenRule` for a rule that could not work as it is written."""
    root, parts = SgRoot("", rule.language).root(), list(_list_parts(rule))
    for keys, part in parts:
        refuse_misspelt_keys(document, keys, part, _RULE_KEYS)
    if cause := _compile(root, rule.matcher):
        raise document.error(_find_fault(root, rule, parts, cause), cause, _PLAYGROUND)
    for keys, part in parts:
        alone = {"rule": {"kind": "ERROR", "has": part}, "utils": rule.matcher.get("utils", {})}
        if keys[0] == "fix" and len(keys) == 2 and (cause := _compile(root, alone)):
            raise document.error(keys, cause, _PLAYGROUND)
        if isinstance(pattern := part.get("pattern"), str) and _is_unbalanced(pattern, rule.language):
            raise document.error((*keys, "pattern"), "the pattern's brackets are not balanced", _PLAYGROUND)
    defined = {name for _, part in parts for name in list_variables(str(part.get("pattern", "")))}
    used = list_variables(rule.fix["template"], transformed := rule.matcher.get("transform", ())) if rule.fix else ()
    for name in (name for name in used if name not in defined and name not in transformed):
        raise document.error(("fix",), f"the fix uses ${name}, which no pattern or transform defines")


def _list_parts(rule: CustomRule) -> Iterator[tuple[KeyPath, Mapping[str, Any]]]:
    """Every rule object in the rule, each after those that it holds."""

    def walk(keys: KeyPath, part: object) -> Iterator[tuple[KeyPath, Mapping[str, Any]]]:
        if isinstance(part, list):
            for at, item in enumerate(part):
                yield from walk((*keys, at), item)
        elif isinstance(part, dict):
            for key in (*_RELATIONS, "all", "any", "not", "stopBy"):
                yield from walk((*keys, key), part.get(key))
            yield keys, part

    for section in ("utils", "constraints"):
        for name, part in rule.matcher.get(section, {}).items():
            yield from walk((section, name), part)
    yield from walk(("rule",), rule.matcher["rule"])
    for key in ("expandStart", "expandEnd"):
        yield from walk(("fix", key), (rule.fix or {}).get(key))


def _compile(root: SgNode, matcher: Mapping[str, Any]) -> str:
    """Why the library refuses the matcher, if it does: the last of its chain of causes."""
    try:
        root.find(cast(Config, matcher))
    except Exception as error:  # it raises no narrower class for a wrong key
        causes = str(error).partition("\n\nStack backtrace")[0].rpartition("Caused by:")[2]
        return " ".join(re.split(r"(?m)^ +\d+: ", causes)[-1].split()).rstrip(".")
    return ""


def _find_fault(root: SgNode, rule: CustomRule, parts: list[tuple[KeyPath, Mapping[str, Any]]], cause: str) -> KeyPath:
    """The library gives no place, so each key is compiled alone until one fails in the same way."""
    for keys, part in parts:
        for key, value in part.items():
            alone = {"has": {"kind": "ERROR", key: value}} if key in ("stopBy", "field") else {key: value}
            is_reference = key == "matches" and f"`{value}`" in cause
            if is_reference or (key != "matches" and _compile(root, {"rule": {"kind": "ERROR"} | alone}) == cause):
                return *keys, key
    named = re.findall(r"`\$*(\w+)`", cause)
    entries = ((section, name) for section in rule.matcher for name in named if name in rule.matcher[section])
    return next(entries, ("transform",) if "transform" in rule.matcher else ("rule",))


def _is_unbalanced(pattern: str, language: str) -> bool:
    """ast-grep takes such a pattern, and it then matches nothing."""
    tokens = Counter(list_tokens(SgRoot(pattern, language).root()))
    pairs = zip("([{", ")]}", strict=True)
    return any(pattern.count(a) != pattern.count(b) and tokens[a] != tokens[b] for a, b in pairs)
