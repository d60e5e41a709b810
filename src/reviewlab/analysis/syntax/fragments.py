"""Makes the fragments of a file that a diff shows parse, by closing what they leave open. Lines keep their numbers."""

import re

_FRAGMENT = re.compile(r"(?:[^\n]+\n{1,3})+")  # a longer run of blank lines stands for lines that are not known
_BRACES = r"""//[^\n]*|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|([{}])"""


def complete_braces(text: str) -> str:
    return _FRAGMENT.sub(lambda fragment: _balance(fragment[0]), text)


def _balance(fragment: str) -> str:
    # A fragment may begin or end inside a block comment.
    fragment = re.sub(r"(?m)^[ \t]*(/\*(?!.*\*/)|\*[ /]|\*$).*", "", fragment)
    depth = 0

    def keep_if_matched(found: re.Match[str]) -> str:
        nonlocal depth
        if found[1] == "}" and depth == 0:
            return " "
        depth += {"{": 1, "}": -1}.get(found[1], 0)
        return "" if found[0].startswith("//") else found[0]

    balanced = re.sub(_BRACES, keep_if_matched, fragment)
    body = balanced.rstrip("\n")
    return body + "}" * depth + balanced[len(body) :]


def complete_blocks(text: str) -> str:
    return _FRAGMENT.sub(lambda fragment: _dedent(fragment[0]), text)


def _dedent(fragment: str) -> str:
    """Moves each line left by the least indentation so far, so that no line closes a block that was never opened."""
    if fragment.count('"""') % 2:
        before, _, after = fragment.partition('"""')
        opens = before.rstrip().endswith(":") or bool(after.partition("\n")[0].strip())
        fragment = before + "\n" * after.count("\n") if opens else "\n" * before.count("\n") + after
    lines: list[str] = []
    least = len(fragment)
    for line in fragment.split("\n"):
        if line.strip():
            least = min(least, len(line) - len(line.lstrip()))
        lines.append(re.sub(r"^elif\b", "if", line[least:]) if not any(lines) else line[least:])
    return "\n".join(lines)
