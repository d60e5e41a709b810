"""Which of a project's files are its product, its tests, and its lists of dependencies."""

import re
from functools import lru_cache

from reviewlab.analysis.languages.registry import LANGUAGES
from reviewlab.core.paths import is_lock_file, is_test, suffix

_UNPARSED_SUFFIXES = {"kt", "rs", "c", "h", "cc", "cpp", "hpp"}  # no parser here, but C's comments and strings
_SUFFIXES = {ending for entry in LANGUAGES for ending in entry.suffixes} - {"pyi", "pyw"} | _UNPARSED_SUFFIXES
CODE_PATHSPECS = [f":(icase)*.{ending}" for ending in sorted(_SUFFIXES)]
_REQUIREMENTS = re.compile(r"(^|/)(requirements[\w-]*\.txt|go\.mod|composer\.json|Directory\.Packages\.props)$")
_NOT_THE_PRODUCT = re.compile(
    r"(^|/)(docs?|examples?|samples?|demos?|benchmarks?|vendor|third_party|node_modules|specs?|testing)/"
    r"|(^|/)(setup|noxfile|_?version)\.py$|\.(min\.js|d\.ts|pb\.go|[dD]esigner\.cs|(config|stories)\.[cm]?[jt]sx?)$"
    r"|(^|/)((\w+_)?dist|[lL]ocales?|lang|i18n|translations)/"
)
_JAVA_PACKAGE = re.compile(r"(?<=src/main/)(java|kotlin)/.*/")


@lru_cache(maxsize=1 << 14)
def is_product(path: str) -> bool:
    # A package may well be called `com.example`.
    return suffix(path) in _SUFFIXES and not (is_test(path) or _NOT_THE_PRODUCT.search(_JAVA_PACKAGE.sub("", path)))


@lru_cache(maxsize=1 << 14)
def is_test_file(path: str) -> bool:
    name = path.rpartition("/")[2]
    return suffix(name) in _SUFFIXES and is_test(name) and name != "conftest.py"


@lru_cache(maxsize=1 << 14)
def lists_dependencies(path: str) -> bool:
    return is_lock_file(path) or bool(_REQUIREMENTS.search(path))
