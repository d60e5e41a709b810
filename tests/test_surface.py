"""A program written against one release works with every later one, so what is public is pinned."""

import re

import pytest

from tests.support.manual import PAGES, ROOT, blocks, read
from tests.support.surface import MODULES, pinned, surface


def test_no_promise_is_broken():
    assert sorted(pinned() - surface()) == []


def test_no_promise_is_made_by_accident():
    assert sorted(surface() - pinned()) == [], "to promise these for good, run: python -m tests.support.surface"


@pytest.mark.parametrize("module", MODULES)
def test_the_docs_name_each_public_module(module):
    assert f"`{module}`" in read("python.md")


def test_examples_import_only_what_is_public():
    programs = [block.code for page in PAGES for block in blocks(page) if block.language == "python"]
    programs += [path.read_text() for path in (ROOT / "examples").glob("*.py")]
    imports = re.findall(r"^\s*from (reviewlab[\w.]*) import ([^#\n]+)", "\n".join(programs), re.M)
    used = {f"python {module}.{name.strip()}" for module, names in imports for name in names.split(",")}
    assert used
    assert sorted(used - pinned()) == []
