import pytest

from reviewlab.analysis.languages.paths import module_of, share_a_package
from reviewlab.analysis.languages.registry import LANGUAGES, language_of, suffixes_like
from reviewlab.analysis.syntax.document import Document
from reviewlab.core.paths import language_name


@pytest.mark.parametrize("entry", LANGUAGES, ids=lambda entry: entry.suffixes[0])
def test_a_language_owns_its_suffixes_and_its_grammar_loads(entry):
    language = entry.load()
    assert (language.name, language.family) == (entry.name, entry.family)
    for suffix in entry.suffixes:
        assert language_of(f"src/a.{suffix}") is language
        assert language_name(f"src/a.{suffix}") == language.name
    assert Document(language, "").outline == []


def test_only_files_of_one_family_can_import_each_other():
    assert {"js", "ts", "tsx"} <= set(suffixes_like("a.mjs"))
    assert suffixes_like("a.go") == ("go",)
    assert suffixes_like("a.rs") == ()


@pytest.mark.parametrize(
    ("path", "module"),
    [
        ("shop/cart.py", "shop/cart"),
        ("shop/__init__.pyi", "shop"),
        ("shop/index.d.ts", "shop"),
        ("shop/Cart.java", "shop/Cart"),
        ("shop/cart.go", "shop"),
    ],
)
def test_a_file_is_imported_by_its_languages_rule(path, module):
    assert module_of(path) == module


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ("src/test/java/shop/CartTest.java", "src/main/java/shop/Cart.java", True),
        ("shop/a.go", "shop/b.go", True),
        ("shop/a.go", "shop/cart/b.go", False),
        ("shop/a.py", "shop/b.py", False),
    ],
)
def test_files_share_a_package_only_where_the_language_has_them(one, other, expected):
    assert share_a_package(one, other) is expected
