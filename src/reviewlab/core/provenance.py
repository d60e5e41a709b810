"""Tells a project's own code from libraries that were copied into it and from files that a tool wrote."""

from collections import Counter
from functools import cached_property

from reviewlab.core.patterns import Pattern
from reviewlab.core.project import Tree

_INSTALLED = r"node_modules|bower_components|jspm_packages|site-packages|\.yarn"
_BORROWED = r"_?vendor(?:s|ed)?|(?:third|3rd)[-_]?party"
_USUAL_FOLDER = Pattern(rf"(?i)(^|/)({_INSTALLED}|{_BORROWED}|(static|assets|public)/(.*/)?libs?)/")
# Paths that prove what the folder in the first group is.
_PROOF = Pattern(
    rf"((?:.*?/)?(?:{_INSTALLED})/)|(.+/)[^/]+\.dist-info/|((?:.*/)?_?vendor/)(?:modules\.txt|vendor\.txt|autoload\.php)$"
    rf"|(?i:((?:.*/)?(?:{_BORROWED})/(?:.*/)?)(?:LICEN[CS]E|COPYING)[^/]*$)"
)
# Paths of which several in one folder show that pip filled it.
_PACKAGE = Pattern(
    r"(.+/)(?:[^/]+\.egg-info/PKG-INFO|(?:six|typing_extensions)\.py"
    r"|(?:certifi|chardet|charset_normalizer|dateutil|idna|markupsafe|packaging|pytz|urllib3)/__init__\.py)$"
)
_MIN_PACKAGES = 3
_LICENCE = Pattern(r"(?i)((?:.*/)?(?:libs?|deps|extern(?:als?)?)/.+/)(?:LICEN[CS]E|COPYING)[^/]*$")

_GENERATED_NAME = Pattern(r"(\.min\.m?js|\.pb(\.gw)?\.go|_pb2(_grpc)?\.pyi?|_pb\.[jt]s|\.(gen|generated)\.\w+)$")
_BUILD_OUTPUT = Pattern(r"(^|/)(dist|_*generated_*)/")
_MARKER = Pattern(
    r"(?im)^[ \t]*(#|//|/?\*+|<!--|--)[^\w\n]*(@generated\b|.{0,120}generated\b.{0,160}\bdo not (edit|modify)"
    r"|(this (file|code|class) (is|was|has been) )?(auto-?|automatically )generated (by|from|using|file|code)\b"
    r"|generated (from \S+ )?by (the protocol buffer|ANTLR|Cython|JFlex))"
)
_HEADER_LENGTH = 2000


def is_marked_as_generated(path: str, text: str) -> bool:
    """Whether the file has a generator's suffix, or a comment near its top that says so."""
    return bool(_GENERATED_NAME.search(path) or _MARKER.search(text[:_HEADER_LENGTH]))


def may_be_generated(path: str, text: str) -> bool:
    return bool(_BUILD_OUTPUT.search(path)) or is_marked_as_generated(path, text)


class Libraries:
    """The folders of one revision that hold third-party code."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree

    def includes(self, path: str) -> bool:
        """Whether the revision's files prove that the path is in one."""
        return path.startswith(self._proven)

    def may_include(self, path: str) -> bool:
        """Whether it looks so. A shop has a `vendor` folder too, and a monorepo its own `libs`."""
        return bool(_USUAL_FOLDER.search(path)) or self.includes(path) or path.startswith(self._licensed)

    @cached_property
    def _blobs(self) -> dict[str, str]:
        return dict(self._tree.blob_ids())

    @cached_property
    def _proven(self) -> tuple[str, ...]:
        proven = {found[found.lastindex or 0] for found in map(_PROOF.match, self._blobs) if found}
        packages = Counter(found[1] for found in map(_PACKAGE.match, self._blobs) if found)
        return (*proven, *(folder for folder, number in packages.items() if number >= _MIN_PACKAGES))

    @cached_property
    def _licensed(self) -> tuple[str, ...]:
        """The libraries with a licence other than the project's."""
        own = {blob for path, blob in self._blobs.items() if "/" not in path}
        return tuple(
            found[1] for path, blob in self._blobs.items() if blob not in own and (found := _LICENCE.match(path))
        )
