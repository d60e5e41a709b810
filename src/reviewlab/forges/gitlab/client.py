"""The GitLab client."""

import json
from typing import Any
from urllib.parse import parse_qsl, urlencode

from reviewlab.forges.client import ApiClient
from reviewlab.forges.gitlab.access import GitLabAccess
from reviewlab.forges.responses import ApiResponse


class GitLab(ApiClient):
    """A client for GitLab's REST API."""

    access: GitLabAccess

    def query(self, graphql: str, **variables: str | None) -> Any:
        """Asks the GraphQL API, for what REST does not tell."""
        parameters = urlencode({"query": graphql, "variables": json.dumps(variables)})
        return self._read(f"{self.access.web_url}/api/graphql?{parameters}", self.json_type).json()

    def _find_next_page(self, url: str, response: ApiResponse) -> str | None:
        # `Link` has the instance's public name, which a runner may reach it without.
        if not (page := response.headers.get("x-next-page", "")).isdigit():
            return super()._find_next_page(url, response)
        path, _, query = url.partition("?")
        return f"{path}?{urlencode(dict(parse_qsl(query), page=page))}"
