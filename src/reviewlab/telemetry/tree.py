"""A trace as an indented tree, for people."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from reviewlab.core.text import one_line
from reviewlab.telemetry.spans import Span

_LABELLING = ("reviewlab.reviewer", "reviewlab.case")
_OUTCOMES = ("reviewlab.decision", "reviewlab.gate.decision")


def render_tree(spans: Sequence[Span]) -> str:
    children: dict[str | None, list[Span]] = defaultdict(list)
    for span in spans:
        children[span.parent_id].append(span)

    def walk(parent_id: str | None, depth: int) -> Iterator[tuple[str, Span]]:
        for span in children.pop(parent_id, ()):
            labels = (str(span.attributes[name]) for name in _LABELLING if name in span.attributes)
            yield "  " * depth + one_line(" ".join([span.name, *labels])), span
            yield from walk(span.span_id, depth + 1)

    rows = list(walk(None, 0))
    width = max((len(label) for label, _ in rows), default=0)
    return "\n".join(
        f"{label:{width}}  {_format_duration(span):>10}  {', '.join(_describe(span))}".rstrip() for label, span in rows
    )


def _format_duration(span: Span) -> str:
    if span.duration_ns is None:
        return "unknown"
    return f"{span.duration_ns / 1e6:.1f} ms" if span.duration_ns < 1e9 else f"{span.duration_ns / 1e9:,.2f} s"


def _describe(span: Span) -> Iterator[str]:
    known = span.attributes
    yield from (one_line(str(known[name])) for name in _OUTCOMES if name in known)
    is_call = known.get("gen_ai.operation.name") == "chat"
    if is_call or known.get("reviewlab.total.calls"):
        prefix = "gen_ai.usage" if is_call else "reviewlab.total"
        amounts = (known.get(f"{prefix}.{side}_tokens") for side in ("input", "output"))
        read, written = (f"{amount:,}" if isinstance(amount, int) else "unknown" for amount in amounts)
        yield f"{read} tokens in and {written} out"
        cost = known.get("reviewlab.cost_usd" if is_call else "reviewlab.total.cost_usd")
        yield f"${cost:.4f}" if isinstance(cost, int | float) else "cost unknown"
    if span.error:
        yield f"failed: {one_line(span.error)}"
