"""Records a trace of one run, with the review's totals."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from reviewlab import __version__
from reviewlab.core.review import Review
from reviewlab.engine.policy import load_settings
from reviewlab.telemetry import Span, Trace, record, span
from reviewlab.telemetry.spans import Attribute, is_recording
from reviewlab.telemetry.store import save

_TOTALS = tuple(f"reviewlab.total.{total}" for total in ("calls", "input_tokens", "output_tokens", "cost_usd"))


@contextmanager
def record_trace(
    name: str,
    config: Path | None = None,
    attributes: Mapping[str, Attribute | None] | None = None,
    show_tree: Callable[[str], None] | None = None,
) -> Iterator[Span]:
    """Traces the block, and stores the trace however the block ends, as the user's settings say."""
    if is_recording():  # one command is a step of another
        with span(name, attributes) as step:
            yield step
        return
    # A pipe can be read only once, and the work itself needs it.
    options = load_settings(None, config if config and config.is_file() else None).traces
    with record(keeps_content=options.content) as trace:
        try:
            with span(name, {"reviewlab.version": __version__, **(attributes or {})}) as root:
                yield root
        finally:
            _summarize(trace)
            save(trace, options)
            if show_tree:
                from reviewlab.telemetry.tree import render_tree

                show_tree(render_tree(trace.spans))


def _summarize(trace: Trace) -> None:
    """Marks the root span as failed if a child failed, and gives it the totals that every review reported."""
    for root in trace.spans[:1]:
        errors = (step.error for step in trace.spans if step.parent_id == root.span_id and step.error)
        root.error = root.error or next(errors, None)
        reviews = [step.attributes for step in trace.spans if step.name == "review"]
        if trace.dropped:
            root.set({"reviewlab.dropped_spans": trace.dropped})
        elif reviews:
            known = (name for name in _TOTALS if all(name in review for review in reviews))
            root.set({name: sum(x for review in reviews if not isinstance(x := review[name], str)) for name in known})


def describe_review(review_span: Span, review: Review) -> None:
    """Sets the review's span attributes. Totals have their own names, so that no backend counts a call twice."""
    usage, failed = review.usage, sum(file.coverage == "failed" for file in review.files)
    review_span.set(
        {
            "gen_ai.operation.name": "invoke_workflow",
            "reviewlab.decision": review.decision,
            "reviewlab.files": len(review.files),
            "reviewlab.failed_files": failed,
            "reviewlab.findings": len(review.findings),
            "reviewlab.total.calls": usage.calls,
            "reviewlab.total.cached_calls": usage.cached_calls,
            "reviewlab.total.input_tokens": usage.input_tokens,
            "reviewlab.total.output_tokens": usage.output_tokens,
            "reviewlab.total.cost_usd": usage.cost_usd,
        }
    )
    if review.interrupted or review.has_reason("failure"):
        review_span.fail("interrupted" if review.interrupted else "incomplete")
