"""Reads the names of the distributions that Python's manifests declare."""

import configparser
import posixpath
import re
from collections.abc import Iterator
from typing import Any

import tomli

from reviewlab.analysis.symbols.layout import Layout, join
from reviewlab.core.patterns import Pattern

MANIFEST = Pattern(
    r"(?i)(^|/)(pyproject\.toml|setup\.(py|cfg)|Pipfile|tox\.ini|pixi\.toml|(environment|conda)[\w.-]*\.ya?ml"
    r"|[\w.-]*requirements[\w.-]*\.(txt|in|pip)|(requirements|reqs)/[\w./-]+\.(txt|in))$"
)
ANYTHING = "*"  # stands for what a manifest declares in a way that cannot be read
PARTIAL = "+"  # marks a manifest that has some dependencies, but not the main list

_REQUIREMENT = Pattern(r"""\s*(?:[\w-]+::)?([A-Za-z0-9][\w.-]*)\s*(?:$|[\[(<>=!~;@#,\s\\])""")
_SCRIPT_METADATA = Pattern(r"(?m)^# /// script\r?\n((?:#.*\n)+?)# ///")
_LISTS = ("dependencies", "requires", "dependency-groups", "packages", "deps", "requires-extra")


def normalise(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def read_manifest(layout: Layout, path: str) -> set[str] | None:
    """The names in it, as written with their extras. None if it does not list the project's dependencies at all."""
    text, name = layout.read(path), posixpath.basename(path)
    if text is None:
        return {ANYTHING}
    try:
        if name.endswith(".toml") or name == "Pipfile":
            return _read_toml(tomli.loads(text), layout, path)
        if name == "setup.cfg":
            return _read_setup_cfg(text)
    except (ValueError, configparser.Error, RecursionError):
        return {ANYTHING}
    if name == "tox.ini":
        return _read_lines(re.sub(r"(?m)^\s*(deps\s*=|[\w,!{}-]+: )", "", text)) | {PARTIAL}
    if name == "setup.py":
        return _read_setup_py(text)
    if name.endswith((".yml", ".yaml")):
        return _read_lines(re.sub(r"(?m)^\s*- [\"']?", "", text)) if "dependencies:" in text else None
    return _read_requirements(layout, path)


def read_script_metadata(text: str) -> set[str] | None:
    """What a script declares for itself, as PEP 723 has it."""
    if not (block := _SCRIPT_METADATA.search(text)):
        return None
    try:
        return set(_list_names(tomli.loads(re.sub(r"(?m)^# ?", "", block[1])).get("dependencies")))
    except ValueError:
        return {ANYTHING}


def _read_lines(text: str) -> set[str]:
    names = set()
    for line in text.splitlines():
        if found := re.search(r"#egg=([\w.-]+)", line) or _REQUIREMENT.match(line):
            names.add(normalise(found[1]))
            # An extra is often named for the package that it brings.
            extras = re.match(r"\s*[\w.-]+\s*\[([^\]]*)\]", line)
            names |= {normalise(extra) for extra in re.findall(r"[\w.-]+", extras[1] if extras else "")}
        elif found := re.match(r"\s*(?:-e\s+)?[\w+]+://\S*/([A-Za-z][\w-]*?)(?:\.git|@|-\d|/archive|\s|$)", line):
            names.add(normalise(found[1]))
    return names


def _read_requirements(layout: Layout, path: str) -> set[str]:
    paths, names = [path], set()
    for one in paths:
        if (text := layout.read(one)) is None:
            return {ANYTHING}
        names |= _read_lines(text)
        for included in re.findall(r"(?m)^\s*(?:-r|--requirement)[\s=]*(\S+)", text):
            paths += {join(posixpath.dirname(one), included)} - {*paths}
    return names


def _read_toml(document: dict[str, Any], layout: Layout, path: str) -> set[str] | None:
    lists = dict(_find_lists(document, ""))
    names = {name for value in lists.values() for name in _list_names(value)}
    for file in (one for key, value in lists.items() if ".dynamic." in key for one in _list_strings(value)):
        names |= _read_requirements(layout, join(posixpath.dirname(path), file))
    project = document.get("project")
    # A project with no `dependencies` often keeps them elsewhere, so their absence proves nothing.
    main = (".project.dependencies", ".tool.poetry.dependencies", ".packages", ".dependencies")
    groups = lists.get(".dependency-groups")
    has_main_group = isinstance(groups, dict) and groups.keys() & {"main", "base", "prod", "production", "runtime"}
    if not has_main_group and not any(key in main or key.endswith(".dynamic.dependencies") for key in lists):
        return names | {PARTIAL} if names else None
    return names | ({normalise(str(project.get("name")))} if isinstance(project, dict) else set())


def _find_lists(table: dict[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        if key.endswith(_LISTS):
            yield f"{prefix}.{key}", value
        elif isinstance(value, dict):
            yield from _find_lists(value, f"{prefix}.{key}")


def _list_strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _list_strings(inner)


def _list_names(value: Any) -> Iterator[str]:
    """From a list of requirements, a table of them by name, or a table of such lists."""
    yield from (normalise(key) for key in (value if isinstance(value, dict) else ()))
    yield from _read_lines("\n".join(_list_strings(value)))


def _read_setup_cfg(text: str) -> set[str] | None:
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    parser.read_string(text)
    if not parser.has_option("options", "install_requires"):
        return None
    sections = (parser[name] for name in parser.sections() if name.startswith("options"))
    return _read_lines("\n".join(value.replace(";", "\n") for section in sections for value in section.values()))


def _read_setup_py(text: str) -> set[str] | None:
    """It is a program, so any string in it may be a requirement."""
    if "install_requires" not in text:
        return None
    strings = re.findall(r"""(?s)(\"{3}|'{3}|["'])(.*?)\1""", re.sub(r"(?m)(^|\s)#.*", "", text))
    names = _read_lines("\n".join(string for _, string in strings))
    listed = re.search(r"""install_requires["']?\s*[=:]\s*(?:\[\s*["'\]#]|(\w+)\s*[,)])""", text)
    is_plain = listed and (not listed[1] or re.search(rf"""\b{listed[1]}\s*=\s*[\[(]\s*["'#]""", text))
    return names if is_plain else names | {PARTIAL}
