"""Says one cause once."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from reviewlab.analysis.syntax.indexes import group_by
from reviewlab.core.finding import Evidence
from reviewlab.rules.rule import Hit

_MAX_CITED = 5


def merge_repeats(hits: Iterable[Hit], cause_of: Callable[[Hit], str] = lambda hit: hit.title) -> Iterator[Hit]:
    """The first hit of each cause, citing the others. They are withheld, so each keeps its own fingerprint."""
    for first, *others in group_by(hits, lambda hit: (cause_of(hit), hit.severity, hit.exemption)).values():
        if first.exemption:
            yield from (first, *others)
            continue
        cited = (Evidence("the same here", hit.path, hit.line, hit.line, hit.quote) for hit in others[:_MAX_CITED])
        yield replace(first, evidence=(*first.evidence, *cited))
        yield from (replace(hit, exemption="duplicate: another finding cites this line") for hit in others)
