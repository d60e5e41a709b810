"""Reviews on threads of their own. One whose caller has left is stopped, since it may be spending money."""

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from reviewlab.core.change import Change
from reviewlab.core.finding import Severity
from reviewlab.core.project import Project
from reviewlab.core.review import Review
from reviewlab.core.text import count
from reviewlab.engine.pipeline import Options, convene, run_review
from reviewlab.engine.recording import recorded
from reviewlab.engine.subject import Subject
from reviewlab.server.options import ServerOptions
from reviewlab.server.problems import Refusal


class Job:
    """One review under way. `result` is its end."""

    def __init__(self, threads: ThreadPoolExecutor, work: Callable[["Job"], Review]) -> None:
        self._loop = asyncio.get_running_loop()
        self._messages: asyncio.Queue[str | None] = asyncio.Queue()
        self._interrupt: Callable[[], None] = lambda: None
        self._is_abandoned = False
        self.result = self._loop.run_in_executor(threads, work, self)
        self.result.add_done_callback(lambda _: self._messages.put_nowait(None))

    async def progress(self) -> AsyncIterator[str]:
        while (message := await self._messages.get()) is not None:
            yield message

    def abandon(self) -> None:
        self._is_abandoned = True
        if not self.result.done():
            self._loop.run_in_executor(None, self._interrupt)

    def tell(self, message: str) -> None:
        if not self._is_abandoned:
            self._loop.call_soon_threadsafe(self._messages.put_nowait, message)

    def on_start(self, interrupt: Callable[[], None]) -> None:
        self._interrupt = interrupt
        if self._is_abandoned:
            interrupt()


class Reviews:
    def __init__(self, options: ServerOptions) -> None:
        # A mistyped reviewer or a bad settings file should stop the server, and not each review.
        convene(_subject(Change(())), Options(options.reviewers, config=options.config, models=options.models))
        self._options = options
        self._threads = ThreadPoolExecutor(options.max_reviews, "review")
        self._jobs: set[Job] = set()

    def start(self, change: Change, panel: Sequence[str], fail_on: Severity | None) -> Job:
        allowed = self._options.reviewers
        panel = panel or allowed
        if others := [name for name in panel if name not in allowed]:
            remedy = f"Choose from: {', '.join(allowed)}. Whoever starts the server allows others with --with."
            raise Refusal(403, f"this server does not allow the reviewer '{others[0]}'", remedy)
        if len(self._jobs) >= self._options.max_reviews:
            cause = f"the server is full: it runs {count(self._options.max_reviews, 'review')} at a time"
            raise Refusal(503, cause, "Try again in a moment.")
        job = Job(self._threads, lambda job: self._review(job, change, panel, fail_on))
        self._jobs.add(job)
        job.result.add_done_callback(lambda _: self._jobs.discard(job))
        return job

    async def close(self) -> None:
        for job in self._jobs:
            job.abandon()
        await asyncio.gather(*(job.result for job in self._jobs), return_exceptions=True)
        self._threads.shutdown()

    def _review(self, job: Job, change: Change, panel: Sequence[str], fail_on: Severity | None) -> Review:
        served = self._options
        models = replace(served.models, progress=job.tell, on_start=job.on_start)
        options = Options(panel, fail_on, config=served.config, models=models, use_calibration=not served.public)
        with recorded("reviewlab serve", served.config):
            return run_review(_subject(change), options)


def _subject(change: Change) -> Subject:
    """The change is all that is read. The folder that the server was started in has no part in it."""
    return Subject(change, Project.of(change))
