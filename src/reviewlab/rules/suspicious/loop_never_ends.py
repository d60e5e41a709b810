"""The rule `loop-never-ends`."""

from collections.abc import Iterator

from reviewlab.analysis.compare.comparison import ParsedFile
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.queries import list_header, list_targets
from reviewlab.rules.example import new_file, new_method
from reviewlab.rules.rule import FileRule, Hit, quote

_DIRECTIONS = {"<": "++", "<=": "++", ">": "--", ">=": "--"}


def _find_wrong_steps(function: n.Function, version: ParsedFile) -> Iterator[Hit]:
    for loop in function.find(n.Loop):
        test, steps = loop.condition, loop.step.statements if loop.step else []
        if not (isinstance(test, n.Operation) and test.op in _DIRECTIONS and len(steps) == 1):
            continue
        counter, step = test.operands[0], steps[0]
        if not (isinstance(step, n.Assign) and step.op in ("++", "--") and isinstance(counter, n.Name)):
            continue
        stored = {target.key for store in loop.body.find(n.Assign) for target in list_targets(store.target)}
        started = {store.target.key for store in list_header(loop)}
        if stored & _list_keys(test):
            continue
        if (
            step.target.key == counter.key
            and step.op != _DIRECTIONS[test.op]
            and counter.key not in _list_keys(test.operands[1])
        ):
            yield Hit.at(version, test, f"{quote(step)} moves away from the bound in {quote(test)}")
        elif step.target.key not in _list_keys(test) and (counter.key in started or _is_outer_counter(counter, loop)):
            yield Hit.at(version, test, f"The loop tests {quote(counter)}, but counts with {quote(step)}")


def _is_outer_counter(variable: n.Node, loop: n.Loop) -> bool:
    outer = loop.enclosing(n.Loop)
    return outer is not None and any(store.target.key == variable.key for store in list_header(outer))


def _list_keys(node: n.Node) -> set[str]:
    return {inner.key for inner in node.walk()}


RULE = FileRule(
    name="loop-never-ends",
    summary="A loop counts away from its bound, or counts with another variable than it tests.",
    reason="The loop either never runs, or runs until an index or the counter overflows.",
    advice="Make the test and the step agree.",
    confidence=0.9,
    cwe=835,
    languages=("Java", "JavaScript", "TypeScript", "Go"),
    check=lambda context: context.find_new(_find_wrong_steps),
    bad=[
        new_method("void show(int n)", "for (int i = n; i >= 0; i++) print(i);  <- minor"),
        new_file(
            "grid.js", "for (let i = 0; i < rows; i++)", "  for (let j = 0; j < columns; i++) show(i, j)  <- minor"
        ),
    ],
    near_misses=[new_method("void show(int n)", "for (int tries = 0; n > 0; tries++) n = send(n);")],
)
