"""Recording spans. Outside `record()`, nothing is timed or kept."""

import os
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import ParamSpec, TypeVar

Attribute = str | int | float | bool

MAX_SPANS = 20_000
MAX_QUOTED_CHARACTERS = 64_000

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


class Span:
    """One piece of work. Ids are hexadecimal and times are nanoseconds, as in OpenTelemetry.

    `duration_ns` is None until the work ends. `error` names the kind of failure and is never a message,
    since messages quote source text.
    """

    def __init__(self, name: str, trace_id: str = "", span_id: str = "", parent_id: str | None = None) -> None:
        self.name = name
        self.trace_id = trace_id
        self.span_id = span_id
        self.parent_id = parent_id
        self.start_ns = 0
        self.duration_ns: int | None = None
        self.error: str | None = None
        self.attributes: dict[str, Attribute] = {}
        self.keeps_content = False

    @property
    def status(self) -> str:
        return "ok" if self.error is None else "error"

    def set(self, attributes: Mapping[str, Attribute | None]) -> None:
        """Adds attributes, leaving out those whose value is unknown."""
        self.attributes.update({name: value for name, value in attributes.items() if value is not None})

    def quote(self, name: str, content: object) -> None:
        """Adds JSON-ready data that may hold source text, but only if the user has asked for content."""
        if self.keeps_content:
            import json

            from reviewlab.core.secrets import map_texts, mask_secrets

            self.attributes[name] = json.dumps(
                map_texts(content, lambda text: mask_secrets(text)[:MAX_QUOTED_CHARACTERS])
            )

    def fail(self, kind: str) -> None:
        """Marks a failure that no exception announces, or names one better than its exception's class does."""
        self.error = kind


class Trace:
    """The spans of one run, in the order in which they began. Past `MAX_SPANS`, they are only counted."""

    def __init__(self, *, keeps_content: bool = False) -> None:
        self.trace_id = os.urandom(16).hex()
        self.spans: list[Span] = []
        self.dropped = 0
        self.keeps_content = keeps_content

    def add(self, opened: Span) -> None:
        if len(self.spans) < MAX_SPANS:
            self.spans.append(opened)
        else:
            self.dropped += 1


_position: ContextVar[tuple[Trace, str | None] | None] = ContextVar("trace and open span", default=None)


@contextmanager
def record(*, keeps_content: bool = False) -> Iterator[Trace]:
    """Collects the spans opened inside it into a new trace."""
    trace = Trace(keeps_content=keeps_content)
    with _enter((trace, None)):
        yield trace


@contextmanager
def span(name: str, attributes: Mapping[str, Attribute | None] | None = None) -> Iterator[Span]:
    position = _position.get()
    if position is None:
        yield Span(name)
        return
    trace, parent_id = position
    opened = Span(name, trace.trace_id, os.urandom(8).hex(), parent_id)
    opened.set(attributes or {})
    opened.keeps_content = trace.keeps_content
    opened.start_ns, began = time.time_ns(), time.perf_counter_ns()
    trace.add(opened)
    try:
        with _enter((trace, opened.span_id)):
            yield opened
    except BaseException as error:
        opened.fail(opened.error or type(error).__name__)
        raise
    finally:
        opened.duration_ns = time.perf_counter_ns() - began


def is_recording() -> bool:
    return _position.get() is not None


def adopt(spans: Iterable[Span]) -> None:
    """Adds a worker's spans to this trace, as children of the current span."""
    if position := _position.get():
        trace, parent_id = position
        for span in spans:
            span.trace_id, span.parent_id = trace.trace_id, span.parent_id or parent_id
            trace.add(span)


def in_current_span(work: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """Wraps `work` for other threads, so that its spans are children of the span that is open here and now."""
    position = _position.get()

    def continued(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Result:
        with _enter(position):
            return work(*args, **kwargs)

    return continued


@contextmanager
def _enter(position: tuple[Trace, str | None] | None) -> Iterator[None]:
    token = _position.set(position)
    try:
        yield
    finally:
        _position.reset(token)
