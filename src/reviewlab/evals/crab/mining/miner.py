"""A run of `mine github`. This process talks to GitHub and git; workers only build."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from reviewlab.core.errors import ReviewlabError
from reviewlab.core.text import count
from reviewlab.evals.crab.dataset import as_entry, as_record, read_dataset, write_dataset
from reviewlab.evals.crab.entry import Dataset, DatasetEntry, stable_id
from reviewlab.evals.crab.mining.checkpoint import open_checkpoint, read_results, save_result
from reviewlab.evals.crab.mining.clones import Clone
from reviewlab.evals.crab.mining.listing import ClosedPullRequest, Criteria, ReviewComment, clone_url, list_closed_pulls
from reviewlab.evals.crab.mining.snapshots import SnapshotBuilder
from reviewlab.evals.crab.mining.triplets import Triplet, build_triplet, extract_triplet, with_outcome
from reviewlab.evals.crab.reasons import TRANSIENT, FailureReason, SkipReason, describe_outcome
from reviewlab.forges.errors import BadToken, ForgeError, RateLimited
from reviewlab.forges.github.client import GitHub
from reviewlab.runtime.checkpoint import Journal
from reviewlab.runtime.progress import log
from reviewlab.runtime.workers.pool import Died, map_unordered


class MinedEntries:
    """The entries mined so far, keyed by pull request, since CRAB's ids are random. A curated one is never replaced."""

    def __init__(self, journal: Journal, earlier: Sequence[DatasetEntry]) -> None:
        self._journal = journal
        self._entries: dict[str, DatasetEntry] = {}
        for entry in (*earlier, *map(as_entry, read_results(journal))):
            self._add(entry)

    def get(self, repo: str, number: int) -> DatasetEntry | None:
        return self._entries.get(stable_id(repo, number))

    def record(self, entry: DatasetEntry) -> None:
        save_result(self._journal, as_record(entry))
        self._add(entry)

    def in_order(self, repos: Sequence[str]) -> list[DatasetEntry]:
        """The entries in the order of `repos`, whichever worker finished first."""
        rank = {name.lower(): at for at, name in enumerate(repos)}

        def place(entry: DatasetEntry) -> tuple[int, str, int]:
            repo = entry.metadata.repo.lower()
            return rank.get(repo, len(rank)), repo, entry.metadata.pr_number

        return sorted(self._entries.values(), key=place)

    def _add(self, entry: DatasetEntry) -> None:
        key = stable_id(entry.metadata.repo, entry.metadata.pr_number)
        if key not in self._entries or entry.metadata.selection or not self._entries[key].metadata.selection:
            self._entries[key] = entry


@contextmanager
def open_mined_entries(output: Path, cache: Path | None, repos: Sequence[str]) -> Iterator[MinedEntries]:
    """Loads `cache`, `output` and the checkpoint, and writes `output` when the block ends, even by an error."""
    with open_checkpoint(output) as journal:
        try:
            present = read_dataset(output) if output.exists() and output.stat().st_size else Dataset([])
        except ReviewlabError as error:
            raise ReviewlabError(
                f"{error.cause}, so it cannot be added to", "Move it, or name another output."
            ) from error
        mined = MinedEntries(journal, [*(read_dataset(cache).entries if cache else ()), *present.entries])
        is_finished = False
        try:
            yield mined
            is_finished = True
        finally:
            if (entries := mined.in_order(repos)) or is_finished:
                write_dataset(output, entries, present.extra)
            journal.clear()


@dataclass
class MiningSummary:
    """The counts of a run.

    `reasons` counts every closed pull request that was seen. `unread` says why a repository could not be.
    """

    reasons: Counter[str] = field(default_factory=Counter)
    unread: dict[str, str] = field(default_factory=dict)
    reused: int = 0
    triplets: int = 0
    failures: int = 0

    @property
    def unfinished(self) -> int:
        return sum(self.reasons[reason] for reason in TRANSIENT)


@dataclass(frozen=True)
class MiningOptions:
    """The options of `mine github`. With no `builder`, nothing is built."""

    output: Path
    clones: Path
    archives: Path
    cache: Path | None = None
    criteria: Criteria = field(default_factory=Criteria)
    builder: SnapshotBuilder | None = None
    retry_failed: bool = False
    max_cases: int | None = None
    workers: int | None = 1
    ray: str | None = None


def mine(github: GitHub, repos: Sequence[str], options: MiningOptions) -> MiningSummary:
    options.archives.mkdir(parents=True, exist_ok=True)
    with open_mined_entries(options.output, options.cache, repos) as mined:
        miner = _Miner(github, options, mined)
        if options.builder is None:
            for triplet in miner.extract_triplets(repos):
                miner.finish(with_outcome(triplet.entry, FailureReason.NOT_BUILT))
        else:
            build = partial(build_triplet, options.builder)
            results = map_unordered(build, miner.extract_triplets(repos), workers=options.workers, ray=options.ray)
            with closing(results):
                for result in results:
                    if isinstance(result, Died):
                        result = with_outcome(result.item.entry, FailureReason.WORKER_DIED)
                    miner.finish(result)
        if len(miner.summary.unread) == len(repos):
            raise ReviewlabError("no repository could be read", miner.summary.unread[repos[0]])
        entries = mined.in_order(repos)
    miner.summary.triplets = sum(bool(entry.metadata.successful) for entry in entries)
    miner.summary.failures = len(entries) - miner.summary.triplets
    return miner.summary


class _Miner:
    def __init__(self, github: GitHub, options: MiningOptions, mined: MinedEntries) -> None:
        self._github, self._options, self._mined = github, options, mined
        self._left: Counter[str] = Counter()
        self._taken = 0
        self.summary = MiningSummary()

    def extract_triplets(self, repos: Sequence[str]) -> Iterator[Triplet]:
        """Yields the triplets to build, and records the entries that need no build."""
        for number, repo in enumerate(repos, 1):
            if self._taken == self._options.max_cases:
                return
            log(f"[{number}/{len(repos)}] {repo}")
            try:
                url = clone_url(self._github, repo)
                wanted = self._select_pulls(repo)
            except (BadToken, RateLimited):
                raise
            except ForgeError as error:
                self.summary.unread[repo] = str(error)
                log(f"  {error}")
                continue
            with closing(Clone(self._options.clones / repo, url, self._github.access)) as clone:
                for pull, comment in wanted:
                    made = extract_triplet(repo, pull, comment, clone, self._options.archives)
                    if isinstance(made, DatasetEntry):
                        self.finish(made)
                    else:
                        yield made

    def finish(self, entry: DatasetEntry) -> None:
        self._mined.record(entry)
        metadata = entry.metadata
        self.summary.reasons[metadata.reason_for_failure] += 1
        self._left[metadata.repo] -= 1
        outcome = describe_outcome(metadata.reason_for_failure, metadata.last_cmd_error_msg)
        log(f"  {metadata.repo}#{metadata.pr_number}: {outcome} [{self._left[metadata.repo]:,} left]")

    def _select_pulls(self, repo: str) -> list[tuple[ClosedPullRequest, ReviewComment]]:
        pulls, wanted = list(list_closed_pulls(self._github, repo)), []
        for pull, comments in pulls:
            known = self._mined.get(repo, pull.number)
            if known and self._is_final(known):
                self.summary.reasons[known.metadata.reason_for_failure] += 1
                self.summary.reused += 1
            elif isinstance(chosen := self._options.criteria.choose(pull, comments), SkipReason):
                self.summary.reasons[chosen] += 1
            elif self._taken == self._options.max_cases:
                self.summary.reasons[SkipReason.LEFT] += 1
            else:
                wanted.append((pull, chosen))
                self._taken += 1
        self._left[repo] = len(wanted)
        log(f"  {count(len(pulls), 'closed pull request')}, {len(wanted):,} to mine")
        return wanted

    def _is_final(self, entry: DatasetEntry) -> bool:
        metadata = entry.metadata
        is_unbuilt = metadata.reason_for_failure == FailureReason.NOT_BUILT and self._options.builder is not None
        is_retried = self._options.retry_failed and not metadata.successful
        return bool(metadata.selection) or not (is_unbuilt or is_retried or metadata.reason_for_failure in TRANSIENT)
