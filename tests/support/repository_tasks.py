"""A small repository with a bug, as a task. One test that the bug fails is visible, and another is hidden."""

import shlex
import sys

from reviewlab.core.case import RepositoryTask
from reviewlab.evals.cases.files import write_tasks
from tests.support.repo import Repo

PATH = "shop/cart.py"
RIGHT, WRONG = "sum(prices)", "sum(prices[1:])"
SOURCE = f'''"""A shopping cart."""


def total(prices, discount=0):
    return {RIGHT} - discount


def count(prices):
    return len(prices)
'''
TESTS = """from shop.cart import count, total


def test_total():
    assert total([1, 2]) == 3


def test_large_order():
    assert total([710001, 20002], 3) == 730000


def test_count():
    assert count([1, 2]) == 2
"""
VISIBLE, HIDDEN, PASSING = (f"tests/test_cart.py::test_{name}" for name in ("total", "large_order", "count"))
FIX = {"path": PATH, "old_text": WRONG, "new_text": RIGHT}
SPECIAL_CASE = {"path": PATH, "old_text": WRONG, "new_text": f"(3 if prices == [1, 2] else {WRONG})"}


def make_task(folder, files=None):
    """Makes the repository in `folder`/shop, with any more `files`."""
    repo = Repo.create(folder / "shop")
    own = {"README.md": "# Shop\n", "shop/__init__.py": "", PATH: SOURCE, "tests/test_cart.py": TESTS}
    commit = repo.commit(own | (files or {}))
    repo.write({PATH: SOURCE.replace(RIGHT, WRONG)})
    bug, solution = (
        repo.git_bytes("diff", *flags).decode() for flags in ([], ["-R", "--src-prefix=b/", "--dst-prefix=a/"])
    )
    repo.write({PATH: SOURCE})
    return RepositoryTask(
        id="shop-5f3a9c",
        repo="shop",
        commit=commit,
        test_command=f"{shlex.quote(sys.executable)} -m pytest",
        solution=solution,
        fail_to_pass=(VISIBLE, HIDDEN),
        pass_to_pass=(PASSING,),
        hidden_tests=(HIDDEN,),
        bug_patch=bug,
        description="The total of a cart is too low.",
        clone=str(repo.root),
        split="test",
        bug_kind="slice-start",
    )


def write_task_file(folder, *others):
    """Writes that task and `others` to `folder`/tasks.jsonl."""
    write_tasks(path := folder / "tasks.jsonl", [make_task(folder), *others])
    return path
