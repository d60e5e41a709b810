"""Nested, timed spans that say where a run's time and money went."""

from reviewlab.telemetry.spans import Span, Trace, adopt, in_current_span, record, span

__all__ = ["Span", "Trace", "adopt", "in_current_span", "record", "span"]
