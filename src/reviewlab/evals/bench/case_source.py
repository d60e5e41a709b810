"""Finds a case's code again. A run holds almost none, but names the file that its cases came from."""

import os
import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from reviewlab.core.case import Case
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.text import abridge
from reviewlab.evals.bench.digests import digest_case, digest_code
from reviewlab.evals.bench.runfile import CaseSource, PlannedCases, Record, RunFile
from reviewlab.evals.cases.bundled import JAVA_HUNKS, load_bundled_cases
from reviewlab.evals.cases.files import check_rereadable, read_cases
from reviewlab.evals.cases.validation import parse_case
from reviewlab.runtime.jsonl import read_objects

_BUNDLED = "the bundled set"
_LINK = "run `reviewlab bench report RUN_FILE --cases CASE_FILE`"


@dataclass(frozen=True)
class MissingCode:
    """Why a case's code cannot be shown, and what would bring it back."""

    kind: Literal["unnamed", "moved", "unreadable", "changed", "other release"]
    cause: str
    remedy: str


def name_source(cases: Path | None, run: Path) -> CaseSource:
    if cases is None or cases == JAVA_HUNKS:
        return CaseSource(bundled=JAVA_HUNKS.stem if cases else "scenarios")
    path = cases.resolve()
    on_same_drive = path.drive == run.resolve().drive
    return CaseSource(str(path), os.path.relpath(path, run.resolve().parent) if on_same_drive else None)


def link_cases(path: Path, cases: Path) -> int:
    """Makes a run name this file as that of its cases. Returns how many of them it holds as they were reviewed."""
    check_rereadable(cases)
    with RunFile.reading(path) as run:
        same = sum(bool((record := run.record(case.id)) and _is_same(case, record)) for case in read_cases(cases))
    if not same:
        remedy = "Give the file that the run was made from. An older run of --saved or --repo must be made again."
        raise ReviewlabError(f"{cases} has no case with the code that {path} reviewed", remedy)
    with RunFile.writing(path, run.header) as run:
        run.append(PlannedCases(run.planned, name_source(cases, path)))
    return same


def title_cases(run: RunFile, repos: Collection[str]) -> str | None:
    """A short name for a run's set of cases, with no folder in it. An older run's is told from the cases themselves."""
    if source := run.source:
        return _BUNDLED if source.bundled == "scenarios" else source.bundled or Path(source.path or "").name
    if run.planned and {case.id for case in load_bundled_cases()}.issuperset(run.planned):
        return _BUNDLED
    return abridge(sorted(repos), 2) or None


def find_code(record: Record, source: CaseSource | None, run: Path) -> Case | MissingCode:
    """The case with its code, but only if that is what the reviewer saw."""
    if not source or source.bundled:
        bundled = next((case for case in load_bundled_cases() if case.id == record.case.id), None)
        if (case := bundled or _read_case(JAVA_HUNKS, record.case.id)) and _is_same(case, record):
            return case
        if source:
            cause = "This run used the bundled cases of another release. Since then, this case has changed or gone."
            return MissingCode("other release", cause, "Run the benchmark again, or open it in that release.")
        cause = "This run was stored by an earlier release, which did not record where its cases are."
        cause += " The bundled case of this id is not the one that it answered." * bool(case)
        return MissingCode("unnamed", cause, f"To record that, {_LINK}.")
    # A run may have been copied elsewhere together with its cases.
    beside = [Path(os.path.normpath(run.resolve().parent / source.from_run))] if source.from_run else []
    remedy = f"Put it back, or {_LINK} with its new path."
    missing = MissingCode("moved", f"The case file is no longer at `{source.path}`.", remedy)
    for path in filter(os.path.isfile, dict.fromkeys([*beside, Path(source.path or "")])):
        try:
            case = _read_case(path, record.case.id)
        except ReviewlabError:  # its message could quote a file that is not one of cases
            cause = f"`{path}` can no longer be read as a file of cases."
            missing = MissingCode("unreadable", cause, "`reviewlab cases show` on it says what is wrong with it.")
            continue
        if case and _is_same(case, record):
            return case
        what = "this case's code is no longer what was reviewed" if case else "it no longer has this case"
        remedy = "Restore the file, or run the benchmark again."
        missing = MissingCode("changed", f"`{path}` has changed since the run: {what}.", remedy)
    return missing


def _is_same(case: Case, record: Record) -> bool:
    if record.code_digest:
        return record.code_digest == digest_code(case)
    return record.digest == digest_case(case)


def _read_case(path: Path, case_id: str) -> Case | None:
    # Only lines that hold a part of the id are parsed. No JSON writer escapes these characters.
    plain = max(re.findall(r"[\w.-]*", case_id, re.ASCII), key=len)
    records = (record for _, record in read_objects(path, holding=plain) if str(record.get("id")) == case_id)
    return next(map(parse_case, records), None)
