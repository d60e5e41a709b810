"""Finds and layers the settings files: the user's own, then the project's or the one that `--config` names."""

from dataclasses import fields
from pathlib import Path
from typing import Any

from reviewlab.core.errors import ReviewlabError
from reviewlab.core.paths import suffix
from reviewlab.core.project import Tree
from reviewlab.core.records import frozen
from reviewlab.core.text import MAX_FILE_BYTES, decode
from reviewlab.runtime.folders import settings_folder
from reviewlab.settings.globs import Globs
from reviewlab.settings.schema import Policy, Settings
from reviewlab.settings.validation import build

OWN_FILE = "reviewlab.toml"
PYPROJECT = "pyproject.toml"
RULES_FOLDER = ".reviewlab/rules"


@frozen
class SettingsFile:
    """A parsed settings file. `origin` names it in messages."""

    origin: str
    table: dict[str, Any]


def is_settings_file(path: str) -> bool:
    return path.rpartition("/")[2] in (OWN_FILE, PYPROJECT)


def is_rule_file(path: str) -> bool:
    """Whether it holds a project's own rules, or is a link or submodule in place of their folder."""
    is_inside = path.startswith(f"{RULES_FOLDER}/") and suffix(path) in ("yml", "yaml")
    return is_inside or f"{RULES_FOLDER}/".startswith(f"{path}/")


def is_policy_file(path: str) -> bool:
    return is_settings_file(path) or is_rule_file(path)


def list_settings_paths(folder: str) -> tuple[str, str]:
    prefix = f"{folder}/" if folder else ""
    return prefix + OWN_FILE, prefix + PYPROJECT


def user_settings_path() -> Path:
    return settings_folder() / "settings.toml"


def read_user_file() -> SettingsFile | None:
    path = user_settings_path()
    return read_named_file(path) if path.is_file() else None


def read_named_file(path: Path) -> SettingsFile:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise ReviewlabError(f"cannot read {path}: {error.strerror}", "Check the path of the settings file.") from error
    if len(data) > MAX_FILE_BYTES:
        raise ReviewlabError(f"{path} is too large to be a settings file", "Check its path.")
    table = parse_toml(decode(data), str(path))
    return _validate(SettingsFile(str(path), _get_tool_table(table) if path.name == PYPROJECT else _unwrap(table)))


def read_project_file(tree: Tree, where: str, folder: str = "") -> SettingsFile | None:
    """The policy of a tree's folder, unchecked. `reviewlab.toml` takes the place of `[tool.reviewlab]`."""
    own, pyproject = list_settings_paths(folder)
    if (text := tree.read(own)) is not None:
        return SettingsFile(f"{own} {where}", _unwrap(parse_toml(text, f"{own} {where}")))
    text = tree.read(pyproject) or ""
    # Below the root, one that only mentions reviewlab may be a template, and need not parse.
    if ("tool.reviewlab" if folder else "reviewlab") in text and (
        table := _get_tool_table(parse_toml(text, f"{pyproject} {where}"))
    ):
        return SettingsFile(f"{pyproject} {where}", table)
    return None


def check_policy(file: SettingsFile) -> SettingsFile:
    """Checks a file that came from the reviewed tree."""
    reserved = {field.name for field in fields(Settings)} - {field.name for field in fields(Policy)}
    for key in file.table:
        if key.replace("-", "_") in reserved:
            raise ReviewlabError(
                f"{file.origin}: '{key}' can run commands or reach a server, so a project's own files may not set it",
                f"Move it to {user_settings_path()}, or name the file with --config.",
            )
    return _validate(file)


def merge_settings(*files: SettingsFile | None) -> Settings:
    """Merges settings files. Later ones win, key by key: tables are merged and lists replaced."""
    table: dict[str, Any] = {}
    for file in filter(None, files):
        table = _merge(table, file.table)
    return build(Settings, table) if table else Settings()


def parse_toml(text: str, origin: str) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(text if "\n" in text else text.replace("\r", "\n"))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        remedy = "Use straight quotes, not curly ones." if "\u201c" in text else "Fix the file."
        raise ReviewlabError(f"{origin} is not valid TOML: {error}", remedy) from error


def _get_tool_table(table: dict[str, Any]) -> dict[str, Any]:
    own = tools.get("reviewlab") if isinstance(tools := table.get("tool"), dict) else None
    return own if isinstance(own, dict) else {}


def _unwrap(table: dict[str, Any]) -> dict[str, Any]:
    """Takes off a `[tool.reviewlab]` heading pasted from pyproject.toml, unless settings stand outside it too."""
    has_own_keys = any(field.name.replace("_", "-") in table for field in fields(Settings))
    is_wrapped = isinstance(tools := table.get("tool"), dict) and isinstance(tools.get("reviewlab"), dict)
    return _get_tool_table(table) if is_wrapped and not has_own_keys else table


def _validate(file: SettingsFile) -> SettingsFile:
    try:
        settings = build(Settings, file.table)
        Globs(settings.exclude + settings.escalate)
    except ReviewlabError as error:
        raise ReviewlabError(f"{file.origin}: {error.cause}", error.remedy) from error
    return file


def _merge(below: dict[str, Any], above: dict[str, Any]) -> dict[str, Any]:
    if above.get("base-url", below.get("base-url")) != below.get("base-url"):
        # The key of one endpoint never goes to another.
        below = {key: value for key, value in below.items() if key != "api-key-env"}
    both = {key: _merge(below[key], value) for key, value in above.items() if isinstance(value, dict) and key in below}
    return below | above | both
