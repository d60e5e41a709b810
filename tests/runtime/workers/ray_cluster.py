"""Two Ray nodes in a network namespace that has only loopback, with a scratch home and no inherited variable."""

import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.support.real_clis import loopback_namespace
from tests.support.tools import TOOLS, installed, run_installer

RAY = "ray==2.61.0"

# Kills its second node when it reads a line, and stops the rest at the end of its input.
_NODES = """
import sys
from ray.cluster_utils import Cluster

cluster = Cluster()
try:
    options = {"num_cpus": 1, "object_store_memory": 80_000_000}
    cluster.add_node(include_dashboard=False, **options)
    second = cluster.add_node(**options)
    print("ready", cluster.address, second.node_id, flush=True)
    if sys.stdin.readline():
        cluster.remove_node(second, allow_graceful=False)
        print("killed", flush=True)
        sys.stdin.read()
finally:
    cluster.shutdown()
"""


class RayNamespace:
    def __init__(self, enter, home, packages):
        self._enter = enter
        self.home = home
        # Without this file, a starting cluster asks the clouds' metadata addresses where it is.
        (home / "ray_bootstrap_config.yaml").write_text("max_workers: 1\n")
        (home / ".ray").mkdir()
        (home / ".ray/auth_token").write_text("not-a-real-token")
        (home / "bin").mkdir()
        for name in ("git", "sh", "bash", "uname"):
            (home / "bin" / name).symlink_to(shutil.which(name))
        self._environment = {
            "HOME": str(home),
            "PATH": str(home / "bin"),
            "PYTHONPATH": f"{packages}:{TOOLS.parent}",
            "REVIEWLAB_HOME": str(home / "reviewlab"),
            "RAY_TMPDIR": str(home),
            "RAY_AUTH_MODE": "token",
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
        }

    @contextmanager
    def python(self, *arguments, cwd=None, **options):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE) | options
        command = [*self._enter, sys.executable, *map(str, arguments)]
        with subprocess.Popen(command, cwd=cwd or self.home, env=self._environment, text=True, **pipes) as process:
            try:
                yield process
            finally:
                process.kill()

    def run(self, *arguments, cwd=None):
        with self.python(*arguments, cwd=cwd) as process:
            stdout, stderr = process.communicate(timeout=300)
        return subprocess.CompletedProcess(arguments, process.returncode, stdout, stderr)


class TwoNodes:
    def __init__(self, process):
        self._process = process
        self.address, self.second_node = self._words_after("ready")

    def kill_second_node(self):
        print(file=self._process.stdin, flush=True)
        self._words_after("killed")

    def _words_after(self, first):
        for line in self._process.stdout:
            if line.startswith(first):
                return line.split()[1:]
        raise RuntimeError(f"the cluster ended before it said '{first}'")


def install_ray():
    def install(folder):
        run_installer(sys.executable, "-m", "pip", "install", "--target", folder, RAY)

    return installed("ray", f"{RAY} {sys.implementation.cache_tag}", install)


@pytest.fixture
def ray_namespace():
    if not all(map(shutil.which, ("unshare", "nsenter"))) or subprocess.run(["unshare", "-rn", "true"]).returncode:
        pytest.skip("Ray runs only in a network namespace, which cannot be made here")
    packages = install_ray()
    # Not under pytest's folder, whose path is too long for Ray's sockets.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home, loopback_namespace() as (enter, listener):
        listener.close()
        yield RayNamespace(enter, Path(home), packages)


@pytest.fixture
def two_nodes(ray_namespace):
    with ray_namespace.python("-c", _NODES, stderr=None) as process:
        try:
            yield TwoNodes(process)
        finally:
            process.communicate(timeout=120)
