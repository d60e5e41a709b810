"""The kinds of thing that an installation adds. Each can tell whether it is there, go in, and come out."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from reviewlab.assistants.installing import json_settings
from reviewlab.assistants.installing.drafts import Draft, unreadable
from reviewlab.assistants.installing.json_text import Keys, newline_of
from reviewlab.core.errors import ReviewlabError
from reviewlab.settings.files import parse_toml

NAME = "reviewlab"

# `other` means that its place is taken: by the user's own version, or by ours with their edits.
Presence = Literal["absent", "same", "other"]

_TOML_TABLE = re.compile(rf"((?:\r?\n){{0,2}})^\[mcp_servers\.{NAME}\][^\r\n]*(?:\r?\n[^\[#\r\n][^\r\n]*)*", re.M)


def _presence(found: object, wanted: object) -> Presence:
    return "absent" if found is None else "same" if found == wanted else "other"


@dataclass(frozen=True)
class OwnFile:
    path: str
    text: str
    kind: Literal["file"] = "file"

    def presence(self, draft: Draft) -> Presence:
        return _presence(draft.text and draft.text.replace("\r\n", "\n"), self.text)

    def add(self, draft: Draft) -> None:
        draft.text = self.text

    def remove(self, draft: Draft) -> None:
        draft.text = None


@dataclass(frozen=True)
class JsonServer:
    path: str
    server: dict[str, Any]
    kind: Literal["MCP server"] = "MCP server"

    def presence(self, draft: Draft) -> Presence:
        return _presence(json_settings.value_at(draft, ["mcpServers", NAME], dict), self.server)

    def add(self, draft: Draft) -> None:
        json_settings.add(draft, ["mcpServers"], NAME, self.server)

    def remove(self, draft: Draft) -> None:
        json_settings.remove(draft, ["mcpServers", NAME])


@dataclass(frozen=True)
class Hook:
    path: str
    event: str
    matcher: str
    handler: dict[str, Any]
    kind: Literal["hook"] = "hook"

    def presence(self, draft: Draft) -> Presence:
        handlers = [handler for _, handler in self._handlers(draft)]
        if self.handler in handlers:
            return "same"
        is_like_ours = any(re.search(rf"{NAME}\S* hook\b", str(each.get("command"))) for each in handlers)
        return "other" if is_like_ours else "absent"

    def add(self, draft: Draft) -> None:
        json_settings.add(draft, ["hooks", self.event], None, {"matcher": self.matcher, "hooks": [self.handler]})

    def remove(self, draft: Draft) -> None:
        json_settings.remove(draft, next(keys for keys, handler in self._handlers(draft) if handler == self.handler))

    def _handlers(self, draft: Draft) -> Iterator[tuple[Keys, dict[str, Any]]]:
        """Each with what to remove to be rid of it: its whole group, unless the user has put others in that."""
        for at, group in enumerate(json_settings.value_at(draft, ["hooks", self.event], list) or ()):
            if isinstance(group, dict) and isinstance(handlers := group.get("hooks"), list):
                for number, handler in enumerate(handlers):
                    if isinstance(handler, dict):
                        yield ("hooks", self.event, at, *(("hooks", number) if handlers[1:] else ())), handler


@dataclass(frozen=True)
class TomlServer:
    """A table at the end of the file, so that no line of the user's is touched."""

    path: str
    server: dict[str, Any]
    kind: Literal["MCP table"] = "MCP table"

    def presence(self, draft: Draft) -> Presence:
        found = _servers(draft.text, self.path).get(NAME)
        return "other" if found and not _TOML_TABLE.search(draft.text or "") else _presence(found, self.server)

    def add(self, draft: Draft) -> None:
        if draft.text == "":
            draft.was_empty[""] = ""
        text, newline = draft.text or "", newline_of(draft.text or "")
        lines = (f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in self.server.items())
        table = newline.join([f"[mcp_servers.{NAME}]", *lines])
        draft.text = text + (newline * bool(text) + table + newline if text[-1:] in "\n" else newline * 2 + table)
        try:
            _servers(draft.text, self.path)
        except ReviewlabError as error:
            raise unreadable(self.path, "mcp_servers is an inline table; write it as [mcp_servers.NAME]") from error

    def remove(self, draft: Draft) -> None:
        text = draft.text or ""
        found = _TOML_TABLE.search(text)
        assert found
        rest = text[found.end() :]
        kept = text[: found.start()] + (rest if found[1] else re.sub(r"\A\r?\n", "", rest))
        before, after = (parse_toml(each, self.path) for each in (text, kept))
        del before["mcp_servers"][NAME]
        if before != {"mcp_servers": {}} | after:
            raise unreadable(self.path, f"[mcp_servers.{NAME}] has been laid out anew; take it out by hand")
        draft.text = kept if kept or draft.was_empty.pop("", None) is not None else None


def _servers(text: str | None, path: str) -> dict[str, Any]:
    try:
        servers = parse_toml(text or "", "it").get("mcp_servers", {})
    except ReviewlabError as error:
        raise unreadable(path, error.cause) from error
    if not isinstance(servers, dict):
        raise unreadable(path, "mcp_servers is not a table")
    return servers


Addition = OwnFile | JsonServer | Hook | TomlServer
