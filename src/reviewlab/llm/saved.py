"""`replies:DIR`: a model whose prompts are files in a folder, and whose replies are saved beside them."""

import json
import os
from pathlib import Path
from typing import ClassVar

from reviewlab.core.errors import ReviewlabError
from reviewlab.core.prompt_files import CALLER, PROMPT_SUFFIX, REPLIES, REPLY_SUFFIX, is_prompt_or_reply, name_prompt
from reviewlab.core.text import decode
from reviewlab.llm.cancellation import Cancellation
from reviewlab.llm.failures import NO_USAGE, UNKNOWN_USAGE, CallFailed, Failure
from reviewlab.llm.model import Model, Reply, Request, Status
from reviewlab.llm.options import ModelOptions
from reviewlab.runtime.atomic import write_atomically
from reviewlab.runtime.cache import digest
from reviewlab.runtime.inputs import read_input

MAX_REPLY_BYTES = 4 * 2**20


class PromptFolder:
    """Prompts and their replies, by name. A name is the digest of its prompt, so no other prompt's reply has it."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def prompt_path(self, name: str) -> Path:
        return self.path / f"{name}{PROMPT_SUFFIX}"

    def reply_path(self, name: str) -> Path:
        return self.path / f"{name}{REPLY_SUFFIX}"

    def has_reply(self, name: str) -> bool:
        return os.path.lexists(self.reply_path(name))

    def list_answered(self) -> set[str]:
        return self._list_names(REPLY_SUFFIX)

    def list_unanswered(self) -> set[str]:
        return self._list_names(PROMPT_SUFFIX) - self.list_answered()

    def write(self, path: Path, text: str) -> None:
        """Writes one of its files, for the owner alone."""
        try:
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
            write_atomically(path, text.encode(errors="replace"), mode=0o600, flush=False)
        except OSError as error:
            cause = f"cannot write prompts to {self.path}: {error.strerror}"
            raise ReviewlabError(cause, "Name a folder that you can write to.") from error

    def _list_names(self, suffix: str) -> set[str]:
        files = (path.name for path in self.path.glob(f"*{suffix}"))
        return {file.removesuffix(suffix) for file in files if is_prompt_or_reply(file)}


class SavedReplies(Model):
    """Answers a request from the folder, or else writes it there and fails.

    It keeps account by name: of all that were `asked`, those whose reply is `missing`, and why each `faulty` one is.
    """

    provider = REPLIES
    traced_provider = "saved_replies"
    needs_model = True
    is_live = False
    default_context_tokens = 128_000
    overhead_tokens = 100
    remedies: ClassVar = {}

    def __init__(self, model: str, options: ModelOptions, cancellation: Cancellation | None) -> None:
        super().__init__(model, options, cancellation)
        self.folder = PromptFolder(Path(os.path.expanduser(model)))  # noqa: PTH111  `Path` raises for ~old
        self.asked: set[str] = set()
        self.missing: set[str] = set()
        self.follow_ups: set[str] = set()
        self.faulty: dict[str, str] = {}
        if self.folder.path.exists() and not self.folder.path.is_dir():
            raise ReviewlabError(f"{model} is not a folder", "Name the folder that holds the prompts and replies.")

    def status(self) -> Status:
        return Status(installed=True)

    def reject(self, request: Request, problem: str) -> CallFailed:
        self.faulty[name := _name_request(request)] = problem
        return CallFailed(Failure.FAULTY_REPLY, f"{name}{REPLY_SUFFIX}: {problem}")

    def _list_routing(self) -> list[object]:
        return []

    def _call(self, request: Request) -> Reply:
        self.asked.add(name := _name_request(request))
        if request.is_follow_up:
            self.follow_ups.add(name)
        if not self.folder.has_reply(name):
            self.missing.add(name)
            self.folder.write(self.folder.prompt_path(name), _format_request(request) + self._describe_delivery(name))
            raise CallFailed(Failure.NO_REPLY, "an earlier reply led to a follow-up" * request.is_follow_up, NO_USAGE)
        if not (path := self.folder.reply_path(name)).is_file():
            raise self.reject(request, "it is not a regular file")
        try:
            text = decode(read_input(path, MAX_REPLY_BYTES))
        except ReviewlabError as error:
            raise self.reject(request, error.cause) from error
        if not text.strip():
            raise self.reject(request, "it is empty")
        return Reply(text, UNKNOWN_USAGE)

    def _describe_delivery(self, name: str) -> str:
        return f"The answer is to be saved beside this file, as {name}{REPLY_SUFFIX}.\n"


class Caller(SavedReplies):
    """The assistant that is calling the MCP tools, which keep its prompts and replies in a folder for it."""

    def __init__(self, folder: Path, options: ModelOptions, cancellation: Cancellation | None) -> None:
        super().__init__(str(folder), options, cancellation)
        self.name, self.model = CALLER, ""

    def _describe_delivery(self, name: str) -> str:
        return ""


def _name_request(request: Request) -> str:
    return name_prompt(digest(request.system, request.prompt, request.schema))


def _format_request(request: Request) -> str:
    text = f"{request.system.strip()}\n\n{request.prompt.strip()}\n\n# Your answer\n"
    if request.schema is None:
        return text
    schema = json.dumps(request.schema, separators=(",", ":"))
    return f"{text}One JSON value and nothing else. It must match this JSON Schema:\n{schema}\n"
