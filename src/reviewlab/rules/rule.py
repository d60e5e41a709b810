"""What a rule is and what it reports, with helpers that build a report's parts from syntax nodes."""

from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from reviewlab.analysis.compare.change_index import ChangeIndex
from reviewlab.analysis.compare.comparison import FileComparison, ParsedFile
from reviewlab.analysis.compare.revision import Revision
from reviewlab.analysis.file_kinds import FileKind
from reviewlab.analysis.languages.registry import languages_with
from reviewlab.analysis.symbols.sources import Sources
from reviewlab.analysis.syntax.language import Language
from reviewlab.analysis.syntax.nodes import Function, Node
from reviewlab.core.change import Change, FileChange, Side
from reviewlab.core.finding import Category, Evidence, Fix, Severity
from reviewlab.core.project import Project
from reviewlab.core.records import frozen, record
from reviewlab.core.secrets import mask_secrets
from reviewlab.rules.example import Example
from reviewlab.rules.exemption import Exemption
from reviewlab.rules.ruff import Lint
from reviewlab.settings.nested import PolicyTree
from reviewlab.settings.schema import Policy

if TYPE_CHECKING:
    from reviewlab.analysis.symbols.file import FileSymbols
    from reviewlab.analysis.types.faults import NewFault

# A rule that needs fewer tables says which, and then applies to every language that supplies those.
FULLY_SUPPORTED = languages_with("conditions", "control_flow", "flow", "formats", "library", "nulls", "resources")
WITH_CONTROL_FLOW = languages_with("conditions", "control_flow")

_MAX_SNIPPET = 70
_MAX_SUSPECTS = 60

Fact = TypeVar("Fact")
_Item = TypeVar("_Item")


@frozen
class Hit:
    """One place that a rule reports. Fields that are left unset come from the rule.

    `identity` goes into the finding's fingerprint: it holds no line number, and changing it undoes users' dismissals.
    `consequence` says what will go wrong here, if the rule can be more exact than its general reason.
    A hit with an `exemption`, from `find_exemption`, is withheld.
    """

    path: str
    side: Side
    line: int
    end_line: int
    title: str
    identity: str
    quote: str = ""
    consequence: str = ""
    severity: Severity | None = None
    cwe: int | None = None
    evidence: tuple[Evidence, ...] = ()
    fix: Fix | None = None
    is_backed_by_history: bool = False
    is_shown_at_evidence: bool = False  # at its first piece, while `path` still goes into the fingerprint
    exemption: str = ""

    @classmethod
    def at(cls, version: ParsedFile, node: Node, title: str, **details: Any) -> "Hit":
        """A hit on `node`, which is also its quote and identity unless `details` give others."""
        details = {"identity": node.key, "quote": node.text} | details
        return cls(version.path, version.side, node.line, node.end_line, title, **details)


class FileContext(FileComparison):
    """One changed file, as a rule sees it."""

    def __init__(
        self,
        file: FileChange,
        language: Language | None,
        change_index: ChangeIndex,
        policy: Policy,
        sources: Sources | None = None,
    ) -> None:
        super().__init__(file, language, change_index, sources)
        self.policy = policy

    def find_new(self, find: Callable[[Function, ParsedFile], Iterable[Hit]]) -> Iterator[Hit]:
        """The hits of `find` in the changed functions, except those that were there before or moved in with code."""
        hits = [hit for pair in self.pairs if pair.after for hit in find(pair.after, self.new)]
        if not hits:
            return
        old = (hit for pair in self.pairs if pair.before for hit in find(pair.before, self.old))
        # A hit that has lost its exemption is new.
        known = Counter((hit.identity, bool(hit.exemption)) for hit in old)
        # Of several equal hits, those on untouched lines are the old ones.
        for hit in sorted(hits, key=lambda hit: self.adds_any(range(hit.line, hit.end_line + 1))):
            known[key := (hit.identity, bool(hit.exemption))] -= 1
            cited = (step.start_line for step in hit.evidence if step.start_line and step.path == hit.path)
            lines = [*range(hit.line, hit.end_line + 1), *cited]
            if known[key] < 0 and not self.has_moved_here(lines):
                yield hit


@record
class ProjectContext:
    """The whole change and its project, as a project rule sees them."""

    change: Change  # only the files that could be read
    project: Project
    policies: PolicyTree
    change_index: ChangeIndex
    excluded: Container[str]
    file_hits: Mapping[str, list[Hit]]  # by file rule, less the exempt ones; a project rule may add evidence in place
    sources: Sources  # `sources.symbols(side)` resolves names in either revision
    lint: Sequence[Lint]  # ruff's diagnostics for each changed Python file
    type_faults: Sequence["NewFault"]  # what the type checker finds that the change introduced
    failed: dict[str, str]  # a rule that cannot read a file puts the cause here, by path


@dataclass(kw_only=True, eq=False, repr=False)
class Rule:
    """A rule's description and examples. A heuristic is `minor`; a hit with concrete evidence may raise its own.

    A hit is withheld as a duplicate where one of the rules in `defers_to` reports or cites the same line.
    """

    name: str
    summary: str
    reason: str  # why the fault matters
    advice: str
    bad: Sequence[Example]
    near_misses: Sequence[Example] = ()
    exemptions: Sequence[Exemption[Any]] = ()
    defers_to: Sequence[str] = ()
    category: Category = "bug"
    severity: Severity = "minor"
    confidence: float = 0.5
    cwe: int | None = None
    languages: Sequence[str] = FULLY_SUPPORTED  # empty for a rule that reads any text
    files: FileKind | None = None  # for a rule with no languages: the only files that it reads
    reads_tests: bool = False
    needs_whole_file: bool = False
    on_by_default: bool = True
    ruff_codes: Sequence[str] = ()
    needs_types: bool = False


@dataclass(kw_only=True, eq=False, repr=False)
class FileRule(Rule):
    """A rule that checks one file at a time."""

    check: Callable[[FileContext], Iterable[Hit]]


@dataclass(kw_only=True, eq=False, repr=False)
class ProjectRule(Rule, Generic[Fact]):
    """A rule that collects facts from each file, perhaps in other processes, and checks them against the project."""

    check: Callable[[list[Fact], ProjectContext], Iterable[Hit]]
    collect: Callable[[FileContext], Iterable[Fact]] = lambda _: ()


@dataclass(kw_only=True, eq=False, repr=False)
class ProofRule(Rule):
    """A rule that only running the tests can check, which `engine/prove` does."""


def cite(file: "ParsedFile | FileSymbols", place: Node | int, note: str) -> Evidence:
    """Evidence that quotes a whole line, or a node's first, since masking knows a secret by the name beside it."""
    line = place if isinstance(place, int) else place.line
    return Evidence(note, file.path, line, line, file.document.lines[line - 1].strip())


def replace_node(version: ParsedFile, node: Node, replacement: str) -> Fix | None:
    """A fix that replaces the node, or None if it spans several lines."""
    if node.line != node.end_line:
        return None
    original = version.lines[node.line - 1].removesuffix("\r")
    line = original.encode(errors="replace")
    start, end = node.columns
    return Fix(node.line, node.line, original, line[:start].decode() + replacement + line[end:].decode())


def quote(code: str | Node) -> str:
    """Code for a message: on one line, short, and in backticks. It is masked first, as half a secret would not be."""
    flat = " ".join(mask_secrets(code if isinstance(code, str) else code.text).replace("`", "'").split())
    return f"`{flat if len(flat) <= _MAX_SNIPPET else flat[: _MAX_SNIPPET - 3] + '...'}`"


def quote_start(node: Node) -> str:
    """The quoted first line of a statement."""
    return quote(node.text.partition("\n")[0])


def describe(revision: Revision) -> str:
    """The changed function, as the subject of a sentence."""
    if not revision.name and revision.comparison.new.document.language.semantics.files_are_scripts:
        return quote(revision.comparison.path.rpartition("/")[2])
    return quote(revision.name) if revision.name else "This code"


def limit_suspects(suspects: Iterable[_Item]) -> Iterator[_Item]:
    """The first few. Each costs a pass over its function, and one with more is a table or is generated."""
    return islice(suspects, _MAX_SUSPECTS)
