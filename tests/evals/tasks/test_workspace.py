import gc
import pickle
import subprocess
from dataclasses import replace

import pytest

from reviewlab.core.errors import ReviewlabError
from reviewlab.evals.tasks.junk import Junk
from reviewlab.evals.tasks.runner import TaskRunner
from reviewlab.evals.tasks.snapshots import File
from tests.support.repository_tasks import PASSING, PATH, RIGHT, SOURCE, VISIBLE, WRONG, make_task
from tests.support.sandboxes import outcomes, sandbox_or_skip

LEFT_OVER = {"shop/__pycache__/cart.cpython-311.pyc": "x", "shop/cart.pyc": "x", "build/lib/shop/cart.py": SOURCE}


@pytest.fixture(scope="module")
def task(tmp_path_factory):
    sandbox_or_skip()
    return make_task(tmp_path_factory.mktemp("task"), {".gitignore": "*.log\n[\n", **LEFT_OVER})


@pytest.fixture
def workspace(task):
    with pickle.loads(pickle.dumps(TaskRunner())).open(task) as workspace:
        yield workspace


def test_nothing_tells_the_answer(workspace):
    found = workspace.run(f"grep -rlF -e '{RIGHT}' -e 710001 -e large_order . ~; find . -name .git -o -name '*.pyc'")
    assert found.output == ""
    assert WRONG in workspace.read(PATH)
    times = [(workspace.root / path).stat().st_mtime_ns for path in workspace.files()]
    assert times == sorted(times)
    assert outcomes(workspace.test()) == {VISIBLE: "failed", PASSING: "passed"}
    assert workspace.diff() == ""


def test_commands_and_edits_see_each_other(task, workspace):
    workspace.write("notes/a.txt", "one\n")
    script = "cat notes/a.txt; rm README.md; echo x >out.log; python -m compileall -q shop; echo two >>notes/a.txt"
    assert workspace.run(script).output == "one\n"
    workspace.apply(task.solution)
    assert workspace.run("python -c 'from shop.cart import total; print(total([1, 2]))'").output == "3\n"
    assert (workspace.read("notes/a.txt"), workspace.read("out.log")) == ("one\ntwo\n", "x\n")
    changed = [line.split()[-1] for line in workspace.diff().split("\n") if line.startswith("diff")]
    assert changed == ["b/README.md", "b/notes/a.txt", f"b/{PATH}"]
    assert workspace.run("sleep 60", seconds=0.1).ending == "timeout"


def test_what_a_command_plants_is_never_followed(workspace, tmp_path):
    (outside := tmp_path / "outside").mkdir()
    (outside / "cart.py").write_text("private")
    workspace.run(f"rm -r shop README.md; ln -s {outside} shop; ln -s {outside}/cart.py README.md; mkfifo pipe.py")
    assert [workspace.read(path) for path in (PATH, "README.md", "pipe.py")] == [None] * 3
    assert "private" not in workspace.diff()
    for path in (PATH, "README.md", "pipe.py"):
        workspace.write(path, "new\n")
    assert workspace.run(f"cat {PATH} README.md pipe.py").output == "new\n" * 3
    assert [file.read_text() for file in outside.iterdir()] == ["private"]
    for path in ("../x", "/x", "shop", f"{PATH}/x", ".git/config"):
        with pytest.raises(ReviewlabError):
            workspace.write(path, "")


def test_the_clone_and_the_task_file_are_hidden_in_a_folder_that_is_shown(tmp_path):
    sandbox_or_skip()
    (shown := tmp_path / "shown").mkdir()
    task = make_task(shown)
    subprocess.run(["git", "worktree", "add", "-q", "--detach", tmp_path / "worktree"], cwd=task.clone, check=True)
    for name in ("tasks.jsonl", "other.txt"):
        (shown / name).write_text(task.solution)
    (config := tmp_path / "settings.toml").write_text(f'[sandbox]\nread-only = ["{shown}"]\n')
    runner = TaskRunner([tmp_path / "worktree"], config=config, private=[shown / "tasks.jsonl"])
    with runner.open(replace(task, clone=None)) as workspace:
        assert workspace.run(f"find {shown} -type f -size +0").output == f"{shown}/other.txt\n"


def test_an_abandoned_workspace_leaves_nothing(task):
    workspace = TaskRunner().open(task)
    folder = workspace.root.parent
    assert folder.exists()
    del workspace
    gc.collect()
    assert not folder.exists()


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"clone": "/no/such/clone"}, "there is no clone of shop"),
        ({"commit": "f" * 40}, "commit ffffffffffff of shop is not in"),
        ({"bug_patch": "--- a/x\n+++ b/x\n@@ -1 +1 @@\n-a\n+b\n"}, "the bug_patch of task .* does not apply"),
    ],
)
def test_a_task_that_cannot_be_laid_out_is_an_error(task, fields, cause):
    with pytest.raises(ReviewlabError, match=cause):
        TaskRunner().open(replace(task, **fields))
    with pytest.raises(ReviewlabError, match=cause):
        TaskRunner().grade(replace(task, **fields), "")


def test_what_counts_as_junk():
    original = {".gitignore": File(b"lib/\n*.log\n"), "a/.gitignore": File(b"!kept.log\n"), "pom.xml": File(b"")}
    junk = Junk(original | {"a/lib/old.py": File(b"")})
    paths = ["a/lib/new.py", "a/kept.log", "a/target/B.java", "lib/new.py", "a/run.log", "target/x.xml", "a/B.class"]
    assert list(filter(junk.is_file, paths)) == paths[3:]
