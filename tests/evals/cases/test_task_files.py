"""Repository tasks and expected exceptions in task files, and the splits of repository tasks."""

import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reviewlab.cli.cases.task_files import split_command
from reviewlab.core.case import RepositoryTask, TaskTest
from reviewlab.core.errors import ReviewlabError
from reviewlab.evals.cases.files import read_cases, read_tasks, to_record, write_tasks
from reviewlab.evals.tasks.splitting import split_tasks
from tests.support.debugging import TOTAL


def make_task(id_="t", paths=("a.py",), repo="acme/shop"):
    solution = "".join(f"--- a/{path}\n+++ b/{path}\n@@ -1 +1 @@\n-a\n+b\n" for path in paths)
    return RepositoryTask(id_, repo, repo.encode().hex(), "pytest", solution, ("t.py::a",), ("t.py::b",))


def test_each_task_has_the_oldest_version_that_holds_it(tmp_path):
    tasks = [TOTAL, replace(TOTAL, id="raises", tests=(TaskTest([1], raises="TypeError"), TaskTest([]))), make_task()]
    write_tasks(path := tmp_path / "tasks.jsonl", tasks)
    assert list(read_tasks(path)) == tasks
    assert [json.loads(line)["schema"] for line in path.read_text().splitlines()] == [1, 2, 3]


WHOLE, SMALL = to_record(make_task()), to_record(TOTAL)


@pytest.mark.parametrize(
    ("record", "message"),
    [
        (WHOLE | {"commit": "--all"}, "'commit' is '--all'"),
        (WHOLE | {"fail_to_pass": []}, "'fail_to_pass' is empty"),
        (WHOLE | {"fail_to_pass": "t.py::a"}, "'fail_to_pass' must be a list"),
        (WHOLE | {"pass_to_pass": ["a", "-p"]}, r"'pass_to_pass\[1\]' is '-p'"),
        (WHOLE | {"pass_to_pass": ["a\0b"]}, r"'pass_to_pass\[0\]' is"),
        (WHOLE | {"pass_to_pass": ["t.py::a"]}, "is in both"),
        (WHOLE | {"hidden_tests": ["t.py::b"]}, "in 'hidden_tests' but not"),
        (WHOLE | {"hidden_test": ["t.py::a"]}, "Did you mean 'hidden_tests'"),
        (WHOLE | {"solution": "def f(): pass"}, "'solution' is not a patch"),
        (SMALL | {"tests": [{"args": []}]}, r"'tests\[0\].expected' is missing"),
        (SMALL | {"tests": [{"args": [], "expected": 1, "raises": "E"}]}, "has both"),
        (SMALL | {"tests": [{"args": [], "raises": "ValueError: no"}]}, "the name of a class"),
        ({"instance_id": "a", "FAIL_TO_PASS": []}, "cases import swe-bench"),
    ],
)
def test_a_bad_task_is_named_with_its_line(tmp_path, record, message):
    (path := tmp_path / "tasks.jsonl").write_text(json.dumps(record))
    with pytest.raises(ReviewlabError, match=f"line 1: .*{message}"):
        list(read_tasks(path))


def test_a_repository_task_is_not_taken_for_a_case(tmp_path):
    write_tasks(path := tmp_path / "tasks.jsonl", [make_task()])
    with pytest.raises(ReviewlabError, match="a debugging task, and not a case"):
        list(read_cases(path))


@given(st.lists(st.sets(st.sampled_from("abcdefghij"), min_size=1, max_size=2), min_size=1, max_size=15))
def test_no_file_is_fixed_on_both_sides(paths):
    tasks = split_tasks([make_task(str(number), sorted(own)) for number, own in enumerate(paths)])
    train, test = (
        {at for task in tasks if task.split == name for at in paths[int(task.id)]} for name in ("train", "test")
    )
    assert train
    assert train.isdisjoint(test)


def test_joined_files_are_split_by_repository_or_by_file(tmp_path):
    tasks = [make_task(f"{repo}-{at}", [f"{at}.py"], f"acme/{repo}") for repo in "ab" for at in range(5)]
    write_tasks(path := tmp_path / "tasks.jsonl", [*tasks, TOTAL])

    def list_test(*flags):
        split_command.main([str(path), "-o", str(path), *flags], standalone_mode=False)
        assert list(read_tasks(path))[-1] == TOTAL
        return [task.repo for task in read_tasks(path) if task.split == "test"]

    assert list_test() in (["acme/a"] * 5, ["acme/b"] * 5)
    assert len(list_test("--by", "file")) == 2
