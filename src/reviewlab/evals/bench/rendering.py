"""Results for a terminal, as JSON and as Markdown. Each comes in pieces, since it may hold every case."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from textwrap import wrap
from typing import Any

import click

from reviewlab.core.text import one_line
from reviewlab.evals.bench.comparing import RunComparison
from reviewlab.evals.bench.results import Results, case_by_case
from reviewlab.evals.bench.scoring import BASELINES
from reviewlab.evals.bench.tables import INDENT, Table, comparison_table, leaderboard, run_tables
from reviewlab.reports.registry import Screen
from reviewlab.runtime.tables import render_table

SCHEMA = 1
_MAX_QUOTED = 200


@dataclass(frozen=True)
class Summary:
    """One run, or several with each later one compared with the first."""

    runs: Sequence[Results]
    comparisons: Sequence[RunComparison] = ()

    def tables(self) -> list[Table]:
        if self.comparisons:
            return [leaderboard(self.runs), *map(comparison_table, self.comparisons)]
        return list(run_tables(self.runs[0]))


def as_text(summary: Summary, screen: Screen) -> Iterator[str]:
    yield from tables_as_text(summary.tables(), screen)


def tables_as_text(tables: Sequence[Table], screen: Screen) -> Iterator[str]:
    def styled(lines: Sequence[str], **style: Any) -> str:
        return "".join(f"{click.style(line, **style) if screen.colour else line}\n" for line in lines)

    for at, table in enumerate(tables):
        yield "\n" * bool(at) + styled([one_line(table.title)], bold=True)
        yield styled(wrap(one_line(table.note), screen.width), dim=True)
        if table.rows:
            baselines = [index for index, row in enumerate(table.rows) if _is_baseline(row)]
            yield render_table(
                table.header,
                table.rows,
                width=screen.width,
                text_columns=table.words,
                colour=screen.colour,
                dim_rows=baselines,
            )


def as_json(summary: Summary) -> Iterator[str]:
    if summary.comparisons:
        parts = {"comparisons": [x.to_dict() for x in summary.comparisons], "runs": [x.to_dict() for x in summary.runs]}
        yield json.dumps({"schema": SCHEMA} | parts, indent=2) + "\n"
        return
    [results] = summary.runs
    yield json.dumps({"schema": SCHEMA} | results.to_dict(), indent=2).removesuffix("\n}") + ',\n  "cases": ['
    for at, case in enumerate(case_by_case(results.run)):
        yield f"{',' if at else ''}\n    {json.dumps(case)}"
    yield "\n  ]\n}\n"


def as_markdown(summary: Summary, plots: Mapping[str, str]) -> Iterator[str]:
    """`plots` gives each picture's file by its title."""
    yield "# Benchmark\n"
    yield from map(_markdown_table, summary.tables())
    if plots:
        yield "\n## Plots\n" + "".join(f"\n![{title}]({name})\n" for title, name in plots.items())
    if not summary.comparisons:
        yield "\n## Cases\n\n"
        yield from map(_markdown_case, case_by_case(summary.runs[0].run))


def _is_baseline(row: Sequence[str]) -> bool:
    return row[0].strip() in BASELINES


def _markdown_table(table: Table) -> str:
    parts = [f"## {_escaped(table.title)}", _escaped(table.note)]
    if table.rows:
        rule = ["---" if at < table.words else "--:" for at in range(len(table.header))]
        lines = (table.header, rule, *(map(_markdown_cell, row) for row in table.rows))
        parts.append("\n".join(f"| {' | '.join(cells)} |" for cells in lines))
    return "\n" + "\n\n".join(filter(None, parts)) + "\n"


def _markdown_cell(cell: str) -> str:
    return _escaped(cell).replace(INDENT, "&emsp;", cell.startswith(INDENT))


def _markdown_case(case: dict[str, Any]) -> str:
    def said(each: dict[str, str]) -> str:
        text = each["text"][:_MAX_QUOTED] + "..." * (len(each["text"]) > _MAX_QUOTED)
        return each["place"] + (f' "{text}"' if text else "")

    if case["failure"]:
        return f"- **{_escaped(case['id'])}** failed: {_escaped(case['failure'])}\n"
    lines = [f"Matched {said(x['label'])} with {said(x['finding'])} ({x['why']})" for x in case["matches"]]
    lines += (f"Missed {said(x['label'])} ({x['why']})" for x in case["missed"])
    lines += (f"Extra: {said(x['finding'])} ({x['why']})" for x in case["extra"])
    decision = f"{case['decision'] or 'no decision'}, expected {case['expected'] or 'unknown'}"
    return f"- **{_escaped(case['id'])}** ({case['kind']}): {decision}\n" + "".join(
        f"  - {_escaped(x)}\n" for x in lines
    )


def _escaped(text: str) -> str:
    text = re.sub(r"[\\`*_\[\]<>&|~#!$]", r"\\\g<0>", one_line(text))
    return re.sub(r"@|#(?=\d)|:(?=//)|www(?=\.)", r"\g<0>&#8203;", text)  # or a forge makes a mention or a link of it
