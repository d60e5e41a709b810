"""The rule `pasted-block`."""

import re
from collections.abc import Iterator

from reviewlab.analysis.compare.change_index import strip_whitespace
from reviewlab.core.finding import Evidence
from reviewlab.core.patterns import Pattern
from reviewlab.rules.example import Example
from reviewlab.rules.rule import FileContext, FileRule, Hit

MIN_PASTED_LINES = 12

_NOT_CODE = Pattern(r"\s*(#|//|/\*|\*|import\b|from\b|@|\W*$)")


def check(context: FileContext) -> Iterator[Hit]:
    if len(context.file.added) < MIN_PASTED_LINES or not (spans := _list_changed_bodies(context)):
        return
    lines = [(at, strip_whitespace(text)) for at, text in enumerate(context.new.lines, 1) if not _NOT_CODE.match(text)]
    windows: dict[tuple[str, ...], list[int]] = {}
    for start in range(len(lines) - MIN_PASTED_LINES + 1):
        windows.setdefault(tuple(text for _, text in lines[start : start + MIN_PASTED_LINES]), []).append(start)
    moved, reported = {strip_whitespace(text) for text in context.file.removed.values()}, set()
    for window, starts in windows.items():
        if starts[-1] - starts[0] < MIN_PASTED_LINES or len(set(window) - moved) < MIN_PASTED_LINES - 2:
            continue
        for copy, original in ((starts[-1], starts[0]), (starts[0], starts[-1])):
            numbers = [at for at, _ in lines[copy : copy + MIN_PASTED_LINES]]
            span = next((body for body in spans if numbers[0] in body and numbers[-1] in body), None)
            if (
                span
                and span not in reported
                and all(at in context.file.added for at in numbers)
                and _is_logic(context, numbers)
            ):
                reported.add(span)
                first, last = lines[original][0], lines[original + MIN_PASTED_LINES - 1][0]
                evidence = (Evidence("the same lines", context.path, first, last),)
                title = f"At least {MIN_PASTED_LINES} new lines repeat others in this file"
                yield Hit(context.path, "new", numbers[0], numbers[-1], title, "".join(window), evidence=evidence)
                break


def _list_changed_bodies(context: FileContext) -> list[range]:
    functions = (pair.after for pair in context.pairs if pair.after and pair.after.name)
    return [range(function.body.line, function.end_line + 1) for function in functions]


def _is_logic(context: FileContext, numbers: list[int]) -> bool:
    """Whether the lines hold control flow. Argument lists and documentation repeat for good reasons."""
    return sum(bool(re.match(r"\W*(if|for|while|switch|try)\b", context.file.added[at])) for at in numbers) >= 2


_BLOCK = "\n".join(f"{{0}}    if order.part_{number}:\n{{0}}        pack(order.part_{number})" for number in range(6))
_COPY = _BLOCK.format("+").replace("part_0:", "part_0:  <- minor")


RULE = FileRule(
    name="pasted-block",
    summary=f"The change adds {MIN_PASTED_LINES} or more lines of logic that the file already has.",
    reason="The next fix to one copy will miss the other.",
    advice="Move the lines into one function, and call it from both places.",
    category="code_smell",
    cwe=1041,
    languages=("Python", "Java"),
    needs_whole_file=True,
    on_by_default=False,
    check=check,
    bad=[Example({"ship.py": f" def post(order):\n{_BLOCK.format(' ')}\n+def courier(order):\n{_COPY}"})],
    near_misses=[Example({"ship.py": f"-def post(order):\n+def send(order):\n{_BLOCK.format(' ')}"})],
)
