"""Which failing tests can be hidden from an agent, and test files without them."""

import ast
import hashlib
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from functools import lru_cache
from posixpath import basename, join

from reviewlab.builds import BUILD_SYSTEMS, TestOutcome, TestResult
from reviewlab.builds.rust.inline import find_test_modules
from reviewlab.core.text import find_words
from reviewlab.engine.prove.javascript import is_script
from reviewlab.engine.prove.outlines import find_test
from reviewlab.engine.prove.results import get_function_name, strip_parameters
from reviewlab.evals.tasks.definitions import parse_python, walk_definitions
from reviewlab.evals.tasks.parameters import cut_cases, find_case

ReadFile = Callable[[str], str | None]

_JVM_ID = re.compile(r"(?:([^:#]*):)?([\w.]+)[\w$]*#")
_JVM_FOLDERS = ("src/test/java", "src/it/java", "src/integrationTest/java")
_COMMENT = re.compile(r"\s*(#(?!\[)|//|/\*|\*)")
_JAVA_SIGNATURE = re.compile(r"(?:(?:public|protected)\s+)?void\s+(\w+)\s*\([^{]*\{")
_GO_IMPORT = re.compile(r'^((?:import)?[ \t]+)(?:(\w+) +)?("(?:[^"\n]*/)??([^"/\n]+)(?:/v\d+)?")', re.M)


def choose_hidden(failing_ids: Sequence[str], read_file: ReadFile) -> tuple[str, ...]:
    """About half of the failing tests, such that another stays visible. Empty if none can be hidden.

    The cases of one test function are hidden together, and so are tests that share a name, which may be inherited.
    Only if no function can be hidden are the cases of one divided.
    """
    groups: dict[str, list[str]] = defaultdict(list)
    for id_ in failing_ids:
        groups[get_function_name(id_)].append(id_)
    spans = {id_: locate_test(id_, read_file) for id_ in failing_ids}
    hidden: set[str] = set()
    room = len(groups) // 2
    for name in sorted(groups, key=lambda name: hashlib.sha256(name.encode(errors="replace")).digest()):
        if room and all(is_self_contained(id_, read_file) for id_ in groups[name]):
            # One declaration may have many titles in JavaScript.
            places = {spans[id_] for id_ in groups[name]}
            chosen = hidden | {id_ for id_ in failing_ids if spans[id_] in places}
            if not chosen.issuperset(failing_ids) and chosen != hidden:
                hidden, room = chosen, room - 1
    for ids in groups.values():
        hidden = hidden or _choose_cases(ids, read_file)
    return tuple(id_ for id_ in failing_ids if id_ in hidden)


def _choose_cases(ids: Sequence[str], read_file: ReadFile) -> set[str]:
    """The later half of the failing cases of a parametrised test."""
    if len(ids) < 2 or len(set(map(strip_parameters, ids))) > 1 or not is_self_contained(ids[0], read_file):
        return set()
    text = read_file(ids[0].partition("::")[0]) or ""
    by_index = {index: id_ for id_ in ids if (index := find_case(id_, text)) is not None}
    later = {by_index[index] for index in sorted(by_index)[(len(ids) + 1) // 2 :]}
    return later if len(by_index) == len(ids) and cut_cases(later, text) else set()


def hide_tests(
    hidden: Collection[str], read_file: ReadFile, files: Collection[str] = (), visible: Collection[str] = ()
) -> dict[str, str]:
    """The new text of each file that defines a hidden test. A test that is defined nowhere is passed over.

    A Java method that a class in `files` may override or call stays, empty and no longer a test. A test with
    `visible` cases loses only its hidden ones.
    """
    texts: dict[str, str] = {}

    def read(path: str) -> str | None:
        return texts.get(path) or read_file(path)

    for function in sorted(set(map(strip_parameters, hidden)).intersection(map(strip_parameters, visible))):
        path, cases = function.partition("::")[0], [id_ for id_ in hidden if strip_parameters(id_) == function]
        if text := cut_cases(cases, read(path) or ""):
            texts[path], hidden = text, set(hidden).difference(cases)
    spans: dict[str, set[range]] = defaultdict(set)
    for path, lines in filter(None, (locate_test(id_, read) for id_ in hidden)):
        spans[path].add(lines)
    return texts | {
        path: _cut(path, read(path) or "", lines, _list_inherited_names(path, read, files))
        for path, lines in spans.items()
    }


def _list_inherited_names(path: str, read_file: ReadFile, files: Collection[str]) -> set[str]:
    """The words of the Java tests that extend this file's class."""
    if not path.endswith(".java"):
        return set()
    extends = re.compile(rf"\bextends\s+[\w.]*\b{re.escape(basename(path).removesuffix('.java'))}\b")
    texts = (read_file(other) or "" for other in files if other.endswith(".java") and _is_test_file(other))
    return {word for text in texts if extends.search(text) for word in find_words(text)}


def find_test_file(test_id: str, read_file: ReadFile) -> str | None:
    paths = [test_id.partition("::")[0]]
    if "::" not in test_id and (found := _JVM_ID.match(test_id)):
        paths = [join(found[1] or "", folder, found[2].replace(".", "/") + ".java") for folder in _JVM_FOLDERS]
    return next((path for path in paths if read_file(path) is not None), None)


def locate_test(test_id: str, read_file: ReadFile) -> tuple[str, range] | None:
    """The file and the lines of a test's definition, with its decorators. A doctest has none."""
    if not (path := find_test_file(test_id, read_file)) or "[doc test " in test_id:
        return None
    text = read_file(path) or ""
    if path.endswith(".py"):
        lines = _list_python_functions(text).get(strip_parameters(test_id).partition("::")[2], range(0))
        # A doctest has the name of the function that it documents.
        lines = lines if get_function_name(test_id).startswith("test") or _is_test_file(path) else range(0)
    else:
        lines = find_test(TestResult(test_id, path, TestOutcome.FAILED), text)
    return (path, lines) if lines else None


def _is_test_file(path: str) -> bool:
    return any(system.is_test(path) for system in BUILD_SYSTEMS.values())


def is_self_contained(test_id: str, read_file: ReadFile) -> bool:
    """Whether the test has lines of its own that nothing else needs, and that grading will put back."""
    if not (place := locate_test(test_id, read_file)):
        return False
    path, span = place
    text = read_file(path) or ""
    lines = text.split("\n")
    first, last = lines[span.start - 1].strip(), lines[span.stop - 2].strip()
    if is_script(path):
        return bool(re.match(r"(await )?(t\.)?(it|test|specify)\b", first)) and last.endswith((")", ");"))
    if any("@Override" in line for line in lines[span.start - 1 : span.start + 3]):  # It would uncover another.
        return False
    rest = "\n".join([*lines[: span.start - 1], *lines[span.stop - 1 :]])
    name = re.escape(get_function_name(test_id))
    # Python's classes may each have a method of that name.
    if re.search(rf"(?<!def )\b{name}\b", re.sub(r"(?m)^\s*(#|//).*", "", rest)) or re.match(r"(\w+ )*class ", first):
        return False
    offset = len("\n".join(lines[: span.start]))
    return _is_test_file(path) or any(at.start < offset < at.stop for at in find_test_modules(text).values())


@lru_cache(maxsize=64)
def _list_python_functions(text: str) -> dict[str, range]:
    """By `Class::name`. Python's own parser is many times quicker here than an outline."""
    return {
        name: range(min(part.lineno for part in (node, *node.decorator_list)), (node.end_lineno or 0) + 1)
        for name, node in walk_definitions(parse_python(text))
        if not isinstance(node, ast.ClassDef)
    }


def _cut(path: str, text: str, spans: Collection[range], inherited: Collection[str]) -> str:
    """Takes out the tests, with the comments and blank lines above them, so that no gap shows where they were."""
    lines = text.split("\n")
    for span in sorted(spans, key=lambda span: -span.start):
        start, stop = span.start - 1, span.stop - 1
        indent = lines[start][: len(lines[start]) - len(lines[start].lstrip())]
        while start and _is_comment(lines[start - 1], path):
            start -= 1
        while start and not lines[start - 1].strip():
            start -= 1
        following = next((line for line in lines[stop:] if line.strip() and not _is_comment(line, path)), "")
        opens_block = start and lines[start - 1].partition("#")[0].rstrip().endswith(":")
        leaves_empty = path.endswith(".py") and opens_block and not following.startswith(indent)
        signature = _JAVA_SIGNATURE.search("\n".join(lines[span.start - 1 : stop]))
        rest = "pass" if leaves_empty else f"{signature[0]}}}" if signature and signature[1] in inherited else ""
        lines[start:stop] = [indent + rest + "\r" * lines[start].endswith("\r")] if rest else []
    kept = "\n".join(lines)
    return _blank_unused_imports(text, kept) if path.endswith(".go") else kept


def _is_comment(line: str, path: str) -> bool:
    return line.lstrip().startswith("#") if path.endswith(".py") else bool(_COMMENT.match(line))


def _blank_unused_imports(old: str, new: str) -> str:
    """Go refuses an import that only the hidden tests used."""

    def list_qualifiers(text: str) -> set[str]:
        code = re.sub(r'//.*|/\*[\s\S]*?\*/|"(?:\\.|[^"\\\n])*"|`[^`]*`|\'(?:\\.|[^\'\\])\'', "", text)
        return set(re.findall(r"(?<![\w.])(\w+)\.\w", code))

    def blank(found: re.Match[str]) -> str:
        names = {found[2]} if found[2] else find_words(found[4])  # `yaml.v3` and `go-cmp` hold the package's name
        return f"{found[1]}_ {found[3]}" if names & lost else found[0]

    lost = list_qualifiers(old) - list_qualifiers(new)
    end = body.start() if (body := re.search(r"^(func|type|var|const)\b", new, re.M)) else len(new)
    return _GO_IMPORT.sub(blank, new[:end]) + new[end:]
