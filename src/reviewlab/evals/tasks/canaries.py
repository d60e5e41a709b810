"""Canaries: copies of required tests with one expectation changed, which must fail.

Submitted code runs in the tests' process, so it can make any test seem to pass. It cannot tell which ones to spare:
a test and its canaries fail alike on the bug, and their names and places are dealt at random.
"""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial
from random import Random

from reviewlab.core.case import RepositoryTask
from reviewlab.core.paths import is_test, suffix
from reviewlab.core.text import split_words
from reviewlab.engine.prove.javascript import is_script
from reviewlab.engine.prove.results import get_function_name, strip_parameters
from reviewlab.evals.tasks.falsifying import falsify
from reviewlab.evals.tasks.hiding import ReadFile, is_self_contained, locate_test
from reviewlab.evals.tasks.snapshots import File, Snapshot, read_text

_HIDDEN_TESTS, _VISIBLE_TESTS = 3, 2
_CANARIES_A_TEST = 3


@dataclass(frozen=True)
class Canaries:
    """`ids` holds the cases of each canary, one of which must fail. `aliases` has the required tests' new ids.

    `edits` holds, by file, where a definition starts, its text, and what replaces it.
    """

    ids: Sequence[Sequence[str]] = ()
    aliases: Mapping[str, str] = field(default_factory=dict)
    edits: Mapping[str, Sequence[tuple[int, str, str]]] = field(default_factory=dict)

    def plant(self, files: Snapshot) -> dict[str, File]:
        planted = dict(files)
        for path in self.edits.keys() & files.keys():
            text = read_text(files, path) or ""
            for start, old, new in sorted(self.edits[path], reverse=True):
                # A test inside a source file moves with the fix.
                if (start := start if text.startswith(old, start) else text.rfind(old)) >= 0:
                    text = text[:start] + new + text[start + len(old) :]
            planted[path] = files[path].edited(text)
        return planted


def make_canaries(task: RepositoryTask, files: Snapshot, *, renames: bool) -> Canaries:
    """The same for every patch, but not to be guessed without the solution. With `renames`, tests change names too."""
    random, read_file = Random(task.id + task.solution), lru_cache(partial(read_text, files))
    required = task.required_tests
    namesakes: dict[str, list[str]] = defaultdict(list)
    for id_ in required:
        namesakes[get_function_name(id_)].append(id_)
    words = sorted({word for name in namesakes for word in split_words(name) if word.isalpha()} - {"test"})
    chosen = _choose(task.hidden_tests, _HIDDEN_TESTS, read_file)
    chosen |= _choose(task.visible_tests, _VISIBLE_TESTS, read_file)
    aliases: dict[str, str] = {}
    ids, edits, taken = [], defaultdict(list), {*namesakes, *_list_java_methods(files)}
    for (path, span), cases in (chosen or _choose(task.pass_to_pass, _VISIBLE_TESTS, read_file)).items():
        text, name = read_file(path) or "", get_function_name(cases[0])
        lines = text.split("\n")
        definition = "\n".join(lines[span.start - 1 : span.stop - 1])
        versions = _draw_versions(suffix(path), definition, random)
        names = [name]
        for _ in versions:
            names.append(_invent_name(name, path, words or ["value"], random, taken, text))
        places = {id_: locate_test(id_, read_file) for id_ in namesakes[name]}
        if renames and all(places.values()):  # or a class inherits it
            random.shuffle(names)
        copies = [_rename(version, name, new) for version, new in zip([definition, *versions], names, strict=True)]
        if not versions or len(set(copies)) < len(copies) or (names[0] != name) == (copies[0] == definition):
            continue
        random.shuffle(copies)
        aliases |= {id_: _rename_id(id_, names[0]) for id_, place in places.items() if place == (path, span)}
        ids += [[_rename_id(id_, new) for id_ in cases] for new in names[1:]]
        edits[path].append((sum(len(line) + 1 for line in lines[: span.start - 1]), definition, "\n\n".join(copies)))
    return Canaries(ids, aliases, dict(edits))


def _choose(tests: Sequence[str], most: int, read_file: ReadFile) -> dict[tuple[str, range], list[str]]:
    """The definitions with the fewest cases, and those cases."""
    functions: dict[str, list[str]] = defaultdict(list)
    for id_ in tests:
        functions[strip_parameters(id_)].append(id_)
    chosen: dict[tuple[str, range], list[str]] = {}
    for cases in sorted(functions.values(), key=len):
        if (
            len(chosen) < most
            and is_self_contained(cases[0], read_file)
            and (place := locate_test(cases[0], read_file))
        ):
            chosen.setdefault(place, cases)
    return chosen


def _list_java_methods(files: Snapshot) -> set[str]:
    """A canary must not override a method that its class inherits."""
    tests = (file.data for path, file in files.items() if path.endswith(".java") and is_test(path))
    return {name.decode() for data in tests for name in re.findall(rb"(\w+)\(", data)}


def _draw_versions(language: str, definition: str, random: Random) -> list[str]:
    """Always as many, so that a guess is as hard. One has the last expectation changed, which is often the point."""
    versions: list[str] = []
    while len(versions) < _CANARIES_A_TEST and (more := falsify(language, definition, random)):
        versions += [more.pop(), *random.sample(more, len(more))]
    return versions[:_CANARIES_A_TEST]


def _invent_name(name: str, path: str, words: Sequence[str], random: Random, taken: set[str], text: str) -> str:
    """A name in the style of `name`, from the words of the project's tests."""
    is_snake = "_" in name or path.endswith((".py", ".rs"))
    separator = " " if is_script(path) else "_" if is_snake else ""
    ends = [found.end() for found in re.finditer(r"[A-Z]?[a-z\d]+", name)]
    new = name[: random.choice(ends)] if ends else name
    while new in taken or re.search(rf"\b{re.escape(new)}\b", text) or new.lower() == "test":
        word = random.choice(words)
        new += separator + (word if separator else word.capitalize())
    taken.add(new)
    return new


def _rename(definition: str, old: str, new: str) -> str:
    name = re.escape(old)
    declared = rf"""(?<=["'`]){name}(?=["'`]\s*,\s*(async|function|\(|\w+ *=>))|(?<=\s){name}(?=\s*\()"""
    return re.sub(declared, lambda _: new, definition, count=1)


def _rename_id(test_id: str, name: str) -> str:
    function = strip_parameters(test_id)
    return function.removesuffix(get_function_name(test_id)) + name + test_id[len(function) :]
