import os
import subprocess
import sys
import time

import pytest

from reviewlab.runtime.process import SupervisedProcess
from tests.llm.asking import is_running, wait_until


@pytest.fixture(params=["pipes", "files"])
def run(request, tmp_path):
    def run_script(script, seconds=60, check=lambda process: None, **options):
        options = {"kept_bytes": 1000, "output_folder": tmp_path if request.param == "files" else None} | options
        with SupervisedProcess(["sh", "-c", script], cwd=tmp_path, env=os.environ, **options) as process:
            reason = process.wait(time.monotonic() + seconds, lambda: check(process))
        return reason, process

    return run_script


def test_input_output_and_the_exit_code_pass_through(run):
    reason, process = run("wc -c; echo oops >&2; exit 3", stdin=b"x" * 1_000_000)
    assert (reason, process.exit_code, int(process.stdout), process.stderr) == ("exited", 3, 1_000_000, b"oops\n")


def test_output_is_dropped_up_to_a_limit_and_then_ends_the_child(run):
    reason, process = run("seq 50000", dropped_bytes=1_000_000)
    assert (reason, len(process.stdout), process.overflowed) == ("exited", 1000, False)
    reason, process = run("seq 50000; sleep 300", dropped_bytes=100_000)
    assert (reason, len(process.stdout), process.overflowed) == ("output_limit", 1000, True)


def test_the_deadline_holds_for_a_child_that_reads_nothing(run):
    assert run("sleep 300", seconds=0.1, stdin=b"x" * 1_000_000)[0] == "timeout"


def test_a_check_stops_the_child_and_descendants_in_other_sessions(run):
    code = "import os, time; os.setsid(); print(os.getpid(), flush=True); time.sleep(300)"
    script = f"'{sys.executable}' -c '{code}' & wait"
    reason, process = run(script, check=lambda process: "cancelled" if process.stdout.endswith(b"\n") else None)
    assert (reason, is_running(int(process.stdout))) == ("cancelled", False)


def test_the_child_dies_with_a_parent_that_is_killed():
    code = (
        "import os; from reviewlab.runtime.process import SupervisedProcess\n"
        "process = SupervisedProcess(['sleep', '300'], cwd='/', env=os.environ, kept_bytes=1)\n"
        "print(process.pid, flush=True); os.kill(os.getpid(), 9)"
    )
    pid = int(subprocess.run([sys.executable, "-c", code], capture_output=True).stdout)
    wait_until(lambda: not is_running(pid))
