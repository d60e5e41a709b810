"""Results for a terminal, as JSON and as Markdown. Each comes in pieces, since it may hold every case."""

import io
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Column
from rich.table import Table as RichTable
from rich.text import Text

from reviewlab.bench.comparing import Comparison
from reviewlab.bench.results import Results, case_by_case
from reviewlab.bench.scoring import BASELINES
from reviewlab.bench.tables import Table, comparison_table, run_tables
from reviewlab.core.text import one_line
from reviewlab.reports.registry import Screen

SCHEMA = 1
_MAX_QUOTED = 200


@dataclass(frozen=True)
class Summary:
    """One run, or several with each later one compared with the first."""

    runs: Sequence[Results]
    comparisons: Sequence[Comparison] = ()

    def tables(self) -> list[Table]:
        return list(map(comparison_table, self.comparisons) if self.comparisons else run_tables(self.runs[0]))


def as_text(summary: Summary, screen: Screen) -> Iterator[str]:
    page = io.StringIO()
    console = Console(
        file=page, width=screen.width, force_terminal=screen.colour, color_system="standard" if screen.colour else None
    )
    for table in summary.tables():
        console.print(Text(one_line(table.title), style="bold"))
        if table.note:
            console.print(Text(one_line(table.note), style="dim"))
        if table.rows:
            columns = (
                Column(name, justify="left" if at < table.words else "right", overflow="fold")
                for at, name in enumerate(table.header)
            )
            grid = RichTable(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
            for row in table.rows:
                grid.add_row(*(Text(one_line(cell), style="dim" if _is_baseline(row) else "") for cell in row))
            console.print(grid)
        console.print()
    yield re.sub(r" +\n", "\n", page.getvalue())[:-1]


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
    return any(cell in BASELINES for cell in row[:2])


def _markdown_table(table: Table) -> str:
    parts = [f"## {_escaped(table.title)}", _escaped(table.note)]
    if table.rows:
        rule = ["---" if at < table.words else "--:" for at in range(len(table.header))]
        lines = (table.header, rule, *(map(_escaped, row) for row in table.rows))
        parts.append("\n".join(f"| {' | '.join(cells)} |" for cells in lines))
    return "\n" + "\n\n".join(filter(None, parts)) + "\n"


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
