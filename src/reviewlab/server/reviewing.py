"""Running reviews in child processes, so that one can be killed when its client disconnects."""

import asyncio
import pickle
from collections.abc import AsyncIterator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from threading import Lock

from reviewlab.core.change import Change
from reviewlab.core.finding import Severity
from reviewlab.core.project import Project
from reviewlab.core.review import Review
from reviewlab.core.text import count
from reviewlab.engine.pipeline import ReviewOptions, run_review, start_review
from reviewlab.engine.sources.target import ReviewTarget
from reviewlab.engine.tracing import record_trace
from reviewlab.runtime.workers.child import Child, Send, end_all, serve
from reviewlab.runtime.workers.tasks import become_worker, pack_error, pack_result, unpack_outcome
from reviewlab.server.errors import ApiError
from reviewlab.server.options import ServerOptions


class ReviewJob:
    """One running review. `result` is the future of its `Review`."""

    def __init__(self, threads: ThreadPoolExecutor, child: Child, change: Change, options: ReviewOptions) -> None:
        self._loop = asyncio.get_running_loop()
        self._messages: asyncio.Queue[str | None] = asyncio.Queue()
        self._ending: asyncio.Future[None] | None = None
        self.child, self._is_reusable = child, False
        self.result = self._loop.run_in_executor(threads, self._wait, change, options)
        self.result.add_done_callback(lambda _: self._messages.put_nowait(None))

    async def progress(self) -> AsyncIterator[str]:
        while (message := await self._messages.get()) is not None:
            yield message

    def abandon(self) -> None:
        if not self.result.done() and not self._ending:
            self._ending = self._loop.run_in_executor(None, end_all, [self.child])

    async def finish(self) -> bool:
        """Waits until the work has stopped, and says whether the child can take another review."""
        await asyncio.gather(self.result, return_exceptions=True)
        if self._ending:
            await self._ending
        return self._is_reusable and not self._ending

    def _wait(self, change: Change, options: ReviewOptions) -> Review:
        self.child.send(pickle.dumps((change, options)))
        while message := self.child.receive():
            if isinstance(outcome := unpack_outcome(message), Review):
                self._is_reusable = True
                return outcome
            self._loop.call_soon_threadsafe(self._messages.put_nowait, outcome)
        raise ApiError(503, "the review's process ended before the review did", "Try again, or send less.")


class ReviewPool:
    """The running reviews, and idle child processes to reuse."""

    def __init__(self, options: ServerOptions) -> None:
        # A mistyped reviewer or a bad settings file should stop the server, and not each review.
        trial = ReviewOptions(options.reviewers, config=options.config, models=options.models)
        start_review(_make_target(Change(())), trial)
        self._options = options
        self._threads = ThreadPoolExecutor(options.max_reviews, "review")
        self._jobs: dict[ReviewJob, asyncio.Task[None]] = {}
        self._idle: list[Child] = []

    def start(self, change: Change, panel: Sequence[str], fail_on: Severity | None) -> ReviewJob:
        allowed = self._options.reviewers
        panel = panel or allowed
        if others := [name for name in panel if name not in allowed]:
            remedy = f"Choose from: {', '.join(allowed)}. Whoever starts the server allows others with --with."
            raise ApiError(403, f"this server does not allow the reviewer '{others[0]}'", remedy)
        if len(self._jobs) >= self._options.max_reviews:
            cause = f"the server is full: it runs {count(self._options.max_reviews, 'review')} at a time"
            raise ApiError(503, cause, "Try again in a moment.")
        server = self._options
        options = ReviewOptions(
            panel, fail_on, config=server.config, models=server.models, use_calibration=not server.public
        )
        job = ReviewJob(self._threads, self._idle.pop() if self._idle else Child(__name__), change, options)
        self._jobs[job] = asyncio.create_task(self._release(job))
        return job

    async def close(self) -> None:
        for job in self._jobs:
            job.abandon()
        await asyncio.gather(*self._jobs.values())
        self._threads.shutdown()
        for child in self._idle:
            _discard(child)

    async def _release(self, job: ReviewJob) -> None:
        if await job.finish():
            self._idle.append(job.child)
        else:
            _discard(job.child)
        del self._jobs[job]


def _discard(child: Child) -> None:
    child.end()
    child.close_pipes()


def _work(messages: Iterator[bytes], send: Send) -> None:
    """Runs reviews in the child process. It sends progress as text, and then the review or the error."""
    become_worker()
    lock = Lock()  # models report from threads of their own

    def report_progress(text: str) -> None:
        with lock:
            send(pack_result(text))

    for change, options in map(pickle.loads, messages):
        try:
            with record_trace("reviewlab serve", options.config):
                models = replace(options.models, progress=report_progress)
                answer = pack_result(run_review(_make_target(change), replace(options, models=models)))
        except Exception as error:
            answer = pack_error(error)
        with lock:
            send(answer)


def _make_target(change: Change) -> ReviewTarget:
    """Makes a target of the change alone, so that nothing is read from the server's working directory."""
    return ReviewTarget(change, Project.of(change))


if __name__ == "__main__":
    serve(_work)
