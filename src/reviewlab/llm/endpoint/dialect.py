"""The base of a server's dialect: the request features that it accepts, learnt from its errors."""

import json
import re
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Self

from reviewlab.llm.failures import CallFailed, Failure, find_context_size
from reviewlab.llm.model import Request

_ABOUT_LIMIT = r"(?i)max_?(completion_|output_?|new_)?tokens"
_TOO_HIGH = r"(?i)too (large|high|big)|at most|less than|exceed|range|maximum|above|[<>]=? ?\d"
_LOWEST_LIMIT = 512


@dataclass(frozen=True)
class Dialect(ABC):
    """How to ask one model on one server. It starts with every feature, and gives up those that are turned down."""

    model: str
    effort: str | None
    max_reply_tokens: int | None = None

    @abstractmethod
    def _build_body(self, request: Request) -> dict[str, object]: ...

    @abstractmethod
    def _simplify(self, status: int, error: str, request: Request) -> Self | None:
        """A plainer dialect for this error, which is in lower case. Each step gives something up, so they end."""

    def encode(self, request: Request) -> bytes:
        limited = replace(request, max_output_tokens=self._limit_reply(request))
        return json.dumps(self._build_body(limited), ensure_ascii=False).encode(errors="replace")

    def adapt(self, status: int, failed: CallFailed, request: Request) -> Self | None:
        """What to try after a request was turned down, or None."""
        is_vague = failed.kind in (Failure.OTHER, Failure.SERVER)
        may_be_limit = is_vague or (failed.kind is Failure.TOO_LARGE and not find_context_size(failed.detail))
        if may_be_limit and (lowered := self._lower_limit(failed.detail, request)):
            return lowered
        return self._simplify(status, failed.detail.lower(), request) if is_vague else None

    def _limit_reply(self, request: Request) -> int | None:
        return request.max_output_tokens and min(filter(None, (request.max_output_tokens, self.max_reply_tokens)))

    def _lower_limit(self, error: str, request: Request) -> Self | None:
        sent = self._limit_reply(request)
        if not (sent and re.search(_ABOUT_LIMIT, error) and re.search(_TOO_HIGH, error)):
            return None
        stated = [int(number) for number in re.findall(r"(?<![\w.-])\d{3,6}(?![\w-])", error)]
        lower = max((number for number in stated if _LOWEST_LIMIT <= number < sent), default=sent // 2)
        return replace(self, max_reply_tokens=lower) if lower >= _LOWEST_LIMIT else None
