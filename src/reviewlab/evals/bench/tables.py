"""Turns results into tables of strings, the same for a terminal and for Markdown."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, get_args

from reviewlab.core.finding import SEVERITIES, Category
from reviewlab.core.text import count
from reviewlab.core.usage import Usage
from reviewlab.evals.bench.baselines import BASELINES
from reviewlab.evals.bench.comparison import RunComparison
from reviewlab.evals.bench.metrics import METRICS, Estimate
from reviewlab.evals.bench.paired import MIN_CASES, MIN_DIFFERING, TOO_FEW
from reviewlab.evals.bench.results import BINS, MISSED, NO_LABEL, UNSTATED, Results, ReviewerScores

INDENT = "  "

_MAX_CAUSES = 10
_BROKEN_DOWN = ("precision", "recall", "f1", "caught", "false_alarms", "decision_accuracy")
_RANKED = ("precision", "recall", "f1", "caught", "false_alarms", "cost_usd")
_BY_PLACE = ("caught", "false_alarms", "caught_blocking", "false_blocks")
_NO_REVERSED_CONTROLS = " The reversed fixes lack reversed controls, so their direction is a clue. Mine them again."
_CLASSES = {"category": get_args(Category), "severity": SEVERITIES}
_NUMBER_FORMATS = {
    "share": (100, "", ".1f", "%"), "score": (1, "", ".3f", ""), "dollars": (1, "$", ".4f", ""),
    "seconds": (1, "", ".2f", " s"),
}  # fmt: skip


class Table(NamedTuple):
    """A titled table. Its first `text_columns` hold text, and the rest numbers."""

    title: str
    note: str
    header: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()
    text_columns: int = 1


def tabulate_run(results: Results) -> Iterator[Table]:
    counts = results.overall[0].counts
    totals = f"{count(results.scored, 'case')} scored, {results.failed:,} failed and {results.not_run:,} not run."
    yield Table(results.names[0], f"{totals} In brackets: 95% intervals, from resampling {results.resampled}.")
    if verdicts := results.run.verdicts:
        yield tabulate_judge(verdicts.judge, verdicts.usage)
    if counts.labels:
        note = f"{count(counts.labels, 'label')}. A finding is right only if both its place and its claim are."
        yield _tabulate_overall(results, "Labels with text", note, "precision", "recall", "f1", "brier")
    elif results.scored:
        yield Table("Labels with text", "There are none, so precision, recall, F1 and calibration are unknown.")
    if counts.place_only:
        note = f"{count(counts.place_only, 'faulty case')} and {counts.clean:,} clean. A catch is a finding at a "
        note += "labelled place, which must bear on the fix if that is known. Read it beside the false alarms."
        note += _NO_REVERSED_CONTROLS * results.lacks_reversed_controls
        yield _tabulate_overall(results, "Labels that are only places", note, *_BY_PLACE)
    elif counts.clean:
        note = f"{count(counts.clean, 'case')}. Any finding is a false alarm, and a major one a false block."
        yield _tabulate_overall(results, "Clean cases", note, "false_alarms", "false_blocks")
    if results.reversed:
        apart = results.reversed[0].counts
        note = f"{count(apart.place_only, 'faulty case')} and {apart.clean:,} clean, all running backwards in time. "
        note += "They count only here and by basis."
        rows = _format_rows(results.names, results.reversed, _BY_PLACE)
        yield Table("Reversed fixes", note, ["", *_get_titles(_BY_PLACE)], rows)
    if counts.fixable:
        note = f"{count(counts.fixable, 'label')} with a known fix. A finding's fix is right if it gives the same code."
        yield _tabulate_overall(results, "Fixes", note, "right_fixes")
    if results.unlabelled:
        note = f"{count(results.unlabelled, 'case')}. No finding there counts as right or as wrong. "
        yield Table("Cases with no labels", note + 'To mark a case as clean, give it "decision": "approve".')
    if counts.decided or counts.pairs:
        twins = ["twins_told_apart"] if counts.pairs else []
        note = f"{count(counts.decided, 'decision')} and {count(counts.pairs, 'pair')} of twins."
        yield _tabulate_overall(results, "Decisions", note, "decision_accuracy", *twins)
    if results.scored:
        yield _tabulate_cost(results)
        yield from filter(None, (_tabulate_breakdown(results, facet) for facet in results.by))
    if counts.labels:
        yield from (_tabulate_confusion(results, aspect) for aspect in _CLASSES)
        yield _tabulate_reliability(results)
    elif any(label in _CLASSES["category"] for label, _ in results.details[0].confusion["category"]):
        yield _tabulate_confusion(results, "category")
    if results.failed:
        commonest = sorted(results.failures.items(), key=lambda failure: -len(failure[1]))[:_MAX_CAUSES]
        rows = [[cause, ids[0], f"{len(ids):,}"] for cause, ids in commonest]
        yield Table("Failed cases", "They are in none of the figures above.", ["cause", "such as", "cases"], rows, 2)


def tabulate_leaderboard(runs: Sequence[Results]) -> Table:
    """Ranks runs by a score that flagging everything cannot win."""
    has_text = any(run.overall[0].counts.labels for run in runs)

    def get_rank_score(run: Results) -> float:
        value = {name: estimate.value or 0 for name, estimate in run.overall[0].metrics.items()}
        return value["f1"] if has_text else value["caught"] - value["false_alarms"]

    ranked = sorted(runs, key=lambda run: (not run.scored, -get_rank_score(run)))
    names = [*(run.names[0] for run in ranked), *BASELINES]
    scores = [*(run.overall[0] for run in ranked), *runs[0].overall[1:]]
    metrics = _keep_known(_RANKED, scores)
    rows = _format_rows(names, scores, metrics)
    rows = [[name, f"{own.counts.cases:,}", *cells] for (name, *cells), own in zip(rows, scores, strict=True)]
    note = f"By {'F1' if has_text else 'caught less false alarms'}, each on the cases that it answered. "
    note += "The paired differences below say which gaps are real."
    header = ["", "cases", *_get_titles(metrics)]
    if all(run.reversed for run in runs):
        apart = _format_rows(names, [*(run.reversed[0] for run in ranked), *runs[0].reversed[1:]], _BY_PLACE[:2])
        rows = [[*row, *cells] for row, (_, *cells) in zip(rows, apart, strict=True)]
        header += (f"reversed: {title}" for title in _get_titles(_BY_PLACE[:2]))
        note += " Reversed fixes do not count in the rank."
    return Table("Leaderboard", note + _NO_REVERSED_CONTROLS * runs[0].lacks_reversed_controls, header, rows)


def tabulate_comparison(comparison: RunComparison) -> Table:
    rows = [
        [
            METRICS[name].title,
            *(format_estimate(name, Estimate(value)) for value in difference.values),
            format_estimate(name, difference.change, "+"),
            difference.verdict,
        ]
        for name, difference in comparison.differences.items()
        if any(value is not None for value in difference.values)
    ]
    note = f"A is {comparison.first}, and B is {comparison.second}. Paired on {count(comparison.paired, 'case')}; "
    note += f"{comparison.left_out:,} left out, as reversed, or as failed, missing or different in one run."
    if any(row[-1] == TOO_FEW for row in rows):
        note += f" A verdict needs {MIN_CASES} cases to which the metric applies, and {MIN_DIFFERING} that differ."
    header = ["", "A", "B", *BASELINES, "B - A (95%)", "B is"]
    return Table(f"{comparison.second} against {comparison.first}", note, header, rows)


def format_estimate(metric: str, estimate: Estimate, sign: str = "") -> str:
    """Formats a metric's value with its interval. With `sign` as "+", formats it as a difference."""
    if estimate.value is None:
        return "unknown"
    scale, before, form, after = _NUMBER_FORMATS[METRICS[metric].unit]
    value = f"{estimate.value * scale:{sign}{form}}"
    text = f"{value[0]}{before}{value[1:]}{after}" if sign else f"{before}{value}{after}"
    if estimate.low is None or estimate.high is None or estimate.low == estimate.high:
        return text
    form = ".0f" if scale > 1 and not sign else form
    return f"{text} ({estimate.low * scale:{form}}{' to ' if sign else '-'}{estimate.high * scale:{form}})"


def tabulate_judge(name: str, usage: Usage) -> Table:
    return Table(f"Judged by {name}", f"It compared the texts, in place of the matcher. {format_usage(usage)}")


def format_usage(usage: Usage) -> str:
    read, written = usage.input_tokens, usage.output_tokens
    tokens = "an unknown number of tokens" if read is None or written is None else count(read + written, "token")
    cost = "an unknown cost" if usage.cost_usd is None else f"${usage.cost_usd:.4f}"
    cached = f" {usage.cached_calls:,} more came from the cache." if usage.cached_calls else ""
    return f"{count(usage.calls, 'call')} and {tokens}, at {cost}.{cached}"


def _format_rows(names: Sequence[str], scores: Sequence[ReviewerScores], metrics: Sequence[str]) -> list[list[str]]:
    cells = ([format_estimate(metric, own.metrics[metric]) for metric in metrics] for own in scores)
    return [[name, *row] for name, row in zip(names, cells, strict=True)]


def _get_titles(metrics: Sequence[str]) -> list[str]:
    return [METRICS[metric].title for metric in metrics]


def _tabulate_overall(results: Results, title: str, note: str, *metrics: str) -> Table:
    return Table(title, note, ["", *_get_titles(metrics)], _format_rows(results.names, results.overall, metrics))


def _tabulate_cost(results: Results) -> Table:
    counts, note = results.overall[0].counts, ""
    if unknown := counts.cases - counts.priced:
        note = f"The cost of {count(unknown, 'case')} is unknown: it was not reported, or replies came from the cache."
    table = _tabulate_overall(results, "Cost and latency", note, "cost_usd", "seconds")
    own = [format_estimate("seconds", Estimate(results.latency(share))) for share in (0.5, 0.95)]
    rows = [[*row, *(["0.00 s"] * 2 if index else own)] for index, row in enumerate(table.rows)]
    return table._replace(header=[*table.header, "median", "95th percentile"], rows=rows)


def _tabulate_breakdown(results: Results, facet: str) -> Table | None:
    groups, rows = results.by[facet], []
    if not (metrics := _keep_known(_BROKEN_DOWN, [own for scores in groups.values() for own in scores])):
        return None
    for group, scores in groups.items():
        rows.append([f"{group} ({scores[0].counts.cases:,})", *[""] * len(metrics)])
        for name, *cells in _format_rows(results.names, scores, metrics):
            rows.append([INDENT + name, *("-" if cell == "unknown" else cell for cell in cells)])
    note = "The clean cases count under each." if facet == "category" and results.overall[0].counts.clean else ""
    return Table(f"By {facet}", note, [f"{facet} (cases)", *_get_titles(metrics)], rows)


def _keep_known(metrics: Sequence[str], scores: Sequence[ReviewerScores]) -> list[str]:
    return [name for name in metrics if any(own.metrics[name].value is not None for own in scores)]


def _tabulate_confusion(results: Results, aspect: str) -> Table:
    columns = [*_CLASSES[aspect], UNSTATED, MISSED]
    rows: list[list[str]] = []
    for name, details in zip(results.names, results.details, strict=True):
        heading = name
        for label in (*_CLASSES[aspect], UNSTATED, NO_LABEL):
            if any(counts := [details.confusion[aspect][label, column] for column in columns]):
                rows.append([heading, label, *(f"{number:,}" for number in counts)])
                heading = ""
    note = "Rows are what the label says, and columns the finding."
    return Table(f"Confusion of {aspect}", note, ["", "label", *columns], rows, 2)


def _tabulate_reliability(results: Results) -> Table:
    rows: list[list[str]] = []
    for name, details in zip(results.names, results.details, strict=True):
        own = []
        for index, bucket in sorted(details.reliability.items()):
            bounds = f"{index / BINS:.0%} to {(index + 1) / BINS:.0%}"
            own.append([bounds, f"{bucket.findings:,}", f"{bucket.confidence:.0%}", f"{bucket.precision:.0%}"])
        rows += (["" if index else name, *row] for index, row in enumerate(own or [["-", "0", "-", "-"]]))
    return Table("Reliability", "", ["", "confidence", "findings", "on average", "right"], rows, 2)
