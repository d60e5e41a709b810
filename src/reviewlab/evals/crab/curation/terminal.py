"""The curation screen, and replies from a keyboard or a pipe. No text of the dataset is read as markup."""

import os
import re
import sys
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import groupby

import click
from rich.console import Console, Group, RenderableType
from rich.padding import Padding
from rich.panel import Panel
from rich.rule import Rule
from rich.segment import Segment, SegmentLines
from rich.style import Style
from rich.syntax import Syntax
from rich.table import Table
from rich.text import Text

from reviewlab.core.errors import ReviewlabError
from reviewlab.core.hunks import Hunk, Row
from reviewlab.core.secrets import mask_secrets
from reviewlab.core.text import one_line, printable, split_lines
from reviewlab.evals.crab.curation.questions import CATEGORIES, NO, SKIP, YES, CurationQuestion, Topic, recount_hunk
from reviewlab.evals.crab.curation.session import QUIT, UNDO, CurationProgress, Curator
from reviewlab.evals.crab.entry import DatasetEntry
from reviewlab.evals.crab.patches import comment_side, split_patch

_MORE = "m"
_KEY = re.compile(r"\x1b[\[O][\d;]*[~A-Za-z]|.", re.DOTALL)
_LINES = {"j": 1, "\x1b[B": 1, "\x1bOB": 1, "k": -1, "\x1b[A": -1, "\x1bOA": -1}
_PAGES = {" ": 1, "\x1b[6~": 1, "\x1b[5~": -1}
EDIT = "e"
_PROMPTS: Mapping[Topic, str] = {
    "redo": "Answer this one again?",
    "suggests": "Does the comment suggest a change?",
    "category": "What kind of fault does it name?",
    "hunk": "Is this hunk related to the comment?",
    "addressed": "Does the revision address the comment?",
}
_MARK_STYLES = {"+": "bold green", "-": "bold red", " ": ""}
_LINES_BEFORE, _LINES_AFTER, _BAR_WIDTH = 7, 3, 16
_MAX_LINE_CHARACTERS = 2000


@contextmanager
def open_curator() -> Iterator[Curator]:
    console = Console(highlight=False, markup=False, emoji=False)
    if os.name == "posix" and sys.stdin.isatty() and sys.stdout.isatty() and not console.is_dumb_terminal:
        import termios
        import tty

        with console.screen():
            before = termios.tcgetattr(sys.stdin)
            tty.setcbreak(sys.stdin)
            try:
                yield KeyboardCurator(console)
            finally:
                termios.tcsetattr(sys.stdin, termios.TCSAFLUSH, before)
    else:
        yield LineCurator(console)


class LineCurator:
    """Reads one reply a line: a key or its name. The end of the input quits."""

    def __init__(self, console: Console) -> None:
        self._console, self._read = console, 0

    def ask(self, question: CurationQuestion, progress: CurationProgress) -> str:
        keys = list_choices(question)
        self._console.print(
            Group(render_heading(question.entry, progress), render_body(question), render_prompt(question))
        )
        while True:
            self._console.print(render_legend(keys))
            word = self._next_word(blank=NO if question.topic == "hunk" else "")
            key = next((key for key, name in keys.items() if word in (key, name)), None)
            if key:
                self._console.print(Text(f"> {keys[key]}\n"))
                return _edit_hunk(question) if key == EDIT else key
            # Passing over it would give every later reply to the wrong question.
            if not sys.stdin.isatty():
                cause = f"line {self._read} of the input is {word!r:.40}, which does not answer this question"
                raise ReviewlabError(cause, f"Give one of {', '.join(keys)}. The answers before it are saved.")

    def wants_undo(self) -> bool:
        return not sys.stdin.isatty() and self._next_word(blank="") in (UNDO, "undo")

    def _next_word(self, blank: str) -> str:
        while line := sys.stdin.readline():
            self._read += 1
            if word := line.strip().lstrip("\ufeff").lower().replace("_", " ") or blank:
                return word
        return QUIT


class KeyboardCurator:
    """Reads single keys, on a full screen whose heading and question stay while the rest scrolls."""

    def __init__(self, console: Console) -> None:
        self._console = console
        self._typed: deque[str] = deque()

    def ask(self, question: CurationQuestion, progress: CurationProgress) -> str:
        keys = {key: name for key, name in list_choices(question).items() if key != UNDO or progress.can_undo}
        top, in_full, notice = 0, False, ""
        drawn: dict[tuple[bool, int], list[list[Segment]]] = {}
        while True:
            if (shape := (in_full, self._console.width)) not in drawn:
                drawn[shape] = self._render_lines(render_body(question, in_full))
            legend = render_legend(keys | {_MORE: "less code" if in_full else "more code"})
            foot = Group(Text(notice, "bold red") if notice else render_prompt(question), legend)
            top, page = self._draw(render_heading(question.entry, progress), drawn[shape], foot, top)
            key, notice = self._read_key(), ""
            if key == EDIT and key in keys:
                self._console.show_cursor(True)
                try:
                    return _edit_hunk(question)
                except ReviewlabError as error:
                    notice = str(error)
                finally:
                    self._console.set_alt_screen(True)  # the editor has left it
                    self._console.show_cursor(False)
            elif key in keys:
                return key
            elif key == _MORE:
                top, in_full = 0, not in_full
            top += _LINES.get(key, 0) + _PAGES.get(key, 0) * max(page - 1, 1)

    def wants_undo(self) -> bool:
        self._draw(
            Text("That was the last one.", "bold"), [], render_legend({UNDO: "undo", "any other key": "quit"}), 0
        )
        return self._read_key() == UNDO

    def _draw(self, head: RenderableType, body: list[list[Segment]], foot: RenderableType, top: int) -> tuple[int, int]:
        """Returns the first line of `body` that is shown, and how many fit."""
        above, below = self._render_lines(head), self._render_lines(foot)
        room = max(self._console.height - len(above) - len(below) - 1, 1)
        top = max(min(top, len(body) - room), 0)
        place = f"lines {top + 1}-{min(top + room, len(body))} of {len(body)}: space, ↑ and ↓ scroll"
        rule = Rule(Text(place, "yellow") if len(body) > room else "", align="right", style="dim")
        shown = [*body[top : top + room], *self._render_lines(Text("")) * (room - len(body))]
        self._console.update_screen(SegmentLines([*above, *shown, *self._render_lines(rule), *below], new_lines=True))
        return top, room

    def _render_lines(self, part: RenderableType) -> list[list[Segment]]:
        return self._console.render_lines(part, self._console.options.update(height=None))

    def _read_key(self) -> str:
        """The next key, including any that was typed ahead."""
        if not self._typed:
            typed = os.read(sys.stdin.fileno(), 1024).decode(errors="replace")
            self._typed += _KEY.findall(typed.replace("\x04", QUIT) or QUIT)
        key = self._typed.popleft()
        return key.lower() if len(key) == 1 else key


def _edit_hunk(question: CurationQuestion) -> str:
    text = question.hunks[0].text
    try:
        edited = click.edit(f"{text}\n".encode(errors="replace"), extension=".diff")
    except click.ClickException as error:
        raise ReviewlabError(f"the editor failed ({error.message})", "Set EDITOR to one that works.") from error
    return text if edited is None else recount_hunk(edited.decode(errors="replace"))


def list_choices(question: CurationQuestion) -> dict[str, str]:
    """Each key that replies, and its name."""
    own = {YES: "yes", NO: "no"} | ({EDIT: "edit"} if question.topic == "hunk" else {})
    if question.topic == "category":
        own = {key: name.replace("_", " ") for key, name in CATEGORIES.items()}
    return own | {SKIP: "skip", UNDO: "undo", QUIT: "quit"}


def render_heading(entry: DatasetEntry, progress: CurationProgress) -> RenderableType:
    filled, link = _BAR_WIDTH * progress.done // progress.total, one_line(entry.link)
    bar = Text.assemble(("━" * filled, "cyan"), ("─" * (_BAR_WIDTH - filled), "dim"))
    grid = Table.grid(expand=True, padding=(0, 2))
    grid.add_column(ratio=1, no_wrap=True, overflow="ellipsis")
    grid.add_column(justify="right", no_wrap=True)
    title = Text(one_line(mask_secrets(entry.metadata.pr_title)), "bold")
    grid.add_row(title, bar + f" {progress.done + 1:,} of {progress.total:,}")
    return Group(grid, Text(link, Style(color="blue", underline=True, link=link), no_wrap=True, overflow="ellipsis"))


def render_body(question: CurationQuestion, in_full: bool = False) -> RenderableType:
    """The comment and its code: unless `in_full`, only the reviewed code near the comment, or else the hunks."""
    parts = [_render_comment(question.entry)]
    if in_full or not question.hunks:
        parts += _render_reviewed(question.entry, in_full)
    commented = question.entry.comments[0].file
    for path, hunks in groupby(sorted(question.hunks, key=lambda hunk: hunk.path != commented), lambda hunk: hunk.path):
        place = " (hunk {} of {})".format(*question.place) if question.place else ""
        parts += [
            _render_rule("Revised", path + place),
            *(_render_code(path, _parse_rows(hunk.text)) for hunk in hunks),
        ]
    return Group(*parts)


def render_prompt(question: CurationQuestion) -> Text:
    asked = Text(_PROMPTS[question.topic], "bold")
    if question.topic == "redo" and (earlier := question.entry.metadata.selection):
        words = {True: "yes", False: "no", None: "not asked"}
        suggests, addressed = words[earlier.comment_suggests_change], words[earlier.diff_after_address_change]
        return Text.assemble(f"Suggests a change: {suggests}. Addressed: {addressed}. ", asked)
    return asked


def render_legend(keys: Mapping[str, str]) -> Text:
    return Text("  ").join(Text.assemble((key, "bold cyan"), f" {name}") for key, name in keys.items())


def _render_comment(entry: DatasetEntry) -> RenderableType:
    comment = entry.comments[0]
    first, last = comment.lines or (0, 0)
    place = f"line {last}" if first == last else f"lines {first} to {last}"
    side = ", before the change" if comment_side(entry) == "old" else ""
    title = Text(f"Comment on {place}{side}" if comment.lines else "Comment on the whole file")
    text = Text(printable(mask_secrets(comment.body.replace("\r\n", "\n"))).strip().expandtabs(4))
    text.highlight_regex(r"(?s)```.*?```|`[^`\n]+`", "cyan")
    return Panel(text, title=title, title_align="left", border_style="yellow")


def _render_reviewed(entry: DatasetEntry, in_full: bool) -> Iterator[RenderableType]:
    comment, side = entry.comments[0], comment_side(entry)
    first, last = comment.lines or (0, -1)

    def is_commented(row: Row) -> bool:
        absent, line = ("+", row.old) if side == "old" else ("-", row.new)
        return row.mark != absent and first <= line <= last

    yield _render_rule("Reviewed", comment.file)
    hunks = [_parse_rows(text) for text in split_patch(entry.diffs_before.get(comment.file) or "")]
    if not hunks:
        yield Text("The dataset has no patch of this file. The link above leads to it.", "dim")
    is_found = any(is_commented(row) for rows in hunks for row in rows)
    for rows in hunks:
        marked = [at for at, row in enumerate(rows) if is_commented(row)]
        if in_full or not is_found:
            yield _render_code(comment.file, rows, marked)
        elif marked:
            start = max(marked[0] - _LINES_BEFORE, 0)
            yield _render_code(comment.file, rows[start : marked[-1] + _LINES_AFTER + 1], [at - start for at in marked])


def _render_rule(label: str, path: str) -> Rule:
    return Rule(Text.assemble(f"{label} ", (one_line(path), "bold")), align="left", style="dim")


def _parse_rows(hunk: str) -> list[Row]:
    """A hunk's rows, read leniently: one that the diff parser would refuse must still be shown."""
    lines = split_lines(mask_secrets(hunk))
    header = re.match(r"@@ -(\d{1,9})\S* \+(\d{1,9})", hunk)
    marked = [
        line if line[:1] in _MARK_STYLES else f" {line}" for line in lines[bool(header) :] if not line.startswith("\\")
    ]
    return list(Hunk(*(int(header[1]), int(header[2])) if header else (1, 1), tuple(marked)).rows())


def _render_code(path: str, rows: Sequence[Row], commented: Sequence[int] = ()) -> RenderableType:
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
