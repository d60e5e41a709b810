"""Whether a Python project declares the package that a file imports."""

import posixpath
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

import tomli

from reviewlab.analysis.languages.packages import (
    PackageImport,
    Packages,
    Undeclared,
    is_installed_by_a_script,
    is_locked,
    is_optional,
    list_around,
)
from reviewlab.analysis.languages.python.manifests import (
    ANYTHING,
    MANIFEST,
    PARTIAL,
    normalise,
    read_manifest,
    read_script_metadata,
)
from reviewlab.analysis.symbols.layout import Layout, join, list_ancestors
from reviewlab.analysis.syntax.document import Document
from reviewlab.analysis.syntax.indexes import group_by
from reviewlab.analysis.syntax.lowering import line
from reviewlab.core.patterns import Pattern

_LOCKS = ("uv.lock", "poetry.lock", "pdm.lock", "Pipfile.lock", "pylock.toml", "pixi.lock", "conda-lock.yml")
_AFFIXES = r"^(python3?|py|django|drf|rest|flask|apache|types)-?|-?(python3?|py|binary|headless|sdk|client|lib|ng|\d+)$"
_SECONDARY = Pattern(r"dev|test|doc(?!ker)|lint|ci\b|optional|extra")
_MIN_STEM = 4  # letters, for one name inside another to mean anything
# Those of the versions of Python besides the one that runs this.
_OTHER_PYTHONS = frozenset({
    "aifc", "annotationlib", "asynchat", "asyncore", "audioop", "binhex", "cgi", "cgitb", "chunk", "compression",
    "crypt", "distutils", "formatter", "imghdr", "imp", "lib2to3", "mailcap", "msilib", "nis", "nntplib", "ossaudiodev",
    "parser", "pipes", "profiling", "smtpd", "sndhdr", "spwd", "sunau", "symbol", "telnetlib", "test", "uu", "xdrlib",
    "ConfigParser", "Queue", "StringIO", "cStringIO", "cPickle", "urllib2", "urlparse", "httplib", "HTMLParser",
    "BaseHTTPServer", "SimpleHTTPServer", "SocketServer", "Tkinter", "thread", "commands", "cookielib", "xmlrpclib",
})  # fmt: skip
_IMPORT = Pattern(r"(?m)^[ \t]*(?:from (\w+)[\w.]* import|import (\w[\w., ]*))")


class _Names(NamedTuple):
    provides: dict[str, str]
    brings: dict[str, str]
    common: dict[str, str]
    ambient: dict[str, str]


@cache
def _load_names() -> _Names:
    return _Names(**tomli.loads(files(__package__).joinpath("package_names.toml").read_text(encoding="utf-8")))


@cache
def _list_well_known() -> set[str]:
    names = _load_names()
    listed = " ".join([*names.brings.values(), *names.provides.values(), names.common["names"]])
    return {*names.brings, *names.provides, *listed.split()}


def _list_named(code: str) -> set[str]:
    listed = (found[1] or found[2] for found in _IMPORT.finditer(code))
    return {name for names in listed for name in re.findall(r"(?:^|,) *(\w+)", names)} - sys.stdlib_module_names


def _list_imports(document: Document) -> Iterator[PackageImport]:
    for imported in document.imports:
        package = imported.module.partition(".")[0]
        if package and package[0] != "_" and package not in sys.stdlib_module_names and package not in _OTHER_PYTHONS:
            row = document.lines[imported.line - 1]
            point = imported.line - 1, len(row) - len(row.lstrip())
            source = document.root.named_descendant_for_point_range(point, point) or document.root
            module = f"{imported.module}.{imported.name}".rstrip(".*")
            start = next((one for one in list_around(source) if one.type.startswith("import_")), source)
            yield PackageImport(package, module, line(start), is_optional(source))


def _find_undeclared(imported: PackageImport, path: str, layout: Layout, base: Layout) -> Undeclared | None:
    name = normalise(imported.package)
    if name in _load_names().ambient["names"].split() or _is_own(imported.package, path, layout):
        return None
    if (declared := read_script_metadata(layout.read(path) or "")) is not None:
        manifest, folder, locks = path, posixpath.dirname(path), []
    else:
        manifest, folder, declared = layout.shared(_read_project, posixpath.dirname(path))
        locks = [join(one, lock) for one in list_ancestors(path) for lock in _LOCKS]
        # Whatever its name, a distribution that this change adds may be the one.
        added = declared - base.shared(_read_project, posixpath.dirname(path))[2]
        if manifest and added and layout.shared(_has_an_unknown, frozenset(added)):
            return None
    if not manifest or ANYTHING in declared or any(_may_provide(one, name) for one in declared):
        return None
    candidates = [name, *_load_names().provides.get(name, "").split()]
    if layout.may_ignore(join(folder, imported.package)) or any(
        layout.shared(is_installed_by_a_script, one, r"(pip[3x]?|conda|mamba|apt(-get)?|apk) (install|add)|--with")
        for one in candidates
    ):
        return None
    spelt = "|".join(one.replace("-", "[-_.]") for one in candidates)
    locked = rf"""(?im)(^name = |^\s+)"(py|python-|django-)?({spelt})(-[\w-]+)?"(\r?$|: \{{)|/({spelt})-\d"""
    is_brought = any(_may_provide(one, name) for one in _add_brought(declared))
    return Undeclared(
        manifest,
        folder,
        is_brought or layout.shared(is_locked, tuple(filter(layout.__contains__, locks)), locked, candidates[-1]),
    )


def _is_own(package: str, importer: str, layout: Layout) -> bool:
    """Whether the project has a module of that name. `sys.path` can be made to reach any of its folders."""
    places = layout.shared(_index_modules).get(re.sub(r"_pb2(_grpc)?$", "", package), set()) - {importer}
    if normalise(package) in _list_well_known():
        # A module such as `cache/redis.py` is named for the library that it uses.
        return any(join(posixpath.dirname(place), "__init__.py") not in layout for place in places)
    return bool(places) or not layout.is_whole


def _index_modules(layout: Layout) -> dict[str, set[str]]:
    """The files and folders that are modules, or are built into them, by their names."""
    index: dict[str, set[str]] = defaultdict(set)
    for path in layout.paths:
        if path.endswith((".py", ".pyw", ".pyx", ".pyi", ".so", ".pyd", ".proto", "/Cargo.toml")):
            for place in (path, *list_ancestors(path)):
                index[posixpath.basename(place).partition(".")[0]].add(place)
    return index


def _read_project(layout: Layout, folder: str) -> tuple[str, str, set[str]]:
    """The nearest manifest, its project's folder, and all that it and those above it declare."""
    nearest, declared = ("", ""), set()
    for one in dict.fromkeys([folder, *list_ancestors(folder)]):
        for path in layout.shared(_group_manifests).get(one, ()):
            if (names := layout.shared(read_manifest, path)) is not None:
                declared |= names
                # Requirements for tests or docs alone say nothing of what the program needs.
                is_main = PARTIAL not in names and not _SECONDARY.search(path.removeprefix(one))
                nearest = (path, one) if is_main and not nearest[0] else nearest
    return *nearest, declared


def _group_manifests(layout: Layout) -> dict[str, list[str]]:
    """By the nearest folder that has Python code under it, so that `deploy/requirements.txt` is the project's."""
    paths = layout.paths
    coded = {"", *(folder for path in paths if path.endswith(".py") for folder in list_ancestors(path))}
    manifests = sorted(filter(MANIFEST.search, paths), key=lambda path: (path.count("/"), path))
    return group_by(manifests, lambda path: next(folder for folder in list_ancestors(path) if folder in coded))


@lru_cache(maxsize=100_000)
def _may_provide(distribution: str, name: str) -> bool:
    if distribution == name or distribution in _load_names().provides.get(name, "").split():
        return True
    ours, theirs = (re.sub(_AFFIXES, "", one).replace("-", "") for one in (name, distribution))
    whole = distribution.replace("-", "")
    if ours in (theirs, whole) or theirs == name.replace("-", "") or name in distribution.split("-"):
        return True
    # `google.protobuf`, `django_filters` for django-filter, and `rest_framework_simplejwt`.
    is_namespace = name == "google" and distribution in ("protobuf", "grpcio", "firebase-admin", "tensorflow")
    is_inside = len(ours) >= _MIN_STEM and (whole.endswith(ours) or theirs.startswith(ours))
    return is_namespace or is_inside or (len(ours) >= _MIN_STEM and ours.rstrip("s") == theirs.rstrip("s"))


def _add_brought(declared: set[str]) -> list[str]:
    names = list(declared)
    for name in names:
        names += (one for one in _load_names().brings.get(name, "").split() if one not in names)
    return names


def _has_an_unknown(layout: Layout, added: frozenset[str]) -> bool:
    """Whether one of these distributions matches nothing that the changed files import."""
    texts = (layout.read(path) or "" for path in layout.changed if path.endswith(".py"))
    imported = {normalise(one) for text in texts for one in re.findall(r"(?m)^[ \t]*(?:from|import) (\w+)", text)}
    return any(not any(_may_provide(one, name) for name in imported) for one in added - _list_well_known() - {PARTIAL})


PACKAGES = Packages(_list_named, _list_imports, _find_undeclared)
