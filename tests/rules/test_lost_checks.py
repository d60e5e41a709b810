"""What does and does not excuse a lost check, and the fixes that put one back."""

import pytest

from reviewlab import Change
from reviewlab.core.project import Project
from reviewlab.engine.reviewers.builtin import BuiltinReviewer
from reviewlab.rules.example import Example
from reviewlab.rules.registry import load_rules
from reviewlab.settings.schema import Policy

OWN = ("guard-removed", "condition-weakened", "case-no-longer-handled", "bound-loosened", "fallback-removed")


def split(path, diff):
    lines = [line for line, _ in Example({path: diff}).parse()[path]]
    return tuple("".join(f"{line[1:]}\n" for line in lines if line[0] != mark) for mark in "+-")


def review(files, context=None):
    change = Change.from_texts(files)
    policy = Policy(rules={name: "off" for name in load_rules() if name not in OWN})
    result = BuiltinReviewer(policy).review(change, Project.of(change, context))
    assert not result.failed
    return result


def look_up(*written, head=""):
    """A function that loses the null check of a looked-up user, and gains these lines."""
    start, end = f"{head}def name(users, key, off):\n    user = users.get(key)\n", "    return user.name\n"
    new = "".join(f"    {line}\n" for line in written)
    return {"a.py": (f"{start}    if user is None:\n        return ''\n{end}", start + new + end)}


@pytest.mark.parametrize(
    "written",
    [
        ["logging.info('found %s', user)"],
        ["count(key, default=1)"],
        ["# legacy workaround: checked by the caller"],
        ["if off:", "    return ''"],
        ["if key is None:", "    return ''"],
        ["if user.is_hidden:", "    return ''"],
        ["remember(user)"],
        ["try:", "    count(key)", "except AttributeError:", "    pass"],
        [f"step{number}(key)" for number in range(60)],
    ],
    ids=lambda written: written[0],
)
def test_nothing_unrelated_excuses_a_null_that_is_dereferenced(written):
    (finding,) = review(look_up(*written, head="def remember(user):\n    SEEN.append(user)\n")).findings
    assert (finding.rule, finding.severity) == ("guard-removed", "major")


@pytest.mark.parametrize(
    ("test", "is_excused"), [("person is None", True), ("not person", True), ("person == 1", False)]
)
def test_a_callee_in_another_file_is_read(test, is_excused):
    helper = f"def known(person):\n    if {test}:\n        raise LookupError\n"
    result = review(look_up("known(user)", head="from checks import known\n"), {"checks.py": helper})
    assert [held.why.partition(":")[0] for held in result.withheld] == ["checked-by-callee"] * is_excused
    assert len(result.findings) == (not is_excused)


@pytest.mark.parametrize(("second", "is_excused"), [("if rows:\n        first(rows)", True), ("first(rows)", False)])
def test_every_caller_must_have_the_check_that_was_hoisted(second, is_excused):
    before, after = "def first(items):\n    if not items:\n        return 0\n", "def first(items):\n"
    caller = "from a import first\ndef show(rows):\n    {}\n"
    context = {"b.py": caller.format("if len(rows) > 0:\n        first(rows)"), "c.py": caller.format(second)}
    files = {"a.py": (before + "    return items[0]\n", after + "    return items[0]\n")}
    assert bool(review(files, context).findings) != is_excused


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("if not (a is not None and b > 0):\n  return", "if a is None or b <= 0:\n  return"),
        ("if len(a) == 0:\n  return", "if not a:\n  return"),
        ("if a is None:\n  return", "c = a\n if c is None:\n  return"),
        ("if not a:\n  return\n if a is None:\n  return", "if not a:\n  return"),
        ("if b < 1:\n  return\n if b == 0:\n  return", "if b < 1:\n  return"),
        ("if a and b:\n  return\n if a and not b:\n  stop()", "if a and b:\n  return\n if a:\n  stop()"),
    ],
)
def test_a_test_that_is_still_implied_is_no_loss_at_all(old, new):
    result = review({"a.py": tuple(f"def f(a, b):\n {test}\n return a[0] / b\n" for test in (old, new))})
    assert not result.findings + result.withheld


def test_a_test_of_an_earlier_value_of_the_variable_does_not_count():
    start, check = "def f(rows):\n row = rows.get(1)\n", " if row is None:\n  return\n"
    second = f"{start}{check} row = rows.get(2)\n"
    (finding,) = review({"a.py": (f"{second}{check} row.go()\n", f"{second} row.go()\n")}).findings
    assert (finding.start_line, finding.severity) == (6, "major")


@pytest.mark.parametrize(
    "start",
    [
        "row = None\n if key:\n  row = load()\n if key:",
        "if key in rows:\n  row = rows.get(key)",
    ],
)
def test_a_null_that_another_test_rules_out_does_not_block(start):
    head = f"def f(rows, key):\n {start}\n"
    result = review({"a.py": (f"{head}  if row is None:\n   return\n  row.go()\n", f"{head}  row.go()\n")})
    assert [finding.severity for finding in result.findings] == ["minor"]


def test_a_finding_names_the_innermost_function():
    diff = """
         function outer(rows) {
           function first(items) {
        -    if (items.length === 0) return null;
             return items[0].id;
           }
           return rows.map(first);
         }
    """
    (finding,) = review({"a.js": split("a.js", diff)}).findings
    assert finding.title.startswith("`first` lost")


@pytest.mark.parametrize(
    "example",
    [pytest.param(example, id=f"{name}-{at}") for name in OWN for at, example in enumerate(load_rules()[name].bad)],
)
def test_a_fix_brings_back_the_line_that_was_lost(example):
    ((path, diff),) = example.files.items()
    before, after = split(path, diff)
    (finding,) = review({path: (before, after)}).findings
    if "no longer protects" in finding.title:
        assert not finding.fix
        return
    lines, fix = after.split("\n"), finding.fix
    assert "\n".join(lines[fix.start_line - 1 : fix.end_line]) == fix.original
    lines[fix.start_line - 1 : fix.end_line] = [fix.replacement]
    assert set(before.split("\n")) <= set("\n".join(lines).split("\n"))
    assert not review({path: (before, "\n".join(lines))}).findings


def test_no_fix_undoes_what_the_change_wrote_on_the_same_line():
    texts = ("def f(d):\n return d.get('a', 1)\n", "def f(d):\n return int(d['a'])\n")
    assert [finding.fix for finding in review({"a.py": texts}).findings] == [None]


def test_the_command_restores_a_check_and_says_it_once(repo):
    before, after = look_up()["a.py"]
    repo.commit({"a.py": before})
    repo.write({"a.py": after})
    assert [finding["rule"] for finding in repo.review()["findings"]] == ["guard-removed"]
    assert repo.run("fix", "--apply").returncode == 0
    assert (repo.root / "a.py").read_text() == before


def test_a_literal_that_becomes_a_parameter_does_not_excuse_a_lost_length_check():
    before = "def port(url):\n    parts = url.split(':')\n    if len(parts) < 2:\n        return '80'\n"
    after, end = "def port(url, mark):\n    parts = url.split(mark)\n", "    return parts[1]\n"
    assert [finding.rule for finding in review({"a.py": (before + end, after + end)}).findings] == ["guard-removed"]
