"""Times the evidence index on a repository's last commit, against the time that parsing the same files takes."""

import argparse
import gc
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

from reviewlab.analysis.languages.registry import language_of
from reviewlab.analysis.syntax.document import Document
from reviewlab.analysis.syntax.lowering import Unparsable
from reviewlab.core.project import TextTree, Tree
from reviewlab.git.changes import one_commit
from reviewlab.git.repository import Repository
from reviewlab.git.trees import CommitTree
from reviewlab.retrieval import terms
from reviewlab.retrieval.chunks import is_eligible
from reviewlab.retrieval.index import index_file
from reviewlab.retrieval.search import build_index, search
from reviewlab.runtime.workers.pool import core_count

UPDATED_FILES = 10
ROUNDS = 5
COLD_ROUNDS = 3
QUERIES = (
    "parse request header",
    "retry after connection timeout",
    "validate token expiry",
    "read file into buffer and close stream",
    "escape html attribute value",
    "cache key for response",
    "getInputStream",
    "default encoding error handler",
)
# Run in a new process, so that the imports count.
GATHER_ONCE = """
import gc, pathlib, resource, sys
from reviewlab.git.changes import one_commit
from reviewlab.git.repository import Repository

def cpu_seconds():
    return sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))

gc.set_threshold(200_000)
with Repository(pathlib.Path(sys.argv[1])) as repository:
    change, project = one_commit(repository, sys.argv[2], lambda _: True)
    start = cpu_seconds()
    from reviewlab.retrieval.gather import gather_evidence
    gather_evidence(change, project)
print(cpu_seconds() - start)
"""


def cpu_seconds() -> float:
    """Of this process and of its children that have ended."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def timed(root: Path, work: Callable[[Tree], object]) -> float:
    start = cpu_seconds()
    with Repository(root) as repository:
        work(CommitTree(repository, "HEAD"))
    return cpu_seconds() - start


def parse_all(texts: dict[str, str]) -> None:
    for path, text in texts.items():
        if language := language_of(path):
            try:
                Document(language, text)
            except Unparsable:
                print(f"not parsed: {path}", file=sys.stderr)


def cold_round(root: Path, texts: dict[str, str]) -> tuple[float, ...]:
    """CPU and elapsed seconds of parsing and of a cold index on one core, then the index's elapsed seconds on all."""

    def both(work: Callable[[Tree], object]) -> tuple[float, float]:
        shutil.rmtree(index_file().parent, ignore_errors=True)
        terms._TERM_CACHE.clear()  # or a later round would begin with the identifiers of the first
        start = time.perf_counter()
        return timed(root, work), time.perf_counter() - start

    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    alone = *both(lambda _: parse_all(texts)), *both(build_index)
    os.sched_setaffinity(0, cores)
    return *alone, both(build_index)[1]


def update(texts: dict[str, str], round_: int, tree: Tree) -> None:
    sources = sorted(filter(language_of, texts))
    chosen = sources[round_ :: max(len(sources) // UPDATED_FILES, 1)][:UPDATED_FILES]
    build_index(TextTree({path: texts[path] + "\n" * (round_ + 1) for path in chosen}, tree))


def measure_index(root: Path) -> None:
    with Repository(root) as repository:
        tree = CommitTree(repository, "HEAD")
        texts = {path: text for path in tree.blob_ids() if is_eligible(path) and (text := tree.read(path))}
    lines = {path: text.count("\n") for path, text in texts.items()}
    parsed = sum(count for path, count in lines.items() if language_of(path))
    print(f"{len(texts):,} files, {sum(lines.values()):,} lines, of which {parsed:,} have a parser")
    rounds = [cold_round(root, texts) for _ in range(COLD_ROUNDS)]
    parse, parse_wall, cold, cold_wall, spread = map(median, zip(*rounds, strict=True))
    updating = median(timed(root, partial(update, texts, round_)) for round_ in range(ROUNDS))
    querying = median(timed(root, partial(search, text=query)) for query in QUERIES)
    print(f"parsing alone         {parse:7.3f} s of CPU, {parse_wall:.3f} s elapsed")
    print(f"cold index, one core  {cold:7.3f} s of CPU, {cold / parse:.2f} x parsing; {cold_wall:.3f} s elapsed")
    print(
        f"cold index, {core_count():2} cores  {spread:7.3f} s elapsed, {spread / parse_wall:.2f} x parsing on one core"
    )
    for name, seconds in (("ten-file update", updating), ("query", querying)):
        print(f"{name:21} {seconds:7.3f} s  {seconds / parse:.1%} of parsing, {seconds / cold:.1%} of the cold index")
    print(f"on disk               {index_file().stat().st_size / 1e6:7.1f} MB")


def measure_gathering(root: Path, count: int) -> None:
    """On recent commits of 3 to 8 files and 100 to 400 lines, each in a new process after one that warms the index."""
    seconds: list[float] = []
    with Repository(root) as repository:
        for commit in repository.run("rev-list", "--no-merges", "-500", "HEAD").decode().split():
            files = one_commit(repository, commit, lambda _: True)[0].files
            size = sum(len(file.added) + len(file.removed) for file in files if language_of(file.path))
            if 3 <= len(files) <= 8 and 100 <= size <= 400:
                command = [sys.executable, "-c", GATHER_ONCE, str(root), commit]
                seconds += [float(subprocess.check_output(command)) for _ in range(2)][1:]
            if len(seconds) == count:
                break
    if not seconds:
        sys.exit("No recent commit is of that size.")
    print(f"gathering for {len(seconds)} commits: median {median(seconds):.3f} s, most {max(seconds):.3f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path)
    parser.add_argument("--commits", type=int, metavar="N", help="time gathering for N recent commits instead")
    arguments = parser.parse_args()
    gc.set_threshold(200_000)  # as the command line does
    with tempfile.TemporaryDirectory() as home:
        os.environ["REVIEWLAB_HOME"] = home
        if arguments.commits:
            measure_gathering(arguments.repository, arguments.commits)
        else:
            measure_index(arguments.repository)


if __name__ == "__main__":
    main()
