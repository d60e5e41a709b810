"""What GitLab makes of a note's text: quick actions, references and suggestions."""

import re

from markdown_it import MarkdownIt

_PARSER = MarkdownIt("commonmark")
_COMMAND = r"^/(?P<command>[a-z_]+)(?: [^\n]*)?(?:\s*\n|$)"
_HTML = r"^<[^>]+?>\n.+?\n</[^>]+?>$"
# Newer releases search the top-level paragraphs. Older ones search all the text, and know code only by a pattern.
_IN_PARAGRAPH = re.compile(rf"`.+?`|{_HTML}|{_COMMAND}", re.I | re.M | re.S)
_IN_TEXT = re.compile(rf"^```.+?\n```$|^>>>.+?\n>>>$|{_HTML}|{_COMMAND}", re.I | re.M | re.S)
_REFERENCE = re.compile(
    r"""(?<!\w)@[\w.]|[#!$&]\d|[~%][\w"]|\[(?:issue|epic|vulnerability):\d|\*iteration:\d|\b[\da-f]{7,40}\b"""
    r"|\b[A-Z][A-Z\d_]+-\d|https?://\S",
    re.ASCII,
)


def find_quick_actions(body):
    """Those that any release would run."""
    text = body.replace("\r", "")
    lines, tokens = text.split("\n"), _PARSER.parse(text)
    paragraphs = ("\n".join(lines[slice(*x.map)]) for x in tokens if x.type == "paragraph_open" and not x.level)
    matches = [*_IN_TEXT.finditer(text), *(found for each in paragraphs for found in _IN_PARAGRAPH.finditer(each))]
    return sorted({found["command"].lower() for found in matches if found["command"]})


def find_references(body):
    """Anything outside code that has a reference's form. As in old releases, a backslash is no protection."""
    inlines = (child for token in _PARSER.parse(body) for child in token.children or ())
    return [found for token in inlines if token.type == "text" for found in _REFERENCE.findall(token.content)]


def apply_suggestion(note, text):
    """The file's text once the note's one suggestion is committed."""
    [block] = [token for token in _PARSER.parse(note["body"]) if token.info.startswith("suggestion")]
    above, below = (min(int(n), 100) for n in re.fullmatch(r"suggestion:-(\d+)\+(\d+)", block.info).groups())
    lines, line = text.splitlines(keepends=True), note["position"]["new_line"]
    return "".join([*lines[: line - 1 - above], block.content, *lines[line + below :]])
