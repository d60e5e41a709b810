"""The evidence for each file of a change, best first."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from reviewlab.core.change import Change
from reviewlab.core.file_change import FileChange
from reviewlab.core.finding import Evidence
from reviewlab.core.paths import is_source
from reviewlab.core.project import Project, TextTree
from reviewlab.retrieval.candidates import (
    Candidate,
    Role,
    find_body,
    find_definitions,
    find_edited,
    find_removed,
    find_similar,
    find_users,
)
from reviewlab.retrieval.chunks import Outline, is_eligible
from reviewlab.retrieval.corpus import Corpus
from reviewlab.retrieval.excerpts import QuotedFile
from reviewlab.retrieval.index import Progress, nothing_excluded, query_index
from reviewlab.retrieval.ranking import Boosts, Query
from reviewlab.retrieval.terms import terms

MAX_CHANGED_SYMBOLS = 12  # of one file, beyond which a changed function gets only its body
MAX_PIECES = 24  # of one file, apart from bodies
MAX_PIECE_LENGTH = 3000  # in characters, apart from bodies
MAX_QUERY_TERMS = 12
MAX_TERM_CHUNKS = 150  # a term in more chunks than this finds nothing similar

ROLE_WEIGHTS: dict[Role, float] = {"body": 1.0, "definition": 0.7, "caller": 0.6, "test": 0.4, "similar": 0.35}
RELEVANCE_SHARE = 0.25  # how far BM25 and the boosts can raise a piece above its role's worth
REDECLARED = 1.3  # for the users of what was removed or has a new signature
IN_A_TEST = 0.5  # for whatever explains a change to a test
IN_THE_DIFF = 0.5  # for lines that another file's diff shows, perhaps in another prompt


@dataclass(frozen=True)
class Piece:
    """A piece of evidence. `score` says how much it is worth a model's tokens, and is comparable across roles."""

    evidence: Evidence
    role: Role
    score: float


def gather_evidence(
    change: Change,
    project: Project,
    *,
    focus: Sequence[str] = (),
    is_excluded: Callable[[str], bool] = nothing_excluded,
    progress: Progress | None = None,
) -> dict[str, list[Piece]]:
    """The evidence for each changed file, by path. A file's pieces neither overlap nor only repeat its own hunks."""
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
        for rank, changed in enumerate(find_edited(file, source.outline) if source.text else ()):
            yield from ((candidate, unranked) for candidate in find_body(source, changed))
            if rank >= MAX_CHANGED_SYMBOLS:
                continue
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

    def _score(self, file: FileChange, candidate: Candidate, query: Query, boosts: Boosts) -> Piece | None:
        start, end = candidate.span
        is_shown = self.shown.get(candidate.path, set()).issuperset(range(start, end + 1))
        if start > end or (is_shown and candidate.path == file.path):
            return None
        evidence = self.head.source(candidate.path).quote(start, end, candidate.note)
        relevance = 1.0
        if candidate.role != "body":
            if len(evidence.text) > MAX_PIECE_LENGTH:
                return None
            found = terms(evidence.text)
            relevance = min(query.bm25(found) + sum(boosts.compute(candidate.path, found).values()), 1)
        score = ROLE_WEIGHTS[candidate.role] * candidate.strength * (1 + RELEVANCE_SHARE * relevance)
        score *= (IN_A_TEST if self.head.is_test(file.path) else 1) * (IN_THE_DIFF if is_shown else 1)
        return Piece(evidence, candidate.role, round(score, 4))


def _select_best(pieces: Sequence[Piece]) -> list[Piece]:
    """The best pieces that do not overlap. A body wins an overlap, and otherwise the higher score."""
    kept: list[Piece] = []
    taken: set[tuple[str | None, int]] = set()
    others = 0
    for piece in sorted(pieces, key=lambda piece: (piece.role != "body", -piece.score)):
        evidence = piece.evidence
        lines = {(evidence.path, line) for line in range(evidence.start_line or 0, (evidence.end_line or 0) + 1)}
        if others < MAX_PIECES and taken.isdisjoint(lines):
            kept.append(piece)
            taken |= lines
            others += piece.role != "body"
    return sorted(kept, key=lambda piece: -piece.score)
