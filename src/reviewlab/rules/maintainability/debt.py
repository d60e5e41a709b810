"""Code that this change takes past a limit of size, depth or repetition."""

import re
from collections.abc import Callable, Iterator

from reviewlab.analysis.compare.change_index import squeezed
from reviewlab.analysis.syntax import nodes as n
from reviewlab.core.finding import Evidence
from reviewlab.core.patterns import Pattern
from reviewlab.rules.file_context import FileContext
from reviewlab.rules.rule import Example, FileRule, Hit, code

MAX_STATEMENTS = 60
MAX_NESTING = 5
MIN_PASTED_LINES = 12

_NOT_CODE = Pattern(r"\s*(#|//|/\*|\*|import\b|from\b|@|\W*$)")


def _statements(function: n.Function) -> int:
    return sum(isinstance(node.parent, n.Block) for node in function.walk())


def _nesting(node: n.Node) -> int:
    """An `else if` is no deeper than its `if`, and a comprehension does not count."""
    block = node.parent
    is_chained = (
        isinstance(block, n.Block)
        and isinstance(block.parent, n.If)
        and block.parent.otherwise is block
        and len(block.statements) == 1
    )
    is_level = (
        isinstance(node, n.If | n.Loop | n.Switch)
        and node.source.type.endswith(("statement", "switch_expression"))
        and not is_chained
    )
    return is_level + max(map(_nesting, node.children), default=0)


def _crossing(measure: Callable[[n.Function], int], limit: int, words: str) -> Callable[[FileContext], Iterator[Hit]]:
    def check(edit: FileContext) -> Iterator[Hit]:
        for pair in edit.pairs:
            old, new = pair.before, pair.after
            if not (new and new.name) or (size := measure(new)) <= limit:
                continue
            was_past_it = measure(old) > limit if old else edit.elsewhere.removed.defines(new.name)
            if not was_past_it:
                line = next(x for x in range(new.line, new.end_line + 1) if new.name in edit.new.lines[x - 1])
                title = f"{code(new.name)} now {words.format(size)}, past the limit of {limit}"
                yield Hit(edit.path, "new", line, line, title, identity=new.name, quote=new.name)

    return check


def check_pasted(edit: FileContext) -> Iterator[Hit]:
    if len(edit.file.added) < MIN_PASTED_LINES or not (spans := _changed_bodies(edit)):
        return
    lines = [(at, squeezed(text)) for at, text in enumerate(edit.new.lines, 1) if not _NOT_CODE.match(text)]
    windows: dict[tuple[str, ...], list[int]] = {}
    for start in range(len(lines) - MIN_PASTED_LINES + 1):
        windows.setdefault(tuple(text for _, text in lines[start : start + MIN_PASTED_LINES]), []).append(start)
    moved, reported = {squeezed(text) for text in edit.file.removed.values()}, set()
    for window, starts in windows.items():
        if starts[-1] - starts[0] < MIN_PASTED_LINES or len(set(window) - moved) < MIN_PASTED_LINES - 2:
            continue
        for copy, original in ((starts[-1], starts[0]), (starts[0], starts[-1])):
            numbers = [at for at, _ in lines[copy : copy + MIN_PASTED_LINES]]
            span = next((x for x in spans if numbers[0] in x and numbers[-1] in x), None)
            if (
                span
                and span not in reported
                and all(at in edit.file.added for at in numbers)
                and _is_logic(edit, numbers)
            ):
                reported.add(span)
                first, last = lines[original][0], lines[original + MIN_PASTED_LINES - 1][0]
                evidence = (Evidence("the same lines", edit.path, first, last),)
                title = f"At least {MIN_PASTED_LINES} new lines repeat others in this file"
                yield Hit(edit.path, "new", numbers[0], numbers[-1], title, "".join(window), evidence=evidence)
                break


def _changed_bodies(edit: FileContext) -> list[range]:
    functions = (pair.after for pair in edit.pairs if pair.after and pair.after.name)
    return [range(each.body.line, each.end_line + 1) for each in functions]


def _is_logic(edit: FileContext, numbers: list[int]) -> bool:
    """Lists of arguments and documentation repeat for good reasons."""
    return sum(bool(re.match(r"\W*(if|for|while|switch|try)\b", edit.file.added[at])) for at in numbers) >= 2


def _steps(count: int, mark: str = "+") -> str:
    return "\n".join(f"{mark}    step_{number}()" for number in range(count))


_NESTED = "\n".join(f"+{'    ' * depth}if level_{depth}:" for depth in range(1, 7)) + f"\n+{'    ' * 7}act()"
_BLOCK = "\n".join(f"{{0}}    if order.part_{number}:\n{{0}}        pack(order.part_{number})" for number in range(6))

RULES = [
    FileRule(
        name="function-too-deep",
        summary=f"The change nests a function's branches and loops more than {MAX_NESTING} deep.",
        reason="A reader must keep every enclosing condition in mind to know when the innermost line runs.",
        advice="Leave early for the simple cases, or move the inner part into a function.",
        category="code_smell",
        cwe=1124,
        languages=("Python", "Java"),
        needs_whole_file=True,
        check=_crossing(_nesting, MAX_NESTING, "nests {} deep"),
        bad=[Example({"run.py": f" def run():\n{_NESTED}"})],
        near_misses=[Example({"run.py": f" def run():\n{_NESTED.replace('+', ' ')}\n+    finish()"})],
    ),
    FileRule(
        name="function-too-long",
        summary=f"The change takes a function past {MAX_STATEMENTS} statements.",
        reason="It no longer fits in a reader's head, and its parts cannot be tested apart.",
        advice="Move a part that has a name of its own into a function.",
        category="code_smell",
        cwe=1080,
        languages=("Python", "Java"),
        needs_whole_file=True,
        check=_crossing(_statements, MAX_STATEMENTS, "has {} statements"),
        bad=[Example({"run.py": f" def run():\n{_steps(MAX_STATEMENTS, ' ')}\n+    finish()"})],
        near_misses=[Example({"run.py": f" def run():\n{_steps(MAX_STATEMENTS + 1, ' ')}\n+    finish()"})],
    ),
    FileRule(
        name="pasted-block",
        summary=f"The change adds {MIN_PASTED_LINES} or more lines of logic that the file already has.",
        reason="The next fix to one copy will miss the other.",
        advice="Move the lines into one function, and call it from both places.",
        category="code_smell",
        cwe=1041,
        languages=("Python", "Java"),
        needs_whole_file=True,
        check=check_pasted,
        bad=[
            Example({"ship.py": f" def post(order):\n{_BLOCK.format(' ')}\n+def courier(order):\n{_BLOCK.format('+')}"})
        ],
        near_misses=[Example({"ship.py": f"-def post(order):\n+def send(order):\n{_BLOCK.format(' ')}"})],
    ),
]
