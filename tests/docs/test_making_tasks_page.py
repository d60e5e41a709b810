import re

from reviewlab.evals.cases.files import read_tasks
from reviewlab.evals.tasks.runner import TaskRunner
from tests.support.breakable import COMMAND, check_text, make_repository
from tests.support.manual import walk
from tests.support.sandboxes import sandbox_or_skip


def test_making_tasks(tmp_path):
    sandbox_or_skip()
    shop = make_repository(tmp_path / "shop")
    smaller = {"path/to/clone": shop.root, "pytest -q": COMMAND, "--max-cases 100": "--max-cases 3 --workers 1"}
    printed = walk("making-tasks.md", tmp_path, replace=smaller)
    assert "1 passed only sometimes" in printed
    assert "Wrote 3 tasks" in printed
    tasks = {task.bug_kind: task for task in read_tasks(tmp_path / "tasks.jsonl")}
    assert tasks.keys() == {"mutation", "emptied-function", "reverted-fix"}
    assert "-    # A form may leave it out.\r\n-    if name is None:\r\n" in tasks["reverted-fix"].bug_patch
    for task in tasks.values():
        check_text(task)
        assert task.split in ("train", "test")
        assert task.pass_to_pass
        assert len(set(task.required_tests)) == len(task.required_tests) == 10
        assert not re.search("fails_anyway|passes_once|dated", str(task.required_tests))
    # A fix that breaks a test far from the bug earns nothing.
    task, runner = tasks["reverted-fix"], TaskRunner()
    with runner.open(task) as workspace:
        workspace.apply(task.solution)
        workspace.write("shop/prices.py", workspace.read("shop/prices.py").replace("== 0", "!= 0"))
        verdict = runner.grade(task, workspace.diff())
    assert set(verdict.failed) == {"tests/test_shop.py::test_free", "tests/test_shop.py::test_not_free"}
