"""Which cases a run takes. The whole file is read first, so that a bad line is found before anything is paid for."""

from collections.abc import Iterable
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from reviewlab.core.case import Case
from reviewlab.core.errors import ReviewlabError
from reviewlab.evals.cases.bundled import bundled_cases
from reviewlab.evals.cases.files import check_rereadable, read_cases
from reviewlab.grading.verdict import kind_of


@dataclass(frozen=True)
class Sample:
    """With no `path`, of the bundled cases."""

    path: Path | None = None
    category: str | None = None
    split: str | None = None
    max_cases: int | None = None

    def source(self) -> Iterable[Case]:
        """Every case that there is to choose from."""
        return read_cases(self.path) if self.path else bundled_cases()

    def ids(self) -> tuple[str, ...]:
        """In order. Twins come together, and a smaller sample is a part of a larger one."""
        if self.path:
            check_rereadable(self.path)
        families, wanted = {}, set()
        for case in self.source():
            if self.split in (None, case.split):
                families[case.id] = family(case)
                if self.category is None or any(label.category == self.category for label in case.labels):
                    wanted.add(family(case))
        chosen = [name for name, each in families.items() if each in wanted]
        if not chosen:
            asked = " and ".join(f"--{x} {value}" for x in ("category", "split") if (value := getattr(self, x)))
            cause = f"{self.path or 'the bundled set'} has no case{f' for {asked}' if asked else ''}"
            raise ReviewlabError(cause, "Choose other cases.")
        if self.max_cases:
            # By hash, since files often hold all their faulty cases first.
            chosen.sort(key=lambda name: (sha256(families[name].encode(errors="replace")).digest(), name))
        return tuple(sorted(chosen[: self.max_cases]))

    def has_described_case(self) -> bool:
        chosen = set(self.ids())
        return any(case.id in chosen and kind_of(case) == "described" for case in self.source())


def family(case: Case) -> str:
    return min(case.id, case.twin or case.id)
