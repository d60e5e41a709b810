"""What a fix must pass before it is offered. Each is judged together with those accepted before it."""

from collections.abc import Iterator, Sequence

from reviewlab.analysis.languages.registry import language_of
from reviewlab.analysis.syntax.document import Document
from reviewlab.builds import TestRun
from reviewlab.core.change import Change, FileChange
from reviewlab.core.finding import Finding
from reviewlab.core.project import Project, TextTree, Tree
from reviewlab.core.text import abridge
from reviewlab.engine.fix.edits import LocatedFix, apply_edits
from reviewlab.engine.fix.file_bytes import FixRefused
from reviewlab.engine.policy import EffectiveConfig
from reviewlab.engine.prove.exit_codes import WHOLE_COMMAND
from reviewlab.engine.prove.loading import can_import, import_modules
from reviewlab.engine.prove.measuring import CoveragePlan
from reviewlab.engine.prove.pruning import run_with_pruning
from reviewlab.engine.prove.regressions import revert_test_selection
from reviewlab.engine.prove.results import find_result, has_failed, has_passed, list_passed, list_script_errors
from reviewlab.engine.prove.runner import TestRunner, explain_inconclusive, hit_a_limit
from reviewlab.engine.prove.script_syntax import find_syntax_errors
from reviewlab.engine.reviewers.builtin import BuiltinReviewer
from reviewlab.rules.ruff import SYNTAX_ERROR, run_ruff


def check_statically(edit: LocatedFix, accepted: Sequence[LocatedFix], tree: Tree, config: EffectiveConfig) -> None:
    """Raises `FixRefused` if the edit overlaps another, does not parse or adds a finding."""
    if overlapping := next(filter(edit.overlaps, accepted), None):
        raise FixRefused(f"it overlaps the fix for {overlapping.finding.fingerprint}")
    path, before, after = edit.source.path, apply_edits(tree, accepted), apply_edits(tree, [*accepted, edit])
    file = FileChange.from_texts(path, before.read(path), after.read(path))
    # That rule reads JSON and TOML too, and a fix must parse whatever the policy says.
    reviewer = BuiltinReviewer(config.policies.with_overrides(rules={"syntax-broken": "on"}), config.custom_rules)
    result = reviewer.review(Change((file,)), Project(before, after, after))
    if cause := file.failure or result.failed.get(path) or "".join(result.errors):
        raise FixRefused(f"the fixed file cannot be checked: {cause}")
    if not _parses(file):
        raise FixRefused("the file would not parse")
    if found := result.findings:
        raise FixRefused(f"it brings a new finding, {found[0].rule}: {found[0].title}")


def _parses(file: FileChange) -> bool:
    if lints := run_ruff([file], ()):
        return not any(diagnostic["code"] == SYNTAX_ERROR for lint in lints for diagnostic in lint.after)
    if not (language := language_of(file.path)):
        return True
    # A grammar that could not read the file before says nothing about the fix.
    return not Document(language, file.text("new")).error_line or bool(Document(language, file.text("old")).error_line)


def check_with_tests(
    edits: Sequence[LocatedFix], tree: Tree, runner: TestRunner, base: Tree
) -> Iterator[tuple[LocatedFix, str]]:
    """Yields each edit that the tests refuse, with why. Fixes may need each other, so the rest are then retested."""
    if not edits:
        return
    baseline = runner.run("Running the tests without the fixes", tree)
    runner = runner.judging_like(baseline)
    while edits:
        breaking = list(_find_test_breakers(edits, tree, runner, baseline))
        yield from breaking
        kept = [edit for edit in edits if all(edit is not other for other, _ in breaking)]
        fixed = apply_edits(tree, kept)
        reasons = [(edit, _rerun_proof(edit.finding, fixed, runner, base, baseline)) for edit in kept]
        yield from ((edit, reason) for edit, reason in reasons if reason)
        edits = [edit for edit, reason in reasons if not reason]
        if len(edits) == len(kept):
            return


def _rerun_proof(finding: Finding, fixed: Tree, runner: TestRunner, base: Tree, unfixed: TestRun) -> str:
    """Reruns the test that proved the finding, and says why it rules out the fix, if it does."""
    if not (proof := finding.proof) or proof.result != "proven":
        return ""
    step = f"Running the proof of {finding.fingerprint}"
    if proof.source and runner.system:
        path = runner.system.reproduction_path(fixed.blob_ids(), finding.path, finding.title)
        run = runner.run(step, TextTree({path: proof.source}, fixed), only=[path])
        result = next(filter(has_failed, run.results.values()), None)
    elif proof.test in fixed.blob_ids():
        return _reload(step, proof.test, fixed, runner)
    elif proof.test == WHOLE_COMMAND and has_passed(unfixed.results.get(WHOLE_COMMAND)):
        # The change's own tests pass anyway, so only the base's can show a difference.
        result = find_result(proof.test, run := runner.run(step, fixed, base))
    else:
        result = find_result(proof.test, run := runner.run(step, fixed))
        if not (has_passed(result) or has_failed(result) or hit_a_limit(run)):
            # The change has deleted or skipped it.
            code = TextTree(revert_test_selection(runner, Project(base, fixed, fixed)), fixed)
            pruned = run_with_pruning(runner, step, code, base, (), CoveragePlan())
            result = find_result(proof.test, run := pruned.run)
    if hit_a_limit(run):
        return explain_inconclusive(run, "with it")
    return f"the test that proves the finding, {proof.test}, still fails with it" if has_failed(result) else ""


def _reload(step: str, path: str, fixed: Tree, runner: TestRunner) -> str:
    """Says so if a file that did not compile or import still does not."""
    if path.endswith(".py") and not runner.is_test(path) and can_import(runner):
        loads = has_passed(import_modules(runner, step, fixed, [path]).get(path))
    else:
        run = runner.run(step, fixed)
        errors = [*run.load_errors, *list_script_errors(run)]
        errors += find_syntax_errors(runner, fixed, run, [FileChange.from_texts(path, None, fixed.read(path))])
        is_named = any(error.path == path for error in errors) or has_failed(run.results.get(path))
        loads = not (is_named or hit_a_limit(run))
    return "" if loads else f"{path} still does not compile or import with it"


def _find_test_breakers(
    edits: Sequence[LocatedFix], tree: Tree, runner: TestRunner, baseline: TestRun
) -> Iterator[tuple[LocatedFix, str]]:
    """Yields the edits that break a test. All are tried at once, and one by one only if that fails."""
    before = list_passed(baseline)
    if hit_a_limit(baseline) or not before:
        # The fixes may be what lets the code compile, or a command that is judged by its exit code pass.
        run = (
            baseline
            if hit_a_limit(baseline)
            else runner.run("Running the tests with the fixes", apply_edits(tree, edits))
        )
        if hit_a_limit(run) or not list_passed(run):
            yield from ((edit, explain_inconclusive(baseline, "even without it")) for edit in edits)
        return

    def describe_breakage(step: str, chosen: Sequence[LocatedFix]) -> str:
        run = runner.run(step, apply_edits(tree, chosen))
        if hit_a_limit(run) or not run.results:
            return explain_inconclusive(run, "with it")
        lost = sorted(before.keys() - list_passed(run).keys())
        return f"it breaks {abridge(lost)}" if lost else ""

    if not (reason := describe_breakage("Running the tests with the fixes", edits)):
        return
    kept: list[LocatedFix] = []
    for edit in edits:
        is_known = len(kept) == len(edits) - 1
        step = f"Trying the fix for {edit.finding.fingerprint}"
        if found := reason if is_known else describe_breakage(step, [*kept, edit]):
            yield edit, found
        else:
            kept.append(edit)
