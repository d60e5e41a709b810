"""The rule `identical-branches`."""

from collections.abc import Iterator
from itertools import islice

from reviewlab.analysis.compare.comparison import ParsedFile
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.queries import make_exact_key
from reviewlab.rules.example import new_file, new_method
from reviewlab.rules.rule import FileRule, Hit, quote


def _find_identical_branches(function: n.Function, version: ParsedFile) -> Iterator[Hit]:
    choices: list[n.If | n.Conditional] = [*function.find(n.If), *function.find(n.Conditional)]
    for choice in choices:
        then, otherwise = choice.then, choice.otherwise
        # The last cases of a chain are often spelt out although they match its default.
        is_chained = choice.grammar_type == "elif_clause" or any(
            isinstance(outer, n.If | n.Conditional) and outer.otherwise in (choice, choice.parent)
            for outer in islice(choice.ancestors(), 2)
        )
        if otherwise and not is_chained and _list_keys(then) == _list_keys(otherwise) != []:
            yield Hit.at(
                version, choice.condition, f"The code is the same whether or not {quote(choice.condition)} holds"
            )


def _list_keys(branch: n.Node) -> list[str]:
    return [make_exact_key(node) for node in (branch.statements if isinstance(branch, n.Block) else [branch])]


RULE = FileRule(
    name="identical-branches",
    summary="Both branches of a condition hold the same code.",
    reason="The condition decides nothing. One branch was most likely copied from the other and not adapted.",
    advice="Correct one branch, or drop the condition.",
    confidence=0.8,
    needs_whole_file=True,
    on_by_default=False,  # the branches are mostly alike on purpose, or harmlessly
    check=lambda context: context.find_new(_find_identical_branches),
    bad=[
        new_file("box.py", "def side(box, is_tall):", "    return box.width if is_tall else box.width  <- minor"),
        new_method("void move(boolean up)", "if (up) { y += 1; } else { y += 1; }  <- minor"),
    ],
    near_misses=[new_method("void move(int way)", "if (way == 1) { y--; } else if (way == 2) { y++; } else { y++; }")],
)
