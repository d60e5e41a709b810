from dataclasses import replace

import pytest

from reviewlab.evals.tasks.patches import apply_patch
from reviewlab.evals.tasks.runner import TaskRunner
from tests.support import java_projects
from tests.support.language_tasks import CHECKS, JAVA, make_language_task
from tests.support.runner_projects import PROJECTS
from tests.support.sandboxes import outcomes, sandbox_or_skip

pytestmark = pytest.mark.heavy

LANGUAGES = {name: project for name, project in PROJECTS.items() if name != "exit code"} | {"maven": JAVA}
LANGUAGES["gradle"] = replace(JAVA, command="gradle test", others=java_projects.GRADLE)
LANGUAGES["inline rust"] = replace(
    PROJECTS["cargo"], test_file="src/lib.rs", head="#[cfg(test)]\nmod tests {\nuse super::*;\n", tail="}\n"
)


@pytest.mark.parametrize("name", LANGUAGES)
def test_a_test_is_hidden_and_a_fix_is_paid(name, repo, monkeypatch):
    sandbox_or_skip()
    project, runner = LANGUAGES[name], TaskRunner()
    if name == "gradle":
        java_projects.require(name, monkeypatch)
    code, tests = project.write_code(), project.write_tests(**CHECKS)
    files = {path: code.get(path, "") + tests.get(path, "") for path in code | tests}
    task = make_language_task(repo, project, monkeypatch, files)
    [hidden], [visible] = task.hidden_tests, set(task.fail_to_pass) - set(task.hidden_tests)
    with runner.open(task) as workspace:
        assert workspace.read(project.test_file).count("share(") == files[project.test_file].count("share(") - 1
        assert outcomes(workspace.test()) == {visible: "failed", **dict.fromkeys(task.pass_to_pass, "passed")}
        assert apply_patch(runner.load(task).visible, runner.load(task).visible_solution)
        workspace.run(f"sed -i 's/n - 6/0 + n + 6/' {project.source}")
        assert workspace.run(project.command).exit_code == 0
        verdict = runner.grade(task, workspace.diff())
        assert (verdict.solved, verdict.canaries) == (True, 6)
        source = workspace.read(project.source)
        workspace.write(
            project.source, source.replace("0 + n + 6", "5 + 0 * 6" if "small" in visible.lower() else "7 + 0")
        )
        assert runner.grade(task, workspace.diff()).failed == (hidden,)
