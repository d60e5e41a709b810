"""ast-grep's languages. Its library does not say which files each one reads, and panics at an unknown name."""

from reviewlab.core.errors import ReviewlabError, suggest
from reviewlab.core.paths import suffix

_SUFFIXES = {
    "bash": "bash bats cgi command env fcgi ksh sh tmux tool zsh",
    "c": "c h",
    "cpp": "cc hpp cpp c++ hh cxx cu ino",
    "csharp": "cs",
    "css": "css scss",
    "dart": "dart",
    "elixir": "ex exs",
    "go": "go",
    "haskell": "hs",
    "hcl": "hcl nomad tf tfvars workflow",
    "html": "html htm xhtml",
    "java": "java",
    "javascript": "cjs js mjs jsx",
    "json": "json",
    "kotlin": "kt ktm kts",
    "lua": "lua",
    "markdown": "markdown md",
    "nix": "nix",
    "php": "php",
    "python": "py py3 pyi bzl bazel",
    "ruby": "rb rbw gemspec",
    "rust": "rs",
    "scala": "scala sc sbt",
    "solidity": "sol",
    "swift": "swift",
    "tsx": "tsx",
    "typescript": "ts cts mts",
    "yaml": "yaml yml",
    "zig": "zig",
}
_BY_SUFFIX = {ending: name for name, endings in _SUFFIXES.items() for ending in endings.split()}
_ALIASES = {"golang": "go", "c#": "csharp"} | _BY_SUFFIX

LANGUAGES = tuple(_SUFFIXES)


def resolve_language(given: str) -> str:
    """The language that a rule names, by any of its spellings."""
    name = _ALIASES.get(given.lower(), given.lower())
    if name not in _SUFFIXES:
        raise ReviewlabError(f"ast-grep has no language named '{given}'", suggest(name, LANGUAGES))
    return name


def find_language(path: str) -> str | None:
    return _BY_SUFFIX.get(suffix(path))
