"""Which files may be indexed and quoted."""

from reviewlab.core.paths import is_lock_file, is_prose, is_source, suffix
from reviewlab.core.secret_files import holds_secrets

MAX_MEAN_LINE_LENGTH = 200

_OTHER_TEXT = frozenset({
    "toml", "yaml", "yml", "json", "jsonc", "ini", "cfg", "conf", "properties", "xml", "html", "htm", "css", "scss",
    "less", "jinja", "jinja2", "j2", "tmpl", "proto", "graphql", "gql", "prisma", "mod", "cmake", "mk", "pyx", "pxd",
    "dart", "ex", "exs", "erl", "hs", "ml", "clj", "r", "jl", "zig", "nix", "m", "mm", "cxx", "hh", "fs", "zsh", "bat",
    "hcl", "erb", "jsp", "astro", "sol",
})  # fmt: skip
_BARE_NAMES = frozenset({"Makefile", "Dockerfile", "Containerfile", "Jenkinsfile", "Gemfile", "Rakefile", "README"})


def is_eligible(path: str) -> bool:
    """Whether a file may be indexed: it is text by its name, and no secret, lock file or bundle."""
    name = path.rpartition("/")[2]
    if holds_secrets(name) or ".min." in name.lower():
        return False
    is_text = is_prose(name) or suffix(name) in _OTHER_TEXT or name in _BARE_NAMES
    return is_source(name) or (is_text and not is_lock_file(name))


def is_minified(path: str, text: str) -> bool:
    """Whether the lines are too long for code. Prose is often written a paragraph to a line."""
    return len(text) > MAX_MEAN_LINE_LENGTH * (text.count("\n") + 5) and not is_prose(path)
