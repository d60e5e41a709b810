"""The rules about a removed step: their fixes, what may not excuse them, and how a fix is found to be undone."""

import pytest

import reviewlab

STEPS = {
    "escape-removed": (
        "import html\n",
        "    return '<b>' + html.escape(a) + '</b>'\n",
        "    return '<b>' + a + '</b>'\n",
    ),
    "conversion-removed": ("", "    a = a.strip()\n    return table[a]\n", "    return table[a]\n"),
    "copy-removed": ("", "    return sort_in_place(list(a))\n", "    return sort_in_place(a)\n"),
    "timeout-removed": ("import requests\n", "    return requests.get(a, timeout=5)\n", "    return requests.get(a)\n"),
    "await-removed": ("", "    await a.save()\n", "    a.save()\n"),
    "cleanup-removed": (
        "",
        "    f = open(a)\n    f.read()\n    f.close()\n    return 1\n",
        "    f = open(a)\n    f.read()\n    return 1\n",
    ),
    "failure-silenced": (
        "",
        "    if a < 0:\n        raise ValueError(a)\n    return a\n",
        "    if a < 0:\n        return None\n    return a\n",
    ),
    "lock-removed": ("", "    with a.lock:\n        a.total += 1\n", "    a.total += 1\n"),
    "handler-removed": (
        "",
        "    try:\n        return int(a)\n    except ValueError:\n        return 0\n",
        "    return int(a)\n",
    ),
}
FIXABLE = [name for name in STEPS if name not in ("lock-removed", "handler-removed")]


def find(rule, files):
    return [
        finding for finding in reviewlab.review(reviewlab.Change.from_texts(files)).findings if finding.rule == rule
    ]


@pytest.mark.parametrize("rule", FIXABLE)
def test_the_fix_restores_the_old_code(rule):
    imports, *bodies = STEPS[rule]
    before, after = (f"{imports}async def run(a):\n{body}" for body in bodies)
    (finding,) = find(rule, {"a.py": (before, after)})
    lines = after.split("\n")
    lines[finding.fix.start_line - 1 : finding.fix.end_line] = [finding.fix.replacement]
    assert "\n".join(lines) == before


def test_no_fix_is_offered_once_its_import_is_gone():
    imports, old, new = STEPS["escape-removed"]
    (finding,) = find("escape-removed", {"a.py": (f"{imports}def run(a):\n{old}", f"def run(a):\n{new}")})
    assert finding.fix is None


@pytest.mark.parametrize("rule", STEPS)
def test_unrelated_edits_excuse_nothing(rule):
    imports, old, new = STEPS[rule]
    before = f"{imports}async def run(a):\n    # TODO: a legacy workaround\n{old}"
    unrelated = "    if verbose:\n        await announce(verbose)\n"
    after = f"{imports}from news import announce\n@traced\nasync def run(a, verbose):\n{unrelated}{new}"
    helper = (
        "async def announce(text):\n    with open('log') as log, lock:\n        post(escape(text.strip()), timeout=1)\n"
    )
    assert len(find(rule, {"a.py": (before, after), "news.py": (None, helper)})) == 1


BUGGY = {"pages.py": "def count(a, b):\n    return a // b\n", "sizes.py": "def size(a):\n    return a * 1000\n"}
FIXED = {"pages.py": "def count(a, b):\n    return -(-a // b)\n", "sizes.py": "def size(a):\n    return a * 1024\n"}


@pytest.mark.parametrize(("reverted", "expected"), [(["pages.py"], []), (list(BUGGY), ["fix-undone"])])
def test_only_a_whole_fix_counts_as_undone(repo, reverted, expected):
    repo.commit(BUGGY)
    repo.commit(FIXED, "Fix the rounding")
    repo.write({path: BUGGY[path] for path in reverted})
    review = repo.review()
    assert ([finding["rule"] for finding in review["findings"]], review["exit"]) == (expected, 0)


def test_an_undone_fix_that_another_rule_reports_is_said_once(repo):
    before, after = (f"def run(a):\n    return table[{key}]\n" for key in ("a", "a.lower()"))
    repo.commit({"a.py": before})
    repo.commit({"a.py": after}, "Fix the lookup of capitals")
    repo.write({"a.py": before})
    review = repo.review()
    assert [finding["rule"] for finding in review["findings"]] == ["conversion-removed"]
    assert [held["why"] for held in review["withheld"]] == ["duplicate: conversion-removed reports it"]
