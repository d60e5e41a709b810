"""A whole run of `mine github`. This process talks to GitHub and git; workers only build."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from reviewlab.core.errors import ReviewlabError
from reviewlab.core.text import count
from reviewlab.evals.crab.entry import DatasetEntry
from reviewlab.evals.crab.mining.building import SnapshotBuilder
from reviewlab.evals.crab.mining.clones import Clone
from reviewlab.evals.crab.mining.ledger import MinedEntries, open_ledger
from reviewlab.evals.crab.mining.listing import ClosedPullRequest, Criteria, ReviewComment, clone_url, closed_pulls
from reviewlab.evals.crab.mining.outcomes import NOT_BUILT, PASSING, Setback, Skip, in_brief
from reviewlab.evals.crab.mining.trial import try_triplet
from reviewlab.evals.crab.mining.triplets import Triplet, concluded, extract
from reviewlab.forges.github.client import GitHub
from reviewlab.forges.github.errors import BadToken, GitHubError, RateLimited
from reviewlab.runtime.progress import Logger
from reviewlab.runtime.workers.pool import Died, map_unordered


@dataclass
class MiningSummary:
    """`reasons` counts every closed pull request that was seen. `unread` says why a repository could not be."""

    reasons: Counter[str] = field(default_factory=Counter)
    unread: dict[str, str] = field(default_factory=dict)
    reused: int = 0
    triplets: int = 0
    failures: int = 0

    @property
    def unfinished(self) -> int:
        return sum(self.reasons[reason] for reason in PASSING)


@dataclass(frozen=True)
class MiningOptions:
    """With no `yard`, nothing is built."""

    output: Path
    clones: Path
    archives: Path
    cache: Path | None = None
    criteria: Criteria = field(default_factory=Criteria)
    yard: SnapshotBuilder | None = None
    retry_failed: bool = False
    max_cases: int | None = None
    workers: int | None = 1
    ray: str | None = None


def mine(github: GitHub, repos: Sequence[str], order: MiningOptions, tell: Logger) -> MiningSummary:
    order.archives.mkdir(parents=True, exist_ok=True)
    with open_ledger(order.output, order.cache, repos) as ledger:
        run = _Run(github, order, ledger, tell)
        if order.yard is None:
            for triplet in run.triplets(repos):
                run.finish(concluded(triplet.entry, NOT_BUILT))
        else:
            trial = partial(try_triplet, order.yard)
            with closing(map_unordered(trial, run.triplets(repos), workers=order.workers, ray=order.ray)) as results:
                for result in results:
                    run.finish(
                        concluded(result.item.entry, Setback.WORKER_DIED) if isinstance(result, Died) else result
                    )
        if len(run.tally.unread) == len(repos):
            raise ReviewlabError("no repository could be read", run.tally.unread[repos[0]])
        entries = ledger.in_order(repos)
    run.tally.triplets = sum(bool(entry.metadata.successful) for entry in entries)
    run.tally.failures = len(entries) - run.tally.triplets
    return run.tally


class _Run:
    def __init__(self, github: GitHub, order: MiningOptions, ledger: MinedEntries, tell: Logger) -> None:
        self._github, self._order, self._ledger, self._tell = github, order, ledger, tell
        self._left: Counter[str] = Counter()
        self._taken = 0
        self.tally = MiningSummary()

    def triplets(self, repos: Sequence[str]) -> Iterator[Triplet]:
        """Those that are to be built. Whatever ends sooner is finished on the way."""
        for number, repo in enumerate(repos, 1):
            if self._taken == self._order.max_cases:
                return
            self._tell(f"[{number}/{len(repos)}] {repo}")
            try:
                url = clone_url(self._github, repo)
                wanted = self._wanted(repo)
            except (BadToken, RateLimited):
                raise
            except GitHubError as error:
                self.tally.unread[repo] = str(error)
                self._tell(f"  {error}")
                continue
            with closing(Clone(self._order.clones / repo, url, self._github.access, self._tell)) as clone:
                for pull, comment in wanted:
                    made = extract(repo, pull, comment, clone, self._order.archives)
                    if isinstance(made, DatasetEntry):
                        self.finish(made)
                    else:
                        yield made

    def finish(self, entry: DatasetEntry) -> None:
        self._ledger.record(entry)
        about = entry.metadata
        self.tally.reasons[about.reason_for_failure] += 1
        self._left[about.repo] -= 1
        outcome = in_brief(about.reason_for_failure, about.last_cmd_error_msg)
        self._tell(f"  {about.repo}#{about.pr_number}: {outcome} [{self._left[about.repo]:,} left]")

    def _wanted(self, repo: str) -> list[tuple[ClosedPullRequest, ReviewComment]]:
        pulls, wanted = list(closed_pulls(self._github, repo, self._tell)), []
        for pull, comments in pulls:
            known = self._ledger.get(repo, pull.number)
            if known and self._stands(known):
                self.tally.reasons[known.metadata.reason_for_failure] += 1
                self.tally.reused += 1
            elif isinstance(chosen := self._order.criteria.choose(pull, comments), Skip):
                self.tally.reasons[chosen] += 1
            elif self._taken == self._order.max_cases:
                self.tally.reasons[Skip.LEFT] += 1
            else:
                wanted.append((pull, chosen))
                self._taken += 1
        self._left[repo] = len(wanted)
        self._tell(f"  {count(len(pulls), 'closed pull request')}, {len(wanted):,} to mine")
        return wanted

    def _stands(self, entry: DatasetEntry) -> bool:
        about = entry.metadata
        is_unbuilt = about.reason_for_failure == NOT_BUILT and self._order.yard is not None
        is_retried = about.reason_for_failure in PASSING or (self._order.retry_failed and not about.successful)
        return bool(about.selection) or not (is_unbuilt or is_retried)
