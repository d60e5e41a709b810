"""Which files are tests, and which settings choose the tests that run."""

import json
import re
from collections import Counter
from collections.abc import Collection
from posixpath import basename, dirname, join

from reviewlab.builds.javascript.modules import parse_manifest
from reviewlab.builds.system import find_unused_path, split_label
from reviewlab.core import paths

SCRIPT = r"\.[cm]?[jt]sx?"
_NAMED_AS_TEST = re.compile(rf"(?:[._-](?:test|spec)(?:-d)?|(?:^|/)test){SCRIPT}$")
# A folder `spec` may as well hold a specification that the product reads.
_SUPPORT = re.compile(
    rf"(^|/)(__(tests?|mocks|snapshots|fixtures)__/|specs?/.*{SCRIPT}$|test-[^/]*{SCRIPT}$"
    rf"|((jest|vitest|mocha)[.-]setup|setup-?[tT]ests){SCRIPT}$)|\.snap(shot)?$"
)
_TEST_FOLDER = re.compile(r"(^|/)(tests?|__tests__|specs?)$")
_RUNNER_SETTINGS = re.compile(
    r"(jest|vitest)([.-][\w-]+)*\.(config|workspace|projects)(\.[\w-]+)*\.\w+|\.mocharc(\.\w+)?"
)
_VITE_SETTINGS = re.compile(rf"vite\.config{SCRIPT}")
_RUNS_TESTS = re.compile(r"(?<![\w-])(jest|vitest|_?mocha|--test|test)\b")
_CHOOSES_TESTS = re.compile(
    r"\b(test(Match|Regex|\w*Patterns?)|modulePathIgnorePatterns|roots|rootDir|projects|workspace|filter|shard|dir"
    r"|include\w*|exclude|ignore|spec|extension|recursive|f?grep|invert|setupFiles\w*|globalSetup|file|require)"
    r"[\"']? *:|export default (defineWorkspace|\[)|^\["
)
_MANIFEST_SETTINGS = ("jest", "mocha")
_TEST_SECTION = re.compile(r"^([ \t]+)test: *\{(?:.*\},?[ \t\r]*$|.*\n(?:.*\n)*?\1\},?)", re.M)


def is_test(path: str) -> bool:
    if _NAMED_AS_TEST.search(path) and not basename(path).startswith("test."):
        return True
    is_lone_test = re.fullmatch(rf"((packages|apps)/[^/]+/)?test{SCRIPT}", path)
    # `src/test-utils.js` is often a part of the product.
    is_support = _SUPPORT.search(path) and not (basename(path).startswith("test-") and "/" in path)
    return bool(is_lone_test or is_support or paths.is_test(path))


def is_test_module(path: str) -> bool:
    """Whether a runner would take the file for tests, and not for their helpers."""
    return bool(re.search(f"{SCRIPT}$", path) and (_NAMED_AS_TEST.search(path) or _TEST_FOLDER.search(dirname(path))))


def choose_reproduction_path(files: Collection[str], source_path: str, label: str) -> str:
    """A path like those of the source file's tests, or else the nearest, so that the runner's patterns match it."""
    tests = [path for path in files if is_test_module(path) and "node_modules" not in path.split("/")]
    own = [path for path in tests if basename(path).partition(".")[0] == basename(source_path).partition(".")[0]]
    kinds = Counter((dirname(path), _get_ending(path)) for path in own or tests)

    def fitness(kind: tuple[str, str]) -> tuple[int, int]:
        return paths.count_shared_folders(f"{kind[0]}/", source_path), kinds[kind]

    folder, ending = max(sorted(kinds), key=fitness, default=("test", f".test.{paths.suffix(source_path)}"))
    stem = "-".join(["repro", *split_label(label)])
    return find_unused_path(files, lambda number: join(folder, f"{stem}{number}{ending}"))


def _get_ending(path: str) -> str:
    named = _NAMED_AS_TEST.search(path)
    return (
        f".{named[0].lstrip('/')}" if named and named[0][0] in "/t" else named[0] if named else f".{paths.suffix(path)}"
    )


def configures_tests(path: str) -> bool:
    name = basename(path)
    return name == "package.json" or bool(_RUNNER_SETTINGS.fullmatch(name) or _VITE_SETTINGS.fullmatch(name))


def restore_selection(path: str, old: str | None, new: str | None) -> str | None:
    """Settings are put back only if the change edits a choice of tests, since new code may need a new alias."""
    if basename(path) != "package.json" and _list_choices(old or "") == _list_choices(new or ""):
        return new
    if _RUNNER_SETTINGS.fullmatch(basename(path)):
        return old
    if old is None or new is None:
        return new
    if basename(path) == "package.json":
        return _restore_manifest(old, new)
    # The rest of Vite's settings build the product.
    before = _TEST_SECTION.search(old)
    return _TEST_SECTION.sub(lambda _: before[0] if before else "", new, count=1)


def _list_choices(settings: str) -> list[str]:
    """The entries that choose or set up tests, each with the lines indented under it, in any of the formats."""
    entries, indent = [], None
    for line in filter(str.strip, settings.split("\n")):
        depth = len(line) - len(line.lstrip())
        if indent is None or depth < indent or (depth == indent and not line.lstrip().startswith("-")):
            indent = depth if _CHOOSES_TESTS.search(line) else None
        if indent is not None:
            entries.append(line.strip().rstrip(","))
    return entries


def _restore_manifest(old_text: str, new_text: str) -> str:
    """Puts back the scripts that run tests, and the runners' settings. Dependencies and entry points stay new."""
    old, new = parse_manifest(old_text), parse_manifest(new_text)
    if not (old and new):
        return new_text
    restored = dict(new)
    for key in _MANIFEST_SETTINGS:
        if len({tuple(_list_choices(json.dumps(side.get(key), indent=1))) for side in (old, new)}) > 1:
            restored[key] = old.get(key, {})
    if isinstance(before := old.get("scripts"), dict):
        after = new["scripts"] if isinstance(new.get("scripts"), dict) else {}
        tests = {name: script for name, script in before.items() if _RUNS_TESTS.search(f"{name} {script}")}
        # A script that the old ones call may have been dropped.
        if any(after.get(name) != script for name, script in tests.items()):
            restored["scripts"] = before | after | tests
    return new_text if restored == new else json.dumps(restored, indent=2) + "\n"
