"""How often a guess that reads no code picks out the faulty cases of a file. Near 50% means that it is no clue.

python benchmarks/clues.py CASES...
"""

import argparse
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean, median

from reviewlab.core.case import Case
from reviewlab.evals.cases.files import read_cases


def growth(case: Case) -> int:
    return sum(len(each.after or "") - len(each.before or "") for each in case.files.values())


def changed_lines(case: Case) -> int:
    return sum(len(file.added) + len(file.removed) for file in case.for_reviewers()[0].files)


def guesses(cases: Sequence[Case]) -> Iterator[tuple[str, list[float]]]:
    """Each guess with its mark on each case or pair: 1 if it is right, 0 if wrong, and a half for a tie."""
    yield "a change that shrinks the code is faulty", [(growth(each) < 0) == bool(each.labels) for each in cases]
    sizes = list(map(changed_lines, cases))
    usual, marks = median(sizes), zip(sizes, cases, strict=True)
    yield "a change smaller than the median is faulty", [(size < usual) == bool(each.labels) for size, each in marks]
    places = {case.id: at for at, case in enumerate(cases)}
    pairs = [(case, cases[places[case.twin]]) for case in cases if case.labels and case.twin in places]
    if pairs:
        gaps = [growth(buggy) - growth(clean) for buggy, clean in pairs]
        yield "the longer twin is faulty", [gap > 0 if gap else 0.5 for gap in gaps]
        yield "the first twin in the file is faulty", [places[buggy.id] < places[clean.id] for buggy, clean in pairs]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", type=Path, nargs="+", metavar="CASES")
    for path in parser.parse_args().files:
        for guess, marks in guesses(list(read_cases(path))):
            print(f"{path}: {guess}: right on {fmean(marks):.1%} of {len(marks):,}")


if __name__ == "__main__":
    main()
