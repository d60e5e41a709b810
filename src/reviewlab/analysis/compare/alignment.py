"""Which node of a changed function stands where an old one stood, although it reads differently."""

import re
from collections.abc import Iterator

from reviewlab.analysis.compare.revision import Revision
from reviewlab.analysis.syntax import nodes as n

_MIN_SIMILARITY = 0.3  # share of words in common
_MAX_COMPARISONS = 400  # among the children of one node


def align(revision: Revision) -> dict[n.Node, n.Node]:
    """Each edited node's successor, parents first. Nodes that are unchanged, or simply gone, are left out."""
    successors: dict[n.Node, n.Node] = {}
    pending: list[tuple[n.Node, n.Node]] = [(revision.before, revision.after)]
    while pending:
        old, new = pending.pop()
        successors[old] = new
        pending += _pair_children(old, new) if type(old) is type(new) else ()
    return successors


def list_new_statements(revision: Revision) -> list[n.Node]:
    """The statements that were written or edited, less those that hold others."""
    return [node for node in revision.gained_nodes if isinstance(node.parent, n.Block) and not any(node.find(n.Block))]


def _pair_children(old: n.Node, new: n.Node) -> Iterator[tuple[n.Node, n.Node]]:
    kept = {child.key for child in old.children} & {child.key for child in new.children}
    olds, news = ([child for child in side.children if child.key not in kept] for side in (old, new))
    if isinstance(old, n.Function) and isinstance(new, n.Function) and old.body in olds and new.body in news:
        yield olds.pop(), news.pop()
    if len(olds) == len(news) and (len(olds) == 1 or not isinstance(old, n.Block | n.Function)):
        yield from zip(olds, news, strict=True)
    elif len(olds) * len(news) <= _MAX_COMPARISONS:
        words = {node: set(re.findall(r"[a-z]+|[A-Z][a-z]*", node.text)) for node in (*olds, *news)}
        scores = {(a, b): _score(a, b, words) for a in olds for b in news}
        for a, b in sorted(scores, key=lambda pair: -scores[pair]):
            if scores[a, b] >= _MIN_SIMILARITY and a in olds and b in news:
                olds.remove(a)
                news.remove(b)
                yield a, b


def _score(old: n.Node, new: n.Node, words: dict[n.Node, set[str]]) -> float:
    sets_the_same = isinstance(old, n.Assign) and isinstance(new, n.Assign) and old.target.key == new.target.key
    return len(words[old] & words[new]) / (len(words[old] | words[new]) or 1) + _MIN_SIMILARITY * sets_the_same
