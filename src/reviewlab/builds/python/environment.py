"""Finds the Python in a test command, and its environment. Nothing in the checkout is run or trusted for this."""

import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from posixpath import basename

from reviewlab.sandbox.untrusted import UntrustedFolder

PYTHON_PROGRAM = re.compile(r"(python|pypy)[\d.]*|py\.?test(-[\d.]+)?|django-admin")
_USUAL_NAMES = (".venv", "venv")
_RUNNERS = ("uv", "poetry", "pdm", "pipenv")
_SHELLS = ("sh", "bash", "dash", "zsh")
_WORD = re.compile(r"""(?:"[^"]*"|'[^']*'|[^\s;&|()<>"'])+""")
_PYTHONPATH = re.compile(r"(?<![\w${])PYTHONPATH=")
_FLAGS = re.compile(r"-[bBdEIOPqsSuv]+")


@dataclass(frozen=True)
class PythonEnvironment:
    """A virtual environment, or a whole installation of Python."""

    prefix: Path

    @property
    def is_virtual(self) -> bool:
        return (self.prefix / "pyvenv.cfg").is_file()

    def site_folders(self) -> list[Path]:
        return [*self.prefix.glob("lib/*/site-packages"), *self._find_user_site()]

    def needed_paths(self) -> list[Path]:
        """The paths to show. A committed `.venv` could point anywhere, so its base must be a real installation."""
        if not self.is_virtual:
            return [self.prefix, *self._find_user_site()]
        config = UntrustedFolder(self.prefix).read_text("pyvenv.cfg")
        homes = [Path(home.strip()).parent for home in re.findall(r"^home *= *(/[^\0\n]*)", config, re.M)]
        python = self.prefix / "bin/python"
        base = Path(os.path.realpath(python)).parent.parent
        return [self.prefix, *filter(_is_installation, homes), *([base, python] if _is_installation(base) else [])]

    def variables(self) -> dict[str, str]:
        return {"VIRTUAL_ENV": str(self.prefix)} if self.is_virtual else {"PYTHONUSERBASE": str(Path.home() / ".local")}

    def _find_user_site(self) -> list[Path]:
        return [] if self.is_virtual else list(Path.home().glob(".local/lib/python*/site-packages"))


def find_environment(program: str, checkout: Path | None, preferred: Path | None = None) -> PythonEnvironment | None:
    """Finds the environment that `program` is in, or else `preferred`, the active one, the checkout's, or PATH's."""
    folder = checkout or Path.cwd()
    named = _find_environment_of(folder / program, folder) if "/" in program and is_python(program) else None
    if not named and preferred and (PythonEnvironment(preferred).is_virtual or _is_installation(preferred)):
        return PythonEnvironment(preferred)
    places = [os.environ.get("VIRTUAL_ENV"), *(checkout / name for name in _USUAL_NAMES if checkout)]
    candidates = [PythonEnvironment(Path(place).absolute()) for place in places if place]
    if found := named or next((candidate for candidate in candidates if candidate.is_virtual), None):
        return found
    names = [*([program] if is_python(program) and "/" not in program else []), "python3", "python"]
    on_path = next(filter(None, map(shutil.which, names)), None)
    return _find_environment_of(Path(on_path), folder) if on_path else None


def is_python(program: str) -> bool:
    return PYTHON_PROGRAM.fullmatch(basename(program)) is not None


def strip_runner(argv: Sequence[str]) -> list[str]:
    """Removes `uv run` and the like, which would try to update the read-only environment."""
    if basename(argv[0]) in _RUNNERS and "run" in argv:
        for index in range(argv.index("run") + 1, len(argv)):
            if argv[index] == "-m" or argv[index].endswith(".py"):
                return ["python3", *argv[index:]]
            if is_python(argv[index]) and argv[index - 1] not in ("--with", "--python", "-p"):
                return list(argv[index:])
    return list(argv)


def find_interpreter(argv: Sequence[str]) -> str:
    """The first word that names Python or pytest, or else the program."""
    words = [word.strip("'\"") for word in _WORD.findall(argv[-1])] if _is_script(argv) else argv
    return next(filter(is_python, words), argv[0])


def keep_hooks(argv: Sequence[str], hooks: str) -> list[str]:
    """The command, such that Python still finds the folder `hooks` on `PYTHONPATH`."""
    if not _is_script(argv):
        return [_PYTHONPATH.sub(lambda match: f"{match[0]}{hooks}:", word) for word in _drop_isolation_flags(argv)]
    words = iter(_drop_isolation_flags(_WORD.findall(argv[-1])))
    script = _WORD.sub(lambda _: next(words), argv[-1])
    return [*argv[:-1], _PYTHONPATH.sub(lambda match: f"{match[0]}{shlex.quote(hooks)}:", script)]


def _find_environment_of(program: Path, folder: Path) -> PythonEnvironment | None:
    if program.parent.name == "shims" and not program.resolve().is_relative_to(folder):
        # A pyenv, asdf or mise shim is asked which interpreter it chooses in this folder.
        python = program if program.name.startswith(("python", "pypy")) else program.with_name("python3")
        question = [str(python), "-I", "-S", "-c", "import sys; print(sys.executable)"]
        with suppress(OSError, subprocess.SubprocessError):
            answer = subprocess.run(question, cwd=folder, capture_output=True, check=True, timeout=30)
            program = Path(os.fsdecode(answer.stdout.strip()))
    for place in (program, _read_shebang(program), program.resolve()):
        environment = PythonEnvironment(Path(os.path.normpath(place.parent.parent)))
        if environment.is_virtual or _is_installation(environment.prefix):
            return environment
    return None


def _read_shebang(program: Path) -> Path:
    script = UntrustedFolder(program.resolve().parent).read(program.resolve().name, 10_000) or b""
    return Path(os.fsdecode(line[1])) if (line := re.match(rb"#! *(/[^\s\0]*python[\d.]*)\s", script)) else program


def _is_installation(prefix: Path) -> bool:
    with suppress(OSError):
        return any(prefix.glob("lib*/py*/os.py"))
    return False


def _is_script(argv: Sequence[str]) -> bool:
    return len(argv) > 2 and basename(argv[-3]) in _SHELLS and argv[-2].endswith("c")


def _drop_isolation_flags(words: Sequence[str]) -> list[str]:
    """Replaces Python's `-I` and `-E`, which would ignore the hooks' variables, with harmless flags."""
    kept, follows_python = [], False
    for word in words:
        is_flag = follows_python and bool(_FLAGS.fullmatch(word))
        kept.append(word.replace("I", "s").replace("E", "B") if is_flag else word)
        follows_python = is_flag or (is_python(word.strip("'\"")) and "test" not in basename(word))
    return kept
