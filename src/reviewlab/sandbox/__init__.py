"""Running reviewed code in a scratch folder, cut off from the network and the user's files, within limits."""

from importlib import import_module
from typing import TYPE_CHECKING

from reviewlab.sandbox.options import SandboxOptions

if TYPE_CHECKING:
    from reviewlab.sandbox.job import RunResult, Termination
    from reviewlab.sandbox.runner import Sandbox, open_sandbox
    from reviewlab.sandbox.scratch import Scratch, scratch_folder
    from reviewlab.sandbox.untrusted import UntrustedFolder

__all__ = [
    "RunResult",
    "Sandbox",
    "SandboxOptions",
    "Scratch",
    "Termination",
    "UntrustedFolder",
    "open_sandbox",
    "scratch_folder",
]

_HOMES = {
    "Termination": "job", "RunResult": "job", "Sandbox": "runner", "open_sandbox": "runner", "Scratch": "scratch",
    "scratch_folder": "scratch", "UntrustedFolder": "untrusted",
}  # fmt: skip


def __getattr__(name: str) -> object:
    """Every review reads the options as part of its settings, and few need the rest."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
