"""What a fix must pass before it is offered. Each is judged together with those accepted before it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from reviewlab.core.change import Change, FileChange
from reviewlab.core.project import Project, Tree
from reviewlab.engine.fixes.drafts import Edit, edited
from reviewlab.engine.fixes.source import Refusal
from reviewlab.engine.prove.regressions import some
from reviewlab.engine.prove.results import passed
from reviewlab.engine.prove.runner import Runner, hit_a_limit, trouble
from reviewlab.reviewers.builtin.reviewer import BuiltinReviewer
from reviewlab.reviewers.builtin.ruff import SYNTAX_ERROR, is_linted, run_ruff
from reviewlab.settings.schema import Settings
from reviewlab.syntax.document import Document
from reviewlab.syntax.language import language_of


def check_reading(edit: Edit, accepted: Sequence[Edit], tree: Tree, settings: Settings) -> None:
    """Raises `Refusal` for what can be seen without running anything."""
    if rival := next(filter(edit.overlaps, accepted), None):
        raise Refusal(f"it overlaps the fix for {rival.finding.fingerprint}")
    path, before, after = edit.source.path, edited(tree, accepted), edited(tree, [*accepted, edit])
    file = FileChange.from_texts(path, before.read(path), after.read(path))
    # That rule reads JSON and TOML too, and a fix must parse whatever the policy says.
    reviewer = BuiltinReviewer(replace(settings, rules={**settings.rules, "syntax-broken": "on"}))
    opinion = reviewer.review(Change((file,)), Project(before, after, after))
    if cause := file.failure or opinion.failed.get(path):
        raise Refusal(f"the fixed file cannot be checked: {cause}")
    if not _parses(file):
        raise Refusal("the file would not parse")
    if found := opinion.findings:
        raise Refusal(f"it brings a new finding, {found[0].rule}: {found[0].title}")


def _parses(file: FileChange) -> bool:
    if is_linted(file):
        return not any(each["code"] == SYNTAX_ERROR for lint in run_ruff([file], ()) for each in lint.after)
    if not (language := language_of(file.path)):
        return True
    # A grammar that could not read the file before says nothing about the fix.
    return not Document(language, file.text("new")).error_line or bool(Document(language, file.text("old")).error_line)


def refused_by_tests(edits: Sequence[Edit], tree: Tree, runner: Runner) -> Iterator[tuple[Edit, str]]:
    """All are tried at once, and one by one only if that breaks something."""
    baseline = runner.run("Running the tests without the fixes", tree)
    before = passed(baseline)
    if hit_a_limit(baseline) or not before:
        yield from ((edit, trouble(baseline, "even without it")) for edit in edits)
        return

    def harm(step: str, chosen: Sequence[Edit]) -> str:
        run = runner.run(step, edited(tree, chosen))
        if hit_a_limit(run) or not run.results:
            return trouble(run, "with it")
        lost = sorted(before.keys() - passed(run).keys())
        return f"it breaks {some(lost)}" if lost else ""

    if not (reason := harm("Running the tests with the fixes", edits)):
        return
    kept: list[Edit] = []
    for edit in edits:
        is_known = len(kept) == len(edits) - 1
        if found := reason if is_known else harm(f"Trying the fix for {edit.finding.fingerprint}", [*kept, edit]):
            yield edit, found
        else:
            kept.append(edit)
