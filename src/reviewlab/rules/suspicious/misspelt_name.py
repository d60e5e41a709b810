"""The rule `misspelt-name`."""

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from reviewlab.analysis.compare.comparison import ParsedFile
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.indexes import group_by
from reviewlab.analysis.syntax.queries import is_target
from reviewlab.core.paths import suffix
from reviewlab.core.text import find_words
from reviewlab.rules.example import Example
from reviewlab.rules.rule import FileContext, Hit, ProjectContext, ProjectRule, limit_suspects, quote

_MIN_LENGTH = 6  # shorter words are often one letter apart
_MAX_CANDIDATES = 20  # each costs a pass over the files that a search finds
_DEFINITION = r"""(?m)\.{0}\b[\w, .]*[:=](?!=)|(def|class) {0}\b|^(    |\t){0} *[:=]|attr\(.*["']{0}\b"""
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
    is_own_read: bool = False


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
    long = [use for use in uses if len(use[1]) >= _MIN_LENGTH]
    old_words = find_words(context.file.text("old")) if long else set()
    rare = [use for use in long if use[1] not in old_words and len(version.lines_by_word.get(use[1], ())) == 1]
    words = group_by(version.lines_by_word, lambda word: word[:2]) if rare else {}
    for node, name in limit_suspects(rare):
        for other in words[name[:2]]:
            if _is_slip(name, other, node) and _has_same_role(node, other, version):
                title = f"{quote(name)} occurs nowhere else in the project; this file has {quote(other)}"
                yield _Candidate(Hit.at(version, node, title, identity=name), name)
                break
    yield from _collect_unset(context, [node for node, _ in uses])


def _collect_unset(context: FileContext, uses: list[n.Node]) -> Iterator[_Candidate]:
    """Reads of `self.x` where the file stores only `self._x` or the like. An unknown base hides them from ty."""
    text, old = context.new.document.text, context.old.document.text
    reads = {use.name: use for use in reversed(uses) if isinstance(use, n.Attribute) and n.dotted(use.owner) == "self"}
    stored = set(re.findall(r"self\.(?<!\wself\.)(\w+) *=(?!=)", text)) if reads else set()
    by_stem = {_stem(name): name for name in sorted(stored)}
    for name, read in reads.items():
        if name not in stored and (other := by_stem.get(_stem(name))) and not re.search(rf"self\.{name}\b", old):
            title = f"Nothing in the project sets {quote(read)}; this file sets {quote(f'self.{other}')}"
            yield _Candidate(Hit.at(context.new, read, title, identity=name), name, is_own_read=True)


def _stem(name: str) -> str:
    return name.replace("_", "").lower().removesuffix("s")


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
        if n.dotted(node.owner) in {imported.alias for imported in version.document.imports}:
            return False  # a module has many names that the project never uses
        pattern = re.escape(f"{node.owner.text.rpartition('.')[2]}.{other}")
    else:
        pattern = rf"[\"']{other}[\"']"
    lines = [line for line in version.lines_by_word[other] if re.search(pattern, line)]
    # Two names that are each read once may be two members of a library's object.
    return len(lines) > 1 or any(is_target(node) or re.search(rf"{pattern}\]? *[=:](?!=)", line) for line in lines)


def _check(candidates: list[_Candidate], context: ProjectContext) -> Iterator[Hit]:
    if not (candidates := candidates[:_MAX_CANDIDATES]):
        return
    tree = context.project.head
    suffixes = {*_SUFFIXES, *(suffix(found.hit.path) for found in candidates)}
    texts = {path: tree.read(path) or "" for path in tree.paths_with([found.name for found in candidates], suffixes)}
    said = set()
    for hit, name, is_own_read in candidates:
        pattern = _DEFINITION.format(name) if is_own_read else rf"\b{name}\b"
        count = sum(len(re.findall(pattern, text)) for text in texts.values())
        if count == (0 if is_own_read else 1) and name not in said:
            said.add(name)
            yield hit


_SHOP = " class Shop:\n     def show(self):\n         print(self.currency)\n     def __init__(self):\n"

RULE = ProjectRule(
    name="misspelt-name",
    summary="A member or key that nothing else in the project names or sets is a slip away from one in the file.",
    reason="A value that is stored under one spelling is not found under the other.",
    advice="Use the same spelling in both places.",
    confidence=0.7,
    languages=("Python", "JavaScript"),
    needs_whole_file=True,
    defers_to=("missing-attribute",),
    collect=_collect,
    check=_check,
    bad=[
        Example(
            {
                "shop.py": " from ui import Page\n"
                + _SHOP.replace("Shop", "Shop(Page)")
                + "         self._rate = 1\n+        print(self.rate)  <- minor"
            }
        ),
        Example({"shop.py": _SHOP + '+        self.curency = "EUR"  <- minor'}),
        Example({"shop.js": " prices['shipping'] = 5\n+show(prices['shippnig'])  <- minor"}),
    ],
    near_misses=[
        Example({"shop.py": _SHOP + '+        self.curency = "EUR"', "page.html": "{{ shop.curency }}"}),
        Example({"shop.js": " show(order['product'])\n+show(order['products'])"}),
    ],
)
