import json
import multiprocessing
import os
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reviewlab.core.errors import ReviewlabError
from reviewlab.sandbox.warm import CallLimits, CallOutcome, CallRequest, CallResult, ForkServers, pool, shared_servers
from reviewlab.sandbox.warm.calls import read_call
from tests.support.debugging import open_servers
from tests.support.sandboxes import eventually

SMALL = CallLimits(cpu_seconds=0.3, memory_mb=48)


@pytest.fixture(scope="module", params=["bubblewrap", "Landlock"])
def servers(request):
    servers = open_servers(request.param)
    yield servers
    servers.close()


def run(servers, *lines, limits=CallLimits()):  # noqa: B008
    code = "import os, sys\ndef f():\n" + "".join(f"    {line}\n" for line in lines)
    [call] = servers.run(CallRequest(code, "f", [[]], limits))
    return call


def family(pid):
    children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    return [pid, *(member for child in children for member in family(int(child)))]


def is_gone(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].startswith("Z")
    except OSError:
        return True


def test_each_call_is_reported_with_arguments_of_its_own(servers):
    shared = [4, 0]
    code = "def f(xs):\n    print(len(xs))\n    return 8 // xs.pop()"
    first, second, third = servers.run(CallRequest(code, "f", [[shared], [shared], [[2]]]))
    assert first == second
    assert (first.outcome, first.line, first.output) == (CallOutcome.RAISED, 3, "2\n")
    assert third == CallResult(CallOutcome.RETURNED, 4, output="1\n")


def test_a_large_request_and_answer_arrive_whole(servers):
    numbers = list(range(200_000))
    assert servers.run(CallRequest("f = list", "f", [[numbers]]))[0].value == numbers


def test_the_standard_library_can_be_used_and_installed_packages_cannot(servers):
    modules = "collections, copy, dataclasses, decimal, fractions, hashlib, random, re, statistics, unicodedata, zlib"
    assert run(servers, f"import {modules}", "return zlib.crc32(b'')", limits=CallLimits(5)).value == 0
    assert "ModuleNotFoundError" in run(servers, "import reviewlab").error


def test_a_file_outside_can_be_neither_read_nor_changed(servers, tmp_path):
    file = tmp_path / "answers"
    file.write_text("42")
    before = file.stat()
    changes = ["open({}, 'a')", "os.truncate({}, 0)", "os.chmod({}, 0)", "os.utime({}, (0, 0))", "os.remove({})"]
    for attempt in ["open({}).read()", "os.listdir(os.path.dirname({}))", *changes]:
        error = run(servers, attempt.format(repr(str(file)))).error
        assert error.startswith(("PermissionError", "FileNotFoundError")), attempt
    assert file.stat() == before


def test_a_server_on_loopback_cannot_be_reached(servers):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        call = run(servers, "import _socket", f"_socket.socket().connect({listener.getsockname()})")
    assert call.error.startswith("PermissionError")


@pytest.mark.parametrize(
    "attempt",
    [
        "os.fork() or os._exit(0)",
        "os.execv(sys.executable, ['python', '-c', ''])",
        "os.kill(os.getpid(), 0)",
        "import _thread; _thread.start_new_thread(int, ())",
        "import resource; resource.setrlimit(resource.RLIMIT_AS, (1 << 29, 1 << 29))",
        "os.write(4, b'.')",
    ],
)
def test_a_child_cannot_start_signal_or_widen_anything(servers, attempt):
    assert run(servers, attempt).outcome is CallOutcome.RAISED


def test_no_variable_is_passed_in(monkeypatch):
    monkeypatch.setenv("SOME_TOKEN", "dummy")
    servers = open_servers("Landlock")
    assert "SOME_TOKEN" not in run(servers, "return dict(os.environ)").value
    servers.close()


@pytest.mark.parametrize(
    ("lines", "outcomes"),
    [
        (["while True:", "    try: pass", "    except BaseException: pass"], ["out_of_time"]),
        (["while True: print('x' * 999)"], ["out_of_time"]),
        (["import signal; signal.signal(signal.SIGPROF, signal.SIG_IGN)", "while True: pass"], ["out_of_time"]),
        (["hog = []", "while True: hog.append(bytes(50_000) + b'x')"], ["out_of_memory"]),
        (["hog = None", "while True: hog = (hog, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12)"], ["out_of_memory"]),
        (["sys.setrecursionlimit(10 ** 8)", "return f()"], ["out_of_memory", "out_of_time", "crashed", "raised"]),
        (["import ctypes; ctypes.string_at(0)"], ["crashed"]),
        (["os._exit(0)"], ["exited"]),
        (["os.write(3, b'[' * 99_999 + b'\\n')"], ["garbled"]),
        (["while True: os.write(3, bytes(1 << 16))"], ["too_large"]),
    ],
    ids=range(10),
)
def test_a_runaway_is_ended_and_the_next_run_is_clean(servers, lines, outcomes):
    assert run(servers, *lines, limits=SMALL).outcome in outcomes
    assert run(servers, "return 1").value == 1


def test_a_sleeper_is_ended(servers):
    call = run(servers, "import time; time.sleep(60)", limits=CallLimits(cpu_seconds=0.05))
    assert call.outcome is CallOutcome.OUT_OF_TIME


def test_each_ending_is_reported_for_the_right_run(servers):
    ways = {"os._exit(0)": "exited", "return 1": "returned", "import ctypes; ctypes.string_at(0)": "crashed"}
    for line in [list(ways)[int(digit)] for digit in "0212110220111200"]:
        assert run(servers, line).outcome == ways[line]


@pytest.mark.parametrize("victims", [slice(None), slice(-3, None)], ids=["server", "children"])
def test_what_dies_while_idle_is_replaced(victims):
    servers = open_servers("bubblewrap")
    [pid] = servers.pids()
    run(servers, "os._exit(0)")  # After this, the children are all there.
    killed = family(pid)[victims]
    for victim in reversed(killed):
        os.kill(victim, signal.SIGKILL)
    assert eventually(lambda: all(map(is_gone, killed)))
    assert run(servers, "return 1").value == 1
    servers.close()


def test_no_process_outlives_a_killed_owner():
    script = "from reviewlab.sandbox.warm import *\nshared_servers().isolation()\nprint(flush=True)\ninput()"
    with subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as owner:
        owner.stdout.readline()
        started = family(owner.pid)
        owner.kill()
    assert len(started) > 2
    assert eventually(lambda: all(map(is_gone, started)))


def _answer_in_a_fork(answers):
    answers.send([run(shared_servers(), "return 2").value, shared_servers().pids()])


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_fork_gets_servers_of_its_own(servers):
    assert run(shared_servers(), "return 1").value == 1
    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.get_context("fork").Process(target=_answer_in_a_fork, args=[theirs])
    process.start()
    theirs.close()
    value, pids = ours.recv()
    process.join()
    assert value == 2
    assert not set(pids) & set(shared_servers().pids())
    assert run(shared_servers(), "return 3").value == 3


def test_landlock_does_alone_where_bubblewrap_is_refused(tmp_path, monkeypatch):
    open_servers("Landlock").close()
    (tmp_path / "bwrap").write_text("#!/bin/sh\necho 'bwrap: No permissions to create new namespace' >&2\nexit 1\n")
    (tmp_path / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    servers = ForkServers()
    assert servers.isolation().layers == ("Landlock", "seccomp")
    assert "No permissions" in servers.isolation().describe()
    servers.close()


def test_with_neither_bubblewrap_nor_landlock_nothing_runs(monkeypatch):
    class WithoutLandlock(pool.ForkServer):
        def _handshake(self, confined):
            return super()._handshake(confined) or "Function not implemented"

    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr(pool, "ForkServer", WithoutLandlock)
    with pytest.raises(ReviewlabError, match=r"no bubblewrap.*no Landlock.*apt install bubblewrap"):
        ForkServers().isolation()


_JSON = st.recursive(st.none() | st.integers() | st.text(max_size=3), lambda inner: st.lists(inner, max_size=2))


@given(st.dictionaries(st.sampled_from(["line", "error", "output", "variables", "value"]), _JSON))
def test_any_report_is_read_without_raising(record):
    call = read_call(json.dumps({"outcome": "raised", **record}).encode())
    assert call.outcome in (CallOutcome.RAISED, CallOutcome.GARBLED)
    assert isinstance(call.error + call.output, str)
    assert call.line is None or call.line > 0
