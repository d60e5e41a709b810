"""Code in files that are not named for its language: scripts with a shebang, notebooks, components and pages."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from reviewlab.analysis.languages.registry import LANGUAGES
from reviewlab.core.notebooks import read_notebook
from reviewlab.core.paths import suffix
from reviewlab.core.patterns import Pattern

_INTERPRETERS = {program: entry.suffixes[0] for entry in LANGUAGES for program in entry.interpreters}
_SCRIPT_LANGUAGES = {"js": "js", "javascript": "js", "jsx": "js", "ts": "ts", "typescript": "ts", "tsx": "tsx"}
_TEMPLATES = ("j2", "jinja", "jinja2", "in", "tmpl", "tpl", "template", "erb", "ejs", "hbs", "mustache", "mako")
_SHEBANG = Pattern(r"#! ?/[^\n]*")
# An unclosed comment or script runs to the end, as it does in a browser. A script in a string is no script.
_COMMENT_OR_SCRIPT = Pattern(
    r"""(?ms)<!--.*?(?:-->|\Z)|(?:^|(?<=>))[ \t]*<script(?=[\s>])((?:"[^"]*"|'[^']*'|[^"'<>])*+)(?<!/)>"""
    r"(.*?)(?=</script\s*>|\Z)"
)
_JSP_TAG = Pattern(r"(?s)<%--.*?(?:--%>|\Z)|<%[@!].*?(?:%>|\Z)|<%(?P<prints>=?)(?P<code>.*?)(?:%>|\Z)")
_JSP_METHOD = (
    "class Page { void service(HttpServletRequest request, HttpServletResponse response, HttpSession session, "
    "JspWriter out) { "
)


class Code(NamedTuple):
    """Extracted code, as a file with this `suffix` would hold it.

    `lines` give each line's original number, if it differs.
    """

    suffix: str
    text: str
    lines: Sequence[int] = ()


def has_shebang(text: str) -> bool:
    return _SHEBANG.match(text) is not None


def extract_code(path: str, text: str) -> Code | None:
    """The code in a file, or None if it holds none in a language that has a parser."""
    if suffix(path) == "ipynb":
        return _read_cells(text)
    if suffix(path) in ("vue", "svelte"):
        return _read_scripts(text)
    if suffix(path) in _TEMPLATES or not (shebang := _SHEBANG.match(text)):
        return None
    programs = (word.rpartition("/")[2].rstrip("0123456789.") for word in shebang[0].split())
    ending = next((_INTERPRETERS[program] for program in programs if program in _INTERPRETERS), None)
    return Code(ending, text[shebang.end() :] if ending == "java" else text) if ending else None


def extract_inline_scripts(path: str, text: str) -> Code:
    """The scripts of a page or template as one program, on their own lines. Each printed value is the name `_`."""
    from reviewlab.analysis.templates.dialects import choose_dialect
    from reviewlab.analysis.templates.markup import blank_tags, find_scripts

    page, parts, at = blank_tags(text, choose_dialect(path, text)), [], 0
    for script in find_scripts(page):
        parts += ["\n" * page.count("\n", at, script.start("code")), ";", script["code"].replace("\0", "_")]
        at = script.end("code")
    return Code("js", "".join(parts))


def extract_scriptlets(text: str) -> Code:
    """The Java of a JSP page, on its own lines, as the method that the server would make of it."""
    parts, at = [_JSP_METHOD], 0
    for tag in _JSP_TAG.finditer(text):
        if tag["code"] is not None:
            code = f"out.print({tag['code']});" if tag["prints"] else tag["code"]
            parts += ["\n" * text.count("\n", at, tag.start()), code]
            at = tag.end()
    return Code("java", "".join(parts) + "\n}}\n")


def _read_cells(text: str) -> Code | None:
    from reviewlab.analysis.languages.python.ipython import PREAMBLE, to_python

    notebook = read_notebook(text)
    if not notebook or not (
        ending := "py" if "python" in notebook.language else _SCRIPT_LANGUAGES.get(notebook.language)
    ):
        return None
    places, lines = [1], [PREAMBLE if ending == "py" else ""]
    for cell in filter(None, notebook.cells):
        numbers, source = zip(*cell, strict=True)
        places += numbers
        lines += to_python(source) if ending == "py" else source
    return Code(ending, "\n".join(lines) + "\n", places)


def _read_scripts(text: str) -> Code | None:
    parts, at, endings = list[str](), 0, {"js"}
    for script in _COMMENT_OR_SCRIPT.finditer(text):
        attributes = dict(re.findall(r"""(?<!\S)(lang|type)\s*=\s*["']?(?:text/)?([\w/+]+)""", script[1] or ""))
        if script[1] is None or attributes.get("type", "module") not in ("module", *_SCRIPT_LANGUAGES):
            continue
        if not (ending := _SCRIPT_LANGUAGES.get(attributes.get("lang", "js"))):
            return None
        endings.add(ending)
        parts += ["\n" * text.count("\n", at, script.start(2)) or ";" * bool(parts), script[2]]
        at = script.end()
    return Code(max(endings), "".join(parts))  # each of js, ts and tsx can read the one before
