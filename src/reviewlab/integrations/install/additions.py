"""What an installation adds: files, and entries in JSON, TOML and YAML. Each can be found, added and removed."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from itertools import takewhile
from operator import getitem
from typing import Any, Literal

import tomlkit
from tomlkit.exceptions import TOMLKitError

from reviewlab.core.errors import ReviewlabError
from reviewlab.integrations.install import yaml_edits
from reviewlab.integrations.install.json_edits import Keys, add_entry, detect_newline, remove_entry, value_at
from reviewlab.integrations.install.pending import PendingFile, edit_error
from reviewlab.runtime.loose_json import at
from reviewlab.settings.files import parse_toml

NAME = "reviewlab"
# `other` means that its place is taken: by the user's own version, or by ours with their edits.
Presence = Literal["absent", "same", "other"]
_NEWLINES = ("\r\n", "\n")


def _compare(found: object, wanted: object) -> Presence:
    return "absent" if found is None else "same" if found == wanted else "other"


@dataclass(frozen=True)
class OwnFile:
    """A whole file that is reviewlab's."""

    path: str
    text: str
    kind: Literal["file"] = "file"

    def presence(self, file: PendingFile) -> Presence:
        return _compare(file.text and file.text.replace("\r\n", "\n"), self.text)

    def add(self, file: PendingFile) -> None:
        file.text = self.text

    def remove(self, file: PendingFile) -> None:
        file.text = None


@dataclass(frozen=True)
class JsonServer:
    """reviewlab's entry under `mcpServers` in a JSON file."""

    path: str
    server: dict[str, Any]
    kind: Literal["MCP server"] = "MCP server"

    def presence(self, file: PendingFile) -> Presence:
        return _compare(value_at(file, ["mcpServers", NAME], dict), self.server)

    def add(self, file: PendingFile) -> None:
        add_entry(file, ["mcpServers"], NAME, self.server)

    def remove(self, file: PendingFile) -> None:
        remove_entry(file, ["mcpServers", NAME])


@dataclass(frozen=True)
class Hook:
    """A hook in a JSON file, which the assistant runs after each edit."""

    path: str
    event: str
    matcher: str
    handler: dict[str, Any]
    kind: Literal["hook"] = "hook"

    def presence(self, file: PendingFile) -> Presence:
        handlers = [handler for _, handler in self._list_handlers(file)]
        if self.handler in handlers:
            return "same"
        commands = (str(handler.get("command")) for handler in handlers)
        is_like_ours = any(
            command == self.handler.get("command") or re.search(rf"{NAME}\S* hook\b", command) for command in commands
        )
        return "other" if is_like_ours else "absent"

    def add(self, file: PendingFile) -> None:
        add_entry(file, ["hooks", self.event], None, {"matcher": self.matcher, "hooks": [self.handler]})

    def remove(self, file: PendingFile) -> None:
        remove_entry(file, next(keys for keys, handler in self._list_handlers(file) if handler == self.handler))

    def _list_handlers(self, file: PendingFile) -> Iterator[tuple[Keys, dict[str, Any]]]:
        """Each handler, with the keys to remove: those of its whole group, unless the user has put others in that."""
        for place, group in enumerate(value_at(file, ["hooks", self.event], list) or ()):
            if isinstance(group, dict) and isinstance(handlers := group.get("hooks"), list):
                for number, handler in enumerate(handlers):
                    if isinstance(handler, dict):
                        yield ("hooks", self.event, place, *(("hooks", number) if handlers[1:] else ())), handler


@dataclass(frozen=True)
class TomlSetting:
    """A top-level key of a TOML file."""

    path: str
    key: str
    value: int
    kind: Literal["setting"] = "setting"

    def presence(self, file: PendingFile) -> Presence:
        return _compare(_read_toml(file).get(self.key), self.value)

    def add(self, file: PendingFile) -> None:
        text = _text_to_extend(file)
        # Editors read a directive such as #:schema only at the very top.
        top = "".join(takewhile(lambda line: line[:2] == "#:" and line[-1] == "\n", text.splitlines(keepends=True)))
        file.text = top + _format_toml({self.key: self.value}, detect_newline(text)) + text.removeprefix(top)

    def remove(self, file: PendingFile) -> None:
        _remove_toml(file, [self.key], [_format_toml({self.key: self.value}, newline) for newline in _NEWLINES])


@dataclass(frozen=True)
class TomlServer:
    """reviewlab's table under `mcp_servers` in a TOML file."""

    path: str
    server: dict[str, Any]
    kind: Literal["MCP table"] = "MCP table"

    def presence(self, file: PendingFile) -> Presence:
        if not isinstance(servers := _read_toml(file).get("mcp_servers", {}), dict):
            raise edit_error(self.path, "mcp_servers is not a table")
        return _compare(servers.get(NAME), self.server)

    def add(self, file: PendingFile) -> None:
        text = _text_to_extend(file)
        after_newline, after_text, alone = self._format(detect_newline(text[: text.rfind("\n") + 1][-2:]))
        file.text = text + (after_newline if text.endswith("\n") else after_text if text else alone)
        try:
            _read_toml(file)
        except ReviewlabError as error:
            raise edit_error(self.path, "mcp_servers is an inline table; write it as [mcp_servers.NAME]") from error

    def remove(self, file: PendingFile) -> None:
        _remove_toml(file, ["mcp_servers", NAME], [text for newline in _NEWLINES for text in self._format(newline)])

    def _format(self, newline: str) -> tuple[str, str, str]:
        """The table as appended after a line break, after other text, and to an empty file: the file ends as it did."""
        table = _format_toml({"mcp_servers": {NAME: self.server}}, newline)
        return newline + table, newline * 2 + table.removesuffix(newline), table


@dataclass(frozen=True)
class GitLabJob:
    """reviewlab's job in GitLab's CI file, as YAML."""

    path: str
    text: str
    kind: Literal["job"] = "job"

    def presence(self, file: PendingFile) -> Presence:
        found, wanted = (yaml_edits.load(text, self.path).get(NAME) for text in (file.text, self.text))
        return _compare(found, wanted)

    def add(self, file: PendingFile) -> None:
        yaml_edits.add_key(file, self.text)

    def remove(self, file: PendingFile) -> None:
        yaml_edits.remove_key(file, NAME)


@dataclass(frozen=True)
class PreCommitRepo:
    """reviewlab's entry under `repos` in pre-commit's file."""

    path: str
    url: str
    revision: str
    kind: Literal["pre-commit hook"] = "pre-commit hook"

    def presence(self, file: PendingFile) -> Presence:
        repos = self._list_repos(file)
        is_like_ours = any(at(hook, "id") == NAME for repo in repos for hook in at(repo, "hooks") or ())
        return "same" if self._entry in repos else "other" if is_like_ours else "absent"

    def add(self, file: PendingFile) -> None:
        url, revision = map(yaml_edits.format_scalar, (self.url, self.revision))
        yaml_edits.add_item(file, "repos", f"- repo: {url}\n  rev: {revision}\n  hooks:\n    - id: {NAME}\n")

    def remove(self, file: PendingFile) -> None:
        yaml_edits.remove_item(file, "repos", self._list_repos(file).index(self._entry))

    @property
    def _entry(self) -> dict[str, object]:
        return {"repo": self.url, "rev": self.revision, "hooks": [{"id": NAME}]}

    def _list_repos(self, file: PendingFile) -> list[object]:
        if not isinstance(repos := yaml_edits.load(file.text, self.path).get("repos") or [], list):
            raise edit_error(self.path, "repos is not a list")
        return repos


Addition = OwnFile | JsonServer | Hook | TomlSetting | TomlServer | GitLabJob | PreCommitRepo


def _read_toml(file: PendingFile) -> dict[str, Any]:
    try:
        return parse_toml(file.text or "", "it")
    except ReviewlabError as error:
        raise edit_error(file.path, error.cause) from error


def _format_toml(values: dict[str, Any], newline: str) -> str:
    return tomlkit.dumps(values).replace("\n", newline)


def _text_to_extend(file: PendingFile) -> str:
    if file.text == "":
        file.was_empty[""] = ""
    return file.text or ""


def _remove_toml(file: PendingFile, keys: list[str], as_added: list[str]) -> None:
    """Cuts out the text that was added, which restores every byte. A reformatted entry is deleted by tomlkit."""
    text, wanted = file.text or "", _read_toml(file)
    del reduce(getitem, keys[:-1], wanted)[keys[-1]]

    def propose_edits() -> Iterator[str]:
        yield from (text.replace(added, "", 1) for added in as_added if added in text)
        with suppress(TOMLKitError):
            document: Any = tomlkit.parse(text)
            del reduce(getitem, keys[:-1], document)[keys[-1]]
            if (edited := tomlkit.dumps(document)).count("#") == text.count("#"):  # no comment went with it
                yield edited

    for edited in propose_edits():
        with suppress(ReviewlabError):
            if {"mcp_servers": {}} | parse_toml(edited, "it") == {"mcp_servers": {}} | wanted:
                file.text = edited if edited or file.was_empty.pop("", None) is not None else None
                return
    raise edit_error(file.path, "reviewlab's entries have been reformatted; remove them by hand")
