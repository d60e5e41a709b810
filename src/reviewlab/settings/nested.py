"""The policy for each path: the root's settings, under the policy file of each folder on the way down."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import fields, is_dataclass, replace
from typing import Any, Literal, TypeVar

from reviewlab.core.change import FileChange
from reviewlab.core.finding import SEVERITIES
from reviewlab.core.records import record
from reviewlab.settings.files import SettingsFile
from reviewlab.settings.globs import Globs
from reviewlab.settings.schema import Policy, RuleSwitch
from reviewlab.settings.validation import build

_Record = TypeVar("_Record")
# From lax to strict. None stands for a rule that is not named.
_SWITCHES = ("off", False, "minor", None, "on", True, "major", "critical")
_THRESHOLDS = ("none", *SEVERITIES)


class PolicyTree:
    """The policy by path. `read` gives a folder's policy file, and is asked only about folders that matter.

    `overrides` are values of the caller's, such as a flag's, which hold everywhere.
    """

    def __init__(
        self,
        root: Policy,
        read: Callable[[str], SettingsFile | None] | None = None,
        overrides: Mapping[str, Any] | None = None,
    ) -> None:
        self._read, self._overrides = read, overrides or {}
        self.root = self._override(root)
        self._folders = {"": _Folder(self.root, ())}
        self.excluded, self.sensitive = _Paths(self, "exclude"), _Paths(self, "escalate")

    def with_overrides(self, **overrides: Any) -> "PolicyTree":
        """`rules` are switched one by one, and any other value is replaced."""
        rules = {**self._overrides.get("rules", {}), **overrides.get("rules", {})}
        return PolicyTree(self.root, self._read, {**self._overrides, **overrides, "rules": rules})

    def at(self, path: str) -> Policy:
        return self.find_folder(path).policy

    def for_file(self, file: FileChange) -> Policy:
        """A file that moves is held to the stricter of its two policies, so that a move cannot relax its review."""
        new, old = self.at(file.path), self.at(file.paths[0])
        if new is old:
            return new
        names = {**old.rules, **new.rules}
        switches = {name: _choose_stricter(old.rules.get(name), new.rules.get(name)) for name in names}
        return replace(
            new,
            fail_on=max(old.fail_on, new.fail_on, key=_THRESHOLDS.index),
            forbid_dismissals=max(old.forbid_dismissals, new.forbid_dismissals, key=_THRESHOLDS.index),
            require_coverage=old.require_coverage or new.require_coverage,
            rules={name: switch for name, switch in switches.items() if switch is not None},
        )

    def list_files(self, path: str) -> tuple[SettingsFile, ...]:
        """The nested files that apply, from the top down."""
        return self.find_folder(path).files

    def find_folder(self, path: str) -> "_Folder":
        name = path.rpartition("/")[0]
        if name not in self._folders:
            folder = self._folders[""]
            for above in _list_folders(name):
                if above not in self._folders:
                    self._folders[above] = self._enter(folder, above)
                folder = self._folders[above]
        return self._folders[name]

    def is_closed(self, folder: str) -> bool:
        """Whether the folder's own policy file does not count, because it is excluded, as a vendored project is."""
        return bool(folder) and f"{folder}/" in self.find_folder(folder).get_globs("exclude")

    def _enter(self, parent: "_Folder", name: str) -> "_Folder":
        if not self._read or self.is_closed(name) or not (file := self._read(name)):
            return parent
        own = build(Policy, file.table)
        own = replace(
            own,
            exclude=anchor_patterns(own.exclude, name),
            escalate=anchor_patterns(own.escalate, name),
            instructions=tuple(replace(one, paths=anchor_patterns(one.paths, name)) for one in own.instructions),
        )
        return _Folder(self._override(_overlay(parent.policy, own, file.table)), (*parent.files, file))

    def _override(self, policy: Policy) -> Policy:
        rules = {**policy.rules, **self._overrides.get("rules", {})}
        return replace(policy, **{**self._overrides, "rules": rules}) if self._overrides else policy


class _Folder:
    """A policy, and the nested files that went into it."""

    def __init__(self, policy: Policy, files: tuple[SettingsFile, ...]) -> None:
        self.policy, self.files = policy, files
        self._globs: dict[str, Globs] = {}

    def get_globs(self, key: str) -> Globs:
        if key not in self._globs:
            self._globs[key] = Globs(getattr(self.policy, key))
        return self._globs[key]


@record
class _Paths:
    """The paths that their own policy lists under `key`."""

    tree: PolicyTree
    key: Literal["exclude", "escalate"]

    def __contains__(self, path: object) -> bool:
        return path in self.tree.find_folder(str(path)).get_globs(self.key)


def _choose_stricter(one: RuleSwitch | bool | None, other: RuleSwitch | bool | None) -> RuleSwitch | bool | None:
    # A rule that is not named may be off, or may be more than minor.
    return "on" if {one, other} == {None, "minor"} else max(one, other, key=_SWITCHES.index)


def anchor_patterns(patterns: tuple[str, ...], folder: str) -> tuple[str, ...]:
    """Patterns that mean from the root what these would mean in a .gitignore in `folder`."""

    def anchor(pattern: str) -> str:
        sign, body = ("!", pattern[1:]) if pattern.startswith("!") else ("", pattern)
        depth = "" if "/" in body.rstrip("/") else "**/"
        return f"{sign}/{literal}/{depth}{body.removeprefix('./').removeprefix('/')}"

    literal = re.sub(r"[\\*?\[\]]", r"\\\g<0>", folder)
    return tuple(anchor(pattern) for pattern in patterns if pattern.strip() and not pattern.startswith("#"))


def _list_folders(name: str) -> Iterator[str]:
    yield from (name[: slash.start()] for slash in re.finditer("/", name))
    yield name


def _overlay(below: _Record, above: _Record, table: Mapping[str, Any]) -> _Record:
    """`below` with the keys that `table` sets. Lists add up, so that a folder drops none of its parents' patterns."""
    assert is_dataclass(below) and not isinstance(below, type)
    changed = {}
    for name, key in ((one.name, one.name.replace("_", "-")) for one in fields(below)):
        if key in table:
            old, new = getattr(below, name), getattr(above, name)
            if isinstance(old, tuple | dict):
                changed[name] = old + new if isinstance(old, tuple) else old | new
            else:
                changed[name] = _overlay(old, new, table[key]) if is_dataclass(old) else new
    return replace(below, **changed)
