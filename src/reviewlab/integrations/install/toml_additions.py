"""What an installation adds to Codex's TOML: whole lines at either end, so that no line of the user's is touched."""

import json
import re
from dataclasses import dataclass
from typing import Any, Literal

from reviewlab.core.errors import ReviewlabError
from reviewlab.integrations.install.additions import NAME, Presence, presence_of
from reviewlab.integrations.install.drafts import PendingFile, unreadable
from reviewlab.integrations.install.json_text import newline_of
from reviewlab.settings.files import parse_toml

_DIRECTIVES = re.compile(r"(?:#:.*\n)+")  # such as #:schema, which editors read only at the very top
_TABLE = re.compile(rf"((?:\r?\n){{0,2}})^\[mcp_servers\.{NAME}\][^\r\n]*(?:\r?\n[^\[#\r\n][^\r\n]*)*", re.M)


@dataclass(frozen=True)
class TomlSetting:
    path: str
    key: str
    value: int
    kind: Literal["setting"] = "setting"

    def presence(self, draft: PendingFile) -> Presence:
        return presence_of(_parsed(draft).get(self.key), self.value)

    def add(self, draft: PendingFile) -> None:
        text = _text_to_extend(draft)
        at = found.end() if (found := _DIRECTIVES.match(text)) else 0
        draft.text = f"{text[:at]}{self.key} = {self.value}{newline_of(text)}{text[at:]}"

    def remove(self, draft: PendingFile) -> None:
        wanted = {key: value for key, value in _parsed(draft).items() if key != self.key}
        _keep(draft, re.sub(rf"(?m)^[ \t]*{re.escape(self.key)}\b.*\n?", "", draft.text or "", count=1), wanted)


@dataclass(frozen=True)
class TomlServer:
    path: str
    server: dict[str, Any]
    kind: Literal["MCP table"] = "MCP table"

    def presence(self, draft: PendingFile) -> Presence:
        if not isinstance(servers := _parsed(draft).get("mcp_servers", {}), dict):
            raise unreadable(self.path, "mcp_servers is not a table")
        return presence_of(servers.get(NAME), self.server)

    def add(self, draft: PendingFile) -> None:
        text = _text_to_extend(draft)
        newline = newline_of(text[: text.rfind("\n") + 1][-2:])
        lines = (f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in self.server.items())
        table = newline.join([f"[mcp_servers.{NAME}]", *lines])
        # The file ends as it did, with or without a line break.
        draft.text = text + (newline * bool(text) + table + newline if text[-1:] in "\n" else newline * 2 + table)
        try:
            _parsed(draft)
        except ReviewlabError as error:
            raise unreadable(self.path, "mcp_servers is an inline table; write it as [mcp_servers.NAME]") from error

    def remove(self, draft: PendingFile) -> None:
        text, wanted = draft.text or "", _parsed(draft)
        del wanted["mcp_servers"][NAME]
        if found := _TABLE.search(text):
            rest = text[found.end() :]
            text = text[: found.start()] + (rest if found[1] else re.sub(r"\A\r?\n", "", rest))
        _keep(draft, text, wanted)


def _parsed(draft: PendingFile) -> dict[str, Any]:
    try:
        return parse_toml(draft.text or "", "it")
    except ReviewlabError as error:
        raise unreadable(draft.path, error.cause) from error


def _text_to_extend(draft: PendingFile) -> str:
    if draft.text == "":
        draft.was_empty[""] = ""
    return draft.text or ""


def _keep(draft: PendingFile, text: str, wanted: dict[str, Any]) -> None:
    """The parser confirms that nothing else went with the lines."""
    draft.text = text if text or draft.was_empty.pop("", None) is not None else None
    if {"mcp_servers": {}} | _parsed(draft) != {"mcp_servers": {}} | wanted:
        raise unreadable(draft.path, "reviewlab's entries have been laid out anew; take them out by hand")
