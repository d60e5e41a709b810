"""`reviewlab doctor PATH`: the policy in force at a path, and where each value comes from."""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any, NamedTuple

from reviewlab.core.change import Change
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.project import Project
from reviewlab.engine.policy import EffectiveConfig, load_config
from reviewlab.engine.sources.target import make_relative
from reviewlab.git.bases import at_head, find_merge_base
from reviewlab.git.repository import Repository
from reviewlab.git.trees import CommitTree, WorkingTree
from reviewlab.rules.custom.as_rule import as_rule
from reviewlab.rules.custom.languages import find_language
from reviewlab.rules.registry import is_enabled
from reviewlab.settings.files import SettingsFile
from reviewlab.settings.schema import Policy

_DEFAULT = "the default"


class Value(NamedTuple):
    """A setting's value, or one source's share of a list, since nested lists add up."""

    key: str
    value: Any
    source: str


class PolicyInForce(NamedTuple):
    """What a plain review applies at `path`. `own_rules` are names, each with the place of its definition."""

    path: str
    base: str
    values: list[Value]
    own_rules: dict[str, str]
    notes: list[str]


def explain_policy(folder: Path, given: str, config: Path | None) -> PolicyInForce:
    with Repository.containing(folder) as repository:
        if repository.bare:
            raise ReviewlabError("a bare repository has no working tree", "Run this in a git checkout.")
        path = make_relative(repository.root, folder, given)
        try:
            base = find_merge_base(repository, None)
        except ReviewlabError:  # a review would ask for --base
            base = at_head(repository)
        working, committed = WorkingTree(repository), CommitTree(repository, at_head(repository).revision)
        # A folder is asked about as what is directly in it.
        inside = f"{path}/".removeprefix("./") if (repository.root / path).is_dir() else path

        def explain(revision: CommitTree) -> PolicyInForce:
            loaded = load_config(Change(()), Project(revision, working, committed, working), config)
            values, rules = list(_list_values(loaded, inside)), dict(_list_own_rules(loaded, inside))
            return PolicyInForce(path, base.description, values, rules, list(_list_notes(loaded, inside)))

        now, merged = explain(CommitTree(repository, base.revision)), explain(committed)
        if not os.path.lexists(repository.root / path):
            now.notes.append("Nothing has this path yet.")
        if _summarise(now) != _summarise(merged):
            now.notes.append("This branch's commits change the policy here, which counts only once they are merged.")
        return now


def format_policy(policy: PolicyInForce) -> list[str]:
    rows = [(f"{key} = {json.dumps(value, ensure_ascii=False)}", source) for key, value, source in policy.values]
    rows += [(f"own rule {name}", place) for name, place in policy.own_rules.items()]
    width = min(max(len(left) for left, _ in rows), 50)
    head = f"In force at {policy.path}, with {policy.base} as the base:"
    return [head, *(f"  {left:<{width}}  # {source}" for left, source in rows), *policy.notes]


def _summarise(policy: PolicyInForce) -> object:
    return [(key, value) for key, value, _ in policy.values], list(policy.own_rules)


def _list_values(config: EffectiveConfig, path: str) -> Iterator[Value]:
    values: dict[str, list[Value]] = {}
    for is_nested, file in _list_sources(config, path):
        for key, value in _flatten(file.table):
            earlier = values.get(key, []) if is_nested and isinstance(value, list) else []
            values[key] = [*earlier, Value(key, value, file.origin)]
    for field in fields(Policy):
        key, default = field.name.replace("_", "-"), getattr(Policy(), field.name)
        if own := [one for name, found in values.items() if name.partition(".")[0] == key for one in found]:
            yield from own
        elif isinstance(default, str | bool | tuple):
            yield Value(key, default, _DEFAULT)


def _list_sources(config: EffectiveConfig, path: str) -> Sequence[tuple[bool, SettingsFile]]:
    return [*((False, file) for file in config.sources), *((True, file) for file in config.policies.list_files(path))]


def _flatten(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        yield from _flatten(value, f"{prefix}{key}.") if isinstance(value, dict) else [(prefix + key, value)]


def _list_own_rules(config: EffectiveConfig, path: str) -> Iterator[tuple[str, str]]:
    """For a folder, every rule that is on there, whatever its language and `files`."""
    is_folder = path.endswith("/") or not path
    for rule in config.custom_rules:
        applies = is_folder or (rule.language == find_language(path) and rule.covers(path))
        if applies and is_enabled(as_rule(rule), config.policies.at(path)):
            yield rule.name, rule.place


def _list_notes(config: EffectiveConfig, path: str) -> Iterator[str]:
    if path in config.policies.excluded:
        yield "It is excluded, so it is never read."
    if path in config.policies.sensitive:
        yield "A change to it needs human review."
