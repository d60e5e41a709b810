"""Takes out the comments and docstrings that a change writes or removes, since they often explain the bug.

Only strings and comments are told apart here. Parsing every version of every file would take ten times as long.
"""

import re
from collections import Counter
from functools import cache

LANGUAGES = {
    "py": "python", "java": "java", "kt": "kotlin", "go": "go", "cs": "c#", "c": "c", "h": "c",
    **dict.fromkeys(("cc", "cpp", "hpp"), "c++"),
    **dict.fromkeys(("js", "jsx", "mjs", "cjs"), "javascript"),
    **dict.fromkeys(("ts", "tsx", "mts", "cts"), "typescript"),
}  # fmt: skip

_PRAGMA = re.compile(r"# *(noqa(: *[A-Z\d, ]+)?|nosec|type: *ignore(\[.*\])?|pragma: no \w+) *|#!.*|//go:\w+ .*")
_NEXT_CODE = re.compile(r"[ \t]*(?:#.*)?\r?(?:\Z|\n(?:[ \t]*(?:#.*)?\r?\n)*([ \t]*))")
_ENDS_A_HEADER = re.compile(r"(?:class .*|.*\)(?: *->.*)?|\].*) *: *(?:#.*)?")
_LOOK_BACK = 2000


def without_pragma(line: str) -> str:
    """A word to a linter explains nothing, so it is left in a case. But it is not code."""
    code, mark, rest = line.partition("#")
    return code if mark and _PRAGMA.fullmatch(mark + rest) else line


def without_changed_comments(before: str | None, after: str | None, language: str) -> tuple[str | None, str | None]:
    """A comment that is reworded goes from both sides. The others stay, as does every string."""
    tokens = _tokens(language)
    old, new = tokens.findall(before or ""), tokens.findall(after or "")
    if old == new:
        return before, after
    differing = Counter(old).items() ^ Counter(new).items()
    changed = {token for token, _ in differing if _may_be_comment(token, language)}
    if not changed:
        return before, after
    return before and _without(before, changed, tokens), after and _without(after, changed, tokens)


@cache
def _tokens(language: str) -> re.Pattern[str]:
    """Line comments that follow one another are one token, so that half a sentence is never left."""
    strings = [_long_string('"'), _string('"'), _string("'")]
    if language == "python":
        return re.compile("|".join([_long_string("'"), *strings, r"#[^\r\n]*(?:\r?\n[ \t]*#[^\r\n]*)*"]))
    if language in ("go", "javascript", "typescript"):
        strings.append(r"`[^`]*`" if language == "go" else r"`(?:[^`\\]++|\\[\s\S])*+`")
    # After a backslash, a slash belongs to a regular expression.
    comments = [r"/(?<!\\/)/[^\r\n]*(?:\r?\n[ \t]*//[^\r\n]*)*", r"/(?<!\\/)\*(?:[^*]++|\*(?!/))*+\*/"]
    return re.compile("|".join([*strings, *comments]))


def _string(quote: str) -> str:
    return rf"{quote}(?:[^{quote}\\\n]++|\\\r?[\s\S])*+{quote}"


def _long_string(quote: str) -> str:
    return rf"{quote * 3}(?:[^{quote}\\]++|\\[\s\S]|{quote}(?!{quote * 2}))*+{quote * 3}"


def _may_be_comment(token: str, language: str) -> bool:
    return not _PRAGMA.fullmatch(token) if token[0] in "#/" else language == "python"


def _without(text: str, changed: set[str], tokens: re.Pattern[str]) -> str:
    pieces, done = [], 0
    for found in tokens.finditer(text):
        if found[0] in changed and (cut := _cut(text, *found.span())):
            start, end, filler = cut
            pieces += [text[done:start], filler]
            done = end
    return "".join([*pieces, text[done:]])


def _cut(text: str, start: int, end: int) -> tuple[int, int, str] | None:
    """What to take out for this token, and what to put in its place. None for a string that is not a docstring."""
    line_start, line_end = text.rfind("\n", 0, start) + 1, text.find("\n", end) + 1 or len(text)
    lead, rest = text[line_start:start], text[end:line_end]
    if text[start] in "\"'":
        lead, following = lead.rstrip("rRuU"), _NEXT_CODE.match(text, end)
        if lead.strip() or not following or not _is_docstring(text, start):
            return None
        if len(following[1] or "") < len(lead):
            return line_start + len(lead), end, "pass"  # it was the whole body
    if rest.strip():
        return (start, end, " ") if text[start] == "/" else (line_start + len(lead), end, "")
    return (line_start + len(lead.rstrip()), end, "") if lead.strip() else (line_start, line_end, "")


def _is_docstring(text: str, start: int) -> bool:
    """A string on a line of its own is one if it opens a file, a class or a function."""
    lines = (line.strip() for line in reversed(text[max(start - _LOOK_BACK, 0) : start].split("\n")[:-1]))
    previous = next((line for line in lines if line and line[0] != "#"), "")
    return not previous or bool(_ENDS_A_HEADER.fullmatch(previous))
