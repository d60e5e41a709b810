"""The names that a Python file may use without defining them: its host's, and those that its project declares."""

import re
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatch
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any

from reviewlab.core.project import Project
from reviewlab.rules.ruff import Lint

_ANYWHERE = r"WindowsError|get_ipython|display|reveal_type|reveal_locals|__\w+__"
_IN_NOTEBOOKS = r"In|Out|_+|_i+|_i?\d+|spark|sc|sql|sqlContext|table|udf|dbutils|displayHTML|getArgument|\w+utils"
# A pattern for a file's path, and one for the names that the program which runs such a file supplies.
_HOSTS = {
    r"(^|/)conf\.py$": "tags",
    r"(jupyter|ipython)\w*_config\.py$": "c|get_config|load_subconfig",
    r"(^|/)(SConstruct|SConscript|SCsub)[^/]*$": r"[A-Z]\w+|env",
    r"(^|/)(workflow/)?scripts/": "snakemake",
}
_SETTINGS = (
    "pyproject.toml", "ruff.toml", ".ruff.toml", "setup.cfg", "tox.ini", ".flake8", "pylintrc", ".pylintrc",
    "pylintrc.toml", ".pylintrc.toml", "pyrightconfig.json", "__builtins__.pyi", "typings/__builtins__.pyi",
)  # fmt: skip
_INSTALLS = r"builtins?_*(?:\.__dict__)?(?:\.|\[[\"']|, *[\"']|\.setdefault\([\"'])(\w+)[\"'\]]* *[=:,]"


class DeclaredNames:
    """A project's declared names. Linter settings come from the base revision, so a change cannot excuse itself."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._folders: dict[PurePosixPath, list[tuple[str, str]]] = {}

    def includes(self, name: str, lint: Lint) -> bool:
        path = PurePosixPath(lint.file.path.partition("#")[0])
        supplied = [_ANYWHERE, *(names for host, names in _HOSTS.items() if re.search(host, str(path)))]
        if re.fullmatch("|".join(supplied + [_IN_NOTEBOOKS] * lint.is_notebook), name):
            return True
        for folder in path.parents:
            globs = [glob for glob, declared in self._read_folder(folder) if declared in (name, "*")]
            if any(fnmatch(str(path.relative_to(folder)), glob) or fnmatch(path.name, glob) for glob in globs):
                return True
        return name in self._installed

    def _read_folder(self, folder: PurePosixPath) -> list[tuple[str, str]]:
        if folder not in self._folders:
            texts = {name: self._project.base.read(str(folder / name)) for name in _SETTINGS}
            self._folders[folder] = [
                pair for name, text in texts.items() if text for pair in _read_settings(name, text)
            ]
        return self._folders[folder]

    @cached_property
    def _installed(self) -> set[str]:
        """What the project's code puts into `builtins`."""
        head, names = self._project.head, set()
        for path in head.paths_with(("builtins", "__builtins__", "__builtin__", "gettext"), ("py",)):
            text = head.read(path) or ""
            names.update(re.findall(_INSTALLS, text))
            if "gettext" in text and re.search(r"\binstall\(", text):
                names.update(["_", *re.findall(r"[\"'](\w*gettext)[\"']", text)])
        return names


def _read_settings(name: str, text: str) -> Iterator[tuple[str, str]]:
    """Pairs of a glob and a name declared for the files that match it; `*` stands for every name."""
    import configparser
    import tomllib

    if name.endswith(".pyi"):
        defined = r"(?m)^(?:(?:async )?def |class |type )?(\w+) *[:=([]|\bas (\w+)|import (\w+)"
        yield from (("*", "".join(groups)) for groups in re.findall(defined, text))
    elif name.endswith(".json"):
        constants = re.search(r'"defineConstant"\s*:\s*\{([^}]*)', text)
        yield from (("*", word) for word in re.findall(r'"(\w+)"\s*:', constants[1] if constants else ""))
    else:
        # Settings that do not parse declare nothing, to their own tool as well.
        with suppress(ValueError, RecursionError, configparser.Error):
            if name.endswith(".toml"):
                yield from _read_table(tomllib.loads(text))
            else:
                (parser := configparser.RawConfigParser(strict=False, allow_no_value=True)).read_string(text)
                yield from _read_table({section: dict(parser[section]) for section in parser.sections()})


def _read_table(table: dict[str, Any]) -> Iterator[tuple[str, str]]:
    for written, value in table.items():
        key = written.replace("_", "-")
        if key in ("builtins", "additional-builtins", "defineConstant"):
            yield from (("*", word) for word in re.findall(r"\w+", str(value)))
        elif key.endswith("per-file-ignores"):
            listed = re.findall(r"([^\s:,]+) *:((?:[\s,]*[A-Z]+\d*\b)+)", value) if isinstance(value, str) else ()
            pairs = value.items() if isinstance(value, dict) else listed
            yield from ((glob.replace("**/", "*"), "*") for glob, codes in pairs if "F821" in str(codes))
        elif isinstance(value, dict):
            yield from _read_table(value)
