"""Shows the programs on the user's PATH in the sandbox, and never the settings or credentials kept beside them."""

import os
import shlex
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from reviewlab.builds.system import TestRequest
from reviewlab.sandbox.scratch import Scratch

# Left out are `etc`, where npm keeps tokens, and `share`, which programs write to.
_PARTS = ("bin", "lib", "lib64", "libexec", "include")
_MANAGERS = ("volta", "rustup", "mise", "asdf", "nodenv", "goenv", "rbenv", "pyenv")
_SECONDS_TO_ANSWER = 30


@dataclass(frozen=True)
class Toolchain:
    """A program, with the paths that it needs. Its folder belongs on PATH."""

    program: Path
    read_only: Sequence[Path]


def find_toolchain(name: str, request: TestRequest, env: Mapping[str, str] | None = None) -> Toolchain | None:
    """The program that the user's shell would run in the checkout. None if there is none, as in a container."""
    checkout = request.scratch.checkout
    if not request.sandbox.uses_host_programs or not os.path.isabs(found := shutil.which(name) or ""):  # noqa: PTH117
        return None
    if checkout and (Path(found).is_relative_to(checkout) or Path(found).resolve().is_relative_to(checkout)):
        return None
    program = _resolve_shim(Path(found), checkout, {"RUSTUP_AUTO_INSTALL": "0", **(env or {})})
    return Toolchain(program, [program, *_list_installation(program.resolve())])


def ask(argv: Sequence[str | Path], folder: Path | None = None, env: Mapping[str, str] | None = None) -> str:
    """What one of the user's own programs prints, outside the sandbox. Empty if it fails."""
    with suppress(OSError, subprocess.SubprocessError):
        answer = subprocess.run(
            argv,
            cwd=folder or "/",
            env={**os.environ, **(env or {})},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=True,
            timeout=_SECONDS_TO_ANSWER,
        )
        return os.fsdecode(answer.stdout).strip()
    return ""


def intercept(scratch: Scratch, name: str, script: str) -> Path:
    """Writes a shell script to stand in for a program, and returns its folder, which is to come first on PATH.

    This reaches a program that `make` or a script starts. Inside the script, and below it, `name` is the real one.
    """
    folder = scratch.home.path / f".reviewlab/{name}/bin"
    entry = shlex.quote(f"{folder}:")
    leave_path = (
        f"while case $PATH in *{entry}*) ;; *) false ;; esac; do PATH=${{PATH%%{entry}*}}${{PATH#*{entry}}}; done"
    )
    scratch.home.write(f".reviewlab/{name}/bin/{name}", f"#!/bin/sh\n{leave_path}\n{script}".encode(), executable=True)
    return folder


def write_variables(scratch: Scratch, name: str, **variables: str) -> None:
    """Writes a file in the scratch home for such a script to source."""
    lines = (f"{variable}={shlex.quote(value)}\n" for variable, value in variables.items())
    scratch.home.write(name, "".join(lines).encode(errors="replace"))


def _resolve_shim(program: Path, checkout: Path | None, env: Mapping[str, str]) -> Path:
    """Asks a version manager which program its shim stands for, since a shim needs the manager's own files."""
    real = program.resolve()
    names = [real.name.removesuffix("-shim")]
    if program.parent.name == "shims":
        names.append(program.parent.parent.name.lstrip("."))
    if (rustup := program.with_name("rustup")).exists() and rustup.samefile(program):  # may be a hard link
        names.append("rustup")
    if not (manager := next((name for name in names if name in _MANAGERS and name != program.name), None)):
        return program
    places = [program.parent, real.parent, program.parent.parent / "bin", *os.get_exec_path()]
    asked = shutil.which(manager, path=os.pathsep.join(map(str, places))) or manager
    # The version that the checkout pins may not be installed, and must not be downloaded.
    answers = (ask([asked, "which", program.name], folder, env) for folder in (checkout, None))
    return next((path for path in map(Path, answers) if path.is_absolute() and path.name == program.name), program)


def _list_installation(program: Path) -> list[Path]:
    if "node_modules" in program.parts:
        return [Path(*program.parts[: program.parts.index("node_modules") + 1])]
    prefix, home = program.parent.parent, Path.home().resolve()
    if program.parent.name != "bin" or prefix in (home, home / ".local"):
        return []
    return [prefix / part for part in _PARTS]
