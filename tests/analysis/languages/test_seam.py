"""A language is one folder and one registry line, and costs nothing until a file of it is read."""

import ast
import re
import subprocess
import sys
from pathlib import Path

import pytest

import reviewlab
from reviewlab.analysis.languages.registry import LANGUAGES, languages_with
from reviewlab.analysis.syntax.language import list_tables, load_table
from reviewlab.rules.registry import load_rules

ROOT = Path(reviewlab.__file__).parent
FOLDER = ROOT / "analysis/languages"
FAMILIES = sorted({entry.family for entry in LANGUAGES})
TABLES = {path.stem for path in FOLDER.glob("*.py")} - {"__init__"} | {"scoping"}
# They run ty and ruff, or read notebooks, and all of that is Python's alone.
FOR_PYTHON = (
    "analysis/types/",
    "analysis/languages/embedded.py",
    "rules/ruff.py",
    "rules/interfaces/library_misuse.py",
)


def list_faults(path):
    name = path.relative_to(ROOT).as_posix()
    foreign = {one for one in FAMILIES if not name.startswith(f"analysis/languages/{one}/")}
    foreign -= {"python"} if name.startswith(FOR_PYTHON) else set()
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.ImportFrom):
            imported = [f"{node.module}.{alias.name}." for alias in node.names]
            if any(f".languages.{family}." in one for family in foreign for one in imported):
                yield f"{name}:{node.lineno} imports a language's folder"
        elif isinstance(node, ast.Compare) and ast.unparse(node.left).endswith((".family", "language.name")):
            if any(isinstance(one, ast.Constant | ast.Tuple) for one in node.comparators):
                yield f"{name}:{node.lineno} tests a language's name"
        elif isinstance(node, ast.Dict) and sum(getattr(key, "value", "") in FAMILIES for key in node.keys) > 1:
            yield f"{name}:{node.lineno} is a table by language"


def test_no_analysis_or_rule_knows_a_language_by_name():
    paths = [path for package in ("analysis", "rules", "retrieval") for path in (ROOT / package).rglob("*.py")]

    paths.remove(ROOT / "rules/custom/languages.py")  # those are ast-grep's

    assert [fault for path in paths for fault in list_faults(path)] == []


def test_each_folder_has_a_registry_line():
    assert sorted(path.parent.name for path in FOLDER.glob("*/syntax.py")) == FAMILIES


@pytest.mark.parametrize("family", FAMILIES)
def test_each_table_in_a_folder_loads(family):
    assert "scoping" in list_tables(family)
    assert all(load_table(family, table) for table in list_tables(family) & TABLES)


def test_a_rule_that_traces_data_flow_names_no_language_without_it():
    rules = [rule for rule in load_rules().values() if rule.name.endswith("-injection") and rule.languages]

    assert rules
    assert all(set(rule.languages) <= set(languages_with("flow")) for rule in rules)


@pytest.mark.parametrize(
    ("path", "code", "family"),
    [
        ("a.py", "def f(x):\n    return x.a + {}\n", "python"),
        ("a.go", "package a\nfunc f() int {{ return {} }}\n", "go"),
    ],
)
def test_a_review_imports_only_the_languages_that_it_reads(repo, path, code, family):
    others = {f"other.{entry.suffixes[0]}": "\n" for entry in LANGUAGES}
    repo.commit(others | {path: code.format(1)})
    repo.commit({path: code.format(2)})

    command = [sys.executable, "-v", "-m", "reviewlab", "review", "--commit", "HEAD"]
    log = subprocess.run(command, cwd=repo.root, capture_output=True, text=True, check=True).stderr
    modules = re.findall(r"(?m)^import '([\w.]+)'", log)

    assert {one for one in FAMILIES if f"reviewlab.analysis.languages.{one}" in modules} == {family}
    assert {name for name in modules if name.startswith("tree_sitter_") and "." not in name} == {
        f"tree_sitter_{family}"
    }
