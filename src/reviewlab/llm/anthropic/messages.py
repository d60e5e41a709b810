"""The `anthropic` provider."""

from dataclasses import replace

from reviewlab.llm.anthropic.dialect import MessagesDialect
from reviewlab.llm.anthropic.responses import read_reply
from reviewlab.llm.endpoint.access import Vendor
from reviewlab.llm.endpoint.base import Endpoint
from reviewlab.llm.endpoint.transport import Response
from reviewlab.llm.model import Reply, Request

_HOST = "api.anthropic.com"
_API_VERSION = "2023-06-01"  # not the latest, which some gateways and models lack


class MessagesEndpoint(Endpoint):
    """A model behind Anthropic's Messages API."""

    provider = "anthropic"
    traced_provider = "anthropic"
    vendor = Vendor(f"https://{_HOST}", "ANTHROPIC_BASE_URL", "ANTHROPIC_API_KEY", "http://localhost:4000")
    url_hint = "leaves out /v1"
    first_dialect = MessagesDialect
    cache_rates = (0.1, 1.25)
    overhead_tokens = 300  # a schema comes with instructions of the API's own

    def _assume_sizes(self, model: str) -> tuple[int, int]:
        is_claude = self._access.address.hostname == _HOST or "claude" in model.lower()
        return (200_000 if is_claude else 32_000), 16_000

    def _extend_path(self, base: str) -> str:
        return f"{base}/v1/messages"

    def _make_headers(self) -> dict[str, str]:
        headers = {"anthropic-version": _API_VERSION}
        if key := self._access.key:
            headers["x-api-key"] = key
            # Newer SDKs send the key as a bearer token, and a gateway may read only one of the two.
            if self.server_address != _HOST:
                headers["Authorization"] = f"Bearer {key}"
        return headers

    def _call(self, request: Request) -> Reply:
        # The API requires a limit.
        return super()._call(replace(request, max_output_tokens=request.max_output_tokens or self.output_tokens))

    def _read_reply(self, response: Response, request: Request) -> Reply:
        reply = read_reply(response)
        # Anthropic turns a long prompt down. Another server, such as Ollama, may truncate it.
        return reply if self.server_address == _HOST else replace(reply, prompt_tokens=reply.usage.input_tokens)
