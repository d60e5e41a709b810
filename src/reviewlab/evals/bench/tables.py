"""Results as tables of words, the same for a terminal and for Markdown."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, get_args

from reviewlab.core.finding import SEVERITIES, Category
from reviewlab.core.text import count
from reviewlab.evals.bench.comparing import FEWEST_CASES, FEWEST_DIFFERING, TOO_FEW, RunComparison
from reviewlab.evals.bench.metrics import METRICS, Estimate
from reviewlab.evals.bench.results import BINS, MISSED, NO_LABEL, UNSTATED, Results, ReviewerScores
from reviewlab.evals.bench.scoring import BASELINES

INDENT = "  "

_MAX_CAUSES = 10
_BROKEN_DOWN = ("precision", "recall", "f1", "caught", "false_alarms", "decision_accuracy")
_RANKED = ("precision", "recall", "f1", "caught", "false_alarms", "cost_usd")
_WORDS = {"category": get_args(Category), "severity": SEVERITIES}
_FORMS = {
    "share": (100, "", ".1f", "%"), "score": (1, "", ".3f", ""), "dollars": (1, "$", ".4f", ""),
    "seconds": (1, "", ".2f", " s"),
}  # fmt: skip


class Table(NamedTuple):
    """The first `words` columns hold words, and the rest numbers."""

    title: str
    note: str
    header: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()
    words: int = 1


def run_tables(results: Results) -> Iterator[Table]:
    counts = results.overall[0].counts
    account = f"{count(results.scored, 'case')} scored, {results.failed:,} failed and {results.not_run:,} not run."
    yield Table(results.names[0], f"{account} In brackets: 95% intervals, from resampling {results.resampled}.")
    if counts.labels:
        note = f"{count(counts.labels, 'label')}. A finding is right only if both its place and its claim are."
        yield _overall(results, "Labels with text", note, "precision", "recall", "f1", "brier")
    elif results.scored:
        yield Table("Labels with text", "There are none, so precision, recall, F1 and calibration are unknown.")
    if counts.place_only:
        note = f"{count(counts.place_only, 'faulty case')} and {counts.clean:,} clean. Any finding at a labelled place "
        note += "is a catch, whatever it says, so read it beside the false alarms."
        yield _overall(
            results, "Labels that are only places", note, "caught", "false_alarms", "caught_blocking", "false_blocks"
        )
    elif counts.clean:
        note = f"{count(counts.clean, 'case')}. Any finding is a false alarm, and a major one a false block."
        yield _overall(results, "Clean cases", note, "false_alarms", "false_blocks")
    if results.unlabelled:
        note = f"{count(results.unlabelled, 'case')}. No finding there counts as right or as wrong. "
        yield Table("Cases with no labels", note + 'To mark a case as clean, give it "decision": "approve".')
    if counts.decided or counts.pairs:
        twins = ["twins_told_apart"] if counts.pairs else []
        note = f"{count(counts.decided, 'decision')} and {count(counts.pairs, 'pair')} of twins."
        yield _overall(results, "Decisions", note, "decision_accuracy", *twins)
    if results.scored:
        yield _cost(results)
        yield from filter(None, (_breakdown(results, facet) for facet in results.by))
    if counts.labels:
        yield from (_confusion(results, aspect) for aspect in _WORDS)
        yield _reliability(results)
    elif any(label in _WORDS["category"] for label, _ in results.details[0].confusion["category"]):
        yield _confusion(results, "category")
    if results.failed:
        commonest = sorted(results.failures.items(), key=lambda each: -len(each[1]))[:_MAX_CAUSES]
        rows = [[cause, ids[0], f"{len(ids):,}"] for cause, ids in commonest]
        yield Table("Failed cases", "They are in none of the figures above.", ["cause", "such as", "cases"], rows, 2)


def leaderboard(runs: Sequence[Results]) -> Table:
    """Ranked by what flagging everything cannot win."""
    has_text = any(run.overall[0].counts.labels for run in runs)

    def merit(run: Results) -> float:
        value = {name: each.value or 0 for name, each in run.overall[0].metrics.items()}
        return value["f1"] if has_text else value["caught"] - value["false_alarms"]

    ranked = sorted(runs, key=lambda run: (not run.scored, -merit(run)))
    names = [*(run.names[0] for run in ranked), *BASELINES]
    scores = [*(run.overall[0] for run in ranked), *runs[0].overall[1:]]
    metrics = _known(_RANKED, scores)
    rows = _rows(names, scores, metrics)
    rows = [[name, f"{each.counts.cases:,}", *cells] for (name, *cells), each in zip(rows, scores, strict=True)]
    note = f"By {'F1' if has_text else 'caught less false alarms'}, each on the cases that it answered. "
    note += "The paired differences below say which gaps are real."
    return Table("Leaderboard", note, ["", "cases", *(METRICS[x].title for x in metrics)], rows)


def comparison_table(comparison: RunComparison) -> Table:
    rows = [
        [
            METRICS[name].title,
            *(shown(name, Estimate(x)) for x in each.values),
            shown(name, each.change, "+"),
            each.verdict,
        ]
        for name, each in comparison.differences.items()
        if any(value is not None for value in each.values)
    ]
    note = f"A is {comparison.first}, and B is {comparison.second}. Paired on {count(comparison.paired, 'case')}; "
    note += f"{comparison.left_out:,} left out, as failed, missing or different in one run."
    if any(row[-1] == TOO_FEW for row in rows):
        note += f" A verdict needs {FEWEST_CASES} cases that bear on its figure, and {FEWEST_DIFFERING} that differ."
    header = ["", "A", "B", *BASELINES, "B - A (95%)", "B is"]
    return Table(f"{comparison.second} against {comparison.first}", note, header, rows)


def shown(metric: str, estimate: Estimate, sign: str = "") -> str:
    if estimate.value is None:
        return "unknown"
    scale, before, form, after = _FORMS[METRICS[metric].unit]
    value = f"{estimate.value * scale:{sign}{form}}"
    text = f"{value[0]}{before}{value[1:]}{after}" if sign else f"{before}{value}{after}"
    if estimate.low is None or estimate.high is None or estimate.low == estimate.high:
        return text
    form = ".0f" if scale > 1 and not sign else form
    return f"{text} ({estimate.low * scale:{form}}{' to ' if sign else '-'}{estimate.high * scale:{form}})"


def _rows(names: Sequence[str], scores: Sequence[ReviewerScores], metrics: Sequence[str]) -> list[list[str]]:
    return [[name, *(shown(x, each.metrics[x]) for x in metrics)] for name, each in zip(names, scores, strict=True)]


def _overall(results: Results, title: str, note: str, *metrics: str) -> Table:
    return Table(
        title, note, ["", *(METRICS[x].title for x in metrics)], _rows(results.names, results.overall, metrics)
    )


def _cost(results: Results) -> Table:
    counts, note = results.overall[0].counts, ""
    if unknown := counts.cases - counts.priced:
        note = f"The cost of {count(unknown, 'case')} is unknown: it was not reported, or replies came from the cache."
    table = _overall(results, "Cost and latency", note, "cost_usd", "seconds")
    own = [shown("seconds", Estimate(results.latency(share))) for share in (0.5, 0.95)]
    rows = [[*row, *(["0.00 s"] * 2 if at else own)] for at, row in enumerate(table.rows)]
    return table._replace(header=[*table.header, "median", "95th percentile"], rows=rows)


def _breakdown(results: Results, facet: str) -> Table | None:
    groups, rows = results.by[facet], []
    if not (metrics := _known(_BROKEN_DOWN, [scores for each in groups.values() for scores in each])):
        return None
    for group, scores in groups.items():
        rows.append([f"{group} ({scores[0].counts.cases:,})", *[""] * len(metrics)])
        for name, *cells in _rows(results.names, scores, metrics):
            rows.append([INDENT + name, *("-" if cell == "unknown" else cell for cell in cells)])
    note = "The clean cases count under each." if facet == "category" and results.overall[0].counts.clean else ""
    return Table(f"By {facet}", note, [f"{facet} (cases)", *(METRICS[x].title for x in metrics)], rows)


def _known(metrics: Sequence[str], scores: Sequence[ReviewerScores]) -> list[str]:
    return [name for name in metrics if any(each.metrics[name].value is not None for each in scores)]


def _confusion(results: Results, aspect: str) -> Table:
    columns = [*_WORDS[aspect], UNSTATED, MISSED]
    rows: list[list[str]] = []
    for name, details in zip(results.names, results.details, strict=True):
        counts = details.confusion[aspect]
        labels = [x for x in (*_WORDS[aspect], UNSTATED, NO_LABEL) if any(counts[x, each] for each in columns)]
        rows += (["" if at else name, x, *(f"{counts[x, each]:,}" for each in columns)] for at, x in enumerate(labels))
    return Table(
        f"Confusion of {aspect}",
        "Rows are what the label says, and columns the finding.",
        ["", "label", *columns],
        rows,
        2,
    )


def _reliability(results: Results) -> Table:
    rows: list[list[str]] = []
    for name, details in zip(results.names, results.details, strict=True):
        bins = [
            [
                f"{at / BINS:.0%} to {(at + 1) / BINS:.0%}",
                f"{x.findings:,}",
                f"{x.confidence / x.findings:.0%}",
                f"{x.right / x.findings:.0%}",
            ]
            for at, x in sorted(details.reliability.items())
        ]
        rows += (["" if at else name, *row] for at, row in enumerate(bins or [["-", "0", "-", "-"]]))
    return Table("Reliability", "", ["", "confidence", "findings", "on average", "right"], rows, 2)
