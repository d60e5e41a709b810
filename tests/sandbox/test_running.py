import os
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from reviewlab.sandbox.job import Termination
from reviewlab.sandbox.scratch import scratch_folder
from tests.support.sandboxes import eventually, is_running, sandbox_or_skip

PYTHON = Path(sys.executable).resolve()
both_backends = pytest.mark.parametrize("no_sandbox", [False, True])


def run(code, checkout=None, **options):
    with scratch_folder(checkout) as scratch:
        return sandbox_or_skip(**options).run(scratch, [str(PYTHON), "-c", code], read_only=[PYTHON.parent.parent])


@both_backends
def test_a_command_gives_its_code_and_output_and_inherits_nothing(no_sandbox, monkeypatch):
    monkeypatch.setenv("MY_TOKEN", "secret")
    result = run("import os; print(os.getenv('MY_TOKEN')); exit(3)", no_sandbox=no_sandbox)
    assert (result.ending, result.exit_code, result.output) == (Termination.EXITED, 3, "None\n")


@pytest.mark.parametrize("network", [False, True])
def test_the_network_is_reachable_only_when_asked(network):
    with socket.create_server(("127.0.0.1", 0)) as server:
        result = run(f"import socket; socket.create_connection({server.getsockname()})", network=network)
    assert (result.exit_code == 0) is network


def test_home_and_checkout_stay_hidden_inside_a_read_only_folder(tmp_path, monkeypatch):
    shown = tmp_path / "shown"
    for name in ("home", "checkout", "checkout/venv", "data"):
        (shown / name).mkdir(parents=True)
        (shown / name / "file").touch(0o666)
    monkeypatch.setenv("HOME", str(shown / "home"))
    code = f"import glob, os; os.chdir('{shown}'); print(*sorted(glob.glob('**/file', recursive=True)))"
    code += "; open('data/x', 'w')"
    result = run(code, shown / "checkout", read_only=(str(shown), str(shown / "checkout/venv")))
    assert result.output.splitlines().count("checkout/venv/file data/file") == 1
    assert "Read-only file system" in result.output


def test_the_command_is_not_root_and_has_no_capabilities():
    status = run("print(open('/proc/self/status').read())").output
    assert "CapEff:\t0000000000000000" in status
    assert "Uid:\t0\t" not in status


FORK = "import os, time\nfor _ in range(60):\n  os.fork() or time.sleep(60) or os._exit(0)\n"
HELD = "import tempfile, time\nfs = [tempfile.TemporaryFile() for _ in range(9)]\nfor f in fs: f.write(bytes(2**20))\n"


@both_backends
@pytest.mark.parametrize(
    ("code", "options", "ending"),
    [
        ("import time; time.sleep(60)", {"timeout_seconds": 0.3}, Termination.TIMEOUT),
        (
            "import os, time; os.fork(); x = b'x' * 70 * 2**20; time.sleep(60)",
            {"memory_mb": 120},
            Termination.MEMORY_LIMIT,
        ),
        (FORK, {"processes": 20}, Termination.PROCESS_LIMIT),
        ("for n in range(9): open(str(n), 'wb').write(bytes(2**20))", {"disk_mb": 4}, Termination.DISK_LIMIT),
        (HELD + "time.sleep(60)", {"disk_mb": 4}, Termination.DISK_LIMIT),
        ("print('x' * 3 * 2**20)", {"output_mb": 1}, Termination.OUTPUT_LIMIT),
    ],
    ids=["time", "memory", "processes", "disk", "deleted-files", "output"],
)
def test_each_limit_is_its_own_ending(code, options, ending, no_sandbox):
    result = run(code, no_sandbox=no_sandbox, **options)
    assert (result.ending, result.exit_code) == (ending, None)
    assert len(result.output) <= 2**20


def test_the_kernel_refuses_processes_beyond_the_limit():
    code = "import resource as r, os\nr.setrlimit(r.RLIMIT_NPROC, (1, 1))\n"
    code += "try: os.fork()\nexcept OSError: print('refused')"
    assert run(code).output == "refused\n"
    assert run("import resource as r; print(r.getrlimit(r.RLIMIT_NPROC))", processes=20).output == "(28, 28)\n"


def test_a_detached_process_ends_with_the_run():
    marker = os.urandom(8).hex()
    assert run(f"import os, time; os.fork() or (os.setsid(), time.sleep(60)) # {marker}").exit_code == 0
    assert not is_running(marker)


OWNER = """
import sys
from reviewlab.sandbox.options import SandboxOptions
from reviewlab.sandbox.runner import open_sandbox
from reviewlab.sandbox.scratch import scratch_folder
with scratch_folder() as scratch:
    print(scratch.path, flush=True)
    sandbox = open_sandbox(SandboxOptions(), no_sandbox=sys.argv[1] == "True")
    sandbox.run(scratch, ["sh", "-c", f"sleep 0.2; touch started; sleep 100; : {scratch.path}"])
"""


@both_backends
@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_nothing_outlives_a_killed_owner(sent, no_sandbox):
    sandbox_or_skip(no_sandbox=no_sandbox)
    code = f"import signal; signal.signal(signal.SIGINT, signal.default_int_handler){OWNER}"
    with subprocess.Popen([sys.executable, "-c", code, str(no_sandbox)], stdout=subprocess.PIPE, text=True) as owner:
        folder = Path(owner.stdout.readline().strip())
        assert eventually((folder / "project/started").exists)
        owner.send_signal(sent)
    assert eventually(lambda: not folder.exists() and not is_running(str(folder)))
