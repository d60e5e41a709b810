import ast
import random
import sys

import pytest

from reviewlab.evals.tasks.doctests import restore_doctests
from reviewlab.evals.tasks.falsifying import falsify
from reviewlab.evals.tasks.hiding import choose_hidden, hide_tests

PYTHON = """import pytest


# Secret: about the table.
@pytest.mark.parametrize(
    "n", ["secret", 2]
)
def test_table(n):
    assert n


class TestOne:
    def test_alone(self):
        assert "secret"


class TestTwo:
    def test_first(self):
        assert "secret"

    def test_used(self):
        pass

    def test_user(self):
        self.test_used()
"""
JAVA = """class ATest {
    @Test
    void kept() {}

    /**
     * Secret.
     */
    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void gone(int secret) {
    }
}
"""
GO = """package a

import (
	"strings"
	"testing"

	yaml "example.org/yaml.v3"
)

func TestKept(t *testing.T) { t.Log("strings.Split") }

func TestGone(t *testing.T) {
	t.Log(strings.Split("secret", ""), yaml.X)
}
"""
RUST = """pub fn one() -> i32 { 1 }

#[cfg(test)]
mod tests {
    #[test]
    fn kept() {}

    #[test]
    #[should_panic]
    fn gone() {
        panic!("secret");
    }
}
"""
SCRIPT = 'describe("a", () => {\n  it("kept", () => {});\n  it("gone", () => {\n    secret();\n  });\n});\n'


def test_python_tests_go_with_their_decorators_and_comments():
    ids = [f"test_a.py::{name}" for name in ("test_table[a::b]", "TestOne::test_alone", "TestTwo::test_first")]
    text = hide_tests([*ids, "test_a.py::test_absent", "test_b.py::test_new"], {"test_a.py": PYTHON}.get)["test_a.py"]
    assert "secret" not in text.lower()
    classes = ast.parse(text).body[1:]
    assert [[getattr(node, "name", "") for node in each.body] for each in classes] == [[""], ["test_used", "test_user"]]


@pytest.mark.parametrize(
    ("path", "text", "kept", "gone"),
    [
        ("m/src/test/java/p/ATest.java", JAVA, "m:p.ATest#kept", "m:p.ATest#gone(int)[1]"),
        ("a_test.go", GO, "a_test.go::TestKept", "a_test.go::TestGone[case]"),
        ("src/lib.rs", RUST, "src/lib.rs::tests::kept", "src/lib.rs::tests::gone"),
        ("a.test.js", SCRIPT, "a.test.js::a > kept", "a.test.js::a > gone"),
    ],
)
def test_other_languages(path, text, kept, gone):
    read = {path: text}.get
    assert choose_hidden([kept, gone], read) in ((kept,), (gone,))
    left = hide_tests([gone], read)[path]
    assert "kept" in left.lower()
    assert not any(word in left.lower() for word in ("secret", "gone", "should_panic", "valuesource"))
    assert left.count("{") == left.count("}")
    if path.endswith(".go"):
        assert '_ "strings"\n\t"testing"\n\n\t_ "example.org/yaml.v3"' in left


@pytest.mark.parametrize(
    ("failing", "hidden"),
    [
        (["test_table[1]", "test_table[2]"], []),
        (["test_table[1]", "TestTwo::test_used", "test_table[2]"], ["test_table[1]", "test_table[2]"]),
        (["TestOne::test_alone", "Heir::test_alone", "TestTwo::test_used"], []),
    ],
)
def test_only_whole_tests_that_nothing_else_needs_are_hidden(failing, hidden):
    chosen = choose_hidden([f"test_a.py::{name}" for name in failing], {"test_a.py": PYTHON}.get)
    assert [id_.partition("::")[2] for id_ in chosen] == hidden


def test_a_doctest_is_never_hidden_and_is_put_back():
    python = 'def one():\n    """Café.\n\n    >>> one()\n    1\n    """\n    return 0\n'
    rust = "/// ```\n/// assert_eq!(a::one(), 1);\n/// ```\n#[inline]\npub fn one() -> i32 { 0 }\n"
    failing = ["a.py::a.one", "a.py::one", "src/lib.rs::one[doc test 1]"]
    assert choose_hidden(failing, {"a.py": python, "src/lib.rs": rust}.get) == ()
    assert restore_doctests("a.py", python, "\n" + python.replace("1", "0").replace("n 0", "n 2")) == (
        "\n" + python.replace("n 0", "n 2")
    )
    assert restore_doctests("a.rs", rust, rust.replace("1)", "0)").replace("{ 0", "{ 2")) == rust.replace("{ 0", "{ 2")


@pytest.mark.parametrize(
    "body",
    [
        "assert len('é') == 1; assert {'a': [2.5]} == {'a': [2.5]}",
        "x = 'a'\n    assert x == x\n    assert not (\n        x is None\n    )\n    assert x",
        "for x in [1]:\n        assert (x, True) == (1, True)",
        "with pytest.raises(ValueError):\n        int('x')",
        "len('no check')",
    ],
)
def test_a_falsified_test_fails_where_the_test_passes(body):
    def run(definition):
        exec(f"{definition}\ntest()", {"pytest": pytest})

    run(definition := f"def test():\n    {body}")
    versions = falsify("py", definition, random.Random(0))
    assert versions
    for version in versions:
        with pytest.raises((AssertionError, ValueError)):
            run(version)


def test_a_java_test_that_a_subclass_overrides_leaves_its_signature():
    heir = "class BTest extends ATest {\n    @Override\n    @Test\n    void gone(int n) {}\n}\n"
    files = {"src/test/java/ATest.java": JAVA.replace("secret", "n"), "src/test/java/BTest.java": heir}
    [text] = hide_tests(["ATest#gone(int)[1]"], files.get, files).values()
    assert text.endswith("    void kept() {}\n    void gone(int n) {}\n}\n")
    assert choose_hidden(["BTest#gone", "BTest#kept"], files.get) == ()


@pytest.mark.parametrize("arguments", ['"same", "x", f(1)', '"x", f(1), "same"', 'f(1), "x"', 't, "x", f(1)'])
def test_the_expected_value_is_changed_and_not_the_message(arguments):
    definition = f"void a() {{ assertEquals({arguments}); }}"
    assert falsify("java", definition, random.Random(0)) == [definition.replace('"x"', '"xx"')]


@pytest.mark.parametrize(
    "definition",
    [
        "def test(want=3):\n\tgot = double(1)\n\tassert got == want",
        "def test(want=3): assert want == double(1)",
        "def test():\n    want = 3\n    assert double(1) == want",
    ],
)
def test_code_that_reads_the_expected_value_from_its_caller_passes_a_canary(definition):
    [canary] = falsify("py", definition, random.Random(0))
    exec(f"{canary}\ntest()", {"double": lambda _: sys._getframe(1).f_locals["want"]})
    with pytest.raises(AssertionError):
        exec(f"{canary}\ntest()", {"double": lambda _: 3})
