"""The plots of a report. Only this module needs the `bench` extra."""

from collections.abc import Sequence
from io import BytesIO
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from reviewlab.core.text import one_line
from reviewlab.evals.bench.metrics import METRICS, Estimate
from reviewlab.evals.bench.results import Results
from reviewlab.runtime.outputs import write_output

_BASELINE_MARKERS = ("s", "^")
_SHARE_LIMITS = (-0.04, 1.04)


def draw_plots(runs: Sequence[Results], folder: Path) -> dict[str, str]:
    """Writes the plots, and returns their file names by title.

    Where labels have no text, catches and false alarms take the place of precision and recall.
    """
    counts = runs[0].overall[0].counts
    is_paid = any(run.overall[0].counts.cost for run in runs)
    trade_off = ("recall", "precision") if counts.labels else ("false_alarms", "caught")
    quality = "f1" if counts.labels else "decision_accuracy"
    plots = {
        "precision-recall.png": _draw_scatter(runs, *trade_off),
        "quality-cost.png": _draw_scatter(runs, "cost_usd" if is_paid else "seconds", quality),
    }
    if any(run.details[0].reliability for run in runs):
        plots["calibration.png"] = _draw_reliability(runs)
    for name, axes in plots.items():
        if verdicts := runs[0].run.verdicts:
            axes.set_xlabel(f"{axes.get_xlabel()}\njudged by {verdicts.judge}", parse_math=False)
        axes.legend(loc="upper left", bbox_to_anchor=(1.02, 1), frameon=False, borderaxespad=0)
        assert isinstance(axes.figure, Figure)
        axes.figure.savefig(picture := BytesIO(), format="png", dpi=130, bbox_inches="tight")
        write_output(folder / name, picture.getvalue())
    return {axes.get_title("left"): name for name, axes in plots.items()}


def _make_axes(title: str, x_name: str, y_name: str) -> Axes:
    axes = Figure(figsize=(5.2, 4.2)).add_subplot(xlabel=x_name, ylabel=y_name, ylim=_SHARE_LIMITS)
    axes.set_title(title[0].upper() + title[1:], loc="left")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(color="0.92")
    axes.set_axisbelow(True)
    return axes


def _use_percent_x(axes: Axes) -> None:
    axes.set_xlim(*_SHARE_LIMITS)
    axes.xaxis.set_major_formatter(PercentFormatter(1))


def _draw_scatter(runs: Sequence[Results], x_name: str, y_name: str) -> Axes:
    x_metric, y_metric = METRICS[x_name], METRICS[y_name]
    unit = "" if x_metric.unit == "share" else f", in {x_metric.unit}"
    axes = _make_axes(f"{y_metric.title} against {x_metric.title}", x_metric.title + unit, y_metric.title)
    points = [(run.names[0], run.overall[0], "o", f"C{index}") for index, run in enumerate(runs)]
    baselines = zip(runs[0].names[1:], runs[0].overall[1:], _BASELINE_MARKERS, strict=True)
    for name, scores, marker, colour in [*points, *((*baseline, "0.55") for baseline in baselines)]:
        x, y, label = scores.metrics[x_name], scores.metrics[y_name], _escape_label(name)
        if x.value is None or y.value is None:
            unknown = x_metric if x.value is None else y_metric
            axes.errorbar([], [], fmt=marker, color=colour, mfc="none", label=f"{label} ({unknown.title} unknown)")
        else:
            y_bars, x_bars = _get_error_bars(y), _get_error_bars(x)
            axes.errorbar(x.value, y.value, y_bars, x_bars, fmt=marker, color=colour, capsize=3, label=label)
    if not unit:
        _use_percent_x(axes)
    return axes


def _draw_reliability(runs: Sequence[Results]) -> Axes:
    axes = _make_axes("calibration", "stated confidence", "findings that were right")
    _use_percent_x(axes)
    axes.plot([0, 1], [0, 1], "--", color="0.7", label="perfectly calibrated")
    for run in runs:
        bins = [bucket for _, bucket in sorted(run.details[0].reliability.items())]
        stated, measured = [bucket.confidence for bucket in bins], [bucket.precision for bucket in bins]
        axes.plot(stated, measured, "o-", label=_escape_label(run.names[0]))
        for bucket in bins if len(runs) == 1 else ():
            point = bucket.confidence, bucket.precision
            axes.annotate(f"n={bucket.findings:,}", point, (5, 6), textcoords="offset points", fontsize=8)
    return axes


def _get_error_bars(estimate: Estimate) -> list[list[float]] | None:
    value, low, high = estimate
    return None if value is None or low is None or high is None else [[value - low], [high - value]]


def _escape_label(name: str) -> str:
    return one_line(name).replace("$", r"\$").lstrip("_")
