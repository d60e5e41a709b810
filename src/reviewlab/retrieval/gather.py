"""The evidence for each file of a change, best first."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from reviewlab.core.change import Change, FileChange
from reviewlab.core.finding import Evidence
from reviewlab.core.paths import is_source
from reviewlab.core.project import Project, TextTree
from reviewlab.retrieval import leads, subjects
from reviewlab.retrieval.chunks import Outline
from reviewlab.retrieval.corpus import Corpus
from reviewlab.retrieval.definitions import definitions
from reviewlab.retrieval.eligible import is_eligible
from reviewlab.retrieval.index import Progress, consult, nothing_excluded
from reviewlab.retrieval.leads import Candidate, Role
from reviewlab.retrieval.ranking import Boosts, Query
from reviewlab.retrieval.source import QuotedFile
from reviewlab.retrieval.terms import terms
from reviewlab.retrieval.users import users

MAX_SUBJECTS = 12  # of one file, beyond which a changed function gets only its body
MAX_PIECES = 24  # of one file, apart from bodies
MAX_PIECE_LENGTH = 3000  # in characters, apart from bodies
MAX_QUERY_TERMS = 12
MAX_TERM_CHUNKS = 150  # a term in more chunks than this finds nothing similar

ROLE_WORTH: dict[Role, float] = {"body": 1.0, "definition": 0.7, "caller": 0.6, "test": 0.4, "similar": 0.35}
RELEVANCE_SHARE = 0.25  # how far BM25 and the boosts can raise a piece above its role's worth
REDECLARED = 1.3  # for the users of what was removed or has a new signature
IN_A_TEST = 0.5  # for whatever explains a change to a test
IN_THE_DIFF = 0.5  # for lines that another file's diff shows, perhaps in another prompt


@dataclass(frozen=True)
class Piece:
    """`score` says how much the piece is worth a model's tokens, and is comparable across roles."""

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
    """By changed file's path. No two of a file's pieces overlap, and none only repeats that file's own hunks."""
    found: dict[str, list[Piece]] = {file.path: [] for file in change.files}
    files = [file for file in change.files if _is_code(file) and not is_excluded(file.path)]
    if not files:
        return found
    before = TextTree({file.path: file.before for file in files if file.removed})

    def gather(head: Corpus, base: Corpus) -> dict[str, list[Piece]]:
        gathering = _Gathering(change, head, base, focus)
        return {file.path: gathering.pieces(file) for file in files}

    return found | consult([project.head, before], gather, is_excluded, progress)


def _is_code(file: FileChange) -> bool:
    """Of a file that is known only by its hunks, the tree may hold some other version."""
    return bool(file.hunks) and file.whole and file.kind == "file" and is_source(file.path) and is_eligible(file.path)


class _Gathering:
    def __init__(self, change: Change, head: Corpus, base: Corpus, focus: Sequence[str]) -> None:
        self.head, self.base, self.focus = head, base, focus
        self.hints = set(terms(change.title))
        self.shown = {file.path: {row.new for row in file.rows() if row.mark != "-"} for file in change.files}

    def pieces(self, file: FileChange) -> list[Piece]:
        is_there = file.path in self.head.files
        source = self.head.source(file.path) if is_there else QuotedFile(file.path, "", Outline())
        imported = {
            name
            for entry in source.outline.imports
            for name in (entry.name, *entry.module.replace("/", ".").split("."))
        }
        boosts = Boosts(self.hints, self.focus, self.shown, imported)
        scored = (self._piece(file, lead, query, boosts) for lead, query in self._leads(file, source))
        return _best([piece for piece in scored if piece])

    def _leads(self, file: FileChange, source: QuotedFile) -> Iterator[tuple[Candidate, Query]]:
        head, shown, unranked = self.head, self.shown[file.path], Query(self.head, ())
        for rank, subject in enumerate(subjects.edited(file, source.outline) if source.text else ()):
            yield from ((lead, unranked) for lead in leads.body(source, subject))
            if rank >= MAX_SUBJECTS:
                continue
            query = unranked if self.head.is_test(file.path) else self._query(file, subject)
            found = list(definitions(head, source, subject))
            if (symbol := subject.symbol) and symbol.kind != "class":
                weight = REDECLARED if subject.is_redeclared else 1
                found += _weighted(users(head, file.path, symbol, shown), weight)
                if symbol.kind == "function" and not self.head.is_test(file.path):
                    found += leads.similar(head, file.path, symbol, query)
            yield from ((lead, query) for lead in found)
        if file.path in self.base.files:
            for symbol in list(subjects.removed(self.base.outline(file.path), source.outline))[:MAX_SUBJECTS]:
                found = list(users(head, file.old_path or file.path, symbol, shown, gone=True))
                yield from ((lead, unranked) for lead in _weighted(found, REDECLARED))

    def _query(self, file: FileChange, subject: subjects.ChangedSymbol) -> Query:
        """The longest terms of the changed lines, which tend to be the rarest."""
        written = {term for line in subject.lines for term in terms(file.added.get(line, ""))}
        longest = sorted(written, key=lambda term: (-len(term), term))[:MAX_QUERY_TERMS]
        return Query(self.head, longest, MAX_TERM_CHUNKS)

    def _piece(self, file: FileChange, lead: Candidate, query: Query, boosts: Boosts) -> Piece | None:
        start, end = lead.span
        is_shown = self.shown.get(lead.path, set()).issuperset(range(start, end + 1))
        if start > end or (is_shown and lead.path == file.path):
            return None
        evidence = self.head.source(lead.path).quote(start, end, lead.note)
        relevance = 1.0
        if lead.role != "body":
            if len(evidence.text) > MAX_PIECE_LENGTH:
                return None
            found = terms(evidence.text)
            relevance = min(query.bm25(found) + sum(boosts.earned(lead.path, found).values()), 1)
        score = ROLE_WORTH[lead.role] * lead.strength * (1 + RELEVANCE_SHARE * relevance)
        score *= (IN_A_TEST if self.head.is_test(file.path) else 1) * (IN_THE_DIFF if is_shown else 1)
        return Piece(evidence, lead.role, round(score, 4))


def _weighted(found: Iterable[Candidate], weight: float) -> list[Candidate]:
    return [lead._replace(strength=lead.strength * weight) for lead in found]


def _best(pieces: Sequence[Piece]) -> list[Piece]:
    """Where two overlap, a body wins, and otherwise the higher score."""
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
