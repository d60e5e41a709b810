"""Starting a fork-server under the strongest isolation that works here."""

import os
import shutil
import site
import sys
import sysconfig
from dataclasses import dataclass
from pathlib import Path

from reviewlab.core.errors import ReviewlabError
from reviewlab.sandbox.bubblewrap import Bubblewrap
from reviewlab.sandbox.warm.server import Server, ServerLost

_REMEDY = (
    "Use Linux with bubblewrap (`apt install bubblewrap`), or with Landlock (5.13 or later), which also works inside "
    "a container. If you trust the code, pass --no-sandbox (in Python, no_sandbox=True)."
)


@dataclass(frozen=True)
class Isolation:
    """The layers in force, outermost first, and why any other is not."""

    layers: tuple[str, ...]
    lacking: tuple[str, ...] = ()

    def describe(self) -> str:
        if not self.layers:
            return "no sandbox (the code can reach your files, the network and the answers)"
        return "; ".join([" + ".join(self.layers), *self.lacking])


def launch(*, no_sandbox: bool, like: Isolation | None = None) -> tuple[Server, Isolation]:
    """`like` is what earlier servers had. A later one must have the same, so that it never weakens unseen."""
    if no_sandbox:
        return _started([], confined=False), Isolation(())
    if sys.platform != "linux":
        raise ReviewlabError("this system has no sandbox to run an agent's code in", _REMEDY)
    try:
        server, layers, lacking = _started(_in_bubblewrap(), confined=True), ["bubblewrap"], []
    except (ReviewlabError, OSError) as error:
        layers, lacking = [], [f"no bubblewrap ({error.cause if isinstance(error, ReviewlabError) else error})"]
        server = _started([], confined=True)
    if server.without_landlock:
        lacking.append(f"no Landlock ({server.without_landlock})")
    else:
        layers.append("Landlock")
    isolation = Isolation((*layers, "seccomp"), tuple(lacking))
    if not layers or (like and not set(like.layers) <= set(isolation.layers)):
        server.close()
        raise ReviewlabError(f"there is no sandbox to run an agent's code in: {', '.join(lacking)}", _REMEDY)
    return server, isolation


def _started(launcher: list[str], *, confined: bool) -> Server:
    # A fixed hash seed gives sets the same order in every server. Symbols bound at the start are bound only once.
    env = {"LD_BIND_NOW": "1", "PYTHONHASHSEED": "0", "PYTHONUTF8": "1", "TZ": "UTC0"}
    env |= {name: os.environ[name] for name in ("LD_LIBRARY_PATH",) if name in os.environ}
    try:
        return Server([*launcher, str(_interpreter()), "-S", "-P", "-B"], env, confined=confined)
    except ServerLost as error:
        raise ReviewlabError(f"the fork-server did not start: {error}", _REMEDY if confined else "") from error


def _interpreter() -> Path:
    """The one that a virtual environment was made from."""
    return Path(getattr(sys, "_base_executable", sys.executable)).resolve()


def _in_bubblewrap() -> list[str]:
    if not (program := shutil.which("bwrap")):
        raise ReviewlabError("it is not installed")
    shown = [_interpreter(), Path(sys.base_prefix, "lib"), Path(sysconfig.get_path("stdlib"))]
    installed = site.getsitepackages([sys.prefix, sys.base_prefix])
    return Bubblewrap(Path(program)).read_only_launcher(shown, [*map(Path, installed), Path(__file__).parents[2]])
