"""Reviews real commits that introduced a bug, and ordinary ones, and prints the bugs caught beside the noise.

A manifest is JSON Lines. Each row has `id`, `repo` (OWNER/NAME), `commit` and `kind`. Unless its kind is `ordinary`, it
also has the bug's `path` and its `lines` in that commit. Exits with 1 if a review crashed.
"""

import argparse
import json
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from commits import Result, add_clone_options, format_row, open_clone, review_all

TOLERANCE_LINES = 2
MAX_SPAN_LINES = 12  # a wider finding would cover the bug by chance


class Case(NamedTuple):
    row: dict[str, Any]
    result: Result

    @property
    def is_bug(self) -> bool:
        return bool(self.row["kind"] != "ordinary")

    @property
    def alarms(self) -> list[dict[str, Any]]:
        """For a bug, the alarms at its lines; for an ordinary commit, all of them."""
        return [finding for finding in self.result.alarms if not self.is_bug or self.is_at_bug(finding)]

    @property
    def is_blocked(self) -> bool:
        """Whether the review would stop a merge, as an escalation and a crash also do."""
        return not self.result.review or self.result.review["decision"] in ("reject", "escalate")

    def is_at_bug(self, finding: dict[str, Any]) -> bool:
        span = range(finding["start_line"], finding["end_line"] + 1)
        if (finding["path"], finding["side"]) != (self.row["path"], "new") or len(span) > MAX_SPAN_LINES:
            return False
        return any(abs(reported - line) <= TOLERANCE_LINES for reported in span for line in self.row["lines"])


def review_rows(rows: Sequence[dict[str, Any]], repos: Path, jobs: int) -> Iterator[Case]:
    by_repository = defaultdict(list)
    for row in rows:
        by_repository[row["repo"]].append(row)
    for name, group in by_repository.items():
        commits = list(dict.fromkeys(row["commit"] for row in group))
        with open_clone(repos, name, commits) as clone:
            results = {result.commit: result for result in review_all(clone, commits, jobs)}
        yield from (Case(row, results[row["commit"]]) for row in group)


def format_scores(cases: Sequence[Case]) -> Iterator[str]:
    bugs = [case for case in cases if case.is_bug]
    ordinary = [case for case in cases if not case.is_bug]
    measures = {
        f"Caught: {kind}": [bool(case.alarms) for case in bugs if case.row["kind"] == kind]
        for kind in sorted({case.row["kind"] for case in bugs})
    }
    measures["Caught: all bugs"] = [bool(case.alarms) for case in bugs]
    measures["Ordinary commits with an alarm"] = [bool(case.alarms) for case in ordinary]
    measures["Ordinary commits blocked"] = [case.is_blocked for case in ordinary]
    yield "| Measure | Count | Share |\n|---|---|---|"
    for name, outcomes in measures.items():
        if outcomes:
            yield format_row(name, f"{sum(outcomes)} of {len(outcomes)}", f"{sum(outcomes) / len(outcomes):.1%}")


def describe(case: Case) -> str:
    alarms = [f"{alarm['severity']} {alarm['rule']} at {alarm['path']}:{alarm['start_line']}" for alarm in case.alarms]
    otherwise = "crashed" if not case.result.review else "missed" if case.is_bug else "blocked"
    return f"- {case.row['id']} ({case.row['kind']}): {'; '.join(alarms) or otherwise}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("manifests", type=Path, nargs="+")
    parser.add_argument("--show", action="store_true", help="list each bug, and each ordinary commit that was flagged")
    add_clone_options(parser)
    args = parser.parse_args()
    lines = [line for manifest in args.manifests for line in manifest.read_bytes().splitlines() if line.strip()]
    cases = list(review_rows([json.loads(line) for line in lines], args.repos, args.jobs))
    print("\n".join(format_scores(cases)))
    if args.show:
        print("", *(describe(case) for case in cases if case.is_bug or case.alarms or case.is_blocked), sep="\n")
    return int(any(not case.result.review for case in cases))


if __name__ == "__main__":
    sys.exit(main())
