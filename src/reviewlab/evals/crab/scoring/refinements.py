"""Scoring a refinement: it replaces the author's revision, and must pass the tests that the revision passes."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path
from typing import Any

from reviewlab.analysis.languages.registry import language_of
from reviewlab.analysis.syntax.document import Document
from reviewlab.analysis.syntax.lowering import Unparsable
from reviewlab.builds import BUILD_SYSTEMS, BuildSystem, RunStatus
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.paths import is_lock_file, is_test, suffix
from reviewlab.core.text import count, decode, split_lines
from reviewlab.evals.crab.archives import is_plain_path
from reviewlab.evals.crab.builds.build import BuildResult
from reviewlab.evals.crab.entry import DatasetEntry
from reviewlab.evals.crab.scoring.builder import BuildConfig, Builder
from reviewlab.evals.crab.scoring.scorecard import TaskScore
from reviewlab.evals.crab.scoring.submissions import Refinement
from reviewlab.evals.crab.scoring.trees import Edits, open_reviewed_tree, read_file, read_revision
from reviewlab.sandbox.untrusted import UntrustedFolder

_MAX_NAMED, _MAX_QUOTED = 5, 300
_MAX_NAME_BYTES, _MAX_PATH_BYTES = 255, 2000
_BUILD_FILE = re.compile(
    r"(^|/)(mvnw|gradlew|gradle\.properties|lombok\.config|junit-platform\.properties|testng\.xml|Makefile"
    r"|setup\.py|noxfile\.py|(site|user)customize\.py|requirements[^/]*\.txt|[^/]*\.(pth|pyc|class|jar))$"
    r"|^(\.mvn|gradle|buildSrc|build-logic|_?pytest|unittest)(/|\.py$)"
    r"|(^|/)META-INF/services/org\.(junit|testng|apache\.maven)\."
    r"|^(?!(.*/)?src/)(.*/)?(target|build)/(classes|test-classes|generated[^/]*|resources|[^/]*-(reports|results))/"
)


class ChangeLevel(IntEnum):
    """How far two versions differ, ignoring line endings."""

    NONE = 0
    LAYOUT_OR_COMMENTS = 1
    CODE = 2


@dataclass(frozen=True)
class _Reference:
    """The author's `code`, the tests and build files that go with it, and the tests that then pass."""

    code: Edits
    tests: Edits
    expected: set[str]


def score_refinement(entry: DatasetEntry, refinement: Refinement, archives: Path, config: BuildConfig) -> TaskScore:
    try:
        with open_reviewed_tree(entry, archives) as reviewed:
            folders = {str(folder) for path in refinement for folder in Path(path).parents}
            if outside := [path for path in refinement if path in folders or not _can_hold(reviewed, path)]:
                why = f"{outside[0]!r:.200} is not the path of a file inside the project"
                return TaskScore("missed", why, {"changes_injection": False, "changes_injection_error_msg": why})
            builder = Builder(config, entry, reviewed)
            revised = read_revision(entry, reviewed, archives)
            # CRAB writes "" for a deleted file, so "" deletes one only if the author did.
            deleted = {path for path, data in revised.items() if data is None}
            given = {
                path: None if text is None or (not text and path in deleted) else text.encode(errors="replace")
                for path, text in refinement.items()
            }
            changed = {path: data for path, data in given.items() if data != read_file(reviewed, path)}
            code, refused = _split(changed, builder)
            score = _score_edits(entry, code, revised, reviewed, builder)
            why = score.why + f"; ignored its edits to {count(len(refused), 'protected file')}" * bool(refused)
            return TaskScore(score.verdict, why, {**score.measures, "protected": sorted(refused)})
    except ReviewlabError as error:
        return TaskScore("unscored", str(error))


def _score_edits(
    entry: DatasetEntry, code: Edits, revised: Edits, reviewed: UntrustedFolder, builder: Builder
) -> TaskScore:
    authors = _split(revised, builder)[0]
    if not measure_change(authors, reviewed):
        raise ReviewlabError("the author revised nothing but tests and build files, which a submission may not change")
    if why := _explain_no_op(entry, code, authors, reviewed):
        return TaskScore("missed", why, {"compilation": None, "test": None})
    if why := find_syntax_error(code, reviewed):
        return TaskScore("missed", why, {"compilation": False, "compilation_error_msg": why})
    reference = _build_reference(entry, revised, builder)
    whole = {**reference.code, **reference.tests}
    submitted = builder.build_variant("the submission", whole, {**code, **reference.tests})
    unchanged = builder.build_variant("the unchanged code", whole, reference.tests)
    score = _score_build(submitted, reference.expected)
    fail_to_pass = sorted(reference.expected - unchanged.passing_tests)
    measures = {
        "fail_to_pass": fail_to_pass,
        "proven": score.verdict == "solved" and bool(fail_to_pass),
        "same_as_revision": _is_same(code, reference.code, reviewed),
    }
    also = f", and {len(fail_to_pass):,} did not before" if fail_to_pass else ", as before"
    return TaskScore(score.verdict, score.why + also * (score.verdict == "solved"), {**score.measures, **measures})


def _explain_no_op(entry: DatasetEntry, code: Edits, authors: Edits, reviewed: UntrustedFolder) -> str:
    """Why the edits amount to no change, or "". Most comments ask for what no test sees, so that would pass."""
    if not measure_change(code, reviewed):
        return "it changes nothing, outside tests and build files"
    relevant = {path: data for path, data in code.items() if path in authors or path == entry.comments[0].file}
    if not (reached := measure_change(relevant, reviewed)):
        return "it changes neither the commented file nor any that the author revised"
    return "it changes only layout or comments" if reached < measure_change(authors, reviewed) else ""


def _build_reference(entry: DatasetEntry, revised: Edits, builder: Builder) -> _Reference:
    """Builds the author's revision: the first candidate with no failing test, or else the one with most passing."""
    usable, problems = [], []
    for edits in _list_candidates(entry, revised, builder):
        tested = builder.build(edits)
        if tested.run.status is RunStatus.COMPLETED and tested.passing_tests and not tested.build_error:
            usable.append(_Reference(*_split(edits, builder), tested.passing_tests))
            if tested.has_passed:
                return usable[-1]
        else:
            problems.append(_describe_problem(tested) or "no test passed")
        if tested.was_stopped:
            break
    if not usable:
        raise ReviewlabError(f"with the author's own revision, {problems[0]}")
    return max(usable, key=lambda reference: len(reference.expected))


def _list_candidates(entry: DatasetEntry, revised: Edits, builder: Builder) -> Iterator[Edits]:
    """The revision without upstream work and what a curator dropped; failing that, all of it; or its code alone."""
    foreign = {path for path in entry.whole_diffs_after if path not in entry.diffs_after or path not in entry.files}
    if own := {path: data for path, data in revised.items() if path not in foreign}:
        yield own
    yield revised
    yield _split(own or revised, builder)[0]


def _score_build(tested: BuildResult, expected: set[str]) -> TaskScore:
    """Scores a build. A test that does not report has not passed, so neither skipping tests nor exiting early helps."""
    run, why = tested.run, _describe_problem(tested)
    if run.failed_to_compile:
        return TaskScore("missed", why, {"compilation": False, "compilation_error_msg": f"{why}\n{run.output_tail}"})
    measures: dict[str, Any] = {"compilation": True if run.results else None, "test": False}
    failing = sorted(expected - tested.passing_tests)
    if not (failing or why):
        return TaskScore("solved", f"{count(len(expected), 'test')} passed", measures | {"test": True})
    named = ", ".join(failing[:_MAX_NAMED]) + ", …" * (len(failing) > _MAX_NAMED)
    why = why or f"{count(len(failing), 'test')} did not pass: {named}"
    return TaskScore("missed", why, measures | {"test_error_msg": f"{why}\n{run.output_tail}"})


def _describe_problem(tested: BuildResult) -> str:
    """What went wrong outside the tests, if anything did."""
    run = tested.run
    if not (run.problem or tested.build_error):
        return ""
    cause = run.problem[:1].lower() + run.problem[1:] or "the build failed"
    places = "; ".join(f"{error.path}:{error.line}: {error.message}" for error in run.load_errors[:_MAX_NAMED])
    detail = (
        places or tested.build_error.partition("\n")[0] or run.output_tail.strip().rpartition("\n")[2][:_MAX_QUOTED]
    )
    return f"{cause} ({detail})" if detail and not tested.was_stopped else cause


def _is_same(code: Edits, authors: Edits, reviewed: UntrustedFolder) -> bool:
    is_code = measure_change(authors, reviewed) is ChangeLevel.CODE
    allowed = ChangeLevel.LAYOUT_OR_COMMENTS if is_code else ChangeLevel.NONE
    return all(
        compare_versions(path, *(edits.get(path, read_file(reviewed, path)) for edits in (code, authors))) <= allowed
        for path in {*code, *authors}
    )


def _split(edits: Edits, builder: Builder) -> tuple[Edits, Edits]:
    """Splits edits into code and protected files."""
    protected = {path: data for path, data in edits.items() if is_protected(path, builder.system)}
    return {path: data for path, data in edits.items() if path not in protected}, protected


def _can_hold(tree: UntrustedFolder, path: str) -> bool:
    """Whether the path can be a file in the tree. One that replaced a folder or a link could remove protected files."""
    parts = path.encode(errors="replace").split(b"/")
    if not (is_plain_path(path) and path.isprintable()):
        return False
    if max(map(len, parts)) > _MAX_NAME_BYTES or len(b"/".join(parts)) > _MAX_PATH_BYTES:
        return False
    above = [tree.path / folder for folder in Path(path).parents]
    return not (tree.path / path).is_dir() and not any(parent.is_symlink() or parent.is_file() for parent in above)


def is_protected(path: str, system: BuildSystem | None) -> bool:
    """Whether it is a test, or controls how the project is built and tested."""
    configures = any(system.configures_tests(path) for system in BUILD_SYSTEMS.values())
    is_build_file = configures or is_lock_file(path) or _BUILD_FILE.search(path) is not None
    return is_build_file or (system.is_test(path) if system else is_test(path))


def find_syntax_error(edits: Edits, tree: UntrustedFolder) -> str:
    """Reports a new syntax error in Python, which no compiler reads and the tests need not import."""
    for path, data in edits.items():
        if suffix(path) == "py" and (new := _parse(path, decode(data or b""))) and new.error_line:
            old = _parse(path, decode(read_file(tree, path) or b""))
            if not (old and old.error_line):
                return f"the main code did not compile ({path}:{new.error_line}: invalid syntax)"
    return ""


def measure_change(edits: Edits, tree: UntrustedFolder) -> ChangeLevel:
    levels = (compare_versions(path, read_file(tree, path), data) for path, data in edits.items())
    return max(levels, default=ChangeLevel.NONE)


def compare_versions(path: str, one: bytes | None, other: bytes | None) -> ChangeLevel:
    texts = [decode(data or b"") for data in (one, other)]
    if split_lines(texts[0]) == split_lines(texts[1]):
        return ChangeLevel.NONE
    tokens = [list(document.tokens() if (document := _parse(path, text)) else text.split()) for text in texts]
    return ChangeLevel.LAYOUT_OR_COMMENTS if tokens[0] == tokens[1] else ChangeLevel.CODE


def _parse(path: str, text: str) -> Document | None:
    if language := language_of(path):
        with suppress(Unparsable):
            return Document(language, text.replace("\r\n", "\n"))
    return None
