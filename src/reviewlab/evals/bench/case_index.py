"""A run's cases, graded once and kept in memory, so that a filter or a search need not read the run again."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from operator import add
from pathlib import Path
from typing import NamedTuple

from reviewlab.core.case import Case
from reviewlab.evals.bench.case_results import (
    FILTERS,
    CaseResult,
    Filter,
    build_diffs,
    explain_case,
    find_secrets,
)
from reviewlab.evals.bench.case_source import MissingCode, find_code, title_cases
from reviewlab.evals.bench.metrics import MetricCounts
from reviewlab.evals.bench.paired import choose_headline
from reviewlab.evals.bench.runfile import Record, RunFile, read_record
from reviewlab.evals.bench.scoring import Scorer
from reviewlab.reports.html import FileDiff

_WORD = re.compile(r"[^\W_]+")


@dataclass(frozen=True)
class RunSummary:
    """What tells a run from others. `case_set` is null if nothing names it, and `score` is of `measure`."""

    case_set: str | None
    cases: int
    scored: int
    measure: str | None
    score: float | None


@dataclass(frozen=True)
class CaseResults:
    """One page of the `total` cases that pass. `counts` has that total for each filter, under the same search."""

    cases: list[CaseResult]
    has_more: bool
    total: int
    counts: dict[Filter, int]


@dataclass(frozen=True)
class CaseDetail:
    """A case with its code, or with why that is `missing`. `previous` and `next` are ids, of cases that pass."""

    result: CaseResult
    diffs: list[FileDiff]
    missing: MissingCode | None
    previous: str | None
    next: str | None


class _Row(NamedTuple):
    result: CaseResult
    filters: list[Filter]
    names: str
    words: str
    offset: int


class CaseIndex:
    """The results of a run's cases, in the order of their ids."""

    def __init__(self, path: Path) -> None:
        self._path, self._rows = path, dict[str, _Row]()
        total, scored = MetricCounts(), 0
        with RunFile.reading(path) as run:
            scorer, self._source = Scorer(run), run.source
            for record in run.records():
                case = record.case
                if failure := scorer.failures.get(case.id):
                    result = CaseResult(case.id, failure, case.title)
                else:
                    answer, scored = scorer.score(record), scored + 1
                    result = explain_case(record, answer.grade)
                    if not scorer.is_apart(record):
                        total = MetricCounts(*map(add, total, answer.to_counts()))
                self._rows[case.id] = _make_row(record, result, run.offsets[case.id])
        measure = choose_headline(total)
        score = (measure.title, measure.compute(total)) if measure else (None, None)
        self.summary = RunSummary(title_cases(run, scorer.repos), len(run.planned), scored, *score)

    def __len__(self) -> int:
        return len(self._rows)

    def __contains__(self, case_id: str) -> bool:
        return case_id in self._rows

    def list_cases(self, kind: Filter, search: str, offset: int, limit: int) -> CaseResults:
        found = self._search(search)
        counts = Counter(name for row in found for name in row.filters)
        page = [row for row in found if kind in row.filters][offset : offset + limit]
        cases = [row.result.mask(find_secrets(read_record(self._path, row.offset).case)) for row in page]
        return CaseResults(cases, offset + limit < counts[kind], counts[kind], {name: counts[name] for name in FILTERS})

    def open_case(self, case_id: str, kind: Filter, search: str) -> CaseDetail:
        row = self._rows[case_id]
        passing = {other.result.id for other in self._search(search) if kind in other.filters}
        ids = [name for name in self._rows if name in passing or name == case_id]
        at = ids.index(case_id)
        previous, following = ids[at - 1] if at else None, ids[at + 1] if at + 1 < len(ids) else None
        record = read_record(self._path, row.offset)
        code = find_code(record, self._source, self._path)
        if not isinstance(code, Case):
            return CaseDetail(row.result.mask(find_secrets(record.case)), [], code, previous, following)
        result = replace(row.result, title=code.title).mask(find_secrets(code))
        return CaseDetail(result, list(build_diffs(code, result.list_remarks())), None, previous, following)

    def _search(self, search: str) -> list[_Row]:
        """Texts match only by whole words. They are not yet masked, and a secret could be spelled out by its parts."""
        rows = list(self._rows.values())
        for term in set(search.casefold().split()):
            words = _split_words(term)
            rows = [row for row in rows if term in row.names or words in row.words]
        return rows


def _make_row(record: Record, result: CaseResult, offset: int) -> _Row:
    remarks = result.list_remarks()
    names = " ".join([result.id, record.case.repo or "", *record.blocks, *(remark.place for remark in remarks)])
    texts = " ".join([result.title, result.failure or "", *(remark.text for remark in remarks)])
    return _Row(result, result.list_filters(), names.casefold(), _split_words(texts.casefold()), offset)


def _split_words(text: str) -> str:
    return f" {' '.join(_WORD.findall(text))} "
