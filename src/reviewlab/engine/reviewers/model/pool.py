"""The models of one review, and what they share: a budget, the cache, and one way to be stopped."""

import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from typing import TypeVar

from reviewlab.core.prompt_files import CALLER, REPLIES
from reviewlab.core.usage import ReviewerUsage
from reviewlab.engine.reviewers.model.options import PanelOptions, is_classifier, resolve_model
from reviewlab.llm.budget import Budget
from reviewlab.llm.cache import ReplyCache
from reviewlab.llm.cancellation import Cancellation
from reviewlab.llm.client import ModelClient
from reviewlab.llm.model import Model
from reviewlab.llm.options import ClientOptions
from reviewlab.llm.registry import make_model
from reviewlab.llm.saved import Caller
from reviewlab.settings.schema import Settings
from reviewlab.telemetry import in_current_span

LONGEST_SILENCE_SECONDS = 20.0

_Result = TypeVar("_Result")
_WAKE_SECONDS = 0.2  # Windows does not break a wait for Ctrl-C


class ModelPool:
    """The clients of one review's models. Creating it sends nothing. `classifiers` are apart, as they only label."""

    def __init__(self, names: Sequence[str], settings: Settings, options: PanelOptions) -> None:
        self.options = options
        self.budget = Budget(options.max_tokens, options.max_cost)
        self.interrupted = False
        self.clients: dict[str, ModelClient] = {}
        self.classifiers: dict[str, ModelClient] = {}
        self._cancellation = Cancellation()
        self._log_lock = threading.RLock()
        self._began = self._last_logged = time.monotonic()
        cache = ReplyCache() if options.cache else None
        client_options = ClientOptions(options.timeout, options.concurrency, options.offline)
        for name in names:
            model: Model
            if name == CALLER and options.caller_folder:
                model = Caller(options.caller_folder, settings.models.of(REPLIES), self._cancellation)
            else:
                model = make_model(resolve_model(name), settings.models.of(name), self._cancellation)
            self.budget.admit(model)
            group = self.classifiers if is_classifier(name) else self.clients
            group[name] = ModelClient(name, model, client_options, self.budget, cache)
        options.on_start(self.interrupt)

    def run(self, jobs: Sequence[Callable[[], _Result]], at_once: int | None = None) -> list[_Result]:
        """Runs jobs concurrently. It returns even after Ctrl-C, which makes every call fail at once."""
        return run_concurrently(jobs, self._cancellation, at_once, self.interrupt, self._log_if_waiting)

    def interrupt(self) -> None:
        self.interrupted = True
        self._cancellation.cancel()

    def log(self, progress: str) -> None:
        with self._log_lock:
            self._last_logged = time.monotonic()
            self.options.progress(progress)

    def spending(self) -> tuple[ReviewerUsage, ...]:
        clients = self.clients | self.classifiers
        return tuple(ReviewerUsage(name, client.usage, client.stopwatch.seconds) for name, client in clients.items())

    def _log_if_waiting(self) -> None:
        busy = [name for name, client in (self.clients | self.classifiers).items() if client.stopwatch.is_running]
        with self._log_lock:
            if busy and (now := time.monotonic()) - self._last_logged > LONGEST_SILENCE_SECONDS:
                self.log(f"Still waiting for {', '.join(busy)} after {now - self._began:.0f} s")


def run_concurrently(
    jobs: Sequence[Callable[[], _Result]],
    cancellation: Cancellation,
    at_once: int | None = None,
    on_interrupt: Callable[[], None] | None = None,
    while_waiting: Callable[[], None] = lambda: None,
) -> list[_Result]:
    """Runs jobs on threads and returns their results in order. An exception cancels the calls under way."""
    with ThreadPoolExecutor(at_once or len(jobs) or 1) as threads:
        try:
            futures = [threads.submit(in_current_span(job)) for job in jobs]
            try:
                while (state := wait(futures, _WAKE_SECONDS, FIRST_EXCEPTION)).not_done:
                    for future in state.done:
                        future.result()
                    while_waiting()
            except KeyboardInterrupt:
                if on_interrupt is None:
                    raise
                on_interrupt()
            return [future.result() for future in futures]
        except BaseException:
            cancellation.cancel()
            raise
