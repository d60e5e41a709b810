"""The rule `misspelt-name`."""

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from reviewlab.analysis.compare.comparison import ParsedFile
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.indexes import group_by
from reviewlab.core.paths import suffix
from reviewlab.core.text import find_words
from reviewlab.rules.example import Example
from reviewlab.rules.rule import FileContext, Hit, ProjectContext, ProjectRule, quote
from reviewlab.rules.suspicious._expressions import limit_suspects

_MIN_LENGTH = 6  # shorter words are often one letter apart
_MAX_CANDIDATES = 20  # each costs a pass over the files that a search finds
# The members and keys that templates and settings use count too.
_SUFFIXES = (
    "py",
    "pyi",
    "js",
    "jsx",
    "mjs",
    "cjs",
    "ts",
    "tsx",
    "vue",
    "svelte",
    "html",
    "json",
    "toml",
    "yml",
    "yaml",
)


class _Candidate(NamedTuple):
    hit: Hit
    name: str


def _collect(context: FileContext) -> Iterator[_Candidate]:
    version = context.new
    uses = [
        use
        for pair in context.pairs
        if pair.after
        for use in _list_uses(pair.after)
        if use[0].line in context.file.added
    ]
    # A word that the old file has is no slip of this change, and most changes bring no other.
    uses = [use for use in uses if len(use[1]) >= _MIN_LENGTH]
    old_words = find_words(context.file.text("old")) if uses else set()
    rare = [use for use in uses if use[1] not in old_words and len(version.lines_by_word.get(use[1], ())) == 1]
    words = group_by(version.lines_by_word, lambda word: word[:2]) if rare else {}
    for node, name in limit_suspects(rare):
        for other in words[name[:2]]:
            if _is_slip(name, other, node) and _has_same_role(node, other, version):
                title = f"{quote(name)} occurs nowhere else in the project; this file has {quote(other)}"
                yield _Candidate(Hit.at(version, node, title, identity=name), name)
                break


def _list_uses(function: n.Function) -> Iterator[tuple[n.Node, str]]:
    """The names that no compiler checks: members, and keys in a subscript or a `get`."""
    yield from ((member, member.name) for member in function.find(n.Attribute))
    for literal in function.find(n.Literal):
        holder = literal.parent
        is_key = isinstance(holder, n.Index) or (
            isinstance(holder, n.Call) and holder.name == "get" and holder.args[0] is literal
        )
        if is_key and isinstance(literal.value, str):
            yield literal, literal.value


def _is_slip(name: str, other: str, node: n.Node) -> bool:
    """Whether one letter was added, dropped or swapped with the next. Variants of a word differ in other ways."""
    if abs(len(name) - len(other)) > 1 or name == other or len(other) < _MIN_LENGTH - 1:
        return False
    same = sum(1 for _ in takewhile(bool, map(str.__eq__, name, other)))
    longer, shorter = sorted((name[same:], other[same:]), key=len, reverse=True)
    if len(longer) == len(shorter):
        return longer[:2] == shorter[1::-1] and longer[2:] == shorter[2:] and longer[:2].isalpha()
    is_own = isinstance(node, n.Attribute) and n.dotted(node.owner) == "self"
    is_ending = longer[0] in "sdr" and not longer[1:2].islower()
    return longer[1:] == shorter and longer[0].islower() and (is_own or not is_ending)


def _has_same_role(node: n.Node, other: str, version: ParsedFile) -> bool:
    """Whether the other word is a member of the same owner, or is a key too."""
    if isinstance(node, n.Attribute):
        pattern = re.escape(f"{node.owner.text.rpartition('.')[2]}.{other}")
    else:
        pattern = rf"[\"']{other}[\"']"
    lines = [line for line in version.lines_by_word[other] if re.search(pattern, line)]
    # Two names that are each read once may be two members of a library's object.
    is_stored = isinstance(node.parent, n.Assign) and node.parent.target is node
    return len(lines) > 1 or any(is_stored or re.search(rf"{pattern}\]? *[=:](?!=)", line) for line in lines)


def _check(candidates: list[_Candidate], context: ProjectContext) -> Iterator[Hit]:
    if not (candidates := candidates[:_MAX_CANDIDATES]):
        return
    tree = context.project.head
    suffixes = {*_SUFFIXES, *(suffix(found.hit.path) for found in candidates)}
    texts = {path: tree.read(path) or "" for path in tree.paths_with([found.name for found in candidates], suffixes)}
    for hit, name in candidates:
        if sum(len(re.findall(rf"\b{name}\b", text)) for text in texts.values()) == 1:
            yield hit


_SHOP = " class Shop:\n     def show(self):\n         print(self.currency)\n     def __init__(self):\n"

RULE = ProjectRule(
    name="misspelt-name",
    summary="A member or key occurs once in the whole project, and is one letter away from one that the file uses.",
    reason="A value that is stored under one spelling is not found under the other.",
    advice="Use the same spelling in both places.",
    confidence=0.7,
    languages=("Python", "JavaScript"),
    needs_whole_file=True,
    collect=_collect,
    check=_check,
    bad=[
        Example({"shop.py": _SHOP + '+        self.curency = "EUR"  <- minor'}),
        Example({"shop.js": " prices['shipping'] = 5\n+show(prices['shippnig'])  <- minor"}),
    ],
    near_misses=[
        Example({"shop.py": _SHOP + '+        self.curency = "EUR"', "page.html": "{{ shop.curency }}"}),
        Example({"shop.js": " show(order['product'])\n+show(order['products'])"}),
    ],
)
