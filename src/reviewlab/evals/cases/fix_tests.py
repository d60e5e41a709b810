"""Runs a case's killing tests on a replacement that is not its known fix."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from reviewlab.core.case import Case, Edit
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.paths import is_test
from reviewlab.core.project import TextTree
from reviewlab.core.text import find_words, split_lines
from reviewlab.engine.policy import load_settings
from reviewlab.evals.cases.checkouts import Checkout
from reviewlab.git.trees import CommitTree
from reviewlab.grading.fixes import apply_edits, read_text, settle_indentation
from reviewlab.grading.places import WIDEST_COMMENT
from reviewlab.runtime.progress import log

if TYPE_CHECKING:
    from reviewlab.engine.prove.runner import TestRunner

# The tests run in the replacement's own process, where such code could rig them.
_REACHES_OUT = re.compile(
    r"\b(?:import|require|exec|eval|compile|getattr|setattr|globals|vars|modules|open|exit|_exit|halt|__\w+__|_getframe"
    r"|inspect|forName|reflect|setAccessible|process|environ|getenv|_?pytest|unittest|junit|jest|vitest)\b"
)
_DISGUISE = re.compile(r"""(?<!\S)(?:#|//).*|[\s()'";,]""")
_KEYWORDS = find_words("if elif else while for return not and or is in None null True False true false")
_MAX_TRIED = 3

_Texts = tuple[tuple[str, str | None], ...]


@dataclass(frozen=True)
class FixTests:
    """How to run the tests: the user's own `command`, in the sandbox that their settings and `config` describe."""

    command: str
    no_sandbox: bool = False
    config: Path | None = None

    @classmethod
    def choose(
        cls, command: str | None, no_sandbox: bool, config: Path | None, clones: Sequence[Path]
    ) -> "FixTests | None":
        """The tests that flags ask for, or else settings. An empty command turns them off."""
        if command and not clones:
            raise ReviewlabError("--test-command needs the cases' repository", "Give --repo a clone of it.")
        if command is None and clones:
            command = load_settings(None, config).test_command
        return cls(command, no_sandbox, config) if command else None

    def prepare(self, cases: Iterable[Case], checkouts: Mapping[str, Checkout]) -> None:
        """Tries the command on a few cases, and raises unless it works on one: it would silently credit nothing."""
        if not (killed := list(islice((case for case in cases if case.killing_tests), _MAX_TRIED))):
            log("No case has killing tests, so the test command is not used.")
            return
        log(f"Replacements that are not the known fix will be tested with: {self.command}")
        for case in killed:
            if not isinstance(baseline := self._find_baseline(checkouts[case.id], case), str):
                return
            cause = baseline
        raise ReviewlabError(cause, "Give the command that the cases were made with, or --test-command ''.")

    def check(self, checkout: Checkout, case: Case, edits: Sequence[Edit]) -> bool | None:
        """Whether the killing tests pass with these edits, and no other test breaks. None if that shows nothing."""
        if not (case.killing_tests and all(_is_worth_testing(case, edit) for edit in edits)):
            return None
        baseline = self._find_baseline(checkout, case)
        if isinstance(baseline, str) or any(baseline.runner.is_test(edit.path) for edit in edits):
            return None
        settled = [settle_indentation(read_text(case, edit.path) or "", edit) for edit in edits]
        return _passes(baseline, _lay_over(case, settled))

    def _find_baseline(self, checkout: Checkout, case: Case) -> "_Baseline | str":
        fixed = _lay_over(case, [edit for label in case.labels for edit in label.fix])
        return _run_baseline(self, checkout, _lay_over(case, []), fixed, case.killing_tests)


@dataclass(frozen=True, eq=False)
class _Baseline:
    """The tests that a fix must pass."""

    checkout: Checkout
    runner: "TestRunner"
    wanted: frozenset[str]


def _is_worth_testing(case: Case, edit: Edit) -> bool:
    """Whether passing would show that the fault was understood. Undoing or disabling the code would not."""
    texts = case.files.get(edit.path)
    if not (texts and edit.text) or is_test(edit.path) or edit.end_line - edit.start_line >= WIDEST_COMMENT:
        return False
    old = "\n".join(split_lines(texts.after or "")[edit.start_line - 1 : edit.end_line])
    if Counter(_REACHES_OUT.findall(edit.text)) - Counter(_REACHES_OUT.findall(old)):
        return False
    names = find_words(_DISGUISE.sub(" ", old)) - _KEYWORDS
    if 2 * len(names & find_words(_DISGUISE.sub(" ", edit.text))) < len(names):
        return False
    return bool(_squeeze(edit.text) - _squeeze(old) - _squeeze(texts.before or ""))


def _squeeze(code: str) -> set[str]:
    """The lines, without what could disguise one as another."""
    return {_DISGUISE.sub("", line) for line in split_lines(code)} - {""}


def _lay_over(case: Case, edits: Collection[Edit]) -> _Texts:
    texts = {path: file.after for path, file in case.files.items()}
    for path in {edit.path for edit in edits}:
        texts[path] = apply_edits(read_text(case, path) or "", (edit for edit in edits if edit.path == path))
    return tuple(texts.items())


@lru_cache(maxsize=256)
def _run_baseline(
    tests: FixTests, checkout: Checkout, faulty: _Texts, fixed: _Texts, killing: tuple[str, ...]
) -> _Baseline | str:
    """Says what is amiss, unless the killing tests fail on the faulty code and pass on any fixed code."""
    from reviewlab.engine.prove.request import RunRequest
    from reviewlab.engine.prove.results import list_passed
    from reviewlab.engine.prove.runner import explain_inconclusive, hit_a_limit, open_runner
    from reviewlab.evals.cases.commit_tests import allow_seconds

    with checkout.open() as repository:
        commit = CommitTree(repository, checkout.commit)
        request = RunRequest(tests.command, tests.no_sandbox)
        runner = open_runner(checkout.root, commit.blob_ids(), load_settings(None, tests.config), request)
        run = runner.run("", TextTree(dict(fixed), commit))
        runner = runner.judging_like(run).limited_to(allow_seconds(run))
        failing = run if fixed == faulty else runner.run("", TextTree(dict(faulty), commit), only=killing)
    passing, where = frozenset(list_passed(run)), f"at commit {checkout.commit[:8]}"
    if hit_a_limit(run) or not (passing or failing.results.keys() >= set(killing)):
        return explain_inconclusive(run, where)
    if fixed != faulty and not passing.issuperset(killing):
        return f"{where}, the killing tests do not pass on the right code"
    if not failing.results.keys() - list_passed(failing).keys() >= set(killing):
        return f"{where}, the killing tests do not fail on the faulty code; they may load an installed copy"
    return _Baseline(checkout, runner, passing.union(killing))


@lru_cache(maxsize=256)
def _passes(baseline: _Baseline, texts: _Texts) -> bool:
    from reviewlab.engine.prove.results import list_passed

    with baseline.checkout.open() as repository:
        run = baseline.runner.run("", TextTree(dict(texts), CommitTree(repository, baseline.checkout.commit)))
    return baseline.wanted.issubset(list_passed(run))
