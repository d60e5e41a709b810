"""The `#[cfg(test)]` modules that Rust keeps inside source files."""

import re

_TOKEN = re.compile(
    r"""(?P<module>\#\[cfg\((?:all\(\s*)?test\b[^\]\n]*\](?:\s*\#\[[^\]\n]*\])*\s*(?:pub\S*\s+)?mod\s+(?P<name>\w+)\s*\{)
    |//[^\n]*|/\*.*?(?:\*/|\Z)
    |\b[bc]?r(?P<fence>\#*)".*?(?:"(?P=fence)|\Z)
    |"(?:\\.|[^"\\])*+"?|'(?:\\.|[^'\\])'
    |[{}]""",
    re.S | re.X,
)


def find_test_modules(text: str) -> dict[str, slice]:
    """Where each test module at the top level of a file is, with its attributes."""
    modules, depth, opening = {}, 0, None
    for token in _TOKEN.finditer(text):
        if token["module"] or token[0] == "{":
            opening = token if depth == 0 else opening
            depth += 1
        elif token[0] == "}":
            depth -= 1
            if depth == 0 and opening and opening["module"]:
                modules[opening["name"]] = slice(opening.start(), token.end())
    return modules


def restore_test_modules(old: str, new: str) -> str:
    """The new code with the old test modules. They go at the end, so that every line of code keeps its number."""
    before = {name: old[place] for name, place in find_test_modules(old).items()}
    after = find_test_modules(new)
    changed = [name for name, text in before.items() if name not in after or new[after[name]] != text]
    # A module that has moved to a file of its own is declared as `mod tests;`.
    changed = [name for name in changed if name in after or not re.search(rf"\bmod\s+{name}\b", new)]
    for place in reversed([place for name, place in after.items() if name in changed]):
        new = new[: place.start] + "\n" * new[place].count("\n") + new[place.stop :]
    return "\n".join([new, *(before[name] for name in changed)])
