"""How well scripts that know only today's code score on mined cases. Near 0 means that it is no clue.

python benchmarks/hindsight.py REPO CASES

The score is the leaderboard's: the share of faulty cases caught, less the share of clean ones with a false alarm.
A script is credited for the right place alone, as if it always found the right words.
"""

import argparse
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from statistics import fmean

from reviewlab.core.case import Case
from reviewlab.core.change import Side
from reviewlab.evals.cases.clones import open_clone
from reviewlab.evals.cases.files import read_cases
from reviewlab.git.trees import CommitTree
from reviewlab.grading.comment import Comment
from reviewlab.grading.places import compare_places, find_changed_blocks

FEW = 3

LinesOf = Callable[[str], set[str]]


def flag(case: Case, lines_of: LinesOf, side: Side) -> list[Comment]:
    """The added lines that are gone today, or the removed lines that are there."""
    comments = []
    for file in case.for_reviewers()[0].files:
        changed, other = (file.added, file.before) if side == "new" else (file.removed, file.after)
        elsewhere = set(map(str.strip, (other or "").split("\n")))
        for number, line in changed.items():
            if line.strip() not in elsewhere and (line.strip() in lines_of(file.path)) == (side == "old"):
                comments.append(Comment("This is wrong.", file.path, side, number, number))
    return comments


def answer(case: Case, lines_of: LinesOf) -> Iterator[tuple[str, list[Comment]]]:
    gone, back = flag(case, lines_of, "new"), flag(case, lines_of, "old")
    yield "flag what is no longer at HEAD", gone
    yield f"the same, if at most {FEW} lines are", gone if len(gone) <= FEW else []
    yield "flag a removal of what is at HEAD", back
    yield "flag both", gone + back


def is_at_a_label(case: Case, comments: list[Comment]) -> bool:
    blocks = {file.path: find_changed_blocks(file) for file in case.for_reviewers()[0].files}
    fits = (compare_places(label, comment, blocks.__getitem__) for label in case.labels for comment in comments)
    return any(fit and fit.score for fit in fits)


def measure(repo: Path, cases: Path) -> dict[tuple[str, str], tuple[float, float]]:
    """The shares caught and falsely alarmed, by group of cases and script."""
    marks: dict[tuple[str, str], tuple[list[bool], list[bool]]] = defaultdict(lambda: ([], []))
    with open_clone(repo) as repository:
        tree = CommitTree(repository, "HEAD")

        @cache
        def lines_of(path: str) -> set[str]:
            paths = [path] if path in tree.blob_ids() else tree.blob_ids()
            namesakes = (other for other in paths if Path(other).name == Path(path).name)
            return {line.strip() for other in namesakes for line in (tree.read(other) or "").split("\n")}

        for case in read_cases(cases):
            direction = "reversed" if case.basis in ("reversed-fix", "reversed-clean") else "forward"
            for script, comments in answer(case, lines_of):
                is_marked = is_at_a_label(case, comments) if case.labels else bool(comments)
                for group in ("all", direction):
                    marks[group, script][not case.labels].append(is_marked)
    return {key: (fmean(faulty), fmean(clean)) for key, (faulty, clean) in marks.items() if faulty and clean}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("repo", type=Path, metavar="REPO")
    parser.add_argument("cases", type=Path, metavar="CASES")
    args = parser.parse_args()
    for (group, script), (caught, alarms) in sorted(measure(args.repo, args.cases).items()):
        print(f"{group}: {script}: {caught:.0%} caught, {alarms:.0%} false alarms, score {caught - alarms:+.2f}")


if __name__ == "__main__":
    main()
