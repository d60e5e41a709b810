import itertools
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from reviewlab.core.errors import ReviewlabError
from reviewlab.runtime.workers.pool import ITEMS_PER_WORKER, Died, map_unordered
from tests.runtime.workers import errands
from tests.runtime.workers.waiting import eventually

ROOT = Path(__file__).parents[3]


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    """Workers import nothing from the current folder, and must find `errands`."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(ROOT))


def pids_in(folder):
    return [file.stem for file in folder.glob("*.pid")]


def running(pids):
    states = subprocess.run(["ps", "-o", "stat=", "-p", ",".join(pids)], capture_output=True, text=True).stdout
    return [state for state in states.split() if not state.startswith("Z")]


def test_every_item_gets_its_result_however_large():
    texts = ["", "a" * 3_000_000, *map(str, range(50))]
    assert sorted(map_unordered(str.upper, texts, workers=2)) == sorted(map(str.upper, texts))


def test_one_worker_is_this_process_and_more_are_others():
    assert set(map_unordered(errands.own_pid, range(3), workers=1)) == {os.getpid()}
    pids = set(map_unordered(errands.own_pid, range(20), workers=2))
    assert len(pids) <= 2 and os.getpid() not in pids


def test_no_workers_is_refused():
    with pytest.raises(ReviewlabError, match="at least one"):
        list(map_unordered(abs, [1], workers=0))


def test_an_endless_stream_is_read_only_a_little_ahead():
    numbers = itertools.count()
    results = map_unordered(abs, numbers, workers=2)
    assert len(list(itertools.islice(results, 10))) == 10
    results.close()
    assert next(numbers) <= 10 + 2 * ITEMS_PER_WORKER


def test_a_task_may_print_and_read(capfd):
    assert sorted(map_unordered(errands.chatter, range(2), workers=2)) == [(0, ""), (1, "")]
    assert capfd.readouterr().out == ""


@pytest.mark.parametrize("workers", [1, 2])
def test_a_tasks_error_reaches_the_caller_intact(workers):
    with pytest.raises(ReviewlabError) as caught:
        list(map_unordered(errands.refuse, [1], workers=workers))
    assert (caught.value.cause, caught.value.remedy) == ("the case is bad", "Mend it.")


def test_an_error_that_does_not_pickle_keeps_its_name_and_traceback():
    with pytest.raises(RuntimeError, match="Stubborn: code 7") as caught:
        list(map_unordered(errands.raise_what_does_not_pickle, [1], workers=2))
    assert "in raise_what_does_not_pickle" in caught.value.__notes__[0]


@pytest.mark.parametrize("workers", [1, 2])
def test_an_error_in_the_items_comes_after_the_results_before_it(workers):
    results = []
    with pytest.raises(ValueError, match="three"):
        for result in map_unordered(abs, map(int, ["1", "2", "three", "4"]), workers=workers):
            results.append(result)
    assert sorted(results) == [1, 2]


def test_a_task_whose_worker_dies_is_tried_once_more(tmp_path):
    plans = [(tmp_path / "once", 1), (tmp_path / "always", 99), (tmp_path / "never", 0)]
    assert set(map_unordered(errands.die, plans, workers=2)) == {"once", Died(plans[1]), "never"}
    assert [len(tally.read_text()) for tally, _ in plans] == [2, 2, 1]


def test_a_worker_collects_garbage_rarely_and_starts_no_pool_of_its_own():
    expected = {"threshold": 200_000, "cores": 1, "stays_inside": True}
    assert list(map_unordered(errands.surroundings, [0], workers=2)) == [expected]


def test_a_worker_runs_nothing_from_the_current_folder_or_the_main_script(tmp_path):
    (tmp_path / "main.py").write_text(
        "from pathlib import Path\nfrom reviewlab.runtime.workers.pool import map_unordered\n"
        "Path('queue.py').write_text('raise SystemExit')\nprint(list(map_unordered(abs, [-1], workers=2)))\n"
    )
    run = subprocess.run([sys.executable, "main.py"], capture_output=True, text=True, timeout=60)
    assert (run.stdout, run.stderr) == ("[1]\n", "")


def test_closing_the_results_ends_the_workers_and_what_they_started(tmp_path):
    results = map_unordered(errands.hang, [tmp_path, None], workers=2)
    next(results)
    assert eventually(lambda: len(pids_in(tmp_path)) == 2)
    results.close()
    assert (tmp_path / "tidied").exists()
    assert eventually(lambda: not running(pids_in(tmp_path)))


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_no_process_outlives_the_caller(tmp_path, ending):
    code = (
        "import pathlib, signal\nfrom reviewlab.runtime.workers.pool import map_unordered\n"
        "from tests.runtime.workers import errands\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "list(map_unordered(errands.hang, [pathlib.Path.cwd()] * 9, workers=2))"
    )
    with subprocess.Popen([sys.executable, "-c", code], stderr=subprocess.PIPE, text=True) as caller:
        has_started = eventually(lambda: len(pids_in(tmp_path)) == 4)
        caller.send_signal(ending)
        assert has_started and "errands.py" not in caller.communicate(timeout=60)[1]
    assert (tmp_path / "tidied").exists()
    assert eventually(lambda: not running(pids_in(tmp_path)))
