import ast

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reviewlab.evals.mining.comments import strip_changed_comments


@pytest.mark.parametrize(
    ("path", "written", "left"),
    [
        ("a.py", "x = 1  # was 0\r\n# because\r\n\r\ny = '# not this'\r\n", "x = 1\r\n\r\ny = '# not this'\r\n"),
        ("a.py", 'def f():\n    r"""Why.\n    """\n    return 1\n', "def f():\n    return 1\n"),
        ("a.py", 'class E(Exception):\n    """Why."""\n\nx = 1\n', "class E(Exception):\n    pass\n\nx = 1\n"),
        ("a.py", 'def f():\n    "Why."  # and how\n    return 1\n', "def f():\n    \n    return 1\n"),
        ("a.py", 'run(\n    """select 1"""\n)\nimport a  # noqa: F401\n', None),
        ("A.java", '/** Why. */\nint a = /* how */ f("//");\n', 'int a =   f("//");\n'),
        ("a.go", "s := `\\` // why\n", "s := `\\`\n"),
        ("a.kt", 'val s = """\n// text\n""" // why\n', 'val s = """\n// text\n"""\n'),
        ("a.js", "const a = /https?:\\/\\//, b = `\n// text\n`;\n", None),
    ],
)
def test_new_comments_go_and_code_stays(path, written, left):
    assert strip_changed_comments("", written, path) == ("", left or written)


def test_only_the_comments_that_differ_go_and_they_go_whole():
    before = "# Kept.\na = 1\n# One sentence\n# as it was.\nb = 1\n"
    after = "# Kept.\na = 1\n# One sentence\n# as it is.\nb = 2\n"
    assert strip_changed_comments(before, after, "a.py") == ("# Kept.\na = 1\nb = 1\n", "# Kept.\na = 1\nb = 2\n")


COMMENTS = ["# SECRET", "# it's SECRET \"", "a = 1  # SECRET"]
CODE = ["b = '#'", 'c = """\n# text\n"""', "d = {1:\n    'e'\n    }", "f = (\n    'g'\n    'h'\n)", "i = 'it\\'s'"]
bodies = st.lists(st.sampled_from(COMMENTS + CODE), max_size=6)


@given(bodies, st.sampled_from(['"""SECRET"""', "'SECRET'", "'''a\n    SECRET'''"]))
def test_the_program_is_the_same_without_them(lines, docstring):
    body = "".join(f"    {line}\n" for line in [*lines, "return 1"])
    _, left = strip_changed_comments(None, f"def f():\n    {docstring}\n{body}", "a.py")
    assert "SECRET" not in left
    assert ast.dump(ast.parse(left)) == ast.dump(ast.parse(f"def f():\n{body}"))
