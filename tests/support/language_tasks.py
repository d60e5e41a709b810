"""Repository tasks in other languages than Python."""

import subprocess
from functools import partial
from pathlib import Path

from reviewlab.core.case import RepositoryTask
from reviewlab.evals.tasks.hiding import choose_hidden
from reviewlab.evals.tasks.patches import make_patch
from reviewlab.evals.tasks.runner import TaskRunner
from reviewlab.evals.tasks.snapshots import read_commit, read_text
from tests.support import java_projects
from tests.support.runner_projects import RunnerProject
from tests.support.sandboxes import outcomes
from tests.support.tools import TOOLS

CHECKS = {"small": ("share(2)", 5), "large": ("share(6)", 7), "doubles": ("twice(4)", 8)}
JAVA = RunnerProject(
    "mvn -q test",
    java_projects.PRICES,
    "package shop;\n\npublic class Prices {\n"
    "    public static int share(int n) {\n%s        return n + 6 / n;\n    }\n",
    "",
    "    public static int twice(int n) {\n        return 2 * n;\n    }\n}\n",
    java_projects.TEST,
    "package app;\n\nimport static org.junit.Assert.assertEquals;\nimport static shop.Prices.*;\n\n"
    "import org.junit.Test;\n\npublic class PricesTest {\n",
    "    @Test\n    public void %(name)s() {\n        assertEquals(%(value)d, %(call)s);\n    }\n",
    java_projects.MAVEN,
    "}\n",
)


def make_language_task(repo, project, monkeypatch, files=None):
    """A task in which `share` subtracts. Its tests' ids come from running them."""
    project.set_up(repo, monkeypatch)
    commit = repo.commit(files or project.write_code() | project.write_tests(**CHECKS))
    if project.source.endswith(".java"):
        _download_dependencies(repo, project.command, monkeypatch)
    right = read_commit(repo.root, commit)
    source = right[project.source]
    wrong = {**right, project.source: source.edited(source.text.replace("n + 6", "n - 6"))}
    task = partial(
        RepositoryTask, "sums-1", "sums", commit, project.command, make_patch(wrong, right),
        bug_patch=make_patch(right, wrong), clone=str(repo.root),
    )  # fmt: skip
    run = TaskRunner().run_all(task(()), solved=False)
    failing, passing = (
        tuple(id_ for id_, was in outcomes(run).items() if was == kind) for kind in ("failed", "passed")
    )
    assert passing, run.output_tail
    return task(failing, passing, choose_hidden(failing, partial(read_text, wrong)))


def _download_dependencies(repo, command, monkeypatch):
    monkeypatch.setenv("GRADLE_USER_HOME", str(TOOLS / "gradle-home"))
    monkeypatch.setenv("MAVEN_OPTS", f"-Dmaven.repo.local={TOOLS / 'maven-repository'}")
    settings = f"<settings><localRepository>{TOOLS / 'maven-repository'}</localRepository></settings>"
    repo.write({Path.home() / ".m2/settings.xml": settings})
    subprocess.run([*command.split(), *["--no-daemon"] * ("gradle" in command)], cwd=repo.root, check=True)
