"""`replies:DIR`: a model whose prompts are files in a folder, and whose replies are saved beside them."""

import json
from pathlib import Path
from typing import ClassVar

from reviewlab.core.errors import ReviewlabError
from reviewlab.core.prompt_files import PROMPT_SUFFIX, REPLY_SUFFIX, is_prompt_or_reply, name_prompt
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

    def list_answered(self) -> set[str]:
        return self._list_names(REPLY_SUFFIX)

    def list_unanswered(self) -> set[str]:
        return self._list_names(PROMPT_SUFFIX) - self.list_answered()

    def write_prompt(self, name: str, text: str) -> None:
        try:
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
            write_atomically(self.prompt_path(name), text.encode(errors="replace"), mode=0o600, flush=False)
        except OSError as error:
            cause = f"cannot write prompts to {self.path}: {error.strerror}"
            raise ReviewlabError(cause, "Name a folder that you can write to.") from error

    def _list_names(self, suffix: str) -> set[str]:
        files = (path.name for path in self.path.glob(f"*{suffix}"))
        return {file.removesuffix(suffix) for file in files if is_prompt_or_reply(file)}


class SavedReplies(Model):
    """Answers a request from the folder, or else writes it there and fails. `asked` has the name of each request."""

    provider = "replies"
    traced_provider = "saved_replies"
    needs_model = True
    is_live = False
    default_context_tokens = 128_000
    overhead_tokens = 100
    remedies: ClassVar = {
        Failure.NO_REPLY: "Save the answer to each such prompt beside it, as NAME.reply.json, and run this again.",
        Failure.FAULTY_REPLY: "Correct or replace that file, and run this again.",
    }

    def __init__(self, model: str, options: ModelOptions, cancellation: Cancellation | None) -> None:
        super().__init__(model, options, cancellation)
        self.folder = PromptFolder(Path(model).expanduser())
        self.asked: set[str] = set()
        if self.folder.path.exists() and not self.folder.path.is_dir():
            raise ReviewlabError(f"{model} is not a folder", "Name the folder that holds the prompts and replies.")

    def status(self) -> Status:
        return Status(installed=True)

    def locate_reply(self, request: Request) -> str:
        return self.folder.reply_path(_name_request(request)).name

    def _list_routing(self) -> list[object]:
        return []

    def _call(self, request: Request) -> Reply:
        name = _name_request(request)
        self.asked.add(name)
        prompt, reply = self.folder.prompt_path(name), self.folder.reply_path(name)
        if not reply.exists():
            self.folder.write_prompt(name, f"{_format_request(request)}\n{self._describe_delivery(name)}\n")
            raise CallFailed(Failure.NO_REPLY, f"{prompt.name} awaits an answer", NO_USAGE)
        try:
            if not reply.is_file():
                raise ReviewlabError("it is not a regular file")
            text = decode(read_input(reply, MAX_REPLY_BYTES))
        except ReviewlabError as error:
            raise CallFailed(Failure.FAULTY_REPLY, f"{reply.name}: {error.cause}") from error
        if not text.strip():
            raise CallFailed(Failure.FAULTY_REPLY, f"{reply.name}: it is empty")
        return Reply(text, UNKNOWN_USAGE)

    def _describe_delivery(self, name: str) -> str:
        return f"The answer is to be saved beside this file, as {name}{REPLY_SUFFIX}."


def _name_request(request: Request) -> str:
    return name_prompt(digest(request.system, request.prompt, request.schema))


def _format_request(request: Request) -> str:
    text = f"{request.system.strip()}\n\n{request.prompt.strip()}\n\n# Your answer"
    if request.schema is None:
        return text
    schema = json.dumps(request.schema, separators=(",", ":"))
    return f"{text}\nOne JSON value and nothing else. It must match this JSON Schema:\n{schema}"
