"""The rules `function-too-deep` and `function-too-long`: one check, with two measures."""

from collections.abc import Callable, Iterator

from reviewlab.analysis.syntax import nodes as n
from reviewlab.rules.example import Example
from reviewlab.rules.rule import FileContext, FileRule, Hit, quote

MAX_STATEMENTS = 60
MAX_NESTING = 5


def _count_statements(function: n.Function) -> int:
    return sum(isinstance(node.parent, n.Block) for node in function.walk())


def _measure_nesting(node: n.Node) -> int:
    """The nesting depth. An `else if` is no deeper than its `if`, and a comprehension does not count."""
    block = node.parent
    is_chained = (
        isinstance(block, n.Block)
        and isinstance(block.parent, n.If)
        and block.parent.otherwise is block
        and len(block.statements) == 1
    )
    is_level = (
        isinstance(node, n.If | n.Loop | n.Switch)
        and node.grammar_type.endswith(("statement", "switch_expression"))
        and not is_chained
    )
    return is_level + max(map(_measure_nesting, node.children), default=0)


def _make_check(measure: Callable[[n.Function], int], limit: int, words: str) -> Callable[[FileContext], Iterator[Hit]]:
    def check(context: FileContext) -> Iterator[Hit]:
        for pair in context.pairs:
            old, new = pair.before, pair.after
            if not (new and new.name) or (size := measure(new)) <= limit:
                continue
            was_past_it = measure(old) > limit if old else context.change_index.removed.defines(new.name)
            if not was_past_it:
                line = next(at for at in range(new.line, new.end_line + 1) if new.name in context.new.lines[at - 1])
                title = f"{quote(new.name)} now {words.format(size)}, past the limit of {limit}"
                yield Hit(context.path, "new", line, line, title, identity=new.name, quote=new.name)

    return check


def _write_steps(count: int, mark: str = "+") -> str:
    return "\n".join(f"{mark}    step_{number}()" for number in range(count))


_NESTED = "\n".join(f"+{'    ' * depth}if level_{depth}:" for depth in range(1, 7)) + f"\n+{'    ' * 7}act()"


FUNCTION_TOO_DEEP = FileRule(
    name="function-too-deep",
    summary=f"The change nests a function's branches and loops more than {MAX_NESTING} deep.",
    reason="A reader must keep every enclosing condition in mind to know when the innermost line runs.",
    advice="Return early for the simple cases, or extract the inner part into a function.",
    category="code_smell",
    cwe=1124,
    languages=("Python", "Java"),
    needs_whole_file=True,
    on_by_default=False,
    check=_make_check(_measure_nesting, MAX_NESTING, "nests {} deep"),
    bad=[Example({"run.py": f" def run():  <- minor\n{_NESTED}"})],
    near_misses=[Example({"run.py": f" def run():\n{_NESTED.replace('+', ' ')}\n+    finish()"})],
)

FUNCTION_TOO_LONG = FileRule(
    name="function-too-long",
    summary=f"The change takes a function past {MAX_STATEMENTS} statements.",
    reason="A long function is hard to follow, and its parts cannot be tested separately.",
    advice="Extract a self-contained part into a function.",
    category="code_smell",
    cwe=1080,
    languages=("Python", "Java"),
    needs_whole_file=True,
    on_by_default=False,
    check=_make_check(_count_statements, MAX_STATEMENTS, "has {} statements"),
    bad=[Example({"run.py": f" def run():  <- minor\n{_write_steps(MAX_STATEMENTS, ' ')}\n+    finish()"})],
    near_misses=[Example({"run.py": f" def run():\n{_write_steps(MAX_STATEMENTS + 1, ' ')}\n+    finish()"})],
)
