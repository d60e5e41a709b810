"""Takes out the comments and docstrings that a change writes or removes, since they often explain the bug.

Only strings and comments are told apart here. Parsing every version of every file would take ten times as long.
"""

import re
from collections import Counter
from functools import cache

from reviewlab.analysis.languages.registry import language_of
from reviewlab.analysis.syntax.lexing import QUOTED, TRIPLE_QUOTED, Lexicon

# Unlike Python's lexicon, this leaves a string's prefix out of its token.
_PYTHON_STRINGS = "|".join([TRIPLE_QUOTED.replace('"', "'"), TRIPLE_QUOTED, QUOTED])
_PYTHON_TOKENS = re.compile(rf"{_PYTHON_STRINGS}|#[^\r\n]*(?:\r?\n[ \t]*#[^\r\n]*)*", re.DOTALL)
# After a backslash, a slash belongs to a regular expression.
_C_COMMENTS = r"/(?<!\\/)/[^\r\n]*(?:\r?\n[ \t]*//[^\r\n]*)*|/(?<!\\/)\*(?:[^*]++|\*(?!/))*+\*/"
_PRAGMA = re.compile(
    r"# *(noqa(: *[A-Z\d, ]+)?|nosec|type: *ignore(\[.*\])?|pragma: no \w+) *|#!.*(\n<\?php)?|//go:\w+ .*"
)
_NEXT_CODE = re.compile(r"[ \t]*(?:#.*)?\r?(?:\Z|\n(?:[ \t]*(?:#.*)?\r?\n)*([ \t]*))")
_ENDS_A_HEADER = re.compile(r"(?:class .*|.*\)(?: *->.*)?|\].*) *: *(?:#.*)?")
_LOOK_BACK = 2000


def strip_pragma(line: str) -> str:
    """Removes a linter's pragma from a line. It gives no bug away, so cases keep it, but it is not code."""
    code, mark, rest = line.partition("#")
    return code if mark and _PRAGMA.fullmatch(mark + rest) else line


def strip_changed_comments(before: str | None, after: str | None, path: str) -> tuple[str | None, str | None]:
    """Removes the comments that differ between two versions of a file. Other comments and all strings stay."""
    tokens = _choose_tokens(path)
    old, new = ([found[0] for found in tokens.finditer(text or "")] for text in (before, after))
    if old == new:
        return before, after
    differing = Counter(old).items() ^ Counter(new).items()
    has_docstrings = tokens is _PYTHON_TOKENS
    changed = {token for token, _ in differing if (token[0] in "#/" or has_docstrings) and not _PRAGMA.fullmatch(token)}
    if not changed:
        return before, after
    return before and _remove_tokens(before, changed, tokens), after and _remove_tokens(after, changed, tokens)


def blank_comments(text: str, path: str) -> str:
    """The text with no comments. Every line keeps its number."""

    def blank(found: re.Match[str]) -> str:
        return "\n" * found[0].count("\n") if found[0][0] in "#/" else found[0]

    return _choose_tokens(path).sub(blank, text)


def _choose_tokens(path: str) -> re.Pattern[str]:
    language = language_of(path)
    return _compile_tokens(language.lexicon if language else None)


@cache
def _compile_tokens(lexicon: Lexicon | None) -> re.Pattern[str]:
    """Matches strings and comments. Adjacent line comments are one token, so that half a sentence is never left."""
    if lexicon and lexicon.is_indented:
        return _PYTHON_TOKENS
    strings = lexicon.string if lexicon else f"{TRIPLE_QUOTED}|{QUOTED}"
    if lexicon and lexicon.has_templates_and_regexes:
        strings += r"|`(?:[^`\\]++|\\.)*+`"
    # PHP also has `#`, and pages whose HTML is neither code nor comment.
    others = f"|{lexicon.comment}" if lexicon and re.fullmatch(lexicon.comment, "# a") else ""
    return re.compile(f"{strings}|{_C_COMMENTS}{others}", re.DOTALL)


def _remove_tokens(text: str, changed: set[str], tokens: re.Pattern[str]) -> str:
    pieces, done = [], 0
    for found in tokens.finditer(text):
        if found[0] in changed and (cut := _plan_cut(text, *found.span())):
            start, end, filler = cut
            pieces += [text[done:start], filler]
            done = end
    return "".join([*pieces, text[done:]])


def _plan_cut(text: str, start: int, end: int) -> tuple[int, int, str] | None:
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
