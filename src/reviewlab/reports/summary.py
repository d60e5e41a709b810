"""The wording that all human-readable reports share: locations, evidence and the closing summary."""

from collections import defaultdict
from collections.abc import Iterator

from reviewlab.core.finding import Evidence, Finding
from reviewlab.core.review import Review
from reviewlab.core.text import abridge, count
from reviewlab.core.usage import Usage

_MAX_NAMED = 8
_RULES_ONLY = (
    "Only rules read this change, and they know a limited set of faults. To add a model: --with builtin,claude "
    "(or codex, gemini, anthropic:MODEL, openai:MODEL)."
)


def format_place(finding: Finding) -> str:
    return f"{finding.path}:{finding.start_line}"


def format_evidence(evidence: Evidence) -> str:
    if not evidence.path:
        return evidence.note
    span = f"-{evidence.end_line}" if evidence.end_line and evidence.end_line != evidence.start_line else ""
    return f"{evidence.note} ({evidence.path}{f':{evidence.start_line}{span}' if evidence.start_line else ''})"


def describe_support(finding: Finding, review: Review) -> str:
    """Which reviewers reported a finding, if the review had several, and their measured precision."""
    if len(review.reviewers) == 1 and not finding.measured:
        return ""
    parts = [", ".join(finding.reviewers), f"{finding.debate} in debate" if finding.debate else ""]
    if measured := finding.measured:
        right, total = measured.right, measured.total
        parts.append(f"measured precision {right / total:.0%} ({right} of {total} by {measured.source})")
    return "; ".join(filter(None, parts))


def summarise(review: Review) -> Iterator[tuple[str, str]]:
    """The summary of a review's coverage, cost and notes, as pairs of a label and a sentence."""
    if review.files:
        reviewed = sum(outcome.coverage == "reviewed" for outcome in review.files)
        yield "Reviewed", f"{reviewed:,} of {count(len(review.files), 'file')}, by {', '.join(review.reviewers)}"
    for coverage, label in (("failed", "Failed"), ("skipped", "Skipped"), ("reviewed", "Limited")):
        by_reason = defaultdict(list)
        for outcome in review.files:
            if outcome.coverage == coverage and outcome.reason:
                by_reason[outcome.reason].append(outcome.file.path)
        for cause, paths in by_reason.items():
            for reason in review.reasons:
                cause = cause.replace(reason, "see the decision")
            yield label, f"{abridge(paths, _MAX_NAMED)} ({cause})"
    for held in review.withheld:
        if held.added_by_change:
            finding, why = held.finding, held.why.removeprefix("dismissed").lstrip(": ")
            yield "Dismissed", f"{finding.severity} {finding.rule} at {format_place(finding)}, by this change ({why})"
    if others := sum(not held.added_by_change for held in review.withheld):
        yield "Withheld", f"{count(others, 'finding')}; --format json gives each with its reason"
    if review.usage != Usage():
        yield "Used", f"{format_usage(review.usage)}, {review.seconds:.1f} s"
        for spent in review.spending if len(review.spending) > 1 else ():
            yield "Used", f"by {spent.reviewer}, {format_usage(spent.usage)}, {spent.seconds:.1f} s"
    yield from (("Note", note) for note in review.notes)
    has_model = any(name.partition(":")[0] not in ("builtin", "sarif") for name in review.reviewers)
    if (review.decision == "approve" or review.has_reason("unread")) and not has_model:
        yield "Note", _RULES_ONLY


def format_usage(usage: Usage) -> str:
    read, written = ("unknown" if n is None else f"{n:,}" for n in (usage.input_tokens, usage.output_tokens))
    cost = "cost unknown" if usage.cost_usd is None else f"${usage.cost_usd:.4f}"
    cached = f" and {usage.cached_calls:,} from the cache" if usage.cached_calls else ""
    return f"{count(usage.calls, 'call')}{cached}, {read} tokens in and {written} out, {cost}"
