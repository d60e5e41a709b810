"""The rule `undeclared-package`."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from reviewlab.analysis.languages.registry import languages_with, suffixes_like
from reviewlab.analysis.syntax.language import load_table
from reviewlab.core.patterns import Pattern
from reviewlab.rules.example import Example
from reviewlab.rules.exemption import Exemption, find_exemption
from reviewlab.rules.rule import FileContext, Hit, ProjectContext, ProjectRule, quote

if TYPE_CHECKING:
    from reviewlab.analysis.languages.packages import PackageImport, Packages, Undeclared
    from reviewlab.analysis.symbols.layout import Layout

_MAY_IMPORT = Pattern(r"""\b(import\b|require\b|from\s*["'])""")
_NOT_BUILT = Pattern(
    r"(?i)(^|/)(_*(examples?|samples?|demos?|docs?|snippets?|templates?|fixtures?|testdata|benchmarks?|contrib)_*"
    r"|docs_src|static|public|tests?[/_-](.*/)?data)/"
)


class _Import(NamedTuple):
    path: str
    family: str
    imported: "PackageImport"
    code: str


class _Candidate(NamedTuple):
    found: _Import
    undeclared: "Undeclared"


def _load(family: str) -> "Packages":
    packages: Packages = load_table(family, "packages")
    return packages


def collect(context: FileContext) -> Iterator[_Import]:
    file, language = context.file, context.new.document.language
    if context.path.endswith(".pyi") or ".ipynb#" in context.path:
        return
    if not any(map(_MAY_IMPORT.search, file.added.values())):
        return
    packages = _load(language.family)
    if not (names := packages.list_named(file.after or "") - packages.list_named(file.before or "")):
        return
    for imported in packages.list_imports(context.new.document):
        if imported.package in names:
            yield _Import(context.path, language.family, imported, context.new.lines[imported.line - 1].strip())


def check(imports: list[_Import], context: ProjectContext) -> Iterator[Hit]:
    if not imports:
        return
    layout, base = (context.sources.symbols(side).layout for side in ("new", "old"))
    seen: set[tuple[str, str, str]] = set()
    # One import that is not optional settles it for its project.
    for found in sorted(imports, key=lambda one: (one.imported.is_optional, bool(_NOT_BUILT.search(one.path)))):
        path, family, imported, code = found
        undeclared = _load(family).find_undeclared(imported, path, layout, base)
        if not undeclared or (key := (undeclared.manifest, imported.package, family)) in seen:
            continue
        seen.add(key)
        if not _was_imported(found, undeclared, base):
            yield Hit(
                path, "new", imported.line, imported.line,
                f"{quote(imported.package)} is imported, but {quote(undeclared.manifest)} does not declare it",
                identity=imported.package,
                quote=code,
                exemption=find_exemption(_EXEMPTIONS, _Candidate(found, undeclared)),
            )  # fmt: skip


def _was_imported(found: _Import, undeclared: "Undeclared", base: "Layout") -> bool:
    """Whether the project imported it before, and so has some way to get it. If the search fails, it may have."""
    name = found.imported.package
    paths = base.search(max(re.findall(r"\w+", name), key=len), (*suffixes_like(found.path), "vue", "svelte"))
    inside = (path for path in paths or () if path.startswith(f"{undeclared.folder}/".lstrip("/")))
    texts = (text for path in inside if name in (text := base.read(path) or ""))
    return paths is None or any(name in _load(found.family).list_named(text) for text in texts)


_FLASK = {"requirements.txt": "Flask==3.1.2\nPyYAML==6.0.2"}
_EXPRESS = {"package.json": '{"dependencies": {"express": "^5.1.0"}}'}
_EXEMPTIONS: list[Exemption[_Candidate]] = [
    Exemption(
        "optional-import",
        "the import is tried, or made only under a condition",
        lambda candidate: candidate.found.imported.is_optional,
        Example({**_FLASK, "app.py": "+try:\n+    import orjson\n+except ImportError:\n+    orjson = None"}),
    ),
    Exemption(
        "transitive-dependency",
        "a lock file has the package, or a declared one brings it in",
        lambda candidate: candidate.undeclared.is_transitive,
        Example({**_FLASK, "app.py": "+from werkzeug.utils import secure_filename"}),
    ),
    Exemption(
        "not-part-of-the-build",
        "the file is an example, a template, a fixture or a static asset",
        lambda candidate: _NOT_BUILT.search(candidate.found.path.removeprefix(candidate.undeclared.folder)),
        Example({**_FLASK, "examples/plot.py": "+import matplotlib"}),
    ),
]

RULE = ProjectRule(
    name="undeclared-package",
    summary="New code imports a package that the project's manifest does not declare.",
    reason="It works where the package happens to be installed, and fails on import after a clean install.",
    advice="Check that this is the package you mean, and add it to the manifest; or use one that the project has.",
    confidence=0.8,
    languages=languages_with("packages"),
    reads_tests=True,
    needs_whole_file=True,
    collect=collect,
    check=check,
    exemptions=_EXEMPTIONS,
    bad=[
        Example({**_FLASK, "app.py": " import flask\n+import httpx  <- minor"}),
        Example({**_EXPRESS, "app.ts": ' import express from "express";\n+import { z } from "zod";  <- minor'}),
    ],
    near_misses=[
        Example({**_FLASK, "app.py": "+import tomllib\n+import yaml\n+import rates", "rates.py": "RATES = {}"}),
        Example({**_EXPRESS, "app.js": '+const fs = require("fs/promises");\n+const db = require("./db");'}),
        Example({"app.py": "+import httpx"}),
    ],
)
