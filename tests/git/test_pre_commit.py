"""The hook under the real pre-commit, and the review of an unfinished merge."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.support.samples import coverage, rules

HOOK = yaml.safe_load((Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text())[0]
INJECTION = 'import os\nfrom flask import request\n\n\ndef ping():\n    os.system("ping " + request.args["host"])\n'


@pytest.fixture
def project(repo, tmp_path, monkeypatch):
    """The published hook, run from this environment."""
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "pre-commit"))
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    config = {"repos": [{"repo": "local", "hooks": [HOOK | {"language": "system", "additional_dependencies": []}]}]}
    repo.commit({".pre-commit-config.yaml": json.dumps(config), "reviewlab.toml": 'escalate = ["*.yaml"]\n'})
    return repo


def pre_commit(repo, *arguments):
    command = [sys.executable, "-m", "pre_commit", *arguments]
    return subprocess.run(command, cwd=repo.root, capture_output=True, text=True)


@pytest.mark.parametrize("form", [["--all-files"], ["--from-ref", "main", "--to-ref", "HEAD"]], ids=str)
def test_hook_reads_commits_in_ci(project, form):
    project.git("switch", "-c", "feature")
    project.commit({"fine.py": "x = 1\n"})
    assert pre_commit(project, "run", *form).returncode == 0
    project.commit({"views.py": INJECTION})
    project.commit({"fine.py": "x = 2\n"})
    run = pre_commit(project, "run", *form)
    assert (run.returncode, "command-injection" in run.stdout) == (1, True)


def test_rewording_a_commit_reads_no_old_code(project):
    project.commit({"views.py": INJECTION})
    pre_commit(project, "install")
    project.git("commit", "--amend", "-m", "Reworded")
    with pytest.raises(subprocess.CalledProcessError) as refused:
        project.commit({"more.py": INJECTION.replace("ping", "dig")})
    assert b"command-injection" in refused.value.stderr


def test_merge_is_judged_by_its_own_edits(project):
    rest = "".join(f"LIMIT_{n} = {n}\n" for n in range(9))
    project.commit({"both.py": f"{rest}SIZE = 1\n"})
    project.git("branch", "feature")
    project.commit({"both.py": f"{INJECTION}{rest}SIZE = 2\n", "theirs.py": INJECTION})
    project.git("switch", "feature")
    project.commit({"both.py": f"{rest}SIZE = 3\n"})
    with pytest.raises(subprocess.CalledProcessError):
        project.git("merge", "main")
    for resolution, found in [(None, "conflict-marker"), ("SIZE = missing\n", "undefined-name"), ("SIZE = 5\n", None)]:
        project.write({"both.py": f"{INJECTION}{rest}{resolution}"} if resolution else {})
        project.git("add", "-A")
        for review in (project.review(), project.review("--staged")):
            assert set(coverage(review)) == {"both.py"}
            assert set(rules(review)) - {"syntax-broken"} == {found} - {None}
    pre_commit(project, "install")
    project.git("commit", "--no-edit")
