"""Finds the switches, and chains of `if`, over an enum that a change edits."""

from collections import Counter
from collections.abc import Iterator, Sequence

from reviewlab.analysis.enums import Dispatch, Enum, find_enum, list_file_dispatches
from reviewlab.analysis.symbols.file import FileSymbols
from reviewlab.analysis.syntax import nodes as n
from reviewlab.core.text import abridge, find_words
from reviewlab.retrieval.abridging import MAX_WHOLE_LINES, list_heading, list_lines
from reviewlab.retrieval.candidates import REPEAT, Candidate, ChangedSymbol
from reviewlab.retrieval.corpus import Corpus
from reviewlab.retrieval.resolution import may_use
from reviewlab.retrieval.terms import terms

MAX_ENUMS = 4  # of one changed file
MAX_FILES = 12  # that are parsed for one enum
MAX_SWITCHES = 5  # of one enum
UP_TO_DATE = 0.5  # the weight of a switch that has a case for each changed member
_MOST = 0.5  # of the members
_MAX_MEMBERS = 60  # that are searched for
_MAX_DEFAULT_LINES = 4


def find_switches(corpus: Corpus, file: FileSymbols, edited: Sequence[ChangedSymbol]) -> Iterator[Candidate]:
    lines = sorted({line for changed in edited for line in changed.lines})
    held = dict.fromkeys(map(file.document.definition_at, lines))
    found = (find_enum(file, one) for one in held if one and one.kind != "function" and one.name)
    written = find_words(" ".join(file.document.lines[line - 1] for line in lines if line <= len(file.document.lines)))
    for enum in list({enum.symbol: enum for enum in found if enum}.values())[:MAX_ENUMS]:
        edited_members = [member for member in enum.members if find_words(member) <= written]
        candidates = [
            _describe(enum, path, dispatch, handled, edited_members)
            for path, dispatch, handled in _find_dispatches(corpus, enum)
        ]
        candidates.sort(key=lambda candidate: -candidate.strength)
        for place, candidate in enumerate(candidates[:MAX_SWITCHES]):
            yield candidate._replace(strength=candidate.strength * REPEAT**place)


def _find_dispatches(corpus: Corpus, enum: Enum) -> Iterator[tuple[str, Dispatch, set[str]]]:
    """Those in the files that name the most members. Java's labels and string literals do not name their enum."""
    words = {max(sorted(own), key=len) for member in enum.members[:_MAX_MEMBERS] if (own := find_words(member))}
    least = 1 if len(enum.members) <= 2 else 2
    named = corpus.paths_with(enum.symbol.name.lower())
    # The index leaves out words as common as `PUBLIC` and `NONE`.
    counts = Counter(path for word in words for path in (corpus.paths_with(word.lower()) if terms(word) else named))
    paths = [path for path, count in counts.items() if count >= least and may_use(corpus, path, enum.symbol.path)]
    paths.sort(key=lambda path: (path not in named, -counts[path], path))
    for path in [path for path in paths if not corpus.is_test(path)][:MAX_FILES]:
        file = corpus.symbols.file(path) if len(words & corpus.source(path).words) >= least else None
        found = list_file_dispatches(enum, file, lambda held: len(words & held) >= least) if file else ()
        yield from ((path, dispatch, handled) for dispatch, handled in found if len(handled) >= least)


def _describe(enum: Enum, path: str, dispatch: Dispatch, handled: set[str], edited: list[str]) -> Candidate:
    """A long one is cut to its labels, and to what any other value leads to."""
    node = dispatch.node
    whole = range(node.line, max(node.end_line, *(branch.end_line for branch in dispatch.branches)) + 1)
    lines = set(whole)
    if len(whole) > MAX_WHOLE_LINES:
        labels = [label.line for label in dispatch.labels]
        lines = {node.line, *labels[: MAX_WHOLE_LINES // 2], *labels[-MAX_WHOLE_LINES // 2 :]}
    if dispatch.default:
        first = dispatch.default.statements[0].line if dispatch.default.statements else dispatch.default.line
        lines.update(range(max(first - 1, node.line), dispatch.default.end_line + 1)[:_MAX_DEFAULT_LINES])
    elif dispatch.following:
        lines.update(list_lines(dispatch.following)[:_MAX_DEFAULT_LINES])
    if function := node.enclosing(n.Function):
        lines.update(list_heading(function))
    # A label that the analysis could not read may still be the member.
    spelt = find_words(" ".join([node.text, *(label.text for label in dispatch.labels)]))
    lacking = [f"`{member}`" for member in edited if member not in handled and not find_words(member) <= spelt]
    # One that picks out a few members was never meant to have them all.
    share = len(handled.intersection(enum.members)) / max(len(enum.members) - len(lacking), 1)
    lacking = lacking if share >= _MOST else []
    note = f"switch over `{enum.symbol.name}`" + (f", with no case for {abridge(lacking)}" if lacking else "")
    return Candidate("switch", note, path, lines, share * (1 if lacking else UP_TO_DATE))
