"""The `openai` provider."""

from reviewlab.llm.endpoint.access import Vendor
from reviewlab.llm.endpoint.base import Endpoint
from reviewlab.llm.endpoint.transport import Response
from reviewlab.llm.model import Reply, Request
from reviewlab.llm.openai.dialect import ChatDialect
from reviewlab.llm.openai.responses import read_reply

_AZURE_HOSTS = (".azure.com", ".azure.us", ".azure.cn", ".azure-api.net")


class ChatEndpoint(Endpoint):
    """A model behind an OpenAI-compatible chat completions endpoint."""

    provider = "openai"
    traced_provider = "openai"
    vendor = Vendor("https://api.openai.com/v1", "OPENAI_BASE_URL", "OPENAI_API_KEY", "http://localhost:11434/v1")
    url_hint = "usually ends in /v1"
    first_dialect = ChatDialect

    def _assume_sizes(self, model: str) -> tuple[int, int]:
        # OpenAI's models reason within the output limit, and it says so when a limit is too high for one.
        return (128_000, 32_000) if self._access.address.hostname == "api.openai.com" else (32_000, 16_000)

    def _extend_path(self, base: str) -> str:
        return base.removesuffix("/chat/completions") + "/chat/completions"

    def _make_headers(self) -> dict[str, str]:
        address, key = self._access.address, self._access.key
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        is_azure = str(address.hostname).endswith(_AZURE_HOSTS) or "/openai/deployments/" in address.path
        # Azure takes a key in a header of its own, and as the bearer only an Entra ID token, which is a JWT.
        if is_azure and key and not key.startswith("eyJ"):
            headers["api-key"] = key
        return headers

    def _read_reply(self, response: Response, request: Request) -> Reply:
        return read_reply(response, request)
