"""Finds syntax errors in JSON, TOML and YAML, as the most lenient of a file's likely readers would."""

import json
import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from reviewlab.core.paths import suffix
from reviewlab.core.patterns import Pattern

MAX_DEPTH = 100
_STRICT_JSON = Pattern(r"(^|/)(package(-lock)?|npm-shrinkwrap|composer)\.json$")
_JSON5 = Pattern(r"(?i)renovate|babel|\.json5")
_JSON_WITH_COMMAS = Pattern(
    r"(?i)[tj]sconfig|(^|/)\.\w[^/]*$|\.(vscode|vs|zed|config|cursor)/|devcontainer|settings|keybindings|snippets"
    r"|(^|/)(angular|deno|biome|turbo|nx|project|wrangler|pyrightconfig|typedoc|tslint|api-extractor|rush|cspell|knip|dprint"
    r"|global|opencode|language-configuration)\b[^/]*$"
)
_JSON_STRING = r'"(?:\\.|[^"\\\n])*+"?'
_TEMPLATE_LINE = Pattern(r"(?m)^[ \t]*(#[ \t]*)?(\{\{|\{[%#]|<%|%\{|\$\{?\w+\}?[ \t]*\r?$)|^#(if|foreach|set)\b")
_PLACEHOLDER = r"\$?\{\{.{0,300}?\}\}|\{%.{0,300}?%\}|<%.{0,300}?%>|[$%#]\{[^{}\n]*\}|@[\w.-]+@|%\w+%|\$\w+"


class DataError(NamedTuple):
    """A syntax error in a data file. One that is not certain is allowed by some readers of the format."""

    line: int
    message: str
    is_certain: bool = True


def find_data_error(path: str, text: str) -> DataError | None:
    """The file's first syntax error. None for other kinds of file, and for a template that may parse once filled in."""
    checks = {"json": _check_json, "jsonc": _check_json, "toml": _check_toml, "yaml": _check_yaml, "yml": _check_yaml}
    if suffix(path) == "ipynb":
        return _parse_json(text) if text.startswith("{") else None  # what else is so named is a pointer or a stub
    if not (check := checks.get(suffix(path))):
        return None
    try:
        if not check(path, text) or _TEMPLATE_LINE.search(text):
            return None
        return check(path, re.sub(_PLACEHOLDER, "0", text))
    except RecursionError:
        return None


def _check_json(path: str, text: str) -> DataError | None:
    if _JSON5.search(path):
        return None
    if _STRICT_JSON.search(path):
        return _parse_json(text)
    bare = _blank(r"//[^\n]*|/\*.*?(?:\*/|\Z)", text)
    if not (error := _parse_json(bare)):
        return None
    if lenient := _parse_json(_blank(r",(?=\s*[]}])", bare)):
        return lenient
    allows_commas = bare != text or suffix(path) == "jsonc" or _JSON_WITH_COMMAS.search(path)
    return None if allows_commas else error._replace(is_certain=False)


def _blank(pattern: str, text: str) -> str:
    """Removes what matches outside strings, but for its line ends."""
    return re.sub(f"(?s)({_JSON_STRING})|{pattern}", lambda found: found[1] or "\n" * found[0].count("\n"), text)


def _parse_json(text: str) -> DataError | None:
    """The first error in JSON. Objects or arrays that each begin a line are JSON Lines."""
    decoder, space = json.JSONDecoder(parse_int=str), re.compile(r"\s*")
    end = 0
    try:
        while (found := space.match(text, end)) and (start := found.end()) < len(text):
            if end and text[start - 1 : start + 1] not in ("\n{", "\n["):
                raise json.JSONDecodeError("Extra data", text, start)
            _, end = decoder.raw_decode(text, start)
    except json.JSONDecodeError as error:
        return DataError(error.lineno, error.msg)
    return None


def _check_toml(_: str, text: str) -> DataError | None:
    import tomli  # it reads TOML 1.1, which `tomllib` does only from Python 3.15

    try:
        tomli.loads(text)
    except tomli.TOMLDecodeError as error:
        return DataError(error.lineno, error.msg)
    except ValueError:  # a number too long for Python
        return None
    return None


def _check_yaml(_: str, text: str) -> DataError | None:
    """The first error in YAML.

    An error counts only in both YAML 1.1 and 1.2. Nothing is constructed, so any tag will do.
    """
    import yaml

    try:
        return _read_events(yaml.parse(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader)))
    except yaml.MarkedYAMLError as error:
        if error.problem_mark and not is_yaml_1_2(text):
            is_left_open = error.context and re.search("flow|quoted|simple key", error.context)
            mark = (is_left_open and error.context_mark) or error.problem_mark
            return DataError(mark.line + 1, f"{error.problem} {error.context or ''}".strip())
    except (yaml.YAMLError, UnicodeError):  # a character that only some readers refuse
        return None
    return None


def _read_events(events: Iterable[Any]) -> DataError | None:
    """The first alias with no anchor. Gives up on deep nesting, for which both parsers need quadratic time."""
    depth, anchors, error = 0, set(), None
    for event in events:
        name = type(event).__name__
        depth += name.endswith("StartEvent") - name.endswith("EndEvent")
        if depth > MAX_DEPTH:
            raise RecursionError
        if name != "AliasEvent":
            anchors.add(getattr(event, "anchor", None))
        elif event.anchor not in anchors:
            # Some tools join several files before they parse them.
            error = error or DataError(event.start_mark.line + 1, f"the alias `{event.anchor}` has no anchor", False)
    return error


def is_yaml_1_2(text: str) -> bool:
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    # This parser refuses a tab between two tokens, which the specification allows.
    spaced = re.sub(r"(?<=\S)[ \t]+|(?m:^[ \t]+(?=#|\r?$))", " ", text)
    try:
        _read_events(YAML(typ="base", pure=True).parse(spaced))
    except YAMLError:
        return False
    except AssertionError:  # a later version, named in a directive
        return True
    return True
