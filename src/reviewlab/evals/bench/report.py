"""A report in a folder: Markdown, its plots, and the same results as JSON."""

from collections.abc import Callable, Iterable
from pathlib import Path

from reviewlab.evals.bench.rendering import Summary, as_json, as_markdown
from reviewlab.runtime.extras import has_extra, install_command
from reviewlab.runtime.outputs import open_output


def write_report(summary: Summary, folder: Path, tell: Callable[[str], None]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    plots = {}
    if has_extra("bench"):
        from reviewlab.evals.bench.plots import draw_plots

        plots = draw_plots(summary.runs, folder)
    else:
        tell(f"The report has no plots, since they need the bench extra: {install_command('bench')}")
    _write(folder / "results.json", as_json(summary))
    _write(folder / "report.md", as_markdown(summary, plots))
    tell(f"Wrote {folder / 'report.md'}")


def _write(path: Path, pieces: Iterable[str]) -> None:
    with open_output(path) as file:
        file.writelines(piece.encode(errors="backslashreplace") for piece in pieces)
