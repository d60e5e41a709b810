"""Mines two real commits of a clone as a pull request of the tests' fake GitHub, with a made-up comment.

python -m benchmarks.triplets CLONE REVIEWED REVISED FILE FIRST_LINE LAST_LINE [PATH_TO_LEAVE_OUT]
"""

import json
import os
import subprocess
import sys
import tempfile
from importlib import import_module
from pathlib import Path
from typing import Any


def replay(
    folder: Path, clone: str, reviewed: str, revised: str, path: str, first: str, last: str, *left_out: str
) -> Any:
    fake = import_module("tests.support.github")  # by name, since the tests have no types to check
    with fake.FakeGitHub(folder) as github:
        project = github.create("public/project", {})
        project.git("fetch", "-q", Path(clone).absolute(), "HEAD")

        def files_of(commit: str) -> dict[str, None]:
            project.git("read-tree", "-u", "--reset", commit)
            return dict.fromkeys(left_out)

        project.commit(files_of(f"{reviewed}^"))
        pull = project.open_pull({})
        pull.move(lambda: project.commit(files_of(reviewed)))
        pull.comment(path, int(last), "Look at this again.", start_line=int(first))
        pull.move(lambda: project.commit(files_of(revised)))
        pull.merge()
        (folder / "list.csv").write_text("name\npublic/project\n")
        command = [sys.executable, "-m", "reviewlab", "mine", "github", "list.csv", "--no-wrapper"]
        subprocess.run(command, cwd=folder, env=os.environ | github.environment, check=True)
    [entry] = json.loads((folder / "dataset.json").read_bytes())["entries"]
    about = {key: entry["metadata"][key] for key in ("build_system", "reason_for_failure", "last_cmd_error_msg")}
    facts = {key: entry["reviewlab"].get(key) for key in ("builds", "coverage")}
    return about | facts | entry["files"].get(path, {}).get("coverage", {})


if __name__ == "__main__":
    if len(sys.argv) < 7:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        print(json.dumps(replay(Path(scratch), *sys.argv[1:])))
