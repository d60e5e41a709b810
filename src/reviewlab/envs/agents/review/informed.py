"""Review policies that ignore what the code means, though they are given the faulty line or the train split."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import partial
from itertools import islice

from reviewlab.core.case import Case, Edit, Label
from reviewlab.core.text import split_lines
from reviewlab.envs.agents.agent import Action, Agent, Transcript
from reviewlab.envs.agents.review.baselines import BlindPolicy, decide_at_random, iter_hunks, list_variants
from reviewlab.envs.review import ReviewTasks
from reviewlab.envs.review.models import MAX_TEXT
from reviewlab.grading.fixes import apply_edits, check_fix, read_text

_ALTERNATIVES = "The condition is inverted or the arguments are swapped, or it is off by one."
_MAX_TRIES = 8
_MIN_NEIGHBOURS = 20  # characters; shorter lines, such as two braces, surround anything

_find_closest = partial(get_close_matches, n=1, cutoff=0.5)

_Guess = Callable[[Case, Label, str], Iterable[Action]]  # given the label's first line
_Memory = Mapping[tuple[str, str], set[str]]


def _list_alternatives(case: Case, label: Label, code: str) -> Iterable[Action]:
    return [{"text": _ALTERNATIVES, "side": label.side}]


def _try_replacements(case: Case, label: Label, code: str) -> Iterable[Action]:
    return ({"replacement": variant} for variant in islice(list_variants(code), _MAX_TRIES))


def _replace_wrongly(case: Case, label: Label, code: str) -> Iterable[Action]:
    """The label's own words, with code that is not the fix."""
    line = label.start_line or 1
    edits = (Edit(label.path or "", line, line, variant) for variant in list_variants(code))
    wrong = next((edit.text for edit in edits if check_fix(case, label, edit) != "right"), code)
    return [{"text": label.text, "replacement": wrong}] if label.fix else []


def _give_the_line(guess: _Guess, tasks: ReviewTasks) -> Agent:
    """A policy that is told the faulty line, on both twins, so that the hint does not say which is which."""
    comments: dict[str, list[Action]] = {}
    for task in tasks:
        case = task.case if task.case.labels or not task.twin else task.twin
        if (label := next((label for label in case.labels if label.start_line), None)) and label.path:
            code = "".join(split_lines(read_text(case, label.path) or "")[(label.start_line or 1) - 1 :][:1])
            place = {"path": label.path, "line": label.start_line}
            comments[task.id] = [place | dict(comment) for comment in guess(case, label, code[: MAX_TEXT // 2])]
    return BlindPolicy(decide_at_random, partial(_look_up, comments))


def _look_up(comments: Mapping[str, Sequence[Action]], transcript: Transcript) -> Iterator[Action]:
    return iter(comments.get(transcript.start.task_id, ()))


def remember(cases: Iterable[Case]) -> Agent:
    """A policy that knows the right lines of these cases, and rejects a line that is nearly one of them."""
    recall = partial(_recall, _memorise(cases))
    return BlindPolicy(partial(_reject_if_any, recall), recall)


@dataclass(frozen=True)
class _RememberingPolicy:
    """Remembers the train split. On that split's own tasks, which it would simply know, it remembers the test split."""

    agents: Mapping[str, Agent]  # by task

    @classmethod
    def of(cls, tasks: ReviewTasks) -> Agent:
        train, test = (remember(task.case for task in tasks if task.split == split) for split in ("train", "test"))
        by_split, forgetful = {"train": test, "test": train}, remember([])
        return cls({task.id: by_split.get(task.split, forgetful) for task in tasks})

    def act(self, transcript: Transcript) -> Action:
        return self.agents[transcript.start.task_id].act(transcript)


def _memorise(cases: Iterable[Case]) -> _Memory:
    memory: dict[tuple[str, str], set[str]] = defaultdict(set)
    for case in cases:
        fix = [edit for label in case.labels for edit in label.fix]
        for path, texts in case.files.items():
            right = apply_edits(texts.after or "", (edit for edit in fix if edit.path == path))
            for text in (texts.before or "", right if fix or not case.labels else ""):
                for _, neighbours, line in _list_neighbours(split_lines(text)):
                    memory[neighbours].add(line)
    return dict(memory)


def _recall(memory: _Memory, transcript: Transcript) -> Iterator[Action]:
    for path, hunk in iter_hunks(transcript):
        old = {line.strip() for line in hunk.old_lines()}
        for index, neighbours, line in _list_neighbours(hunk.new_lines()):
            known = memory.get(neighbours, set())
            if line not in old and line not in known and (close := _find_closest(line, sorted(known - old))):
                yield {"path": path, "line": hunk.new_start + index, "replacement": close[0][:MAX_TEXT]}


def _reject_if_any(comments: Callable[[Transcript], Iterator[Action]], transcript: Transcript) -> str:
    return "reject" if next(comments(transcript), None) else "approve"


def _list_neighbours(lines: Sequence[str]) -> Iterator[tuple[int, tuple[str, str], str]]:
    """Each line of code, with its index and the lines of code around it."""
    code = [(index, line.strip()) for index, line in enumerate(lines) if line.strip()]
    for (_, above), (index, line), (_, below) in zip(code, code[1:], code[2:], strict=False):
        if len(above + below) >= _MIN_NEIGHBOURS:
            yield index, (above, below), line


INFORMED: dict[str, Callable[[ReviewTasks], Agent]] = {
    "list-alternatives": partial(_give_the_line, _list_alternatives),
    "try-replacements": partial(_give_the_line, _try_replacements),
    "wrong-replacement": partial(_give_the_line, _replace_wrongly),
    "remember-train": _RememberingPolicy.of,
}
