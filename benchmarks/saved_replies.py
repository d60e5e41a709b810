"""Measures a model that answers saved prompts, on commits that introduced a bug and on ordinary ones.

The manifest is that of first_written.py. Each run writes the prompts that have no reply, to FOLDER/COMMIT, and exits
with 1 while there are any. Once all are answered, it prints the bugs caught, the noise and the tokens.
"""

import argparse
import json
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import groupby
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from commits import add_clone_options, git, open_clone, review
from first_written import Case, format_scores
from panel import token_counter

FOLLOW_UP = "\n# Your look-up"
MAX_DIFF_TOKENS = 20_000  # a larger diff is mostly generated, and a few would outweigh all the rest


class Trial(NamedTuple):
    case: Case
    diff: str
    folder: Path

    @property
    def prompts(self) -> list[Path]:
        return sorted(self.folder.glob("*.md"))


def run_trial(row: dict[str, Any], clone: Path, home: str, args: argparse.Namespace) -> Trial:
    commit, folder = row["commit"], args.folder.resolve() / row["commit"][:12]
    flags = ["--effort", args.effort, "--with", f"{'builtin,' * args.builtin}replies:{folder}"]
    case = Case(row, review(clone, commit, args.python, home, flags))
    return Trial(case, git(clone, "show", "--format=", commit), folder)


def run_trials(rows: Sequence[dict[str, Any]], args: argparse.Namespace) -> Iterator[Trial]:
    with TemporaryDirectory() as home, ThreadPoolExecutor(args.jobs) as pool:
        for name, group in groupby(sorted(rows, key=lambda row: row["repo"]), lambda row: row["repo"]):
            own = list(group)
            with open_clone(args.repos, name, [row["commit"] for row in own]) as clone:
                yield from pool.map(partial(run_trial, clone=clone, home=home, args=args), own)


def describe_tokens(trials: Sequence[Trial], count: Callable[[str], int]) -> Iterator[str]:
    everything, trials = trials, [trial for trial in trials if count(trial.diff) <= MAX_DIFF_TOKENS]
    yield f"Of {len(everything)} commits, {len(trials)} have a diff of at most {MAX_DIFF_TOKENS:,} tokens. On those:"
    diffs = [count(trial.diff) for trial in trials]
    texts = [[path.read_text(encoding="utf-8") for path in trial.prompts] for trial in trials]
    first = [sum(count(text) for text in own if FOLLOW_UP not in text) for own in texts]
    later = [sum(count(text) for text in own if FOLLOW_UP in text) for own in texts]
    ratios = [prompt / diff for prompt, diff in zip(first, diffs, strict=True)]
    yield f"Prompt tokens a diff token, before look-ups: {sum(first) / sum(diffs):.2f} (median {median(ratios):.2f})"
    yield f"With look-ups, asked for on {sum(map(bool, later))} of {len(trials)}: {sum(first + later) / sum(diffs):.2f}"
    yield f"Tokens a commit: {sum(first + later) // len(trials):,} of prompts and {sum(diffs) // len(trials):,} of diff"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("manifest", type=Path)
    parser.add_argument("folder", type=Path, help="of prompts and replies; use one for each effort")
    parser.add_argument("--effort", default="standard")
    parser.add_argument("--builtin", action="store_true", help="put the builtin reviewer on the panel too")
    parser.add_argument("--tokenizer", help="a Hugging Face model's name; needs tokenizers 1.0. Default: an estimate")
    parser.add_argument("--reviews", type=Path, help="write each row with its review here, for a judge")
    parser.add_argument("--python", default=sys.executable, help="of the installation to measure")
    add_clone_options(parser)
    args = parser.parse_args()
    trials = list(run_trials([json.loads(line) for line in args.manifest.read_bytes().splitlines() if line], args))
    prompts = (path for trial in trials for path in trial.prompts)
    if awaiting := [path for path in prompts if not path.with_suffix(".reply.json").exists()]:
        print(*awaiting, sep="\n")
        return 1
    print(*format_scores([trial.case for trial in trials]), sep="\n")
    print("", *describe_tokens(trials, token_counter(args.tokenizer)), sep="\n")
    if args.reviews:
        rows = (trial.case.row | {"review": trial.case.result.review} for trial in trials)
        args.reviews.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    return int(any(not trial.case.result.review for trial in trials))


if __name__ == "__main__":
    sys.exit(main())
