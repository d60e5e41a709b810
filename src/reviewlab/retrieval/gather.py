"""The evidence for each file of a change, best first."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise

from reviewlab.analysis.syntax.lowering import Unparsable
from reviewlab.core.change import Change
from reviewlab.core.file_change import FileChange
from reviewlab.core.finding import Evidence
from reviewlab.core.paths import is_source
from reviewlab.core.project import Project, TextTree
from reviewlab.retrieval.attributes import find_assignments
from reviewlab.retrieval.candidates import (
    Candidate,
    ChangedSymbol,
    Role,
    find_body,
    find_edited,
    find_removed,
    find_similar,
)
from reviewlab.retrieval.chunks import Outline, is_eligible
from reviewlab.retrieval.corpus import Corpus
from reviewlab.retrieval.definitions import find_definitions
from reviewlab.retrieval.endpoints import find_sibling_endpoints
from reviewlab.retrieval.excerpts import QuotedFile
from reviewlab.retrieval.index import Progress, nothing_excluded, query_index
from reviewlab.retrieval.ranking import Boosts, Query
from reviewlab.retrieval.siblings import find_siblings
from reviewlab.retrieval.switches import find_switches
from reviewlab.retrieval.terms import terms
from reviewlab.retrieval.users import find_users

MAX_CHANGED_SYMBOLS = 12  # of one file, beyond which a changed function gets only its body
MAX_PIECES = 32  # of one file, apart from bodies
MAX_PIECE_LENGTH = 3000  # in characters, apart from bodies
MAX_QUERY_TERMS = 12
MAX_TERM_CHUNKS = 150  # a term in more chunks than this finds nothing similar

ROLE_WEIGHTS: dict[Role, float] = {
    "body": 1.0, "endpoint": 0.85, "switch": 0.85, "definition": 0.7, "attribute": 0.7, "caller": 0.6,
    "sibling": 0.5, "similar": 0.25, "test": 0.2,
}  # fmt: skip
RELEVANCE_SHARE = 0.25  # how far BM25 and the boosts can raise a piece above its role's worth
REDECLARED = 1.3  # for the users of what was removed or has a new signature
IN_A_TEST = 0.3  # for whatever explains a change to a test
IN_THE_DIFF = 0.5  # for lines that another file's diff shows, perhaps in another prompt
GAP = "…"  # the line that stands for those left out of an excerpt


@dataclass(frozen=True)
class Piece:
    """A piece of evidence, and the `lines` that it quotes.

    `score` says how much it is worth a model's tokens, and is comparable across roles.
    """

    evidence: Evidence
    role: Role
    score: float
    lines: Collection[int]


def gather_evidence(
    change: Change,
    project: Project,
    *,
    focus: Sequence[str] = (),
    is_excluded: Callable[[str], bool] = nothing_excluded,
    progress: Progress | None = None,
) -> dict[str, list[Piece]]:
    """The evidence for each changed file, by path. No piece only repeats its file's hunks, or mostly another piece."""
    found: dict[str, list[Piece]] = {file.path: [] for file in change.files}
    # For a file known only by its hunks, the tree may hold another version.
    whole = (file for file in change.files if file.hunks and file.whole and file.kind == "file")
    files = [file for file in whole if is_source(file.path) and is_eligible(file.path) and not is_excluded(file.path)]
    if not files:
        return found
    before = TextTree({file.path: file.before for file in files if file.removed})

    def gather(head: Corpus, base: Corpus) -> dict[str, list[Piece]]:
        finder = _EvidenceFinder(change, head, base, focus)
        return {file.path: finder.find_pieces(file) for file in files}

    return found | query_index([project.head, before], gather, is_excluded, progress)


class _EvidenceFinder:
    def __init__(self, change: Change, head: Corpus, base: Corpus, focus: Sequence[str]) -> None:
        self.head, self.base, self.focus = head, base, focus
        self.hints = set(terms(change.title))
        self.shown = {file.path: {row.new for row in file.rows() if row.mark != "-"} for file in change.files}

    def find_pieces(self, file: FileChange) -> list[Piece]:
        is_there = file.path in self.head.files
        source = self.head.source(file.path) if is_there else QuotedFile(file.path, "", Outline())
        imported = {
            name
            for entry in source.outline.imports
            for name in (entry.name, *entry.module.replace("/", ".").split("."))
        }
        boosts = Boosts(self.hints, self.focus, self.shown, imported)
        candidates = self._find_candidates(file, source)
        scored = (self._score(file, candidate, query, boosts) for candidate, query in candidates)
        return _select_best([piece for piece in scored if piece])

    def _find_candidates(self, file: FileChange, source: QuotedFile) -> Iterator[tuple[Candidate, Query]]:
        head, shown, unranked = self.head, self.shown[file.path], Query(self.head, ())
        edited = find_edited(file, source.outline) if source.text else []
        yield from ((candidate, unranked) for candidate in self._ask_symbols(file, edited[:MAX_CHANGED_SYMBOLS]))
        for rank, changed in enumerate(edited):
            yield from ((candidate, unranked) for candidate in find_body(source, changed))
            if rank >= MAX_CHANGED_SYMBOLS:
                continue
            # A long function is shown only near the change.
            if changed.symbol and (imports := source.find_local_imports(changed.lines)):
                yield Candidate("definition", f"imports in `{changed.symbol.label}`", file.path, imports, 1), unranked
            written = {term for line in changed.lines for term in terms(file.added.get(line, ""))}
            longest = sorted(written, key=lambda term: (-len(term), term))[:MAX_QUERY_TERMS]  # these tend to be rarest
            query = unranked if head.is_test(file.path) else Query(head, longest, MAX_TERM_CHUNKS)
            found = list(find_definitions(head, source, changed))
            if (symbol := changed.symbol) and symbol.kind != "class":
                weight = REDECLARED if changed.is_redeclared else 1
                found += find_users(head, file.path, symbol, shown, weight)
                if symbol.kind == "function" and not self.head.is_test(file.path):
                    found += find_similar(head, file.path, symbol, query)
            yield from ((candidate, query) for candidate in found)
        if file.path in self.base.files:
            for symbol in list(find_removed(self.base.outline(file.path), source.outline))[:MAX_CHANGED_SYMBOLS]:
                users = find_users(head, file.old_path or file.path, symbol, shown, REDECLARED, is_removed=True)
                yield from ((candidate, unranked) for candidate in users)

    def _ask_symbols(self, file: FileChange, edited: Sequence[ChangedSymbol]) -> Iterator[Candidate]:
        """The kinds of evidence that only the symbol layer can find."""
        head = self.head
        if not edited or head.is_test(file.path) or not (symbols := head.symbols.file(file.path)):
            return
        with suppress(Unparsable):  # code that is nested past the parser's limit
            yield from find_assignments(head, symbols, edited, self.shown[file.path])
            yield from find_switches(head, symbols, edited)
            yield from find_sibling_endpoints(head, symbols, edited)
            for changed in edited:
                yield from find_siblings(head, symbols, changed, is_new=_is_new(file, changed))

    def _score(self, file: FileChange, candidate: Candidate, query: Query, boosts: Boosts) -> Piece | None:
        source = self.head.source(candidate.path)
        imports = () if candidate.role == "body" else source.find_local_imports(candidate.lines)
        lines = _close_gaps(source, [*candidate.lines, *imports])
        is_shown = self.shown.get(candidate.path, set()).issuperset(lines)
        if not lines or (is_shown and candidate.path == file.path):
            return None
        evidence = _quote(source, lines, candidate.note)
        relevance = 1.0
        if candidate.role != "body":
            if len(evidence.text) > MAX_PIECE_LENGTH:
                return None
            found = terms(evidence.text)
            relevance = min(query.bm25(found) + sum(boosts.compute(candidate.path, found).values()), 1)
        score = ROLE_WEIGHTS[candidate.role] * candidate.strength * (1 + RELEVANCE_SHARE * relevance)
        score *= (IN_A_TEST if self.head.is_test(file.path) else 1) * (IN_THE_DIFF if is_shown else 1)
        return Piece(evidence, candidate.role, round(score, 4), lines)


def _is_new(file: FileChange, changed: ChangedSymbol) -> bool:
    return bool(changed.symbol and changed.symbol.start in file.added and not changed.is_redeclared)


def _close_gaps(source: QuotedFile, chosen: Collection[int]) -> tuple[int, ...]:
    """The lines in order, with any single one between them, which costs little more than marking its absence."""
    lines = {line for line in chosen if 0 < line <= len(source.lines)}
    return tuple(sorted(lines | {line + 1 for line in lines if line + 2 in lines}))


def _quote(source: QuotedFile, lines: Sequence[int], note: str) -> Evidence:
    rows = [source.lines[lines[0] - 1]]
    for previous, line in pairwise(lines):
        rows += [GAP] * (line > previous + 1) + [source.lines[line - 1]]
    return Evidence(note, source.path, lines[0], lines[-1], "\n".join(rows))


def _select_best(pieces: Sequence[Piece]) -> list[Piece]:
    """The best pieces that are mostly new. A body displaces only other bodies, since a prompt may lack room for it."""
    kept: list[Piece] = []
    quoted: dict[bool, set[tuple[str | None, int]]] = {True: set(), False: set()}
    others = 0
    for piece in sorted(pieces, key=lambda piece: (piece.role != "body", -piece.score)):
        lines = {(piece.evidence.path, line) for line in piece.lines}
        taken = quoted[piece.role == "body"]
        is_new = taken.isdisjoint(lines) if piece.role == "body" else 2 * len(lines - taken) > len(lines)
        if others < MAX_PIECES and is_new:
            kept.append(piece)
            taken |= lines
            others += piece.role != "body"
    return sorted(kept, key=lambda piece: -piece.score)
