"""The real Claude, Codex and Gemini CLIs, in a network namespace whose only host is a `ModelServer`.

A conftest.py offers them with `from tests.support.real_clis import real_clis`. They see a scratch home, dummy keys
and no other variable. The server runs in the test's own process, on a socket that was opened in the namespace.
"""

import json
import os
import shlex
import shutil
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.support.model_server import ModelServer
from tests.support.tools import installed, run_installer

VERSIONS = {"claude": "2.1.358", "codex": "0.177.3", "gemini": "0.72.0"}
PACKAGES = {"claude": "@anthropic-ai/claude-code", "codex": "@openai/codex", "gemini": "@google/gemini-cli"}
DUMMY_KEY = "not-a-real-key"
_SYSTEM_PROGRAMS = ("node", "git", "sh", "bash", "env", "touch")

# Brings loopback up, hands a listening socket to the test, and keeps the namespace alive until the test lets go.
_KEEPER = """
import fcntl, socket, struct
SIOCSIFFLAGS, IFF_UP = 0x8914, 1
fcntl.ioctl(socket.socket(), SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
assert [name for _, name in socket.if_nameindex() if not name.startswith(("sit", "tunl", "ip6tnl"))] == ["lo"]
with socket.socket(fileno=0) as test:
    with socket.create_server(("127.0.0.1", 0), backlog=128) as listener:
        socket.send_fds(test, [b"."], [listener.fileno()])
    test.recv(1)
"""


class RealClis:
    def __init__(self, folder, programs, enter, server):
        self.server = server
        self.home = folder / "home"
        self.temporary = folder / "tmp"
        self._enter = enter
        self._inside = self._make_bin(folder / "inside", programs, [])
        self._outside = self._make_bin(folder / "outside", programs, enter)
        self.temporary.mkdir()
        (self.home / ".codex").mkdir(parents=True)
        (self.home / ".gemini").mkdir()
        login = {"security": {"auth": {"selectedType": "gemini-api-key"}}}
        (self.home / ".gemini/settings.json").write_text(json.dumps(login))
        self.environment = server.environment | {
            "HOME": str(self.home),
            "TMPDIR": str(self.temporary),
            "REVIEWLAB_HOME": str(self.home / "reviewlab"),
            "GIT_CONFIG_NOSYSTEM": "1",
            "ANTHROPIC_BASE_URL": server.url,
            "GOOGLE_GEMINI_BASE_URL": server.url,
            **dict.fromkeys(("ANTHROPIC_API_KEY", "CODEX_API_KEY", "GEMINI_API_KEY"), DUMMY_KEY),
        }

    def start(self, *command, cwd, env=None, **options):
        """Starts a command inside the namespace, with the three CLIs on its PATH. The pid is the command's own."""
        variables = self.environment | {"PATH": str(self._inside)} | (env or {})
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        return subprocess.Popen(
            [*self._enter, *map(str, command)], cwd=cwd, env=variables, text=True, **pipes | options
        )

    def run(self, *command, cwd, stdin="", env=None):
        with self.start(*command, cwd=cwd, env=env) as process:
            try:
                stdout, stderr = process.communicate(stdin, timeout=300)
            finally:
                process.kill()
        return subprocess.CompletedProcess(command, process.returncode, stdout, stderr)

    def reviewlab(self, *args, cwd, **options):
        return self.run(sys.executable, "-m", "reviewlab", *args, cwd=cwd, **options)

    def use_in_this_process(self, monkeypatch):
        """Replaces this process's environment, so that each CLI that it starts enters the namespace."""
        for name in list(os.environ):
            monkeypatch.delenv(name)
        for name, value in (self.environment | {"PATH": str(self._outside)}).items():
            monkeypatch.setenv(name, value)
        # This process is outside the namespace, where that port is not the fake server's.
        monkeypatch.delenv("OPENAI_BASE_URL")
        monkeypatch.setattr("tempfile.tempdir", str(self.temporary))

    def _make_bin(self, folder, programs, prefix):
        folder.mkdir()
        for name in _SYSTEM_PROGRAMS:
            (folder / name).symlink_to(shutil.which(name))
        for name in PACKAGES:
            # Codex takes a provider only from its arguments, once told to ignore the user's settings.
            redirect = f'[ "$1" != exec ] || set -- "$@" {self._codex_provider()}\n' if name == "codex" else ""
            (folder / name).write_text(
                f'#!/bin/sh\n{redirect}exec {shlex.join([*prefix, str(programs / name)])} "$@"\n'
            )
            (folder / name).chmod(0o755)
        return folder

    def _codex_provider(self):
        provider = f'name="fake",base_url="{self.server.url}/v1",env_key="CODEX_API_KEY",wire_api="responses"'
        return shlex.join(["-c", 'model_provider="fake"', "-c", f"model_providers.fake={{{provider}}}"])


def install_clis():
    pinned = [f"{PACKAGES[name]}@{version}" for name, version in VERSIONS.items()]

    def install(folder):
        run_installer("npm", "install", "--prefix", folder, "--no-package-lock", "--no-audit", "--no-fund", *pinned)

    return installed("agent-clis", " ".join(pinned), install) / "node_modules/.bin"


@contextmanager
def loopback_namespace():
    """Yields the words that run a command in a new namespace, and a socket that listens there."""
    ours, theirs = socket.socketpair()
    with theirs:
        keeper = subprocess.Popen(["unshare", "-rn", sys.executable, "-I", "-c", _KEEPER], stdin=theirs)
    with keeper, ours:
        descriptors = socket.recv_fds(ours, 1, 1)[1]
        assert descriptors, "the network namespace could not be set up"
        os.set_inheritable(descriptors[0], False)
        enter = [shutil.which("nsenter"), "-t", str(keeper.pid), "-U", "-n", "--preserve-credentials"]
        yield enter, socket.socket(fileno=descriptors[0])


@pytest.fixture
def real_clis(tmp_path_factory):
    if missing := [name for name in ("unshare", "nsenter", "npm") if not shutil.which(name)]:
        pytest.skip(f"the real CLIs need {', '.join(missing)}")
    if subprocess.run(["unshare", "-rn", "true"], capture_output=True).returncode:
        pytest.skip("the real CLIs run only in a network namespace, which this user may not make")
    programs = install_clis()
    with loopback_namespace() as (enter, listener), ModelServer(listener=listener) as server:
        yield RealClis(Path(tmp_path_factory.mktemp("clis")), programs, enter, server)
