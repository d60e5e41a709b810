"""`cases tasks` from end to end, with real tests in the real sandbox."""

import re
import signal
import subprocess
import sys

import pytest

from reviewlab.core.errors import ReviewlabError
from reviewlab.engine.prove.results import has_failed, has_passed
from reviewlab.evals.cases.files import read_tasks
from reviewlab.evals.tasks.making import measuring
from reviewlab.evals.tasks.making.maker import TaskOptions, make_tasks
from reviewlab.evals.tasks.runner import TaskRunner
from reviewlab.runtime.folders import cache_folder
from tests.support.breakable import COMMAND, check_text, make_repository
from tests.support.runner_projects import DOUBLES, PROJECTS, WORKS, ZERO
from tests.support.sandboxes import eventually, sandbox_or_skip

pytestmark = pytest.mark.heavy


@pytest.fixture
def shop(tmp_path):
    sandbox_or_skip()
    return make_repository(tmp_path / "shop")


def make(repo, path, command=COMMAND, **options):
    summary = make_tasks(TaskOptions(repo.root, path, command, **{"workers": 1} | options))
    return list(read_tasks(path)), summary


def check(task):
    """The solution is accepted, the lists are true of the buggy tree, and the text gives nothing away."""
    runner = TaskRunner()
    assert runner.grade(task, task.solution).solved
    project = runner.load(task)
    run = project.run_tests(project.buggy, sorted(task.required_tests))
    assert all(has_failed(run.results[id_]) for id_ in task.fail_to_pass)
    assert all(has_passed(run.results[id_]) for id_ in task.pass_to_pass)
    check_text(task)


def test_every_task_is_sound_and_workers_change_nothing(shop, tmp_path):
    tasks, summary = make(shop, tmp_path / "one.jsonl")
    make(shop, tmp_path / "two.jsonl", workers=2)
    assert (tmp_path / "one.jsonl").read_bytes() == (tmp_path / "two.jsonl").read_bytes()
    assert len({task.bug_patch for task in tasks}) == len(tasks) == summary.kinds.total() > 4
    assert not any("cheapest" in line for task in tasks for line in re.findall(r"^-.*", task.bug_patch, re.M))
    for task in tasks:
        check(task)
        assert "tests/test_shop.py::test_needs_the_one_before" not in task.fail_to_pass


def test_each_of_several_mutations_matters(shop, tmp_path):
    [task], _ = make(shop, tmp_path / "tasks.jsonl", kinds=("mutations",), max_tasks=1)
    check(task)
    project, path = TaskRunner().load(task), "shop/prices.py"
    buggy, solved = (files[path].text.split("\n") for files in (project.buggy, project.solved))
    changed = [index for index, pair in enumerate(zip(buggy, solved, strict=True)) if pair[0] != pair[1]]
    assert len(changed) > 1
    for index in changed:
        with TaskRunner().open(task) as workspace:
            workspace.write(path, "\n".join([*solved[:index], buggy[index], *solved[index + 1 :]]))
            assert not TaskRunner().grade(task, workspace.diff()).solved


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_it_resumes(shop, tmp_path, ending):
    arguments = ["cases", "tasks", "--test-command", COMMAND, "--max-cases", "4", "--workers", "1", "-o"]
    with subprocess.Popen([sys.executable, "-m", "reviewlab", *arguments, "../a.jsonl"], cwd=shop.root) as process:
        assert eventually(lambda: any(b"bug_patch" in file.read_bytes() for file in cache_folder().glob("tasks/*")))
        process.send_signal(ending)
    assert not (tmp_path / "a.jsonl").exists()
    resumed = shop.run(*arguments, "../a.jsonl").stderr
    assert "Resuming after" in resumed
    assert "Running the tests" not in resumed
    assert shop.run(*arguments, "../b.jsonl").returncode == 0
    assert (tmp_path / "a.jsonl").read_bytes() == (tmp_path / "b.jsonl").read_bytes()
    assert shop.run(*arguments, "../b.jsonl", "--path", "names.py").returncode == 0  # its own output is replaced
    assert all("prices.py" not in task.bug_patch for task in read_tasks(tmp_path / "b.jsonl"))


def test_a_hang_and_an_import_error_make_no_task(repo, tmp_path):
    sandbox_or_skip()
    code = "def spin(n):\n    while n:\n        n -= 1\n    return n\n"
    code += "def size():\n    return 2 - 1\n\n\n[0, 1][size()]\n"
    tests = "from loop import *\n" + "".join(f"def test_{n}():\n    assert spin({n}) < size()\n" for n in (2, 3))
    repo.commit({"loop.py": code, "test_loop.py": tests})
    with pytest.raises(ReviewlabError) as raised:
        make(repo, tmp_path / "tasks.jsonl", kinds=("mutation",), paths=("nothing",))
    assert "no source file that matches nothing" in raised.value.cause
    tasks, summary = make(repo, tmp_path / "tasks.jsonl", kinds=("mutation",))
    assert {"it hangs, or reaches another limit", "it does not compile or import"} <= summary.dropped.keys()
    assert not any("n += 1" in task.bug_patch or "2 + 1" in task.bug_patch for task in tasks)


def test_one_parametrised_test_is_enough(repo, tmp_path):
    sandbox_or_skip()
    cases = '[\n    ("a test", 6),\n    ({\n        "secret": 1}, 1),\n]'
    tests = f"import pytest\nfrom size import size\n@pytest.mark.parametrize('a, b', {cases})\n"
    tests += "def test_size(a, b):\n    assert size(a) == b\n"
    repo.commit({"size.py": "def size(a):\n    return len(a)\n", "test_size.py": tests})
    [task], _ = make(repo, tmp_path / "tasks.jsonl", kinds=("emptied-function",))
    check(task)
    with TaskRunner().open(task) as workspace:
        assert "secret" not in task.description + workspace.read("test_size.py")
        workspace.write("size.py", "def size(a):\n    return 6\n")
        assert TaskRunner().grade(task, workspace.diff()).failed == task.hidden_tests


def test_a_test_that_fails_only_in_a_later_run_is_not_required(repo, tmp_path, monkeypatch):
    monkeypatch.setattr(measuring, "_REPEAT_SECONDS", 1000)
    monkeypatch.setattr(measuring, "_MAX_REPEATS", 2)
    runs = tmp_path / "runs"
    count = f"def test_counts():\n    print(file=open({str(runs)!r}, 'a'), flush=True)\n"
    count += f"    assert len(open({str(runs)!r}).read()) != 5\n"
    tests = "from size import size\n" + "".join(f"def test_{n}():\n    assert size([{n}]) == 1\n" for n in (1, 2))
    repo.commit({"size.py": "def size(a):\n    return len(a)\n", "test_size.py": tests + count})
    [task], _ = make(repo, tmp_path / "tasks.jsonl", kinds=("emptied-function",), no_sandbox=True)
    assert not any("test_counts" in id_ for id_ in task.required_tests)


def test_a_ray_cluster_makes_the_same_tasks(shop, tmp_path, ray_namespace, two_nodes):
    arguments = ["cases", "tasks", shop.root, "--test-command", COMMAND, "--max-cases", "2", "--no-sandbox"]
    run = ray_namespace.run("-m", "reviewlab", *arguments, "--ray", two_nodes.address, "-o", tmp_path / "ray.jsonl")
    assert run.returncode == 0, run.stderr
    assert list(read_tasks(tmp_path / "ray.jsonl")) == make(shop, tmp_path / "tasks.jsonl", max_tasks=2)[0]


@pytest.mark.parametrize("name", ["unittest", "go", "node", "jest", "cargo"])
def test_other_runners(repo, tmp_path, monkeypatch, name):
    sandbox_or_skip()
    (project := PROJECTS[name]).set_up(repo, monkeypatch)
    code, more = project.write_code(), {"triples": ("twice(30)", 60), "shares": ("share(3)", 5)}
    repo.commit({project.source: code[project.source].replace("2 * n", "n * n * n")} | project.write_tests(**WORKS))
    repo.commit(code | project.write_tests(**WORKS, **ZERO, **DOUBLES, **more), "Fix twice")
    kinds = ("mutation", "reverted-fix")
    tasks, summary = make(repo, tmp_path / "tasks.jsonl", project.command, kinds=kinds, max_tasks=2)
    assert "reverted-fix" in summary.kinds
    assert ("mutation" in summary.kinds) == (name != "cargo")
    for task in tasks:
        check_text(task)


def test_a_command_that_reports_no_tests_is_refused(repo, tmp_path, monkeypatch):
    sandbox_or_skip()
    (project := PROJECTS["exit code"]).set_up(repo, monkeypatch)
    repo.commit(project.write_code() | project.write_tests(**WORKS))
    with pytest.raises(ReviewlabError, match="does not report on each test"):
        make(repo, tmp_path / "tasks.jsonl", project.command)
