"""A run on disk: JSON Lines that are only ever appended. It holds answers and labels, but no scores and no code."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any, BinaryIO, Literal

from filelock import lock_descriptor
from pydantic import Field, TypeAdapter

from reviewlab.core.case import Case
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.review import Decision
from reviewlab.grading.comment import Comment
from reviewlab.grading.places import DiffBlock
from reviewlab.llm.loose_json import parse

VERSION = 1


@dataclass(frozen=True)
class Header:
    """`setup` is all that decides an answer, so a run is resumed only with the same."""

    name: str
    setup: dict[str, Any]
    version: int = VERSION
    line: Literal["reviewlab-run"] = "reviewlab-run"


@dataclass(frozen=True)
class CaseAnswer:
    """With a `failure`, the case is not scored. None is unknown, but one that `abstained` gave no decision."""

    comments: tuple[Comment, ...] = ()
    decision: Decision | None = None
    cost_usd: float | None = None
    seconds: float | None = None
    failure: str = ""
    abstained: bool = False


@dataclass(frozen=True)
class Record:
    """`case` has lost its code; `digest` and `blocks` stand for that. A later record replaces one with its id."""

    case: Case
    digest: str
    blocks: dict[str, tuple[DiffBlock, ...]]
    answer: CaseAnswer
    line: Literal["case"] = "case"


@dataclass(frozen=True)
class PlannedCases:
    """The cases that were last asked for."""

    ids: tuple[str, ...] = ()
    line: Literal["plan"] = "plan"


@dataclass(frozen=True)
class Charge:
    """Money that counts against `--max-cost`, whatever became of the answer."""

    usd: float
    line: Literal["charge"] = "charge"


Line = Header | Record | PlannedCases | Charge


def without_code(case: Case) -> Case:
    return replace(case, files={}, context={}, title="", description="", issue_title="", issue_body="")


class RunFile:
    """Only each record's position is kept in memory."""

    def __init__(self, path: Path, file: BinaryIO) -> None:
        self.path, self._file = path, file
        self.header = Header("", {})
        self.planned: tuple[str, ...] = ()
        self.spent = 0.0
        self._offsets: dict[str, int] = {}
        self._awaited: set[str] = set()
        self._end = 0
        self._lines: TypeAdapter[Line] = TypeAdapter(Annotated[Line, Field(discriminator="line")])
        for number, data in enumerate(file, 1):
            if number > 1 and not data.endswith(b"\n") and parse(data) is None:
                break  # what a kill cut short
            self._note(None if number > 1 and data.isspace() else self._parse(data, number), len(data))

    @classmethod
    @contextmanager
    def reading(cls, path: Path) -> Iterator["RunFile"]:
        with path.open("rb") as file:
            run = cls(path, file)
            if not run._end:
                raise ReviewlabError(f"{path} is empty", "Give a file that `reviewlab bench run` wrote.")
            yield run

    @classmethod
    @contextmanager
    def writing(cls, path: Path, header: Header) -> Iterator["RunFile"]:
        """Begins the run, or goes on with it."""
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a+b") as file:
            if not lock_descriptor(file.fileno(), blocking=False):
                raise ReviewlabError(f"another run is writing {path}", "Wait for it, or give another --output.")
            file.seek(0)
            run = cls(path, file)
            if not run._end:
                run.append(header)
            if changed := [key for key, value in header.setup.items() if run.header.setup.get(key) != value]:
                cause = f"{path} was begun with another value of: {', '.join(changed)}"
                raise ReviewlabError(cause, "Resume it as it was begun, or give another --output.")
            file.truncate(run._end)
            file.seek(run._end - 1)
            if file.read(1) != b"\n":  # an editor or a shell took it off
                run._end += file.write(b"\n")
            yield run
            os.fsync(file.fileno())

    def append(self, line: Line) -> None:
        data = json.dumps(self._lines.dump_python(line), separators=(",", ":")).encode() + b"\n"
        self._file.seek(self._end)
        self._file.write(data)
        self._file.flush()
        self._note(line, len(data))

    def record(self, case_id: str | None) -> Record | None:
        if case_id not in self._offsets:
            return None
        self._file.seek(self._offsets[case_id])
        line = self._lines.validate_python(json.loads(self._file.readline()))
        assert isinstance(line, Record)
        return line

    @property
    def recorded(self) -> int:
        """How many of the planned cases have a record."""
        return len(self.planned) - len(self._awaited)

    def records(self) -> Iterator[Record]:
        """Of the planned cases, by id, so that the order in which workers finished makes no difference."""
        return filter(None, map(self.record, self.planned))

    def _parse(self, data: bytes, number: int) -> Line:
        try:
            record = json.loads(data)
            self._check_version(record)
            line = self._lines.validate_python(record)
        except (ValueError, RecursionError) as error:
            cause = f"{self.path}, line {number}: not a line of a benchmark run"
            raise ReviewlabError(cause, "Give a file that `reviewlab bench run` wrote.") from error
        if (number == 1) != isinstance(line, Header):
            raise ReviewlabError(f"{self.path}, line {number}: a run has one header, first", "Keep one run a file.")
        return line

    def _check_version(self, record: object) -> None:
        """Comes before all else, since another version's header may have another shape."""
        match record:
            case {"line": "reviewlab-run", "version": version} if version != VERSION:
                cause = f"{self.path} is a run of version {version!r:.40}, and this reviewlab reads {VERSION}"
                raise ReviewlabError(cause, "Upgrade reviewlab, or run the benchmark again.")

    def _note(self, line: Line | None, size: int) -> None:
        match line:
            case Header():
                self.header = line
            case Record():
                self._offsets[line.case.id] = self._end
                self._awaited.discard(line.case.id)
            case PlannedCases():
                self.planned, self._awaited = line.ids, set(line.ids) - self._offsets.keys()
            case Charge():
                self.spent += line.usd
        self._end += size
