"""The optional parts of an installation, and the command that adds one."""

import json
from importlib.util import find_spec
from shlex import quote

from reviewlab.core.errors import ReviewlabError

_MODULES = {
    "bench": ("matplotlib", "sacrebleu"),
    "gym": ("gymnasium",),
    "mcp": ("mcp",),
    "openenv": ("openenv",),
    "otel": ("opentelemetry.sdk", "opentelemetry.exporter.otlp.proto.http"),
    "ray": ("ray",),
    "rules": ("ast_grep_py",),
    "server": ("fastapi", "python_multipart", "uvicorn", "websockets"),
    "trl": ("trl",),
}


def has_extra(extra: str) -> bool:
    try:
        return all(find_spec(module) for module in _MODULES[extra])
    except ModuleNotFoundError:  # the parent of a dotted name
        return False


def require_extra(extra: str, purpose: str) -> None:
    if not has_extra(extra):
        raise ReviewlabError(f"{purpose} needs the {extra} extra", f"Install it with: {install_command(extra)}")


def install_command(extra: str) -> str:
    """The pip command for an extra. It names the place that this copy came from, since reviewlab is on no index."""
    from importlib.metadata import distribution

    origin = json.loads(distribution("reviewlab").read_text("direct_url.json") or "{}")
    if "url" not in origin:
        return f"pip install {quote(f'PATH_TO_REVIEWLAB[{extra}]')}"
    url = f"git+{origin['url']}" if "vcs_info" in origin else origin["url"]
    return f"pip install {quote(f'reviewlab[{extra}] @ {url}')}"
