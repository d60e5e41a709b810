"""What an installation adds as files and as JSON. Each can tell whether it is there, go in, and come out."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from reviewlab.integrations.install import json_settings
from reviewlab.integrations.install.drafts import PendingFile
from reviewlab.integrations.install.json_text import Keys

NAME = "reviewlab"

# `other` means that its place is taken: by the user's own version, or by ours with their edits.
Presence = Literal["absent", "same", "other"]


def presence_of(found: object, wanted: object) -> Presence:
    return "absent" if found is None else "same" if found == wanted else "other"


@dataclass(frozen=True)
class OwnFile:
    path: str
    text: str
    kind: Literal["file"] = "file"

    def presence(self, draft: PendingFile) -> Presence:
        return presence_of(draft.text and draft.text.replace("\r\n", "\n"), self.text)

    def add(self, draft: PendingFile) -> None:
        draft.text = self.text

    def remove(self, draft: PendingFile) -> None:
        draft.text = None


@dataclass(frozen=True)
class JsonServer:
    path: str
    server: dict[str, Any]
    kind: Literal["MCP server"] = "MCP server"

    def presence(self, draft: PendingFile) -> Presence:
        return presence_of(json_settings.value_at(draft, ["mcpServers", NAME], dict), self.server)

    def add(self, draft: PendingFile) -> None:
        json_settings.add(draft, ["mcpServers"], NAME, self.server)

    def remove(self, draft: PendingFile) -> None:
        json_settings.remove(draft, ["mcpServers", NAME])


@dataclass(frozen=True)
class Hook:
    path: str
    event: str
    matcher: str
    handler: dict[str, Any]
    kind: Literal["hook"] = "hook"

    def presence(self, draft: PendingFile) -> Presence:
        handlers = [handler for _, handler in self._handlers(draft)]
        if self.handler in handlers:
            return "same"
        commands = (str(each.get("command")) for each in handlers)
        is_like_ours = any(x == self.handler.get("command") or re.search(rf"{NAME}\S* hook\b", x) for x in commands)
        return "other" if is_like_ours else "absent"

    def add(self, draft: PendingFile) -> None:
        json_settings.add(draft, ["hooks", self.event], None, {"matcher": self.matcher, "hooks": [self.handler]})

    def remove(self, draft: PendingFile) -> None:
        json_settings.remove(draft, next(keys for keys, handler in self._handlers(draft) if handler == self.handler))

    def _handlers(self, draft: PendingFile) -> Iterator[tuple[Keys, dict[str, Any]]]:
        """Each with what to remove to be rid of it: its whole group, unless the user has put others in that."""
        for at, group in enumerate(json_settings.value_at(draft, ["hooks", self.event], list) or ()):
            if isinstance(group, dict) and isinstance(handlers := group.get("hooks"), list):
                for number, handler in enumerate(handlers):
                    if isinstance(handler, dict):
                        yield ("hooks", self.event, at, *(("hooks", number) if handlers[1:] else ())), handler
