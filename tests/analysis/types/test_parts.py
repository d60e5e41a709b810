import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from reviewlab.analysis.languages.python.runtime import find_minimum, parse_lower_bound
from reviewlab.analysis.types import modules as loading
from reviewlab.analysis.types.checker import UNKNOWN_MODULE, hide_literals
from reviewlab.analysis.types.faults import name_class
from reviewlab.analysis.types.modules import Modules
from reviewlab.core.project import TextTree


def open_modules(texts):
    return Modules(TextTree(texts), {}, ())


@pytest.mark.parametrize(
    ("specifier", "minor"),
    [
        (">=3.9", 9), (">= 3.10, <4", 10), ("<3.13,>=3.8.1", 8), (">3.8", 8), ("~=3.11", 11), ("==3.12.*", 12),
        ("^3.12 || ^3.9", 9), ("3.10", 10), (">=3.7, != 3.9.7", 7), ("< 3.12", None), ("*", None),
        (">=2.7, !=3.0.*, !=3.1.*", None), ("~2.7 || ^3.5", None),
    ],
)  # fmt: skip
def test_lower_bound(specifier, minor):
    assert parse_lower_bound(specifier) == (minor and (3, minor))


@pytest.mark.parametrize(
    ("texts", "minor"),
    [
        ({"setup.py": "if sys.version_info < (3, 9):\n    sys.exit('Too old')"}, 9),
        ({"setup.py": "if sys.version_info < (3, 11):\n    needs.append('tomli')"}, None),
        ({"setup.cfg": "[options]\npython_requires = >=3.9\n"}, 9),
        ({"setup.py": "# python_requires='>=3.5'\nsetup(\n    python_requires='>=3.9',\n)"}, 9),
        ({"pyproject.toml": '[tool.poetry.dependencies]\nrich = "1"\npython = "^3.9"\n'}, 9),
        ({"pyproject.toml": '[tool.poetry.dependencies]\n[tool.other]\npython = "3.9"\n'}, None),
        ({"setup.cfg": "python_requires = >=3.9", "api/pyproject.toml": 'requires-python = ">=3.12"'}, 12),
        ({"setup.cfg": "python_requires = >=3.9", "api/pyproject.toml": "[project]"}, None),
        ({"setup.cfg": "python_requires = >=3.9", "api/a.py": '# /// script\n# requires-python = ">=3.13"\n# ///'}, 13),
    ],
)
def test_minimum_is_the_nearest_declared(texts, minor):
    minimum = find_minimum("api/a.py", texts.get("api/a.py", ""), texts.get)
    assert (minimum and minimum.version[1]) == minor


@pytest.mark.parametrize(
    ("written", "name"),
    [
        ("list[str | int]", "list"), ("None", "None"), ("Order | None", "Order"), ("<class 'Order'>", "Order"),
        ("str & ~AlwaysFalsy", "str"), ("str | bytes", None), ("Unknown | None", None), ("Order & ~Refund", None),
        ("Mapping[str, int]", None), ("T@sort", None),
    ],
)  # fmt: skip
def test_a_type_is_one_class_or_none(written, name):
    assert name_class(written) == name


@seed(1)
@settings(max_examples=60, deadline=None, database=None)
@given(st.lists(st.text('ab"\\[]`, '), min_size=1, max_size=3))
def test_no_part_of_a_literal_stays_in_a_message(values):
    literals = ", ".join('"' + value.replace("\\", "\\\\").replace('"', '\\"') + '"' for value in values)
    assert hide_literals(f"Type `list[Literal[{literals}]]`") == "Type `list[str]`"


def test_only_imports_within_the_limit_are_loaded():
    chain = {f"m{number}.py": f"import m{number + 1}\nclass C(m{number + 1}.C): ..." for number in range(9)}
    chain["m2.py"] += "\nimport other"
    program = open_modules({**chain, "other.py": ""}).gather({"m0.py": chain["m0.py"]})
    assert program.list_loaded() == [f"m{number}.py" for number in range(loading.MAX_DEPTH + 1)]
    assert program.texts[f"m{loading.MAX_DEPTH + 1}.py"] == UNKNOWN_MODULE


def test_a_path_that_leaves_the_tree_is_never_written():
    texts = {"a/b.py": "from ... import c\nimport d", "../c.py": "", "a/../../d.py": ""}
    assert list(open_modules(texts).gather(texts).texts) == ["a/b.py"]
