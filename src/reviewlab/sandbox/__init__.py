"""Running reviewed code in a scratch folder, cut off from the network and the user's files, within limits."""

from reviewlab.sandbox.choice import Sandbox, open_sandbox
from reviewlab.sandbox.options import SandboxOptions
from reviewlab.sandbox.result import Ending, RunResult
from reviewlab.sandbox.scratch import Scratch, scratch_folder
from reviewlab.sandbox.untrusted import UntrustedFolder

__all__ = [
    "Ending",
    "RunResult",
    "Sandbox",
    "SandboxOptions",
    "Scratch",
    "UntrustedFolder",
    "open_sandbox",
    "scratch_folder",
]
