import json
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.runtime.workers.ray_cluster import ray_namespace, two_nodes
from tests.support.github import FakeGitHub
from tests.support.repo import run_reviewlab

__all__ = ["ray_namespace", "two_nodes"]


@dataclass
class MiningWorkspace:
    """A folder with a list of repositories in it, from which the commands are run against the fake."""

    folder: Path
    github: FakeGitHub

    def run(self, *args, stdin=b"", env=None, code=0):
        run = run_reviewlab(
            *args, cwd=self.folder, stdin=stdin, env=self.github.environment | (env or {}), timeout=1800
        )
        assert run.returncode == code, run.stderr
        assert self.github.token not in run.stdout + run.stderr
        return run

    def mine(self, *args, **options):
        return self.run("mine", "github", "list.csv", *args, **options)

    def list(self, text):
        (self.folder / "list.csv").write_text(text)

    def entries(self, name="dataset.json"):
        return json.loads((self.folder / name).read_bytes())["entries"]


@pytest.fixture
def github(tmp_path):
    with FakeGitHub(tmp_path) as github:
        yield github


@pytest.fixture
def workspace(tmp_path, github):
    (tmp_path / "workspace").mkdir()
    workspace = MiningWorkspace(tmp_path / "workspace", github)
    workspace.list("name\nacme/shop\n")
    return workspace
