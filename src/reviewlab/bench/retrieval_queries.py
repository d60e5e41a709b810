"""Queries with known answers, from history: a commit's subject asks, and the source files that it edited answer."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from reviewlab.core.paths import is_source
from reviewlab.evidence.eligible import is_eligible
from reviewlab.evidence.modules import module_of
from reviewlab.evidence.terms import terms
from reviewlab.git.history import GitHistory
from reviewlab.git.repository import Repository

MAX_ANSWERS = 5  # a commit that edits more is seldom about one thing
MIN_TERMS = 3
COMMITS_PER_QUERY = 20  # how far back to look

_EDITED = ("diff-tree", "-r", "-z", "--name-only", "--no-commit-id", "--no-renames", "--diff-filter=MD")


class PastQuery(NamedTuple):
    commit: str
    text: str
    answers: tuple[str, ...]


def is_searched(path: str) -> bool:
    """Only source can be an answer, so no ranker is shown the rest and none gains by knowing that."""
    return is_source(path) and is_eligible(path)


def past_queries(repository: Repository, revision: str, wanted: int) -> Iterator[PastQuery]:
    """Newest first. A file that the commit added is no answer, since it was not there to be found."""
    seen: set[str] = set()
    for commit in GitHistory(repository, revision).recent(wanted * COMMITS_PER_QUERY):
        answers = tuple(filter(is_searched, repository.paths(*_EDITED, commit.id, "--")))
        text = without_names(commit.subject, answers)
        if 1 <= len(answers) <= MAX_ANSWERS and len(set(terms(text))) >= MIN_TERMS and text not in seen:
            seen.add(text)
            yield PastQuery(commit.id, text, answers)
        if len(seen) == wanted:
            return


def without_names(subject: str, paths: Collection[str]) -> str:
    """The subject without any word that is the name of one of these files, or of the module that it is."""
    names = {name.lower() for path in paths for name in _names(path) if name}
    for name in sorted(names, key=lambda name: (-len(name), name)):
        subject = re.sub(rf"(?i)(?<!\w){re.escape(name)}(?!\w)", " ", subject)
    return " ".join(subject.split())


def _names(path: str) -> tuple[str, ...]:
    name = path.rpartition("/")[2]
    return path, name, name.partition(".")[0], module_of(path).rpartition("/")[2]
