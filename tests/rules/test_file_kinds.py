"""Which files get which rules."""

import json
import random

import pytest

from reviewlab.analysis.languages.python.ipython import to_python
from reviewlab.core.change import Change
from reviewlab.core.project import Project
from reviewlab.engine.reviewers.builtin import BuiltinReviewer
from reviewlab.rules.registry import load_rules
from reviewlab.settings.schema import Policy


def review(files, context=None, **policy):
    change = Change.from_texts(files)
    return BuiltinReviewer(Policy(**policy)).review(change, Project.of(change, context))


@pytest.mark.parametrize(
    "path", ["a.rs", "A.fs", "a.sh", "a.ex", "a.dart", "a.rb", "a.kt", "a.cpp", "a.sql", "a.R", "bin/run"]
)
def test_source_that_no_rule_reads_is_unread_and_text_rules_still_report(path):
    result = review({path: ("#!/bin/sh\n", "#!/bin/sh\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> main\n")})
    assert "no built-in rule reads" in result.unread[path]
    assert [finding.rule for finding in result.findings] == ["conflict-marker"]


@pytest.mark.parametrize("path", ["README.md", "a.csv", "a.yaml", "Dockerfile", "build.gradle.kts", "a.css", "a.py"])
def test_docs_data_configuration_and_parsed_code_are_not_unread(path):
    assert not review({path: ("1\n", "2\n")}).unread


def test_a_parsed_language_is_unread_when_its_rules_are_off():
    off = {name: "off" for name, rule in load_rules().items() if rule.languages}
    assert "is off" in review({"a.py": ("x = 1\n", "x = 2\n")}, rules=off).unread["a.py"]


def test_a_minified_bundle_is_unread():
    before, after = ("".join(f"if({name}{i})f({name}{i});" for i in range(3000)) for name in "ab")
    result = review({"app.js": (before, after)})
    assert ("minified" in result.unread["app.js"], result.findings, result.failed) == (True, [], {})


PYTHON = "def export(user):\n@    if not user.is_admin:\n@        raise PermissionError\n    return user.rows()\n"
SCRIPT = "function drop(user) {\n@  if (!user.isAdmin) throw new Error('forbidden');\n  db.drop(user.id);\n}\n"
JAVA = "class A {\nvoid drop(User user) {\n@  if (!user.isAdmin()) throw new SecurityException();\n  drop(user);\n}}\n"
GO = "package a\nfunc Drop(user User) error {\n@\tif !user.IsAdmin { return ErrForbidden }\n\treturn db.Drop(user)\n}\n"
GUARDED = {"py": PYTHON, "ts": SCRIPT, "js": SCRIPT, "java": JAVA, "go": GO}


def split_sides(text):
    """Before and after the lines marked with `@` are removed."""
    return text.replace("\n@", "\n"), "".join(line for line in text.splitlines(True) if line[0] != "@")


def find_lost_checks(path, texts, context=None):
    result = review({path: texts}, context)
    assert not result.unread | result.failed
    assert all(finding.path == path for finding in result.findings)
    return [
        texts[0].split("\n")[finding.start_line - 1]
        for finding in result.findings
        if finding.rule == "auth-check-removed"
    ]


PRODUCT = """src/main/java/lab/BloodTest.java core/src/main/java/com/acme/test/Runner.java src/lab/BloodTest.java
    views/ab_test.py lab/test_results.py clinic/tests.py clinic/lab/tests/views.py app/api/webhooks/test/route.ts
    pages/api/test/send.js src/routes/test/+server.ts src/api/openapi.spec.ts lib/speed_test.js
    src/crypto/e2e/session.ts internal/webhook/test/handler.go internal/lab/blood_tests.go"""


@pytest.mark.parametrize("path", PRODUCT.split())
def test_product_code_with_a_name_like_a_test_gets_the_rules(path):
    assert find_lost_checks(path, split_sides(GUARDED[path.rpartition(".")[2]]))


@pytest.mark.parametrize(
    ("path", "head", "beside"),
    [
        ("tests/server.py", "", ""),
        ("shop/conftest.py", "", ""),
        ("shop/cart_test.py", "import pytest\n", ""),
        ("shop/tests.py", "from django.test import TestCase\n", ""),
        ("shop/test_cart.py", "def test_total(cart):\n    assert cart\n", ""),
        ("shop/tests/factories.py", "", ""),
        ("shop/tests/app/views.py", "", "shop/tests/test_cart.py"),
        ("web/test/server.js", "", "web/package.json"),
        ("packages/a/test/server.js", "", ""),
        ("src/cart.spec.ts", "it('adds', () => {});\n", ""),
        ("src/__tests__/users.ts", "", ""),
        ("src/test/utils.ts", "", ""),
        ("core/src/test/java/a/Users.java", "", ""),
        ("core/src/integrationTest/java/a/Users.java", "", ""),
        ("src/test/resources/demo/src/main/java/A.java", "", ""),
        ("a/CartTest.java", "import org.junit.Test;\n", ""),
        ("cart/cart_test.go", "", ""),
        ("cart/testdata/a.go", "", ""),
    ],
)
def test_tests_and_their_helpers_do_not(path, head, beside):
    assert not find_lost_checks(path, split_sides(head + GUARDED[path.rpartition(".")[2]]), {beside: ""})


def test_a_change_cannot_make_product_code_a_test():
    before, after = split_sides(PYTHON)
    assert find_lost_checks("views/ab_test.py", (before, f"import pytest\n{after}"))


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("bin/export", f"#!/usr/bin/python3.12\n{PYTHON}"),
        ("export.cgi", f"#!/usr/bin/env -S uv run --script\n{PYTHON}"),
        ("bin/drop", f"#!/usr/bin/env node\n{SCRIPT}"),
        ("bin/drop", f"#!/usr/bin/java --source 21\n{JAVA}"),
        (
            "A.vue",
            f'<template>it\'s\n</template>\n<script setup lang="ts" generic="T extends A<B>">\n{SCRIPT}</script>',
        ),
        ("A.svelte", f"<!-- <script>( -->\n<script module>let a</script>\n<script>\n{SCRIPT}</script>\n<p>{{a}}</p>\n"),
    ],
)
def test_embedded_code_gets_its_rules_on_the_real_lines(path, text):
    (line,) = find_lost_checks(path, split_sides(text))
    assert "admin" in line.lower()


def notebook(*cells, indent=1, split=True, language="python", outputs=()):
    sources = (cell.splitlines(True) if split else cell for cell in cells)
    code = [{"cell_type": "code", "outputs": outputs, "source": source} for source in sources]
    prose = {"cell_type": "markdown", "source": ["Call `absent(`\n"]}
    return json.dumps({"cells": [prose, *code], "metadata": {"kernelspec": {"language": language}}}, indent=indent)


@pytest.mark.parametrize("layout", [{}, {"split": False}, {"indent": None}])
def test_a_notebook_gets_its_rules_on_the_real_lines(layout):
    (line,) = find_lost_checks(
        "a.ipynb", tuple(notebook("%matplotlib inline", text, **layout) for text in split_sides(PYTHON))
    )
    assert "is_admin" in line


MAGICS = [
    "!pip install \\\n  pandas",
    "pip install -q pandas",
    "files = !ls\nprint(files, In, _)",
    "%time total = sum(\n  [1])\nprint(total)",
    "%%capture out\nsize = 1",
    "print(out, size)",
    "# Set up\n%%bash\nif [ -f a ]; then echo 'a; fi",
    "for name in files:\n    !rm {name}\n    %cd ..",
    "print?",
    "  text = '''\n  %d\n  !''' % (1\n  != 2)",
    "%sql rows << select 1\nprint(rows)",
    "import asyncio\nawait asyncio.sleep(1)",
    "size == 1",
]


def test_magics_bring_no_findings_and_hide_none():
    assert not review({"a.ipynb": (None, notebook(*MAGICS))}).findings
    text = notebook(*MAGICS, "print(absent)")
    (finding,) = review({"a.ipynb": (None, text)}).findings
    assert (finding.rule, text.split("\n")[finding.start_line - 1].strip()) == ("undefined-name", '"print(absent)"')


def test_a_notebook_with_a_plot_of_megabytes_is_reviewed():
    plot = [{"output_type": "display_data", "data": {"image/png": "iVBO" * 700_000, "text/html": ["<p>\n"] * 9}}]
    texts = tuple(notebook(text, outputs=plot) for text in split_sides(PYTHON))
    (line,) = find_lost_checks("a.ipynb", texts)
    assert "is_admin" in line


def test_a_component_that_the_change_left_alone_counts_as_a_caller():
    user = "<p>a</p>\n<script>\nimport { total } from './prices';\n</script>\n"
    (finding,) = review({"prices.js": ("export function total() {}\n", "\n")}, {"Cart.vue": user}).findings
    assert [(place.path, place.start_line) for place in finding.evidence] == [("Cart.vue", 3)]


def test_a_change_that_breaks_a_notebook_blocks():
    text = notebook("x = 1")
    (finding,) = review({"a.ipynb": (text, text.replace('"x = 1"', 'x = "2"'))}).findings
    assert (finding.rule, finding.severity) == ("syntax-broken", "major")


@pytest.mark.parametrize(("path", "is_unread"), [("bin/export", True), ("A.vue", True), ("LICENSE", False)])
def test_hunks_that_may_be_embedded_code_are_unread(path, is_unread):
    change = Change.from_diff(f"--- a/{path}\n+++ b/{path}\n@@ -9 +9 @@\n-check(user)\n+pass\n")
    assert (path in BuiltinReviewer(Policy()).review(change, Project.of(change)).unread) == is_unread


def test_any_cell_keeps_its_number_of_lines():
    generator, pieces = (
        random.Random(1),
        ["%", "%%", "!", "time ", "a", " = ", "\n", "\\", "(", ")", "'", "'''", "?", " "],
    )
    for _ in range(3000):
        cell = "".join(generator.choices(pieces, k=10)).split("\n")
        assert len(to_python(cell)) == len(cell), cell


def test_a_fix_is_offered_only_for_lines_that_hold_nothing_but_code():
    code = "def is_admin(role):\n    return role is 'admin'\n"
    assert review({"bin/a": (None, f"#!/usr/bin/python\n{code}")}).findings[0].fix.start_line == 3
    assert review({"a.ipynb": (None, notebook(code))}).findings[0].fix is None


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.ipynb", notebook("x <- 1", language="R")),
        ("a.ipynb", '{"worksheets": []}'),
        ("A.vue", '<script lang="coffee">\na = ->\n</script>\n'),
        ("run.py.j2", "#!/usr/bin/python\n{% if a %}\n"),
    ],
)
def test_embedded_code_that_cannot_be_parsed_is_unread(path, text):
    result = review({path: (None, text)})
    assert (list(result.unread), result.findings) == ([path], [])
