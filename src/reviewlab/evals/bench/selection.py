"""Selects the cases of a run. The whole file is read first, so a bad line is found before anything is paid for."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from pathlib import Path

from reviewlab.core.case import Case
from reviewlab.core.errors import ReviewlabError
from reviewlab.evals.cases.bundled import load_bundled_cases
from reviewlab.evals.cases.files import check_rereadable, read_cases
from reviewlab.evals.cases.splitting import find_splits
from reviewlab.evals.cases.validation import is_since
from reviewlab.grading.verdict import classify_case


@dataclass(frozen=True)
class CaseSelection:
    """A filter on a file of cases, or with no `path` on the bundled cases."""

    path: Path | None = None
    category: str | None = None
    split: str | None = None
    max_cases: int | None = None
    since: str | None = None

    def read_all(self) -> Iterable[Case]:
        """Reads every case, selected or not."""
        return read_cases(self.path) if self.path else load_bundled_cases()

    def select_ids(self) -> tuple[str, ...]:
        """The selected ids, sorted. Twins are selected together, and a smaller sample is part of a larger one."""
        if self.path:
            check_rereadable(self.path)
        pair_ids, wanted = {}, set()
        for case in self.read_all():
            if is_since(case, self.since) and (not self.split or self._splits[case.id] == self.split):
                pair_ids[case.id] = get_pair_id(case)
                if self.category is None or any(label.category == self.category for label in case.labels):
                    wanted.add(get_pair_id(case))
        chosen = [name for name, pair_id in pair_ids.items() if pair_id in wanted]
        if not chosen:
            given = (f"--{flag} {value}" for flag in ("category", "split", "since") if (value := getattr(self, flag)))
            asked = " and ".join(given)
            cause = f"{self.path or 'the bundled set'} has no case{f' for {asked}' if asked else ''}"
            raise ReviewlabError(cause, "Choose other cases." + " Those with no date are left out." * bool(self.since))
        if self.max_cases:
            # By hash, since files often hold all their faulty cases first.
            chosen.sort(key=lambda name: (sha256(pair_ids[name].encode(errors="replace")).digest(), name))
        return tuple(sorted(chosen[: self.max_cases]))

    @cached_property
    def _splits(self) -> dict[str, str]:
        splits = find_splits(self.read_all())
        splits.warn()
        return splits.by_id

    def has_described_case(self) -> bool:
        chosen = set(self.select_ids())
        return any(case.id in chosen and classify_case(case) == "described" for case in self.read_all())


def get_pair_id(case: Case) -> str:
    """The id that a case shares with its twin."""
    return min(case.id, case.twin or case.id)
