"""`untested-change` from end to end. What counts as changed logic is tested without a run, further down."""

import pytest

from reviewlab import builds
from reviewlab.core.change import Change
from reviewlab.engine.prove.untested import find_untested
from reviewlab.rules.coverage import surviving_mutant, untested_change
from tests.engine.prove.projects import PROJECT, PYTEST, STATS, TESTS, UNGUARDED
from tests.rules.test_examples import build_files
from tests.support.sandboxes import sandbox_or_skip

SIGN = "\n\ndef sign{}(value):\n    if value < 0:\n        return -1  # pragma: no cover\n    return 1\n"
TEST_SIGN = "\n\ndef test_sign():\n    from stats import sign\n    assert sign(1) == 1\n"


def review(repo, *flags):
    sandbox_or_skip()
    return repo.review("--prove", "--test-command", PYTEST, *flags)


def of_rule(findings, name="untested-change"):
    return [finding for finding in findings if finding["rule"] == name]


@pytest.mark.parametrize("rule", [untested_change.RULE, surviving_mutant.RULE], ids=lambda rule: rule.name)
@pytest.mark.parametrize("kind", ["bad", "near_misses"])
def test_the_rules_examples(repo, rule, kind):
    [example] = getattr(rule, kind)
    repo.commit(build_files(example, "old"))
    repo.write(build_files(example, "new"))
    findings = review(repo, *(["--mutants", "1"] if rule is surviving_mutant.RULE else []))["findings"]
    marked = [line[1:].strip() for diff in example.parse().values() for line, marker in diff if marker]
    assert [finding["quote"] for finding in of_rule(findings, rule.name)] == marked


def test_the_changes_own_tests_count_and_its_own_settings_do_not(repo):
    repo.commit(PROJECT | {"old/reviewlab.toml": '[rules]\nuntested-change = "off"\n'})
    repo.write({"stats.py": STATS + SIGN.format(""), "tests/test_stats.py": TESTS + TEST_SIGN})
    repo.write({".coveragerc": "[run]\nomit = stats.py\n", "web.js": "go()\n"})
    repo.write(dict.fromkeys(["old/a.py", "docs/conf.py", "a_pb2.py"], SIGN.format("")))
    result = review(repo)
    [finding] = of_rule(result["findings"])
    assert (finding["title"], finding["start_line"]) == ("No test runs 1 changed line of `sign`", 13)
    assert result["line_coverage"]["files"] == {"stats.py": {"ran": [11, 12, 14], "missed": [13]}}
    assert list(result["line_coverage"]["unknown"]) == ["web.js"]
    assert "The tests ran 3 of 4 changed lines (75%)." in result["notes"]
    assert result["decision"] == "approve"


def test_few_are_shown_and_a_policy_may_grade_them(repo):
    repo.commit(PROJECT | {"core/reviewlab.toml": '[rules]\nuntested-change = "major"\n'})
    repo.write({"stats.py": STATS + "".join(map(SIGN.format, range(9))), "core/a.py": "def f():\n    go(1)\n"})
    result = review(repo)
    assert [finding["severity"] for finding in of_rule(result["findings"])] == ["major", *["minor"] * 6]
    assert (len(of_rule(result["withheld"])), result["decision"]) == (3, "reject")


@pytest.mark.heavy
def test_a_broken_test_withholds_them(repo):
    repo.commit(PROJECT)
    repo.write({"stats.py": UNGUARDED + SIGN.format("")})
    result = review(repo)
    assert (len(of_rule(result["findings"])), len(of_rule(result["withheld"]))) == (0, 1)


@pytest.mark.parametrize(
    ("reaction", "words"), [("assert False", "test_shy passed only without"), ("os.abort()", "run only without it")]
)
def test_coverage_changes_no_tests_result(repo, reaction, words):
    shy = f"\n\ndef test_shy():\n    import os\n    if 'REVIEWLAB_COVERAGE' in os.environ:\n        {reaction}\n"
    repo.commit(PROJECT | {"tests/test_stats.py": TESTS + shy})
    repo.write({"stats.py": STATS + SIGN.format("")})
    result = review(repo)
    assert result["decision"] == "approve"
    assert "Of 4 tests that passed on the base, 4 passed on the new code." in result["notes"]
    [said] = [*result["line_coverage"]["unknown"].values(), *(finding["body"] for finding in result["findings"])]
    assert words in said


def find(files):
    """The findings if the tests ran nothing at all."""
    change = Change.from_texts(files)
    nothing = builds.FileCoverage(frozenset(), frozenset(range(100)))
    results = {path: builds.TestResult(path, path, builds.TestOutcome.PASSED) for path in files}
    run = builds.TestRun(builds.RunStatus.COMPLETED, results, "", None, "", 0, coverage=dict.fromkeys(files, nothing))
    return find_untested(change, [file for file in change.files if file.added], run)[1]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", "import os\nLIMIT = f(3)\nif __name__ == '__main__':\n    main()\n"),
        ("a.py", "def f(a):\n    '''Doc.'''\n    import b\n    if a:\n        logger.info(\n            a)\n"),
        ("a.py", "class A:\n    def f(self):\n        raise NotImplementedError\n"),
        (
            "a.py",
            "class A:\n    def __init__(self, a):\n        self.a = a\n    def get(self):\n        return self.a\n",
        ),
        ("a.py", "class A:\n    def __repr__(self):\n        return f'{self.a}' + b()\n"),
        ("A.java", "class A { int get() { return a; } void f() { if (L.isDebugEnabled()) { LOG.debug(a()); } } }"),
        ("a.ts", "export type A = string\nexport function f(a: A) {\n  console.log(a)\n}\n"),
        (
            "a.go",
            'package a\nfunc (t T) A() int { return t.a }\nfunc f() {\n\tlog.Printf("a")\n\tpanic("unreachable")\n}',
        ),
    ],
)
def test_arid_code_is_left_out(path, text):
    assert find({path: (None, text)}) == []


@pytest.mark.parametrize(
    ("path", "text", "names"),
    [
        (
            "a.py",
            "class A:\n    def f(self, x):\n        def g():\n            go()\n        return math.log(x)\n",
            "A.f",
        ),
        ("a.py", "def f(x):\n    raise ValueError(x)\ndef g(x):\n    return x + 1\n", "f g"),
        ("a.js", "(function () {\n  exports.f = (a) => {\n    go(a)\n  }\n})\n", "f"),
        ("a.go", "package a\nfunc (t T) A() int {\n\treturn t.a + 1\n}\n", "T.A"),
    ],
)
def test_each_function_gets_one_finding(path, text, names):
    titles = [finding.title for finding in find({path: (None, text)}) if "`" in finding.title]
    assert titles == [f"No test runs `{name}`" for name in names.split()]


def test_code_that_only_moves_or_is_laid_out_anew_is_not_new():
    old = "def f(a):\n    go(a, 'b')\n    return a + 1\n"
    assert find({"a.py": (old, None), "b.py": (None, old.replace("f(", "g("))}) == []
    assert find({"a.py": (old, old.replace("a, 'b'", '\n        a, "b",\n    '))}) == []
    assert len(find({"a.py": (old, None), "b.py": (None, old.replace("+", "-"))})) == 1


def test_the_fingerprint_survives_edits_elsewhere():
    texts = SIGN.format(""), "import a\n" + SIGN.format(""), SIGN.format(2)
    [first], [moved], [other] = (find({"a.py": (None, text)}) for text in texts)
    assert first.fingerprint == moved.fingerprint != other.fingerprint
