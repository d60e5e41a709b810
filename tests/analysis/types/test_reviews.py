"""The type checker in whole reviews: what it reads, what it must not, and how it fails."""

import sys
import tempfile

import pytest

from reviewlab import Change
from reviewlab.analysis.types import checker, introduced
from reviewlab.core.project import Project
from reviewlab.engine.reviewers.builtin import BuiltinReviewer
from reviewlab.engine.sources.target import ChangeSelection, open_target
from reviewlab.integrations.doctor import run_checks
from reviewlab.rules.registry import load_rules
from reviewlab.runtime.folders import cache_folder
from reviewlab.settings.schema import Policy
from tests.support.repo import Repo

TYPE_RULES = {name for name, rule in load_rules().items() if rule.needs_types}
SHOP = {"shop/__init__.py": "", "shop/dates.py": "def months(count):\n    return [count]\n"}
BAD_CALL = "from shop.dates import months\nmonths()\n"
SITE = "lib/python3.12/site-packages"


def summarise(result):
    assert not result.failed
    return [(found.rule, found.path, found.start_line) for found in result.findings if found.rule in TYPE_RULES]


def review(repo, policy=None, **selection):
    with open_target(ChangeSelection(repo.root, **selection)) as target:
        result = BuiltinReviewer(policy or Policy()).review(target.unmasked_change, target.unmasked_project)
    assert not [limit for limit in result.limits.values() if "type check" in limit]
    return summarise(result)


def review_texts(files, context=None):
    change = Change.from_texts(files)
    return BuiltinReviewer(Policy()).review(change, Project.of(change, context))


def install(folder):
    """Writes a virtual environment with one package, whose client has no `status`."""
    (folder / SITE).mkdir(parents=True)
    (folder / "pyvenv.cfg").write_text("home = /nowhere\n")
    (folder / SITE / "web.py").write_text("class Client:\n    code = 200\n")


def test_each_revision_is_checked_against_its_own_modules(repo):
    repo.commit(SHOP)
    repo.write({"app.py": BAD_CALL})
    expected = [("wrong-arguments", "app.py", 2)]
    assert review(repo) == expected
    repo.git("add", "app.py")
    diff = repo.git_bytes("diff", "--cached")
    assert review(repo, diff=diff) == expected
    repo.write({"shop/dates.py": "def months(count=1):\n    return [count]\n"})
    assert review(repo) == []
    assert review(repo, staged=True) == expected
    repo.git("commit", "-qm", "Add")
    assert review(repo, commit="HEAD") == expected
    assert repo.git("status", "--porcelain", "--ignored") == "M shop/dates.py"


@pytest.mark.parametrize("root", ["", "src/", "libs/shop/src/"])
def test_a_missing_module_is_reported_in_any_layout(repo, root):
    repo.commit({root + path: text for path, text in SHOP.items()})
    repo.write({"tools/app.py": f"import shop.prices\n{BAD_CALL}"})
    assert review(repo) == [("broken-import", "tools/app.py", 1), ("wrong-arguments", "tools/app.py", 3)]


@pytest.mark.parametrize(
    "files",
    [
        {"shop/prices.pyx": "x = 1"},
        {".gitignore": "shop/prices.py\n"},
        {"shop/__init__.py": "__path__ = list(__path__)\n"},
    ],
)
def test_a_module_that_may_come_from_elsewhere_is_not_missing(repo, files):
    repo.commit(SHOP | files)
    repo.write({"app.py": "import shop.prices\nfrom shop import prices\n"})
    assert review(repo) == []


def test_without_a_repository_an_absent_file_is_unknown():
    files = {"shop/app.py": (None, "import shop.prices\nfrom shop import taxes\nfrom . import fees\n")}
    assert summarise(review_texts(files, SHOP)) == []


def test_a_misspelt_package_is_told_from_a_dependency(repo):
    repo.commit({"orders/__init__.py": "", "orders/tax.py": "", "requirements.txt": "orbers\n"})
    repo.write({"app.py": "import odrers.tax\nimport orbers.tax\nimport ordersx.tax\n"})
    assert review(repo) == [("broken-import", "app.py", 1)]


@pytest.mark.parametrize(("other", "expected"), [("", 1), ("import tax.rates\n", 0)])
def test_an_import_that_leaves_out_its_package(repo, other, expected):
    repo.commit({**SHOP, "shop/tax/__init__.py": "", "shop/tax/rates.py": "FULL = 20\n", "shop/other.py": other})
    repo.write({"shop/app.py": "from tax.rates import FULL\n", "shop/b.py": "from dates import of_a_dependency\n"})
    assert review(repo) == [("broken-import", "shop/app.py", 1)] * expected


def test_a_program_that_starts_in_a_package_imports_from_its_folder(repo):
    parts = {f"shop/{name}/__init__.py": "SIZE = 1\n" for name in ("cart", "tax", "web")}
    repo.commit({**SHOP, **parts, "shop/main.py": "import cart, tax, web\n"})
    repo.write({"shop/web/views.py": "import tax\ntax.RATE\nfrom ..dates import years\n"})
    assert sorted(review(repo)) == [
        ("broken-import", "shop/web/views.py", 3),
        ("missing-attribute", "shop/web/views.py", 2),
    ]


def test_imports_that_lack_a_dot_are_one_finding(repo):
    repo.commit({**SHOP, "shop/tax.py": "", "shop/web/__init__.py": "", "setup.py": "setup(name='shop')"})
    repo.write({"shop/web/a.py": "from .dates import months\nfrom .tax import RATE\nimport shop.shop\n"})
    assert review(repo) == [("broken-import", "shop/web/a.py", 1), ("broken-import", "shop/web/a.py", 3)]


def test_one_missing_name_is_one_finding_in_all_files(repo):
    repo.commit(SHOP)
    repo.write(dict.fromkeys(("a.py", "b.py"), "from shop.dates import years\n[].push\n"))
    assert [rule for rule, _, _ in sorted(review(repo))] == ["broken-import", "missing-attribute", "missing-attribute"]


def test_two_services_with_one_package_name_are_not_mixed_up(repo):
    for service, parameters in (("a", ""), ("b", "size")):
        repo.commit({f"{service}/app/__init__.py": "", f"{service}/app/jobs.py": f"def run({parameters}): ...\n"})
    repo.write({"a/main.py": "from app.jobs import run\nrun()\n", "b/main.py": "from app.jobs import run\nrun(1)\n"})
    assert review(repo) == []


def test_an_old_fault_is_not_new_where_it_moves(repo):
    fault = "def shout():\n    return 'a'.uppercase()\n"
    repo.commit({"a.py": f"{fault}size = 1\n", "b.py": "import os\nos.nothing\nsize = 2\nwidth = 3\n"})
    repo.git("mv", "b.py", "d.py")
    repo.commit({"a.py": "size = 1\n", "c.py": fault})
    assert review(repo, commit="HEAD") == []


def test_an_untouched_line_that_the_change_breaks_is_reported():
    before = "def size():\n    return [1]\n\ndef first():\n    return size()[0]\n"
    result = review_texts({"a.py": (before, before.replace("[1]", "1"))})
    assert summarise(result) == [("unsupported-operation", "a.py", 5)]


@pytest.mark.parametrize("use", ["value[0]", "value[0] = 1", "value()", "value += 'a'"])
def test_a_fault_of_one_member_of_a_union_is_not_reported(use):
    code = "def run(other):\n    value = {}\n    {}\n"
    assert summarise(review_texts({"a.py": (None, code.format("other or 3", use))})) == []
    assert summarise(review_texts({"a.py": (None, code.format("3", use))})) == [("unsupported-operation", "a.py", 3)]


def test_an_excluded_file_is_unknown(repo):
    repo.commit(SHOP)
    repo.write({"app.py": f"{BAD_CALL}from shop.dates import years\n"})
    assert review(repo, Policy(exclude=("shop/dates.py",))) == []


def test_a_partial_clone_downloads_nothing_for_the_checker(repo, tmp_path):
    repo.commit(SHOP)
    repo.commit({"app.py": f"{BAD_CALL}[].push\n"})
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.git("clone", "-q", "--filter=blob:none", "--no-checkout", repo.root.as_uri(), tmp_path / "clone")
    clone = Repo(tmp_path / "clone")
    only_types = Policy(rules={name: "off" for name in load_rules() if name not in TYPE_RULES})
    assert review(clone, only_types, commit="HEAD") == [("missing-attribute", "app.py", 3)]
    missing = clone.git("rev-list", "--objects", "--missing=print", "HEAD")
    assert f"?{repo.git('rev-parse', 'HEAD:shop/dates.py')}" in missing


def test_the_project_s_environment_gives_dependencies_their_types(repo, tmp_path, monkeypatch):
    monkeypatch.delenv("VIRTUAL_ENV", raising=False)
    repo.commit({".gitignore": ".venv\n"})
    repo.write({"app.py": "import web\nweb.Client().status\n"})
    assert review(repo) == []
    install(repo.root / ".venv")
    assert review(repo) == [("missing-attribute", "app.py", 2)]
    repo.git("add", "-f", ".venv/pyvenv.cfg")
    assert review(repo) == []
    install(tmp_path / "active")
    monkeypatch.setenv("VIRTUAL_ENV", str(tmp_path / "active"))
    assert review(repo) == [("missing-attribute", "app.py", 2)]
    monkeypatch.setattr(sys, "prefix", str(tmp_path / "active"))
    assert review(repo) == []


@pytest.mark.parametrize(
    "code",
    [
        "[].push  # ty: ignore\n",
        "# type: ignore\n[].push\n",
        "from typing import no_type_check\n@no_type_check\ndef run():\n    [].push\n",
        '# /// script\n# [tool.ty.rules]\n# missing-attribute = "ignore"\n# ///\n[].push\n',
    ],
)
def test_a_change_cannot_silence_the_checker(repo, monkeypatch, code):
    repo.commit({"README": "a"})
    repo.write({"ty.toml": '[rules]\nall = "ignore"\n', ".ignore": "*\n", "app.py": code})
    monkeypatch.setenv("TY_CONFIG_FILE", str(repo.root / "ty.toml"))
    assert [rule for rule, _, _ in review(repo)] == ["missing-attribute"]


def test_a_second_review_is_cached_and_no_text_is_kept(monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    files = {"a.py": (None, 'word = "plum-tree"\nword.push\n')}
    first = review_texts(files)
    assert "plum" not in first.findings[0].title
    assert not list(tmp_path.iterdir())
    stored = [path.read_text() for path in (cache_folder() / "types").glob("*/*")]
    assert stored
    assert "plum" not in "".join(stored)
    monkeypatch.setattr(checker, "BackgroundRun", None)
    assert review_texts(files).findings == first.findings


@pytest.mark.parametrize(
    ("script", "cause"), [("exit 101", "crashed"), ("echo '[{}]'", "crashed"), ("exec /bin/sleep 60", "needed over")]
)
def test_a_failure_is_shown_and_does_not_block(monkeypatch, tmp_path, script, cause):
    (binary := tmp_path / "ty").write_text(f"#!/bin/sh\n{script}\n")
    binary.chmod(0o700)
    monkeypatch.setattr(checker, "_find_binary", lambda: binary)
    monkeypatch.setattr(checker, "MAX_SECONDS", 0.2 if "sleep" in script else 20)
    result = review_texts({"a.py": (None, "[].push\n")})
    assert (summarise(result), result.unread) == ([], {})
    assert cause in result.limits["a.py"]
    diagnosis = next(check for check in run_checks(tmp_path, None, None, 1) if check.subject == "types")
    assert diagnosis.status == "error"


def test_a_change_past_the_limit_says_so(monkeypatch):
    monkeypatch.setattr(introduced, "MAX_FILES", 1)
    result = review_texts({"a.py": (None, "[].push\n"), "b.py": (None, "size = 1\n")})
    assert introduced.TOO_LARGE in result.limits["a.py"]


def test_the_checker_does_not_start_for_tests_alone(monkeypatch):
    monkeypatch.setattr(introduced, "TypeCheck", None)
    assert summarise(review_texts({"tests/test_a.py": (None, "[].push\n"), "a.js": (None, "f();\n")})) == []


@pytest.mark.parametrize(("module", "expected"), [("shop.dates", [3]), ("a_dependency", [])])
def test_a_name_that_no_star_import_brings_is_undefined(module, expected):
    result = review_texts({"a.py": (None, f"from {module} import *\nmonths(1)\nyears(1)\nyears(2)\n")}, SHOP)
    assert [found.start_line for found in result.findings if found.rule == "undefined-name"] == expected


def test_a_file_that_did_not_parse_has_only_its_new_lines_checked_for_names():
    result = review_texts({"a.py": ("old\nprint 'a'\n", "old\nprint(new)\n")})
    assert [(found.rule, found.start_line) for found in result.findings] == [("undefined-name", 2)]


def test_a_false_value_cannot_be_unpacked_and_that_is_said_once():
    change = Change.from_texts({"a.py": (None, "def show(row=None):\n    if not row:\n        name, size = row\n")})
    alone = BuiltinReviewer(Policy(rules={"null-dereference": "off"})).review(change, Project.of(change))
    assert summarise(alone) == [("unsupported-operation", "a.py", 3)]
    assert len(BuiltinReviewer(Policy()).review(change, Project.of(change)).findings) == 1


def test_a_new_use_of_an_old_form_is_reported_where_it_is_written():
    dates = SHOP["shop/dates.py"]
    change = {
        "shop/dates.py": (dates, dates.replace("(count)", "(count, zone)")),
        "app.py": (None, "from shop.dates import months\nmonths(1)\n"),
    }
    findings = review_texts(change, {"shop/__init__.py": ""}).findings
    assert [(found.rule, found.path, found.start_line) for found in findings] == [("caller-left-behind", "app.py", 2)]
    untouched = {"shop/__init__.py": "", "app.py": change.pop("app.py")[1]}
    assert [found.fingerprint for found in review_texts(change, untouched).findings] == [findings[0].fingerprint]


def test_a_plugin_gets_no_attribute_from_another_of_its_name():
    plugin = "class Export:\n    def send(self):\n        return self.host\n"
    other = {"csv_out.py": "class Export:\n    host = None\n"}
    assert summarise(review_texts({"sql_out.py": (None, plugin)}, other)) == [("missing-attribute", "sql_out.py", 3)]


@pytest.mark.parametrize(("name", "expected"), [("prod", ["Undefined name `HOSTS` (ruff F821)"]), ("prod-eu", [])])
def test_a_relative_star_import_brings_names_to_a_file_of_any_name(name, expected):
    text = "from .base import *\nprint(DEBUG, HOSTS)\n"
    result = review_texts({f"conf/{name}.py": (None, text)}, {"conf/__init__.py": "", "conf/base.py": "DEBUG = 1\n"})
    assert [found.title for found in result.findings] == expected
