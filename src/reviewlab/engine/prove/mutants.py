"""`--mutants`: mutates changed lines that the tests run, and reports the mutants that no test notices."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from reviewlab.analysis.mutation.mutants import Mutant, find_mutants, is_mutable, spread
from reviewlab.builds import FileCoverage, RunStatus, TestRun
from reviewlab.core.change import Change, FileChange
from reviewlab.core.finding import Evidence, Finding, Withheld, fingerprint
from reviewlab.core.project import Tree
from reviewlab.core.text import abridge, count
from reviewlab.engine.prove.mutant_runs import MutantRunner, Verdict
from reviewlab.engine.prove.old_code import OldCode
from reviewlab.engine.prove.request import ProofResult, RunRequest
from reviewlab.engine.prove.results import has_failed, list_passed, strip_parameters
from reviewlab.engine.prove.runner import TestRunner
from reviewlab.rules.coverage.surviving_mutant import RULE

_MAX_QUOTED = 60
_STRING = re.compile(r""""[^"\n]*"|'[^'\n]*'""")


def run_mutants(
    runner: TestRunner,
    head: Tree,
    change: Change,
    files: Sequence[FileChange],
    baseline: TestRun | None,
    request: RunRequest,
) -> ProofResult:
    """Tests mutants of the lines added to `files`. `baseline` is the run of `head`, with coverage if it has any.

    The findings come most productive first. Nothing here is a failure, so mutants never escalate a review.
    """
    old_code = OldCode(change)
    mutants = [mutant for file in files if is_mutable(file.path) for mutant in _find_in_file(file, head, old_code)]
    if not mutants:
        return ProofResult([], ["No mutant was tried: no changed line has one worth trying."])
    if not (baseline and baseline.status is RunStatus.COMPLETED and list_passed(baseline)):
        return ProofResult([], ["No mutant was tried: the tests did not run to the end and pass on the new code."])
    coverage = baseline.coverage or {}
    unmeasured = sorted({mutant.path for mutant in mutants} - coverage.keys())
    notes = [f"No mutant of {abridge(unmeasured)} was tried, since coverage is unknown there."] if unmeasured else []
    measured = [mutant for mutant in mutants if mutant.path in coverage]
    covered = spread(mutant for mutant in measured if _has_run(mutant, coverage[mutant.path]))
    if not covered:
        return ProofResult([], notes or ["No mutant was tried: no test runs the changed lines that have one."])
    covering = {mutant: _find_tests(mutant, coverage[mutant.path]) for mutant in covered[: request.mutants]}
    paths = {mutant.path for mutant in covering}
    verdicts = MutantRunner(runner, head, baseline, paths).judge(covering, request.mutant_seconds)
    survivors = sorted((one for one in covering if verdicts[one] is Verdict.SURVIVED), key=lambda one: one.rank)
    result = ProofResult([], [_summarize(verdicts, len(covered), request), *notes])
    for first, *repeats in _group_by_cause(survivors):
        result.findings.append(_make_finding(first, covering[first], baseline, repeats))
        why = f"the finding on line {first.line} has the same cause, and lists this mutant"
        result.withheld += (Withheld(_make_finding(one, covering[one], baseline), why) for one in repeats)
    return result


def _find_in_file(file: FileChange, head: Tree, old_code: OldCode) -> list[Mutant]:
    return find_mutants(file.path, head.read(file.path) or "", file.added.keys() - old_code.list_kept_lines(file))


def _group_by_cause(survivors: Sequence[Mutant]) -> list[list[Mutant]]:
    """Joins the survivors of one statement, and those of a file that differ only in their strings."""
    groups: list[list[Mutant]] = []
    for mutant in survivors:
        if group := next((group for group in groups if _have_one_cause(group[0], mutant)), None):
            group.append(mutant)
        else:
            groups.append([mutant])
    return groups


def _have_one_cause(first: Mutant, second: Mutant) -> bool:
    edits = {_STRING.sub("''", f"{one.original.strip()}\n{one.mutated.strip()}") for one in (first, second)}
    return first.path == second.path and (first.statement == second.statement or len(edits) == 1)


def _has_run(mutant: Mutant, coverage: FileCoverage) -> bool:
    """Some tools name a statement of several lines by its first."""
    return mutant.line in coverage.ran or (mutant.line not in coverage.missed and mutant.statement in coverage.ran)


def _find_tests(mutant: Mutant, coverage: FileCoverage) -> Collection[str] | None:
    return coverage.tests.get(mutant.line if mutant.line in coverage.ran else mutant.statement)


def _summarize(verdicts: Mapping[Mutant, Verdict], available: int, request: RunRequest) -> str:
    counts = Counter(verdicts.values())
    parts = [f"{counts[verdict]:,} {verdict}" for verdict in Verdict if counts[verdict]]
    if counts[Verdict.NOT_TRIED]:
        parts[-1] += f" of {request.mutant_seconds:g} s (--mutant-seconds)"
    if left := available - len(verdicts):
        parts.append(f"{left:,} not tried beyond --mutants {request.mutants}")
    return f"Of {count(available, 'mutant')} on changed lines that tests run: {', '.join(parts)}."


def _make_finding(
    mutant: Mutant, covering: Collection[str] | None, baseline: TestRun, repeats: Sequence[Mutant] = ()
) -> Finding:
    edit = f"`{mutant.old}` changed to `{mutant.new}` on this line" if mutant.new else f"`{mutant.old}` removed"
    if max(len(mutant.old), len(mutant.new)) > _MAX_QUOTED or "`" in mutant.old:
        edit = "this line changed" if mutant.new else "this code removed"
    tests = "every test that passed" if any(map(has_failed, baseline.results.values())) else "every test"
    names = sorted({strip_parameters(test) for test in covering or ()})
    evidence = [Evidence("the mutant", mutant.path, mutant.line, mutant.line, mutant.mutated.strip())]
    evidence += (Evidence("also survives", one.path, one.line, one.line, one.mutated.strip()) for one in repeats)
    return Finding(
        path=mutant.path,
        side="new",
        start_line=mutant.line,
        end_line=mutant.line,
        category=RULE.category,
        severity=RULE.severity,
        rule=RULE.name,
        title=f"With {edit}, {tests} still passes",
        body=f"The tests run this line, but would not notice this bug in it: {mutant.effect}.",
        advice=RULE.advice,
        quote=mutant.original.strip(),
        confidence=RULE.confidence,
        # Not the tests' own name: a later run may not try this mutant, and the bot must not then call it fixed.
        reviewers=("mutants",),
        evidence=(*evidence, *([Evidence(f"tests that run the line: {abridge(names)}")] if names else [])),
        fingerprint=fingerprint(RULE.name, mutant.path, mutant.function, mutant.original, mutant.mutated),
    )
