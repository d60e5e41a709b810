"""Prints the server's OpenAPI description, from which the web UI's types are generated."""

import json

from reviewlab.server.app import create_api
from reviewlab.server.options import ServerOptions

print(json.dumps(create_api(ServerOptions()).openapi()))
