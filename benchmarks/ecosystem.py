"""Reviews a fixed list of public commits with two revisions of reviewlab, and prints how their findings differ.

Exits with 1 if a fingerprint changed, or if a review fails only with the second revision.
"""

import argparse
import json
import subprocess
import sys
import tomllib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from commits import ROOT, add_clone_options, format_row, git, list_commits, open_clone, review_all

Review = dict[str, Any]
Finding = dict[str, Any]  # a withheld one also has `why`

KINDS = ("Added", "Removed", "Withheld", "Severity changed", "Fingerprint changed")

# The ways to recognise a finding in the other revision's review, surest first.
MATCHERS: tuple[Callable[[Finding, Finding], bool], ...] = (
    lambda old, new: old["fingerprint"] == new["fingerprint"],
    lambda old, new: overlaps(old, new) and old["start_line"] == new["start_line"],
    lambda old, new: overlaps(old, new),
)


class Difference(NamedTuple):
    kind: str
    finding: Finding
    detail: str = ""


@dataclass
class Revision:
    """A version of reviewlab: a commit, or the working tree if `commit` is None."""

    commit: str | None
    cache: Path
    jobs: int

    def __str__(self) -> str:
        return f"`{self.commit[:10]}`" if self.commit else "the working tree"

    @cached_property
    def python(self) -> str:
        """Installs the revision with its own script, and so with its own pinned dependencies."""
        source = self.cache / self.commit / "source" if self.commit else ROOT
        if self.commit and not source.exists():
            partial = source.with_suffix(".partial")
            partial.mkdir(parents=True, exist_ok=True)
            archive = subprocess.run(["git", "archive", self.commit], cwd=ROOT, capture_output=True, check=True).stdout
            subprocess.run(["tar", "-xf", "-"], cwd=partial, input=archive, check=True)
            partial.rename(source)
        if subprocess.run(["sh", source / "scripts/environment"], stdout=sys.stderr).returncode:
            sys.exit(f"error: {self} could not be installed")
        return str(source / ".venv/bin/python")

    def review(self, clone: Path, commits: Sequence[str]) -> dict[str, Review]:
        """The review of each commit, leaving out those that failed. A failure may be a timeout, so is not cached."""
        folder = self.cache / self.commit / "reviews" if self.commit else None
        reviews = {}
        for commit in commits:
            if folder and (stored := folder / f"{commit}.json").exists():
                reviews[commit] = json.loads(stored.read_text())
        missing = [commit for commit in commits if commit not in reviews]
        for result in review_all(clone, missing, self.jobs, self.python) if missing else ():
            if result.review and all(file["coverage"] != "failed" for file in result.review["files"]):
                reviews[result.commit] = result.review
                if folder:
                    write_atomically(folder / f"{result.commit}.json", json.dumps(result.review))
        return reviews


def write_atomically(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(".partial")
    partial.write_text(text)
    partial.replace(path)


def overlaps(old: Finding, new: Finding) -> bool:
    is_same_kind = all(old[key] == new[key] for key in ("rule", "path", "side"))
    return is_same_kind and old["start_line"] <= new["end_line"] and new["start_line"] <= old["end_line"]


def pair_findings(before: Review, after: Review) -> Iterator[tuple[Finding | None, Finding | None]]:
    olds, news = ([*review["findings"], *review["withheld"]] for review in (before, after))
    for matches in MATCHERS:
        for old in olds.copy():
            if new := next((new for new in news if matches(old, new)), None):
                olds.remove(old)
                news.remove(new)
                yield old, new
    yield from ((old, None) for old in olds)
    yield from ((None, new) for new in news)


def compare(before: Review, after: Review) -> Iterator[Difference]:
    """What a user would see change. A finding that neither review shows is no difference."""
    for old, new in pair_findings(before, after):
        if not old or "why" in old:
            if new and "why" not in new:
                yield Difference("Added", new, f"was withheld: {old['why']}" if old else "")
        elif not new:
            yield Difference("Removed", old)
        elif "why" in new:
            yield Difference("Withheld", old, new["why"])
        else:
            for key in ("severity", "fingerprint"):
                if old[key] != new[key]:
                    yield Difference(f"{key.capitalize()} changed", new, f"{old[key]} to {new[key]}")


@dataclass
class Comparison:
    """One public commit, as each revision reviewed it. None stands for a review that failed."""

    repository: str
    commit: str
    before: Review | None
    after: Review | None

    @cached_property
    def differences(self) -> list[Difference]:
        return list(compare(self.before, self.after)) if self.before and self.after else []

    def link(self, finding: Finding | None = None) -> str:
        text, url = f"{self.repository}@{self.commit[:8]}", f"https://github.com/{self.repository}/commit/{self.commit}"
        if finding:
            path, line = finding["path"], finding["start_line"]
            text += f" `{path}:{line}`"
            side = "L" if finding["side"] == "old" else "R"
            url += f"#diff-{sha256(path.encode(errors='replace')).hexdigest()}{side}{line}"
        return f"[{text}]({url})"


def format_totals(compared: Sequence[Comparison]) -> Iterator[str]:
    counts: Counter[tuple[str, str]] = Counter()
    for comparison in compared:
        for column, review in (("Before", comparison.before), ("After", comparison.after)):
            counts.update((finding["rule"], column) for finding in (review["findings"] if review else ()))
        counts.update((difference.finding["rule"], difference.kind) for difference in comparison.differences)
    columns = ("Before", "After", *KINDS)
    rules = sorted({rule for rule, _ in counts})
    yield format_row("Rule", *columns)
    yield "|---" * (len(columns) + 1) + "|"
    for rule in rules:
        if any(counts[rule, kind] for kind in KINDS):
            yield format_row(f"`{rule}`", *(counts[rule, column] or "" for column in columns))
    yield format_row("All rules", *(sum(counts[rule, column] for rule in rules) for column in columns))


def format_differences(compared: Sequence[Comparison]) -> Iterator[str]:
    rows = [(difference, comparison) for comparison in compared for difference in comparison.differences]
    rows.sort(key=lambda row: (row[0].finding["rule"], KINDS.index(row[0].kind)))
    for rule, group in groupby(rows, key=lambda row: row[0].finding["rule"]):
        yield f"\n## `{rule}`\n"
        for (kind, finding, detail), comparison in group:
            text = f"{finding['severity']}: {finding['title']}" + (f" ({detail})" if detail else "")
            yield f"- **{kind}** {comparison.link(finding)} {' '.join(text.split())}"


def format_report(baseline: Revision, candidate: Revision, comparisons: Sequence[Comparison]) -> Iterator[str]:
    compared = [comparison for comparison in comparisons if comparison.before and comparison.after]
    yield f"# Ecosystem check: {baseline} to {candidate}\n"
    differing = sum(bool(comparison.differences) for comparison in compared)
    yield f"Findings differ on {differing} of {len(compared)} commits.\n"
    if has_changed_fingerprint(compared):
        yield "**A fingerprint changed.** Users who dismissed such a finding would see it again.\n"
    yield from format_totals(compared)
    yield from format_differences(compared)
    if len(compared) < len(comparisons):
        yield "\n## Not compared\n"
    for comparison in comparisons:
        reviews = ((baseline, comparison.before), (candidate, comparison.after))
        if failed := [str(revision) for revision, review in reviews if not review]:
            yield f"- {comparison.link()} crashed, or failed on a file, with {' and '.join(failed)}"


def has_changed_fingerprint(comparisons: Sequence[Comparison]) -> bool:
    return any(kind == "Fingerprint changed" for comparison in comparisons for kind, _, _ in comparison.differences)


def resolve_revision(name: str) -> str:
    try:
        return git(ROOT, "rev-parse", "--verify", "--end-of-options", f"{name}^{{commit}}").strip()
    except subprocess.CalledProcessError:
        raise argparse.ArgumentTypeError(f"{name} is not a revision of reviewlab") from None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("baseline", type=resolve_revision, help="a git revision")
    parser.add_argument("candidate", type=resolve_revision, nargs="?", help="another; by default the working tree")
    parser.add_argument("--list", type=Path, default=Path(__file__).with_suffix(".toml"), help="the commits to review")
    parser.add_argument("--only", action="append", metavar="OWNER/NAME", help="just this repository; may be repeated")
    parser.add_argument("--count", type=int, help="commits of each repository, in place of the list's number")
    parser.add_argument("--cache", type=Path, default=ROOT / "build/ecosystem", help="for environments and reviews")
    add_clone_options(parser)
    args = parser.parse_args()
    entries = tomllib.loads(args.list.read_text())
    if unknown := set(args.only or ()) - set(entries):
        parser.error(f"not in {args.list}: {', '.join(sorted(unknown))}")

    baseline, candidate = (
        Revision(commit, args.cache.resolve(), args.jobs) for commit in (args.baseline, args.candidate)
    )
    comparisons = []
    for name, entry in entries.items():
        if args.only and name not in args.only:
            continue
        with open_clone(args.repos, name, [entry["commit"]]) as clone:
            commits = list_commits(clone, entry["commit"], args.count or entry["count"], entry.get("paths", ()))
            print(f"Reviewing {len(commits)} commits of {name} ...", file=sys.stderr)
            before, after = baseline.review(clone, commits), candidate.review(clone, commits)
        comparisons += [Comparison(name, commit, before.get(commit), after.get(commit)) for commit in commits]
    print("\n".join(format_report(baseline, candidate, comparisons)))
    has_new_failure = any(comparison.before and not comparison.after for comparison in comparisons)
    return int(has_new_failure or has_changed_fingerprint(comparisons))


if __name__ == "__main__":
    sys.exit(main())
