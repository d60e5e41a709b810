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
    """Each picture's file by its title. Where labels have no text, catches stand in for precision and recall."""
    counts = runs[0].overall[0].counts
    is_paid = any(run.overall[0].counts.cost for run in runs)
    plots = {
        "precision-recall.png": _scatter(
            runs, *(("recall", "precision") if counts.labels else ("false_alarms", "caught"))
        ),
        "quality-cost.png": _scatter(
            runs, "cost_usd" if is_paid else "seconds", "f1" if counts.labels else "decision_accuracy"
        ),
    }
    if any(run.details[0].reliability for run in runs):
        plots["calibration.png"] = _reliability(runs)
    for name, axes in plots.items():
        axes.legend(loc="upper left", bbox_to_anchor=(1.02, 1), frameon=False, borderaxespad=0)
        assert isinstance(axes.figure, Figure)
        axes.figure.savefig(picture := BytesIO(), format="png", dpi=130, bbox_inches="tight")
        write_output(folder / name, picture.getvalue())
    return {axes.get_title("left"): name for name, axes in plots.items()}


def _axes(title: str, across: str, up: str) -> Axes:
    axes = Figure(figsize=(5.2, 4.2)).add_subplot(xlabel=across, ylabel=up, ylim=_SHARE_LIMITS)
    axes.set_title(title[0].upper() + title[1:], loc="left")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(color="0.92")
    axes.set_axisbelow(True)
    return axes


def _as_shares(axes: Axes) -> None:
    axes.set_xlim(*_SHARE_LIMITS)
    axes.xaxis.set_major_formatter(PercentFormatter(1))


def _scatter(runs: Sequence[Results], across: str, up: str) -> Axes:
    x_metric, y_metric = METRICS[across], METRICS[up]
    unit = "" if x_metric.unit == "share" else f", in {x_metric.unit}"
    axes = _axes(f"{y_metric.title} against {x_metric.title}", x_metric.title + unit, y_metric.title)
    points = [(run.names[0], run.overall[0], "o", f"C{at}") for at, run in enumerate(runs)]
    baselines = zip(runs[0].names[1:], runs[0].overall[1:], _BASELINE_MARKERS, strict=True)
    for name, scores, marker, colour in [*points, *((*each, "0.55") for each in baselines)]:
        x, y = scores.metrics[across], scores.metrics[up]
        if x.value is None or y.value is None:
            unknown = x_metric if x.value is None else y_metric
            axes.errorbar(
                [], [], fmt=marker, color=colour, mfc="none", label=f"{_label(name)} ({unknown.title} unknown)"
            )
        else:
            axes.errorbar(x.value, y.value, _bars(y), _bars(x), fmt=marker, color=colour, capsize=3, label=_label(name))
    if not unit:
        _as_shares(axes)
    return axes


def _reliability(runs: Sequence[Results]) -> Axes:
    axes = _axes("calibration", "stated confidence", "findings that were right")
    _as_shares(axes)
    axes.plot([0, 1], [0, 1], "--", color="0.7", label="perfectly calibrated")
    for run in runs:
        bins = [each for _, each in sorted(run.details[0].reliability.items())]
        points = [(x.confidence / x.findings, x.right / x.findings) for x in bins]
        axes.plot([x for x, _ in points], [y for _, y in points], "o-", label=_label(run.names[0]))
        for point, each in zip(points, bins, strict=True) if len(runs) == 1 else ():
            axes.annotate(f"n={each.findings:,}", point, (5, 6), textcoords="offset points", fontsize=8)
    return axes


def _bars(estimate: Estimate) -> list[list[float]] | None:
    value, low, high = estimate
    return None if value is None or low is None or high is None else [[value - low], [high - value]]


def _label(name: str) -> str:
    return one_line(name).replace("$", r"\$").lstrip("_")
