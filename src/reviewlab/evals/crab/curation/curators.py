"""Where replies come from: single keys in a terminal, or the lines of a pipe."""

import os
import re
import sys
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

import click
from rich.console import Console, Group, RenderableType
from rich.rule import Rule
from rich.segment import Segment, SegmentLines
from rich.text import Text

from reviewlab.core.errors import ReviewlabError
from reviewlab.evals.crab.curation import view
from reviewlab.evals.crab.curation.questions import NO, CurationQuestion, recounted
from reviewlab.evals.crab.curation.session import QUIT, UNDO, CurationProgress, Curator

_MORE = "m"
_KEY = re.compile(r"\x1b[\[O][\d;]*[~A-Za-z]|.", re.DOTALL)
_LINES = {"j": 1, "\x1b[B": 1, "\x1bOB": 1, "k": -1, "\x1b[A": -1, "\x1bOA": -1}
_PAGES = {" ": 1, "\x1b[6~": 1, "\x1b[5~": -1}


@contextmanager
def open_curator() -> Iterator[Curator]:
    console = Console(highlight=False, markup=False, emoji=False)
    if os.name == "posix" and sys.stdin.isatty() and sys.stdout.isatty() and not console.is_dumb_terminal:
        with console.screen(), _single_keys():
            yield Keyboard(console)
    else:
        yield Lines(console)


class Lines:
    """One reply a line: a key or its name. The end of the input quits."""

    def __init__(self, console: Console) -> None:
        self._console, self._read = console, 0

    def ask(self, question: CurationQuestion, progress: CurationProgress) -> str:
        keys = view.choices(question)
        self._console.print(Group(view.heading(question.entry, progress), view.body(question), view.prompt(question)))
        while True:
            self._console.print(view.legend(keys))
            word = self._next_word(blank=NO if question.topic == "hunk" else "")
            key = next((key for key, name in keys.items() if word in (key, name)), None)
            if key:
                self._console.print(Text(f"> {keys[key]}\n"))
                return _edited(question) if key == view.EDIT else key
            # Passing over it would give every later reply to the wrong question.
            if not sys.stdin.isatty():
                cause = f"line {self._read} of the input is {word!r:.40}, which does not answer this question"
                raise ReviewlabError(cause, f"Give one of {', '.join(keys)}. The answers before it are saved.")

    def takes_back_the_last(self) -> bool:
        return not sys.stdin.isatty() and self._next_word(blank="") in (UNDO, "undo")

    def _next_word(self, blank: str) -> str:
        while line := sys.stdin.readline():
            self._read += 1
            if word := line.strip().lstrip("\ufeff").lower().replace("_", " ") or blank:
                return word
        return QUIT


class Keyboard:
    """The whole screen: the heading and the question stay, and what is between them scrolls."""

    def __init__(self, console: Console) -> None:
        self._console = console
        self._typed: deque[str] = deque()

    def ask(self, question: CurationQuestion, progress: CurationProgress) -> str:
        keys = {key: name for key, name in view.choices(question).items() if key != UNDO or progress.can_undo}
        top, in_full, notice = 0, False, ""
        drawn: dict[tuple[bool, int], list[list[Segment]]] = {}
        while True:
            if (shape := (in_full, self._console.width)) not in drawn:
                drawn[shape] = self._lines(view.body(question, in_full))
            legend = view.legend(keys | {_MORE: "less code" if in_full else "more code"})
            foot = Group(Text(notice, "bold red") if notice else view.prompt(question), legend)
            top, page = self._draw(view.heading(question.entry, progress), drawn[shape], foot, top)
            key, notice = self._key(), ""
            if key == view.EDIT and key in keys:
                try:
                    return self._edit(question)
                except ReviewlabError as error:
                    notice = str(error)
            elif key in keys:
                return key
            elif key == _MORE:
                top, in_full = 0, not in_full
            top += _LINES.get(key, 0) + _PAGES.get(key, 0) * max(page - 1, 1)

    def takes_back_the_last(self) -> bool:
        self._draw(Text("That was the last one.", "bold"), [], view.legend({UNDO: "undo", "any other key": "quit"}), 0)
        return self._key() == UNDO

    def _draw(self, head: RenderableType, body: list[list[Segment]], foot: RenderableType, top: int) -> tuple[int, int]:
        """Returns the first line of `body` that is shown, and how many fit."""
        above, below = self._lines(head), self._lines(foot)
        room = max(self._console.height - len(above) - len(below) - 1, 1)
        top = max(min(top, len(body) - room), 0)
        place = f"lines {top + 1}-{min(top + room, len(body))} of {len(body)}: space, ↑ and ↓ scroll"
        rule = Rule(Text(place, "yellow") if len(body) > room else "", align="right", style="dim")
        shown = [*body[top : top + room], *self._lines(Text("")) * (room - len(body))]
        self._console.update_screen(SegmentLines([*above, *shown, *self._lines(rule), *below], new_lines=True))
        return top, room

    def _lines(self, part: RenderableType) -> list[list[Segment]]:
        return self._console.render_lines(part, self._console.options.update(height=None))

    def _key(self) -> str:
        """Keys that were typed ahead are kept, so a fast hand loses none."""
        if not self._typed:
            typed = os.read(sys.stdin.fileno(), 1024).decode(errors="replace")
            self._typed += _KEY.findall(typed.replace("\x04", QUIT) or QUIT)
        key = self._typed.popleft()
        return key.lower() if len(key) == 1 else key

    def _edit(self, question: CurationQuestion) -> str:
        self._console.show_cursor(True)
        try:
            return _edited(question)
        finally:
            self._console.set_alt_screen(True)  # the editor has left it
            self._console.show_cursor(False)


def _edited(question: CurationQuestion) -> str:
    text = question.hunks[0].text
    try:
        edited = click.edit(f"{text}\n".encode(errors="replace"), extension=".diff")
    except click.ClickException as error:
        raise ReviewlabError(f"the editor failed ({error.message})", "Set EDITOR to one that works.") from error
    return text if edited is None else recounted(edited.decode(errors="replace"))


@contextmanager
def _single_keys() -> Iterator[None]:
    import termios
    import tty

    before = termios.tcgetattr(sys.stdin)
    tty.setcbreak(sys.stdin)
    try:
        yield
    finally:
        termios.tcsetattr(sys.stdin, termios.TCSAFLUSH, before)
