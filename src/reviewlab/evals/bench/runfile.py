"""The run file: a journal of a benchmark run. It holds answers and labels, but no scores."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, TypeAdapter, ValidationError

from reviewlab.core.case import Case
from reviewlab.core.errors import ReviewlabError, check_format_version
from reviewlab.core.review import Decision
from reviewlab.core.usage import Usage
from reviewlab.evals.bench.verdicts import RunVerdicts, Verdict
from reviewlab.evals.cases.validation import validate_as
from reviewlab.grading.comment import Comment
from reviewlab.grading.places import DiffBlock
from reviewlab.grading.replacements import FixCheck
from reviewlab.grading.texts import excerpt_code
from reviewlab.runtime.checkpoint import DamagedJournalError, Journal, open_journal, read_journal

VERSION = 3

_MAX_HEADER_LENGTH = 100_000
_GIVE_A_RUN = "Give a file that `reviewlab bench run` wrote."


@dataclass(frozen=True)
class Header:
    """A run's first line. `setup` is everything that affects an answer, and must be the same to resume."""

    name: str
    setup: dict[str, Any]
    version: int = VERSION
    line: Literal["reviewlab-run"] = "reviewlab-run"


@dataclass(frozen=True)
class CaseAnswer:
    """A reviewer's answer to one case, which is not scored if it has a `failure`.

    None means unknown, except that a reviewer that `abstained` chose to give no decision.
    """

    comments: tuple[Comment, ...] = ()
    decision: Decision | None = None
    cost_usd: float | None = None
    seconds: float | None = None
    failure: str = ""
    abstained: bool = False


@dataclass(frozen=True)
class Record:
    """A case and its answer. A later record replaces an earlier one with the same id.

    The case's code is left out, but for the lines around its labels: `blocks` keeps the shape of its diff,
    `code_digest` detects a change to it, and `digest` one to anything that the answer depends on.
    `fix_checks` say what the answer's replacements do, and `undo_checks` what those of *flag everything* do.
    """

    case: Case
    digest: str
    blocks: dict[str, tuple[DiffBlock, ...]]
    answer: CaseAnswer
    fix_checks: tuple[FixCheck, ...] = ()
    undo_checks: tuple[FixCheck, ...] = ()
    code_digest: str = ""
    line: Literal["case"] = "case"


@dataclass(frozen=True)
class CaseSource:
    """Where a run's cases are: in a `bundled` set, or in a file, by its whole `path` and its path from the run."""

    path: str | None = None
    from_run: str | None = None
    bundled: str | None = None


@dataclass(frozen=True)
class PlannedCases:
    """The ids of the selected cases. The last such line counts. Before format 3, it had no `source`."""

    ids: tuple[str, ...] = ()
    source: CaseSource | None = None
    line: Literal["plan"] = "plan"


@dataclass(frozen=True)
class Charge:
    """Money that counts against `--max-cost`, whatever became of the answer."""

    usd: float
    line: Literal["charge"] = "charge"


@dataclass(frozen=True)
class JudgeUsage:
    """What the judge used on one start or resumption of the run."""

    usage: Usage
    line: Literal["judge-usage"] = "judge-usage"


Line = Header | Record | PlannedCases | Charge | Verdict | JudgeUsage


def strip_code(case: Case) -> Case:
    if case.labels:
        return replace(case, files={}, context=excerpt_code(case))
    return replace(case, files={}, context={}, title="", description="", issue_title="", issue_body="")


def read_run_name(path: Path) -> str | None:
    """Reads a run's name from its first line. Returns None if the file is not a run."""
    with suppress(OSError, ValueError, RecursionError), path.open("rb") as file:
        match json.loads(file.readline(_MAX_HEADER_LENGTH)):
            case {"line": "reviewlab-run", "name": str(name)}:
                return name
    return None


def read_record(path: Path, offset: int) -> Record:
    """Reads one record, at one of `RunFile.offsets`."""
    with read_journal(path) as journal:
        return validate_as(Record, journal.read(offset))


class RunFile:
    """An open run file. Only each record's offset is kept in memory. With no judge, `verdicts` is None."""

    def __init__(self, journal: Journal) -> None:
        self.path, self._journal = journal.path, journal
        self.header = Header("", {})
        self.planned: tuple[str, ...] = ()
        self.source: CaseSource | None = None
        self.spent = 0.0
        self.verdicts: RunVerdicts | None = None
        self.offsets: dict[str, int] = {}
        self._pending: set[str] = set()
        self._adapter: TypeAdapter[Line] = TypeAdapter(Annotated[Line, Field(discriminator="line")])
        number = 0
        try:
            for number, offset, fields in journal:
                self._index(self._parse(fields, number), offset)
        except DamagedJournalError as error:
            raise self._refuse(error.number) from error
        if not (number or journal.is_empty):
            raise self._refuse(1)

    @classmethod
    @contextmanager
    def reading(cls, path: Path) -> Iterator["RunFile"]:
        with read_journal(path) as journal:
            if journal.is_empty:
                raise ReviewlabError(f"{path} is empty", _GIVE_A_RUN)
            yield cls(journal)

    @classmethod
    @contextmanager
    def writing(cls, path: Path, header: Header) -> Iterator["RunFile"]:
        """Starts the run, or resumes it."""
        busy = ReviewlabError(f"another run is writing {path}", "Wait for it, or give another --output.")
        with open_journal(path, busy=busy) as journal:
            run = cls(journal)
            if journal.is_empty:
                run.append(header)
            if changed := [key for key, value in header.setup.items() if run.header.setup.get(key) != value]:
                cause = f"{path} was started with another value of: {', '.join(changed)}"
                raise ReviewlabError(cause, "Resume it with the same options, or give another --output.")
            yield run

    def append(self, line: Line) -> None:
        self._index(line, self._journal.append(self._adapter.dump_python(line)))

    def record(self, case_id: str | None) -> Record | None:
        if case_id not in self.offsets:
            return None
        line = self._adapter.validate_python(self._journal.read(self.offsets[case_id]))
        assert isinstance(line, Record)
        return line

    @property
    def recorded(self) -> int:
        """How many of the planned cases have a record."""
        return len(self.planned) - len(self._pending)

    def records(self) -> Iterator[Record]:
        """The records of the planned cases, by id, so that the order in which workers finished does not matter."""
        return filter(None, map(self.record, self.planned))

    def _parse(self, fields: object, number: int) -> Line:
        match fields:  # checked first, since another version's header may have another shape
            case {"line": "reviewlab-run", "version": version}:
                check_format_version(version, VERSION, self.path, "Upgrade reviewlab, or run the benchmark again.")
        try:
            line = self._adapter.validate_python(fields)
        except ValidationError as error:
            raise self._refuse(number) from error
        if (number == 1) != isinstance(line, Header):
            raise ReviewlabError(f"{self.path}, line {number}: a run has one header, first", "Keep one run a file.")
        return line

    def _refuse(self, number: int) -> ReviewlabError:
        return ReviewlabError(f"{self.path}, line {number}: not a line of a benchmark run", _GIVE_A_RUN)

    def _index(self, line: Line, offset: int) -> None:
        match line:
            case Header():
                self.header = line
                if judge := line.setup.get("judge"):
                    self.verdicts = RunVerdicts(str(judge), str(line.setup.get("judge-identity")))
            case Record():
                self.offsets[line.case.id] = offset
                self._pending.discard(line.case.id)
            case PlannedCases():
                self.planned, self._pending = line.ids, set(line.ids) - self.offsets.keys()
                self.source = line.source
            case Charge():
                self.spent += line.usd
            case Verdict() if self.verdicts:
                self.verdicts.add(line)
            case JudgeUsage() if self.verdicts:
                self.verdicts.usage += line.usage
