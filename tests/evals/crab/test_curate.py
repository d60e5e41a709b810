import os
import pty
import select
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from click.testing import CliRunner

from reviewlab.cli.cases.curate import command
from reviewlab.core.errors import ReviewlabError
from reviewlab.evals.crab.curation import session
from tests.support.triplets import Triplets, selection

BY_HUNK = ("-m", "refinement", "--check-diff-relevance")


@pytest.fixture
def triplets(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    made = Triplets(tmp_path)
    made.add(selection=None, comment={"body": "Guard [bold]this[/bold] \x1b[2J"})
    made.copy()
    made.copy(is_covered=False)
    return made


def curate(answers, *flags):
    lines = "".join(f"{word}\n" for word in answers)
    return CliRunner().invoke(command, ["dataset.json", "-o", "out.json", *flags], lines, catch_exceptions=False)


def saved():
    entries = session.read_curated(Path("out.json")).entries
    chosen = (entry.metadata.selection for entry in entries)
    return [x and (x.comment_suggests_change, x.diff_after_address_change) for x in chosen]


def test_comment_mode_asks_of_each_entry_and_resumes(triplets):
    run = curate(["Yes"])
    assert "github.com/acme/stats/pull/1" in run.stdout
    assert "Guard [bold]this[/bold] \\x1b[2J" in run.stdout
    assert saved() == [(True, None), None, None]
    curate("ny")
    assert saved() == [(True, None), (False, None), (True, None)]
    assert triplets.read("out.json")["entries"][1] == triplets.copy(id="pr2", selection=selection(False))


def test_refinement_mode_reuses_answers_and_passes_over_what_is_not_covered(triplets):
    curate("y")
    curate("nyy", "--mode", "refinement")
    assert saved() == [(True, False), (True, True), None]


def test_undo_crosses_entries_and_takes_back_the_last(triplets):
    curate("yyuunnyun")
    assert saved() == [(False, None)] * 3


def test_overwrite_offers_each_and_a_yes_keeps_the_second_answer(triplets):
    curate("yyyy", "-m", "refinement")
    curate("yyynq", "--overwrite")
    assert saved() == [(True, True), (False, None), None]
    curate("nnq", "--overwrite")
    assert saved() == [(True, True), (False, None), None]


def test_only_related_hunks_are_kept_and_none_is_lost(triplets):
    curate("yny", *BY_HUNK)
    curate(["", "y", *"ynnn"], *BY_HUNK)
    first, second, _ = triplets.read("out.json")["entries"]
    whole = triplets.entries[0]["diffs_after"]
    assert (first["diffs_after"], second["diffs_after"]) == ({"stats.py": whole["stats.py"]}, {})
    assert saved() == [(True, True), (True, False), None]
    curate("ynq", "--overwrite")
    assert triplets.read("out.json")["entries"][0]["diffs_after"] == whole


def test_a_hunk_can_be_edited(triplets, monkeypatch):
    monkeypatch.setenv("VISUAL", "sed -i.bak -e '$d'")
    curate("ynney", *BY_HUNK)
    patch = triplets.read("out.json")["entries"][0]["diffs_after"]["test_stats.py"]
    assert patch.startswith("@@ -3,3 +3,6 @@")
    assert patch.endswith("+def test_empty():")


def test_a_stray_line_stops_it_with_the_earlier_answers_saved(triplets):
    with pytest.raises(ReviewlabError, match="line 2 of the input is 'maybe'"):
        curate(["y", "maybe", "n"])
    assert saved() == [(True, None), None, None]


def test_another_dataset_is_not_overwritten(triplets):
    triplets.write("out.json", {"entries": [triplets.entries[0] | {"metadata": {"repo": "x/y", "pr_number": 9}}]})
    with pytest.raises(ReviewlabError, match="would be lost"):
        curate("y")


@contextmanager
def terminal():
    """Yields the process, and a function that types keys and then reads until some text shows."""
    ours, theirs = pty.openpty()
    argv = [sys.executable, "-m", "reviewlab", "cases", "curate", "-o", "out.json"]
    process = subprocess.Popen(argv, stdin=theirs, stdout=theirs, stderr=theirs, env=os.environ | {"TERM": "xterm"})

    def press(keys, until):
        os.write(ours, keys.encode())
        shown = b""
        while until.encode() not in shown:
            assert select.select([ours], [], [], 120)[0], shown
            shown += os.read(ours, 1 << 16)
        return shown.decode(errors="replace")

    try:
        yield process, press
    finally:
        process.kill()
        process.wait()
        os.close(ours)
        os.close(theirs)


def test_single_keys_in_a_terminal(triplets):
    with terminal() as (process, press):
        assert "▶" in press("", until="suggest a change?")
        press("y", until="2 of 3")
        assert triplets.read("out.json")["entries"][0]["metadata"]["selection"] == selection(True)
        with pytest.raises(ReviewlabError, match="another terminal"):
            curate("n")
        press("u", until="1 of 3")
        press("n\ny\ny", until="the last one")
        assert "\x1b[?1049l" in press("q", until="3 of 3 judged")
        assert process.wait(120) == 0
    assert saved() == [(False, None), (True, None), (True, None)]


def test_a_kill_loses_no_answer_even_of_a_large_dataset(triplets):
    triplets.entries[0]["files"]["stats.py"]["content_after_pr"] = "x" * session.SMALL_BYTES
    triplets.save()
    with terminal() as (_, press):
        press("", until="suggest a change?")
        press("n", until="2 of 3")
    assert saved() == [(False, None), None, None]
    curate("yy")
    assert saved() == [(False, None), (True, None), (True, None)]
    assert not os.path.lexists("out.json.answers")
