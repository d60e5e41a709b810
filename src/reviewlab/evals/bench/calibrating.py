"""Counts how often each reviewer and rule was right, by repository and language, for later reviews."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from reviewlab.engine.calibration import ALL_RULES, Calibration, get_language
from reviewlab.engine.panel.grounding import RULE as MODEL_RULE
from reviewlab.evals.bench.runfile import Record
from reviewlab.evals.bench.scoring import ScoredAnswer
from reviewlab.evals.cases.clones import get_repo_name
from reviewlab.git.repository import GitError, Repository
from reviewlab.git.trees import CommitTree
from reviewlab.runtime.progress import log

_KEPT_COMMITS = 20  # the oldest, which every clone and branch is likeliest to have


@dataclass
class _RepoCounts:
    rules: dict[tuple[str, str], dict[str, tuple[int, int]]] = field(default_factory=lambda: defaultdict(dict))
    dated_commits: set[tuple[str, str]] = field(default_factory=set)
    paths: set[str] = field(default_factory=set)


class PrecisionCounter:
    """The right and wrong findings of a run."""

    def __init__(self) -> None:
        self._repos: dict[str | None, _RepoCounts] = defaultdict(_RepoCounts)

    def add(self, record: Record, scored: ScoredAnswer) -> None:
        case, counts = record.case, self._repos[record.case.repo]
        counts.paths.update(record.blocks)
        if case.commit:
            counts.dated_commits.add((case.date or "", case.commit))
        for comment, label in scored.grade.judged_comments if scored.is_judged else ():
            language = get_language(comment.path) if comment.path else (case.language or "").lower()
            # All of a model's findings have one rule, so they go by the model's name.
            for rule in (ALL_RULES,) if comment.rule == MODEL_RULE else (comment.rule, ALL_RULES):
                for rules in (counts.rules[reviewer, language] for reviewer in comment.reviewers):
                    right, total = rules.get(rule, (0, 0))
                    rules[rule] = right + bool(label), total + 1

    def list_calibrations(self, judge: str | None) -> list[Calibration]:
        entries = []
        for repo, counts in self._repos.items():
            commits = tuple(commit for _, commit in sorted(counts.dated_commits)[:_KEPT_COMMITS])
            if counts.rules and not (repo or commits):
                repo, commits = _place_here(counts.paths)
            for (reviewer, language), rules in counts.rules.items():
                entries.append(Calibration(reviewer, rules, language, repo, commits, judge))
        return entries


def _place_here(paths: set[str]) -> tuple[str | None, tuple[str, ...]]:
    """Cases that name no repository are taken to be of the current one, if it has most of their files."""
    try:
        here = Repository.containing(Path.cwd())
        is_theirs = here.head and len(paths & CommitTree(here, "HEAD").blob_ids().keys()) * 2 > len(paths)
    except GitError:
        is_theirs = False
    if is_theirs:
        return get_repo_name(here), tuple(here.run("rev-list", "--max-parents=0", "HEAD", "--").decode().split())
    log("Warning: no review will use what was measured on cases that name no repository. Give them a 'repo'.")
    return None, ()
