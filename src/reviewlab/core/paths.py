"""What a path's name says about a file."""

import re

_SOURCE_SUFFIXES = frozenset({
    "py", "pyi", "pyw", "java", "js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts", "go", "c", "h", "cc", "cpp",
    "hpp", "cs", "rs", "rb", "php", "kt", "kts", "scala", "swift", "groovy", "gradle", "sh", "bash", "ps1", "pl",
    "lua", "sql", "vue", "svelte", "tf",
})  # fmt: skip
_PROSE_SUFFIXES = frozenset({"md", "mdx", "markdown", "rst", "txt", "adoc"})
_LOCK_FILES = frozenset({
    "package-lock.json", "npm-shrinkwrap.json", "yarn.lock", "pnpm-lock.yaml", "bun.lock", "deno.lock", "poetry.lock",
    "uv.lock", "pdm.lock", "Pipfile.lock", "pylock.toml", "pixi.lock", "Cargo.lock", "go.sum", "go.work.sum",
    "Gemfile.lock", "composer.lock", "gradle.lockfile", "packages.lock.json", "flake.lock", "mix.lock",
    "pubspec.lock", "Podfile.lock",
})  # fmt: skip
_TEST = re.compile(
    r"(^|/)(tests?|__tests__|testdata|e2e)/|(^|/)(test_[^/]*|tests?|conftest)\.py$"
    r"|_tests?\.\w+$|\.(test|spec)\.\w+$|[a-z0-9](Tests?|TestCase|IT)\.(java|kt)$"
)


def suffix(path: str) -> str:
    """The ending in lower case, without its dot; empty where there is none."""
    _, dot, ending = path.rpartition("/")[2].rpartition(".")
    return ending.lower() if dot else ""


def is_source(path: str) -> bool:
    return suffix(path) in _SOURCE_SUFFIXES


def is_prose(path: str) -> bool:
    return suffix(path) in _PROSE_SUFFIXES


def is_lock_file(path: str) -> bool:
    return path.rpartition("/")[2] in _LOCK_FILES


def is_test(path: str) -> bool:
    return _TEST.search(path) is not None


def closeness(one: str, other: str) -> int:
    """How many leading folders two paths share."""
    shared = 0
    for ours, theirs in zip(one.split("/")[:-1], other.split("/")[:-1], strict=False):
        if ours != theirs:
            break
        shared += 1
    return shared
