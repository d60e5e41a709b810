"""Renders results as text, JSON and Markdown. Output is yielded in pieces, since it may list every case."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from textwrap import wrap
from typing import Any

import click

from reviewlab.core.text import one_line
from reviewlab.core.usage import Usage
from reviewlab.evals.bench.baselines import BASELINES
from reviewlab.evals.bench.comparison import RunComparison
from reviewlab.evals.bench.results import Results, explain_cases
from reviewlab.evals.bench.tables import (
    INDENT,
    Table,
    tabulate_comparison,
    tabulate_judge,
    tabulate_leaderboard,
    tabulate_run,
)
from reviewlab.reports.registry import Screen
from reviewlab.runtime.extras import has_extra, install_command
from reviewlab.runtime.outputs import open_output
from reviewlab.runtime.progress import log
from reviewlab.runtime.tables import render_table

SCHEMA = 1
_MAX_QUOTED = 200


@dataclass(frozen=True)
class Summary:
    """One run, or several with each later one compared with the first."""

    runs: Sequence[Results]
    comparisons: Sequence[RunComparison] = ()

    def tabulate(self) -> list[Table]:
        if self.comparisons:
            tables = [tabulate_leaderboard(self.runs), *map(tabulate_comparison, self.comparisons)]
            if judged := [results.run.verdicts for results in self.runs if results.run.verdicts]:
                tables.insert(1, tabulate_judge(judged[0].judge, sum((own.usage for own in judged), Usage())))
            return tables
        return list(tabulate_run(self.runs[0]))


def render_tables(tables: Sequence[Table], screen: Screen) -> Iterator[str]:
    def join_lines(lines: Sequence[str], **style: Any) -> str:
        return "".join(f"{click.style(line, **style) if screen.colour else line}\n" for line in lines)

    for index, table in enumerate(tables):
        yield "\n" * bool(index) + join_lines([one_line(table.title)], bold=True)
        yield join_lines(wrap(one_line(table.note), screen.width), dim=True)
        if table.rows:
            baselines = [index for index, row in enumerate(table.rows) if row[0].strip() in BASELINES]
            yield render_table(
                table.header,
                table.rows,
                width=screen.width,
                text_columns=table.text_columns,
                colour=screen.colour,
                dim_rows=baselines,
            )


def render_json(summary: Summary) -> Iterator[str]:
    if summary.comparisons:
        comparisons = [comparison.to_dict() for comparison in summary.comparisons]
        runs = [run.to_dict() for run in summary.runs]
        yield json.dumps({"schema": SCHEMA, "comparisons": comparisons, "runs": runs}, indent=2) + "\n"
        return
    [results] = summary.runs
    yield json.dumps({"schema": SCHEMA} | results.to_dict(), indent=2).removesuffix("\n}") + ',\n  "cases": ['
    for index, case in enumerate(explain_cases(results.run)):
        yield f"{',' if index else ''}\n    {json.dumps(case)}"
    yield "\n  ]\n}\n"


def render_markdown(summary: Summary, plots: Mapping[str, str]) -> Iterator[str]:
    """Renders a report. `plots` maps each plot's title to its file name."""
    yield "# Benchmark\n"
    yield from map(_render_markdown_table, summary.tabulate())
    if plots:
        yield "\n## Plots\n" + "".join(f"\n![{title}]({name})\n" for title, name in plots.items())
    if not summary.comparisons:
        yield "\n## Cases\n\n"
        yield from map(_render_markdown_case, explain_cases(summary.runs[0].run))


def _render_markdown_table(table: Table) -> str:
    parts = [f"## {_escape_markdown(table.title)}", _escape_markdown(table.note)]
    if table.rows:
        rule = ["---" if index < table.text_columns else "--:" for index in range(len(table.header))]
        lines = [table.header, rule]
        for row in table.rows:
            lines.append([_escape_markdown(cell).replace(INDENT, "&emsp;", cell.startswith(INDENT)) for cell in row])
        parts.append("\n".join(f"| {' | '.join(cells)} |" for cells in lines))
    return "\n" + "\n\n".join(filter(None, parts)) + "\n"


def _render_markdown_case(case: dict[str, Any]) -> str:
    def quote(comment: dict[str, str]) -> str:
        text = comment["text"][:_MAX_QUOTED] + "..." * (len(comment["text"]) > _MAX_QUOTED)
        return comment["place"] + (f' "{text}"' if text else "")

    if case["failure"]:
        return f"- **{_escape_markdown(case['id'])}** failed: {_escape_markdown(case['failure'])}\n"
    lines = [f"Matched {quote(hit['label'])} with {quote(hit['finding'])} ({hit['why']})" for hit in case["matches"]]
    lines += (f"Missed {quote(miss['label'])} ({miss['why']})" for miss in case["missed"])
    lines += (f"Extra: {quote(extra['finding'])} ({extra['why']})" for extra in case["extra"])
    decision = f"{case['decision'] or 'no decision'}, expected {case['expected'] or 'unknown'}"
    heading = f"- **{_escape_markdown(case['id'])}** ({case['kind']}): {decision}\n"
    return heading + "".join(f"  - {_escape_markdown(line)}\n" for line in lines)


def _escape_markdown(text: str) -> str:
    text = re.sub(r"[\\`*_\[\]<>&|~#!$]", r"\\\g<0>", one_line(text))
    return re.sub(r"@|#(?=\d)|:(?=//)|www(?=\.)", r"\g<0>&#8203;", text)  # or a forge makes a mention or a link of it


def write_report(summary: Summary, folder: Path) -> None:
    """Writes a report to a folder: Markdown, its plots, and the same results as JSON."""
    folder.mkdir(parents=True, exist_ok=True)
    plots = {}
    if has_extra("bench"):
        from reviewlab.evals.bench.plots import draw_plots

        plots = draw_plots(summary.runs, folder)
    else:
        log(f"The report has no plots, since they need the bench extra: {install_command('bench')}")
    for name, pieces in (("results.json", render_json(summary)), ("report.md", render_markdown(summary, plots))):
        with open_output(folder / name) as file:
            file.writelines(piece.encode(errors="backslashreplace") for piece in pieces)
    log(f"Wrote {folder / 'report.md'}")
