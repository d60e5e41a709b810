"""The simulation of module loading, checked against Python's own import system."""

import importlib
import importlib.abc
import importlib.util
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reviewlab import Change
from reviewlab.analysis.imports.graph import ImportGraph
from reviewlab.analysis.imports.simulation import Simulation
from reviewlab.analysis.symbols.sources import Sources

PACKAGE = "simulated_shop"
MODULES = ("__init__", "a", "b", "c")
FORMS = (
    "from {absolute} import value_{name}",
    "from .{relative} import (\n    value_{name},  # a comment\n)",
    "import {absolute}",
    "import {absolute} as other_{name}\nseen = other_{name}.value_{name}",
    "def later():\n    from {absolute} import value_{name}",
)


@st.composite
def packages(draw):
    files = {}
    for module in MODULES:
        others = st.sampled_from([other for other in MODULES if other != module])
        statements = [f"value_{module} = 1"]
        for name, form in draw(st.lists(st.tuples(others, st.sampled_from(FORMS)), max_size=2)):
            relative = "" if name == "__init__" else name
            statements.append(form.format(name=name, relative=relative, absolute=f"{PACKAGE}.{relative}".rstrip(".")))
        files[f"{PACKAGE}/{module}.py"] = "\n".join(draw(st.permutations(statements))) + "\n"
    return files


class TextImporter(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    def __init__(self, files):
        self.files = files

    def find_spec(self, name, path, target=None):
        is_ours = name == PACKAGE or f"{name.replace('.', '/')}.py" in self.files
        return importlib.util.spec_from_loader(name, self, is_package=name == PACKAGE) if is_ours else None

    def exec_module(self, module):
        name = module.__name__.partition(".")[2] or "__init__"
        exec(self.files[f"{PACKAGE}/{name}.py"], vars(module))


def fails_in_python(files, entry):
    sys.meta_path.insert(0, importer := TextImporter(files))
    try:
        importlib.import_module(f"{PACKAGE}.{entry}")
    except (ImportError, AttributeError):
        return True
    finally:
        sys.meta_path.remove(importer)
        for name in [name for name in sys.modules if name.startswith(PACKAGE)]:
            del sys.modules[name]
    return False


@pytest.mark.filterwarnings("ignore:The recursion limit")  # a `Document` raises it
@settings(max_examples=150, derandomize=True, deadline=None)
@given(packages(), st.sampled_from(MODULES[1:]))
def test_a_start_fails_exactly_when_it_does_in_python(files, entry):
    project = Sources.of(Change.from_texts({path: (None, text) for path, text in files.items()})).symbols("new")
    failure = Simulation(ImportGraph(project, "python"), set(files)).start(f"{PACKAGE}/{entry}.py")
    assert (failure is not None) == fails_in_python(files, entry)
