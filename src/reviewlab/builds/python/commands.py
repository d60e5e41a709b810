"""Python in a test command that has more around it: a shell, `env`, `timeout`, variables and flags."""

import re
import shlex
from collections.abc import Sequence

from reviewlab.builds.command import program_name
from reviewlab.builds.python.environment import is_python

_RUNNERS = ("uv", "poetry", "pdm", "pipenv")
_SHELLS = ("sh", "bash", "dash", "zsh")
_WORD = re.compile(r"""(?:"[^"]*"|'[^']*'|[^\s;&|()<>"'])+""")
_PYTHONPATH = re.compile(r"(?<![\w${])PYTHONPATH=")
_FLAGS = re.compile(r"-[bBdEIOPqsSuv]+")


def without_runner(argv: Sequence[str]) -> list[str]:
    """`uv run` and its kind would try to update the environment, which is read-only."""
    if program_name(argv[0]) in _RUNNERS and "run" in argv:
        for index in range(argv.index("run") + 1, len(argv)):
            if is_python(argv[index]) and argv[index - 1] not in ("--with", "--python", "-p"):
                return ["python3", *argv[index - 1 :]] if argv[index - 1] == "-m" else list(argv[index:])
    return list(argv)


def interpreter_in(argv: Sequence[str]) -> str:
    """The first word that names Python or pytest, or else the program."""
    words = [word.strip("'\"") for word in _WORD.findall(argv[-1])] if _is_script(argv) else argv
    return next(filter(is_python, words), argv[0])


def keeping_hooks(argv: Sequence[str], hooks: str) -> list[str]:
    """The command, such that Python still finds the folder `hooks` on `PYTHONPATH`."""
    if not _is_script(argv):
        return [_PYTHONPATH.sub(lambda x: f"{x[0]}{hooks}:", word) for word in _heeding_variables(argv)]
    words = iter(_heeding_variables(_WORD.findall(argv[-1])))
    script = _WORD.sub(lambda _: next(words), argv[-1])
    return [*argv[:-1], _PYTHONPATH.sub(lambda x: f"{x[0]}{shlex.quote(hooks)}:", script)]


def _is_script(argv: Sequence[str]) -> bool:
    return len(argv) > 2 and program_name(argv[-3]) in _SHELLS and argv[-2].endswith("c")


def _heeding_variables(words: Sequence[str]) -> list[str]:
    """Word for word. `-I` and `-E` keep out inherited variables, and a run inherits none."""
    kept, follows_python = [], False
    for word in words:
        is_flag = follows_python and bool(_FLAGS.fullmatch(word))
        kept.append(word.replace("I", "s").replace("E", "B") if is_flag else word)
        follows_python = is_flag or (is_python(word.strip("'\"")) and "test" not in program_name(word))
    return kept
