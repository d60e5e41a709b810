"""Real git repositories, and the real command run in them."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path


def run_reviewlab(*args, cwd, stdin=b"", env=None, timeout=300):
    command = [sys.executable, "-m", "reviewlab", *map(str, args)]
    run = subprocess.run(
        command, cwd=cwd, input=stdin, capture_output=True, env=os.environ | (env or {}), timeout=timeout
    )
    return subprocess.CompletedProcess(command, run.returncode, run.stdout.decode(), run.stderr.decode())


def review_json(*args, cwd, **options):
    """The JSON review, with the exit code added under `exit`."""
    run = run_reviewlab("review", "--format", "json", *args, cwd=cwd, **options)
    assert run.returncode in (0, 1, 3), run.stderr
    return json.loads(run.stdout) | {"exit": run.returncode}


@dataclass
class Repo:
    root: Path

    @classmethod
    def create(cls, root):
        root.mkdir(parents=True)
        repo = cls(root)
        repo.git("init", "-q", "-b", "main")
        return repo

    def git_bytes(self, *args):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid", "-c", "protocol.file.allow=always"]
        return subprocess.run(
            ["git", *identity, *map(str, args)], cwd=self.root, capture_output=True, check=True
        ).stdout

    def git(self, *args):
        return self.git_bytes(*args).decode().strip()

    def write(self, files):
        """Writes each path's text or bytes; None deletes it."""
        for name, content in files.items():
            path = self.root / name
            if content is None:
                path.unlink()
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content.encode() if isinstance(content, str) else content)

    def commit(self, files=None, message="Change"):
        self.write(files or {})
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")

    def run(self, *args, **options):
        return run_reviewlab(*args, cwd=self.root, **options)

    def review(self, *args, **options):
        return review_json(*args, cwd=self.root, **options)
