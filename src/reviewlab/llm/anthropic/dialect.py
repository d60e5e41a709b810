"""A request to the Messages API, and the plainer ones that older models and gateways need."""

import re
from dataclasses import dataclass, replace
from typing import Self

from reviewlab.llm.anthropic.schema import convert_schema
from reviewlab.llm.endpoint.dialect import Dialect
from reviewlab.llm.model import Request, add_schema_to_system

_MAX_BREAKPOINTS = 4
_MAX_UNSTREAMED_TOKENS = 21_333  # what may take ten minutes, after which a silent connection is dropped
_MIN_THINKING_TOKENS = 1024
# For a model that takes a budget and no effort: the share of the reply that its thinking may use.
_THINKING_SHARES = {"low": 0.125, "medium": 0.25, "high": 0.5, "xhigh": 0.625, "max": 0.75}
_OLDER_THINKING = {"adaptive": "enabled", "enabled": None}
_ABOUT_EFFORT_LEVEL = r"effort level|input should be|must be one of"


@dataclass(frozen=True)
class MessagesDialect(Dialect):
    """The request features that one model accepts."""

    thinking: str | None = "adaptive"
    takes_schema: bool = True
    takes_effort: bool = True
    takes_cache_control: bool = True

    @property
    def _sends_effort(self) -> bool:
        return self.takes_effort and self.effort not in (None, "", "none")

    def _build_body(self, request: Request) -> dict[str, object]:
        limit = request.max_output_tokens or 0
        system = request.system if self.takes_schema else add_schema_to_system(request)
        content = _split_prompt(request) if self.takes_cache_control else request.prompt
        body: dict[str, object] = {"model": self.model, "max_tokens": limit}
        if system.strip():
            body["system"] = [_make_block(system, is_breakpoint=True)] if self.takes_cache_control else system
        body["messages"] = [{"role": "user", "content": content}]
        output: dict[str, object] = {"effort": self.effort} if self._sends_effort else {}
        if request.schema is not None and self.takes_schema:
            output["format"] = {"type": "json_schema", "schema": convert_schema(request.schema)}
        optional = {
            "output_config": output,
            "thinking": self._choose_thinking(limit),
            "stream": limit > _MAX_UNSTREAMED_TOKENS,
        }
        return body | {name: value for name, value in optional.items() if value}

    def _choose_thinking(self, limit: int) -> dict[str, object] | None:
        """With no effort set, the model's own default holds."""
        if not (self.effort and self.thinking):
            return None
        if self.effort == "none":
            return {"type": "disabled"}
        if self.thinking == "adaptive":
            return {"type": "adaptive"}
        budget = max(int(limit * _THINKING_SHARES.get(self.effort, 0)), _MIN_THINKING_TOKENS)
        return {"type": "enabled", "budget_tokens": budget} if budget < limit else None

    def _simplify(self, status: int, error: str, request: Request) -> Self | None:
        if status not in (400, 422):
            return None
        if self._sends_effort and "effort" in error and re.search(_ABOUT_EFFORT_LEVEL, error):
            return None  # another level would work, and the user should choose it
        if self.effort and self.thinking and "thinking" in error:
            return replace(self, thinking=None if self.effort == "none" else _OLDER_THINKING[self.thinking])
        if self._sends_effort and "effort" in error:
            return replace(self, takes_effort=False)
        if self.takes_cache_control and re.search(r"cache_control|prompt caching", error):
            return replace(self, takes_cache_control=False)
        # A gateway may not say which field it dislikes, and this is the likeliest.
        if request.schema is not None and self.takes_schema:
            return replace(self, takes_schema=False)
        return replace(self, takes_effort=False) if self._sends_effort and "output_config" in error else None


def _split_prompt(request: Request) -> str | list[dict[str, object]]:
    """The prompt in blocks that end at its breakpoints, since the cache matches only whole blocks."""
    prompt, start = request.prompt, 0
    parts = []
    for end in sorted(request.cache_breakpoints):
        if prompt[start:end].strip() and prompt[end:].strip():  # the API refuses a blank block
            parts.append(prompt[start:end])
            start = end
    if not parts:
        return prompt
    # The system text has one breakpoint. The API looks back from the others for a prefix that it has.
    first_marked = len(parts) - (_MAX_BREAKPOINTS - 1)
    shared = [_make_block(part, is_breakpoint=number >= first_marked) for number, part in enumerate(parts)]
    return [*shared, _make_block(prompt[start:], is_breakpoint=False)]


def _make_block(text: str, *, is_breakpoint: bool) -> dict[str, object]:
    block: dict[str, object] = {"type": "text", "text": text}
    return block | {"cache_control": {"type": "ephemeral"}} if is_breakpoint else block
