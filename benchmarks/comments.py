"""Measures how many correct and how many false review comments are credited.

Each line of the input is a JSON object with `comment`, `style` and `deserves_credit`. One with `task`, `path` and
`line` is played through the review environment. One with `label` is compared with that text alone.
"""

import argparse
import json
from collections import defaultdict
from pathlib import Path
from typing import Any

from reviewlab.core.matching import compare_claims
from reviewlab.envs.review import ReviewEnvironment, ReviewTasks


def play(environment: ReviewEnvironment, row: dict[str, Any]) -> tuple[bool, str]:
    """Whether an episode with this one comment and the right decision is paid for the root cause, and why."""
    for path in environment.reset(row["task"]).changed_files:
        environment.step({"action_type": "inspect_diff", "path": path})
    comment = {"action_type": "comment", "text": row["comment"], "path": row["path"], "line": row["line"]}
    if error := environment.step(comment | {"side": row.get("side", "new")})[0].error:
        return False, error
    breakdown = environment.step({"action_type": environment.tasks[row["task"]].right_decisions[0]})[3]["breakdown"]
    is_paid = any(part["name"] == "root_cause" and part["score"] > 0 for part in breakdown["parts"])
    return is_paid, breakdown["comments"][0]["why"]


def judge(environment: ReviewEnvironment, row: dict[str, Any]) -> tuple[bool, str]:
    if "task" in row:
        return play(environment, row)
    comparison = compare_claims(row["label"], row["comment"])
    return comparison.matches, comparison.explanation


def format_share(credits: list[bool]) -> str:
    return f"{sum(credits)} of {len(credits)} credited ({sum(credits) / len(credits):.0%})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("comments", type=Path, nargs="+", help="JSON Lines")
    parser.add_argument("--cases", type=Path, help="the case file of the tasks, if they are not the bundled ones")
    parser.add_argument("--errors", action="store_true", help="list each misjudged comment with the reason given")
    options = parser.parse_args()
    environment = ReviewEnvironment(ReviewTasks(options.cases) if options.cases else ReviewTasks.bundled())
    credits: dict[bool, dict[str, list[bool]]] = {True: defaultdict(list), False: defaultdict(list)}
    for path in options.comments:
        for row in map(json.loads, filter(bytes.strip, path.read_bytes().splitlines())):
            is_credited, why = judge(environment, row)
            credits[row["deserves_credit"]][row["style"]].append(is_credited)
            if options.errors and is_credited != row["deserves_credit"]:
                verdict = "credited" if is_credited else "refused"
                print(f"{verdict} ({row['style']}) {row.get('task') or row['label']}\n  {row['comment']}\n  {why}")
    for is_correct, styles in credits.items():
        if every := [credit for style in styles.values() for credit in style]:
            print(f"{'correct' if is_correct else 'false'}: {format_share(every)}")
        for name, style in sorted(styles.items()):
            print(f"  {name}: {format_share(style)}")


if __name__ == "__main__":
    main()
