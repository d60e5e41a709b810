"""The ways in which OpenAI-compatible servers differ, learnt from their errors."""

import json
import re
from dataclasses import dataclass, replace

from reviewlab.llm.model import Request, add_schema_to_system

_PLAINER_OUTPUT = {"json_schema": "json_object", "json_object": "text"}
# The older name goes first: servers that dislike it say so, while some ignore the newer one in silence.
_NEXT_LIMIT_FIELD = {"max_tokens": "max_completion_tokens", "max_completion_tokens": None}
_ABOUT_LIMIT = r"(?i)max_?(completion_|output_?|new_)?tokens"
_TOO_HIGH = r"(?i)too (large|high|big)|at most|less than|exceed|range|maximum|above|[<>]=? ?\d"
_LOWEST_LIMIT = 512
_ABOUT_OUTPUT = r"response_format|schema|json_object|grammar|structured output"
_ABOUT_SYSTEM_ROLE = (
    r"\bsystem\W+(role|message|prompt)|role\b.{0,60}\bsystem|roles must alternate|developer instruction"
)


@dataclass(frozen=True)
class Dialect:
    """The request features that one server accepts."""

    output: str = "json_schema"
    limit_field: str | None = "max_tokens"
    has_system_role: bool = True
    max_reply_tokens: int | None = None

    def build_body(self, model: str, request: Request, reasoning_effort: str | None) -> bytes:
        system = request.system if self.output == "json_schema" else add_schema_to_system(request)
        if system and self.has_system_role:
            messages = [{"role": "system", "content": system}, {"role": "user", "content": request.prompt}]
        else:
            messages = [{"role": "user", "content": f"{system}\n\n{request.prompt}" if system else request.prompt}]
        body: dict[str, object] = {"model": model, "messages": messages}
        if request.max_output_tokens and self.limit_field:
            body[self.limit_field] = min(request.max_output_tokens, self.max_reply_tokens or request.max_output_tokens)
        if reasoning_effort:
            body["reasoning_effort"] = reasoning_effort
        if request.schema is not None and self.output == "json_schema":
            schema = {"name": "answer", "strict": True, "schema": request.schema}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        elif request.schema is not None and self.output == "json_object":
            body["response_format"] = {"type": "json_object"}
        return json.dumps(body, ensure_ascii=False).encode(errors="replace")

    def lower_limit(self, error: str, request: Request) -> "Dialect | None":
        """What to try after the output limit was turned down as too high, or None."""
        if not (request.max_output_tokens and re.search(_ABOUT_LIMIT, error) and re.search(_TOO_HIGH, error)):
            return None
        sent = min(request.max_output_tokens, self.max_reply_tokens or request.max_output_tokens)
        stated = [int(number) for number in re.findall(r"(?<![\w.-])\d{3,6}(?![\w-])", error)]
        lower = max((number for number in stated if _LOWEST_LIMIT <= number < sent), default=sent // 2)
        return replace(self, max_reply_tokens=lower) if lower >= _LOWEST_LIMIT else None

    def simplify(self, status: int, error: str, request: Request) -> "Dialect | None":
        """What to try after a request was turned down, or None. Each step gives something up, so they end."""
        if status not in (400, 422, 500, 501):
            return None
        error = error.lower()
        if request.max_output_tokens and self.limit_field and self.limit_field in error:
            return replace(self, limit_field=_NEXT_LIMIT_FIELD[self.limit_field])
        if request.system and self.has_system_role and re.search(_ABOUT_SYSTEM_ROLE, error):
            return replace(self, has_system_role=False)
        # Many servers do not say which field they dislike, and this is the likeliest.
        suspected = status < 500 or re.search(_ABOUT_OUTPUT, error)
        if request.schema is not None and self.output in _PLAINER_OUTPUT and suspected:
            return replace(self, output=_PLAINER_OUTPUT[self.output])
        return None
