"""A question as it is drawn. All of the dataset's text is someone else's, so none of it is read as markup."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.panel import Panel
from rich.rule import Rule
from rich.style import Style
from rich.syntax import Syntax
from rich.table import Table
from rich.text import Text

from reviewlab.core.hunks import Hunk, Row
from reviewlab.core.secrets import mask_secrets
from reviewlab.core.text import one_line, printable, split_lines
from reviewlab.evals.crab.curation.questions import CATEGORIES, NO, SKIP, YES, CurationQuestion, FileHunk, Topic
from reviewlab.evals.crab.curation.session import QUIT, UNDO, CurationProgress
from reviewlab.evals.crab.entry import DatasetEntry
from reviewlab.evals.crab.patches import comment_side, split_patch

EDIT = "e"

_ASKED: Mapping[Topic, str] = {
    "redo": "Answer this one again?",
    "suggests": "Does the comment suggest a change?",
    "category": "What kind of fault does it name?",
    "hunk": "Is this hunk related to the comment?",
    "addressed": "Does the revision address the comment?",
}
_MARK_STYLES = {"+": "bold green", "-": "bold red", " ": ""}
_LINES_BEFORE, _LINES_AFTER, _BAR_WIDTH = 7, 3, 16
_MAX_LINE_CHARACTERS = 2000


def choices(question: CurationQuestion) -> dict[str, str]:
    """Each key that replies, and its name."""
    own = {YES: "yes", NO: "no"} | ({EDIT: "edit"} if question.topic == "hunk" else {})
    if question.topic == "category":
        own = {key: name.replace("_", " ") for key, name in CATEGORIES.items()}
    return own | {SKIP: "skip", UNDO: "undo", QUIT: "quit"}


def heading(entry: DatasetEntry, progress: CurationProgress) -> RenderableType:
    filled, link = _BAR_WIDTH * progress.done // progress.total, one_line(entry.link)
    bar = Text.assemble(("━" * filled, "cyan"), ("─" * (_BAR_WIDTH - filled), "dim"))
    grid = Table.grid(expand=True, padding=(0, 2))
    grid.add_column(ratio=1, no_wrap=True, overflow="ellipsis")
    grid.add_column(justify="right", no_wrap=True)
    title = Text(one_line(mask_secrets(entry.metadata.pr_title)), "bold")
    grid.add_row(title, bar + f" {progress.done + 1:,} of {progress.total:,}")
    return Group(grid, Text(link, Style(color="blue", underline=True, link=link), no_wrap=True, overflow="ellipsis"))


def body(question: CurationQuestion, in_full: bool = False) -> RenderableType:
    """Unless `in_full`, the reviewed code is only the part around the comment, and gives way to any hunks."""
    parts = [_comment(question.entry)]
    if in_full or not question.hunks:
        parts += _reviewed(question.entry, in_full)
    commented = question.entry.comments[0].file
    for path, hunks in groupby(sorted(question.hunks, key=lambda hunk: hunk.path != commented), lambda hunk: hunk.path):
        place = " (hunk {} of {})".format(*question.place) if question.place else ""
        parts += [_rule("Revised", path + place), *(_code(path, _rows(hunk)) for hunk in hunks)]
    return Group(*parts)


def prompt(question: CurationQuestion) -> Text:
    asked = Text(_ASKED[question.topic], "bold")
    if question.topic == "redo" and (earlier := question.entry.metadata.selection):
        words = {True: "yes", False: "no", None: "not asked"}
        suggests, addressed = words[earlier.comment_suggests_change], words[earlier.diff_after_address_change]
        return Text.assemble(f"Suggests a change: {suggests}. Addressed: {addressed}. ", asked)
    return asked


def legend(keys: Mapping[str, str]) -> Text:
    return Text("  ").join(Text.assemble((key, "bold cyan"), f" {name}") for key, name in keys.items())


def _comment(entry: DatasetEntry) -> RenderableType:
    comment = entry.comments[0]
    first, last = comment.lines or (0, 0)
    place = f"line {last}" if first == last else f"lines {first} to {last}"
    side = ", before the change" if comment_side(entry) == "old" else ""
    title = Text(f"Comment on {place}{side}" if comment.lines else "Comment on the whole file")
    text = Text(printable(mask_secrets(comment.body.replace("\r\n", "\n"))).strip().expandtabs(4))
    text.highlight_regex(r"(?s)```.*?```|`[^`\n]+`", "cyan")
    return Panel(text, title=title, title_align="left", border_style="yellow")


def _reviewed(entry: DatasetEntry, in_full: bool) -> Iterator[RenderableType]:
    comment, side = entry.comments[0], comment_side(entry)
    first, last = comment.lines or (0, -1)

    def is_commented(row: Row) -> bool:
        absent, line = ("+", row.old) if side == "old" else ("-", row.new)
        return row.mark != absent and first <= line <= last

    yield _rule("Reviewed", comment.file)
    hunks = [_rows(FileHunk(comment.file, text)) for text in split_patch(entry.diffs_before.get(comment.file) or "")]
    if not hunks:
        yield Text("The dataset has no patch of this file. The link above leads to it.", "dim")
    is_found = any(is_commented(row) for rows in hunks for row in rows)
    for rows in hunks:
        marked = [at for at, row in enumerate(rows) if is_commented(row)]
        if in_full or not is_found:
            yield _code(comment.file, rows, marked)
        elif marked:
            start = max(marked[0] - _LINES_BEFORE, 0)
            yield _code(comment.file, rows[start : marked[-1] + _LINES_AFTER + 1], [at - start for at in marked])


def _rule(label: str, path: str) -> Rule:
    return Rule(Text.assemble(f"{label} ", (one_line(path), "bold")), align="left", style="dim")


def _rows(hunk: FileHunk) -> list[Row]:
    """Not by the diff parser: a hunk that it would refuse must still be shown."""
    lines = split_lines(mask_secrets(hunk.text))
    header = re.match(r"@@ -(\d{1,9})\S* \+(\d{1,9})", hunk.text)
    marked = [
        line if line[:1] in _MARK_STYLES else f" {line}" for line in lines[bool(header) :] if not line.startswith("\\")
    ]
    return list(Hunk(*(int(header[1]), int(header[2])) if header else (1, 1), tuple(marked)).rows())


def _code(path: str, rows: Sequence[Row], commented: Sequence[int] = ()) -> RenderableType:
    code = "".join(printable(row.text[:_MAX_LINE_CHARACTERS]).expandtabs(4) + "\n" for row in rows)
    # The terminal's own sixteen colours suit a light background and a dark one.
    lines = Syntax("", Syntax.guess_lexer(path), theme="ansi_dark").highlight(code).split(allow_blank=True)
    grid = Table.grid(padding=(0, 1))
    for justify in ("left", "right", "right", "left"):
        grid.add_column(justify=justify, no_wrap=True)
    grid.add_column(overflow="fold")
    for at, (row, line) in enumerate(zip(rows, lines, strict=False)):
        numbers = ("" if row.mark == "+" else str(row.old), "" if row.mark == "-" else str(row.new))
        style = "bold yellow" if at in commented else _MARK_STYLES[row.mark].removeprefix("bold ") or "dim"
        line.stylize({"-": "red"}.get(row.mark, "bold" if at in commented else ""))
        pointer = Text("▶" if at in commented else " ", "bold yellow")
        grid.add_row(
            pointer, *(Text(number, style) for number in numbers), Text(row.mark, _MARK_STYLES[row.mark]), line
        )
    return Padding(grid, (0, 0, 1, 0), expand=False)
