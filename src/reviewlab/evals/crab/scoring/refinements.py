"""Scoring a refinement: it stands in for the author's revision, and must pass the tests that the revision passes."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from reviewlab.builds import RunStatus
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.text import count
from reviewlab.evals.crab.archives import is_plain_path
from reviewlab.evals.crab.builds import Tested
from reviewlab.evals.crab.entry import DatasetEntry
from reviewlab.evals.crab.scoring.building import BuildConfig, Builder, passing
from reviewlab.evals.crab.scoring.edits import Depth, depth, depth_of, is_protected, syntax_error
from reviewlab.evals.crab.scoring.reading import Refinement
from reviewlab.evals.crab.scoring.scorecard import Mark
from reviewlab.evals.crab.scoring.trees import Edits, read, reviewed_tree, revision
from reviewlab.sandbox import UntrustedFolder

_MAX_NAMED, _MAX_QUOTED = 5, 300
_MAX_NAME_BYTES, _MAX_PATH_BYTES = 255, 2000


@dataclass(frozen=True)
class _Standard:
    """The author's `code`, the tests and build files that go with it, and the tests that then pass."""

    code: Edits
    tests: Edits
    expected: set[str]


def mark_refinement(entry: DatasetEntry, refinement: Refinement, archives: Path, workshop: BuildConfig) -> Mark:
    try:
        with reviewed_tree(entry, archives) as reviewed:
            folders = {str(folder) for path in refinement for folder in Path(path).parents}
            if strays := [path for path in refinement if path in folders or not _can_hold(reviewed, path)]:
                why = f"{strays[0]!r:.200} is not the path of a file inside the project"
                return Mark("missed", why, {"changes_injection": False, "changes_injection_error_msg": why})
            builder = Builder(workshop, entry, reviewed)
            revised = revision(entry, reviewed, archives)
            given = _as_edits(refinement, revised)
            code, refused = _split(
                {path: data for path, data in given.items() if data != read(reviewed, path)}, builder
            )
            mark = _mark(entry, code, revised, reviewed, builder)
            why = mark.why + f"; ignored its edits to {count(len(refused), 'protected file')}" * bool(refused)
            return Mark(mark.verdict, why, {**mark.measures, "protected": sorted(refused)})
    except ReviewlabError as error:
        return Mark("unscored", str(error))


def _as_edits(refinement: Refinement, revised: Edits) -> Edits:
    """CRAB's format, and so each reference, has "" for a deleted file. One that the author kept is only emptied."""
    deleted = {path for path, data in revised.items() if data is None}
    return {
        path: None if text is None or (not text and path in deleted) else text.encode(errors="replace")
        for path, text in refinement.items()
    }


def _mark(entry: DatasetEntry, code: Edits, revised: Edits, reviewed: UntrustedFolder, builder: Builder) -> Mark:
    authors = _split(revised, builder)[0]
    if not depth_of(authors, reviewed):
        raise ReviewlabError("the author revised nothing but tests and build files, which a submission may not change")
    if emptiness := _emptiness(entry, code, authors, reviewed):
        return Mark("missed", emptiness, {"compilation": None, "test": None})
    if why := syntax_error(code, reviewed):
        return Mark("missed", why, {"compilation": False, "compilation_error_msg": why})
    standard = _standard(entry, revised, builder)
    whole = {**standard.code, **standard.tests}
    mark = _judged(builder.build_instead("the submission", whole, {**code, **standard.tests}), standard.expected)
    fail_to_pass = sorted(
        standard.expected - passing(builder.build_instead("the unchanged code", whole, standard.tests))
    )
    measures = {
        "fail_to_pass": fail_to_pass,
        "proven": mark.verdict == "solved" and bool(fail_to_pass),
        "same_as_revision": _is_same(code, standard.code, reviewed),
    }
    also = f", and {len(fail_to_pass):,} did not before" if fail_to_pass else ", as before"
    return Mark(mark.verdict, mark.why + also * (mark.verdict == "solved"), {**mark.measures, **measures})


def _emptiness(entry: DatasetEntry, code: Edits, authors: Edits, reviewed: UntrustedFolder) -> str:
    """Most comments ask for what no test can see, so unchanged code would pass."""
    if not depth_of(code, reviewed):
        return "it changes nothing, outside tests and build files"
    relevant = {path: data for path, data in code.items() if path in authors or path == entry.comments[0].file}
    if not (reached := depth_of(relevant, reviewed)):
        return "it changes neither the commented file nor any that the author revised"
    return "it changes only layout or comments" if reached < depth_of(authors, reviewed) else ""


def _standard(entry: DatasetEntry, revised: Edits, builder: Builder) -> _Standard:
    """The first reading under which no test fails, or else the one under which most pass."""
    usable, problems = [], []
    for edits in _readings(entry, revised, builder):
        tested = builder.build(edits)
        if tested.run.status is RunStatus.COMPLETED and passing(tested) and not tested.breakage:
            usable.append(_Standard(*_split(edits, builder), passing(tested)))
            if tested.is_green:
                return usable[-1]
        else:
            problems.append(_trouble(tested) or "no test passed")
        if tested.was_stopped:
            break
    if not usable:
        raise ReviewlabError(f"with the author's own revision, {problems[0]}")
    return max(usable, key=lambda standard: len(standard.expected))


def _readings(entry: DatasetEntry, revised: Edits, builder: Builder) -> Iterator[Edits]:
    """The revision without upstream work and what a curator dropped; failing that, all of it; or its code alone."""
    foreign = {path for path in entry.whole_diffs_after if path not in entry.diffs_after or path not in entry.files}
    if own := {path: data for path, data in revised.items() if path not in foreign}:
        yield own
    yield revised
    yield _split(own or revised, builder)[0]


def _judged(tested: Tested, expected: set[str]) -> Mark:
    """A test that does not report has not passed, so neither skipping tests nor exiting early helps."""
    run, why = tested.run, _trouble(tested)
    if run.failed_to_compile:
        return Mark("missed", why, {"compilation": False, "compilation_error_msg": f"{why}\n{run.output_tail}"})
    measures: dict[str, Any] = {"compilation": True if run.results else None, "test": False}
    failing = sorted(expected - passing(tested))
    if not (failing or why):
        return Mark("solved", f"{count(len(expected), 'test')} passed", measures | {"test": True})
    named = ", ".join(failing[:_MAX_NAMED]) + ", …" * (len(failing) > _MAX_NAMED)
    why = why or f"{count(len(failing), 'test')} did not pass: {named}"
    return Mark("missed", why, measures | {"test_error_msg": f"{why}\n{run.output_tail}"})


def _trouble(tested: Tested) -> str:
    """What went wrong outside the tests, if anything did."""
    run = tested.run
    if not (run.problem or tested.breakage):
        return ""
    cause = run.problem[:1].lower() + run.problem[1:] or "the build failed"
    places = "; ".join(f"{error.path}:{error.line}: {error.message}" for error in run.load_errors[:_MAX_NAMED])
    said = places or tested.breakage.partition("\n")[0] or run.output_tail.strip().rpartition("\n")[2][:_MAX_QUOTED]
    return f"{cause} ({said})" if said and not tested.was_stopped else cause


def _is_same(code: Edits, authors: Edits, reviewed: UntrustedFolder) -> bool:
    allowed = Depth.LAYOUT_OR_COMMENTS if depth_of(authors, reviewed) is Depth.CODE else Depth.NONE
    return all(
        depth(path, *(edits.get(path, read(reviewed, path)) for edits in (code, authors))) <= allowed
        for path in {*code, *authors}
    )


def _split(edits: Edits, builder: Builder) -> tuple[Edits, Edits]:
    """The code, and what is protected."""
    protected = {path: data for path, data in edits.items() if is_protected(path, builder.system)}
    return {path: data for path, data in edits.items() if path not in protected}, protected


def _can_hold(tree: UntrustedFolder, path: str) -> bool:
    """A file that took the place of a folder, a link or another file's folder could remove what is protected."""
    parts = path.encode(errors="replace").split(b"/")
    if not (is_plain_path(path) and path.isprintable()):
        return False
    if max(map(len, parts)) > _MAX_NAME_BYTES or len(b"/".join(parts)) > _MAX_PATH_BYTES:
        return False
    above = [tree.path / folder for folder in Path(path).parents]
    return not (tree.path / path).is_dir() and not any(parent.is_symlink() or parent.is_file() for parent in above)
