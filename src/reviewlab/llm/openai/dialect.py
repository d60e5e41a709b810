"""The ways in which OpenAI-compatible servers differ, learnt from their errors."""

import re
from dataclasses import dataclass, replace
from typing import Self

from reviewlab.llm.endpoint.dialect import Dialect
from reviewlab.llm.model import Request, add_schema_to_system, make_strict

_PLAINER_OUTPUT = {"json_schema": "json_object", "json_object": "text"}
# The older name goes first: servers that dislike it say so, while some ignore the newer one in silence.
_NEXT_LIMIT_FIELD = {"max_tokens": "max_completion_tokens", "max_completion_tokens": None}
_ABOUT_OUTPUT = r"response_format|schema|json_object|grammar|structured output"
_ABOUT_SYSTEM_ROLE = (
    r"\bsystem\W+(role|message|prompt)|role\b.{0,60}\bsystem|roles must alternate|developer instruction"
)


@dataclass(frozen=True)
class ChatDialect(Dialect):
    """The request features that one server accepts."""

    output: str = "json_schema"
    limit_field: str | None = "max_tokens"
    has_system_role: bool = True

    def _build_body(self, request: Request) -> dict[str, object]:
        system = request.system if self.output == "json_schema" else add_schema_to_system(request)
        if system and self.has_system_role:
            messages = [{"role": "system", "content": system}, {"role": "user", "content": request.prompt}]
        else:
            messages = [{"role": "user", "content": f"{system}\n\n{request.prompt}" if system else request.prompt}]
        body: dict[str, object] = {"model": self.model, "messages": messages}
        if request.max_output_tokens and self.limit_field:
            body[self.limit_field] = request.max_output_tokens
        if self.effort:
            body["reasoning_effort"] = self.effort
        if request.schema is not None and self.output == "json_schema":
            schema = {"name": "answer", "strict": True, "schema": make_strict(request.schema)}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        elif request.schema is not None and self.output == "json_object":
            body["response_format"] = {"type": "json_object"}
        return body

    def _simplify(self, status: int, error: str, request: Request) -> Self | None:
        if status not in (400, 422, 500, 501):
            return None
        if request.max_output_tokens and self.limit_field and self.limit_field in error:
            return replace(self, limit_field=_NEXT_LIMIT_FIELD[self.limit_field])
        if request.system and self.has_system_role and re.search(_ABOUT_SYSTEM_ROLE, error):
            return replace(self, has_system_role=False)
        # Many servers do not say which field they dislike, and this is the likeliest.
        suspected = status < 500 or re.search(_ABOUT_OUTPUT, error)
        if request.schema is not None and self.output in _PLAINER_OUTPUT and suspected:
            return replace(self, output=_PLAINER_OUTPUT[self.output])
        return None
