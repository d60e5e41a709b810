"""Builds a project's own rules, with their examples, from the texts of their files."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from difflib import get_close_matches
from pathlib import PurePosixPath
from typing import Any, TypeVar, get_args

from reviewlab.core.errors import ReviewlabError, suggest
from reviewlab.core.finding import Category
from reviewlab.rules.custom.definition import CustomRule, FileGlob, Snippet
from reviewlab.rules.custom.documents import Document, KeyPath, read_documents
from reviewlab.rules.custom.languages import resolve_language

_MATCHER_KEYS = ("rule", "constraints", "utils", "transform")
_KEYS = (
    *_MATCHER_KEYS,
    *("id", "language", "severity", "message", "note", "url", "fix", "files", "ignores", "metadata", "rewriters"),
    *("labels", "valid", "invalid"),
)
_FOREIGN_KEYS = {
    "when": "It belongs under `metadata`.",
    "exclude": "Write `ignores`.",
    "include": "Write `files`.",
    "paths": "Write `files`.",
    "rules": "Rules are in ast-grep's format, not semgrep's: each is a document with `id`, `language` and `rule`.",
}
_SEVERITIES = ("error", "warning", "info", "hint", "off")
_SHAPES: dict[type, str] = {str: "text", list: "a list", dict: "a mapping"}

_Value = TypeVar("_Value")


def load_custom_rules(texts: Mapping[str, str | None]) -> list[tuple[CustomRule, Document]]:
    """Each rule with its document. One with examples and no `rule` is a test, as `ast-grep test` reads them."""
    rules: dict[str, tuple[CustomRule, Document]] = {}
    tests = []
    for document in (found for path in sorted(texts) for found in read_documents(path, texts[path])):
        if "rule" not in document.values and not document.values.keys().isdisjoint(("valid", "invalid", "snapshots")):
            tests.append(document)
            continue
        rule = _build_rule(document)
        if rule.name in rules:
            cause = f"the id '{rule.name}' belongs to the rule at {rules[rule.name][0].place}"
            raise document.error(("id",), cause, "Choose another.")
        rules[rule.name] = rule, document
    for test in tests:
        if (name := _get(test, ("id",), str, "")) not in rules:
            remedy = suggest(name, rules) if rules else "Give it a `rule`."
            raise test.error(("id",), f"these examples are for '{name}', and no rule has that id", remedy)
        rule, document = rules[name]
        rules[name] = replace(rule, examples=(*rule.examples, *_read_examples(test))), document
    return list(rules.values())


def refuse_misspelt_keys(document: Document, keys: KeyPath, given: Collection[str], known: Collection[str]) -> None:
    """ast-grep passes over keys that it does not know, so only one that is nearly a known key is an error."""
    by_lower = {name.lower(): name for name in known}
    for key in (key for key in given if key not in known):
        for near in get_close_matches(key.lower(), by_lower, n=1, cutoff=0.8):
            raise document.error((*keys, key), f"unknown key `{key}`", f"Did you mean `{by_lower[near]}`?")


def _build_rule(document: Document) -> CustomRule:
    values = document.values
    for key in (key for key in values if key in _FOREIGN_KEYS):
        raise document.error((key,), f"`{key}` does nothing here", _FOREIGN_KEYS[key])
    refuse_misspelt_keys(document, (), values, _KEYS)
    for key in ("language", "rule"):
        if key not in values:
            raise document.error((), f"the rule has no `{key}`")
    if not re.fullmatch(r"[\w.:/@+-]+", name := _get(document, ("id",), str, PurePosixPath(document.path).stem)):
        raise document.error(("id",), f"the id {name!r} cannot be written in an ignore comment", "Use a-z, 0-9 and -.")
    metadata: dict[str, Any] = _get(document, ("metadata",), dict, {})
    refuse_misspelt_keys(document, ("metadata",), metadata, ("when",))
    severity = _choose(document, ("severity",), _SEVERITIES, "hint")
    return CustomRule(
        name=name,
        place=document.locate(),
        language=_read_language(document),
        matcher={key: _get(document, (key,), dict, {}) for key in _MATCHER_KEYS if key in values},
        message=_get(document, ("message",), str, "").strip(),
        note=_get(document, ("note",), str, "").strip(),
        url=_get(document, ("url",), str, ""),
        severity="major" if severity == "error" else "minor",
        category=next((one for one in get_args(Category) if one == metadata.get("category")), "bug"),
        is_on=severity != "off",
        when=_choose(document, ("metadata", "when"), ("added", "removed"), "added"),
        fix=_read_fix(document),
        files=tuple(_read_globs(document, "files")) if "files" in values else None,
        ignores=tuple(_read_globs(document, "ignores")),
        examples=tuple(_read_examples(document)),
        rewritten=_list_rewritten(_get(document, ("transform",), dict, {})),
    )


def _read_language(document: Document) -> str:
    given = _get(document, ("language",), str, "")
    try:
        return resolve_language(given)
    except ReviewlabError as error:
        raise document.error(("language",), error.cause, error.remedy) from error


def _read_fix(document: Document) -> dict[str, Any] | None:
    """Of several fixes, the first."""
    fix = document.values.get("fix")
    if fix is None or isinstance(fix, str):
        return None if fix is None else {"template": fix}
    keys: KeyPath = ("fix", 0) if isinstance(fix, list) else ("fix",)
    first: dict[str, Any] = _get(document, keys, dict)
    refuse_misspelt_keys(document, keys, first, ("template", "expandStart", "expandEnd", "title"))
    _get(document, (*keys, "template"), str)
    for key in first.keys() & {"expandStart", "expandEnd"}:
        _get(document, (*keys, key), dict)
    return first


def _read_globs(document: Document, key: str) -> Iterator[FileGlob]:
    for at, entry in enumerate(_get(document, (key,), list, [])):
        is_long = isinstance(entry, dict)
        pattern = _get(document, (key, at, "glob") if is_long else (key, at), str)
        if re.search(r"^[/!]|/$|\[[^\]]*$", pattern):
            remedy = "These are not .gitignore's patterns: write `folder/**`, and put exceptions under `ignores`."
            raise document.error((key, at), f"the glob `{pattern}` can match no file", remedy)
        yield FileGlob(pattern, is_long and entry.get("caseInsensitive", False))


def _read_examples(document: Document) -> Iterator[Snippet]:
    for key in ("valid", "invalid"):
        for at, entry in enumerate(_get(document, (key,), list, [])):
            place = document.locate((key, at))
            if isinstance(entry, str):
                yield Snippet(key == "valid", place, entry)
            elif isinstance(entry, dict) and "before" in entry and entry.keys() <= {"before", "after"}:
                before, after = (_get(document, (key, at, side), str, "") for side in ("before", "after"))
                yield Snippet(key == "valid", place, after, before)
            else:
                remedy = "Write code that holds `: ` as a block, after `- |`."
                raise document.error((key, at), "an example is either code, or `before` and `after`", remedy)


def _list_rewritten(transforms: Mapping[str, Any]) -> frozenset[str]:
    is_rewrite = {
        name: "rewrite" in step if isinstance(step, dict) else str(step).startswith("rewrite")
        for name, step in transforms.items()
    }
    found = set(filter(is_rewrite.get, transforms))
    for _ in transforms:
        found |= {name for name, step in transforms.items() if found & set(re.findall(r"\$(\w+)", str(step)))}
    return frozenset(found)


def _choose(document: Document, keys: KeyPath, choices: Collection[str], default: str) -> Any:
    if (value := _get(document, keys, str, default)) not in choices:
        raise document.error(keys, f"`{keys[-1]}` cannot be '{value}'", suggest(value, choices))
    return value


def _get(document: Document, keys: KeyPath, shape: type[_Value], default: _Value | None = None) -> _Value:
    value: Any = document.values
    for key in keys:
        try:
            value = value[key]
        except LookupError:
            value = default
            break
    if not isinstance(value, shape):
        name = next(key for key in reversed(keys) if isinstance(key, str))
        raise document.error(keys, f"`{name}` needs {_SHAPES[shape]} here")
    return value
