import re
from importlib import import_module

from tests.support.manual import read


def test_the_listed_names_can_be_imported():
    rows = re.findall(r"^\| `(reviewlab[\w.]+)` \| (.*?) \|", read("python.md"), re.M)
    assert len(rows) == 7
    for module, names in rows:
        assert [name for name in re.findall(r"\w+", names) if not hasattr(import_module(module), name)] == []
