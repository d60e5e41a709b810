"""Validates a JSON object as a debugging task of either kind, and names the first thing that is wrong."""

import keyword
import re
import sys
from dataclasses import replace
from typing import Any

from reviewlab.core.case import DebugTask, RepositoryTask, Task, TaskTest
from reviewlab.core.errors import ReviewlabError
from reviewlab.evals.cases.validation import build_record, check_commit, keep_known_keys

_SMALL_KEYS = frozenset({"entry_point", "buggy_code"})
_REPOSITORY_KEYS = frozenset({"fail_to_pass", "pass_to_pass", "test_command", "bug_patch", "test_patch"})
_FILE_HEADER = re.compile(r"^(?:diff --git |\+\+\+ )", re.MULTILINE)
# In ids that are joined by NULs: one that is blank, or that a test runner would take for an option.
_BAD_TEST_ID = re.compile(r"\0(?:-|\s*\0)")


def is_task(record: dict[str, Any]) -> bool:
    return "files" not in record and not (_SMALL_KEYS | _REPOSITORY_KEYS).isdisjoint(record)


def parse_task(record: dict[str, Any]) -> Task:
    refuse_instance(record)
    if _SMALL_KEYS.isdisjoint(record) and not _REPOSITORY_KEYS.isdisjoint(record):
        return parse_repository_task(record)
    return _parse_small_task(record)


def refuse_instance(record: dict[str, Any]) -> None:
    if "instance_id" in record and "id" not in record:
        if "model_patch" in record:
            raise ReviewlabError("it is a SWE-bench prediction", "Score it with `reviewlab bench score TASKS FILE`.")
        raise ReviewlabError("it is a SWE-bench instance", "Convert the file with `reviewlab cases import swe-bench`.")


def _parse_small_task(record: dict[str, Any]) -> DebugTask:
    known = keep_known_keys(DebugTask, record)
    if isinstance(tests := known.get("tests"), list):
        known["tests"] = [_keep_test_keys(test, f"tests[{index}]") for index, test in enumerate(tests)]
    task = build_record(DebugTask, known)
    if not _is_name(task.entry_point):
        raise ReviewlabError(f"'entry_point' is {task.entry_point!r}", "Give the name of the function to call.")
    if not task.tests:
        raise ReviewlabError("'tests' is empty", "Give at least one, or any code would pass.")
    for index, test in enumerate(task.tests):
        if test.raises is not None and not all(map(_is_name, test.raises.split("."))):
            remedy = "Give the name of a class, such as ValueError or json.JSONDecodeError."
            raise ReviewlabError(f"'tests[{index}].raises' is {test.raises!r:.80}", remedy)
    return task


def _keep_test_keys(record: Any, where: str) -> Any:
    known = keep_known_keys(TaskTest, record, f"{where}.")
    if not isinstance(known, dict):
        return known
    if "raises" in known and "expected" in known:
        raise ReviewlabError(f"'{where}' has both 'expected' and 'raises'", "A call returns or raises: remove one.")
    if "raises" not in known and "expected" not in record:
        remedy = "Give what the call returns, or as 'raises' the name of its exception."
        raise ReviewlabError(f"the key '{where}.expected' is missing", remedy)
    return known


def _is_name(text: str) -> bool:
    return text.isidentifier() and not keyword.iskeyword(text)


def parse_repository_task(record: dict[str, Any]) -> RepositoryTask:
    task = build_record(RepositoryTask, keep_known_keys(RepositoryTask, record))
    check_commit(task.commit)
    for key in ("repo", "test_command", "solution"):
        if not getattr(task, key).strip():
            raise ReviewlabError(f"'{key}' is empty")
    for key in ("solution", "bug_patch", "test_patch"):
        if (patch := getattr(task, key)) and not _FILE_HEADER.search(patch):
            raise ReviewlabError(f"'{key}' is not a patch", "Give it as `git diff` prints it.")
    if not task.fail_to_pass:
        raise ReviewlabError("'fail_to_pass' is empty", "Give at least one test, or any patch would pass.")
    for key in ("fail_to_pass", "pass_to_pass", "also_required"):
        _check_test_ids(getattr(task, key), key)
    failing = set(task.fail_to_pass)
    if both := failing.intersection(task.pass_to_pass):
        raise ReviewlabError(f"{min(both)!r:.200} is in both 'fail_to_pass' and 'pass_to_pass'", "Remove one.")
    if strays := set(task.hidden_tests) - failing:
        raise ReviewlabError(f"{min(strays)!r:.200} is in 'hidden_tests' but not in 'fail_to_pass'", "Add it there.")
    # The tasks of a repository list nearly the same tests, so one copy of each id serves them all.
    passing, others = (tuple(map(sys.intern, tests)) for tests in (task.pass_to_pass, task.also_required))
    return replace(task, pass_to_pass=passing, also_required=others)


def _check_test_ids(tests: tuple[str, ...], key: str) -> None:
    """They reach a command line. There can be tens of thousands, so one search looks at them all."""
    joined = "\0".join(("", *tests, ""))
    if joined.count("\0") == len(tests) + 1 and not _BAD_TEST_ID.search(joined):
        return
    index = next(index for index, test in enumerate(tests) if "\0" in test or _BAD_TEST_ID.match(f"\0{test}\0"))
    raise ReviewlabError(f"'{key}[{index}]' is {tests[index]!r:.80}", "Give the id of a test.")
