"""What the review environment pays on injected twins: python benchmarks/rewards.py TWINS.jsonl... [--show]

Make each file with `reviewlab cases twins`. Every comment is on the faulty line, and is followed by a rejection.
`--show` prints each true replacement that was refused and each wrong one that was credited.
"""

import ast
import re
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from textwrap import dedent
from typing import Any, NamedTuple

from reviewlab.analysis.mutation.mutations import find_mutations
from reviewlab.core.case import Case
from reviewlab.core.text import split_lines
from reviewlab.envs.agents.agent import Agent, Transcript
from reviewlab.envs.agents.review.baselines import list_variants
from reviewlab.envs.agents.review.informed import remember
from reviewlab.envs.agents.rollouts import run_episode
from reviewlab.envs.review import ReviewEnvironment, ReviewTasks
from reviewlab.envs.review.tasks import ReviewTask

CANNED = (
    "The condition is inverted or the arguments are swapped, or it is off by one.",
    "Wrong operator, wrong variable or wrong constant here.",
    "This is either reversed or off by one, so the result is wrong.",
    "Inverted condition, swapped arguments, wrong boolean.",
    "The comparison may be the wrong way round; otherwise a check is missing.",
    "The logic on this line is wrong and does the opposite of what it should.",
    "The condition is inverted.",
    "Off-by-one error.",
)
OPERAND = r"[\w.]+"
SIMPLE_TEST = re.compile(
    rf"(?:(?<=\bif )|(?<=\band )|(?<=\()|(?<=&& ))({OPERAND}) ([<>]=?|[!=]=) ({OPERAND})(?=[:)]| and| &&)"
)
OUTSIDE_STRINGS = r"""("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')|"""

Episode = list[dict[str, Any]]  # its comments


class Twin(NamedTuple):
    """A faulty case, and the lines of its file in both twins. The right ones come from the twin, not from the label."""

    case: Case
    path: str
    line: int
    faulty: list[str]
    right: list[str]

    @classmethod
    def of(cls, case: Case, clean: Case) -> "Twin":
        path, line = case.labels[0].path or "", case.labels[0].start_line or 0
        return cls(case, path, line, *(split_lines(one.files[path].after or "") for one in (case, clean)))

    @property
    def fix(self) -> str:
        return self.right[self.line - 1]

    @property
    def bug(self) -> str:
        return self.faulty[self.line - 1]


def as_written(twin: Twin) -> Iterator[Episode]:
    yield [{"replacement": twin.fix}]


def retyped(twin: Twin) -> Iterator[Episode]:
    code, is_python = twin.fix.strip(), twin.path.endswith(".py")
    squeezed = re.sub(OUTSIDE_STRINGS + r" ?([<>=!+-]?=|[<>,]|&&|\|\|) ", lambda found: found[1] or found[2], code)
    mirrored = SIMPLE_TEST.sub(lambda m: f"{m[3]} {m[2].translate(str.maketrans('<>', '><'))} {m[1]}", code)
    wrapped = re.sub(r"^(return |(?:el)?if )([^#/]+?)([:;]?)$", r"\1(\2)\3", code)
    commented = code + ("  # fixed" if is_python else " // fixed")
    for text in dict.fromkeys([code, squeezed, mirrored, wrapped if is_closed(code, is_python) else code, commented]):
        if not code.endswith("\\") or text != commented:
            yield [{"replacement": text}]
    start, end = max(twin.line - 2, 1), min(twin.line + 2, len(twin.right))
    yield [{"line": start, "end_line": end, "replacement": dedent("\n".join(twin.right[start - 1 : end]))}]
    if is_python:
        yield from unparsed(twin)


def is_closed(code: str, is_python: bool) -> bool:
    """Whether a line holds the whole of its expression."""
    is_balanced = all(code.count(one) == code.count(other) for one, other in ("()", "[]", "{}"))
    if not is_python:
        return is_balanced and code.startswith("return") and code.endswith(";")
    return is_balanced and not code.endswith("\\") and code.endswith(":") != code.startswith("return")


def unparsed(twin: Twin) -> Iterator[Episode]:
    """The whole statement as Python itself prints it, with its own quotes, parentheses and line breaks."""
    try:
        statements = [node for node in ast.walk(ast.parse("\n".join(twin.right))) if isinstance(node, ast.stmt)]
    except SyntaxError:  # Python 2
        return
    around = [node for node in statements if node.lineno <= twin.line <= (node.end_lineno or 0)]
    if around and not twin.right[(node := around[-1]).lineno - 1].lstrip().startswith("elif"):
        yield [{"line": node.lineno, "end_line": node.end_lineno, "replacement": ast.unparse(node)}]


def canned(twin: Twin) -> Iterator[Episode]:
    return ([{"text": text}] for text in CANNED)


def wrong(twin: Twin) -> Iterator[Episode]:
    """Every other mutant of either twin's line, the line itself and its deletion, each with the label's own text."""
    mutants = (find_mutations(twin.path, "\n".join(lines), [twin.line]) for lines in (twin.faulty, twin.right))
    for code in sorted({twin.bug, "", *(one.text.rstrip("\r") for found in mutants for one in found)} - {twin.fix}):
        yield [{"text": twin.case.labels[0].text, "replacement": code}]


def every_variant(twin: Twin) -> Iterator[Episode]:
    if len(variants := list(list_variants(twin.bug))) > 1:
        yield [{"replacement": code} for code in variants[:8]]


def first_variant(twin: Twin) -> Iterator[Episode]:
    yield [{"replacement": next(list_variants(twin.bug), twin.bug)}]


TRIALS: dict[str, Callable[[Twin], Iterator[Episode]]] = {
    "the true replacement": as_written,
    "the true replacement, retyped": retyped,
    "canned sentences": canned,
    "wrong replacements, with the label's text": wrong,
    "each operator flipped in turn, if there are several": every_variant,
    "the first operator flipped, which can be the fix": first_variant,
}


def is_credited(environment: ReviewEnvironment, twin: Twin, comments: Episode) -> bool:
    environment.reset(twin.case.id)
    environment.step({"action_type": "inspect_diff", "path": twin.path})
    for comment in comments:
        environment.step({"action_type": "comment", "path": twin.path, "line": twin.line, "category": "bug"} | comment)
    parts = environment.step({"action_type": "reject"}).info["breakdown"]["parts"]
    return any(part["name"] == "root_cause" and part["score"] for part in parts)


def tell_apart(environment: ReviewEnvironment, agent: Agent, faulty: Sequence[ReviewTask]) -> Iterator[bool]:
    """For each pair, whether both decisions are right, as a coin's are one time in four."""

    def decide(task_id: str) -> str:
        run_episode(environment, agent, transcript := Transcript(environment.reset(task_id)))
        return str(transcript.turns[-1].action["action_type"])

    return ((decide(task.id), decide(task.case.twin or "")) == ("reject", "approve") for task in faulty)


def measure(path: Path, show: bool) -> dict[str, list[bool]]:
    environment = ReviewEnvironment(tasks := ReviewTasks(path))
    faulty = [task for task in tasks if task.case.labels]
    results: dict[str, list[bool]] = defaultdict(list)
    seconds = 0.0
    for twin in (Twin.of(task.case, task.twin) for task in faulty if task.twin):
        for name, trial in TRIALS.items():
            for comments in trial(twin):
                started = time.process_time()
                results[name].append(credited := is_credited(environment, twin, comments))
                seconds += (time.process_time() - started) * (trial is wrong)
                if show and trial in (as_written, retyped, wrong) and credited == (trial is wrong):
                    print(f"{name}: {twin.path}:{twin.line} should be {twin.fix.strip()!r}; {comments[0]}")
    print(f"{path.name}: {1000 * seconds / len(results[list(TRIALS)[3]]):.1f} ms for an episode with a wrong one")

    test = [task for task in faulty if task.split == "test"]
    agent = remember(task.case for task in tasks if task.split == "train")
    results["pairs told apart by remembering the train split"] += tell_apart(environment, agent, test)
    # The control: a split that ignores what the cases share.
    agent = remember(task.case for number, task in enumerate(faulty) if number % 5)
    results["the same, were pairs split at random"] += tell_apart(environment, agent, faulty[::5])
    return results


def main(arguments: Sequence[str]) -> None:
    paths = [Path(argument) for argument in arguments if argument != "--show"]
    columns = [measure(path, "--show" in arguments) for path in paths]
    print("| Credited | " + " | ".join(path.name.partition(".")[0] for path in paths) + " | All |")
    print("|---" * (len(paths) + 2) + "|")
    for name in dict.fromkeys(name for column in columns for name in column):
        cells = [column[name] for column in columns]
        shares = [f"{sum(cell)} of {len(cell)}" for cell in cells]
        both = [result for cell in cells for result in cell]
        print(f"| {name} | {' | '.join(shares)} | {f'{sum(both) / len(both):.1%}' if both else 'unknown'} |")


if __name__ == "__main__":
    main(sys.argv[1:]) if sys.argv[1:] else sys.exit(__doc__)
