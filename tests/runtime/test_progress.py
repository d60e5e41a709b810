import io
import logging
import sys
from types import SimpleNamespace

import pytest

from reviewlab.cli.output import sanitize
from reviewlab.runtime import progress


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    clock = SimpleNamespace(now=0, monotonic=lambda: clock.now)
    monkeypatch.setattr(progress, "time", clock)
    monkeypatch.setattr(progress, "_sanitize", None)
    return clock


def test_a_library_caller_sees_progress_only_through_logging(capsys, caplog):
    with caplog.at_level(logging.INFO, "reviewlab"):
        progress.log("100% of %s")
    assert (caplog.messages, capsys.readouterr().err) == (["100% of %s"], "")


def test_without_a_terminal_a_line_is_printed_every_few_seconds(clock, capsys):
    progress.show_on_stderr(sanitize)
    with progress.ProgressBar(12) as bar:
        for clock.now in range(12):
            bar.update(f"at {clock.now}", clock.now)
    assert capsys.readouterr().err == "at 5\nat 10\n"


def test_a_terminal_gets_a_bar_whose_text_stays_text(clock, monkeypatch):
    terminal = type("Terminal", (io.StringIO,), {"isatty": lambda _: True})()
    monkeypatch.setattr(sys, "stderr", terminal)
    monkeypatch.setenv("TERM", "xterm")
    progress.show_on_stderr(sanitize)
    with progress.ProgressBar(2) as bar:
        clock.now = 1
        bar.update("[red]one\x07", 1)
        progress.log("[bold]two\x07")
    shown = terminal.getvalue()
    assert all(text in shown for text in ("━", "[red]one", "[bold]two"))
    assert "\x07" not in shown
