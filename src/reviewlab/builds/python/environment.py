"""Finding the project's Python environment. Nothing in the checkout is run for this, or trusted."""

import os
import re
import shutil
import subprocess
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from reviewlab.builds.command import program_name
from reviewlab.sandbox import UntrustedFolder

PYTHON_PROGRAM = re.compile(r"(python|pypy)[\d.]*|py\.?test(-[\d.]+)?")
_USUAL_NAMES = (".venv", "venv")


@dataclass(frozen=True)
class PythonEnvironment:
    """A virtual environment, or a whole installation of Python."""

    prefix: Path

    @property
    def is_virtual(self) -> bool:
        return (self.prefix / "pyvenv.cfg").is_file()

    def site_folders(self) -> list[Path]:
        return [*self.prefix.glob("lib/*/site-packages"), *self._user_site()]

    def needed_paths(self) -> list[Path]:
        """A change could commit a `.venv` that points anywhere, so only a real installation counts as its base."""
        if not self.is_virtual:
            return [self.prefix, *self._user_site()]
        config = (UntrustedFolder(self.prefix).read("pyvenv.cfg") or b"").decode(errors="replace")
        homes = [Path(home.strip()).parent for home in re.findall(r"^home *= *(/[^\0\n]*)", config, re.M)]
        python = self.prefix / "bin/python"
        base = Path(os.path.realpath(python)).parent.parent
        return [self.prefix, *filter(_is_installation, homes), *([base, python] if _is_installation(base) else [])]

    def variables(self) -> dict[str, str]:
        return {"VIRTUAL_ENV": str(self.prefix)} if self.is_virtual else {"PYTHONUSERBASE": str(Path.home() / ".local")}

    def _user_site(self) -> list[Path]:
        return [] if self.is_virtual else list(Path.home().glob(".local/lib/python*/site-packages"))


def find_environment(program: str, checkout: Path | None) -> PythonEnvironment | None:
    """In order: the one that `program` is in, the active one, the checkout's, and the one on PATH."""
    folder = checkout or Path.cwd()
    named = _environment_of(folder / program, folder) if "/" in program and is_python(program) else None
    places = [os.environ.get("VIRTUAL_ENV"), *(checkout / name for name in _USUAL_NAMES if checkout)]
    candidates = [PythonEnvironment(Path(place).absolute()) for place in places if place]
    if found := named or next((each for each in candidates if each.is_virtual), None):
        return found
    names = [*([program] if is_python(program) and "/" not in program else []), "python3", "python"]
    on_path = next(filter(None, map(shutil.which, names)), None)
    return _environment_of(Path(on_path), folder) if on_path else None


def is_python(program: str) -> bool:
    return PYTHON_PROGRAM.fullmatch(program_name(program)) is not None


def _environment_of(program: Path, folder: Path) -> PythonEnvironment | None:
    if program.parent.name == "shims" and not program.resolve().is_relative_to(folder):
        program = _behind_shim(program, folder)
    for place in (program, _interpreter_of_script(program), program.resolve()):
        environment = PythonEnvironment(Path(os.path.normpath(place.parent.parent)))
        if environment.is_virtual or _is_installation(environment.prefix):
            return environment
    return None


def _behind_shim(shim: Path, folder: Path) -> Path:
    """pyenv, asdf and mise choose among installed versions at each call, by the current folder."""
    python = shim if shim.name.startswith(("python", "pypy")) else shim.with_name("python3")
    question = [str(python), "-I", "-S", "-c", "import sys; print(sys.executable)"]
    with suppress(OSError, subprocess.SubprocessError):
        answer = subprocess.run(question, cwd=folder, capture_output=True, check=True, timeout=30)
        return Path(os.fsdecode(answer.stdout.strip()))
    return shim


def _interpreter_of_script(program: Path) -> Path:
    script = UntrustedFolder(program.resolve().parent).read(program.resolve().name, 10_000) or b""
    return Path(os.fsdecode(line[1])) if (line := re.match(rb"#! *(/[^\s\0]*python[\d.]*)\s", script)) else program


def _is_installation(prefix: Path) -> bool:
    with suppress(OSError):
        return any(prefix.glob("lib*/py*/os.py"))
    return False
